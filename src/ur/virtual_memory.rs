//! Reserved addresses, and the physical memory that backs them.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr::null_mut;
use std::sync::Arc;

use ursa_runtime::virtual_memory::{self, Protection};

use super::arguments::{Answer, check_flags, optional, release, retain};
use super::context::Context;
use super::device::Device;
use super::error::{Result, entry};
use super::types::*;
use crate::boundary::{Object, Ref};

pub(super) struct PhysicalMemory {
    inner: Arc<virtual_memory::PhysicalMemory>,
    context: Ref<Context>,
    device: Ref<Device>,
    flags: ur_physical_mem_flags_t,
}

/// The access flags, the most permissive first.
const ACCESS: [(ur_virtual_mem_access_flag_t, Protection); 2] = [
    (UR_VIRTUAL_MEM_ACCESS_FLAG_READ_WRITE, Protection::ReadWrite),
    (UR_VIRTUAL_MEM_ACCESS_FLAG_READ_ONLY, Protection::ReadOnly),
];

fn protection(flags: ur_virtual_mem_access_flags_t) -> Result<Protection> {
    check_flags(flags, UR_VIRTUAL_MEM_ACCESS_FLAGS_MASK)?;
    let access = ACCESS.iter().find(|(flag, _)| flag.is_in(flags));
    Ok(access.map_or(Protection::None, |access| access.1))
}

/// The checks that every call on a range starts with.
fn range_start(context: ur_context_handle_t, pStart: *const c_void) -> Result<*const u8> {
    let start = required!(pStart);
    Context::get(context)?;
    Ok(start.cast())
}

/// Both granularities are the page size.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn urVirtualMemGranularityGetInfo(
    hContext: ur_context_handle_t,
    hDevice: ur_device_handle_t,
    allocationSize: usize,
    propName: MaybeUninit<ur_virtual_mem_granularity_info_t>,
    propSize: usize,
    pPropValue: *mut c_void,
    pPropSizeRet: *mut usize,
) -> ur_result_t {
    entry(|| {
        let _ = allocationSize;
        // SAFETY: the buffer has `propSize` bytes.
        let answer = unsafe { Answer::checked(propSize, pPropValue, pPropSizeRet) }?;
        Context::get(hContext)?;
        optional::<Device>(hDevice)?;
        CEnum::decode(propName)?;
        answer.value(virtual_memory::granularity())
    })
}

