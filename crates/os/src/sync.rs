//! Ursa's lock, and the other things through which the scheduler's threads meet.

pub use std::sync::Arc;
pub use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize, Ordering};
pub use std::thread_local;

use crate::futex;
use crate::generation::generation;

/// A lock that no forked child can hang on.
pub type Mutex<T> = lock_api::Mutex<RawMutex, T>;
pub type MutexGuard<'a, T> = lock_api::MutexGuard<'a, RawMutex, T>;

/// A futex lock that a forked child takes over from a holder that was left in the parent.
///
/// The word is 0, or the holder's process generation above the two flags.
pub struct RawMutex(AtomicU32);

const HELD: u32 = 1;
const CONTENDED: u32 = 2;
const SPINS: u32 = 200;

#[inline]
fn held_here() -> u32 {
    generation() << 2 | HELD
}

impl RawMutex {
    #[inline]
    fn replace(&self, old: u32, new: u32) -> bool {
        (self.0)
            .compare_exchange(old, new, Ordering::Acquire, Ordering::Relaxed)
            .is_ok()
    }

    #[cold]
    fn lock_contended(&self) {
        for _ in 0..SPINS {
            std::hint::spin_loop();
            if self.0.load(Ordering::Relaxed) == 0 && self.replace(0, held_here()) {
                return;
            }
        }
        let contended = held_here() | CONTENDED;
        while self.0.swap(contended, Ordering::Acquire) | CONTENDED == contended {
            futex::wait(&self.0, contended);
        }
    }
}

// SAFETY: a thread gets the lock only by replacing a word that names no holder in this process.
unsafe impl lock_api::RawMutex for RawMutex {
    const INIT: Self = Self(AtomicU32::new(0));
    type GuardMarker = lock_api::GuardSend;

    #[inline]
    fn lock(&self) {
        if !self.try_lock() {
            self.lock_contended();
        }
    }

    #[inline]
    fn try_lock(&self) -> bool {
        self.replace(0, held_here())
    }

    #[inline]
    unsafe fn unlock(&self) {
        if self.0.swap(0, Ordering::Release) & CONTENDED != 0 {
            futex::wake_one(&self.0);
        }
    }
}
