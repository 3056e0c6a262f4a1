//! Noticing `fork`. A child has the parent's objects but none of its threads, so whatever depends
//! on a thread carries the generation that it was made in.

use std::sync::atomic::{AtomicU32, Ordering};

static GENERATION: AtomicU32 = AtomicU32::new(0);

/// How many forks lie between the process that loaded Ursa and this one.
#[inline]
pub fn generation() -> u32 {
    GENERATION.load(Ordering::Relaxed)
}

/// Call in a new child, while it has one thread.
pub fn begin_generation() {
    GENERATION.fetch_add(1, Ordering::Relaxed);
}
