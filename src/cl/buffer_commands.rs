//! Commands that read, write, copy, fill and map buffers.

use std::ffi::c_void;

use opencl_sys::*;
use ursa_runtime::{Command, Span};

use super::Memory;
use super::enqueue::Enqueue;
use super::error::require;
use super::transfer::{self, copy_apart, host, rect, region_of};

pub unsafe extern "C" fn clEnqueueReadBuffer(
    queue: cl_command_queue,
    buffer: cl_mem,
    blocking: cl_bool,
    offset: usize,
    size: usize,
    target: *mut c_void,
    wait_count: cl_uint,
    wait_list: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    let events = (wait_count, wait_list, event);
    // SAFETY: the caller's promise.
    unsafe {
        Enqueue::new("clEnqueueReadBuffer", CL_COMMAND_READ_BUFFER, queue, events)
            .blocking(blocking)
            .command(|queue| {
                let memory = Memory::for_host(buffer, &queue.context, CL_MAP_READ)?;
                let source = memory.buffer()?.span(offset, size)?;
                Ok(Command::copy(Span::host(host(target)?, size)?, source)?)
            })
    }
}

pub unsafe extern "C" fn clEnqueueWriteBuffer(
    queue: cl_command_queue,
    buffer: cl_mem,
    blocking: cl_bool,
    offset: usize,
    size: usize,
    source: *const c_void,
    wait_count: cl_uint,
    wait_list: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    let events = (wait_count, wait_list, event);
    // SAFETY: the caller's promise.
    unsafe {
        Enqueue::new(
            "clEnqueueWriteBuffer",
            CL_COMMAND_WRITE_BUFFER,
            queue,
            events,
        )
        .blocking(blocking)
        .command(|queue| {
            let memory = Memory::for_host(buffer, &queue.context, CL_MAP_WRITE)?;
            let target = memory.buffer()?.span(offset, size)?;
            Ok(Command::copy(target, Span::host(host(source)?, size)?)?)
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
    unsafe { Enqueue::new("clEnqueueCopyBuffer", CL_COMMAND_COPY_BUFFER, queue, events) }.command(
        |queue| {
            let source = Memory::of_context(source, &queue.context)?;
            let target = Memory::of_context(target, &queue.context)?;
            copy_apart(
                target.buffer()?.span(target_offset, size)?,
                source.buffer()?.span(source_offset, size)?,
            )
        },
    )
}

pub unsafe extern "C" fn clEnqueueReadBufferRect(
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
    target: *mut c_void,
    wait_count: cl_uint,
    wait_list: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    let events = (wait_count, wait_list, event);
    // SAFETY: the caller's promise.
    unsafe {
        Enqueue::new(
            "clEnqueueReadBufferRect",
            CL_COMMAND_READ_BUFFER_RECT,
            queue,
            events,
        )
        .blocking(blocking)
        .command(|queue| {
            let memory = Memory::for_host(buffer, &queue.context, CL_MAP_READ)?;
            let region = region_of(region)?;
            let in_buffer = memory
                .buffer()?
                .rect(rect(origin, row_pitch, slice_pitch)?, region)?;
            let host_rect = rect(host_origin, host_row_pitch, host_slice_pitch)?;
            let on_host = Span::host_rect(host(target)?, host_rect, region)?;
            Ok(Command::copy(on_host, in_buffer)?)
        })
    }
}

pub unsafe extern "C" fn clEnqueueWriteBufferRect(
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
    source: *const c_void,
    wait_count: cl_uint,
    wait_list: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    let events = (wait_count, wait_list, event);
    // SAFETY: the caller's promise.
    unsafe {
        Enqueue::new(
            "clEnqueueWriteBufferRect",
            CL_COMMAND_WRITE_BUFFER_RECT,
            queue,
            events,
        )
        .blocking(blocking)
        .command(|queue| {
            let memory = Memory::for_host(buffer, &queue.context, CL_MAP_WRITE)?;
            let region = region_of(region)?;
            let in_buffer = memory
                .buffer()?
                .rect(rect(origin, row_pitch, slice_pitch)?, region)?;
            let host_rect = rect(host_origin, host_row_pitch, host_slice_pitch)?;
            let on_host = Span::host_rect(host(source)?, host_rect, region)?;
            Ok(Command::copy(in_buffer, on_host)?)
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
        Enqueue::new(
            "clEnqueueCopyBufferRect",
            CL_COMMAND_COPY_BUFFER_RECT,
            queue,
            events,
        )
        .command(|queue| {
            let source = Memory::of_context(source, &queue.context)?;
            let target = Memory::of_context(target, &queue.context)?;
            let from = rect(source_origin, source_row_pitch, source_slice_pitch)?;
            let to = rect(target_origin, target_row_pitch, target_slice_pitch)?;
            let region = region_of(region)?;
            copy_apart(
                target.buffer()?.rect(to, region)?,
                source.buffer()?.rect(from, region)?,
            )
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
        Enqueue::new("clEnqueueFillBuffer", CL_COMMAND_FILL_BUFFER, queue, events).command(
            |queue| {
                let memory = Memory::of_context(buffer, &queue.context)?;
                transfer::fill(
                    memory.buffer()?.span(offset, size)?,
                    offset,
                    pattern,
                    pattern_size,
                )
            },
        )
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
        Enqueue::new("clEnqueueMapBuffer", CL_COMMAND_MAP_BUFFER, queue, events)
            .blocking(blocking)
            .mapping(code, |queue| {
                let memory = Memory::for_host(buffer, &queue.context, flags)?;
                let buffer = memory.buffer()?;
                require(size > 0, CL_INVALID_VALUE, "a mapping cannot be empty")?;
                Ok((buffer.clone(), buffer.map(offset, size)?))
            })
    }
}
