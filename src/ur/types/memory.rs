//! Buffers, images and samplers.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use strum::FromRepr;

use super::ur_structure_type_t;

/// A corner of a box: `x` counts bytes in buffers and pixels in images.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_rect_offset_t {
    pub x: u64,
    pub y: u64,
    pub z: u64,
}

/// The extent of a box: `width` counts bytes in buffers and pixels in images.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_rect_region_t {
    pub width: u64,
    pub height: u64,
    pub depth: u64,
}

pub type ur_mem_flags_t = u32;
/// The bits that must be clear.
pub const UR_MEM_FLAGS_MASK: u32 = 0xffffffc0;

/// The bits of `ur_mem_flags_t`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_mem_flag_t {
    UR_MEM_FLAG_READ_WRITE = 1 << 0,
    UR_MEM_FLAG_WRITE_ONLY = 1 << 1,
    UR_MEM_FLAG_READ_ONLY = 1 << 2,
    UR_MEM_FLAG_USE_HOST_POINTER = 1 << 3,
    UR_MEM_FLAG_ALLOC_HOST_POINTER = 1 << 4,
    UR_MEM_FLAG_ALLOC_COPY_HOST_POINTER = 1 << 5,
}

/// The shape of an image.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_mem_type_t {
    UR_MEM_TYPE_IMAGE2D = 0,
    UR_MEM_TYPE_IMAGE3D = 1,
    UR_MEM_TYPE_IMAGE2D_ARRAY = 2,
    UR_MEM_TYPE_IMAGE1D = 3,
    UR_MEM_TYPE_IMAGE1D_ARRAY = 4,
    UR_MEM_TYPE_IMAGE_CUBEMAP_EXP = 0x2000,
    UR_MEM_TYPE_IMAGE_GATHER_EXP = 0x2001,
}

/// The mem queries, each with the type of its answer.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_mem_info_t {
    /// `size_t`
    UR_MEM_INFO_SIZE = 0,
    /// `ur_context_handle_t`
    UR_MEM_INFO_CONTEXT = 1,
    /// `uint32_t`
    UR_MEM_INFO_REFERENCE_COUNT = 2,
}

/// Which channels a pixel has, in memory order.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_image_channel_order_t {
    UR_IMAGE_CHANNEL_ORDER_A = 0,
    UR_IMAGE_CHANNEL_ORDER_R = 1,
    UR_IMAGE_CHANNEL_ORDER_RG = 2,
    UR_IMAGE_CHANNEL_ORDER_RA = 3,
    UR_IMAGE_CHANNEL_ORDER_RGB = 4,
    UR_IMAGE_CHANNEL_ORDER_RGBA = 5,
    UR_IMAGE_CHANNEL_ORDER_BGRA = 6,
    UR_IMAGE_CHANNEL_ORDER_ARGB = 7,
    UR_IMAGE_CHANNEL_ORDER_ABGR = 8,
    UR_IMAGE_CHANNEL_ORDER_INTENSITY = 9,
    UR_IMAGE_CHANNEL_ORDER_LUMINANCE = 10,
    UR_IMAGE_CHANNEL_ORDER_RX = 11,
    UR_IMAGE_CHANNEL_ORDER_RGX = 12,
    UR_IMAGE_CHANNEL_ORDER_RGBX = 13,
    UR_IMAGE_CHANNEL_ORDER_SRGBA = 14,
}

/// How each channel is stored.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_image_channel_type_t {
    UR_IMAGE_CHANNEL_TYPE_SNORM_INT8 = 0,
    UR_IMAGE_CHANNEL_TYPE_SNORM_INT16 = 1,
    UR_IMAGE_CHANNEL_TYPE_UNORM_INT8 = 2,
    UR_IMAGE_CHANNEL_TYPE_UNORM_INT16 = 3,
    UR_IMAGE_CHANNEL_TYPE_UNORM_SHORT_565 = 4,
    UR_IMAGE_CHANNEL_TYPE_UNORM_SHORT_555 = 5,
    UR_IMAGE_CHANNEL_TYPE_INT_101010 = 6,
    UR_IMAGE_CHANNEL_TYPE_SIGNED_INT8 = 7,
    UR_IMAGE_CHANNEL_TYPE_SIGNED_INT16 = 8,
    UR_IMAGE_CHANNEL_TYPE_SIGNED_INT32 = 9,
    UR_IMAGE_CHANNEL_TYPE_UNSIGNED_INT8 = 10,
    UR_IMAGE_CHANNEL_TYPE_UNSIGNED_INT16 = 11,
    UR_IMAGE_CHANNEL_TYPE_UNSIGNED_INT32 = 12,
    UR_IMAGE_CHANNEL_TYPE_HALF_FLOAT = 13,
    UR_IMAGE_CHANNEL_TYPE_FLOAT = 14,
}

