//! USM pools: accounts with a limit. The memory itself comes from the process's one cache.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::os::Mutex;
use crate::{Error, Result, allocator};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct UsmPoolOptions {
    pub zero_initialise: bool,
    /// The most that may be allocated at once.
    pub max_bytes: Option<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct UsmPoolUsage {
    /// In live allocations. A pool reserves nothing beyond this for itself.
    pub used_bytes: usize,
    pub peak_bytes: usize,
}

pub struct UsmPool {
    options: UsmPoolOptions,
    usage: Mutex<UsmPoolUsage>,
}

impl UsmPool {
    pub fn new(options: UsmPoolOptions) -> Arc<Self> {
        Arc::new(Self {
            options,
            usage: Mutex::default(),
        })
    }

    pub fn options(&self) -> UsmPoolOptions {
        self.options
    }

    pub fn usage(&self) -> UsmPoolUsage {
        *self.usage.lock()
    }

    pub fn reset_peak(&self) {
        let mut usage = self.usage.lock();
        usage.peak_bytes = usage.used_bytes;
    }

    /// Gives freed memory back to the system.
    pub fn trim(&self) {
        allocator::reclaim_all();
    }

    pub(super) fn charge(self: Arc<Self>, bytes: usize) -> Result<PoolCharge> {
        let mut usage = self.usage.lock();
        let used = usage.used_bytes + bytes;
        if let Some(limit) = self.options.max_bytes.filter(|&limit| used > limit) {
            let cause = format!("{bytes} more bytes would take the pool past its {limit}");
            return Err(Error::OutOfMemory(cause));
        }
        *usage = UsmPoolUsage {
            used_bytes: used,
            peak_bytes: usage.peak_bytes.max(used),
        };
        drop(usage);
        Ok(PoolCharge {
            pool: self,
            bytes: bytes.into(),
        })
    }
}

/// An allocation's share of its pool's account.
pub(super) struct PoolCharge {
    pool: Arc<UsmPool>,
    bytes: AtomicUsize,
}

impl PoolCharge {
    pub fn pool(&self) -> &Arc<UsmPool> {
        &self.pool
    }

    pub fn refund(&self) {
        self.pool.usage.lock().used_bytes -= self.bytes.swap(0, Ordering::Relaxed);
    }
}

impl Drop for PoolCharge {
    fn drop(&mut self) {
        self.refund();
    }
}
