//! Keeps `fork` out of work that a child could neither finish nor undo.
//!
//! A `fork` first waits until no thread is inside [`without_fork`], and then locks every
//! [`Shared`] value. So it holds none of those while it waits for a compilation.

use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use crate::generation::begin_generation;
pub use crate::generation::generation;
use crate::sync::{Mutex, MutexGuard, RawMutex};

static GATE: RwLock<()> = RwLock::new(());
/// The lock of each [`Shared`] value that has been used, and what a child then does.
static SHARED: Mutex<Vec<Registration>> = Mutex::new(Vec::new());

type Registration = (&'static RawMutex, fn());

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

/// A static value that a child goes on using, so a `fork` must not catch it in mid-change.
///
/// Its holder must neither lock another such value nor call [`without_fork`].
pub struct Shared<T> {
    value: Mutex<T>,
    is_registered: AtomicBool,
    in_child: fn(),
}

impl<T> Shared<T> {
    pub const fn new(value: T) -> Self {
        Self::with_reset(value, || {})
    }

    /// A child calls `in_child`, with nothing locked, if the value has ever been used.
    pub const fn with_reset(value: T, in_child: fn()) -> Self {
        Self {
            value: Mutex::new(value),
            is_registered: AtomicBool::new(false),
            in_child,
        }
    }

    #[inline]
    pub fn lock(&'static self) -> MutexGuard<'static, T> {
        if !self.is_registered.load(Ordering::Acquire) {
            self.register();
        }
        self.value.lock()
    }

    /// Never waits, so a signal handler may call it.
    pub fn try_lock(&'static self) -> Option<MutexGuard<'static, T>> {
        let is_registered = self.is_registered.load(Ordering::Acquire);
        is_registered.then(|| self.value.try_lock())?
    }

    #[cold]
    fn register(&'static self) {
        let mut shared = SHARED.lock();
        if !self.is_registered.load(Ordering::Relaxed) {
            // SAFETY: only the handlers below use it, and they unlock just what they locked.
            shared.push((unsafe { self.value.raw() }, self.in_child));
            self.is_registered.store(true, Ordering::Release);
        }
    }
}

/// Done as the library is loaded, since a `fork` that has begun ignores new handlers.
#[used]
#[unsafe(link_section = ".init_array")]
static ON_LOAD: extern "C" fn() = watch_forks;

extern "C" fn watch_forks() {
    // SAFETY: the handlers live as long as the process, since the library is never unloaded.
    unsafe { libc::pthread_atfork(Some(before_fork), Some(after_fork), Some(in_child)) };
}

extern "C" fn before_fork() {
    // A fork from the inside is only ever followed by an exec of clang.
    if !INSIDE.get() {
        let guard = GATE.write().unwrap_or_else(PoisonError::into_inner);
        CLOSED.with(|closed| closed.replace(Some(guard)));
    }
    for (lock, _) in MutexGuard::leak(SHARED.lock()) {
        lock_api::RawMutex::lock(*lock);
    }
}

extern "C" fn after_fork() {
    // SAFETY: `before_fork` locked all these on this thread, and leaked the guard.
    unsafe {
        for (lock, _) in SHARED.make_guard_unchecked().iter() {
            lock_api::RawMutex::unlock(*lock);
        }
    }
    CLOSED.with(|closed| closed.take());
}

extern "C" fn in_child() {
    begin_generation();
    after_fork();
    let shared = SHARED.lock().clone();
    shared.iter().for_each(|(_, reset)| reset());
}
