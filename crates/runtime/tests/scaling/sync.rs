//! The `os` crate's `sync` module, on the simulated machine.

use std::ops::Deref;
use std::sync::atomic;
pub use std::sync::atomic::Ordering;
pub use std::thread_local;

use crate::machine::{self, access};

macro_rules! counted_atomic {
    ($name:ident, $value:ty) => {
        pub struct $name(pub atomic::$name);

        #[allow(dead_code, reason = "the scheduler uses each at only some widths")]
        impl $name {
            pub const fn new(value: $value) -> Self {
                Self(atomic::$name::new(value))
            }

            pub fn load(&self, order: Ordering) -> $value {
                access(&self.0, false, |word| word.load(order))
            }

            pub fn store(&self, value: $value, order: Ordering) {
                access(&self.0, true, |word| word.store(value, order))
            }

            counted_atomic!(@change $value: swap fetch_add fetch_sub fetch_and fetch_or);

            /// Takes the line even if it fails.
            pub fn compare_exchange(
                &self,
                old: $value,
                new: $value,
                success: Ordering,
                failure: Ordering,
            ) -> Result<$value, $value> {
                access(&self.0, true, |word| word.compare_exchange(old, new, success, failure))
            }

            pub fn fetch_update(
                &self,
                success: Ordering,
                failure: Ordering,
                change: impl Fn($value) -> Option<$value>,
            ) -> Result<$value, $value> {
                let mut old = self.load(failure);
                while let Err(now) = self.compare_exchange(old, change(old).ok_or(old)?, success, failure) {
                    old = now;
                }
                Ok(old)
            }
        }
    };
    (@change $value:ty: $($method:ident)*) => {$(
        pub fn $method(&self, value: $value, order: Ordering) -> $value {
            access(&self.0, true, |word| word.$method(value, order))
        }
    )*};
}

counted_atomic!(AtomicU32, u32);
counted_atomic!(AtomicU64, u64);
counted_atomic!(AtomicUsize, usize);

pub type Mutex<T> = lock_api::Mutex<RawMutex, T>;
pub type MutexGuard<'a, T> = lock_api::MutexGuard<'a, RawMutex, T>;

pub struct RawMutex(AtomicU32);

// SAFETY: a thread gets the lock only by changing the word from 0.
unsafe impl lock_api::RawMutex for RawMutex {
    const INIT: Self = Self(AtomicU32::new(0));
    type GuardMarker = lock_api::GuardSend;

    fn lock(&self) {
        machine::count_lock();
        while !self.try_lock() {
            machine::block_until(&self.0.0, |word| word.load(Ordering::Relaxed) == 0);
        }
    }

    fn try_lock(&self) -> bool {
        self.0.swap(1, Ordering::Acquire) == 0
    }

    unsafe fn unlock(&self) {
        self.0.store(0, Ordering::Release);
    }
}

/// Each change of the count of references is a write.
pub struct Arc<T>(std::sync::Arc<(AtomicU64, T)>);

impl<T> Arc<T> {
    pub fn new(value: T) -> Self {
        let this = Self(std::sync::Arc::new((AtomicU64::new(0), value)));
        this.count();
        this
    }

    fn count(&self) {
        self.0.0.fetch_add(1, Ordering::Relaxed);
    }

    pub fn ptr_eq(one: &Self, other: &Self) -> bool {
        std::sync::Arc::ptr_eq(&one.0, &other.0)
    }

    pub fn get_mut(this: &mut Self) -> Option<&mut T> {
        this.count();
        std::sync::Arc::get_mut(&mut this.0).map(|(_, value)| value)
    }

    pub fn into_inner(this: Self) -> Option<T> {
        let inner = this.0.clone();
        drop(this);
        std::sync::Arc::into_inner(inner).map(|(_, value)| value)
    }
}

impl<T> Clone for Arc<T> {
    fn clone(&self) -> Self {
        self.count();
        Self(self.0.clone())
    }
}

impl<T> Drop for Arc<T> {
    fn drop(&mut self) {
        self.count();
    }
}

impl<T> Deref for Arc<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0.1
    }
}
