//! The `os` crate, on the simulated machine.

use std::cell::RefCell;
use std::collections::BTreeMap;

pub use ursa_os::log;

pub use crate::machine::now;

/// A NUMA node, by its number.
pub struct CpuSet(pub usize);

impl CpuSet {
    pub fn confine_this_thread(&self) {}
}

thread_local!(static NODES: RefCell<BTreeMap<usize, usize>> = RefCell::default());

/// The host is on the first.
pub fn node_of_this_thread() -> usize {
    NODES.with_borrow(|nodes| {
        nodes
            .get(&crate::machine::this_thread())
            .map_or(0, |&it| it)
    })
}

pub mod futex {
    use crate::machine;
    use crate::sync::{AtomicU32, Ordering};

    const CALL_NANOS: u64 = 2_000;
    const WAKING_NANOS: u64 = 20_000;

    pub fn wait(word: &AtomicU32, expected: u32) {
        if word.load(Ordering::SeqCst) == expected {
            machine::block_until(&word.0, |word| word.load(Ordering::SeqCst) != expected);
            machine::pass(WAKING_NANOS);
        }
    }

    pub fn wake_one(_: &AtomicU32) {
        machine::pass(CALL_NANOS);
    }

    pub use wake_one as wake_all;
}

pub mod thread {
    use std::io;
    use std::sync::Arc;

    use super::{CpuSet, NODES};
    use crate::machine;
    pub use crate::machine::{pass as nap, spin_until};

    pub struct Thread;

    impl Thread {
        pub fn spawn(
            _: String,
            cpus: &Arc<CpuSet>,
            body: impl FnOnce() + Send + 'static,
        ) -> io::Result<Self> {
            let node = cpus.0;
            machine::spawn(move || {
                NODES.with_borrow_mut(|nodes| nodes.insert(machine::this_thread(), node));
                body();
            });
            Ok(Self)
        }

        pub fn steer_away(&self) {}
    }

    pub fn stack_fits(_: usize) -> bool {
        true
    }
}
