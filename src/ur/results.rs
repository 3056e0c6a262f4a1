//! Result codes in words.

use std::ffi::{CStr, CString, c_char};
use std::mem::MaybeUninit;
use std::ptr::null;

use strum::VariantArray;

use ursa_os::LazyLock;

use super::types::*;
use crate::boundary::last_cause;

/// The name of `result`, such as "UR_RESULT_ERROR_INVALID_VALUE", or null for an unknown code.
#[unsafe(no_mangle)]
pub extern "C" fn ursaResultName(result: MaybeUninit<ur_result_t>) -> *const c_char {
    static NAMES: LazyLock<Vec<(u32, CString)>> = LazyLock::new(|| {
        let name = |code| CString::new(format!("{code:?}")).unwrap_or_default();
        let codes = ur_result_t::VARIANTS.iter();
        codes.map(|code| (code.bits(), name(code))).collect()
    });
    let result = ur_result_t::raw(result);
    let found = NAMES.iter().find(|(code, _)| *code == result);
    found.map_or(null(), |(_, name)| name.as_ptr())
}

/// What `result` means, as a phrase, or null for an unknown code.
#[unsafe(no_mangle)]
pub extern "C" fn ursaResultExplanation(result: MaybeUninit<ur_result_t>) -> *const c_char {
    ur_result_t::decode(result).map_or(null(), |result| explanation(result).as_ptr())
}

/// The cause of the calling thread's latest failed call, if that call returned `code`, and
/// otherwise null. `code` is a `ur_result_t` or an OpenCL code. The text lasts until the thread's
/// next failure.
#[unsafe(no_mangle)]
pub extern "C" fn ursaGetLastError(code: i32) -> *const c_char {
    last_cause(code)
}

