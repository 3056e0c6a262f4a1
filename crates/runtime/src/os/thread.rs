//! Threads: starting them as a good guest, placing them, and knowing how much stack is left.

use std::cell::Cell;
use std::io;
use std::mem::MaybeUninit;
use std::os::unix::thread::JoinHandleExt;
use std::sync::Arc;
use std::time::Duration;

use ursa_os::with_signals_blocked;

use crate::OnceLock;

/// The stack of the runtime's own threads. Only the pages that a kernel touches cost memory.
pub const STACK_BYTES: usize = 16 << 20;

/// Room for the runtime's frames, host helpers such as `printf`, and a signal handler.
pub const STACK_MARGIN: usize = 64 << 10;

/// A set of CPUs, as the kernel's bit mask.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CpuSet([u64; Self::WORDS]);

/// The main thread's mask, if OpenMP had narrowed it when the machine was probed.
static OPENMP_PLACE: OnceLock<Vec<usize>> = OnceLock::new();

impl CpuSet {
    /// Enough for the largest configuration of Linux.
    const WORDS: usize = 8192 / 64;

    pub fn of(cpus: &[usize]) -> Self {
        let mut words = [0; Self::WORDS];
        for cpu in cpus {
            words[cpu / 64] |= 1 << (cpu % 64);
        }
        Self(words)
    }

    /// Where the threads of a device with these CPUs go. A forked child has its parent's devices,
    /// but may have been given other CPUs, and then keeps to those.
    pub fn for_threads(cpus: &[usize]) -> Self {
        if super::fork::generation() == 0 {
            return Self::of(cpus);
        }
        let allowed = Self::of_process().cpus();
        let mut chosen = cpus.to_vec();
        if OPENMP_PLACE.get() != Some(&allowed) {
            chosen.retain(|cpu| allowed.contains(cpu));
        }
        Self::of(if chosen.is_empty() { &allowed } else { &chosen })
    }

    /// The CPUs that the process was given. Empty if the system does not say.
    pub fn at_start() -> Vec<usize> {
        let main = Self::of_process().cpus();
        let cpus = super::openmp::unbound(&main);
        if cpus != main {
            OPENMP_PLACE.get_or_init(|| main);
        }
        cpus
    }

    fn of_process() -> Self {
        Self::of_thread(std::process::id() as libc::pid_t)
    }

    /// The mask of a thread of any process, or of the calling one for 0.
    pub(super) fn of_thread(id: libc::pid_t) -> Self {
        let mut words = [0; Self::WORDS];
        // SAFETY: the size is that of the buffer.
        unsafe { libc::sched_getaffinity(id, size_of_val(&words), words.as_mut_ptr().cast()) };
        Self(words)
    }

    pub fn cpus(&self) -> Vec<usize> {
        let holds = |cpu: &usize| self.0[cpu / 64] >> (cpu % 64) & 1 == 1;
        (0..Self::WORDS * 64).filter(holds).collect()
    }

    fn without_this_cpu(&self) -> Self {
        let mut rest = self.clone();
        // SAFETY: `sched_getcpu` has no precondition.
        if let Ok(cpu) = usize::try_from(unsafe { libc::sched_getcpu() }) {
            rest.0[cpu / 64] &= !(1 << (cpu % 64));
        }
        rest
    }

    /// Confines the calling thread to this set.
    pub fn confine_this_thread(&self) {
        // SAFETY: the calling thread is alive.
        unsafe { self.confine(libc::pthread_self()) }
    }

    /// A refusal, as of an empty set, leaves the thread where it was allowed before.
    ///
    /// # Safety
    /// `thread` is neither joined nor detached and finished.
    unsafe fn confine(&self, thread: libc::pthread_t) {
        // SAFETY: the size is that of the mask, and the caller vouches for the thread.
        unsafe {
            libc::pthread_setaffinity_np(thread, size_of_val(&self.0), self.0.as_ptr().cast())
        };
    }
}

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
        let builder = std::thread::Builder::new()
            .name(name)
            .stack_size(STACK_BYTES);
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

/// Starts a thread that runs no kernel, and that nobody waits for.
pub fn spawn_detached(name: &str, body: fn()) -> io::Result<()> {
    let builder = std::thread::Builder::new()
        .name(name.into())
        .stack_size(4 * STACK_MARGIN);
    with_signals_blocked(|| builder.spawn(body)).map(drop)
}

/// Polls `ready` for up to `nanos`, and says whether it held. After the first microseconds, any
/// other thread that wants this CPU gets it.
pub fn spin_until(nanos: u64, ready: impl Fn() -> bool) -> bool {
    const SELFISH_NANOS: u64 = 10_000;
    const POLLS_PER_CLOCK_READ: u32 = 32;
    let start = super::now();
    loop {
        for _ in 0..POLLS_PER_CLOCK_READ {
            if ready() {
                return true;
            }
            std::hint::spin_loop();
        }
        match super::now() - start {
            spent if spent >= nanos => return ready(),
            spent if spent >= SELFISH_NANOS && !yield_briefly(start + spent) => return ready(),
            _ => {}
        }
    }
}

/// Yields, unless that lately cost a whole time slice: on a crowded CPU it is better to sleep, as
/// a woken thread runs at once.
fn yield_briefly(now: u64) -> bool {
    const TIME_SLICE_NANOS: u64 = 700_000;
    const CROWDED_FOR_NANOS: u64 = 20_000_000;
    thread_local!(static CROWDED_UNTIL: Cell<u64> = const { Cell::new(0) });
    if now < CROWDED_UNTIL.get() {
        return false;
    }
    std::thread::yield_now();
    let after = super::now();
    if after - now >= TIME_SLICE_NANOS {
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
