//! Command buffers.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use strum::FromRepr;

use super::{
    ur_bool_t, ur_exp_command_buffer_command_handle_t, ur_kernel_arg_mem_obj_properties_t,
    ur_kernel_arg_pointer_properties_t, ur_kernel_arg_value_properties_t, ur_kernel_handle_t,
    ur_mem_handle_t, ur_structure_type_t,
};

pub type ur_device_command_buffer_update_capability_flags_t = u32;
/// The bits that must be clear.
pub const UR_DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAGS_MASK: u32 = 0xffffffc0;

/// The bits of `ur_device_command_buffer_update_capability_flags_t`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_device_command_buffer_update_capability_flag_t {
    UR_DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_KERNEL_ARGUMENTS = 1 << 0,
    UR_DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_LOCAL_WORK_SIZE = 1 << 1,
    UR_DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_GLOBAL_WORK_SIZE = 1 << 2,
    UR_DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_GLOBAL_WORK_OFFSET = 1 << 3,
    UR_DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_KERNEL_HANDLE = 1 << 4,
    UR_DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_EVENTS = 1 << 5,
}

/// The command buffer queries, each with the type of its answer.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_exp_command_buffer_info_t {
    /// `uint32_t`
    UR_EXP_COMMAND_BUFFER_INFO_REFERENCE_COUNT = 0,
    /// `ur_exp_command_buffer_desc_t`
    UR_EXP_COMMAND_BUFFER_INFO_DESCRIPTOR = 1,
}

/// The command buffer command queries, each with the type of its answer.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_exp_command_buffer_command_info_t {
    /// `uint32_t`
    UR_EXP_COMMAND_BUFFER_COMMAND_INFO_REFERENCE_COUNT = 0,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_exp_command_buffer_desc_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *const c_void,
    pub isUpdatable: ur_bool_t,
    pub isInOrder: ur_bool_t,
    pub enableProfiling: ur_bool_t,
}

/// Names a command within its command buffer.
pub type ur_exp_command_buffer_sync_point_t = u32;

/// A new buffer or image for one argument.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_exp_command_buffer_update_memobj_arg_desc_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *const c_void,
    pub argIndex: u32,
    pub pProperties: *const ur_kernel_arg_mem_obj_properties_t,
    pub hNewMemObjArg: ur_mem_handle_t,
}

/// A new USM pointer for one argument. `pNewPointerArg` points to the pointer.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_exp_command_buffer_update_pointer_arg_desc_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *const c_void,
    pub argIndex: u32,
    pub pProperties: *const ur_kernel_arg_pointer_properties_t,
    pub pNewPointerArg: *const c_void,
}

/// A new value for one argument, or with a null value a new size of local memory.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_exp_command_buffer_update_value_arg_desc_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *const c_void,
    pub argIndex: u32,
    pub argSize: usize,
    pub pProperties: *const ur_kernel_arg_value_properties_t,
    pub pNewValueArg: *const c_void,
}

/// Changes to one recorded launch. Null members keep their old values.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_exp_command_buffer_update_kernel_launch_desc_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *const c_void,
    pub hCommand: ur_exp_command_buffer_command_handle_t,
    pub hNewKernel: ur_kernel_handle_t,
    pub numNewMemObjArgs: u32,
    pub numNewPointerArgs: u32,
    pub numNewValueArgs: u32,
    pub newWorkDim: u32,
    pub pNewMemObjArgList: *const ur_exp_command_buffer_update_memobj_arg_desc_t,
    pub pNewPointerArgList: *const ur_exp_command_buffer_update_pointer_arg_desc_t,
    pub pNewValueArgList: *const ur_exp_command_buffer_update_value_arg_desc_t,
    pub pNewGlobalWorkOffset: *mut usize,
    pub pNewGlobalWorkSize: *mut usize,
    pub pNewLocalWorkSize: *mut usize,
}

/// Records backend commands in a command buffer.
pub type ur_exp_command_buffer_native_command_function_t =
    Option<extern "C" fn(pUserData: *mut c_void)>;

c_enums!(
    ur_device_command_buffer_update_capability_flag_t,
    ur_exp_command_buffer_info_t,
    ur_exp_command_buffer_command_info_t
);
