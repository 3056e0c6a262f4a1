//! What buffers and images have in common.

use std::ffi::c_void;
use std::sync::Arc;

use opencl_sys::*;
use ursa_runtime::{Buffer, Command, Image, ImageKind};

use super::context::{Callback, destructor};
use super::enqueue::Enqueue;
use super::error::{Error, Result, status};
use super::flags::{MemoryFlags, check_migration_flags};
use super::lists::{Properties, required};
use super::{Context, Info};
use crate::boundary::{Object, Ref, Storage};

pub struct Memory {
    pub storage: Storage,
    /// What a sub-buffer was cut from, or an image was made over.
    pub(super) parent: Option<Ref<Memory>>,
    pub context: Ref<Context>,
    pub(super) flags: MemoryFlags,
    pub(super) properties: Properties,
}

impl Memory {
    /// A new object for storage that the other API made.
    pub fn of(storage: Storage, parent: Option<Ref<Self>>, context: Ref<Context>) -> Ref<Self> {
        let flags = MemoryFlags::of(storage.bytes());
        Self {
            storage,
            parent,
            context,
            flags,
            properties: Properties::default(),
        }
        .insert()
    }

    #[inline]
    pub(super) fn of_context(handle: cl_mem, context: &Context) -> Result<Ref<Self>> {
        let memory = Self::get(handle)?;
        context.check_same(&memory.context, "a memory object")?;
        Ok(memory)
    }

    /// An object that the host may read or write, as the map flags `intent` say.
    pub(super) fn for_host(
        handle: cl_mem,
        context: &Context,
        intent: cl_map_flags,
    ) -> Result<Ref<Self>> {
        let memory = Self::of_context(handle, context)?;
        memory.flags.check_host_access(intent)?;
        Ok(memory)
    }

    #[inline]
    pub(super) fn buffer(&self) -> Result<&Arc<Buffer>> {
        match &self.storage {
            Storage::Buffer(buffer) => Ok(buffer),
            Storage::Image(_) => Err(Error::new(
                CL_INVALID_MEM_OBJECT,
                "an image is not a buffer",
            )),
        }
    }

    pub(super) fn image(&self) -> Result<&Arc<Image>> {
        match &self.storage {
            Storage::Image(image) => Ok(image),
            Storage::Buffer(_) => Err(Error::new(
                CL_INVALID_MEM_OBJECT,
                "a buffer is not an image",
            )),
        }
    }

    fn kind(&self) -> cl_mem_object_type {
        match &self.storage {
            Storage::Buffer(_) => CL_MEM_OBJECT_BUFFER,
            Storage::Image(image) => object_type(image.layout().kind),
        }
    }

    fn host_pointer(&self) -> Option<*mut u8> {
        self.flags
            .has(CL_MEM_USE_HOST_PTR)
            .then(|| self.storage.bytes().address())
    }
}

pub fn object_type(kind: ImageKind) -> cl_mem_object_type {
    match kind {
        ImageKind::D1 => CL_MEM_OBJECT_IMAGE1D,
        ImageKind::D1Buffer => CL_MEM_OBJECT_IMAGE1D_BUFFER,
        ImageKind::D1Array => CL_MEM_OBJECT_IMAGE1D_ARRAY,
        ImageKind::D2 => CL_MEM_OBJECT_IMAGE2D,
        ImageKind::D2Array => CL_MEM_OBJECT_IMAGE2D_ARRAY,
        ImageKind::D3 => CL_MEM_OBJECT_IMAGE3D,
    }
}

/// Reads the properties of a new memory object. No extension of the device defines one.
///
/// # Safety
/// As for [`Properties::read`].
pub unsafe fn read_properties(list: *const cl_mem_properties) -> Result<Properties> {
    // SAFETY: the caller's promise.
    unsafe { Properties::read(list, &[], CL_INVALID_PROPERTY) }
}

pub unsafe extern "C" fn clGetMemObjectInfo(
    memory: cl_mem,
    name: cl_mem_info,
    size: usize,
    value: *mut c_void,
    size_out: *mut usize,
) -> cl_int {
    // SAFETY: the caller's promise.
    let info = unsafe { Info::new(size, value, size_out) };
    status(|| {
        let memory = Memory::get(memory)?;
        let (bytes, parent) = (memory.storage.bytes(), memory.parent.as_ref());
        match name {
            CL_MEM_TYPE => info.value(memory.kind()),
            CL_MEM_FLAGS => info.value(memory.flags.bits()),
            CL_MEM_SIZE => info.value(bytes.size()),
            CL_MEM_HOST_PTR => info.value(memory.host_pointer().unwrap_or_default()),
            CL_MEM_MAP_COUNT => info.value(bytes.map_count() as cl_uint),
            CL_MEM_REFERENCE_COUNT => info.value(memory.reference_count()),
            CL_MEM_CONTEXT => info.value(memory.context.handle()),
            CL_MEM_ASSOCIATED_MEMOBJECT => info.value(parent.map(Ref::handle).unwrap_or_default()),
            CL_MEM_OFFSET => info.value(bytes.parent().map_or(0, |(_, offset)| offset)),
            CL_MEM_USES_SVM_POINTER => {
                let is_svm = |address: *mut u8| bytes.context().allocation_at(address).is_some();
                info.value(cl_bool::from(memory.host_pointer().is_some_and(is_svm)))
            }
            CL_MEM_PROPERTIES => info.slice(memory.properties.as_given()),
            _ => Err(Error::unknown_query(name)),
        }
    })
}

pub unsafe extern "C" fn clSetMemObjectDestructorCallback(
    memory: cl_mem,
    callback: Option<Callback>,
    data: *mut c_void,
) -> cl_int {
    status(|| {
        let object = Memory::get(memory)?;
        // SAFETY: the caller's promise.
        object
            .storage
            .bytes()
            .on_destroy(unsafe { destructor(callback, memory, data) }?);
        Ok(())
    })
}

pub unsafe extern "C" fn clEnqueueUnmapMemObject(
    queue: cl_command_queue,
    memory: cl_mem,
    address: *mut c_void,
    wait_count: cl_uint,
    wait_list: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    let events = (wait_count, wait_list, event);
    // SAFETY: the caller's promise.
    unsafe { Enqueue::new(CL_COMMAND_UNMAP_MEM_OBJECT, queue, events) }.command(|queue| {
        let memory = Memory::of_context(memory, &queue.context)?;
        memory.storage.bytes().unmap(address.cast())?;
        Ok(Command::holding(memory.storage.bytes().clone()))
    })
}

/// The host and the device share their memory, so nothing moves.
pub unsafe extern "C" fn clEnqueueMigrateMemObjects(
    queue: cl_command_queue,
    count: cl_uint,
    objects: *const cl_mem,
    flags: cl_mem_migration_flags,
    wait_count: cl_uint,
    wait_list: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    let events = (wait_count, wait_list, event);
    // SAFETY: the caller's promise.
    unsafe { Enqueue::new(CL_COMMAND_MIGRATE_MEM_OBJECTS, queue, events) }.command(|queue| {
        // SAFETY: the caller's promise.
        for &object in unsafe { required("mem_objects", objects, count) }? {
            Memory::of_context(object, &queue.context)?;
        }
        check_migration_flags(flags)?;
        Ok(Command::nothing())
    })
}
