//! Shields compilation from the state of the calling thread, and `fork` from compilation.
//!
//! Every lock of the compiler, and of LLVM, is taken inside [`isolated`]. A `fork` waits until no
//! thread is inside, so the child never inherits a held lock or a half-made object.

use std::cell::Cell;

use corosensei::stack::DefaultStack;

use crate::fork::without_fork;
use crate::mapping::{Mapping, OutOfMemory};

/// Address space only: a page costs memory when it is first touched.
pub const STACK_BYTES: usize = 32 << 20;
/// For what is done around the [recoverable](crate::recover) steps of a compilation.
const HEAP_BYTES: usize = 32 << 20;

thread_local! {
    static INSIDE: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work` on a large stack, in the default floating-point mode, while no thread forks.
/// Calls may nest.
pub fn isolated<T, E: From<OutOfMemory>>(work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    if INSIDE.get() {
        return work();
    }
    without_fork(|| {
        let stack = large_stack()?;
        let _caller = CallerState::save();
        corosensei::on_stack(stack, work)
    })
}

/// A stack that is deep enough for the recursion of a compiler.
pub fn large_stack() -> Result<DefaultStack, OutOfMemory> {
    stack_with_room(HEAP_BYTES)
}

pub(crate) fn stack_with_room(heap_bytes: usize) -> Result<DefaultStack, OutOfMemory> {
    let stack = DefaultStack::new(STACK_BYTES)
        .map_err(|cause| OutOfMemory(format!("the compiler's stack: {cause}")))?;
    check_room(heap_bytes)?;
    Ok(stack)
}

/// Rust aborts if the heap fails it, so this finds out first whether it can grow.
pub fn check_room(bytes: usize) -> Result<(), OutOfMemory> {
    Mapping::new(bytes, "the compiler's work").map(drop)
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
