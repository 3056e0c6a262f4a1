//! Descriptors in general, the loader, adapters and platforms.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

use strum::FromRepr;

/// The tag that starts every descriptor. Ursa reads it only along `pNext` chains and in image
/// descriptors.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_structure_type_t {
    UR_STRUCTURE_TYPE_CONTEXT_PROPERTIES = 0,
    UR_STRUCTURE_TYPE_IMAGE_DESC = 1,
    UR_STRUCTURE_TYPE_BUFFER_PROPERTIES = 2,
    UR_STRUCTURE_TYPE_BUFFER_REGION = 3,
    UR_STRUCTURE_TYPE_BUFFER_CHANNEL_PROPERTIES = 4,
    UR_STRUCTURE_TYPE_BUFFER_ALLOC_LOCATION_PROPERTIES = 5,
    UR_STRUCTURE_TYPE_PROGRAM_PROPERTIES = 6,
    UR_STRUCTURE_TYPE_USM_DESC = 7,
    UR_STRUCTURE_TYPE_USM_HOST_DESC = 8,
    UR_STRUCTURE_TYPE_USM_DEVICE_DESC = 9,
    UR_STRUCTURE_TYPE_USM_POOL_DESC = 10,
    UR_STRUCTURE_TYPE_USM_POOL_LIMITS_DESC = 11,
    UR_STRUCTURE_TYPE_DEVICE_BINARY = 12,
    UR_STRUCTURE_TYPE_SAMPLER_DESC = 13,
    UR_STRUCTURE_TYPE_QUEUE_PROPERTIES = 14,
    UR_STRUCTURE_TYPE_QUEUE_INDEX_PROPERTIES = 15,
    UR_STRUCTURE_TYPE_CONTEXT_NATIVE_PROPERTIES = 16,
    UR_STRUCTURE_TYPE_KERNEL_NATIVE_PROPERTIES = 17,
    UR_STRUCTURE_TYPE_QUEUE_NATIVE_PROPERTIES = 18,
    UR_STRUCTURE_TYPE_MEM_NATIVE_PROPERTIES = 19,
    UR_STRUCTURE_TYPE_EVENT_NATIVE_PROPERTIES = 20,
    UR_STRUCTURE_TYPE_PLATFORM_NATIVE_PROPERTIES = 21,
    UR_STRUCTURE_TYPE_DEVICE_NATIVE_PROPERTIES = 22,
    UR_STRUCTURE_TYPE_PROGRAM_NATIVE_PROPERTIES = 23,
    UR_STRUCTURE_TYPE_SAMPLER_NATIVE_PROPERTIES = 24,
    UR_STRUCTURE_TYPE_QUEUE_NATIVE_DESC = 25,
    UR_STRUCTURE_TYPE_DEVICE_PARTITION_PROPERTIES = 26,
    UR_STRUCTURE_TYPE_KERNEL_ARG_MEM_OBJ_PROPERTIES = 27,
    UR_STRUCTURE_TYPE_KERNEL_ARG_POINTER_PROPERTIES = 29,
    UR_STRUCTURE_TYPE_KERNEL_ARG_SAMPLER_PROPERTIES = 30,
    UR_STRUCTURE_TYPE_KERNEL_EXEC_INFO_PROPERTIES = 31,
    UR_STRUCTURE_TYPE_KERNEL_ARG_VALUE_PROPERTIES = 32,
    UR_STRUCTURE_TYPE_KERNEL_ARG_LOCAL_PROPERTIES = 33,
    UR_STRUCTURE_TYPE_USM_ALLOC_LOCATION_DESC = 35,
    UR_STRUCTURE_TYPE_USM_POOL_BUFFER_DESC = 36,
    UR_STRUCTURE_TYPE_PHYSICAL_MEM_PROPERTIES = 37,
    UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_DESC = 0x1000,
    UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_UPDATE_KERNEL_LAUNCH_DESC = 0x1001,
    UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_UPDATE_MEMOBJ_ARG_DESC = 0x1002,
    UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_UPDATE_POINTER_ARG_DESC = 0x1003,
    UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_UPDATE_VALUE_ARG_DESC = 0x1004,
    UR_STRUCTURE_TYPE_EXP_SAMPLER_MIP_PROPERTIES = 0x2000,
    UR_STRUCTURE_TYPE_EXP_EXTERNAL_MEM_DESC = 0x2001,
    UR_STRUCTURE_TYPE_EXP_EXTERNAL_SEMAPHORE_DESC = 0x2002,
    UR_STRUCTURE_TYPE_EXP_FILE_DESCRIPTOR = 0x2003,
    UR_STRUCTURE_TYPE_EXP_WIN32_HANDLE = 0x2004,
    UR_STRUCTURE_TYPE_EXP_SAMPLER_ADDR_MODES = 0x2005,
    UR_STRUCTURE_TYPE_EXP_SAMPLER_CUBEMAP_PROPERTIES = 0x2006,
    UR_STRUCTURE_TYPE_EXP_IMAGE_COPY_REGION = 0x2007,
    UR_STRUCTURE_TYPE_EXP_ASYNC_USM_ALLOC_PROPERTIES = 0x2050,
    UR_STRUCTURE_TYPE_EXP_ENQUEUE_NATIVE_COMMAND_PROPERTIES = 0x3000,
    UR_STRUCTURE_TYPE_EXP_ENQUEUE_EXT_PROPERTIES = 0x4000,
}

