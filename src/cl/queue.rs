//! Command queues.

use std::ffi::c_void;
use std::sync::Arc;

use opencl_sys::*;
use ursa_runtime::{self as runtime, QueueOptions};

use super::error::{Error, Result, create, require, status};
use super::lists::Properties;
use super::{Context, Device, Info};
use crate::boundary::{Object, Ref};

pub const HOST_PROPERTIES: cl_command_queue_properties =
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

pub struct Queue {
    pub inner: Arc<runtime::Queue>,
    pub context: Ref<Context>,
    pub device: Ref<Device>,
    pub profiling: bool,
    pub properties: Properties,
}

impl Queue {
    fn create(
        context: Ref<Context>,
        device: cl_device_id,
        flags: cl_command_queue_properties,
        properties: Properties,
    ) -> Result<cl_command_queue> {
        let device = Device::get(device)?;
        let out_of_order = flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0;
        let inner =
            runtime::Queue::new(&context.inner, &device.inner, QueueOptions { out_of_order })?;
        let known = HOST_PROPERTIES | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT;
        require(
            flags & !known == 0,
            CL_INVALID_VALUE,
            "the properties have an unknown bit",
        )?;
        let on_host = flags & !HOST_PROPERTIES == 0;
        require(
            on_host,
            CL_INVALID_QUEUE_PROPERTIES,
            "the device has no on-device queues",
        )?;
        let is_sized = properties.get(CL_QUEUE_SIZE).is_some();
        require(
            !is_sized,
            CL_INVALID_VALUE,
            "only an on-device queue has a size",
        )?;
        let profiling = flags & CL_QUEUE_PROFILING_ENABLE != 0;
        Ok(Self {
            inner,
            context,
            device,
            profiling,
            properties,
        }
        .into_handle())
    }

    fn flags(&self) -> cl_command_queue_properties {
        let out_of_order = self.inner.options().out_of_order;
        (u64::from(out_of_order) * CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
            | (u64::from(self.profiling) * CL_QUEUE_PROFILING_ENABLE)
    }
}

pub unsafe extern "C" fn clCreateCommandQueue(
    context: cl_context,
    device: cl_device_id,
    flags: cl_command_queue_properties,
    code: *mut cl_int,
) -> cl_command_queue {
    let new = || Queue::create(Context::get(context)?, device, flags, Properties::default());
    // SAFETY: the caller's promise.
    unsafe { create(code, new) }
}

pub unsafe extern "C" fn clCreateCommandQueueWithProperties(
    context: cl_context,
    device: cl_device_id,
    properties: *const cl_queue_properties,
    code: *mut cl_int,
) -> cl_command_queue {
    // SAFETY: the caller's promise.
    unsafe {
        create(code, || {
            let context = Context::get(context)?;
            let known = [CL_QUEUE_PROPERTIES, CL_QUEUE_SIZE];
            let properties = Properties::read(properties, &known, CL_INVALID_VALUE)?;
            let flags = properties.get(CL_QUEUE_PROPERTIES).unwrap_or(0);
            Queue::create(context, device, flags, properties)
        })
    }
}

pub unsafe extern "C" fn clGetCommandQueueInfo(
    queue: cl_command_queue,
    name: cl_command_queue_info,
    size: usize,
    value: *mut c_void,
    size_out: *mut usize,
) -> cl_int {
    // SAFETY: the caller's promise.
    let info = unsafe { Info::new(size, value, size_out) };
    status(|| {
        let queue = Queue::get(queue)?;
        match name {
            CL_QUEUE_CONTEXT => info.value(queue.context.handle()),
            CL_QUEUE_DEVICE => info.value(queue.device.handle()),
            CL_QUEUE_REFERENCE_COUNT => info.value(queue.reference_count()),
            CL_QUEUE_PROPERTIES => info.value(queue.flags()),
            CL_QUEUE_PROPERTIES_ARRAY => info.slice(queue.properties.as_given()),
            CL_QUEUE_DEVICE_DEFAULT => info.value(cl_command_queue::default()),
            CL_QUEUE_SIZE => Err(Error::new(
                CL_INVALID_COMMAND_QUEUE,
                "a host queue has no size",
            )),
            _ => Err(Error::unknown_query(name)),
        }
    })
}

/// Commands start without it.
pub extern "C" fn clFlush(queue: cl_command_queue) -> cl_int {
    status(|| Ok(Queue::get(queue).map(drop)?))
}

pub extern "C" fn clFinish(queue: cl_command_queue) -> cl_int {
    status(|| Ok(Queue::get(queue)?.inner.finish()?))
}
