//! Making buffers and sub-buffers.

use std::ffi::c_void;

use opencl_sys::*;
use ursa_runtime::{Buffer, limits};

use super::error::{Error, Result, create, require};
use super::flags::MemoryFlags;
use super::lists::Properties;
use super::memory::read_properties;
use super::{Context, Memory};
use crate::boundary::{Object, Storage};

/// # Safety
/// The arguments are as `clCreateBufferWithProperties` takes them.
unsafe fn new_buffer(
    context: cl_context,
    properties: *const cl_mem_properties,
    flags: cl_mem_flags,
    size: usize,
    host: *mut c_void,
) -> Result<cl_mem> {
    let context = Context::get(context)?;
    // SAFETY: the caller's promise.
    let properties = unsafe { read_properties(properties) }?;
    let flags = MemoryFlags::new(flags)?;
    // SAFETY: the caller's promise.
    let buffer =
        unsafe { Buffer::new(&context.inner, flags.access(), size, flags.host_data(host)?) }?;
    let storage = Storage::Buffer(buffer);
    Ok(Memory {
        storage,
        parent: None,
        context,
        flags,
        properties,
    }
    .into_handle())
}

pub unsafe extern "C" fn clCreateBuffer(
    context: cl_context,
    flags: cl_mem_flags,
    size: usize,
    host: *mut c_void,
    code: *mut cl_int,
) -> cl_mem {
    // SAFETY: the caller's promise.
    unsafe {
        create(code, || {
            new_buffer(context, std::ptr::null(), flags, size, host)
        })
    }
}

pub unsafe extern "C" fn clCreateBufferWithProperties(
    context: cl_context,
    properties: *const cl_mem_properties,
    flags: cl_mem_flags,
    size: usize,
    host: *mut c_void,
    code: *mut cl_int,
) -> cl_mem {
    // SAFETY: the caller's promise.
    unsafe {
        let new = || new_buffer(context, properties, flags, size, host);
        create(code, new)
    }
}

pub unsafe extern "C" fn clCreateSubBuffer(
    buffer: cl_mem,
    flags: cl_mem_flags,
    kind: cl_buffer_create_type,
    region: *const c_void,
    code: *mut cl_int,
) -> cl_mem {
    let new = || {
        let parent = Memory::get(buffer)?;
        let whole = parent.buffer()?;
        let flags = parent.flags.for_child(flags)?;
        let is_region = kind == CL_BUFFER_CREATE_TYPE_REGION;
        require(
            is_region,
            CL_INVALID_VALUE,
            "a sub-buffer is made from a region",
        )?;
        // SAFETY: the caller's promise.
        let region = unsafe { region.cast::<cl_buffer_region>().as_ref() };
        let region = region.ok_or_else(|| Error::null("buffer_create_info"))?;
        let part = whole.sub_buffer(Some(flags.access()), region.origin, region.size)?;
        if !region.origin.is_multiple_of(limits::ALIGNMENT) {
            let (origin, alignment) = (region.origin, limits::ALIGNMENT);
            let cause = format!("the origin {origin} is not a multiple of {alignment} bytes");
            return Err(Error::new(CL_MISALIGNED_SUB_BUFFER_OFFSET, cause));
        }
        let (storage, context) = (Storage::Buffer(part), parent.context.clone());
        let (parent, properties) = (Some(parent), Properties::default());
        Ok(Memory {
            storage,
            parent,
            context,
            flags,
            properties,
        }
        .into_handle())
    };
    // SAFETY: the caller's promise.
    unsafe { create(code, new) }
}
