//! USM that was freed while commands were in flight. A kernel may reach any USM through a pointer
//! in memory, so the allocation lives until they have ended.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crate::os::{self, thread};
use crate::{Allocation, Context, Event, event, schedule};

/// Past this, memory no longer waits for commands that were enqueued before it was allocated. A
/// kernel that runs for the program's life would hold all that is ever freed.
const CAUTIOUS_BYTES: usize = 32 << 20;
/// Past this, a free lets the commands catch up with the host.
const BACKLOG_BYTES: usize = 512 << 20;
/// For each MiB held, how long it waits if none is let go: the commands may be waiting for it.
const PATIENCE_NANOS: u64 = 500_000;
const POLL_NANOS: u64 = 200_000;
/// About what it takes to hold an allocation, however small.
const OVERHEAD_BYTES: usize = 1024;

static HELD_BYTES: AtomicUsize = AtomicUsize::new(0);
/// What was held when a wait last came to nothing, or 0 if some has been let go since.
static STALLED_BYTES: AtomicUsize = AtomicUsize::new(0);

/// Drops `allocation` when the commands that may use it have ended.
pub fn hold(allocation: Arc<Allocation>, context: &Context) {
    let bytes = allocation.size() + OVERHEAD_BYTES;
    let in_flight = match HELD_BYTES.load(Relaxed) + bytes {
        ..=CAUTIOUS_BYTES => context.in_flight(),
        _ => context.in_flight_since(allocation.made_at),
    };
    if in_flight.is_empty() {
        return;
    }
    let backlog = HELD_BYTES.fetch_add(bytes, Relaxed);
    let held = Arc::downgrade(&allocation);
    Event::after_all(&in_flight, move || {
        drop(allocation);
        HELD_BYTES.fetch_sub(bytes, Relaxed);
        STALLED_BYTES.store(0, Relaxed);
    });
    // Behind a user event or a callback, they are likely to be waiting for this very thread.
    if backlog > BACKLOG_BYTES.max(2 * STALLED_BYTES.load(Relaxed))
        && !(event::any_user_event_is_open() || schedule::in_callback())
    {
        let_catch_up(|| held.strong_count() == 0);
    }
}

/// Runs no command itself, as that might never return.
fn let_catch_up(is_done: impl Fn() -> bool) {
    let (mut before, mut since) = (HELD_BYTES.load(Relaxed), os::now());
    while before > BACKLOG_BYTES && !is_done() {
        thread::nap(POLL_NANOS);
        let (held, now) = (HELD_BYTES.load(Relaxed), os::now());
        if held < before {
            since = now;
        } else if now - since > (held >> 20) as u64 * PATIENCE_NANOS {
            return STALLED_BYTES.store(held, Relaxed);
        }
        before = held;
    }
}
