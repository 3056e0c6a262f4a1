//! The `os` crate, on the checker's threads. Time, spinning, stack room and the
//! starting of threads are up to the checker.

use std::cell::Cell;

use shuttle::rand::{Rng, thread_rng};
pub use ursa_os::log;

// All of an execution's threads run on one real thread, and so share these.
thread_local! {
    static CLOCK: Cell<u64> = const { Cell::new(0) };
    pub static SPAWNS_MAY_FAIL: Cell<bool> = const { Cell::new(false) };
}

pub fn now() -> u64 {
    CLOCK.set(CLOCK.get() + [1, 1_000, 200_000][thread_rng().gen_range(0..3)]);
    CLOCK.get()
}

pub struct CpuSet;

impl CpuSet {
    pub fn confine_this_thread(&self) {}
}

pub mod futex {
    use crate::sync::{AtomicU32, Ordering};

    pub fn wait(word: &AtomicU32, expected: u32) {
        let queue = word.queue.lock();
        if word.load(Ordering::SeqCst) == expected {
            drop(word.sleepers.wait(queue));
        }
    }

    pub fn wake_one(word: &AtomicU32) {
        let _queue = word.queue.lock();
        word.sleepers.notify_one();
    }

    pub fn wake_all(word: &AtomicU32) {
        let _queue = word.queue.lock();
        word.sleepers.notify_all();
    }
}

pub mod thread {
    use std::io;
    use std::sync::Arc;

    use super::{CpuSet, Rng, SPAWNS_MAY_FAIL, thread_rng};

    pub struct Thread;

    impl Thread {
        /// A detached task, since an execution would wait for a thread, and workers never end.
        pub fn spawn(
            _: String,
            _: &Arc<CpuSet>,
            body: impl FnOnce() + Send + 'static,
        ) -> io::Result<Self> {
            if SPAWNS_MAY_FAIL.get() && thread_rng().gen_bool(0.6) {
                return Err(io::ErrorKind::WouldBlock.into());
            }
            drop(shuttle::future::spawn(async { body() }));
            Ok(Self)
        }

        pub fn steer_away(&self) {}
    }

    pub fn spin_until(_: u64, ready: impl Fn() -> bool) -> bool {
        (0..thread_rng().gen_range(0..4)).for_each(|_| shuttle::thread::yield_now());
        ready()
    }

    pub fn nap(_: u64) {
        shuttle::thread::yield_now();
    }

    pub fn stack_fits(_: usize) -> bool {
        true
    }
}
