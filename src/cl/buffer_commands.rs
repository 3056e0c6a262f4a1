//! Commands that read, write, copy, fill and map buffers.

use std::ffi::c_void;

use opencl_sys::*;
use ursa_runtime::{Command, Rect, Span};

use super::enqueue::Enqueue;
use super::error::{Result, require};
use super::transfer::{self, HostPointer, copy_apart, rect, region_of};
use super::{Memory, Queue};
use crate::boundary::Function;

/// A buffer, and an offset in it.
pub type InBuffer = (cl_mem, usize);

pub fn copy(
    queue: &Queue,
    (target, to): InBuffer,
    (source, from): InBuffer,
    size: usize,
) -> Result<Command> {
    let source = Memory::of_context(source, &queue.context)?;
    let target = Memory::of_context(target, &queue.context)?;
    copy_apart(
        target.buffer()?.span(to, size)?,
        source.buffer()?.span(from, size)?,
    )
}

/// # Safety
/// `region` is null or holds three values.
pub unsafe fn copy_rect(
    queue: &Queue,
    (target, to): (cl_mem, Rect),
    (source, from): (cl_mem, Rect),
    region: *const usize,
) -> Result<Command> {
    let source = Memory::of_context(source, &queue.context)?;
    let target = Memory::of_context(target, &queue.context)?;
    // SAFETY: the caller's promise.
    let region = unsafe { region_of(region) }?;
    copy_apart(
        target.buffer()?.rect(to, region)?,
        source.buffer()?.rect(from, region)?,
    )
}

/// # Safety
/// `pattern` is null or holds `pattern_size` bytes.
pub unsafe fn fill(
    queue: &Queue,
    (buffer, offset): InBuffer,
    size: usize,
    pattern: *const c_void,
    pattern_size: usize,
) -> Result<Command> {
    let memory = Memory::of_context(buffer, &queue.context)?;
    let target = memory.buffer()?.span(offset, size)?;
    // SAFETY: the caller's promise.
    unsafe { transfer::fill(target, offset, pattern, pattern_size) }
}

pub unsafe extern "C" fn clEnqueueReadOrWriteBuffer<P: HostPointer>(
    queue: cl_command_queue,
    buffer: cl_mem,
    blocking: cl_bool,
    offset: usize,
    size: usize,
    host: P,
    wait_count: cl_uint,
    wait_list: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    let (function, kind) = P::choose(
        ("clEnqueueReadBuffer", CL_COMMAND_READ_BUFFER),
        ("clEnqueueWriteBuffer", CL_COMMAND_WRITE_BUFFER),
    );
    // SAFETY: the caller's promise.
    unsafe {
        let call = Enqueue::new(kind, queue, (wait_count, wait_list, event));
        call.blocking(blocking)
            .command_of(Function(function), |queue| {
                let memory = Memory::for_host(buffer, &queue.context, P::INTENT)?;
                let in_buffer = memory.buffer()?.span(offset, size)?;
                P::copy(in_buffer, Span::host(host.address()?, size)?)
            })
    }
}

pub unsafe extern "C" fn clEnqueueCopyBuffer(
    queue: cl_command_queue,
    source: cl_mem,
    target: cl_mem,
    source_offset: usize,
    target_offset: usize,
    size: usize,
    wait_count: cl_uint,
    wait_list: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    let events = (wait_count, wait_list, event);
    // SAFETY: the caller's promise.
    unsafe { Enqueue::new(CL_COMMAND_COPY_BUFFER, queue, events) }.command(|queue| {
        copy(
            queue,
            (target, target_offset),
            (source, source_offset),
            size,
        )
    })
}

pub unsafe extern "C" fn clEnqueueReadOrWriteBufferRect<P: HostPointer>(
    queue: cl_command_queue,
    buffer: cl_mem,
    blocking: cl_bool,
    origin: *const usize,
    host_origin: *const usize,
    region: *const usize,
    row_pitch: usize,
    slice_pitch: usize,
    host_row_pitch: usize,
    host_slice_pitch: usize,
    host: P,
    wait_count: cl_uint,
    wait_list: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    let (function, kind) = P::choose(
        ("clEnqueueReadBufferRect", CL_COMMAND_READ_BUFFER_RECT),
        ("clEnqueueWriteBufferRect", CL_COMMAND_WRITE_BUFFER_RECT),
    );
    // SAFETY: the caller's promise.
    unsafe {
        let call = Enqueue::new(kind, queue, (wait_count, wait_list, event));
        call.blocking(blocking)
            .command_of(Function(function), |queue| {
                let memory = Memory::for_host(buffer, &queue.context, P::INTENT)?;
                let (region, buffer) = (region_of(region)?, memory.buffer()?);
                let in_buffer = buffer.rect(rect(origin, row_pitch, slice_pitch)?, region)?;
                let host_rect = rect(host_origin, host_row_pitch, host_slice_pitch)?;
                let on_host = Span::host_rect(host.address()?, host_rect, region)?;
                P::copy(in_buffer, on_host)
            })
    }
}

pub unsafe extern "C" fn clEnqueueCopyBufferRect(
    queue: cl_command_queue,
    source: cl_mem,
    target: cl_mem,
    source_origin: *const usize,
    target_origin: *const usize,
    region: *const usize,
    source_row_pitch: usize,
    source_slice_pitch: usize,
    target_row_pitch: usize,
    target_slice_pitch: usize,
    wait_count: cl_uint,
    wait_list: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    let events = (wait_count, wait_list, event);
    // SAFETY: the caller's promise.
    unsafe {
        Enqueue::new(CL_COMMAND_COPY_BUFFER_RECT, queue, events).command(|queue| {
            let from = rect(source_origin, source_row_pitch, source_slice_pitch)?;
            let to = rect(target_origin, target_row_pitch, target_slice_pitch)?;
            copy_rect(queue, (target, to), (source, from), region)
        })
    }
}

pub unsafe extern "C" fn clEnqueueFillBuffer(
    queue: cl_command_queue,
    buffer: cl_mem,
    pattern: *const c_void,
    pattern_size: usize,
    offset: usize,
    size: usize,
    wait_count: cl_uint,
    wait_list: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    let events = (wait_count, wait_list, event);
    // SAFETY: the caller's promise.
    unsafe {
        Enqueue::new(CL_COMMAND_FILL_BUFFER, queue, events)
            .command(|queue| fill(queue, (buffer, offset), size, pattern, pattern_size))
    }
}

pub unsafe extern "C" fn clEnqueueMapBuffer(
    queue: cl_command_queue,
    buffer: cl_mem,
    blocking: cl_bool,
    flags: cl_map_flags,
    offset: usize,
    size: usize,
    wait_count: cl_uint,
    wait_list: *const cl_event,
    event: *mut cl_event,
    code: *mut cl_int,
) -> *mut c_void {
    let events = (wait_count, wait_list, event);
    // SAFETY: the caller's promise.
    unsafe {
        Enqueue::new(CL_COMMAND_MAP_BUFFER, queue, events)
            .blocking(blocking)
            .mapping(code, |queue| {
                let memory = Memory::for_host(buffer, &queue.context, flags)?;
                let buffer = memory.buffer()?;
                require(size > 0, CL_INVALID_VALUE, "a mapping cannot be empty")?;
                Ok((buffer.clone(), buffer.map(offset, size)?))
            })
    }
}
