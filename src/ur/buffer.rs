//! Memory objects in general, and buffers.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr::null_mut;
use std::sync::Arc;

use ursa_runtime::{self as runtime, Access, Argument, HostData};

use super::arguments::{Answer, check_flags, release, retain};
use super::context::Context;
use super::error::{Error, Result, ensure, entry, reject};
use super::twin::Twin;
use super::types::*;
pub(super) use crate::boundary::Storage;
use crate::boundary::{Object, Ref};
use crate::cl;

pub(super) struct Memory {
    pub storage: Storage,
    /// What a sub-buffer was cut from.
    pub parent: Option<Ref<Memory>>,
    pub context: Ref<Context>,
    pub twin: Twin<cl::Memory>,
}

impl Memory {
    pub fn new(storage: Storage, parent: Option<Ref<Self>>, context: Ref<Context>) -> Self {
        Self {
            storage,
            parent,
            context,
            twin: Twin::default(),
        }
    }

    pub fn buffer(&self) -> Result<&Arc<runtime::Buffer>> {
        match &self.storage {
            Storage::Buffer(buffer) => Ok(buffer),
            Storage::Image(_) => Err(wrong_kind("an image was given in place of a buffer")),
        }
    }

    pub fn image(&self) -> Result<&Arc<runtime::Image>> {
        match &self.storage {
            Storage::Image(image) => Ok(image),
            Storage::Buffer(_) => Err(wrong_kind("a buffer was given in place of an image")),
        }
    }

    pub fn as_argument(&self) -> Argument<'_> {
        match &self.storage {
            Storage::Buffer(buffer) => Argument::Buffer(buffer),
            Storage::Image(image) => Argument::Image(image),
        }
    }
}

fn wrong_kind(cause: &'static str) -> Error {
    reject(UR_RESULT_ERROR_INVALID_MEM_OBJECT, cause)
}

/// `None` if the flags do not say.
pub(super) fn access(flags: ur_mem_flags_t) -> Result<Option<Access>> {
    check_flags(flags, UR_MEM_FLAGS_MASK)?;
    let kinds = [
        (UR_MEM_FLAG_READ_WRITE, Access::ReadWrite),
        (UR_MEM_FLAG_WRITE_ONLY, Access::WriteOnly),
        (UR_MEM_FLAG_READ_ONLY, Access::ReadOnly),
    ];
    Ok(kinds
        .into_iter()
        .find(|(flag, _)| flag.is_in(flags))
        .map(|kind| kind.1))
}

pub(super) fn host_data(flags: ur_mem_flags_t, host: *mut c_void) -> Result<HostData> {
    let data = if UR_MEM_FLAG_USE_HOST_POINTER.is_in(flags) {
        HostData::Use(host.cast())
    } else if UR_MEM_FLAG_ALLOC_COPY_HOST_POINTER.is_in(flags) {
        HostData::Copy(host.cast())
    } else {
        HostData::None
    };
    let cause = "a host pointer goes with a flag that uses or copies it, and only with one";
    ensure(
        matches!(data, HostData::None) == host.is_null(),
        UR_RESULT_ERROR_INVALID_HOST_PTR,
        cause,
    )?;
    Ok(data)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urMemBufferCreate(
    hContext: ur_context_handle_t,
    flags: ur_mem_flags_t,
    size: usize,
    pProperties: Option<&ur_buffer_properties_t>,
    phBuffer: Option<&mut MaybeUninit<ur_mem_handle_t>>,
) -> ur_result_t {
    entry(|| {
        let handle = required!(phBuffer);
        let context = Context::get(hContext)?;
        let access = access(flags)?.unwrap_or(Access::ReadWrite);
        let data = host_data(flags, pProperties.map_or(null_mut(), |it| it.pHost))?;
        // SAFETY: the host's memory has `size` bytes, for as long as the flags say.
        let buffer = unsafe { runtime::Buffer::new(&context.inner, access, size, data) }?;
        handle.write(Memory::new(Storage::Buffer(buffer), None, context).into_handle());
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn urMemRetain(hMem: ur_mem_handle_t) -> ur_result_t {
    entry(|| retain::<Memory>(hMem))
}

#[unsafe(no_mangle)]
pub extern "C" fn urMemRelease(hMem: ur_mem_handle_t) -> ur_result_t {
    entry(|| release::<Memory>(hMem))
}

/// Makes a sub-buffer, which may start at any offset.
#[unsafe(no_mangle)]
pub extern "C" fn urMemBufferPartition(
    hBuffer: ur_mem_handle_t,
    flags: ur_mem_flags_t,
    bufferCreateType: MaybeUninit<ur_buffer_create_type_t>,
    pRegion: Option<&ur_buffer_region_t>,
    phMem: Option<&mut MaybeUninit<ur_mem_handle_t>>,
) -> ur_result_t {
    entry(|| {
        let (region, handle) = (required!(pRegion), required!(phMem));
        let parent = Memory::get(hBuffer)?;
        let access = access(flags)?;
        let UR_BUFFER_CREATE_TYPE_REGION = CEnum::decode(bufferCreateType)?;
        let part = parent
            .buffer()?
            .sub_buffer(access, region.origin, region.size);
        let part = part.map_err(|error| {
            Error::from(error).recode(
                UR_RESULT_ERROR_INVALID_SIZE,
                UR_RESULT_ERROR_INVALID_BUFFER_SIZE,
            )
        })?;
        let context = parent.context.clone();
        handle.write(Memory::new(Storage::Buffer(part), Some(parent), context).into_handle());
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urMemGetInfo(
    hMemory: ur_mem_handle_t,
    propName: MaybeUninit<ur_mem_info_t>,
    propSize: usize,
    pPropValue: *mut c_void,
    pPropSizeRet: *mut usize,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the buffer has `propSize` bytes.
        let answer = unsafe { Answer::checked(propSize, pPropValue, pPropSizeRet) }?;
        let memory = Memory::get(hMemory)?;
        match CEnum::decode(propName)? {
            UR_MEM_INFO_SIZE => answer.value(memory.storage.bytes().size()),
            UR_MEM_INFO_CONTEXT => answer.value(memory.context.handle()),
            UR_MEM_INFO_REFERENCE_COUNT => answer.value(memory.reference_count()),
        }
    })
}
