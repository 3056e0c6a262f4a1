//! The commands that a command buffer can record.

use std::ffi::c_void;

use super::recording::{Recording, kernel_choices};
use crate::ur::error::entry;
use crate::ur::launch::range;
use crate::ur::transfer::{Place, copy, copy_rect, fill, fill_buffer, hint, pattern};
use crate::ur::types::*;

/// Records the kernel's present arguments.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn urCommandBufferAppendKernelLaunchExp(
    hCommandBuffer: ur_exp_command_buffer_handle_t,
    hKernel: ur_kernel_handle_t,
    workDim: u32,
    pGlobalWorkOffset: *const usize,
    pGlobalWorkSize: *const usize,
    pLocalWorkSize: *const usize,
    numKernelAlternatives: u32,
    phKernelAlternatives: *mut ur_kernel_handle_t,
    numSyncPointsInWaitList: u32,
    pSyncPointWaitList: *const ur_exp_command_buffer_sync_point_t,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    pSyncPoint: *mut ur_exp_command_buffer_sync_point_t,
    phEvent: *mut ur_event_handle_t,
    phCommand: *mut ur_exp_command_buffer_command_handle_t,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the arrays have the lengths given.
        let (range, choices) = unsafe {
            (
                range(workDim, pGlobalWorkOffset, pGlobalWorkSize, pLocalWorkSize)?,
                kernel_choices(hKernel, numKernelAlternatives, phKernelAlternatives)?,
            )
        };
        // SAFETY: the lists have the lengths given.
        let recording = unsafe {
            Recording::new(
                hCommandBuffer,
                (numSyncPointsInWaitList, pSyncPointWaitList),
                (numEventsInWaitList, phEventWaitList),
                (pSyncPoint, phEvent, phCommand),
            )
        }?;
        recording.append_launch(choices, [], range)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urCommandBufferAppendUSMMemcpyExp(
    hCommandBuffer: ur_exp_command_buffer_handle_t,
    pDst: *mut c_void,
    pSrc: *const c_void,
    size: usize,
    numSyncPointsInWaitList: u32,
    pSyncPointWaitList: *const ur_exp_command_buffer_sync_point_t,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    pSyncPoint: *mut ur_exp_command_buffer_sync_point_t,
    phEvent: *mut ur_event_handle_t,
    phCommand: *mut ur_exp_command_buffer_command_handle_t,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the host's memory lasts until the command has ended.
        let (target, source) =
            unsafe { (Place::host(required!(pDst)), Place::host(required!(pSrc))) };
        // SAFETY: the lists have the lengths given.
        let recording = unsafe {
            Recording::new(
                hCommandBuffer,
                (numSyncPointsInWaitList, pSyncPointWaitList),
                (numEventsInWaitList, phEventWaitList),
                (pSyncPoint, phEvent, phCommand),
            )
        }?;
        recording.append(UR_COMMAND_USM_MEMCPY, copy(target, source, size)?)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urCommandBufferAppendUSMFillExp(
    hCommandBuffer: ur_exp_command_buffer_handle_t,
    pMemory: *mut c_void,
    pPattern: *const c_void,
    patternSize: usize,
    size: usize,
    numSyncPointsInWaitList: u32,
    pSyncPointWaitList: *const ur_exp_command_buffer_sync_point_t,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    pSyncPoint: *mut ur_exp_command_buffer_sync_point_t,
    phEvent: *mut ur_event_handle_t,
    phCommand: *mut ur_exp_command_buffer_command_handle_t,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the host's memory lasts until the command has ended.
        let target = unsafe { Place::host(required!(pMemory)) };
        // SAFETY: the pattern has `patternSize` bytes.
        let pattern = unsafe { pattern(pPattern, patternSize) }?;
        // SAFETY: the lists have the lengths given.
        let recording = unsafe {
            Recording::new(
                hCommandBuffer,
                (numSyncPointsInWaitList, pSyncPointWaitList),
                (numEventsInWaitList, phEventWaitList),
                (pSyncPoint, phEvent, phCommand),
            )
        }?;
        recording.append(UR_COMMAND_USM_FILL, fill(target, [size, 1, 1], pattern)?)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urCommandBufferAppendMemBufferCopyExp(
    hCommandBuffer: ur_exp_command_buffer_handle_t,
    hSrcMem: ur_mem_handle_t,
    hDstMem: ur_mem_handle_t,
    srcOffset: usize,
    dstOffset: usize,
    size: usize,
    numSyncPointsInWaitList: u32,
    pSyncPointWaitList: *const ur_exp_command_buffer_sync_point_t,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    pSyncPoint: *mut ur_exp_command_buffer_sync_point_t,
    phEvent: *mut ur_event_handle_t,
    phCommand: *mut ur_exp_command_buffer_command_handle_t,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the lists have the lengths given.
        let recording = unsafe {
            Recording::new(
                hCommandBuffer,
                (numSyncPointsInWaitList, pSyncPointWaitList),
                (numEventsInWaitList, phEventWaitList),
                (pSyncPoint, phEvent, phCommand),
            )
        }?;
        let command = copy(
            Place::buffer(hDstMem, dstOffset),
            Place::buffer(hSrcMem, srcOffset),
            size,
        )?;
        recording.append(UR_COMMAND_MEM_BUFFER_COPY, command)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urCommandBufferAppendMemBufferWriteExp(
    hCommandBuffer: ur_exp_command_buffer_handle_t,
    hBuffer: ur_mem_handle_t,
    offset: usize,
    size: usize,
    pSrc: *const c_void,
    numSyncPointsInWaitList: u32,
    pSyncPointWaitList: *const ur_exp_command_buffer_sync_point_t,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    pSyncPoint: *mut ur_exp_command_buffer_sync_point_t,
    phEvent: *mut ur_event_handle_t,
    phCommand: *mut ur_exp_command_buffer_command_handle_t,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the host's memory lasts until the command has ended.
        let host = unsafe { Place::host(required!(pSrc)) };
        // SAFETY: the lists have the lengths given.
        let recording = unsafe {
            Recording::new(
                hCommandBuffer,
                (numSyncPointsInWaitList, pSyncPointWaitList),
                (numEventsInWaitList, phEventWaitList),
                (pSyncPoint, phEvent, phCommand),
            )
        }?;
        recording.append(
            UR_COMMAND_MEM_BUFFER_WRITE,
            copy(Place::buffer(hBuffer, offset), host, size)?,
        )
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urCommandBufferAppendMemBufferReadExp(
    hCommandBuffer: ur_exp_command_buffer_handle_t,
    hBuffer: ur_mem_handle_t,
    offset: usize,
    size: usize,
    pDst: *mut c_void,
    numSyncPointsInWaitList: u32,
    pSyncPointWaitList: *const ur_exp_command_buffer_sync_point_t,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    pSyncPoint: *mut ur_exp_command_buffer_sync_point_t,
    phEvent: *mut ur_event_handle_t,
    phCommand: *mut ur_exp_command_buffer_command_handle_t,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the host's memory lasts until the command has ended.
        let host = unsafe { Place::host(required!(pDst)) };
        // SAFETY: the lists have the lengths given.
        let recording = unsafe {
            Recording::new(
                hCommandBuffer,
                (numSyncPointsInWaitList, pSyncPointWaitList),
                (numEventsInWaitList, phEventWaitList),
                (pSyncPoint, phEvent, phCommand),
            )
        }?;
        recording.append(
            UR_COMMAND_MEM_BUFFER_READ,
            copy(host, Place::buffer(hBuffer, offset), size)?,
        )
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urCommandBufferAppendMemBufferCopyRectExp(
    hCommandBuffer: ur_exp_command_buffer_handle_t,
    hSrcMem: ur_mem_handle_t,
    hDstMem: ur_mem_handle_t,
    srcOrigin: ur_rect_offset_t,
    dstOrigin: ur_rect_offset_t,
    region: ur_rect_region_t,
    srcRowPitch: usize,
    srcSlicePitch: usize,
    dstRowPitch: usize,
    dstSlicePitch: usize,
    numSyncPointsInWaitList: u32,
    pSyncPointWaitList: *const ur_exp_command_buffer_sync_point_t,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    pSyncPoint: *mut ur_exp_command_buffer_sync_point_t,
    phEvent: *mut ur_event_handle_t,
    phCommand: *mut ur_exp_command_buffer_command_handle_t,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the lists have the lengths given.
        let recording = unsafe {
            Recording::new(
                hCommandBuffer,
                (numSyncPointsInWaitList, pSyncPointWaitList),
                (numEventsInWaitList, phEventWaitList),
                (pSyncPoint, phEvent, phCommand),
            )
        }?;
        let source = Place::buffer(hSrcMem, 0).rect(srcOrigin, srcRowPitch, srcSlicePitch);
        let target = Place::buffer(hDstMem, 0).rect(dstOrigin, dstRowPitch, dstSlicePitch);
        recording.append(
            UR_COMMAND_MEM_BUFFER_COPY_RECT,
            copy_rect(target, source, region.extent())?,
        )
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urCommandBufferAppendMemBufferWriteRectExp(
    hCommandBuffer: ur_exp_command_buffer_handle_t,
    hBuffer: ur_mem_handle_t,
    bufferOffset: ur_rect_offset_t,
    hostOffset: ur_rect_offset_t,
    region: ur_rect_region_t,
    bufferRowPitch: usize,
    bufferSlicePitch: usize,
    hostRowPitch: usize,
    hostSlicePitch: usize,
    pSrc: *mut c_void,
    numSyncPointsInWaitList: u32,
    pSyncPointWaitList: *const ur_exp_command_buffer_sync_point_t,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    pSyncPoint: *mut ur_exp_command_buffer_sync_point_t,
    phEvent: *mut ur_event_handle_t,
    phCommand: *mut ur_exp_command_buffer_command_handle_t,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the host's memory lasts until the command has ended.
        let host = unsafe { Place::host(required!(pSrc)) };
        // SAFETY: the lists have the lengths given.
        let recording = unsafe {
            Recording::new(
                hCommandBuffer,
                (numSyncPointsInWaitList, pSyncPointWaitList),
                (numEventsInWaitList, phEventWaitList),
                (pSyncPoint, phEvent, phCommand),
            )
        }?;
        let host = host.rect(hostOffset, hostRowPitch, hostSlicePitch);
        let buffer = Place::buffer(hBuffer, 0).rect(bufferOffset, bufferRowPitch, bufferSlicePitch);
        recording.append(
            UR_COMMAND_MEM_BUFFER_WRITE_RECT,
            copy_rect(buffer, host, region.extent())?,
        )
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urCommandBufferAppendMemBufferReadRectExp(
    hCommandBuffer: ur_exp_command_buffer_handle_t,
    hBuffer: ur_mem_handle_t,
    bufferOffset: ur_rect_offset_t,
    hostOffset: ur_rect_offset_t,
    region: ur_rect_region_t,
    bufferRowPitch: usize,
    bufferSlicePitch: usize,
    hostRowPitch: usize,
    hostSlicePitch: usize,
    pDst: *mut c_void,
    numSyncPointsInWaitList: u32,
    pSyncPointWaitList: *const ur_exp_command_buffer_sync_point_t,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    pSyncPoint: *mut ur_exp_command_buffer_sync_point_t,
    phEvent: *mut ur_event_handle_t,
    phCommand: *mut ur_exp_command_buffer_command_handle_t,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the host's memory lasts until the command has ended.
        let host = unsafe { Place::host(required!(pDst)) };
        // SAFETY: the lists have the lengths given.
        let recording = unsafe {
            Recording::new(
                hCommandBuffer,
                (numSyncPointsInWaitList, pSyncPointWaitList),
                (numEventsInWaitList, phEventWaitList),
                (pSyncPoint, phEvent, phCommand),
            )
        }?;
        let host = host.rect(hostOffset, hostRowPitch, hostSlicePitch);
        let buffer = Place::buffer(hBuffer, 0).rect(bufferOffset, bufferRowPitch, bufferSlicePitch);
        recording.append(
            UR_COMMAND_MEM_BUFFER_READ_RECT,
            copy_rect(host, buffer, region.extent())?,
        )
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urCommandBufferAppendMemBufferFillExp(
    hCommandBuffer: ur_exp_command_buffer_handle_t,
    hBuffer: ur_mem_handle_t,
    pPattern: *const c_void,
    patternSize: usize,
    offset: usize,
    size: usize,
    numSyncPointsInWaitList: u32,
    pSyncPointWaitList: *const ur_exp_command_buffer_sync_point_t,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    pSyncPoint: *mut ur_exp_command_buffer_sync_point_t,
    phEvent: *mut ur_event_handle_t,
    phCommand: *mut ur_exp_command_buffer_command_handle_t,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the pattern has `patternSize` bytes.
        let pattern = unsafe { pattern(pPattern, patternSize) }?;
        // SAFETY: the lists have the lengths given.
        let recording = unsafe {
            Recording::new(
                hCommandBuffer,
                (numSyncPointsInWaitList, pSyncPointWaitList),
                (numEventsInWaitList, phEventWaitList),
                (pSyncPoint, phEvent, phCommand),
            )
        }?;
        recording.append(
            UR_COMMAND_MEM_BUFFER_FILL,
            fill_buffer(hBuffer, offset, size, pattern)?,
        )
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urCommandBufferAppendUSMPrefetchExp(
    hCommandBuffer: ur_exp_command_buffer_handle_t,
    pMemory: *const c_void,
    size: usize,
    flags: ur_usm_migration_flags_t,
    numSyncPointsInWaitList: u32,
    pSyncPointWaitList: *const ur_exp_command_buffer_sync_point_t,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    pSyncPoint: *mut ur_exp_command_buffer_sync_point_t,
    phEvent: *mut ur_event_handle_t,
    phCommand: *mut ur_exp_command_buffer_command_handle_t,
) -> ur_result_t {
    entry(|| {
        let command = hint(pMemory, size, flags, UR_USM_MIGRATION_FLAGS_MASK)?;
        // SAFETY: the lists have the lengths given.
        let recording = unsafe {
            Recording::new(
                hCommandBuffer,
                (numSyncPointsInWaitList, pSyncPointWaitList),
                (numEventsInWaitList, phEventWaitList),
                (pSyncPoint, phEvent, phCommand),
            )
        }?;
        recording.append(UR_COMMAND_USM_PREFETCH, command)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urCommandBufferAppendUSMAdviseExp(
    hCommandBuffer: ur_exp_command_buffer_handle_t,
    pMemory: *const c_void,
    size: usize,
    advice: ur_usm_advice_flags_t,
    numSyncPointsInWaitList: u32,
    pSyncPointWaitList: *const ur_exp_command_buffer_sync_point_t,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    pSyncPoint: *mut ur_exp_command_buffer_sync_point_t,
    phEvent: *mut ur_event_handle_t,
    phCommand: *mut ur_exp_command_buffer_command_handle_t,
) -> ur_result_t {
    entry(|| {
        let command = hint(pMemory, size, advice, UR_USM_ADVICE_FLAGS_MASK)?;
        // SAFETY: the lists have the lengths given.
        let recording = unsafe {
            Recording::new(
                hCommandBuffer,
                (numSyncPointsInWaitList, pSyncPointWaitList),
                (numEventsInWaitList, phEventWaitList),
                (pSyncPoint, phEvent, phCommand),
            )
        }?;
        recording.append(UR_COMMAND_USM_ADVISE, command)
    })
}
