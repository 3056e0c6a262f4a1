//! Programs and kernels.

use std::ffi::{c_char, c_int, c_void};
use std::mem::MaybeUninit;

use strum::FromRepr;

use super::{ur_mem_flags_t, ur_structure_type_t};

pub type ur_kernel_launch_properties_flags_t = u32;
/// The bits that must be clear.
pub const UR_KERNEL_LAUNCH_PROPERTIES_FLAGS_MASK: u32 = 0xfffffff0;

/// The bits of `ur_kernel_launch_properties_flags_t`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_kernel_launch_properties_flag_t {
    UR_KERNEL_LAUNCH_PROPERTIES_FLAG_COOPERATIVE = 1 << 0,
    UR_KERNEL_LAUNCH_PROPERTIES_FLAG_CLUSTER_DIMENSION = 1 << 1,
    UR_KERNEL_LAUNCH_PROPERTIES_FLAG_WORK_GROUP_MEMORY = 1 << 2,
    UR_KERNEL_LAUNCH_PROPERTIES_FLAG_OPPORTUNISTIC_QUEUE_SERIALIZE = 1 << 3,
}

/// Says which member of a metadata value is set.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_program_metadata_type_t {
    UR_PROGRAM_METADATA_TYPE_UINT32 = 0,
    UR_PROGRAM_METADATA_TYPE_UINT64 = 1,
    UR_PROGRAM_METADATA_TYPE_BYTE_ARRAY = 2,
    UR_PROGRAM_METADATA_TYPE_STRING = 3,
}

/// The payload of one metadata entry.
#[repr(C)]
#[derive(Clone, Copy)]
pub union ur_program_metadata_value_t {
    pub data32: u32,
    pub data64: u64,
    pub pString: *mut c_char,
    pub pData: *mut c_void,
}

/// A named fact about a program, from its compiler.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_program_metadata_t {
    pub pName: *const c_char,
    pub r#type: MaybeUninit<ur_program_metadata_type_t>,
    pub size: usize,
    pub value: ur_program_metadata_value_t,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_program_properties_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *mut c_void,
    pub count: u32,
    pub pMetadatas: *const ur_program_metadata_t,
}

/// The program queries, each with the type of its answer.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_program_info_t {
    /// `uint32_t`
    UR_PROGRAM_INFO_REFERENCE_COUNT = 0,
    /// `ur_context_handle_t`
    UR_PROGRAM_INFO_CONTEXT = 1,
    /// `uint32_t`
    UR_PROGRAM_INFO_NUM_DEVICES = 2,
    /// `ur_device_handle_t[]`
    UR_PROGRAM_INFO_DEVICES = 3,
    /// `char[]`
    UR_PROGRAM_INFO_IL = 4,
    /// `size_t[]`
    UR_PROGRAM_INFO_BINARY_SIZES = 5,
    /// `unsigned char *[]`
    UR_PROGRAM_INFO_BINARIES = 6,
    /// `size_t`
    UR_PROGRAM_INFO_NUM_KERNELS = 7,
    /// `char[]`
    UR_PROGRAM_INFO_KERNEL_NAMES = 8,
}

/// The outcome of a program's latest build, compile or link.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_program_build_status_t {
    UR_PROGRAM_BUILD_STATUS_NONE = 0,
    UR_PROGRAM_BUILD_STATUS_ERROR = 1,
    UR_PROGRAM_BUILD_STATUS_SUCCESS = 2,
    UR_PROGRAM_BUILD_STATUS_IN_PROGRESS = 3,
}

/// How far a program has been built.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_program_binary_type_t {
    UR_PROGRAM_BINARY_TYPE_NONE = 0,
    UR_PROGRAM_BINARY_TYPE_COMPILED_OBJECT = 1,
    UR_PROGRAM_BINARY_TYPE_LIBRARY = 2,
    UR_PROGRAM_BINARY_TYPE_EXECUTABLE = 3,
}

/// The program build queries, each with the type of its answer.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_program_build_info_t {
    /// `ur_program_build_status_t`
    UR_PROGRAM_BUILD_INFO_STATUS = 0,
    /// `char[]`
    UR_PROGRAM_BUILD_INFO_OPTIONS = 1,
    /// `char[]`
    UR_PROGRAM_BUILD_INFO_LOG = 2,
    /// `ur_program_binary_type_t`
    UR_PROGRAM_BUILD_INFO_BINARY_TYPE = 3,
}

/// A value for the constant with SPIR-V `SpecId` `id`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_specialization_constant_info_t {
    pub id: u32,
    pub size: usize,
    pub pValue: *const c_void,
}

/// Says whether the new object takes over the caller's reference to a native handle.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_program_native_properties_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *mut c_void,
    pub isNativeHandleOwned: bool,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_kernel_arg_value_properties_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *mut c_void,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_kernel_arg_local_properties_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *mut c_void,
}

