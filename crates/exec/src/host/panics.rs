//! A panic cannot unwind through a kernel's frames, and would abort the host's process. So it is
//! kept until the kernel has returned, and then goes on to fail the command.

use std::any::Any;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering};

/// Until it is set, no launch pays for a look at its thread's storage.
static HAS_HAPPENED: AtomicBool = AtomicBool::new(false);

thread_local!(static KEPT: Cell<Option<Box<dyn Any + Send>>> = const { Cell::new(None) });

/// Runs the body of a function that kernels call. After a panic the kernel gets `fallback`.
#[inline(always)]
pub fn guarded<T>(fallback: T, body: impl FnOnce() -> T) -> T {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        HAS_HAPPENED.store(true, Ordering::Relaxed);
        let _ = KEPT.try_with(|kept| kept.set(kept.take().or(Some(panic))));
        fallback
    })
}

/// Call when a kernel has returned.
#[inline]
pub fn resume_panic() {
    if HAS_HAPPENED.load(Ordering::Relaxed)
        && let Ok(Some(panic)) = KEPT.try_with(Cell::take)
    {
        resume_unwind(panic);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_panic_goes_on_once_the_kernel_has_returned() {
        extern "C" fn helper(number: i32) -> i32 {
            guarded(-1, || std::panic::panic_any(number))
        }
        assert_eq!([helper(1), helper(2)], [-1, -1]);
        let panic = catch_unwind(resume_panic).unwrap_err();
        assert_eq!(panic.downcast_ref(), Some(&1));
        resume_panic();
    }
}
