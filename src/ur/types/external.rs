//! Bindless images and shared objects, which Ursa declares but does not support.

use std::ffi::{c_int, c_void};
use std::mem::MaybeUninit;

use strum::FromRepr;

use super::{
    ur_rect_offset_t, ur_rect_region_t, ur_sampler_addressing_mode_t, ur_sampler_filter_mode_t,
    ur_structure_type_t,
};

pub type ur_exp_image_copy_flags_t = u32;
/// The bits that must be clear.
pub const UR_EXP_IMAGE_COPY_FLAGS_MASK: u32 = 0xfffffff0;

/// The bits of `ur_exp_image_copy_flags_t`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_exp_image_copy_flag_t {
    UR_EXP_IMAGE_COPY_FLAG_HOST_TO_DEVICE = 1 << 0,
    UR_EXP_IMAGE_COPY_FLAG_DEVICE_TO_HOST = 1 << 1,
    UR_EXP_IMAGE_COPY_FLAG_DEVICE_TO_DEVICE = 1 << 2,
    UR_EXP_IMAGE_COPY_FLAG_HOST_TO_HOST = 1 << 3,
}

/// Whether filtering crosses a cube map's edges.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_exp_sampler_cubemap_filter_mode_t {
    UR_EXP_SAMPLER_CUBEMAP_FILTER_MODE_DISJOINTED = 0,
    UR_EXP_SAMPLER_CUBEMAP_FILTER_MODE_SEAMLESS = 1,
}

/// The operating-system object behind shared memory.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_exp_external_mem_type_t {
    UR_EXP_EXTERNAL_MEM_TYPE_OPAQUE_FD = 0,
    UR_EXP_EXTERNAL_MEM_TYPE_WIN32_NT = 1,
    UR_EXP_EXTERNAL_MEM_TYPE_WIN32_NT_DX12_RESOURCE = 2,
    UR_EXP_EXTERNAL_MEM_TYPE_DMA_BUF = 3,
    UR_EXP_EXTERNAL_MEM_TYPE_WIN32_NT_DX11_RESOURCE = 4,
}

/// The operating-system object behind a shared semaphore.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_exp_external_semaphore_type_t {
    UR_EXP_EXTERNAL_SEMAPHORE_TYPE_OPAQUE_FD = 0,
    UR_EXP_EXTERNAL_SEMAPHORE_TYPE_WIN32_NT = 1,
    UR_EXP_EXTERNAL_SEMAPHORE_TYPE_WIN32_NT_DX12_FENCE = 2,
    UR_EXP_EXTERNAL_SEMAPHORE_TYPE_TIMELINE_FD = 3,
    UR_EXP_EXTERNAL_SEMAPHORE_TYPE_TIMELINE_WIN32_NT = 4,
}

/// How a bindless image's memory is named.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_exp_image_mem_type_t {
    UR_EXP_IMAGE_MEM_TYPE_USM_POINTER = 0,
    UR_EXP_IMAGE_MEM_TYPE_OPAQUE_HANDLE = 1,
}

/// Chained to an external object's descriptor on Linux.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_exp_file_descriptor_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *const c_void,
    pub fd: c_int,
}

/// Chained to an external object's descriptor on Windows.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_exp_win32_handle_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *const c_void,
    pub handle: *mut c_void,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_exp_sampler_mip_properties_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *mut c_void,
    pub minMipmapLevelClamp: f32,
    pub maxMipmapLevelClamp: f32,
    pub maxAnisotropy: f32,
    pub mipFilterMode: MaybeUninit<ur_sampler_filter_mode_t>,
}

/// An addressing mode for each dimension.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_exp_sampler_addr_modes_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *mut c_void,
    pub addrModes: [MaybeUninit<ur_sampler_addressing_mode_t>; 3],
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_exp_sampler_cubemap_properties_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *mut c_void,
    pub cubemapFilterMode: MaybeUninit<ur_exp_sampler_cubemap_filter_mode_t>,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_exp_external_mem_desc_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *const c_void,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_exp_external_semaphore_desc_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *const c_void,
}

/// The boxes of a bindless image copy.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_exp_image_copy_region_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *const c_void,
    pub srcOffset: ur_rect_offset_t,
    pub dstOffset: ur_rect_offset_t,
    pub copyExtent: ur_rect_region_t,
}

c_enums!(
    ur_exp_image_copy_flag_t,
    ur_exp_sampler_cubemap_filter_mode_t,
    ur_exp_external_mem_type_t,
    ur_exp_external_semaphore_type_t,
    ur_exp_image_mem_type_t
);