fn explanation(result: ur_result_t) -> &'static CStr {
    match result {
        UR_RESULT_SUCCESS => c"the call succeeded",
        UR_RESULT_ERROR_INVALID_OPERATION => c"the object's present state does not allow this call",
        UR_RESULT_ERROR_INVALID_QUEUE_PROPERTIES => c"the queue flags conflict or do not apply",
        UR_RESULT_ERROR_INVALID_QUEUE => c"the handle is not a usable queue",
        UR_RESULT_ERROR_INVALID_VALUE => c"an argument has a value that the call cannot take",
        UR_RESULT_ERROR_INVALID_CONTEXT => c"the context is not usable, or is the wrong one",
        UR_RESULT_ERROR_INVALID_PLATFORM => c"the handle is not a platform",
        UR_RESULT_ERROR_INVALID_BINARY => c"the bytes are not a program that the device can load",
        UR_RESULT_ERROR_INVALID_PROGRAM => c"the handle is not a usable program",
        UR_RESULT_ERROR_INVALID_SAMPLER => c"the handle is not a usable sampler",
        UR_RESULT_ERROR_INVALID_BUFFER_SIZE => c"the buffer would be empty or too large",
        UR_RESULT_ERROR_INVALID_MEM_OBJECT => c"this is not a usable buffer, image or allocation",
        UR_RESULT_ERROR_INVALID_EVENT => c"the handle is not a usable event",
        UR_RESULT_ERROR_INVALID_EVENT_WAIT_LIST => c"the wait list or its length is wrong",
        UR_RESULT_ERROR_MISALIGNED_SUB_BUFFER_OFFSET => c"the sub-buffer's start is not aligned",
        UR_RESULT_ERROR_INVALID_WORK_GROUP_SIZE => c"the local size suits neither range nor kernel",
        UR_RESULT_ERROR_COMPILER_NOT_AVAILABLE => c"there is no compiler for this program",
        UR_RESULT_ERROR_PROFILING_INFO_NOT_AVAILABLE => c"the event has no such time recorded",
        UR_RESULT_ERROR_DEVICE_NOT_FOUND => c"no device matches the request",
        UR_RESULT_ERROR_INVALID_DEVICE => c"the device is not usable, or is the wrong one",
        UR_RESULT_ERROR_DEVICE_LOST => c"the device has stopped responding",
        UR_RESULT_ERROR_DEVICE_REQUIRES_RESET => c"the device is unusable until it is reset",
        UR_RESULT_ERROR_DEVICE_IN_LOW_POWER_STATE => c"the device is asleep",
        UR_RESULT_ERROR_DEVICE_PARTITION_FAILED => c"the device cannot be split in this way",
        UR_RESULT_ERROR_INVALID_DEVICE_PARTITION_COUNT => c"the counts do not fit the device",
        UR_RESULT_ERROR_INVALID_WORK_ITEM_SIZE => c"one dimension of the local size is too large",
        UR_RESULT_ERROR_INVALID_WORK_DIMENSION => c"a range has one, two or three dimensions",
        UR_RESULT_ERROR_INVALID_KERNEL_ARGS => c"a kernel argument has not been set",
        UR_RESULT_ERROR_INVALID_KERNEL => c"the handle is not a usable kernel",
        UR_RESULT_ERROR_INVALID_KERNEL_NAME => c"the program has no kernel or function so named",
        UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX => c"the kernel has no such argument",
        UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE => c"the kernel argument has another size",
        UR_RESULT_ERROR_INVALID_KERNEL_ATTRIBUTE_VALUE => c"a kernel attribute is out of range",
        UR_RESULT_ERROR_INVALID_IMAGE_SIZE => c"the image would be empty or too large",
        UR_RESULT_ERROR_INVALID_IMAGE_FORMAT_DESCRIPTOR => c"the image's description is malformed",
        UR_RESULT_ERROR_MEM_OBJECT_ALLOCATION_FAILURE => c"no storage was left for the object",
        UR_RESULT_ERROR_INVALID_PROGRAM_EXECUTABLE => c"the program has not been built or linked",
        UR_RESULT_ERROR_UNINITIALIZED => c"the runtime has not been loaded and initialised",
        UR_RESULT_ERROR_OUT_OF_HOST_MEMORY => c"the host has run out of memory",
        UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY => c"the device has run out of memory",
        UR_RESULT_ERROR_OUT_OF_RESOURCES => c"the request exceeds one of the device's limits",
        UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE => c"the program did not build: see its build log",
        UR_RESULT_ERROR_PROGRAM_LINK_FAILURE => c"the programs did not link: see the build log",
        UR_RESULT_ERROR_UNSUPPORTED_VERSION => c"this version of the API is not served",
        UR_RESULT_ERROR_UNSUPPORTED_FEATURE => c"the device does not have this feature",
        UR_RESULT_ERROR_INVALID_ARGUMENT => c"an argument is not of the kind that the call needs",
        UR_RESULT_ERROR_INVALID_NULL_HANDLE => c"a required handle is null",
        UR_RESULT_ERROR_HANDLE_OBJECT_IN_USE => c"the object is still being used",
        UR_RESULT_ERROR_INVALID_NULL_POINTER => c"a required pointer is null",
        UR_RESULT_ERROR_INVALID_SIZE => c"a size, count or offset is out of range",
        UR_RESULT_ERROR_UNSUPPORTED_SIZE => c"the size is beyond what the device handles",
        UR_RESULT_ERROR_UNSUPPORTED_ALIGNMENT => c"the device cannot give this alignment",
        UR_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT => c"the object cannot be waited on",
        UR_RESULT_ERROR_INVALID_ENUMERATION => c"an enumerator or flag is not one of the API's",
        UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION => c"the query or option does not apply here",
        UR_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT => c"the device has no images of this format",
        UR_RESULT_ERROR_INVALID_NATIVE_BINARY => c"the machine code is for some other device",
        UR_RESULT_ERROR_INVALID_GLOBAL_NAME => c"the program has no variable so named",
        UR_RESULT_ERROR_FUNCTION_ADDRESS_NOT_AVAILABLE => c"the function exists but has no address",
        UR_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION => c"a dimension of the group is out of range",
        UR_RESULT_ERROR_INVALID_GLOBAL_WIDTH_DIMENSION => c"the global size is out of range",
        UR_RESULT_ERROR_PROGRAM_UNLINKED => c"the program still has unresolved imports",
        UR_RESULT_ERROR_OVERLAPPING_REGIONS => c"the copy's source and destination overlap",
        UR_RESULT_ERROR_INVALID_HOST_PTR => c"the host pointer and the memory flags disagree",
        UR_RESULT_ERROR_INVALID_USM_SIZE => c"the allocation would be empty or too large",
        UR_RESULT_ERROR_OBJECT_ALLOCATION_FAILURE => c"the object could not be made",
        UR_RESULT_ERROR_ADAPTER_SPECIFIC => c"the adapter failed for a reason of its own",
        UR_RESULT_ERROR_LAYER_NOT_PRESENT => c"the loader has no layer so named",
        UR_RESULT_ERROR_IN_EVENT_LIST_EXEC_STATUS => c"a command that was waited for has failed",
        UR_RESULT_ERROR_DEVICE_NOT_AVAILABLE => c"the device cannot take work at present",
        UR_RESULT_ERROR_INVALID_SPEC_ID => c"no specialisation constant has this id",
        UR_RESULT_ERROR_INVALID_COMMAND_BUFFER_EXP => c"the handle is not a usable command buffer",
        UR_RESULT_ERROR_INVALID_COMMAND_BUFFER_SYNC_POINT_EXP => {
            c"the sync point is not one of this command buffer's"
        }
        UR_RESULT_ERROR_INVALID_COMMAND_BUFFER_SYNC_POINT_WAIT_LIST_EXP => {
            c"the list of sync points and its length disagree"
        }
        UR_RESULT_ERROR_INVALID_COMMAND_BUFFER_COMMAND_HANDLE_EXP => {
            c"the handle is not a suitable command of this command buffer"
        }
        UR_RESULT_ERROR_UNKNOWN => c"something failed inside the runtime",
    }
}
