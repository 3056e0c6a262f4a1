//! The commands that a command buffer can record. Each is checked as its `clEnqueue*` twin is.

use std::ffi::c_void;

use opencl_sys::*;
use ursa_runtime::{self as runtime, Command, Recorded};

use super::CommandBuffer;
use crate::boundary::{Function, Object, read_range};
use crate::cl::error::{Result, require, status_of, store};
use crate::cl::lists::{Properties, optional};
use crate::cl::transfer::{self, rect};
use crate::cl::{Kernel, Queue, buffer_commands, image_commands};

/// The parameters that every recording call begins with.
type Leading = (
    cl_command_buffer_khr,
    cl_command_queue,
    *const cl_properties,
);
/// Those that it ends with: the sync points to wait for, and places for its own and for a handle.
type Trailing = (
    cl_uint,
    *const cl_sync_point_khr,
    *mut cl_sync_point_khr,
    *mut *mut c_void,
);

/// Appends what `prepare` makes. That is written in the entry point, and so tells its name.
///
/// # Safety
/// The parameters are as the recording calls take them.
unsafe fn record<C: Into<Recorded>>(
    (buffer, queue, properties): Leading,
    (wait_count, wait_list, point, handle): Trailing,
    prepare: impl FnOnce(&Queue) -> Result<C>,
) -> cl_int {
    const BAD_WAIT_LIST: cl_int = CL_INVALID_SYNC_POINT_WAIT_LIST_KHR;
    status_of(Function::around(&prepare), || {
        let buffer = CommandBuffer::get(buffer)?;
        require(
            queue.is_null(),
            CL_INVALID_COMMAND_QUEUE,
            "command_queue must be null, as a command buffer has one queue",
        )?;
        // SAFETY: the caller's promise.
        unsafe { Properties::read(properties, &[], CL_INVALID_VALUE) }?;
        require(
            handle.is_null(),
            CL_INVALID_VALUE,
            "mutable_handle must be null, as commands cannot be changed",
        )?;
        // SAFETY: the caller's promise.
        let waits = unsafe { optional("sync_point_wait_list", wait_list, wait_count) };
        let waits = waits.map_err(|error| error.with_code(BAD_WAIT_LIST))?;
        let step = prepare(&buffer.queue)?.into();
        let mut inner = buffer.inner.lock();
        require(
            inner.has_sync_points(waits),
            BAD_WAIT_LIST,
            "a sync point names no command of this command buffer",
        )?;
        let own = inner.append(step)?;
        // SAFETY: the caller's promise.
        unsafe { store(point, own) };
        Ok(())
    })
}

/// Commands run in the order of recording, so it has nothing to do.
pub unsafe extern "C" fn clCommandBarrierWithWaitListKHR(
    buffer: cl_command_buffer_khr,
    queue: cl_command_queue,
    properties: *const cl_properties,

    wait_count: cl_uint,
    wait_list: *const cl_sync_point_khr,
    point: *mut cl_sync_point_khr,
    handle: *mut *mut c_void,
) -> cl_int {
    let trailing = (wait_count, wait_list, point, handle);
    // SAFETY: the caller's promise.
    unsafe {
        record((buffer, queue, properties), trailing, |_| {
            Ok(Command::nothing())
        })
    }
}

pub unsafe extern "C" fn clCommandCopyBufferKHR(
    buffer: cl_command_buffer_khr,
    queue: cl_command_queue,
    properties: *const cl_properties,
    source: cl_mem,
    target: cl_mem,
    source_offset: usize,
    target_offset: usize,
    size: usize,
    wait_count: cl_uint,
    wait_list: *const cl_sync_point_khr,
    point: *mut cl_sync_point_khr,
    handle: *mut *mut c_void,
) -> cl_int {
    let trailing = (wait_count, wait_list, point, handle);
    // SAFETY: the caller's promise.
    unsafe {
        record((buffer, queue, properties), trailing, |queue| {
            buffer_commands::copy(
                queue,
                (target, target_offset),
                (source, source_offset),
                size,
            )
        })
    }
}

pub unsafe extern "C" fn clCommandCopyBufferRectKHR(
    buffer: cl_command_buffer_khr,
    queue: cl_command_queue,
    properties: *const cl_properties,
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
    wait_list: *const cl_sync_point_khr,
    point: *mut cl_sync_point_khr,
    handle: *mut *mut c_void,
) -> cl_int {
    let trailing = (wait_count, wait_list, point, handle);
    // SAFETY: the caller's promise.
    unsafe {
        record((buffer, queue, properties), trailing, |queue| {
            let from = rect(source_origin, source_row_pitch, source_slice_pitch)?;
            let to = rect(target_origin, target_row_pitch, target_slice_pitch)?;
            buffer_commands::copy_rect(queue, (target, to), (source, from), region)
        })
    }
}

pub unsafe extern "C" fn clCommandCopyBufferToImageKHR(
    buffer: cl_command_buffer_khr,
    queue: cl_command_queue,
    properties: *const cl_properties,
    source: cl_mem,
    image: cl_mem,
    offset: usize,
    origin: *const usize,
    region: *const usize,
    wait_count: cl_uint,
    wait_list: *const cl_sync_point_khr,
    point: *mut cl_sync_point_khr,
    handle: *mut *mut c_void,
) -> cl_int {
    let trailing = (wait_count, wait_list, point, handle);
    // SAFETY: the caller's promise.
    unsafe {
        record((buffer, queue, properties), trailing, |queue| {
            image_commands::copy_from_buffer(queue, (image, origin), (source, offset), region)
        })
    }
}

