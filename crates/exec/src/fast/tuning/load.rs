//! Whether kernels leave CPU time that compiling could have for nothing.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use ursa_os::machine::MACHINE;

/// Kernels that take less of the CPUs' time than this, in tenths, leave room beside the host.
const BUSY_TENTHS: u64 = 7;

/// The running time of all kernels, as far as it was sampled.
static RAN: AtomicU64 = AtomicU64::new(0);

pub fn add(nanos: u64) {
    RAN.fetch_add(nanos, Relaxed);
}

/// A moment from which the load is measured.
#[derive(Clone, Copy)]
pub struct Mark {
    time: u64,
    ran: u64,
}

impl Mark {
    pub fn now() -> Self {
        let (time, ran) = (ursa_os::now(), RAN.load(Relaxed));
        Self { time, ran }
    }

    pub fn has_been_idle(self) -> bool {
        let (now, cpus) = (Self::now(), MACHINE.parallelism as u64);
        let capacity = (now.time - self.time).saturating_mul(cpus);
        cpus > 1 && now.ran - self.ran < capacity / 10 * BUSY_TENTHS
    }
}
