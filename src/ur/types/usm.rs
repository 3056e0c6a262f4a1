//! Unified shared memory, virtual memory and physical memory.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use strum::FromRepr;

use super::{ur_device_handle_t, ur_structure_type_t};

pub type ur_usm_host_mem_flags_t = u32;
/// The bits that must be clear.
pub const UR_USM_HOST_MEM_FLAGS_MASK: u32 = 0xfffffffe;

/// The bits of `ur_usm_host_mem_flags_t`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_usm_host_mem_flag_t {
    UR_USM_HOST_MEM_FLAG_INITIAL_PLACEMENT = 1 << 0,
}

pub type ur_usm_device_mem_flags_t = u32;
/// The bits that must be clear.
pub const UR_USM_DEVICE_MEM_FLAGS_MASK: u32 = 0xfffffff8;

/// The bits of `ur_usm_device_mem_flags_t`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_usm_device_mem_flag_t {
    UR_USM_DEVICE_MEM_FLAG_WRITE_COMBINED = 1 << 0,
    UR_USM_DEVICE_MEM_FLAG_INITIAL_PLACEMENT = 1 << 1,
    UR_USM_DEVICE_MEM_FLAG_DEVICE_READ_ONLY = 1 << 2,
}

pub type ur_usm_pool_flags_t = u32;
/// The bits that must be clear.
pub const UR_USM_POOL_FLAGS_MASK: u32 = 0xfffffff8;

/// The bits of `ur_usm_pool_flags_t`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_usm_pool_flag_t {
    UR_USM_POOL_FLAG_ZERO_INITIALIZE_BLOCK = 1 << 0,
    UR_USM_POOL_FLAG_USE_NATIVE_MEMORY_POOL_EXP = 1 << 1,
    UR_USM_POOL_FLAG_READ_ONLY_EXP = 1 << 2,
}

/// The kind of a USM allocation. On Ursa the host can address them all.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_usm_type_t {
    UR_USM_TYPE_UNKNOWN = 0,
    UR_USM_TYPE_HOST = 1,
    UR_USM_TYPE_DEVICE = 2,
    UR_USM_TYPE_SHARED = 3,
}

/// The USM allocation queries, each with the type of its answer.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_usm_alloc_info_t {
    /// `ur_usm_type_t`
    UR_USM_ALLOC_INFO_TYPE = 0,
    /// `void *`
    UR_USM_ALLOC_INFO_BASE_PTR = 1,
    /// `size_t`
    UR_USM_ALLOC_INFO_SIZE = 2,
    /// `ur_device_handle_t`
    UR_USM_ALLOC_INFO_DEVICE = 3,
    /// `ur_usm_pool_handle_t`
    UR_USM_ALLOC_INFO_POOL = 4,
}

pub type ur_usm_advice_flags_t = u32;
/// The bits that must be clear.
pub const UR_USM_ADVICE_FLAGS_MASK: u32 = 0xfffe0000;

/// The bits of `ur_usm_advice_flags_t`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_usm_advice_flag_t {
    UR_USM_ADVICE_FLAG_DEFAULT = 1 << 0,
    UR_USM_ADVICE_FLAG_SET_READ_MOSTLY = 1 << 1,
    UR_USM_ADVICE_FLAG_CLEAR_READ_MOSTLY = 1 << 2,
    UR_USM_ADVICE_FLAG_SET_PREFERRED_LOCATION = 1 << 3,
    UR_USM_ADVICE_FLAG_CLEAR_PREFERRED_LOCATION = 1 << 4,
    UR_USM_ADVICE_FLAG_SET_NON_ATOMIC_MOSTLY = 1 << 5,
    UR_USM_ADVICE_FLAG_CLEAR_NON_ATOMIC_MOSTLY = 1 << 6,
    UR_USM_ADVICE_FLAG_BIAS_CACHED = 1 << 7,
    UR_USM_ADVICE_FLAG_BIAS_UNCACHED = 1 << 8,
    UR_USM_ADVICE_FLAG_SET_ACCESSED_BY_DEVICE = 1 << 9,
    UR_USM_ADVICE_FLAG_CLEAR_ACCESSED_BY_DEVICE = 1 << 10,
    UR_USM_ADVICE_FLAG_SET_ACCESSED_BY_HOST = 1 << 11,
    UR_USM_ADVICE_FLAG_CLEAR_ACCESSED_BY_HOST = 1 << 12,
    UR_USM_ADVICE_FLAG_SET_PREFERRED_LOCATION_HOST = 1 << 13,
    UR_USM_ADVICE_FLAG_CLEAR_PREFERRED_LOCATION_HOST = 1 << 14,
    UR_USM_ADVICE_FLAG_SET_NON_COHERENT_MEMORY = 1 << 15,
    UR_USM_ADVICE_FLAG_CLEAR_NON_COHERENT_MEMORY = 1 << 16,
}

/// An allocation's hints and alignment. An alignment of 0 leaves it to the device.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_usm_desc_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *const c_void,
    pub hints: ur_usm_advice_flags_t,
    pub align: u32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_usm_host_desc_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *const c_void,
    pub flags: ur_usm_host_mem_flags_t,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_usm_device_desc_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *const c_void,
    pub flags: ur_usm_device_mem_flags_t,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_usm_alloc_location_desc_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *const c_void,
    pub location: u32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_usm_pool_desc_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *const c_void,
    pub flags: ur_usm_pool_flags_t,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_usm_pool_limits_desc_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *const c_void,
    pub maxPoolableSize: usize,
    pub minDriverAllocSize: usize,
}