/// The image queries, each with the type of its answer.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_image_info_t {
    /// `ur_image_format_t`
    UR_IMAGE_INFO_FORMAT = 0,
    /// `size_t`
    UR_IMAGE_INFO_ELEMENT_SIZE = 1,
    /// `size_t`
    UR_IMAGE_INFO_ROW_PITCH = 2,
    /// `size_t`
    UR_IMAGE_INFO_SLICE_PITCH = 3,
    /// `size_t`
    UR_IMAGE_INFO_WIDTH = 4,
    /// `size_t`
    UR_IMAGE_INFO_HEIGHT = 5,
    /// `size_t`
    UR_IMAGE_INFO_DEPTH = 6,
    /// `size_t`
    UR_IMAGE_INFO_ARRAY_SIZE = 7,
    /// `uint32_t`
    UR_IMAGE_INFO_NUM_MIP_LEVELS = 8,
    /// `uint32_t`
    UR_IMAGE_INFO_NUM_SAMPLES = 9,
}

/// The layout of one pixel.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_image_format_t {
    pub channelOrder: MaybeUninit<ur_image_channel_order_t>,
    pub channelType: MaybeUninit<ur_image_channel_type_t>,
}

/// An image's shape in pixels, and the pitches in bytes of its host data.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_image_desc_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *const c_void,
    pub r#type: MaybeUninit<ur_mem_type_t>,
    pub width: usize,
    pub height: usize,
    pub depth: usize,
    pub arraySize: usize,
    pub rowPitch: usize,
    pub slicePitch: usize,
    pub numMipLevel: u32,
    pub numSamples: u32,
}

/// The host data that a new buffer uses or copies.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_buffer_properties_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *mut c_void,
    pub pHost: *mut c_void,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_buffer_channel_properties_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *mut c_void,
    pub channel: u32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_buffer_alloc_location_properties_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *mut c_void,
    pub location: u32,
}

/// A sub-buffer's place in its parent, in bytes.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_buffer_region_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *const c_void,
    pub origin: usize,
    pub size: usize,
}

/// The ways to make a sub-buffer.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_buffer_create_type_t {
    UR_BUFFER_CREATE_TYPE_REGION = 0,
}

/// Says whether the new object takes over the caller's reference to a native handle.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_mem_native_properties_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *mut c_void,
    pub isNativeHandleOwned: bool,
}

/// How a sampler blends neighbouring pixels.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_sampler_filter_mode_t {
    UR_SAMPLER_FILTER_MODE_NEAREST = 0,
    UR_SAMPLER_FILTER_MODE_LINEAR = 1,
}

/// What a sampler does with coordinates outside the image.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_sampler_addressing_mode_t {
    UR_SAMPLER_ADDRESSING_MODE_NONE = 0,
    UR_SAMPLER_ADDRESSING_MODE_CLAMP_TO_EDGE = 1,
    UR_SAMPLER_ADDRESSING_MODE_CLAMP = 2,
    UR_SAMPLER_ADDRESSING_MODE_REPEAT = 3,
    UR_SAMPLER_ADDRESSING_MODE_MIRRORED_REPEAT = 4,
}

/// The sampler queries, each with the type of its answer.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_sampler_info_t {
    /// `uint32_t`
    UR_SAMPLER_INFO_REFERENCE_COUNT = 0,
    /// `ur_context_handle_t`
    UR_SAMPLER_INFO_CONTEXT = 1,
    /// `ur_bool_t`
    UR_SAMPLER_INFO_NORMALIZED_COORDS = 2,
    /// `ur_sampler_addressing_mode_t`
    UR_SAMPLER_INFO_ADDRESSING_MODE = 3,
    /// `ur_sampler_filter_mode_t`
    UR_SAMPLER_INFO_FILTER_MODE = 4,
}

/// How a kernel reads an image.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_sampler_desc_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *const c_void,
    pub normalizedCoords: bool,
    pub addressingMode: MaybeUninit<ur_sampler_addressing_mode_t>,
    pub filterMode: MaybeUninit<ur_sampler_filter_mode_t>,
}

/// Says whether the new object takes over the caller's reference to a native handle.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_sampler_native_properties_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *mut c_void,
    pub isNativeHandleOwned: bool,
}

pub type ur_map_flags_t = u32;
/// The bits that must be clear.
pub const UR_MAP_FLAGS_MASK: u32 = 0xfffffff8;

/// The bits of `ur_map_flags_t`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_map_flag_t {
    UR_MAP_FLAG_READ = 1 << 0,
    UR_MAP_FLAG_WRITE = 1 << 1,
    UR_MAP_FLAG_WRITE_INVALIDATE_REGION = 1 << 2,
}

c_enums!(
    ur_mem_flag_t,
    ur_mem_type_t,
    ur_mem_info_t,
    ur_image_channel_order_t,
    ur_image_channel_type_t,
    ur_image_info_t,
    ur_buffer_create_type_t,
    ur_sampler_filter_mode_t,
    ur_sampler_addressing_mode_t,
    ur_sampler_info_t,
    ur_map_flag_t
);
