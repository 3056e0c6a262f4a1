//! `cl_khr_command_buffer`: commands that are recorded once and enqueued many times.

pub mod record;

use std::ffi::c_void;
use std::sync::Arc;

use opencl_sys::*;
use ursa_os::Mutex;
use ursa_runtime::{self as runtime, Recorded};

use super::enqueue::Enqueue;
use super::error::{Error, Result, create, require, status};
use super::lists::{Properties, optional, required};
use super::{Info, Queue};
use crate::boundary::{Function, Object, Ref};

pub struct CommandBuffer {
    /// Gives its context and device, and is where it runs unless another is named.
    queue: Ref<Queue>,
    properties: Properties,
    inner: Mutex<runtime::CommandBuffer<Recorded>>,
}

fn only_queue(queues: &[cl_command_queue]) -> Result<Ref<Queue>> {
    match *queues {
        [queue] => Ok(Queue::get(queue)?),
        _ => Err(Error::invalid_value("a command buffer has one queue")),
    }
}

impl CommandBuffer {
    /// The queue that a submission names, or else its own.
    fn queue_from(&self, queues: &[cl_command_queue]) -> Result<Ref<Queue>> {
        if queues.is_empty() {
            return Ok(self.queue.clone());
        }
        let queue = only_queue(queues)?;
        self.queue.context.check_same(&queue.context, "the queue")?;
        require(
            Arc::ptr_eq(queue.inner.device(), self.queue.inner.device()),
            CL_INVALID_DEVICE,
            "the queue is of another device than the command buffer",
        )?;
        Ok(queue)
    }
}

/// Each flag belongs to a further extension.
fn check_flags(flags: cl_command_buffer_flags_khr) -> Result {
    const KNOWN: cl_command_buffer_flags_khr = CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR
        | CL_COMMAND_BUFFER_MUTABLE_KHR
        | CL_COMMAND_BUFFER_DEVICE_SIDE_SYNC_KHR;
    require(
        flags & !KNOWN == 0,
        CL_INVALID_VALUE,
        "the flags have an unknown bit",
    )?;
    require(
        flags == 0,
        CL_INVALID_PROPERTY,
        "the device has neither mutable command buffers nor those of several queues",
    )
}

pub unsafe extern "C" fn clCreateCommandBufferKHR(
    count: cl_uint,
    queues: *const cl_command_queue,
    properties: *const cl_command_buffer_properties_khr,
    code: *mut cl_int,
) -> cl_command_buffer_khr {
    const FLAGS: cl_uint = CL_COMMAND_BUFFER_FLAGS_KHR as cl_uint;
    // SAFETY: the caller's promise.
    unsafe {
        create(code, || {
            let queue = only_queue(required("queues", queues, count)?)?;
            let properties = Properties::read(properties, &[FLAGS], CL_INVALID_VALUE)?;
            check_flags(properties.get(FLAGS).unwrap_or(0))?;
            Ok(CommandBuffer {
                queue,
                properties,
                inner: Mutex::default(),
            }
            .into_handle())
        })
    }
}

pub extern "C" fn clFinalizeCommandBufferKHR(buffer: cl_command_buffer_khr) -> cl_int {
    status(|| Ok(CommandBuffer::get(buffer)?.inner.lock().finalise()?))
}

pub unsafe extern "C" fn clEnqueueCommandBufferKHR(
    count: cl_uint,
    queues: *mut cl_command_queue,
    buffer: cl_command_buffer_khr,
    wait_count: cl_uint,
    wait_list: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    let events = (wait_count, wait_list, event);
    status(|| {
        let buffer = CommandBuffer::get(buffer)?;
        // SAFETY: the caller's promise.
        let queue = buffer.queue_from(unsafe { optional("queues", queues, count) }?)?;
        // SAFETY: the caller's promise.
        let call = unsafe { Enqueue::new(CL_COMMAND_COMMAND_BUFFER_KHR, queue.handle(), events) };
        call.on(
            queue,
            Function("clEnqueueCommandBufferKHR"),
            |queue, waits| {
                let submission = buffer.inner.lock().submit(&queue.inner, waits)?;
                Ok((submission.last, Some(submission.first)))
            },
        )
    })
}

pub unsafe extern "C" fn clGetCommandBufferInfoKHR(
    buffer: cl_command_buffer_khr,
    name: cl_command_buffer_info_khr,
    size: usize,
    value: *mut c_void,
    size_out: *mut usize,
) -> cl_int {
    // SAFETY: the caller's promise.
    let info = unsafe { Info::new(size, value, size_out) };
    status(|| {
        let buffer = CommandBuffer::get(buffer)?;
        match name {
            CL_COMMAND_BUFFER_NUM_QUEUES_KHR => info.value::<cl_uint>(1),
            CL_COMMAND_BUFFER_QUEUES_KHR => info.value(buffer.queue.handle()),
            CL_COMMAND_BUFFER_CONTEXT_KHR => info.value(buffer.queue.context.handle()),
            CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR => info.value(buffer.reference_count()),
            CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR => info.slice(buffer.properties.as_given()),
            CL_COMMAND_BUFFER_STATE_KHR => info.value(match buffer.inner.lock().is_final() {
                true => CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR,
                false => CL_COMMAND_BUFFER_STATE_RECORDING_KHR,
            }),
            _ => Err(Error::unknown_query(name)),
        }
    })
}