/// The USM pool queries, each with the type of its answer.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_usm_pool_info_t {
    /// `uint32_t`
    UR_USM_POOL_INFO_REFERENCE_COUNT = 0,
    /// `ur_context_handle_t`
    UR_USM_POOL_INFO_CONTEXT = 1,
    /// `size_t`
    UR_USM_POOL_INFO_RELEASE_THRESHOLD_EXP = 0x2050,
    /// `size_t`
    UR_USM_POOL_INFO_MAXIMUM_SIZE_EXP = 0x2051,
    /// `size_t`
    UR_USM_POOL_INFO_RESERVED_CURRENT_EXP = 0x2052,
    /// `size_t`
    UR_USM_POOL_INFO_RESERVED_HIGH_EXP = 0x2053,
    /// `size_t`
    UR_USM_POOL_INFO_USED_CURRENT_EXP = 0x2054,
    /// `size_t`
    UR_USM_POOL_INFO_USED_HIGH_EXP = 0x2055,
}

/// The virtual memory granularity queries, each with the type of its answer.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_virtual_mem_granularity_info_t {
    /// `size_t`
    UR_VIRTUAL_MEM_GRANULARITY_INFO_MINIMUM = 0x30100,
    /// `size_t`
    UR_VIRTUAL_MEM_GRANULARITY_INFO_RECOMMENDED = 0x30101,
}

pub type ur_virtual_mem_access_flags_t = u32;
/// The bits that must be clear.
pub const UR_VIRTUAL_MEM_ACCESS_FLAGS_MASK: u32 = 0xfffffff8;

/// The bits of `ur_virtual_mem_access_flags_t`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_virtual_mem_access_flag_t {
    UR_VIRTUAL_MEM_ACCESS_FLAG_NONE = 1 << 0,
    UR_VIRTUAL_MEM_ACCESS_FLAG_READ_WRITE = 1 << 1,
    UR_VIRTUAL_MEM_ACCESS_FLAG_READ_ONLY = 1 << 2,
}

/// The virtual memory queries, each with the type of its answer.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_virtual_mem_info_t {
    /// `ur_virtual_mem_access_flags_t`
    UR_VIRTUAL_MEM_INFO_ACCESS_MODE = 0,
}

pub type ur_physical_mem_flags_t = u32;
/// The bits that must be clear.
pub const UR_PHYSICAL_MEM_FLAGS_MASK: u32 = 0xfffffffe;

/// The bits of `ur_physical_mem_flags_t`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_physical_mem_flag_t {
    UR_PHYSICAL_MEM_FLAG_TBD = 1 << 0,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_physical_mem_properties_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *mut c_void,
    pub flags: ur_physical_mem_flags_t,
}

/// The physical memory queries, each with the type of its answer.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_physical_mem_info_t {
    /// `ur_context_handle_t`
    UR_PHYSICAL_MEM_INFO_CONTEXT = 0,
    /// `ur_device_handle_t`
    UR_PHYSICAL_MEM_INFO_DEVICE = 1,
    /// `size_t`
    UR_PHYSICAL_MEM_INFO_SIZE = 2,
    /// `ur_physical_mem_properties_t`
    UR_PHYSICAL_MEM_INFO_PROPERTIES = 3,
    /// `uint32_t`
    UR_PHYSICAL_MEM_INFO_REFERENCE_COUNT = 4,
}

pub type ur_usm_migration_flags_t = u32;
/// The bits that must be clear.
pub const UR_USM_MIGRATION_FLAGS_MASK: u32 = 0xfffffffe;

/// The bits of `ur_usm_migration_flags_t`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_usm_migration_flag_t {
    UR_USM_MIGRATION_FLAG_DEFAULT = 1 << 0,
}

pub type ur_exp_async_usm_alloc_flags_t = u32;
/// The bits that must be clear.
pub const UR_EXP_ASYNC_USM_ALLOC_FLAGS_MASK: u32 = 0xfffffffe;

/// The bits of `ur_exp_async_usm_alloc_flags_t`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_exp_async_usm_alloc_flag_t {
    UR_EXP_ASYNC_USM_ALLOC_FLAG_TBD = 1 << 0,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_exp_async_usm_alloc_properties_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *mut c_void,
    pub flags: ur_exp_async_usm_alloc_flags_t,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_usm_pool_buffer_desc_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *const c_void,
    pub pMem: *mut c_void,
    pub size: usize,
    pub memType: MaybeUninit<ur_usm_type_t>,
    pub device: ur_device_handle_t,
}

/// The peer queries, each with the type of its answer.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_exp_peer_info_t {
    /// `int`
    UR_EXP_PEER_INFO_UR_PEER_ACCESS_SUPPORT = 0,
    /// `int`
    UR_EXP_PEER_INFO_UR_PEER_ATOMICS_SUPPORT = 1,
}

c_enums!(
    ur_usm_host_mem_flag_t,
    ur_usm_device_mem_flag_t,
    ur_usm_pool_flag_t,
    ur_usm_type_t,
    ur_usm_alloc_info_t,
    ur_usm_advice_flag_t,
    ur_usm_pool_info_t,
    ur_virtual_mem_granularity_info_t,
    ur_virtual_mem_access_flag_t,
    ur_virtual_mem_info_t,
    ur_physical_mem_flag_t,
    ur_physical_mem_info_t,
    ur_usm_migration_flag_t,
    ur_exp_async_usm_alloc_flag_t,
    ur_exp_peer_info_t
);
