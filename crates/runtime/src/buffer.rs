//! Buffers and sub-buffers.

use std::sync::Arc;

use crate::allocator::Address;
use crate::context::Destructors;
use crate::memory::allocation::Storage;
use crate::memory::watched::{self, HostRange};
use crate::os::Mutex;
use crate::{
    Access, AllocationKind, AllocationRequest, Context, Error, Extent, Rect, Result, Span,
};

/// What a new buffer or image holds.
#[derive(Clone, Copy, Debug)]
pub enum HostData {
    /// Storage of its own, which starts as zeros if it is small.
    None,
    /// Storage of its own, filled from here.
    Copy(*const u8),
    /// The host's memory itself.
    Use(*mut u8),
}

pub struct Buffer {
    address: Address,
    size: usize,
    access: Access,
    mappings: Mappings,
    /// Before `backing`, so that they run while a parent is still alive.
    destructors: Destructors,
    backing: Backing,
    context: Arc<Context>,
}

enum Backing {
    Own { _storage: Storage },
    Host { _range: HostRange },
    Parent(Arc<Buffer>),
}

impl Buffer {
    /// # Safety
    /// A pointer in `data` is valid for `size` bytes: now, if it is copied, and for the buffer's
    /// life if it is used.
    pub unsafe fn new(
        context: &Arc<Context>,
        access: Access,
        size: usize,
        data: HostData,
    ) -> Result<Arc<Self>> {
        context.check_allocation_size(size)?;
        if let HostData::Use(address) = data {
            let _range = HostRange::new(address, size);
            return Ok(Self::over(
                context,
                access,
                address,
                size,
                Backing::Host { _range },
            ));
        }
        let storage = Storage(context.insert(AllocationRequest {
            kind: AllocationKind::Buffer,
            size,
            ..AllocationRequest::default()
        })?);
        let address = storage.0.address();
        if let HostData::Copy(source) = data {
            // SAFETY: the storage is new, and the caller vouches for the source.
            unsafe { address.copy_from_nonoverlapping(source, size) };
        } else {
            // SAFETY: the storage is new.
            unsafe { watched::begin_unset(address, size) };
        }
        Ok(Self::over(
            context,
            access,
            address,
            size,
            Backing::Own { _storage: storage },
        ))
    }

    fn over(
        context: &Arc<Context>,
        access: Access,
        address: *mut u8,
        size: usize,
        backing: Backing,
    ) -> Arc<Self> {
        if access == Access::ReadOnly && !matches!(backing, Backing::Parent(_)) {
            watched::forbid_writes(address);
        }
        Arc::new(Self {
            address: Address(address),
            size,
            access,
            mappings: Mappings::default(),
            destructors: Destructors::default(),
            backing,
            context: context.clone(),
        })
    }

    /// A part of this buffer, at any offset. Its access is the parent's unless a narrower is given.
    pub fn sub_buffer(
        self: &Arc<Self>,
        access: Option<Access>,
        offset: usize,
        size: usize,
    ) -> Result<Arc<Self>> {
        if self.parent().is_some() {
            return Err(Error::NestedSubBuffer);
        }
        let access = access.unwrap_or(self.access);
        if self.access != Access::ReadWrite && access != self.access {
            let cause = format!(
                "a {:?} buffer cannot have a {access:?} sub-buffer",
                self.access
            );
            return Err(Error::InvalidValue(cause));
        }
        let address = self.span(offset, size)?.address();
        self.context.check_allocation_size(size)?;
        Ok(Self::over(
            &self.context,
            access,
            address,
            size,
            Backing::Parent(self.clone()),
        ))
    }

    pub fn context(&self) -> &Arc<Context> {
        &self.context
    }

    pub fn address(&self) -> *mut u8 {
        self.address.0
    }

    pub fn size(&self) -> usize {
        self.size
    }

    /// What kernels may do with it.
    pub fn access(&self) -> Access {
        self.access
    }

    pub fn is_host_memory(&self) -> bool {
        match &self.backing {
            Backing::Own { .. } => false,
            Backing::Host { .. } => true,
            Backing::Parent(parent) => parent.is_host_memory(),
        }
    }

    /// A sub-buffer's parent, and its offset there.
    pub fn parent(&self) -> Option<(&Arc<Self>, usize)> {
        let Backing::Parent(parent) = &self.backing else {
            return None;
        };
        Some((parent, self.address().addr() - parent.address().addr()))
    }

    pub fn span(self: &Arc<Self>, offset: usize, size: usize) -> Result<Span> {
        self.rect(Rect::at(offset), [size, 1, 1])
    }

    pub fn rect(self: &Arc<Self>, rect: Rect, extent: Extent) -> Result<Span> {
        Span::within(self.address(), self.size, Some(self.clone()), rect, extent)
    }

    /// Records a mapping and gives its address. Nothing is copied, so the command is a marker.
    pub fn map(self: &Arc<Self>, offset: usize, size: usize) -> Result<*mut u8> {
        let span = self.span(offset, size)?;
        watched::note_written(span.address(), size);
        Ok(self.mappings.add(&span))
    }

    pub fn unmap(&self, address: *mut u8) -> Result<()> {
        self.mappings.remove(address)
    }

    pub fn map_count(&self) -> usize {
        self.mappings.count()
    }

    /// Calls `destructor` when the buffer is released and no command uses it any more. The last
    /// one added is called first.
    pub fn on_destroy(&self, destructor: impl FnOnce() + Send + 'static) {
        self.destructors.push(destructor);
    }
}

/// The addresses at which a memory object is mapped, with repeats.
#[derive(Default)]
struct Mappings(Mutex<Vec<usize>>);

impl Mappings {
    fn add(&self, span: &Span) -> *mut u8 {
        self.0.lock().push(span.address().addr());
        span.address()
    }

    fn remove(&self, address: *mut u8) -> Result<()> {
        let mut mapped = self.0.lock();
        let index = mapped.iter().rposition(|&other| other == address.addr());
        mapped.swap_remove(index.ok_or(Error::NotMapped(address.addr()))?);
        Ok(())
    }

    fn count(&self) -> usize {
        self.0.lock().len()
    }
}
