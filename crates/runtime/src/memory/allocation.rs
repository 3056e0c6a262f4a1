//! USM and SVM, and the process's one table of allocations, which buffers are in too.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::usm_pool::{PoolCharge, UsmPool};
use super::{block, quarantine};
use crate::check::{self, Watched};
use crate::sync::Mutex;
use crate::{Command, Context, Device, Error, Event, Queue, Result, limits, os};

/// By start address. Entries never overlap.
pub static TABLE: Mutex<BTreeMap<usize, Arc<Allocation>>> = Mutex::new(BTreeMap::new());

/// What an allocation was asked for as. Every kind behaves alike.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AllocationKind {
    Host,
    Device,
    /// Shared USM, and SVM.
    #[default]
    Shared,
    /// The storage of a buffer or an image, which only their release frees.
    Buffer,
}

#[derive(Clone, Default)]
pub struct AllocationRequest {
    pub kind: AllocationKind,
    pub size: usize,
    /// A power of two, or 0 for the default.
    pub alignment: usize,
    pub device: Option<Arc<Device>>,
    pub pool: Option<Arc<UsmPool>>,
}

pub struct Allocation {
    block: Watched,
    context: u64,
    kind: AllocationKind,
    device: Option<Arc<Device>>,
    charge: Option<PoolCharge>,
    pub(super) made_at: u64,
}

impl Allocation {
    /// The live allocation, of any context, that holds `address`.
    pub fn containing(address: *const u8) -> Option<Arc<Self>> {
        let table = TABLE.lock();
        let (start, allocation) = table.range(..=address.addr()).next_back()?;
        (address.addr() - start < allocation.size()).then(|| allocation.clone())
    }

    pub fn address(&self) -> *mut u8 {
        self.block.address()
    }

    pub fn size(&self) -> usize {
        self.block.size()
    }

    pub fn kind(&self) -> AllocationKind {
        self.kind
    }

    pub fn device(&self) -> Option<&Arc<Device>> {
        self.device.as_ref()
    }

    pub fn pool(&self) -> Option<&Arc<UsmPool>> {
        self.charge.as_ref().map(PoolCharge::pool)
    }

    fn is_usm_of(&self, context: &Context) -> bool {
        self.context == context.id && self.kind != AllocationKind::Buffer
    }
}

impl Drop for Allocation {
    /// The checker holds freed blocks back, but needs only their addresses.
    fn drop(&mut self) {
        if check::is_enabled() {
            // SAFETY: this is the block's last user.
            unsafe { block::discard(self.address(), self.size()) };
        }
    }
}

/// The table's entry for the storage of a buffer or image, removed when this is dropped.
pub struct Storage(pub Arc<Allocation>);

impl Storage {
    pub fn new(context: &Context, size: usize) -> Result<Self> {
        let kind = AllocationKind::Buffer;
        context
            .insert(AllocationRequest {
                kind,
                size,
                ..AllocationRequest::default()
            })
            .map(Self)
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        TABLE.lock().remove(&self.0.address().addr());
    }
}

impl Context {
    /// Allocates USM, which lives until it is freed or the context goes. It can be used at once,
    /// so an asynchronous allocation is this and a marker.
    pub fn allocate(&self, request: AllocationRequest) -> Result<*mut u8> {
        self.insert(request).map(|allocation| allocation.address())
    }

    fn insert(&self, request: AllocationRequest) -> Result<Arc<Allocation>> {
        let AllocationRequest {
            kind,
            size,
            alignment,
            device,
            pool,
        } = request;
        if alignment != 0 && !alignment.is_power_of_two() || alignment > limits::MAX_ALIGNMENT {
            return Err(Error::InvalidAlignment(alignment));
        }
        self.check_allocation_size(size)?;
        device
            .as_deref()
            .map_or(Ok(()), |device| self.check_device(device))?;
        let charge = pool.map(|pool| pool.charge(size)).transpose()?;
        let block = Watched::new(kind, size, alignment)?;
        if charge
            .as_ref()
            .is_some_and(|charge| charge.pool().options().zero_initialise)
        {
            // SAFETY: the block is new, and has this size.
            unsafe { block.address().write_bytes(0, size) };
        }
        let allocation = Arc::new(Allocation {
            block,
            context: self.id,
            kind,
            device,
            charge,
            made_at: os::now(),
        });
        TABLE
            .lock()
            .insert(allocation.address().addr(), allocation.clone());
        Ok(allocation)
    }

    /// This context's USM allocation that holds `address`.
    pub fn allocation_at(&self, address: *const u8) -> Option<Arc<Allocation>> {
        Allocation::containing(address).filter(|allocation| allocation.is_usm_of(self))
    }

    /// Frees USM. Its memory is reused only after the commands that may use it have ended.
    pub fn free(&self, address: *mut u8) -> Result<()> {
        quarantine::hold(self.remove(address)?, self);
        Ok(())
    }

    /// Frees USM from a command that was ordered after all that use it.
    pub fn free_unused(&self, address: *mut u8) -> Result<()> {
        self.remove(address).map(drop)
    }

    fn remove(&self, address: *mut u8) -> Result<Arc<Allocation>> {
        let mut table = TABLE.lock();
        let is_ours = table
            .get(&address.addr())
            .is_some_and(|found| found.is_usm_of(self));
        let removed = is_ours.then(|| table.remove(&address.addr())).flatten();
        drop(table);
        let removed = removed.ok_or(Error::UnknownAllocation(address.addr()))?;
        // Or the next allocation would succeed or fail by how far the queue has got.
        removed.charge.iter().for_each(PoolCharge::refund);
        Ok(removed)
    }
}

impl Queue {
    /// Frees USM in the queue's order: its memory is reused once the returned event has ended.
    pub fn free(&self, address: *mut u8, waits: &[Event]) -> Result<Event> {
        let allocation = self.context().remove(address)?;
        self.enqueue(Command::holding(allocation), waits)
    }
}

/// Takes what a dying context's user did not free out of the table.
pub fn take_all_of(context: &Context) -> Vec<Arc<Allocation>> {
    let mut table = TABLE.lock();
    let leaked = table.extract_if(.., |_, allocation| allocation.is_usm_of(context));
    leaked.map(|(_, allocation)| allocation).collect()
}