/// `pStart` is a hint, and may be null.
#[unsafe(no_mangle)]
pub extern "C" fn urVirtualMemReserve(
    hContext: ur_context_handle_t,
    pStart: *const c_void,
    size: usize,
    ppStart: Option<&mut MaybeUninit<*mut c_void>>,
) -> ur_result_t {
    entry(|| {
        let start = required!(ppStart);
        Context::get(hContext)?;
        start.write(virtual_memory::reserve(pStart.cast(), size)?.cast());
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn urVirtualMemFree(
    hContext: ur_context_handle_t,
    pStart: *const c_void,
    size: usize,
) -> ur_result_t {
    entry(|| Ok(virtual_memory::free(range_start(hContext, pStart)?, size)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn urVirtualMemMap(
    hContext: ur_context_handle_t,
    pStart: *const c_void,
    size: usize,
    hPhysicalMem: ur_physical_mem_handle_t,
    offset: usize,
    flags: ur_virtual_mem_access_flags_t,
) -> ur_result_t {
    entry(|| {
        let start = range_start(hContext, pStart)?;
        let memory = PhysicalMemory::get(hPhysicalMem)?;
        Ok(virtual_memory::map(
            start,
            size,
            &memory.inner,
            offset,
            protection(flags)?,
        )?)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn urVirtualMemUnmap(
    hContext: ur_context_handle_t,
    pStart: *const c_void,
    size: usize,
) -> ur_result_t {
    entry(|| Ok(virtual_memory::unmap(range_start(hContext, pStart)?, size)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn urVirtualMemSetAccess(
    hContext: ur_context_handle_t,
    pStart: *const c_void,
    size: usize,
    flags: ur_virtual_mem_access_flags_t,
) -> ur_result_t {
    entry(|| {
        let start = range_start(hContext, pStart)?;
        Ok(virtual_memory::protect(start, size, protection(flags)?)?)
    })
}

/// Gives the access at `pStart`, with no flag set for none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn urVirtualMemGetInfo(
    hContext: ur_context_handle_t,
    pStart: *const c_void,
    size: usize,
    propName: MaybeUninit<ur_virtual_mem_info_t>,
    propSize: usize,
    pPropValue: *mut c_void,
    pPropSizeRet: *mut usize,
) -> ur_result_t {
    entry(|| {
        let _ = size;
        // SAFETY: the buffer has `propSize` bytes.
        let answer = unsafe { Answer::checked(propSize, pPropValue, pPropSizeRet) }?;
        let start = range_start(hContext, pStart)?;
        let UR_VIRTUAL_MEM_INFO_ACCESS_MODE = CEnum::decode(propName)?;
        let protection = virtual_memory::protection(start)?;
        let access = ACCESS.iter().find(|access| access.1 == protection);
        answer.value(access.map_or(0, |(flag, _)| flag.bits()))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn urPhysicalMemCreate(
    hContext: ur_context_handle_t,
    hDevice: ur_device_handle_t,
    size: usize,
    pProperties: Option<&ur_physical_mem_properties_t>,
    phPhysicalMem: Option<&mut MaybeUninit<ur_physical_mem_handle_t>>,
) -> ur_result_t {
    entry(|| {
        let handle = required!(phPhysicalMem);
        let context = Context::get(hContext)?;
        let device = context.device(hDevice)?;
        let flags = pProperties.map_or(0, |it| it.flags);
        check_flags(flags, UR_PHYSICAL_MEM_FLAGS_MASK)?;
        let inner = virtual_memory::PhysicalMemory::new(&device.inner, size)?;
        handle.write(
            PhysicalMemory {
                inner,
                context,
                device,
                flags,
            }
            .into_handle(),
        );
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn urPhysicalMemRetain(hPhysicalMem: ur_physical_mem_handle_t) -> ur_result_t {
    entry(|| retain::<PhysicalMemory>(hPhysicalMem))
}

/// Memory that is mapped lives on until it is unmapped.
#[unsafe(no_mangle)]
pub extern "C" fn urPhysicalMemRelease(hPhysicalMem: ur_physical_mem_handle_t) -> ur_result_t {
    entry(|| release::<PhysicalMemory>(hPhysicalMem))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urPhysicalMemGetInfo(
    hPhysicalMem: ur_physical_mem_handle_t,
    propName: MaybeUninit<ur_physical_mem_info_t>,
    propSize: usize,
    pPropValue: *mut c_void,
    pPropSizeRet: *mut usize,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the buffer has `propSize` bytes.
        let answer = unsafe { Answer::checked(propSize, pPropValue, pPropSizeRet) }?;
        let memory = PhysicalMemory::get(hPhysicalMem)?;
        match CEnum::decode(propName)? {
            UR_PHYSICAL_MEM_INFO_CONTEXT => answer.value(memory.context.handle()),
            UR_PHYSICAL_MEM_INFO_DEVICE => answer.value(memory.device.handle()),
            UR_PHYSICAL_MEM_INFO_SIZE => answer.value(memory.inner.size()),
            UR_PHYSICAL_MEM_INFO_PROPERTIES => answer.value(ur_physical_mem_properties_t {
                stype: MaybeUninit::new(UR_STRUCTURE_TYPE_PHYSICAL_MEM_PROPERTIES),
                pNext: null_mut(),
                flags: memory.flags,
            }),
            UR_PHYSICAL_MEM_INFO_REFERENCE_COUNT => answer.value(memory.reference_count()),
        }
    })
}
