//! Which CPUs a thread may run on.

mod openmp;

use crate::OnceLock;
use crate::generation::generation;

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
        if generation() == 0 {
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
        let cpus = openmp::unbound(&main);
        if cpus != main {
            OPENMP_PLACE.get_or_init(|| main);
        }
        cpus
    }

    fn of_process() -> Self {
        Self::of_thread(std::process::id() as libc::pid_t)
    }

    /// The mask of a thread of any process, or of the calling one for 0.
    fn of_thread(id: libc::pid_t) -> Self {
        let mut words = [0; Self::WORDS];
        // SAFETY: the size is that of the buffer.
        unsafe { libc::sched_getaffinity(id, size_of_val(&words), words.as_mut_ptr().cast()) };
        Self(words)
    }

    pub fn cpus(&self) -> Vec<usize> {
        let holds = |cpu: &usize| self.0[cpu / 64] >> (cpu % 64) & 1 == 1;
        (0..Self::WORDS * 64).filter(holds).collect()
    }

    /// Where the calling thread was a moment ago.
    pub fn this_cpu() -> Option<usize> {
        // SAFETY: `sched_getcpu` has no precondition.
        unsafe { libc::sched_getcpu() }.try_into().ok()
    }

    pub(crate) fn without_this_cpu(&self) -> Self {
        let mut rest = self.clone();
        if let Some(cpu) = Self::this_cpu() {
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
    pub(crate) unsafe fn confine(&self, thread: libc::pthread_t) {
        // SAFETY: the size is that of the mask, and the caller vouches for the thread.
        unsafe {
            libc::pthread_setaffinity_np(thread, size_of_val(&self.0), self.0.as_ptr().cast())
        };
    }
}
