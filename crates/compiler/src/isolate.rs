//! Shields compilation from the state of the calling thread, and `fork` from compilation.
//!
//! Every lock of this crate, and so of LLVM, is taken inside [`isolated`]. A `fork` waits until no
//! thread is inside, so the child never inherits a held lock or a half-made object.

use std::cell::{Cell, RefCell};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{PoisonError, RwLock, RwLockWriteGuard};

use corosensei::stack::DefaultStack;

use crate::{Error, Result};

/// Address space only: a page costs memory when it is first touched.
pub(crate) const STACK_BYTES: usize = 32 << 20;

static GATE: RwLock<()> = RwLock::new(());

thread_local! {
    static INSIDE: Cell<bool> = const { Cell::new(false) };
    // No destructor, so that a thread may still fork while it exits.
    static CLOSED: std::mem::ManuallyDrop<RefCell<Option<RwLockWriteGuard<'static, ()>>>> =
        const { std::mem::ManuallyDrop::new(RefCell::new(None)) };
}

/// Runs `work` on a large stack, in the default floating-point mode, while no thread forks.
/// Calls may nest.
pub(crate) fn isolated<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    if INSIDE.get() {
        return work();
    }
    watch_forks();
    let _open = GATE.read().unwrap_or_else(PoisonError::into_inner);
    let stack = large_stack()?;
    let _caller = CallerState::save();
    corosensei::on_stack(stack, work)
}

/// A stack that is deep enough for the recursion of a compiler.
pub(crate) fn large_stack() -> Result<DefaultStack> {
    DefaultStack::new(STACK_BYTES)
        .map_err(|cause| Error::OutOfMemory(format!("the compiler's stack: {cause}")))
}

fn watch_forks() {
    // Not a `Once`: a child forked in the middle of one would wait for it for ever.
    static WATCHING: AtomicBool = AtomicBool::new(false);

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

    if !WATCHING.load(Ordering::Acquire) {
        // SAFETY: the handlers are plain functions, and harmless if a race registers them twice.
        unsafe { libc::pthread_atfork(Some(close_gate), Some(open_gate), Some(open_gate)) };
        WATCHING.store(true, Ordering::Release);
    }
}

/// Room for C's `fenv_t` on any host.
type FloatEnvironment = [u64; 8];

/// C's `FE_DFL_ENV`.
const DEFAULT_ENVIRONMENT: *const FloatEnvironment = std::ptr::without_provenance(usize::MAX);

#[link(name = "m")]
unsafe extern "C" {
    fn fegetenv(environment: *mut FloatEnvironment) -> libc::c_int;
    fn fesetenv(environment: *const FloatEnvironment) -> libc::c_int;
}

/// The caller's floating-point mode. LLVM folds constants with the host's arithmetic, so traps,
/// flushing or another rounding would crash it or change its results.
struct CallerState(FloatEnvironment);

impl CallerState {
    fn save() -> Self {
        let mut saved = FloatEnvironment::default();
        // SAFETY: `saved` is larger than an `fenv_t`, and the default mode is the one Rust expects.
        unsafe {
            fegetenv(&mut saved);
            fesetenv(DEFAULT_ENVIRONMENT);
        }
        INSIDE.set(true);
        Self(saved)
    }
}

impl Drop for CallerState {
    fn drop(&mut self) {
        INSIDE.set(false);
        // SAFETY: `fegetenv` filled the value in.
        unsafe { fesetenv(&self.0) };
    }
}
