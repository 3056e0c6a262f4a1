//! Commands that read, write, copy, fill and map images.

use std::ffi::c_void;

use opencl_sys::*;
use ursa_runtime::{Command, Image, Rect, Span};

use super::buffer_commands::InBuffer;
use super::enqueue::Enqueue;
use super::error::{Error, Result, require, store};
use super::transfer::{HostPointer, copy_apart, region_of, triple};
use super::{Memory, Queue};
use crate::boundary::Function;

/// # Safety
/// `origin` and `region` are null or hold three values each.
unsafe fn pixels(image: &Image, origin: *const usize, region: *const usize) -> Result<Span> {
    // SAFETY: the caller's promise.
    let (origin, region) = unsafe { (triple("origin", origin)?, region_of(region)?) };
    Ok(image.span(origin, region)?)
}

/// The bytes at `offset` of a buffer that hold `pixels`, packed.
fn packed(buffer: &Memory, offset: usize, pixels: &Span) -> Result<Span> {
    Ok(buffer.buffer()?.rect(Rect::at(offset), pixels.extent())?)
}

/// An image, and an origin in it.
type InImage = (cl_mem, *const usize);

/// # Safety
/// As for [`pixels`].
pub unsafe fn copy(
    queue: &Queue,
    (target, to): InImage,
    (source, from): InImage,
    region: *const usize,
) -> Result<Command> {
    let source = Memory::of_context(source, &queue.context)?;
    let target = Memory::of_context(target, &queue.context)?;
    let (source, target) = (source.image()?, target.image()?);
    require(
        source.format() == target.format(),
        CL_IMAGE_FORMAT_MISMATCH,
        "the images have different formats",
    )?;
    // SAFETY: the caller's promise.
    unsafe { copy_apart(pixels(target, to, region)?, pixels(source, from, region)?) }
}

/// # Safety
/// As for [`pixels`].
pub unsafe fn copy_to_buffer(
    queue: &Queue,
    (buffer, offset): InBuffer,
    (image, origin): InImage,
    region: *const usize,
) -> Result<Command> {
    let image = Memory::of_context(image, &queue.context)?;
    let buffer = Memory::of_context(buffer, &queue.context)?;
    // SAFETY: the caller's promise.
    let source = unsafe { pixels(image.image()?, origin, region) }?;
    copy_apart(packed(&buffer, offset, &source)?, source)
}

/// # Safety
/// As for [`pixels`].
pub unsafe fn copy_from_buffer(
    queue: &Queue,
    (image, origin): InImage,
    (buffer, offset): InBuffer,
    region: *const usize,
) -> Result<Command> {
    let buffer = Memory::of_context(buffer, &queue.context)?;
    let image = Memory::of_context(image, &queue.context)?;
    // SAFETY: the caller's promise.
    let target = unsafe { pixels(image.image()?, origin, region) }?;
    let source = packed(&buffer, offset, &target)?;
    copy_apart(target, source)
}

/// # Safety
/// As for [`pixels`], and `color` is null or holds a colour of the image's format.
pub unsafe fn fill(
    queue: &Queue,
    (image, origin): InImage,
    region: *const usize,
    color: *const c_void,
) -> Result<Command> {
    let memory = Memory::of_context(image, &queue.context)?;
    let image = memory.image()?;
    require(!color.is_null(), CL_INVALID_VALUE, "fill_color is null")?;
    // SAFETY: the caller's promise.
    unsafe {
        // The colour of a depth image is a single float.
        let color = match image.format().order() {
            CL_DEPTH => [color.cast::<u32>().read_unaligned(); 4],
            _ => color.cast::<[u32; 4]>().read_unaligned(),
        };
        let (origin, region) = (triple("origin", origin)?, region_of(region)?);
        Ok(Command::fill_image(image, origin, region, color)?)
    }
}

