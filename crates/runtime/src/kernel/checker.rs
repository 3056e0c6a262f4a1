//! The runtime's part in a checked launch: telling the checker what memory exists, and the user
//! what it found.

use std::ops::Range;

use ursa_exec::check::{Fault, Host, Inspector, Object};

use crate::check;
use crate::memory::watched;

/// The host of one launch.
pub struct Checker<'a> {
    pub kernel: &'a str,
    pub local_arguments: &'a [Range<u64>],
    pub inspector: &'a Inspector,
}

impl Host for Checker<'_> {
    fn objects_at(&self, address: usize) -> Vec<Object> {
        watched::objects_at(address)
    }

    fn local_arguments(&self) -> &[Range<u64>] {
        self.local_arguments
    }

    fn inspector(&self) -> &Inspector {
        self.inspector
    }

    fn report(&self, fault: &Fault) {
        check::print_if_new(self.kernel, fault);
    }
}