pub unsafe extern "C" fn clCommandCopyImageKHR(
    buffer: cl_command_buffer_khr,
    queue: cl_command_queue,
    properties: *const cl_properties,
    source: cl_mem,
    target: cl_mem,
    source_origin: *const usize,
    target_origin: *const usize,
    region: *const usize,
    wait_count: cl_uint,
    wait_list: *const cl_sync_point_khr,
    point: *mut cl_sync_point_khr,
    handle: *mut *mut c_void,
) -> cl_int {
    let trailing = (wait_count, wait_list, point, handle);
    // SAFETY: the caller's promise.
    unsafe {
        record((buffer, queue, properties), trailing, |queue| {
            image_commands::copy(
                queue,
                (target, target_origin),
                (source, source_origin),
                region,
            )
        })
    }
}

pub unsafe extern "C" fn clCommandCopyImageToBufferKHR(
    buffer: cl_command_buffer_khr,
    queue: cl_command_queue,
    properties: *const cl_properties,
    image: cl_mem,
    target: cl_mem,
    origin: *const usize,
    region: *const usize,
    offset: usize,
    wait_count: cl_uint,
    wait_list: *const cl_sync_point_khr,
    point: *mut cl_sync_point_khr,
    handle: *mut *mut c_void,
) -> cl_int {
    let trailing = (wait_count, wait_list, point, handle);
    // SAFETY: the caller's promise.
    unsafe {
        record((buffer, queue, properties), trailing, |queue| {
            image_commands::copy_to_buffer(queue, (target, offset), (image, origin), region)
        })
    }
}

pub unsafe extern "C" fn clCommandFillBufferKHR(
    buffer: cl_command_buffer_khr,
    queue: cl_command_queue,
    properties: *const cl_properties,
    target: cl_mem,
    pattern: *const c_void,
    pattern_size: usize,
    offset: usize,
    size: usize,
    wait_count: cl_uint,
    wait_list: *const cl_sync_point_khr,
    point: *mut cl_sync_point_khr,
    handle: *mut *mut c_void,
) -> cl_int {
    let trailing = (wait_count, wait_list, point, handle);
    // SAFETY: the caller's promise.
    unsafe {
        record((buffer, queue, properties), trailing, |queue| {
            buffer_commands::fill(queue, (target, offset), size, pattern, pattern_size)
        })
    }
}

pub unsafe extern "C" fn clCommandFillImageKHR(
    buffer: cl_command_buffer_khr,
    queue: cl_command_queue,
    properties: *const cl_properties,
    image: cl_mem,
    color: *const c_void,
    origin: *const usize,
    region: *const usize,
    wait_count: cl_uint,
    wait_list: *const cl_sync_point_khr,
    point: *mut cl_sync_point_khr,
    handle: *mut *mut c_void,
) -> cl_int {
    let trailing = (wait_count, wait_list, point, handle);
    // SAFETY: the caller's promise.
    unsafe {
        record((buffer, queue, properties), trailing, |queue| {
            image_commands::fill(queue, (image, origin), region, color)
        })
    }
}

pub unsafe extern "C" fn clCommandSVMMemcpyKHR(
    buffer: cl_command_buffer_khr,
    queue: cl_command_queue,
    properties: *const cl_properties,
    target: *mut c_void,
    source: *const c_void,
    size: usize,
    wait_count: cl_uint,
    wait_list: *const cl_sync_point_khr,
    point: *mut cl_sync_point_khr,
    handle: *mut *mut c_void,
) -> cl_int {
    let trailing = (wait_count, wait_list, point, handle);
    // SAFETY: the caller's promise.
    unsafe {
        record((buffer, queue, properties), trailing, |_| {
            transfer::copy_at(target, source, size)
        })
    }
}

pub unsafe extern "C" fn clCommandSVMMemFillKHR(
    buffer: cl_command_buffer_khr,
    queue: cl_command_queue,
    properties: *const cl_properties,
    target: *mut c_void,
    pattern: *const c_void,
    pattern_size: usize,
    size: usize,
    wait_count: cl_uint,
    wait_list: *const cl_sync_point_khr,
    point: *mut cl_sync_point_khr,
    handle: *mut *mut c_void,
) -> cl_int {
    let trailing = (wait_count, wait_list, point, handle);
    // SAFETY: the caller's promise.
    unsafe {
        record((buffer, queue, properties), trailing, |_| {
            transfer::fill_at(target, size, pattern, pattern_size)
        })
    }
}

/// Records the kernel's present arguments.
pub unsafe extern "C" fn clCommandNDRangeKernelKHR(
    buffer: cl_command_buffer_khr,
    queue: cl_command_queue,
    properties: *const cl_properties,
    kernel: cl_kernel,
    dims: cl_uint,
    offset: *const usize,
    global: *const usize,
    local: *const usize,
    wait_count: cl_uint,
    wait_list: *const cl_sync_point_khr,
    point: *mut cl_sync_point_khr,
    handle: *mut *mut c_void,
) -> cl_int {
    let trailing = (wait_count, wait_list, point, handle);
    // SAFETY: the caller's promise.
    unsafe {
        record((buffer, queue, properties), trailing, |queue| {
            let kernel = Kernel::get(kernel)?;
            queue
                .context
                .check_same(&kernel.program.context, "the kernel")?;
            let range = read_range(dims, offset, global, local)?;
            let copy = runtime::Kernel::clone(&kernel.inner);
            Ok(Recorded::launch(copy, range, queue.inner.device())?)
        })
    }
}
