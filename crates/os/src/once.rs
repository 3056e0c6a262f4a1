//! Values that are made once. Unlike with the standard library's, a child that is forked while
//! another thread makes one does not wait for ever, but makes it again.

use std::cell::UnsafeCell;
use std::mem::MaybeUninit;
use std::ops::Deref;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::sync::Mutex;

pub struct OnceLock<T> {
    is_set: AtomicBool,
    making: Mutex<()>,
    value: UnsafeCell<MaybeUninit<T>>,
}

// SAFETY: the value has one writer until it is set, and is only shared from then on.
unsafe impl<T: Send + Sync> Sync for OnceLock<T> {}

impl<T> OnceLock<T> {
    pub const fn new() -> Self {
        Self {
            is_set: AtomicBool::new(false),
            making: Mutex::new(()),
            value: UnsafeCell::new(MaybeUninit::uninit()),
        }
    }

    #[inline]
    pub fn get(&self) -> Option<&T> {
        let is_set = self.is_set.load(Ordering::Acquire);
        // SAFETY: the flag is set after the value's last write.
        is_set.then(|| unsafe { (*self.value.get()).assume_init_ref() })
    }

    #[inline]
    pub fn get_or_init(&self, make: impl FnOnce() -> T) -> &T {
        self.get().unwrap_or_else(|| self.init(make))
    }

    #[cold]
    fn init(&self, make: impl FnOnce() -> T) -> &T {
        let _alone = self.making.lock();
        self.get().unwrap_or_else(|| {
            let value = make();
            // SAFETY: nothing reads the value yet, and the lock keeps other writers out.
            let value = &*unsafe { (*self.value.get()).write(value) };
            self.is_set.store(true, Ordering::Release);
            value
        })
    }
}

impl<T> Default for OnceLock<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Drop for OnceLock<T> {
    fn drop(&mut self) {
        if *self.is_set.get_mut() {
            // SAFETY: it is set, and not used again.
            unsafe { self.value.get_mut().assume_init_drop() };
        }
    }
}

pub struct LazyLock<T> {
    value: OnceLock<T>,
    make: fn() -> T,
}

impl<T> LazyLock<T> {
    pub const fn new(make: fn() -> T) -> Self {
        Self {
            value: OnceLock::new(),
            make,
        }
    }
}

impl<T> Deref for LazyLock<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.value.get_or_init(|| (self.make)())
    }
}
