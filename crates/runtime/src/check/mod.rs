//! The runtime's part in checked mode: telling the checker what memory exists, and the user what
//! it found.

mod objects;
mod report;

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

pub use objects::{HostRange, OBJECTS, Watched};
pub use report::FINDINGS;
use ursa_exec::check::{Fault, Host, Inspector, Object};

use crate::memory::virtual_memory;

static ENABLED: AtomicBool = AtomicBool::new(false);

/// Whether some device checks its kernels. All memory is then tracked.
#[inline]
pub fn is_enabled() -> bool {
    ENABLED.load(Ordering::Relaxed)
}

pub fn enable() {
    if !ENABLED.swap(true, Ordering::Relaxed) {
        report::begin();
    }
}

/// Sums up at exit, and fails the process if it had a fault.
pub fn conclude() {
    if is_enabled() {
        report::conclude();
    }
}

/// The host of one launch.
pub struct Checker<'a> {
    pub kernel: &'a str,
    pub local_arguments: &'a [Range<u64>],
    pub inspector: &'a Inspector,
}

impl Host for Checker<'_> {
    fn objects_at(&self, address: usize) -> Vec<Object> {
        let mut objects = OBJECTS.lock().at(address);
        objects.extend(virtual_memory::mapped_around(address).map(objects::of_virtual_memory));
        objects
    }

    fn local_arguments(&self) -> &[Range<u64>] {
        self.local_arguments
    }

    fn inspector(&self) -> &Inspector {
        self.inspector
    }

    fn report(&self, fault: &Fault) {
        report::print_if_new(self.kernel, fault);
    }
}
