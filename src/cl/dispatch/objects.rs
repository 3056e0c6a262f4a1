//! The types that applications hold by handle.

use std::ffi::c_void;

use opencl_sys::*;

use super::TABLE;
use crate::boundary::{Object, object};
use crate::cl::command_buffer::CommandBuffer;
use crate::cl::error::status;
use crate::cl::{Context, Device, Event, Kernel, Memory, Platform, Program, Queue, Sampler};

/// Also writes the retain and release calls of those that have no rules of their own for that.
macro_rules! objects {
    ($($type:ident: $name:literal, $invalid:ident $(, $retain:ident, $release:ident)?;)*) => {$(
        object!($type, $name, c_void, $invalid: cl_int, std::ptr::from_ref(&TABLE).cast());
        $(
            pub extern "C" fn $retain(handle: *mut c_void) -> cl_int {
                status(|| Ok($type::retain(handle)?))
            }

            pub extern "C" fn $release(handle: *mut c_void) -> cl_int {
                status(|| Ok($type::release(handle).map(drop)?))
            }
        )?
    )*};
}

objects! {
    CommandBuffer: "command buffer", CL_INVALID_COMMAND_BUFFER_KHR,
        clRetainCommandBufferKHR, clReleaseCommandBufferKHR;
    Context: "context", CL_INVALID_CONTEXT, clRetainContext, clReleaseContext;
    Device: "device", CL_INVALID_DEVICE;
    Event: "event", CL_INVALID_EVENT;
    Kernel: "kernel", CL_INVALID_KERNEL, clRetainKernel, clReleaseKernel;
    Memory: "memory object", CL_INVALID_MEM_OBJECT, clRetainMemObject, clReleaseMemObject;
    Platform: "platform", CL_INVALID_PLATFORM;
    Program: "program", CL_INVALID_PROGRAM, clRetainProgram, clReleaseProgram;
    Queue: "command queue", CL_INVALID_COMMAND_QUEUE, clRetainCommandQueue, clReleaseCommandQueue;
    Sampler: "sampler", CL_INVALID_SAMPLER, clRetainSampler, clReleaseSampler;
}
