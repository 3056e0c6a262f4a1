//! The threads that compile while kernels run. Each does one job and ends, so none is ever idle.
//!
//! A `fork` waits for the compilation that is under way, and the child starts its own again. An
//! `exit` does not wait: LLVM's statics are never destroyed, and the cache takes only whole entries.

use ursa_os::fork::Shared;
use ursa_os::machine::MACHINE;
use ursa_os::{CpuSet, thread};

/// One thread may compile for every so many CPUs.
const CPUS_PER_THREAD: usize = 4;

static RUNNING: Shared<usize> = Shared::with_reset(0, || *RUNNING.lock() = 0);

/// The right to start a thread.
pub struct Permit(());

impl Permit {
    pub fn take() -> Option<Permit> {
        let most = MACHINE.parallelism.div_ceil(CPUS_PER_THREAD);
        let mut running = RUNNING.lock();
        (*running < most).then(|| {
            *running += 1;
            Permit(())
        })
    }

    /// Says whether the thread has started.
    pub fn spawn(self, job: impl FnOnce() + Send + 'static) -> bool {
        spawn(move || {
            let _permit = self;
            job();
        })
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        let mut running = RUNNING.lock();
        *running = running.saturating_sub(1);
    }
}

/// For a job too short to need a permit.
pub fn spawn(job: impl FnOnce() + Send + 'static) -> bool {
    let body = move || {
        // The thread that starts it may be bound to one CPU.
        CpuSet::for_threads(&MACHINE.cpus).confine_this_thread();
        job();
    };
    thread::spawn_detached("ursa:compile", body).is_ok()
}