/// The kernel queries, each with the type of its answer.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_kernel_info_t {
    /// `char[]`
    UR_KERNEL_INFO_FUNCTION_NAME = 0,
    /// `uint32_t`
    UR_KERNEL_INFO_NUM_ARGS = 1,
    /// `uint32_t`
    UR_KERNEL_INFO_REFERENCE_COUNT = 2,
    /// `ur_context_handle_t`
    UR_KERNEL_INFO_CONTEXT = 3,
    /// `ur_program_handle_t`
    UR_KERNEL_INFO_PROGRAM = 4,
    /// `char[]`
    UR_KERNEL_INFO_ATTRIBUTES = 5,
    /// `uint32_t`
    UR_KERNEL_INFO_NUM_REGS = 6,
    /// `uint32_t[]`
    UR_KERNEL_INFO_SPILL_MEM_SIZE = 7,
}

/// The kernel group queries, each with the type of its answer.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_kernel_group_info_t {
    /// `size_t[3]`
    UR_KERNEL_GROUP_INFO_GLOBAL_WORK_SIZE = 0,
    /// `size_t`
    UR_KERNEL_GROUP_INFO_WORK_GROUP_SIZE = 1,
    /// `size_t[3]`
    UR_KERNEL_GROUP_INFO_COMPILE_WORK_GROUP_SIZE = 2,
    /// `size_t`
    UR_KERNEL_GROUP_INFO_LOCAL_MEM_SIZE = 3,
    /// `size_t`
    UR_KERNEL_GROUP_INFO_PREFERRED_WORK_GROUP_SIZE_MULTIPLE = 4,
    /// `size_t`
    UR_KERNEL_GROUP_INFO_PRIVATE_MEM_SIZE = 5,
    /// `size_t[3]`
    UR_KERNEL_GROUP_INFO_COMPILE_MAX_WORK_GROUP_SIZE = 6,
    /// `size_t`
    UR_KERNEL_GROUP_INFO_COMPILE_MAX_LINEAR_WORK_GROUP_SIZE = 7,
}

/// The kernel sub group queries, each with the type of its answer.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_kernel_sub_group_info_t {
    /// `uint32_t`
    UR_KERNEL_SUB_GROUP_INFO_MAX_SUB_GROUP_SIZE = 0,
    /// `uint32_t`
    UR_KERNEL_SUB_GROUP_INFO_MAX_NUM_SUB_GROUPS = 1,
    /// `uint32_t`
    UR_KERNEL_SUB_GROUP_INFO_COMPILE_NUM_SUB_GROUPS = 2,
    /// `uint32_t`
    UR_KERNEL_SUB_GROUP_INFO_SUB_GROUP_SIZE_INTEL = 3,
}

/// A hint on dividing cache between local memory and data.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_kernel_cache_config_t {
    UR_KERNEL_CACHE_CONFIG_DEFAULT = 0,
    UR_KERNEL_CACHE_CONFIG_LARGE_SLM = 1,
    UR_KERNEL_CACHE_CONFIG_LARGE_DATA = 2,
}

/// The kernel exec queries, each with the type of its answer.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_kernel_exec_info_t {
    /// `ur_bool_t`
    UR_KERNEL_EXEC_INFO_USM_INDIRECT_ACCESS = 0,
    /// `void *[]`
    UR_KERNEL_EXEC_INFO_USM_PTRS = 1,
    /// `ur_kernel_cache_config_t`
    UR_KERNEL_EXEC_INFO_CACHE_CONFIG = 2,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_kernel_arg_pointer_properties_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *mut c_void,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_kernel_exec_info_properties_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *mut c_void,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_kernel_arg_sampler_properties_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *mut c_void,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_kernel_arg_mem_obj_properties_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *mut c_void,
    pub memoryAccess: ur_mem_flags_t,
}

/// Says whether the new object takes over the caller's reference to a native handle.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_kernel_native_properties_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *mut c_void,
    pub isNativeHandleOwned: bool,
}

/// Says which member of a launch property's value is set.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_kernel_launch_property_id_t {
    UR_KERNEL_LAUNCH_PROPERTY_ID_IGNORE = 0,
    UR_KERNEL_LAUNCH_PROPERTY_ID_COOPERATIVE = 1,
    UR_KERNEL_LAUNCH_PROPERTY_ID_CLUSTER_DIMENSION = 2,
    UR_KERNEL_LAUNCH_PROPERTY_ID_WORK_GROUP_MEMORY = 3,
    UR_KERNEL_LAUNCH_PROPERTY_ID_OPPORTUNISTIC_QUEUE_SERIALIZE = 4,
}

/// The parameter of one launch option.
#[repr(C)]
#[derive(Clone, Copy)]
pub union ur_kernel_launch_property_value_t {
    pub clusterDim: [u32; 3],
    pub cooperative: c_int,
    pub workgroup_mem_size: usize,
    pub opportunistic_queue_serialize: c_int,
}

/// One option of a launch.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_kernel_launch_property_t {
    pub id: MaybeUninit<ur_kernel_launch_property_id_t>,
    pub value: ur_kernel_launch_property_value_t,
}

c_enums!(
    ur_kernel_launch_properties_flag_t,
    ur_program_metadata_type_t,
    ur_program_info_t,
    ur_program_build_status_t,
    ur_program_binary_type_t,
    ur_program_build_info_t,
    ur_kernel_info_t,
    ur_kernel_group_info_t,
    ur_kernel_sub_group_info_t,
    ur_kernel_cache_config_t,
    ur_kernel_exec_info_t,
    ur_kernel_launch_property_id_t
);
