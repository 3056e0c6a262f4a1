//! Launching kernels, and the host's own functions.

use std::ffi::c_void;
use std::sync::Arc;

use opencl_sys::*;
use ursa_runtime::{self as runtime, Command, NdRange};

use super::enqueue::Enqueue;
use super::error::{Error, Result, require, status};
use super::lists::optional;
use super::{Kernel, Memory, Queue};
use crate::boundary::{Object, array, read_range, write_array};

#[inline]
fn launch(
    queue: &Queue,
    kernel: &Kernel,
    range: &NdRange,
    waits: &[runtime::Event],
) -> Result<runtime::Event> {
    queue
        .context
        .check_same(&kernel.program.context, "the kernel")?;
    // SAFETY: as on any device, the application answers for what its kernels do.
    Ok(unsafe { queue.inner.launch(&kernel.inner, [], range, waits) }?)
}

pub unsafe extern "C" fn clEnqueueNDRangeKernel(
    queue: cl_command_queue,
    kernel: cl_kernel,
    dims: cl_uint,
    offset: *const usize,
    global: *const usize,
    local: *const usize,
    wait_count: cl_uint,
    wait_list: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    let events = (wait_count, wait_list, event);
    // SAFETY: the caller's promise.
    unsafe {
        Enqueue::new(CL_COMMAND_NDRANGE_KERNEL, queue, events).submit(|queue, waits| {
            let kernel = Kernel::get(kernel)?;
            launch(
                queue,
                &kernel,
                &read_range(dims, offset, global, local)?,
                waits,
            )
        })
    }
}

/// Writes the local size that a launch without one would get.
///
/// # Safety
/// Each of the arrays is null or has `dims` entries.
unsafe fn suggest(
    queue: &Queue,
    kernel: &Kernel,
    dims: cl_uint,
    [offset, global]: [*const usize; 2],
    local: *mut usize,
) -> Result {
    queue
        .context
        .check_same(&kernel.program.context, "the kernel")?;
    // SAFETY: the caller's promise.
    let range = unsafe { read_range(dims, offset, global, std::ptr::null()) }?;
    require(
        !range.global.contains(&0),
        CL_INVALID_GLOBAL_WORK_SIZE,
        "global_work_size is null, or has a side of 0",
    )?;
    require(
        !local.is_null(),
        CL_INVALID_VALUE,
        "suggested_local_work_size is null",
    )?;
    let sides = kernel
        .inner
        .suggested_local_size(queue.inner.device(), &range)?;
    // SAFETY: the caller's promise.
    unsafe { write_array(local, dims as usize, sides.map(|side| side as usize)) };
    Ok(())
}

pub unsafe extern "C" fn clGetKernelSuggestedLocalWorkSizeKHR(
    queue: cl_command_queue,
    kernel: cl_kernel,
    dims: cl_uint,
    offset: *const usize,
    global: *const usize,
    local: *mut usize,
) -> cl_int {
    status(|| {
        let (queue, kernel) = (Queue::get(queue)?, Kernel::get(kernel)?);
        kernel.inner.check_arguments()?;
        // SAFETY: the caller's promise.
        unsafe { suggest(&queue, &kernel, dims, [offset, global], local) }
    })
}

/// The older call, for which the arguments need not be set.
pub unsafe extern "C" fn clGetKernelSuggestedLocalWorkSizeINTEL(
    queue: cl_command_queue,
    kernel: cl_kernel,
    dims: cl_uint,
    offset: *const usize,
    global: *const usize,
    local: *mut usize,
) -> cl_int {
    status(|| {
        let (queue, kernel) = (Queue::get(queue)?, Kernel::get(kernel)?);
        // SAFETY: the caller's promise.
        unsafe { suggest(&queue, &kernel, dims, [offset, global], local) }
    })
}

pub unsafe extern "C" fn clEnqueueTask(
    queue: cl_command_queue,
    kernel: cl_kernel,
    wait_count: cl_uint,
    wait_list: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    let events = (wait_count, wait_list, event);
    // SAFETY: the caller's promise.
    unsafe { Enqueue::new(CL_COMMAND_TASK, queue, events) }.submit(|queue, waits| {
        launch(
            queue,
            &*Kernel::get(kernel)?,
            &NdRange::new(&[1], Some(&[1])),
            waits,
        )
    })
}

pub unsafe extern "C" fn clEnqueueNativeKernel(
    queue: cl_command_queue,
    function: Option<unsafe extern "C" fn(*mut c_void)>,
    arguments: *mut c_void,
    size: usize,
    buffer_count: cl_uint,
    buffers: *const cl_mem,
    places: *mut *const c_void,
    wait_count: cl_uint,
    wait_list: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    let events = (wait_count, wait_list, event);
    // SAFETY: the caller's promise.
    unsafe {
        Enqueue::new(CL_COMMAND_NATIVE_KERNEL, queue, events).command(|queue| {
            let function = function.ok_or_else(|| Error::null("user_func"))?;
            require(
                arguments.is_null() == (size == 0),
                CL_INVALID_VALUE,
                "args and cb_args disagree",
            )?;
            let mut call = NativeCall::new(array(arguments.cast(), size).unwrap_or_default());
            let places = optional("args_mem_loc", places, buffer_count)?;
            for (&buffer, place) in optional("mem_list", buffers, buffer_count)?
                .iter()
                .zip(places)
            {
                let buffer = Memory::of_context(buffer, &queue.context)?;
                call.bind(
                    place.addr().wrapping_sub(arguments.addr()),
                    buffer.buffer()?,
                )?;
            }
            Ok(Command::host_task(move || call.run(function)))
        })
    }
}

/// A copy of a native kernel's arguments, and the buffers that it points into.
struct NativeCall {
    arguments: Vec<u8>,
    buffers: Vec<Arc<runtime::Buffer>>,
}

impl NativeCall {
    fn new(arguments: &[u8]) -> Self {
        Self {
            arguments: arguments.to_vec(),
            buffers: Vec::new(),
        }
    }

    fn bind(&mut self, offset: usize, buffer: &Arc<runtime::Buffer>) -> Result {
        let place = self
            .arguments
            .get_mut(offset..)
            .and_then(<[u8]>::first_chunk_mut);
        let place =
            place.ok_or_else(|| Error::invalid_value("args_mem_loc points outside args"))?;
        *place = buffer.address().expose_provenance().to_ne_bytes();
        self.buffers.push(buffer.clone());
        Ok(())
    }

    /// # Safety
    /// `function` takes these arguments.
    unsafe fn run(mut self, function: unsafe extern "C" fn(*mut c_void)) {
        // The bytes come from `malloc`, so they are aligned for any C type.
        let first = (!self.arguments.is_empty()).then_some(self.arguments.as_mut_ptr());
        // SAFETY: the caller's promise.
        unsafe { function(first.unwrap_or_default().cast()) }
    }
}
