//! The allocator behind buffers, USM and scratch memory.
//!
//! Its parts keep freed memory for reuse, and this gives back what has lain idle for a second. A
//! thread does that, since the host may make no further call. It lives only while some is kept.

mod block;
mod heap;
mod scratch;

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering, fence};

pub use block::{Block, discard};
pub use scratch::with_scratch;

use crate::CompilerError;
use crate::os::{fork, thread};

/// An address that threads may share. Whoever holds one also keeps its memory alive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address(pub *mut u8);

// SAFETY: it is only a number; each use of the memory behind it is justified where it happens.
unsafe impl Send for Address {}
// SAFETY: as above.
unsafe impl Sync for Address {}

const TICK_NANOS: u64 = 250_000_000;
const IDLE_TICKS: Tick = 4;

/// A time on a clock that runs only while memory is kept.
type Tick = u64;

static CLOCK: AtomicU64 = AtomicU64::new(IDLE_TICKS);
/// One more than the generation of the process in which the thread runs, or 0.
static RUNNING_IN: AtomicU32 = AtomicU32::new(0);

fn current_tick() -> Tick {
    CLOCK.load(Ordering::Relaxed)
}

/// Call after putting memory aside, with no lock held.
fn reclaim_soon() {
    // Either the thread sees that memory before it ends, or this sees that it has ended.
    fence(Ordering::SeqCst);
    if claim() && thread::spawn_detached("ursa:reclaim", run).is_err() {
        RUNNING_IN.store(0, Ordering::SeqCst);
        reclaim_all();
    }
}

/// Gives all of it back now.
pub fn reclaim_all() {
    release_before(Tick::MAX);
}

/// Calls the compiler, and again without the freed mappings if it lacks memory.
pub fn making_room<T>(mut attempt: impl FnMut() -> ursa_exec::Result<T>) -> ursa_exec::Result<T> {
    attempt().or_else(|failure| retry_with_room(failure, attempt))
}

/// The second half of [`making_room`].
#[cold]
pub fn retry_with_room<T>(
    failure: CompilerError,
    attempt: impl FnOnce() -> ursa_exec::Result<T>,
) -> ursa_exec::Result<T> {
    let CompilerError::OutOfMemory(_) = failure else {
        return Err(failure);
    };
    reclaim_all();
    attempt()
}

/// Whether it falls to the caller to be, or start, the thread.
fn claim() -> bool {
    let here = fork::generation() + 1;
    RUNNING_IN.load(Ordering::Relaxed) != here && RUNNING_IN.swap(here, Ordering::SeqCst) != here
}

fn run() {
    loop {
        thread::nap(TICK_NANOS);
        let idle_since = CLOCK.fetch_add(1, Ordering::Relaxed) + 1 - IDLE_TICKS;
        if !release_before(idle_since) {
            RUNNING_IN.store(0, Ordering::SeqCst);
            fence(Ordering::SeqCst);
            if !(release_before(idle_since) && claim()) {
                return;
            }
        }
    }
}

/// Says whether any memory is still kept.
fn release_before(tick: Tick) -> bool {
    let has_launched = scratch::release_before(tick);
    if !has_launched {
        ursa_exec::check::release_spare_records();
    }
    has_launched | block::release_before(tick) | heap::release_before(tick)
}
