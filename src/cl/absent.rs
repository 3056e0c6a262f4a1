//! Calls for features that the device reports absent. Loaders jump through any slot of the table
//! without looking, so each has an answer.

use std::ffi::{c_char, c_void};

use opencl_sys::*;

use super::context::Callback;
use super::error::{Error, Result, create, status, status_of, store};
use super::program::chosen_devices;
use super::{Context, Memory, Program, Queue};
use crate::boundary::{Function, Object};

fn absent<T>(feature: &str) -> Result<T> {
    Err(Error::new(
        CL_INVALID_OPERATION,
        format!("the device has no {feature}"),
    ))
}

pub unsafe extern "C" fn clCreatePipe(
    context: cl_context,
    _: cl_mem_flags,
    _: cl_uint,
    _: cl_uint,
    _: *const cl_pipe_properties,
    code: *mut cl_int,
) -> cl_mem {
    let new = || {
        Context::get(context)
            .map_err(Error::from)
            .and(absent("pipes"))
    };
    // SAFETY: the caller's promise.
    unsafe { create(code, new) }
}

pub extern "C" fn clGetPipeInfo(
    pipe: cl_mem,
    _: cl_pipe_info,
    _: usize,
    _: *mut c_void,
    _: *mut usize,
) -> cl_int {
    status(|| {
        Memory::get(pipe)?;
        Err(Error::new(
            CL_INVALID_MEM_OBJECT,
            "the memory object is not a pipe",
        ))
    })
}

pub extern "C" fn clSetDefaultDeviceCommandQueue(
    context: cl_context,
    _: cl_device_id,
    _: cl_command_queue,
) -> cl_int {
    status(|| {
        Context::get(context)?;
        absent("on-device queues")
    })
}

pub extern "C" fn clSetCommandQueueProperty(
    queue: cl_command_queue,
    _: cl_command_queue_properties,
    _: cl_bool,
    _: *mut cl_command_queue_properties,
) -> cl_int {
    status(|| {
        Queue::get(queue)?;
        absent("way to change a queue's properties, which OpenCL 1.1 withdrew")
    })
}

pub extern "C" fn clSetProgramReleaseCallback(
    program: cl_program,
    _: Option<Callback>,
    _: *mut c_void,
) -> cl_int {
    status(|| {
        Program::get(program)?;
        absent("destructors for program-scope variables")
    })
}

pub unsafe extern "C" fn clCreateProgramWithBuiltInKernels(
    context: cl_context,
    count: cl_uint,
    devices: *const cl_device_id,
    _: *const c_char,
    code: *mut cl_int,
) -> cl_program {
    // SAFETY: the caller's promise.
    unsafe {
        create(code, || {
            chosen_devices(&*Context::get(context)?, devices, count)?;
            Err(Error::invalid_value("the device has no built-in kernels"))
        })
    }
}

fn refuse_extension() -> cl_int {
    status_of(Function("an extension's function"), || {
        absent("such extension")
    })
}

/// Writes a stand-in for each extension's call that has so many parameters, of whatever types.
macro_rules! stand_in {
    ($name:ident($($type:ident),+)) => {
        pub extern "C" fn $name<$($type),+>($(_: $type),+) -> cl_int {
            refuse_extension()
        }
    };
    ($name:ident($($type:ident),+; code)) => {
        pub unsafe extern "C" fn $name<$($type),+>($(_: $type,)+ code: *mut cl_int) -> *mut c_void {
            // SAFETY: the caller's promise.
            unsafe { store(code, refuse_extension()) };
            std::ptr::null_mut()
        }
    };
}

stand_in!(refuse_3(A, B, C));
stand_in!(refuse_5(A, B, C, D, E));
stand_in!(refuse_6(A, B, C, D, E, F));
stand_in!(create_none_3(A, B; code));
stand_in!(create_none_4(A, B, C; code));
stand_in!(create_none_6(A, B, C, D, E; code));
