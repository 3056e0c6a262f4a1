//! Native handles, which are objects of the OpenCL driver.

#![allow(unused_variables, reason = "the names are for the header")]

use std::mem::MaybeUninit;

use super::error::{Error, entry};
use super::types::*;

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urPlatformGetNativeHandle(
    hPlatform: ur_platform_handle_t,
    phNativePlatform: Option<&mut MaybeUninit<ur_native_handle_t>>,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("a native handle")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urPlatformCreateWithNativeHandle(
    hNativePlatform: ur_native_handle_t,
    hAdapter: ur_adapter_handle_t,
    pProperties: Option<&ur_platform_native_properties_t>,
    phPlatform: Option<&mut MaybeUninit<ur_platform_handle_t>>,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("a native handle")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urDeviceGetNativeHandle(
    hDevice: ur_device_handle_t,
    phNativeDevice: Option<&mut MaybeUninit<ur_native_handle_t>>,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("a native handle")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urDeviceCreateWithNativeHandle(
    hNativeDevice: ur_native_handle_t,
    hAdapter: ur_adapter_handle_t,
    pProperties: Option<&ur_device_native_properties_t>,
    phDevice: Option<&mut MaybeUninit<ur_device_handle_t>>,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("a native handle")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urContextGetNativeHandle(
    hContext: ur_context_handle_t,
    phNativeContext: Option<&mut MaybeUninit<ur_native_handle_t>>,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("a native handle")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urContextCreateWithNativeHandle(
    hNativeContext: ur_native_handle_t,
    hAdapter: ur_adapter_handle_t,
    numDevices: u32,
    phDevices: *const ur_device_handle_t,
    pProperties: Option<&ur_context_native_properties_t>,
    phContext: Option<&mut MaybeUninit<ur_context_handle_t>>,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("a native handle")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urMemGetNativeHandle(
    hMem: ur_mem_handle_t,
    hDevice: ur_device_handle_t,
    phNativeMem: Option<&mut MaybeUninit<ur_native_handle_t>>,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("a native handle")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urMemBufferCreateWithNativeHandle(
    hNativeMem: ur_native_handle_t,
    hContext: ur_context_handle_t,
    pProperties: Option<&ur_mem_native_properties_t>,
    phMem: Option<&mut MaybeUninit<ur_mem_handle_t>>,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("a native handle")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urMemImageCreateWithNativeHandle(
    hNativeMem: ur_native_handle_t,
    hContext: ur_context_handle_t,
    pImageFormat: Option<&ur_image_format_t>,
    pImageDesc: Option<&ur_image_desc_t>,
    pProperties: Option<&ur_mem_native_properties_t>,
    phMem: Option<&mut MaybeUninit<ur_mem_handle_t>>,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("a native handle")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urSamplerGetNativeHandle(
    hSampler: ur_sampler_handle_t,
    phNativeSampler: Option<&mut MaybeUninit<ur_native_handle_t>>,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("a native handle")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urSamplerCreateWithNativeHandle(
    hNativeSampler: ur_native_handle_t,
    hContext: ur_context_handle_t,
    pProperties: Option<&ur_sampler_native_properties_t>,
    phSampler: Option<&mut MaybeUninit<ur_sampler_handle_t>>,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("a native handle")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urProgramGetNativeHandle(
    hProgram: ur_program_handle_t,
    phNativeProgram: Option<&mut MaybeUninit<ur_native_handle_t>>,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("a native handle")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urProgramCreateWithNativeHandle(
    hNativeProgram: ur_native_handle_t,
    hContext: ur_context_handle_t,
    pProperties: Option<&ur_program_native_properties_t>,
    phProgram: Option<&mut MaybeUninit<ur_program_handle_t>>,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("a native handle")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urKernelGetNativeHandle(
    hKernel: ur_kernel_handle_t,
    phNativeKernel: Option<&mut MaybeUninit<ur_native_handle_t>>,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("a native handle")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urKernelCreateWithNativeHandle(
    hNativeKernel: ur_native_handle_t,
    hContext: ur_context_handle_t,
    hProgram: ur_program_handle_t,
    pProperties: Option<&ur_kernel_native_properties_t>,
    phKernel: Option<&mut MaybeUninit<ur_kernel_handle_t>>,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("a native handle")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urQueueGetNativeHandle(
    hQueue: ur_queue_handle_t,
    pDesc: *mut ur_queue_native_desc_t,
    phNativeQueue: Option<&mut MaybeUninit<ur_native_handle_t>>,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("a native handle")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urQueueCreateWithNativeHandle(
    hNativeQueue: ur_native_handle_t,
    hContext: ur_context_handle_t,
    hDevice: ur_device_handle_t,
    pProperties: Option<&ur_queue_native_properties_t>,
    phQueue: Option<&mut MaybeUninit<ur_queue_handle_t>>,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("a native handle")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urEventGetNativeHandle(
    hEvent: ur_event_handle_t,
    phNativeEvent: Option<&mut MaybeUninit<ur_native_handle_t>>,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("a native handle")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urEventCreateWithNativeHandle(
    hNativeEvent: ur_native_handle_t,
    hContext: ur_context_handle_t,
    pProperties: Option<&ur_event_native_properties_t>,
    phEvent: Option<&mut MaybeUninit<ur_event_handle_t>>,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("a native handle")))
}
