//! Starting threads inside another program's process.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::num::NonZero;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null_mut;

use crate::isolate::STACK_BYTES;

type Work<'a> = &'a (dyn Fn() + Sync);

/// Runs `work` on the calling thread, and on others up to `most` in all, and waits for them. A
/// panic on another thread only ends that thread.
///
/// Rust's own threads take the dynamic loader's lock as they start, and so would wait for ever if
/// the caller were a constructor that `dlopen` runs.
pub fn on_threads(most: usize, work: Work) {
    let count = match most {
        ..2 => 1,
        _ => most.min(std::thread::available_parallelism().map_or(1, NonZero::get)),
    };
    let _joined_on_drop: Vec<_> = (1..count).map_while(|_| Helper::start(&work)).collect();
    work();
}

struct Helper(libc::pthread_t);

impl Helper {
    /// The result must be dropped while `work` lives.
    fn start(work: &Work) -> Option<Helper> {
        extern "C" fn run(work: *mut c_void) -> *mut c_void {
            // SAFETY: it is the reference that `start` was given, which outlives this thread.
            let _ = catch_unwind(AssertUnwindSafe(unsafe { *work.cast::<Work>() }));
            null_mut()
        }
        let (mut thread, mut attributes) = (MaybeUninit::uninit(), MaybeUninit::uninit());
        let (attributes, argument) = (attributes.as_mut_ptr(), std::ptr::from_ref(work));
        // SAFETY: the attributes are initialised first, and `thread` is if the creation succeeds.
        with_signals_blocked(|| unsafe {
            libc::pthread_attr_init(attributes);
            libc::pthread_attr_setstacksize(attributes, STACK_BYTES);
            let error = libc::pthread_create(
                thread.as_mut_ptr(),
                attributes,
                run,
                argument.cast_mut().cast(),
            );
            libc::pthread_attr_destroy(attributes);
            (error == 0).then(|| Helper(thread.assume_init()))
        })
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        // SAFETY: the thread is joinable, and only this joins it.
        unsafe { libc::pthread_join(self.0, null_mut()) };
    }
}

/// A new thread inherits the mask. Faults stay unblocked, so the host's crash handlers still run.
pub fn with_signals_blocked<T>(action: impl FnOnce() -> T) -> T {
    use libc::{SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGPROF, SIGSEGV, SIGSYS, SIGTRAP};
    let (mut blocked, mut saved) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    // SAFETY: `sigfillset` and `pthread_sigmask` initialise the two sets before they are read.
    unsafe {
        libc::sigfillset(blocked.as_mut_ptr());
        for signal in [
            SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGPROF, SIGSEGV, SIGSYS, SIGTRAP,
        ] {
            libc::sigdelset(blocked.as_mut_ptr(), signal);
        }
        libc::pthread_sigmask(libc::SIG_BLOCK, blocked.as_ptr(), saved.as_mut_ptr());
        let result = action();
        libc::pthread_sigmask(libc::SIG_SETMASK, saved.as_ptr(), std::ptr::null_mut());
        result
    }
}
