//! Threads: starting them as a good guest, placing them, and knowing how much stack is left.
//!
//! The engine's link options keep a new thread from waiting for the dynamic loader's lock, so a
//! constructor that `dlopen` runs may start one and wait for it.

use std::cell::Cell;
use std::io;
use std::mem::MaybeUninit;
use std::num::NonZero;
use std::os::unix::thread::JoinHandleExt;
use std::sync::Arc;
use std::thread::Builder;
use std::time::Duration;

use crate::{CpuSet, isolate, now};

/// The stack of the runtime's own threads. Only the pages that a kernel touches cost memory.
pub const STACK_BYTES: usize = 16 << 20;

/// Room for the runtime's frames, host helpers such as `printf`, and a signal handler.
pub const STACK_MARGIN: usize = 64 << 10;

/// One of the runtime's threads.
pub struct Thread<T = ()> {
    handle: std::thread::JoinHandle<T>,
    cpus: Arc<CpuSet>,
}

impl<T: Send + 'static> Thread<T> {
    /// Starts a thread on `cpus` that takes none of the host's asynchronous signals.
    pub fn spawn(
        name: String,
        cpus: &Arc<CpuSet>,
        body: impl FnOnce() -> T + Send + 'static,
    ) -> io::Result<Self> {
        let builder = Builder::new().name(name).stack_size(STACK_BYTES);
        let own_cpus = cpus.clone();
        let handle = with_signals_blocked(|| {
            builder.spawn(move || {
                own_cpus.confine_this_thread();
                body()
            })
        })?;
        Ok(Self {
            handle,
            cpus: cpus.clone(),
        })
    }

    /// Keeps a sleeping thread off the caller's CPU until it confines itself again. Linux often
    /// wakes a thread on the waker's CPU, and takes milliseconds to part the two.
    pub fn steer_away(&self) {
        // SAFETY: the handle keeps the thread joinable.
        unsafe {
            self.cpus
                .without_this_cpu()
                .confine(self.handle.as_pthread_t())
        }
    }

    /// `None` if the thread panicked.
    pub fn join(self) -> Option<T> {
        self.handle.join().ok()
    }
}

/// Starts a thread that runs no kernel, and that nobody waits for. Its stack is small, so it
/// compiles only inside [`isolated`](crate::isolated).
pub fn spawn_detached(name: &str, body: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let builder = Builder::new()
        .name(name.into())
        .stack_size(4 * STACK_MARGIN);
    with_signals_blocked(|| builder.spawn(body)).map(drop)
}

/// Runs `work` on the calling thread, and on others up to `most` in all, and waits for them. A
/// panic on another thread only ends that thread.
pub fn on_threads(most: usize, work: &(dyn Fn() + Sync)) {
    if most < 2 {
        return work();
    }
    let count = most.min(std::thread::available_parallelism().map_or(1, NonZero::get));
    // The others borrow from this thread's frames.
    crate::recover::uninterrupted(|| {
        std::thread::scope(|scope| {
            let start = |_| {
                let builder = Builder::new().stack_size(isolate::STACK_BYTES);
                with_signals_blocked(|| builder.spawn_scoped(scope, work)).ok()
            };
            let others: Vec<_> = (1..count).map_while(start).collect();
            work();
            others.into_iter().for_each(|other| drop(other.join()));
        })
    });
}

/// A new thread inherits the mask. Faults stay unblocked, so the host's crash handlers still run.
fn with_signals_blocked<T>(action: impl FnOnce() -> T) -> T {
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

/// Polls `ready` for up to `nanos`, and says whether it held. After the first microseconds, any
/// other thread that wants this CPU gets it.
pub fn spin_until(nanos: u64, ready: impl Fn() -> bool) -> bool {
    const SELFISH_NANOS: u64 = 10_000;
    const POLLS_PER_CLOCK_READ: u32 = 32;
    let start = now();
    loop {
        for _ in 0..POLLS_PER_CLOCK_READ {
            if ready() {
                return true;
            }
            std::hint::spin_loop();
        }
        match now() - start {
            spent if spent >= nanos => return ready(),
            spent if spent >= SELFISH_NANOS && !yield_briefly(start + spent) => return ready(),
            _ => {}
        }
    }
}

/// Yields, unless that lately cost a whole time slice: on a crowded CPU it is better to sleep, as
/// a woken thread runs at once.
fn yield_briefly(before: u64) -> bool {
    const TIME_SLICE_NANOS: u64 = 700_000;
    const CROWDED_FOR_NANOS: u64 = 20_000_000;
    thread_local!(static CROWDED_UNTIL: Cell<u64> = const { Cell::new(0) });
    if before < CROWDED_UNTIL.get() {
        return false;
    }
    std::thread::yield_now();
    let after = now();
    if after - before >= TIME_SLICE_NANOS {
        CROWDED_UNTIL.set(after + CROWDED_FOR_NANOS);
    }
    true
}

pub fn nap(nanos: u64) {
    std::thread::sleep(Duration::from_nanos(nanos));
}

/// Whether the calling thread can run code that needs `bytes` of stack. On a stack that the
/// thread library does not know, such as a fibre's, nothing fits.
pub fn stack_fits(bytes: usize) -> bool {
    thread_local!(static BOUNDS: Cell<Option<(usize, usize)>> = const { Cell::new(None) });
    let (low, size) = BOUNDS.get().unwrap_or_else(stack_bounds);
    BOUNDS.set(Some((low, size)));
    let left = (&raw const low).addr().wrapping_sub(low);
    left <= size && left >= bytes.saturating_add(STACK_MARGIN)
}

/// The lowest address and the size of the calling thread's stack.
#[cold]
fn stack_bounds() -> (usize, usize) {
    let mut attributes = MaybeUninit::uninit();
    let (mut low, mut size) = (std::ptr::null_mut(), 0);
    // SAFETY: the attributes are used, then destroyed, only if they were initialised.
    unsafe {
        if libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) == 0 {
            libc::pthread_attr_getstack(attributes.as_ptr(), &mut low, &mut size);
            libc::pthread_attr_destroy(attributes.as_mut_ptr());
        }
    }
    (low.addr(), size)
}
