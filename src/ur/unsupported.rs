//! Calls that Ursa neither supports nor advertises.

#![allow(unused_variables, reason = "the names are for the header")]

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

use super::error::{Error, entry};
use super::types::*;

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urEnqueueReadHostPipe(
    hQueue: ur_queue_handle_t,
    hProgram: ur_program_handle_t,
    pipe_symbol: *const c_char,
    blocking: bool,
    pDst: *mut c_void,
    size: usize,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    phEvent: *mut ur_event_handle_t,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("a host pipe")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urEnqueueWriteHostPipe(
    hQueue: ur_queue_handle_t,
    hProgram: ur_program_handle_t,
    pipe_symbol: *const c_char,
    blocking: bool,
    pSrc: *mut c_void,
    size: usize,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    phEvent: *mut ur_event_handle_t,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("a host pipe")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urUSMPitchedAllocExp(
    hContext: ur_context_handle_t,
    hDevice: ur_device_handle_t,
    pUSMDesc: *const ur_usm_desc_t,
    pool: ur_usm_pool_handle_t,
    widthInBytes: usize,
    height: usize,
    elementSizeBytes: usize,
    ppMem: *mut *mut c_void,
    pResultPitch: *mut usize,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("a pitched allocation")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urCommandBufferAppendNativeCommandExp(
    hCommandBuffer: ur_exp_command_buffer_handle_t,
    pfnNativeCommand: ur_exp_command_buffer_native_command_function_t,
    pData: *mut c_void,
    hChildCommandBuffer: ur_exp_command_buffer_handle_t,
    numSyncPointsInWaitList: u32,
    pSyncPointWaitList: *const ur_exp_command_buffer_sync_point_t,
    pSyncPoint: *mut ur_exp_command_buffer_sync_point_t,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("a native command")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urCommandBufferGetNativeHandleExp(
    hCommandBuffer: ur_exp_command_buffer_handle_t,
    phNativeCommandBuffer: Option<&mut MaybeUninit<ur_native_handle_t>>,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("a native command buffer")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urMemoryExportAllocExportableMemoryExp(
    hContext: ur_context_handle_t,
    hDevice: ur_device_handle_t,
    alignment: usize,
    size: usize,
    handleTypeToExport: MaybeUninit<ur_exp_external_mem_type_t>,
    ppMem: *mut *mut c_void,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("exporting memory")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urMemoryExportFreeExportableMemoryExp(
    hContext: ur_context_handle_t,
    hDevice: ur_device_handle_t,
    pMem: *mut c_void,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("exporting memory")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urMemoryExportExportMemoryHandleExp(
    hContext: ur_context_handle_t,
    hDevice: ur_device_handle_t,
    handleTypeToExport: MaybeUninit<ur_exp_external_mem_type_t>,
    pMem: *mut c_void,
    pMemHandleRet: *mut c_void,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("exporting memory")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urUsmP2PEnablePeerAccessExp(
    commandDevice: ur_device_handle_t,
    peerDevice: ur_device_handle_t,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("controlling peer access")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urUsmP2PDisablePeerAccessExp(
    commandDevice: ur_device_handle_t,
    peerDevice: ur_device_handle_t,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("controlling peer access")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urUsmP2PPeerAccessGetInfoExp(
    commandDevice: ur_device_handle_t,
    peerDevice: ur_device_handle_t,
    propName: MaybeUninit<ur_exp_peer_info_t>,
    propSize: usize,
    pPropValue: *mut c_void,
    pPropSizeRet: *mut usize,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("controlling peer access")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urEnqueueNativeCommandExp(
    hQueue: ur_queue_handle_t,
    pfnNativeEnqueue: ur_exp_enqueue_native_command_function_t,
    data: *mut c_void,
    numMemsInMemList: u32,
    phMemList: *const ur_mem_handle_t,
    pProperties: Option<&ur_exp_enqueue_native_command_properties_t>,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    phEvent: *mut ur_event_handle_t,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("a native command")))
}
