//! The `os` crate's `sync` module, on the checker's primitives.

pub use std::sync::Arc;

pub use shuttle::sync::MutexGuard;
pub use shuttle::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
pub use shuttle::thread_local;

#[derive(Default)]
pub struct Mutex<T>(shuttle::sync::Mutex<T>);

impl<T> Mutex<T> {
    pub fn new(value: T) -> Self {
        Self(shuttle::sync::Mutex::new(value))
    }

    pub fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap()
    }

    pub fn get_mut(&mut self) -> &mut T {
        self.0
            .get_mut()
            .unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    pub fn into_inner(self) -> T {
        self.0.into_inner().unwrap()
    }
}

/// A word, with the queue of sleepers that the kernel would keep for it.
pub struct AtomicU32 {
    word: shuttle::sync::atomic::AtomicU32,
    pub(super) queue: Mutex<()>,
    pub(super) sleepers: shuttle::sync::Condvar,
}

impl AtomicU32 {
    pub fn new(value: u32) -> Self {
        Self {
            word: value.into(),
            queue: Mutex::default(),
            sleepers: Default::default(),
        }
    }
}

impl std::ops::Deref for AtomicU32 {
    type Target = shuttle::sync::atomic::AtomicU32;

    fn deref(&self) -> &Self::Target {
        &self.word
    }
}
