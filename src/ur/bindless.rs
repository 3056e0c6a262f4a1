//! Bindless images and objects shared with graphics APIs, none of which a CPU has.

#![allow(unused_variables, reason = "the names are for the header")]

use std::ffi::c_void;
use std::mem::MaybeUninit;

use super::error::{Error, entry};
use super::types::*;

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urBindlessImagesUnsampledImageHandleDestroyExp(
    hContext: ur_context_handle_t,
    hDevice: ur_device_handle_t,
    hImage: ur_exp_image_native_handle_t,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("a bindless image")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urBindlessImagesSampledImageHandleDestroyExp(
    hContext: ur_context_handle_t,
    hDevice: ur_device_handle_t,
    hImage: ur_exp_image_native_handle_t,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("a bindless image")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urBindlessImagesImageAllocateExp(
    hContext: ur_context_handle_t,
    hDevice: ur_device_handle_t,
    pImageFormat: *const ur_image_format_t,
    pImageDesc: *const ur_image_desc_t,
    phImageMem: *mut ur_exp_image_mem_native_handle_t,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("a bindless image")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urBindlessImagesImageFreeExp(
    hContext: ur_context_handle_t,
    hDevice: ur_device_handle_t,
    hImageMem: ur_exp_image_mem_native_handle_t,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("a bindless image")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urBindlessImagesUnsampledImageCreateExp(
    hContext: ur_context_handle_t,
    hDevice: ur_device_handle_t,
    hImageMem: ur_exp_image_mem_native_handle_t,
    pImageFormat: *const ur_image_format_t,
    pImageDesc: *const ur_image_desc_t,
    phImage: *mut ur_exp_image_native_handle_t,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("a bindless image")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urBindlessImagesSampledImageCreateExp(
    hContext: ur_context_handle_t,
    hDevice: ur_device_handle_t,
    hImageMem: ur_exp_image_mem_native_handle_t,
    pImageFormat: *const ur_image_format_t,
    pImageDesc: *const ur_image_desc_t,
    pSamplerDesc: *const ur_sampler_desc_t,
    phImage: *mut ur_exp_image_native_handle_t,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("a bindless image")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urBindlessImagesImageCopyExp(
    hQueue: ur_queue_handle_t,
    pSrc: *const c_void,
    pDst: *mut c_void,
    pSrcImageDesc: *const ur_image_desc_t,
    pDstImageDesc: *const ur_image_desc_t,
    pSrcImageFormat: *const ur_image_format_t,
    pDstImageFormat: *const ur_image_format_t,
    pCopyRegion: *mut ur_exp_image_copy_region_t,
    imageCopyFlags: ur_exp_image_copy_flags_t,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    phEvent: *mut ur_event_handle_t,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("a bindless image")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urBindlessImagesImageGetInfoExp(
    hContext: ur_context_handle_t,
    hImageMem: ur_exp_image_mem_native_handle_t,
    propName: MaybeUninit<ur_image_info_t>,
    pPropValue: *mut c_void,
    pPropSizeRet: *mut usize,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("a bindless image")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urBindlessImagesGetImageMemoryHandleTypeSupportExp(
    hContext: ur_context_handle_t,
    hDevice: ur_device_handle_t,
    pImageDesc: *const ur_image_desc_t,
    pImageFormat: *const ur_image_format_t,
    imageMemHandleType: MaybeUninit<ur_exp_image_mem_type_t>,
    pSupportedRet: *mut ur_bool_t,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("a bindless image")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urBindlessImagesGetImageUnsampledHandleSupportExp(
    hContext: ur_context_handle_t,
    hDevice: ur_device_handle_t,
    pImageDesc: *const ur_image_desc_t,
    pImageFormat: *const ur_image_format_t,
    imageMemHandleType: MaybeUninit<ur_exp_image_mem_type_t>,
    pSupportedRet: *mut ur_bool_t,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("a bindless image")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urBindlessImagesGetImageSampledHandleSupportExp(
    hContext: ur_context_handle_t,
    hDevice: ur_device_handle_t,
    pImageDesc: *const ur_image_desc_t,
    pImageFormat: *const ur_image_format_t,
    imageMemHandleType: MaybeUninit<ur_exp_image_mem_type_t>,
    pSupportedRet: *mut ur_bool_t,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("a bindless image")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urBindlessImagesMipmapGetLevelExp(
    hContext: ur_context_handle_t,
    hDevice: ur_device_handle_t,
    hImageMem: ur_exp_image_mem_native_handle_t,
    mipmapLevel: u32,
    phImageMem: *mut ur_exp_image_mem_native_handle_t,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("a bindless image")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urBindlessImagesMipmapFreeExp(
    hContext: ur_context_handle_t,
    hDevice: ur_device_handle_t,
    hMem: ur_exp_image_mem_native_handle_t,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("a bindless image")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urBindlessImagesImportExternalMemoryExp(
    hContext: ur_context_handle_t,
    hDevice: ur_device_handle_t,
    size: usize,
    memHandleType: MaybeUninit<ur_exp_external_mem_type_t>,
    pExternalMemDesc: *mut ur_exp_external_mem_desc_t,
    phExternalMem: *mut ur_exp_external_mem_handle_t,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("sharing objects with other APIs")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urBindlessImagesMapExternalArrayExp(
    hContext: ur_context_handle_t,
    hDevice: ur_device_handle_t,
    pImageFormat: *const ur_image_format_t,
    pImageDesc: *const ur_image_desc_t,
    hExternalMem: ur_exp_external_mem_handle_t,
    phImageMem: *mut ur_exp_image_mem_native_handle_t,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("sharing objects with other APIs")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urBindlessImagesMapExternalLinearMemoryExp(
    hContext: ur_context_handle_t,
    hDevice: ur_device_handle_t,
    offset: u64,
    size: u64,
    hExternalMem: ur_exp_external_mem_handle_t,
    ppRetMem: *mut *mut c_void,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("sharing objects with other APIs")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urBindlessImagesReleaseExternalMemoryExp(
    hContext: ur_context_handle_t,
    hDevice: ur_device_handle_t,
    hExternalMem: ur_exp_external_mem_handle_t,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("sharing objects with other APIs")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urBindlessImagesFreeMappedLinearMemoryExp(
    hContext: ur_context_handle_t,
    hDevice: ur_device_handle_t,
    pMem: *mut c_void,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("sharing objects with other APIs")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urBindlessImagesSupportsImportingHandleTypeExp(
    hDevice: ur_device_handle_t,
    memHandleType: MaybeUninit<ur_exp_external_mem_type_t>,
    pSupportedRet: *mut ur_bool_t,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("sharing objects with other APIs")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urBindlessImagesImportExternalSemaphoreExp(
    hContext: ur_context_handle_t,
    hDevice: ur_device_handle_t,
    semHandleType: MaybeUninit<ur_exp_external_semaphore_type_t>,
    pExternalSemaphoreDesc: *mut ur_exp_external_semaphore_desc_t,
    phExternalSemaphore: *mut ur_exp_external_semaphore_handle_t,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("sharing objects with other APIs")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urBindlessImagesReleaseExternalSemaphoreExp(
    hContext: ur_context_handle_t,
    hDevice: ur_device_handle_t,
    hExternalSemaphore: ur_exp_external_semaphore_handle_t,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("sharing objects with other APIs")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urBindlessImagesWaitExternalSemaphoreExp(
    hQueue: ur_queue_handle_t,
    hSemaphore: ur_exp_external_semaphore_handle_t,
    hasWaitValue: bool,
    waitValue: u64,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    phEvent: *mut ur_event_handle_t,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("sharing objects with other APIs")))
}

/// Not supported.
#[unsafe(no_mangle)]
pub extern "C" fn urBindlessImagesSignalExternalSemaphoreExp(
    hQueue: ur_queue_handle_t,
    hSemaphore: ur_exp_external_semaphore_handle_t,
    hasSignalValue: bool,
    signalValue: u64,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    phEvent: *mut ur_event_handle_t,
) -> ur_result_t {
    entry(|| Err(Error::Unsupported("sharing objects with other APIs")))
}
