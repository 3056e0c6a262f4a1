//! `cl_intel_unified_shared_memory`. Its allocations are those of the Unified Runtime, so either API
//! may use, query or free what the other made.

use std::ffi::c_void;

use opencl_sys::*;
use ursa_runtime::{self as runtime, AllocationKind, AllocationRequest, Command};

use super::enqueue::Enqueue;
use super::error::{Error, Result, create, require, status};
use super::flags::check_migration_flags;
use super::lists::Properties;
use super::transfer::{self, LARGEST_TYPE_BYTES};
use super::{Context, Device, Info};
use crate::boundary::Object;

const FLAGS: cl_uint = CL_MEM_ALLOC_FLAGS_INTEL as cl_uint;

/// # Safety
/// As for [`Properties::read`].
unsafe fn read_flags(
    properties: *const cl_mem_properties_intel,
    kind: AllocationKind,
) -> Result<cl_mem_alloc_flags_intel> {
    // SAFETY: the caller's promise.
    let properties = unsafe { Properties::read(properties, &[FLAGS], CL_INVALID_PROPERTY) }?;
    let flags = properties.get(FLAGS).unwrap_or(0);
    let fault = match flags & !CL_MEM_ALLOC_WRITE_COMBINED_INTEL {
        0 => return Ok(flags),
        CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL | CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL => {
            match kind {
                AllocationKind::Shared => return Ok(flags),
                _ => "only a shared allocation has an initial placement",
            }
        }
        _ => "the flags have an unknown bit, or two placements",
    };
    Err(Error::new(CL_INVALID_PROPERTY, fault))
}

/// # Safety
/// As for [`Properties::read`].
unsafe fn allocate(
    context: cl_context,
    (kind, device): (AllocationKind, Option<cl_device_id>),
    properties: *const cl_mem_properties_intel,
    size: usize,
    alignment: cl_uint,
) -> Result<*mut c_void> {
    let context = Context::get(context)?;
    let device = device.map(Device::get).transpose()?;
    let alignment = alignment as usize;
    require(
        alignment <= LARGEST_TYPE_BYTES,
        CL_INVALID_VALUE,
        "the alignment is above 128 bytes, the size of the largest type",
    )?;
    let request = AllocationRequest {
        kind,
        size,
        alignment,
        device: device.map(|device| device.inner.clone()),
        // SAFETY: the caller's promise.
        hints: unsafe { read_flags(properties, kind) }?,
        ..Default::default()
    };
    match context.inner.allocate(request) {
        Ok(address) => Ok(address.cast()),
        Err(error @ runtime::Error::OutOfMemory(_)) => {
            Err(Error::from(error).with_code(CL_OUT_OF_RESOURCES))
        }
        Err(error) => Err(error.into()),
    }
}

pub unsafe extern "C" fn clHostMemAllocINTEL(
    context: cl_context,
    properties: *const cl_mem_properties_intel,
    size: usize,
    alignment: cl_uint,
    code: *mut cl_int,
) -> *mut c_void {
    let owner = (AllocationKind::Host, None);
    // SAFETY: the caller's promise.
    unsafe {
        create(code, || {
            allocate(context, owner, properties, size, alignment)
        })
    }
}

pub unsafe extern "C" fn clDeviceMemAllocINTEL(
    context: cl_context,
    device: cl_device_id,
    properties: *const cl_mem_properties_intel,
    size: usize,
    alignment: cl_uint,
    code: *mut cl_int,
) -> *mut c_void {
    let owner = (AllocationKind::Device, Some(device));
    // SAFETY: the caller's promise.
    unsafe {
        create(code, || {
            allocate(context, owner, properties, size, alignment)
        })
    }
}

pub unsafe extern "C" fn clSharedMemAllocINTEL(
    context: cl_context,
    device: cl_device_id,
    properties: *const cl_mem_properties_intel,
    size: usize,
    alignment: cl_uint,
    code: *mut cl_int,
) -> *mut c_void {
    let owner = (
        AllocationKind::Shared,
        (!device.is_null()).then_some(device),
    );
    // SAFETY: the caller's promise.
    unsafe {
        create(code, || {
            allocate(context, owner, properties, size, alignment)
        })
    }
}

fn free(
    context: cl_context,
    address: *mut c_void,
    how: fn(&runtime::Context, *mut u8) -> runtime::Result<()>,
) -> Result {
    let context = Context::get(context)?;
    if !address.is_null() {
        how(&context.inner, address.cast())?;
    }
    Ok(())
}

pub extern "C" fn clMemFreeINTEL(context: cl_context, address: *mut c_void) -> cl_int {
    status(|| free(context, address, runtime::Context::free))
}

