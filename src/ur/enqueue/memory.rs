//! Commands on buffers and images.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use ursa_runtime::{Command, Span};

use super::Enqueue;
use crate::boundary::Object;
use crate::ur::arguments::check_flags;
use crate::ur::buffer::Memory;
use crate::ur::error::{Result, ensure, entry};
use crate::ur::transfer::{Place, copy, copy_rect, fill_buffer, pattern};
use crate::ur::types::*;

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urEnqueueMemBufferRead(
    hQueue: ur_queue_handle_t,
    hBuffer: ur_mem_handle_t,
    blockingRead: bool,
    offset: usize,
    size: usize,
    pDst: *mut c_void,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    phEvent: *mut ur_event_handle_t,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the host's memory lasts until the command has ended.
        let host = unsafe { Place::host(required!(pDst)) };
        // SAFETY: the wait list has the length given.
        let call = unsafe { Enqueue::new(hQueue, numEventsInWaitList, phEventWaitList, phEvent) }?;
        let command = copy(host, Place::buffer(hBuffer, offset), size)?;
        call.blocking(blockingRead)
            .enqueue(UR_COMMAND_MEM_BUFFER_READ, command)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urEnqueueMemBufferWrite(
    hQueue: ur_queue_handle_t,
    hBuffer: ur_mem_handle_t,
    blockingWrite: bool,
    offset: usize,
    size: usize,
    pSrc: *const c_void,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    phEvent: *mut ur_event_handle_t,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the host's memory lasts until the command has ended.
        let host = unsafe { Place::host(required!(pSrc)) };
        // SAFETY: the wait list has the length given.
        let call = unsafe { Enqueue::new(hQueue, numEventsInWaitList, phEventWaitList, phEvent) }?;
        let command = copy(Place::buffer(hBuffer, offset), host, size)?;
        call.blocking(blockingWrite)
            .enqueue(UR_COMMAND_MEM_BUFFER_WRITE, command)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urEnqueueMemBufferReadRect(
    hQueue: ur_queue_handle_t,
    hBuffer: ur_mem_handle_t,
    blockingRead: bool,
    bufferOrigin: ur_rect_offset_t,
    hostOrigin: ur_rect_offset_t,
    region: ur_rect_region_t,
    bufferRowPitch: usize,
    bufferSlicePitch: usize,
    hostRowPitch: usize,
    hostSlicePitch: usize,
    pDst: *mut c_void,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    phEvent: *mut ur_event_handle_t,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the host's memory lasts until the command has ended.
        let host = unsafe { Place::host(required!(pDst)) };
        // SAFETY: the wait list has the length given.
        let call = unsafe { Enqueue::new(hQueue, numEventsInWaitList, phEventWaitList, phEvent) }?;
        let host = host.rect(hostOrigin, hostRowPitch, hostSlicePitch);
        let buffer = Place::buffer(hBuffer, 0).rect(bufferOrigin, bufferRowPitch, bufferSlicePitch);
        let command = copy_rect(host, buffer, region.extent())?;
        call.blocking(blockingRead)
            .enqueue(UR_COMMAND_MEM_BUFFER_READ_RECT, command)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urEnqueueMemBufferWriteRect(
    hQueue: ur_queue_handle_t,
    hBuffer: ur_mem_handle_t,
    blockingWrite: bool,
    bufferOrigin: ur_rect_offset_t,
    hostOrigin: ur_rect_offset_t,
    region: ur_rect_region_t,
    bufferRowPitch: usize,
    bufferSlicePitch: usize,
    hostRowPitch: usize,
    hostSlicePitch: usize,
    pSrc: *mut c_void,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    phEvent: *mut ur_event_handle_t,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the host's memory lasts until the command has ended.
        let host = unsafe { Place::host(required!(pSrc)) };
        // SAFETY: the wait list has the length given.
        let call = unsafe { Enqueue::new(hQueue, numEventsInWaitList, phEventWaitList, phEvent) }?;
        let host = host.rect(hostOrigin, hostRowPitch, hostSlicePitch);
        let buffer = Place::buffer(hBuffer, 0).rect(bufferOrigin, bufferRowPitch, bufferSlicePitch);
        let command = copy_rect(buffer, host, region.extent())?;
        call.blocking(blockingWrite)
            .enqueue(UR_COMMAND_MEM_BUFFER_WRITE_RECT, command)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urEnqueueMemBufferCopy(
    hQueue: ur_queue_handle_t,
    hBufferSrc: ur_mem_handle_t,
    hBufferDst: ur_mem_handle_t,
    srcOffset: usize,
    dstOffset: usize,
    size: usize,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    phEvent: *mut ur_event_handle_t,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the wait list has the length given.
        let call = unsafe { Enqueue::new(hQueue, numEventsInWaitList, phEventWaitList, phEvent) }?;
        let command = copy(
            Place::buffer(hBufferDst, dstOffset),
            Place::buffer(hBufferSrc, srcOffset),
            size,
        )?;
        call.enqueue(UR_COMMAND_MEM_BUFFER_COPY, command)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urEnqueueMemBufferCopyRect(
    hQueue: ur_queue_handle_t,
    hBufferSrc: ur_mem_handle_t,
    hBufferDst: ur_mem_handle_t,
    srcOrigin: ur_rect_offset_t,
    dstOrigin: ur_rect_offset_t,
    region: ur_rect_region_t,
    srcRowPitch: usize,
    srcSlicePitch: usize,
    dstRowPitch: usize,
    dstSlicePitch: usize,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    phEvent: *mut ur_event_handle_t,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the wait list has the length given.
        let call = unsafe { Enqueue::new(hQueue, numEventsInWaitList, phEventWaitList, phEvent) }?;
        let source = Place::buffer(hBufferSrc, 0).rect(srcOrigin, srcRowPitch, srcSlicePitch);
        let target = Place::buffer(hBufferDst, 0).rect(dstOrigin, dstRowPitch, dstSlicePitch);
        call.enqueue(
            UR_COMMAND_MEM_BUFFER_COPY_RECT,
            copy_rect(target, source, region.extent())?,
        )
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urEnqueueMemBufferFill(
    hQueue: ur_queue_handle_t,
    hBuffer: ur_mem_handle_t,
    pPattern: *const c_void,
    patternSize: usize,
    offset: usize,
    size: usize,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    phEvent: *mut ur_event_handle_t,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the pattern has `patternSize` bytes.
        let pattern = unsafe { pattern(pPattern, patternSize) }?;
        // SAFETY: the wait list has the length given.
        let call = unsafe { Enqueue::new(hQueue, numEventsInWaitList, phEventWaitList, phEvent) }?;
        call.enqueue(
            UR_COMMAND_MEM_BUFFER_FILL,
            fill_buffer(hBuffer, offset, size, pattern)?,
        )
    })
}

/// A region of an image, and the host's memory for it with the given row and slice pitches.
///
/// # Safety
/// As for [`Span::host`].
unsafe fn image_and_host(
    image: ur_mem_handle_t,
    origin: ur_rect_offset_t,
    region: ur_rect_region_t,
    host: *const c_void,
    [row_pitch, slice_pitch]: [usize; 2],
) -> Result<(Span, Span)> {
    let memory = Memory::get(image)?;
    let image = memory.image()?;
    let pixels = image.span(origin.coordinates(), region.extent())?;
    // SAFETY: the caller's promise.
    let host = unsafe { image.host_span(host.cast(), region.extent(), row_pitch, slice_pitch) }?;
    Ok((pixels, host))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urEnqueueMemImageRead(
    hQueue: ur_queue_handle_t,
    hImage: ur_mem_handle_t,
    blockingRead: bool,
    origin: ur_rect_offset_t,
    region: ur_rect_region_t,
    rowPitch: usize,
    slicePitch: usize,
    pDst: *mut c_void,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    phEvent: *mut ur_event_handle_t,
) -> ur_result_t {
    entry(|| {
        let host = required!(pDst);
        // SAFETY: the wait list has the length given.
        let call = unsafe { Enqueue::new(hQueue, numEventsInWaitList, phEventWaitList, phEvent) }?;
        // SAFETY: the host's memory lasts until the command has ended.
        let (image, host) =
            unsafe { image_and_host(hImage, origin, region, host, [rowPitch, slicePitch]) }?;
        call.blocking(blockingRead)
            .enqueue(UR_COMMAND_MEM_IMAGE_READ, Command::copy(host, image)?)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urEnqueueMemImageWrite(
    hQueue: ur_queue_handle_t,
    hImage: ur_mem_handle_t,
    blockingWrite: bool,
    origin: ur_rect_offset_t,
    region: ur_rect_region_t,
    rowPitch: usize,
    slicePitch: usize,
    pSrc: *mut c_void,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    phEvent: *mut ur_event_handle_t,
) -> ur_result_t {
    entry(|| {
        let host = required!(pSrc);
        // SAFETY: the wait list has the length given.
        let call = unsafe { Enqueue::new(hQueue, numEventsInWaitList, phEventWaitList, phEvent) }?;
        // SAFETY: the host's memory lasts until the command has ended.
        let (image, host) =
            unsafe { image_and_host(hImage, origin, region, host, [rowPitch, slicePitch]) }?;
        call.blocking(blockingWrite)
            .enqueue(UR_COMMAND_MEM_IMAGE_WRITE, Command::copy(image, host)?)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urEnqueueMemImageCopy(
    hQueue: ur_queue_handle_t,
    hImageSrc: ur_mem_handle_t,
    hImageDst: ur_mem_handle_t,
    srcOrigin: ur_rect_offset_t,
    dstOrigin: ur_rect_offset_t,
    region: ur_rect_region_t,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    phEvent: *mut ur_event_handle_t,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the wait list has the length given.
        let call = unsafe { Enqueue::new(hQueue, numEventsInWaitList, phEventWaitList, phEvent) }?;
        let (source, target) = (Memory::get(hImageSrc)?, Memory::get(hImageDst)?);
        let (source, target) = (source.image()?, target.image()?);
        let cause = "the two images have different formats";
        ensure(
            source.format() == target.format(),
            UR_RESULT_ERROR_INVALID_IMAGE_FORMAT_DESCRIPTOR,
            cause,
        )?;
        let source = source.span(srcOrigin.coordinates(), region.extent())?;
        let target = target.span(dstOrigin.coordinates(), region.extent())?;
        call.enqueue(UR_COMMAND_MEM_IMAGE_COPY, Command::copy(target, source)?)
    })
}

/// The mapping is the buffer's own storage: nothing is copied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn urEnqueueMemBufferMap(
    hQueue: ur_queue_handle_t,
    hBuffer: ur_mem_handle_t,
    blockingMap: bool,
    mapFlags: ur_map_flags_t,
    offset: usize,
    size: usize,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    phEvent: *mut ur_event_handle_t,
    ppRetMap: Option<&mut MaybeUninit<*mut c_void>>,
) -> ur_result_t {
    entry(|| {
        let mapping = required!(ppRetMap);
        // SAFETY: the wait list has the length given.
        let call = unsafe { Enqueue::new(hQueue, numEventsInWaitList, phEventWaitList, phEvent) }?;
        let memory = Memory::get(hBuffer)?;
        check_flags(mapFlags, UR_MAP_FLAGS_MASK)?;
        let buffer = memory.buffer()?;
        let address = buffer.map(offset, size)?;
        let enqueued = call
            .blocking(blockingMap)
            .enqueue(UR_COMMAND_MEM_BUFFER_MAP, Command::holding(buffer.clone()));
        match enqueued {
            Ok(()) => _ = mapping.write(address.cast()),
            Err(_) => buffer.unmap(address)?,
        }
        enqueued
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urEnqueueMemUnmap(
    hQueue: ur_queue_handle_t,
    hMem: ur_mem_handle_t,
    pMappedPtr: *mut c_void,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    phEvent: *mut ur_event_handle_t,
) -> ur_result_t {
    entry(|| {
        let mapping = required!(pMappedPtr);
        // SAFETY: the wait list has the length given.
        let call = unsafe { Enqueue::new(hQueue, numEventsInWaitList, phEventWaitList, phEvent) }?;
        Memory::get(hMem)?.buffer()?.unmap(mapping.cast())?;
        call.enqueue(UR_COMMAND_MEM_UNMAP, Command::nothing())
    })
}
