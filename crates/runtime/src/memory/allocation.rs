//! USM and SVM, and the process's one table of allocations, which buffers are in too.

use std::collections::BTreeMap;
use std::sync::Arc;

use ursa_exec::check::ObjectKind;

use super::usm_pool::{PoolCharge, UsmPool};
use super::watched::{self, Watched};
use super::{discrete, leaks};
use crate::check::pages::Guarded;
use crate::os::fork::Shared;
use crate::{Device, Error, Result, allocator, check, os};

/// By start address. Entries never overlap.
static TABLE: Shared<BTreeMap<usize, Arc<Allocation>>> = Shared::new(BTreeMap::new());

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
    /// An API's flags that change nothing, kept for its queries.
    pub hints: u64,
}

pub struct Allocation {
    block: Watched,
    guard: Option<Guarded>,
    /// The id of its context.
    context: u64,
    kind: AllocationKind,
    device: Option<Arc<Device>>,
    charge: Option<PoolCharge>,
    hints: u64,
    pub(crate) made_at: u64,
}

impl Allocation {
    /// Makes one from a request that has been checked, and enters it in the table.
    pub(crate) fn insert(context: u64, request: AllocationRequest) -> Result<Arc<Self>> {
        let AllocationRequest { kind, size, .. } = request;
        let is_zeroed = (request.pool.as_ref()).is_some_and(|pool| pool.options().zero_initialise);
        let charge = request.pool.map(|pool| pool.charge(size)).transpose()?;
        let object = match kind {
            AllocationKind::Buffer => ObjectKind::Buffer,
            _ => ObjectKind::Usm,
        };
        let owner = (request.device.as_deref().map(Device::properties))
            .filter(|device| device.is_discrete && kind == AllocationKind::Device);
        let block = match owner {
            Some(device) => Watched::in_pages(device.number, size, request.alignment),
            None => Watched::new(object, size, request.alignment),
        }?;
        if is_zeroed {
            // SAFETY: the block is new, and has this size.
            unsafe { block.address().write_bytes(0, size) };
        } else if kind == AllocationKind::Device {
            // SAFETY: the same.
            unsafe { watched::begin_unset(block.address(), size) };
        }
        // SAFETY: the block is whole pages, and is dropped after the guard.
        let guard = owner.map(|_| unsafe { discrete::guard(&block) });
        let allocation = Arc::new(Self {
            block,
            guard,
            context,
            kind,
            device: request.device,
            charge,
            hints: request.hints,
            made_at: os::now(),
        });
        (TABLE.lock()).insert(allocation.address().addr(), allocation.clone());
        Ok(allocation)
    }

    /// Takes a context's USM out of the table.
    pub(crate) fn remove(context: u64, address: *mut u8) -> Result<Arc<Self>> {
        let at = address.addr();
        let is_ours = |_: &usize, found: &mut Arc<Self>| found.is_usm_of(context);
        let removed = TABLE.lock().extract_if(at..=at, is_ours).next();
        let (_, removed) = removed.ok_or(Error::UnknownAllocation(at))?;
        // Or the next allocation would succeed or fail by how far the queue has got.
        removed.charge.iter().for_each(PoolCharge::refund);
        Ok(removed)
    }

    /// The same for all that a dying context's user did not free.
    pub(crate) fn remove_all(context: u64) -> Vec<Arc<Self>> {
        let mut table = TABLE.lock();
        let leaked = table.extract_if(.., |_, allocation| allocation.is_usm_of(context));
        let leaked = Vec::from_iter(leaked.map(|(_, allocation)| allocation));
        drop(table);
        leaks::report_orphans(leaked.iter().map(|it| it.address().addr()));
        leaked
    }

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

    pub fn hints(&self) -> u64 {
        self.hints
    }

    pub fn pool(&self) -> Option<&Arc<UsmPool>> {
        self.charge.as_ref().map(PoolCharge::pool)
    }

    pub(crate) fn is_usm_of(&self, context: u64) -> bool {
        self.context == context && self.kind != AllocationKind::Buffer
    }
}

impl Drop for Allocation {
    /// The checker holds freed blocks back, but needs only their addresses.
    fn drop(&mut self) {
        if check::is_enabled() {
            self.guard = None;
            // SAFETY: this is the block's last user.
            unsafe { allocator::discard(self.address(), self.size()) };
        }
    }
}

/// The table's entry for the storage of a buffer or image, removed when this is dropped.
pub struct Storage(pub Arc<Allocation>);

impl Drop for Storage {
    fn drop(&mut self) {
        TABLE.lock().remove(&self.0.address().addr());
    }
}
