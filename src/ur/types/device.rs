//! Devices and contexts.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

use strum::FromRepr;

use super::ur_structure_type_t;

/// One of several images that an application could load.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_device_binary_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *const c_void,
    pub pDeviceTargetSpec: *const c_char,
}

/// Selects devices by kind. Ursa's are CPUs.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_device_type_t {
    UR_DEVICE_TYPE_DEFAULT = 1,
    UR_DEVICE_TYPE_ALL = 2,
    UR_DEVICE_TYPE_GPU = 3,
    UR_DEVICE_TYPE_CPU = 4,
    UR_DEVICE_TYPE_FPGA = 5,
    UR_DEVICE_TYPE_MCA = 6,
    UR_DEVICE_TYPE_VPU = 7,
}

pub type ur_device_affinity_domain_flags_t = u32;
/// The bits that must be clear.
pub const UR_DEVICE_AFFINITY_DOMAIN_FLAGS_MASK: u32 = 0xffffffc0;

/// The bits of `ur_device_affinity_domain_flags_t`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_device_affinity_domain_flag_t {
    UR_DEVICE_AFFINITY_DOMAIN_FLAG_NUMA = 1 << 0,
    UR_DEVICE_AFFINITY_DOMAIN_FLAG_L4_CACHE = 1 << 1,
    UR_DEVICE_AFFINITY_DOMAIN_FLAG_L3_CACHE = 1 << 2,
    UR_DEVICE_AFFINITY_DOMAIN_FLAG_L2_CACHE = 1 << 3,
    UR_DEVICE_AFFINITY_DOMAIN_FLAG_L1_CACHE = 1 << 4,
    UR_DEVICE_AFFINITY_DOMAIN_FLAG_NEXT_PARTITIONABLE = 1 << 5,
}

/// The ways to split a device.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_device_partition_t {
    UR_DEVICE_PARTITION_EQUALLY = 0x1086,
    UR_DEVICE_PARTITION_BY_COUNTS = 0x1087,
    UR_DEVICE_PARTITION_BY_AFFINITY_DOMAIN = 0x1088,
    UR_DEVICE_PARTITION_BY_CSLICE = 0x1089,
}

/// The parameter of one way to partition.
#[repr(C)]
#[derive(Clone, Copy)]
pub union ur_device_partition_value_t {
    pub equally: u32,
    pub count: u32,
    pub affinity_domain: ur_device_affinity_domain_flags_t,
}

/// One entry of a partition request.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_device_partition_property_t {
    pub r#type: MaybeUninit<ur_device_partition_t>,
    pub value: ur_device_partition_value_t,
}

/// A partition request. Splitting by counts takes one entry per sub-device.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_device_partition_properties_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *mut c_void,
    pub pProperties: *const ur_device_partition_property_t,
    pub PropCount: usize,
}

pub type ur_device_fp_capability_flags_t = u32;
/// The bits that must be clear.
pub const UR_DEVICE_FP_CAPABILITY_FLAGS_MASK: u32 = 0xffffff00;

/// The bits of `ur_device_fp_capability_flags_t`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_device_fp_capability_flag_t {
    UR_DEVICE_FP_CAPABILITY_FLAG_CORRECTLY_ROUNDED_DIVIDE_SQRT = 1 << 0,
    UR_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_NEAREST = 1 << 1,
    UR_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_ZERO = 1 << 2,
    UR_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_INF = 1 << 3,
    UR_DEVICE_FP_CAPABILITY_FLAG_INF_NAN = 1 << 4,
    UR_DEVICE_FP_CAPABILITY_FLAG_DENORM = 1 << 5,
    UR_DEVICE_FP_CAPABILITY_FLAG_FMA = 1 << 6,
    UR_DEVICE_FP_CAPABILITY_FLAG_SOFT_FLOAT = 1 << 7,
}

/// What the cache in front of global memory holds.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_device_mem_cache_type_t {
    UR_DEVICE_MEM_CACHE_TYPE_NONE = 0,
    UR_DEVICE_MEM_CACHE_TYPE_READ_ONLY_CACHE = 1,
    UR_DEVICE_MEM_CACHE_TYPE_READ_WRITE_CACHE = 2,
}

/// Whether local memory is dedicated, or ordinary memory as on a CPU.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_device_local_mem_type_t {
    UR_DEVICE_LOCAL_MEM_TYPE_NONE = 0,
    UR_DEVICE_LOCAL_MEM_TYPE_LOCAL = 1,
    UR_DEVICE_LOCAL_MEM_TYPE_GLOBAL = 2,
}

pub type ur_device_exec_capability_flags_t = u32;
/// The bits that must be clear.
pub const UR_DEVICE_EXEC_CAPABILITY_FLAGS_MASK: u32 = 0xfffffffc;

/// The bits of `ur_device_exec_capability_flags_t`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_device_exec_capability_flag_t {
    UR_DEVICE_EXEC_CAPABILITY_FLAG_KERNEL = 1 << 0,
    UR_DEVICE_EXEC_CAPABILITY_FLAG_NATIVE_KERNEL = 1 << 1,
}

/// Says whether the new object takes over the caller's reference to a native handle.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_device_native_properties_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *mut c_void,
    pub isNativeHandleOwned: bool,
}

pub type ur_memory_order_capability_flags_t = u32;
/// The bits that must be clear.
pub const UR_MEMORY_ORDER_CAPABILITY_FLAGS_MASK: u32 = 0xffffffe0;

