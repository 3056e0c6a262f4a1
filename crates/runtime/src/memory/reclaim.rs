//! Gives memory that is kept for reuse back to the system, once it has lain idle for a second.
//!
//! A thread does that, since the host may make no further call. It lives only while some is kept.

use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering, fence};

use super::{block, heap, scratch};
use crate::os::{fork, thread};

const TICK_NANOS: u64 = 250_000_000;
const IDLE_TICKS: Tick = 4;

/// A time on a clock that runs only while memory is kept.
pub type Tick = u64;

static CLOCK: AtomicU64 = AtomicU64::new(IDLE_TICKS);
/// One more than the generation of the process in which the thread runs, or 0.
static RUNNING_IN: AtomicU32 = AtomicU32::new(0);

pub fn now() -> Tick {
    CLOCK.load(Ordering::Relaxed)
}

/// Call after putting memory aside, with no lock held.
pub fn soon() {
    // Either the thread sees that memory before it ends, or this sees that it has ended.
    fence(Ordering::SeqCst);
    if claim() && thread::spawn_detached("ursa:reclaim", run).is_err() {
        RUNNING_IN.store(0, Ordering::SeqCst);
        everything();
    }
}

/// Gives all of it back now.
pub fn everything() {
    release_before(Tick::MAX);
}

/// Has a forked child let go of its copy, as it has no thread that would.
pub fn watch_forks() {
    extern "C" fn in_child() {
        block::release_before(Tick::MAX);
        scratch::release_before(Tick::MAX);
    }
    static WATCHING: AtomicBool = AtomicBool::new(false);
    if !WATCHING.swap(true, Ordering::Relaxed) {
        // SAFETY: the library is never unloaded. The handlers that unlock the tables were
        // registered as it was loaded, and so run first.
        unsafe { libc::pthread_atfork(None, None, Some(in_child)) };
    }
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
