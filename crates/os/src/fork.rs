//! Keeps `fork` out of work that a child could neither finish nor undo.

use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

static GATE: RwLock<()> = RwLock::new(());

thread_local! {
    static INSIDE: Cell<bool> = const { Cell::new(false) };
    // No destructor, so that a thread may still fork while it exits.
    static CLOSED: ManuallyDrop<RefCell<Option<RwLockWriteGuard<'static, ()>>>> =
        const { ManuallyDrop::new(RefCell::new(None)) };
}

/// Runs `work` while no other thread forks. Calls may nest.
///
/// A waiting `fork` keeps new calls out, so `work` must take no lock that is held around one.
pub fn without_fork<T>(work: impl FnOnce() -> T) -> T {
    let _pass = (!INSIDE.get()).then(Pass::new);
    work()
}

struct Pass {
    _open: RwLockReadGuard<'static, ()>,
}

impl Pass {
    fn new() -> Self {
        watch_forks();
        let _open = GATE.read().unwrap_or_else(PoisonError::into_inner);
        INSIDE.set(true);
        Self { _open }
    }
}

impl Drop for Pass {
    fn drop(&mut self) {
        INSIDE.set(false);
    }
}

/// Registers the handlers, unless that is done. A `fork` waits for [`without_fork`] before it runs
/// the handlers that were registered earlier.
pub fn watch_forks() {
    // Not a `Once`: a child forked in the middle of one would wait for it for ever.
    static WATCHING: AtomicBool = AtomicBool::new(false);
    if !WATCHING.load(Ordering::Acquire) {
        // SAFETY: the handlers are plain functions, and harmless if a race registers them twice.
        unsafe { libc::pthread_atfork(Some(close_gate), Some(open_gate), Some(open_gate)) };
        WATCHING.store(true, Ordering::Release);
    }
}

extern "C" fn close_gate() {
    // A fork from the inside is only ever followed by an exec of clang.
    if !INSIDE.get() && CLOSED.with(|closed| closed.borrow().is_none()) {
        let guard = GATE.write().unwrap_or_else(PoisonError::into_inner);
        CLOSED.with(|closed| closed.replace(Some(guard)));
    }
}

extern "C" fn open_gate() {
    CLOSED.with(|closed| closed.take());
}