/// The bits of `ur_memory_order_capability_flags_t`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_memory_order_capability_flag_t {
    UR_MEMORY_ORDER_CAPABILITY_FLAG_RELAXED = 1 << 0,
    UR_MEMORY_ORDER_CAPABILITY_FLAG_ACQUIRE = 1 << 1,
    UR_MEMORY_ORDER_CAPABILITY_FLAG_RELEASE = 1 << 2,
    UR_MEMORY_ORDER_CAPABILITY_FLAG_ACQ_REL = 1 << 3,
    UR_MEMORY_ORDER_CAPABILITY_FLAG_SEQ_CST = 1 << 4,
}

pub type ur_memory_scope_capability_flags_t = u32;
/// The bits that must be clear.
pub const UR_MEMORY_SCOPE_CAPABILITY_FLAGS_MASK: u32 = 0xffffffe0;

/// The bits of `ur_memory_scope_capability_flags_t`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_memory_scope_capability_flag_t {
    UR_MEMORY_SCOPE_CAPABILITY_FLAG_WORK_ITEM = 1 << 0,
    UR_MEMORY_SCOPE_CAPABILITY_FLAG_SUB_GROUP = 1 << 1,
    UR_MEMORY_SCOPE_CAPABILITY_FLAG_WORK_GROUP = 1 << 2,
    UR_MEMORY_SCOPE_CAPABILITY_FLAG_DEVICE = 1 << 3,
    UR_MEMORY_SCOPE_CAPABILITY_FLAG_SYSTEM = 1 << 4,
}

pub type ur_device_usm_access_capability_flags_t = u32;
/// The bits that must be clear.
pub const UR_DEVICE_USM_ACCESS_CAPABILITY_FLAGS_MASK: u32 = 0xfffffff0;

/// The bits of `ur_device_usm_access_capability_flags_t`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_device_usm_access_capability_flag_t {
    UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_ACCESS = 1 << 0,
    UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_ATOMIC_ACCESS = 1 << 1,
    UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_CONCURRENT_ACCESS = 1 << 2,
    UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_ATOMIC_CONCURRENT_ACCESS = 1 << 3,
}

pub type ur_device_throttle_reasons_flags_t = u32;
/// The bits that must be clear.
pub const UR_DEVICE_THROTTLE_REASONS_FLAGS_MASK: u32 = 0xffffff80;

/// The bits of `ur_device_throttle_reasons_flags_t`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_device_throttle_reasons_flag_t {
    UR_DEVICE_THROTTLE_REASONS_FLAG_POWER_CAP = 1 << 0,
    UR_DEVICE_THROTTLE_REASONS_FLAG_CURRENT_LIMIT = 1 << 1,
    UR_DEVICE_THROTTLE_REASONS_FLAG_THERMAL_LIMIT = 1 << 2,
    UR_DEVICE_THROTTLE_REASONS_FLAG_PSU_ALERT = 1 << 3,
    UR_DEVICE_THROTTLE_REASONS_FLAG_SW_RANGE = 1 << 4,
    UR_DEVICE_THROTTLE_REASONS_FLAG_HW_RANGE = 1 << 5,
    UR_DEVICE_THROTTLE_REASONS_FLAG_OTHER = 1 << 6,
}

pub type ur_context_flags_t = u32;
/// The bits that must be clear.
pub const UR_CONTEXT_FLAGS_MASK: u32 = 0xfffffffe;

/// The bits of `ur_context_flags_t`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_context_flag_t {
    UR_CONTEXT_FLAG_TBD = 1 << 0,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_context_properties_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *mut c_void,
    pub flags: ur_context_flags_t,
}

/// The context queries, each with the type of its answer.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_context_info_t {
    /// `uint32_t`
    UR_CONTEXT_INFO_NUM_DEVICES = 0,
    /// `ur_device_handle_t[]`
    UR_CONTEXT_INFO_DEVICES = 1,
    /// `uint32_t`
    UR_CONTEXT_INFO_REFERENCE_COUNT = 2,
    /// `ur_bool_t`
    UR_CONTEXT_INFO_USM_MEMCPY2D_SUPPORT = 3,
    /// `ur_bool_t`
    UR_CONTEXT_INFO_USM_FILL2D_SUPPORT = 4,
}

/// Says whether the new object takes over the caller's reference to a native handle.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_context_native_properties_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *mut c_void,
    pub isNativeHandleOwned: bool,
}

/// Runs when a context is destroyed.
pub type ur_context_extended_deleter_t = Option<extern "C" fn(pUserData: *mut c_void)>;

pub type ur_exp_device_2d_block_array_capability_flags_t = u32;
/// The bits that must be clear.
pub const UR_EXP_DEVICE_2D_BLOCK_ARRAY_CAPABILITY_FLAGS_MASK: u32 = 0xfffffffc;

/// The bits of `ur_exp_device_2d_block_array_capability_flags_t`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_exp_device_2d_block_array_capability_flag_t {
    UR_EXP_DEVICE_2D_BLOCK_ARRAY_CAPABILITY_FLAG_LOAD = 1 << 0,
    UR_EXP_DEVICE_2D_BLOCK_ARRAY_CAPABILITY_FLAG_STORE = 1 << 1,
}

c_enums!(
    ur_device_type_t,
    ur_device_affinity_domain_flag_t,
    ur_device_partition_t,
    ur_device_fp_capability_flag_t,
    ur_device_mem_cache_type_t,
    ur_device_local_mem_type_t,
    ur_device_exec_capability_flag_t,
    ur_memory_order_capability_flag_t,
    ur_memory_scope_capability_flag_t,
    ur_device_usm_access_capability_flag_t,
    ur_device_throttle_reasons_flag_t,
    ur_context_flag_t,
    ur_context_info_t,
    ur_exp_device_2d_block_array_capability_flag_t
);
