//! OpenCL's result codes in words.

use std::ffi::{CStr, c_char};
use std::ptr::null;

use opencl_sys::*;

struct Wording {
    code: cl_int,
    /// Ends in a NUL.
    name: &'static str,
    explanation: &'static CStr,
}

macro_rules! wordings {
    ($($code:ident: $explanation:literal,)+) => {
        &[$(Wording { code: $code, name: concat!(stringify!($code), "\0"), explanation: $explanation }),+]
    };
}

const WORDINGS: &[Wording] = wordings! {
    CL_SUCCESS: c"the call succeeded",
    CL_DEVICE_NOT_FOUND: c"no device is of the type asked for",
    CL_DEVICE_NOT_AVAILABLE: c"the device cannot be used now",
    CL_COMPILER_NOT_AVAILABLE: c"there is no compiler",
    CL_MEM_OBJECT_ALLOCATION_FAILURE: c"there is no memory for the buffer or image",
    CL_OUT_OF_RESOURCES: c"the device lacks the resources",
    CL_OUT_OF_HOST_MEMORY: c"the host is out of memory",
    CL_PROFILING_INFO_NOT_AVAILABLE: c"the event has no timestamps",
    CL_MEM_COPY_OVERLAP: c"the copy's source and destination overlap",
    CL_IMAGE_FORMAT_MISMATCH: c"the images have different formats",
    CL_IMAGE_FORMAT_NOT_SUPPORTED: c"the device lacks this image format",
    CL_BUILD_PROGRAM_FAILURE: c"the program did not build; its log says why",
    CL_MAP_FAILURE: c"the region could not be mapped",
    CL_MISALIGNED_SUB_BUFFER_OFFSET: c"the sub-buffer's origin is not aligned",
    CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST: c"an event that was waited for failed",
    CL_COMPILE_PROGRAM_FAILURE: c"the program did not compile; its log says why",
    CL_LINKER_NOT_AVAILABLE: c"there is no linker",
    CL_LINK_PROGRAM_FAILURE: c"the programs did not link; the log says why",
    CL_DEVICE_PARTITION_FAILED: c"the device cannot be divided in this way",
    CL_KERNEL_ARG_INFO_NOT_AVAILABLE: c"the program does not record its arguments' declarations",
    CL_INVALID_VALUE: c"an argument has a value that is not allowed",
    CL_INVALID_DEVICE_TYPE: c"the device type is unknown",
    CL_INVALID_PLATFORM: c"the handle is not a platform",
    CL_INVALID_DEVICE: c"the handle is not a device that can be used here",
    CL_INVALID_CONTEXT: c"the handle is not a live context, or objects are of different ones",
    CL_INVALID_QUEUE_PROPERTIES: c"the device has no queues with these properties",
    CL_INVALID_COMMAND_QUEUE: c"the handle is not a live command queue",
    CL_INVALID_HOST_PTR: c"the host pointer does not go with the flags",
    CL_INVALID_MEM_OBJECT: c"the handle is not a live memory object of the right kind",
    CL_INVALID_IMAGE_FORMAT_DESCRIPTOR: c"the image format is missing or unknown",
    CL_INVALID_IMAGE_SIZE: c"the image's size is out of range",
    CL_INVALID_SAMPLER: c"the handle is not a live sampler",
    CL_INVALID_BINARY: c"the bytes are not a program binary for this device",
    CL_INVALID_BUILD_OPTIONS: c"a build option is unknown or malformed",
    CL_INVALID_PROGRAM: c"the handle is not a live program",
    CL_INVALID_PROGRAM_EXECUTABLE: c"the program has not been built",
    CL_INVALID_KERNEL_NAME: c"the program has no kernel of this name",
    CL_INVALID_KERNEL_DEFINITION: c"the kernel differs between devices",
    CL_INVALID_KERNEL: c"the handle is not a live kernel",
    CL_INVALID_ARG_INDEX: c"the kernel has no argument with this index",
    CL_INVALID_ARG_VALUE: c"the value does not suit the kernel's argument",
    CL_INVALID_ARG_SIZE: c"the size is not that of the kernel's argument",
    CL_INVALID_KERNEL_ARGS: c"one of the kernel's arguments is not set",
    CL_INVALID_WORK_DIMENSION: c"a range has one to three dimensions",
    CL_INVALID_WORK_GROUP_SIZE: c"the local size does not suit the range or the kernel",
    CL_INVALID_WORK_ITEM_SIZE: c"a side of the local size is too long",
    CL_INVALID_GLOBAL_OFFSET: c"the global offset takes the range too far",
    CL_INVALID_EVENT_WAIT_LIST: c"the wait list is malformed, or holds something that is no event",
    CL_INVALID_EVENT: c"the handle is not a live event of the right kind",
    CL_INVALID_OPERATION: c"the call is not allowed in this state, or on this device",
    CL_INVALID_GL_OBJECT: c"the OpenGL object cannot be shared",
    CL_INVALID_BUFFER_SIZE: c"the buffer is empty or too large",
    CL_INVALID_MIP_LEVEL: c"the image has no such mip level",
    CL_INVALID_GLOBAL_WORK_SIZE: c"the range has too many work-items",
    CL_INVALID_PROPERTY: c"a property is unknown, repeated or has a bad value",
    CL_INVALID_IMAGE_DESCRIPTOR: c"the image's description is missing or inconsistent",
    CL_INVALID_COMPILER_OPTIONS: c"a compiler option is unknown or malformed",
    CL_INVALID_LINKER_OPTIONS: c"a linker option is unknown or malformed",
    CL_INVALID_DEVICE_PARTITION_COUNT: c"the counts do not fit the device's compute units",
    CL_INVALID_PIPE_SIZE: c"the pipe's size is out of range",
    CL_INVALID_DEVICE_QUEUE: c"the handle is not an on-device queue",
    CL_INVALID_SPEC_ID: c"the program has no specialisation constant with this id",
    CL_MAX_SIZE_RESTRICTION_EXCEEDED: c"the argument is larger than the kernel declares",
    CL_PLATFORM_NOT_FOUND_KHR: c"the loader found no OpenCL driver",
    CL_INVALID_COMMAND_BUFFER_KHR: c"the handle is not a live command buffer",
    CL_INVALID_SYNC_POINT_WAIT_LIST_KHR: c"the list is malformed, or holds something that is no sync point",
};

fn wording(code: cl_int) -> Option<&'static Wording> {
    WORDINGS.iter().find(|wording| wording.code == code)
}

/// The name of an OpenCL code, such as "CL_INVALID_VALUE", or null for an unknown one.
#[unsafe(no_mangle)]
pub extern "C" fn ursaClResultName(code: i32) -> *const c_char {
    wording(code).map_or(null(), |wording| wording.name.as_ptr().cast())
}

/// What an OpenCL code means, as a phrase, or null for an unknown one.
#[unsafe(no_mangle)]
pub extern "C" fn ursaClResultExplanation(code: i32) -> *const c_char {
    wording(code).map_or(null(), |wording| wording.explanation.as_ptr())
}