pub extern "C" fn clMemBlockingFreeINTEL(context: cl_context, address: *mut c_void) -> cl_int {
    status(|| free(context, address, runtime::Context::free_blocking))
}

pub unsafe extern "C" fn clGetMemAllocInfoINTEL(
    context: cl_context,
    address: *const c_void,
    name: cl_mem_info_intel,
    size: usize,
    value: *mut c_void,
    size_out: *mut usize,
) -> cl_int {
    // SAFETY: the caller's promise.
    let info = unsafe { Info::new(size, value, size_out) };
    status(|| {
        let found = Context::get(context)?.inner.allocation_at(address.cast());
        let found = found.as_deref();
        match name {
            CL_MEM_ALLOC_TYPE_INTEL => info.value(match found.map(|it| it.kind()) {
                Some(AllocationKind::Host) => CL_MEM_TYPE_HOST_INTEL,
                Some(AllocationKind::Device) => CL_MEM_TYPE_DEVICE_INTEL,
                Some(AllocationKind::Shared) => CL_MEM_TYPE_SHARED_INTEL,
                Some(AllocationKind::Buffer) | None => CL_MEM_TYPE_UNKNOWN_INTEL,
            }),
            CL_MEM_ALLOC_BASE_PTR_INTEL => {
                info.value(found.map(|it| it.address()).unwrap_or_default())
            }
            CL_MEM_ALLOC_SIZE_INTEL => info.value(found.map_or(0, |it| it.size())),
            CL_MEM_ALLOC_DEVICE_INTEL => {
                let device = found.and_then(|it| it.device()).map(Device::of);
                info.value(device.map(|it| it.handle()).unwrap_or_default())
            }
            FLAGS => info.value(found.map_or(0, |it| it.hints())),
            _ => Err(Error::unknown_query(name)),
        }
    })
}

pub unsafe extern "C" fn clEnqueueMemFillINTEL(
    queue: cl_command_queue,
    target: *mut c_void,
    pattern: *const c_void,
    pattern_size: usize,
    size: usize,
    wait_count: cl_uint,
    wait_list: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    let events = (wait_count, wait_list, event);
    // SAFETY: the caller's promise.
    unsafe {
        Enqueue::new(CL_COMMAND_MEMFILL_INTEL, queue, events)
            .command(|_| transfer::fill_at(target, size, pattern, pattern_size))
    }
}

/// Withdrawn from the specification, but still in Khronos's header.
pub unsafe extern "C" fn clEnqueueMemsetINTEL(
    queue: cl_command_queue,
    target: *mut c_void,
    value: cl_int,
    size: usize,
    wait_count: cl_uint,
    wait_list: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    let (events, byte) = ((wait_count, wait_list, event), [value as u8]);
    // SAFETY: the caller's promise.
    unsafe {
        Enqueue::new(CL_COMMAND_MEMFILL_INTEL, queue, events)
            .command(|_| transfer::fill_at(target, size, byte.as_ptr().cast(), 1))
    }
}

pub unsafe extern "C" fn clEnqueueMemcpyINTEL(
    queue: cl_command_queue,
    blocking: cl_bool,
    target: *mut c_void,
    source: *const c_void,
    size: usize,
    wait_count: cl_uint,
    wait_list: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    let events = (wait_count, wait_list, event);
    // SAFETY: the caller's promise.
    unsafe {
        Enqueue::new(CL_COMMAND_MEMCPY_INTEL, queue, events)
            .blocking(blocking)
            .command(|_| transfer::copy_at(target, source, size))
    }
}

/// The host and the device share their memory, so nothing moves, and any range will do.
pub unsafe extern "C" fn clEnqueueMigrateMemINTEL(
    queue: cl_command_queue,
    _address: *const c_void,
    _size: usize,
    flags: cl_mem_migration_flags,
    wait_count: cl_uint,
    wait_list: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    let events = (wait_count, wait_list, event);
    // SAFETY: the caller's promise.
    unsafe { Enqueue::new(CL_COMMAND_MIGRATEMEM_INTEL, queue, events) }
        .command(|_| check_migration_flags(flags).map(|()| Command::nothing()))
}

pub unsafe extern "C" fn clEnqueueMemAdviseINTEL(
    queue: cl_command_queue,
    _address: *const c_void,
    _size: usize,
    advice: cl_mem_advice_intel,
    wait_count: cl_uint,
    wait_list: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    let events = (wait_count, wait_list, event);
    // SAFETY: the caller's promise.
    unsafe { Enqueue::new(CL_COMMAND_MEMADVISE_INTEL, queue, events) }.command(|_| {
        require(
            advice == 0,
            CL_INVALID_VALUE,
            "the extension defines no advice, so it must be 0",
        )?;
        Ok(Command::nothing())
    })
}
