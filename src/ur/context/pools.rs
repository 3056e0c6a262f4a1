//! A context's USM pools.

use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Weak};

use ursa_runtime::{self as runtime, UsmPoolOptions};

use super::Context;
use crate::boundary::{Object, Opaque, Ref};
use crate::ur::device::Device;

pub(in crate::ur) struct UsmPool {
    pub inner: Arc<runtime::UsmPool>,
    /// Not a `Ref`, since a context holds its devices' pools.
    pub context: Opaque,
    /// Tells whether that handle still names the same context.
    pub owner: Weak<runtime::Context>,
    pub release_threshold: AtomicUsize,
}

impl UsmPool {
    pub fn new(context: &Ref<Context>, options: UsmPoolOptions) -> Self {
        Self {
            inner: runtime::UsmPool::new(options),
            context: Opaque::new(context.handle().cast()),
            owner: Arc::downgrade(&context.inner),
            release_threshold: AtomicUsize::new(0),
        }
    }

    /// The pool that a device's asynchronous allocations use when they name none.
    pub fn current(context: &Ref<Context>, device: Ref<Device>) -> Ref<Self> {
        with_pools(context, device, |pools| pools.current.clone())
    }
}

pub(in crate::ur) struct DevicePools {
    device: Ref<Device>,
    pub default: Ref<UsmPool>,
    pub current: Ref<UsmPool>,
}

pub(in crate::ur) fn with_pools<T>(
    context: &Ref<Context>,
    device: Ref<Device>,
    action: impl FnOnce(&mut DevicePools) -> T,
) -> T {
    let mut all = context.pools.lock();
    let index = all
        .iter()
        .position(|pools| pools.device == device)
        .unwrap_or_else(|| {
            let default = UsmPool::new(context, UsmPoolOptions::default()).insert();
            all.push(DevicePools {
                device,
                current: default.clone(),
                default,
            });
            all.len() - 1
        });
    action(&mut all[index])
}