pub unsafe extern "C" fn clEnqueueReadOrWriteImage<P: HostPointer>(
    queue: cl_command_queue,
    image: cl_mem,
    blocking: cl_bool,
    origin: *const usize,
    region: *const usize,
    row_pitch: usize,
    slice_pitch: usize,
    host: P,
    wait_count: cl_uint,
    wait_list: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    let (function, kind) = P::choose(
        ("clEnqueueReadImage", CL_COMMAND_READ_IMAGE),
        ("clEnqueueWriteImage", CL_COMMAND_WRITE_IMAGE),
    );
    // SAFETY: the caller's promise.
    unsafe {
        let call = Enqueue::new(kind, queue, (wait_count, wait_list, event));
        call.blocking(blocking)
            .command_of(Function(function), |queue| {
                let memory = Memory::for_host(image, &queue.context, P::INTENT)?;
                let image = memory.image()?;
                let in_image = pixels(image, origin, region)?;
                let (host, region) = (host.address()?, region_of(region)?);
                let on_host = image.host_span(host, region, row_pitch, slice_pitch)?;
                P::copy(in_image, on_host)
            })
    }
}

pub unsafe extern "C" fn clEnqueueCopyImage(
    queue: cl_command_queue,
    source: cl_mem,
    target: cl_mem,
    source_origin: *const usize,
    target_origin: *const usize,
    region: *const usize,
    wait_count: cl_uint,
    wait_list: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    let events = (wait_count, wait_list, event);
    // SAFETY: the caller's promise.
    unsafe {
        Enqueue::new(CL_COMMAND_COPY_IMAGE, queue, events).command(|queue| {
            copy(
                queue,
                (target, target_origin),
                (source, source_origin),
                region,
            )
        })
    }
}

pub unsafe extern "C" fn clEnqueueCopyImageToBuffer(
    queue: cl_command_queue,
    image: cl_mem,
    buffer: cl_mem,
    origin: *const usize,
    region: *const usize,
    offset: usize,
    wait_count: cl_uint,
    wait_list: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    let events = (wait_count, wait_list, event);
    // SAFETY: the caller's promise.
    unsafe {
        Enqueue::new(CL_COMMAND_COPY_IMAGE_TO_BUFFER, queue, events)
            .command(|queue| copy_to_buffer(queue, (buffer, offset), (image, origin), region))
    }
}

pub unsafe extern "C" fn clEnqueueCopyBufferToImage(
    queue: cl_command_queue,
    buffer: cl_mem,
    image: cl_mem,
    offset: usize,
    origin: *const usize,
    region: *const usize,
    wait_count: cl_uint,
    wait_list: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    let events = (wait_count, wait_list, event);
    // SAFETY: the caller's promise.
    unsafe {
        Enqueue::new(CL_COMMAND_COPY_BUFFER_TO_IMAGE, queue, events)
            .command(|queue| copy_from_buffer(queue, (image, origin), (buffer, offset), region))
    }
}

pub unsafe extern "C" fn clEnqueueFillImage(
    queue: cl_command_queue,
    image: cl_mem,
    color: *const c_void,
    origin: *const usize,
    region: *const usize,
    wait_count: cl_uint,
    wait_list: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    let events = (wait_count, wait_list, event);
    // SAFETY: the caller's promise.
    unsafe {
        Enqueue::new(CL_COMMAND_FILL_IMAGE, queue, events)
            .command(|queue| fill(queue, (image, origin), region, color))
    }
}

pub unsafe extern "C" fn clEnqueueMapImage(
    queue: cl_command_queue,
    image: cl_mem,
    blocking: cl_bool,
    flags: cl_map_flags,
    origin: *const usize,
    region: *const usize,
    row_pitch: *mut usize,
    slice_pitch: *mut usize,
    wait_count: cl_uint,
    wait_list: *const cl_event,
    event: *mut cl_event,
    code: *mut cl_int,
) -> *mut c_void {
    let events = (wait_count, wait_list, event);
    // SAFETY: the caller's promise.
    unsafe {
        Enqueue::new(CL_COMMAND_MAP_IMAGE, queue, events)
            .blocking(blocking)
            .mapping(code, |queue| {
                let memory = Memory::for_host(image, &queue.context, flags)?;
                let image = memory.image()?;
                let layout = image.layout();
                if row_pitch.is_null() || (slice_pitch.is_null() && layout.slice_pitch != 0) {
                    return Err(Error::null("the place for one of the image's pitches"));
                }
                store(row_pitch, layout.row_pitch);
                store(slice_pitch, layout.slice_pitch);
                let address = image.map(triple("origin", origin)?, region_of(region)?)?;
                Ok((image.pixels().clone(), address))
            })
    }
}
