//! Where the groups of a cooperative launch wait for each other. Each has a thread of its own.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

/// Each group has a compute unit too, so the others are seldom further off than this.
const SPINS: u32 = 2000;

pub struct GridBarrier {
    count: Mutex<Count>,
    /// How many times all have met. It changes only under the lock.
    round: AtomicU64,
    next_round: Condvar,
}

struct Count {
    running: u64,
    waiting: u64,
}

thread_local! {
    static CURRENT: Cell<*const GridBarrier> = const { Cell::new(std::ptr::null()) };
}

impl GridBarrier {
    pub fn new(groups: u64) -> Self {
        Self {
            count: Mutex::new(Count {
                running: groups,
                waiting: 0,
            }),
            round: AtomicU64::new(0),
            next_round: Condvar::new(),
        }
    }

    /// Runs one of the groups. Once that has ended, however it does, nobody waits for it.
    pub fn attend<T>(&self, group: impl FnOnce() -> T) -> T {
        struct Attendance<'a>(&'a GridBarrier, *const GridBarrier);
        impl Drop for Attendance<'_> {
            fn drop(&mut self) {
                CURRENT.set(self.1);
                let mut count = self.0.lock();
                count.running -= 1;
                self.0.open_if_all_wait(count);
            }
        }
        let _attendance = Attendance(self, CURRENT.replace(self));
        group()
    }

    fn wait(&self) {
        let mut count = self.lock();
        let round = self.round.load(Ordering::Relaxed);
        count.waiting += 1;
        self.open_if_all_wait(count);
        let is_shut = || self.round.load(Ordering::Acquire) == round;
        for _ in (0..SPINS).take_while(|_| is_shut()) {
            std::hint::spin_loop();
        }
        if is_shut() {
            drop(self.next_round.wait_while(self.lock(), |_| is_shut()));
        }
    }

    fn open_if_all_wait(&self, mut count: MutexGuard<Count>) {
        if count.waiting == count.running {
            count.waiting = 0;
            self.round.fetch_add(1, Ordering::Release);
            self.next_round.notify_all();
        }
    }

    fn lock(&self) -> MutexGuard<'_, Count> {
        self.count.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Gives false at once unless this thread runs a group of a cooperative launch.
pub fn wait_for_groups() -> bool {
    // SAFETY: the pointer is set only while `attend` borrows the barrier, further up this thread.
    let barrier = unsafe { CURRENT.get().as_ref() };
    barrier.map(GridBarrier::wait).is_some()
}
