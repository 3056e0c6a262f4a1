//! A kernel as one device's build has it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::cost::Cost;
use crate::{KernelInfo, Parameter};

/// What all kernels of one name share on one device.
pub struct DeviceKernel {
    pub(crate) id: u64,
    pub(crate) compiled: ursa_exec::Kernel,
    pub(crate) cost: Cost,
}

impl DeviceKernel {
    pub fn new(compiled: ursa_exec::Kernel) -> Arc<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Arc::new(Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            compiled,
            cost: Cost::default(),
        })
    }

    #[inline]
    pub fn info(&self) -> &KernelInfo {
        self.compiled.info()
    }

    pub fn takes_same_arguments(&self, other: &Self) -> bool {
        let layout = |it: &Parameter| (it.kind, it.offset, it.size);
        (self.info().args.iter().map(layout)).eq(other.info().args.iter().map(layout))
    }
}