/// Zero is false.
pub type ur_bool_t = u8;

/// The fields that every properties struct starts with.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_base_properties_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *mut c_void,
}

/// The fields that every descriptor starts with.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_base_desc_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *const c_void,
}

/// The driver API behind an adapter. Ursa answers OpenCL.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_backend_t {
    UR_BACKEND_UNKNOWN = 0,
    UR_BACKEND_LEVEL_ZERO = 1,
    UR_BACKEND_OPENCL = 2,
    UR_BACKEND_CUDA = 3,
    UR_BACKEND_HIP = 4,
    UR_BACKEND_NATIVE_CPU = 5,
    UR_BACKEND_OFFLOAD = 0x100,
}

/// What earlier releases called `ur_backend_t`.
pub type ur_platform_backend_t = ur_backend_t;

pub type ur_device_init_flags_t = u32;
/// The bits that must be clear.
pub const UR_DEVICE_INIT_FLAGS_MASK: u32 = 0xffffffe0;

/// The bits of `ur_device_init_flags_t`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_device_init_flag_t {
    UR_DEVICE_INIT_FLAG_GPU = 1 << 0,
    UR_DEVICE_INIT_FLAG_CPU = 1 << 1,
    UR_DEVICE_INIT_FLAG_FPGA = 1 << 2,
    UR_DEVICE_INIT_FLAG_MCA = 1 << 3,
    UR_DEVICE_INIT_FLAG_VPU = 1 << 4,
}

/// The loader config queries, each with the type of its answer.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_loader_config_info_t {
    /// `char[]`
    UR_LOADER_CONFIG_INFO_AVAILABLE_LAYERS = 0,
    /// `uint32_t`
    UR_LOADER_CONFIG_INFO_REFERENCE_COUNT = 1,
}

/// A place in the application's source.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_code_location_t {
    pub functionName: *const c_char,
    pub sourceFile: *const c_char,
    pub lineNumber: u32,
    pub columnNumber: u32,
}

/// Tells where in the application the current call came from.
pub type ur_code_location_callback_t =
    Option<extern "C" fn(pUserData: *mut c_void) -> ur_code_location_t>;

/// The adapter queries, each with the type of its answer.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_adapter_info_t {
    /// `ur_backend_t`
    UR_ADAPTER_INFO_BACKEND = 0,
    /// `uint32_t`
    UR_ADAPTER_INFO_REFERENCE_COUNT = 1,
    /// `uint32_t`
    UR_ADAPTER_INFO_VERSION = 2,
}

/// How much the logger reports, from everything to nothing.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_logger_level_t {
    UR_LOGGER_LEVEL_DEBUG = 0,
    UR_LOGGER_LEVEL_INFO = 1,
    UR_LOGGER_LEVEL_WARN = 2,
    UR_LOGGER_LEVEL_ERROR = 3,
    UR_LOGGER_LEVEL_QUIET = 4,
}

/// Receives each line of the log.
pub type ur_logger_callback_t = Option<
    extern "C" fn(level: ur_logger_level_t, pLoggerMsg: *const c_char, pUserData: *mut c_void),
>;

/// The platform queries, each with the type of its answer.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_platform_info_t {
    /// `char[]`
    UR_PLATFORM_INFO_NAME = 1,
    /// `char[]`
    UR_PLATFORM_INFO_VENDOR_NAME = 2,
    /// `char[]`
    UR_PLATFORM_INFO_VERSION = 3,
    /// `char[]`
    UR_PLATFORM_INFO_EXTENSIONS = 4,
    /// `char[]`
    UR_PLATFORM_INFO_PROFILE = 5,
    /// `ur_backend_t`
    UR_PLATFORM_INFO_BACKEND = 6,
    /// `ur_adapter_handle_t`
    UR_PLATFORM_INFO_ADAPTER = 7,
}

/// The major version in the high 16 bits, the minor in the low.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_api_version_t {
    UR_API_VERSION_0_6 = 6,
    UR_API_VERSION_0_7 = 7,
    UR_API_VERSION_0_8 = 8,
    UR_API_VERSION_0_9 = 9,
    UR_API_VERSION_0_10 = 10,
    UR_API_VERSION_0_11 = 11,
    UR_API_VERSION_0_12 = 12,
}

/// Says whether the new object takes over the caller's reference to a native handle.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_platform_native_properties_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *mut c_void,
    pub isNativeHandleOwned: bool,
}

c_enums!(
    ur_structure_type_t,
    ur_backend_t,
    ur_device_init_flag_t,
    ur_loader_config_info_t,
    ur_adapter_info_t,
    ur_logger_level_t,
    ur_platform_info_t,
    ur_api_version_t
);
