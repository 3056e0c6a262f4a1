//! Queues and events.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use strum::FromRepr;

use super::{ur_event_handle_t, ur_queue_handle_t, ur_structure_type_t};

/// The queue queries, each with the type of its answer.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_queue_info_t {
    /// `ur_context_handle_t`
    UR_QUEUE_INFO_CONTEXT = 0,
    /// `ur_device_handle_t`
    UR_QUEUE_INFO_DEVICE = 1,
    /// `ur_queue_handle_t`
    UR_QUEUE_INFO_DEVICE_DEFAULT = 2,
    /// `ur_queue_flags_t`
    UR_QUEUE_INFO_FLAGS = 3,
    /// `uint32_t`
    UR_QUEUE_INFO_REFERENCE_COUNT = 4,
    /// `uint32_t`
    UR_QUEUE_INFO_SIZE = 5,
    /// `ur_bool_t`
    UR_QUEUE_INFO_EMPTY = 6,
}

pub type ur_queue_flags_t = u32;
/// The bits that must be clear.
pub const UR_QUEUE_FLAGS_MASK: u32 = 0xfffff000;

/// The bits of `ur_queue_flags_t`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_queue_flag_t {
    UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE = 1 << 0,
    UR_QUEUE_FLAG_PROFILING_ENABLE = 1 << 1,
    UR_QUEUE_FLAG_ON_DEVICE = 1 << 2,
    UR_QUEUE_FLAG_ON_DEVICE_DEFAULT = 1 << 3,
    UR_QUEUE_FLAG_DISCARD_EVENTS = 1 << 4,
    UR_QUEUE_FLAG_PRIORITY_LOW = 1 << 5,
    UR_QUEUE_FLAG_PRIORITY_HIGH = 1 << 6,
    UR_QUEUE_FLAG_SUBMISSION_BATCHED = 1 << 7,
    UR_QUEUE_FLAG_SUBMISSION_IMMEDIATE = 1 << 8,
    UR_QUEUE_FLAG_USE_DEFAULT_STREAM = 1 << 9,
    UR_QUEUE_FLAG_SYNC_WITH_DEFAULT_STREAM = 1 << 10,
    UR_QUEUE_FLAG_LOW_POWER_EVENTS_SUPPORT_EXP = 1 << 11,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_queue_properties_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *mut c_void,
    pub flags: ur_queue_flags_t,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_queue_index_properties_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *mut c_void,
    pub computeIndex: u32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_queue_native_desc_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *const c_void,
    pub pNativeData: *mut c_void,
}

/// Says whether the new object takes over the caller's reference to a native handle.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_queue_native_properties_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *mut c_void,
    pub isNativeHandleOwned: bool,
}

/// The kind of command behind an event.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_command_t {
    UR_COMMAND_KERNEL_LAUNCH = 0,
    UR_COMMAND_EVENTS_WAIT = 1,
    UR_COMMAND_EVENTS_WAIT_WITH_BARRIER = 2,
    UR_COMMAND_MEM_BUFFER_READ = 3,
    UR_COMMAND_MEM_BUFFER_WRITE = 4,
    UR_COMMAND_MEM_BUFFER_READ_RECT = 5,
    UR_COMMAND_MEM_BUFFER_WRITE_RECT = 6,
    UR_COMMAND_MEM_BUFFER_COPY = 7,
    UR_COMMAND_MEM_BUFFER_COPY_RECT = 8,
    UR_COMMAND_MEM_BUFFER_FILL = 9,
    UR_COMMAND_MEM_IMAGE_READ = 10,
    UR_COMMAND_MEM_IMAGE_WRITE = 11,
    UR_COMMAND_MEM_IMAGE_COPY = 12,
    UR_COMMAND_MEM_BUFFER_MAP = 14,
    UR_COMMAND_MEM_UNMAP = 16,
    UR_COMMAND_USM_FILL = 17,
    UR_COMMAND_USM_MEMCPY = 18,
    UR_COMMAND_USM_PREFETCH = 19,
    UR_COMMAND_USM_ADVISE = 20,
    UR_COMMAND_USM_FILL_2D = 21,
    UR_COMMAND_USM_MEMCPY_2D = 22,
    UR_COMMAND_DEVICE_GLOBAL_VARIABLE_WRITE = 23,
    UR_COMMAND_DEVICE_GLOBAL_VARIABLE_READ = 24,
    UR_COMMAND_READ_HOST_PIPE = 25,
    UR_COMMAND_WRITE_HOST_PIPE = 26,
    UR_COMMAND_ENQUEUE_COMMAND_BUFFER_EXP = 0x1000,
    UR_COMMAND_EXTERNAL_SEMAPHORE_WAIT_EXP = 0x2000,
    UR_COMMAND_EXTERNAL_SEMAPHORE_SIGNAL_EXP = 0x2001,
    UR_COMMAND_TIMESTAMP_RECORDING_EXP = 0x2002,
    UR_COMMAND_ENQUEUE_NATIVE_EXP = 0x2004,
    UR_COMMAND_ENQUEUE_USM_DEVICE_ALLOC_EXP = 0x2050,
    UR_COMMAND_ENQUEUE_USM_SHARED_ALLOC_EXP = 0x2051,
    UR_COMMAND_ENQUEUE_USM_HOST_ALLOC_EXP = 0x2052,
    UR_COMMAND_ENQUEUE_USM_FREE_EXP = 0x2053,
}

/// How far a command has got.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_event_status_t {
    UR_EVENT_STATUS_COMPLETE = 0,
    UR_EVENT_STATUS_RUNNING = 1,
    UR_EVENT_STATUS_SUBMITTED = 2,
    UR_EVENT_STATUS_QUEUED = 3,
    UR_EVENT_STATUS_ERROR = 4,
}

/// The event queries, each with the type of its answer.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_event_info_t {
    /// `ur_queue_handle_t`
    UR_EVENT_INFO_COMMAND_QUEUE = 0,
    /// `ur_context_handle_t`
    UR_EVENT_INFO_CONTEXT = 1,
    /// `ur_command_t`
    UR_EVENT_INFO_COMMAND_TYPE = 2,
    /// `ur_event_status_t`
    UR_EVENT_INFO_COMMAND_EXECUTION_STATUS = 3,
    /// `uint32_t`
    UR_EVENT_INFO_REFERENCE_COUNT = 4,
}

/// The profiling queries, each with the type of its answer.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_profiling_info_t {
    /// `uint64_t`
    UR_PROFILING_INFO_COMMAND_QUEUED = 0,
    /// `uint64_t`
    UR_PROFILING_INFO_COMMAND_SUBMIT = 1,
    /// `uint64_t`
    UR_PROFILING_INFO_COMMAND_START = 2,
    /// `uint64_t`
    UR_PROFILING_INFO_COMMAND_END = 3,
    /// `uint64_t`
    UR_PROFILING_INFO_COMMAND_COMPLETE = 4,
}

/// Says whether the new object takes over the caller's reference to a native handle.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_event_native_properties_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *mut c_void,
    pub isNativeHandleOwned: bool,
}

/// The stage at which an event's callback runs.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_execution_info_t {
    UR_EXECUTION_INFO_COMPLETE = 0,
    UR_EXECUTION_INFO_RUNNING = 1,
    UR_EXECUTION_INFO_SUBMITTED = 2,
    UR_EXECUTION_INFO_QUEUED = 3,
}

/// Runs when an event reaches a stage, on any thread.
pub type ur_event_callback_t = Option<
    extern "C" fn(
        hEvent: ur_event_handle_t,
        execStatus: ur_execution_info_t,
        pUserData: *mut c_void,
    ),
>;

pub type ur_exp_enqueue_ext_flags_t = u32;
/// The bits that must be clear.
pub const UR_EXP_ENQUEUE_EXT_FLAGS_MASK: u32 = 0xfffff7ff;

/// The bits of `ur_exp_enqueue_ext_flags_t`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_exp_enqueue_ext_flag_t {
    UR_EXP_ENQUEUE_EXT_FLAG_LOW_POWER_EVENTS_SUPPORT = 1 << 11,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_exp_enqueue_ext_properties_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *mut c_void,
    pub flags: ur_exp_enqueue_ext_flags_t,
}

pub type ur_exp_enqueue_native_command_flags_t = u32;
/// The bits that must be clear.
pub const UR_EXP_ENQUEUE_NATIVE_COMMAND_FLAGS_MASK: u32 = 0xfffffffe;

/// The bits of `ur_exp_enqueue_native_command_flags_t`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_exp_enqueue_native_command_flag_t {
    UR_EXP_ENQUEUE_NATIVE_COMMAND_FLAG_TBD = 1 << 0,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ur_exp_enqueue_native_command_properties_t {
    pub stype: MaybeUninit<ur_structure_type_t>,
    pub pNext: *mut c_void,
    pub flags: ur_exp_enqueue_native_command_flags_t,
}

/// Submits backend commands to a queue.
pub type ur_exp_enqueue_native_command_function_t =
    Option<extern "C" fn(hQueue: ur_queue_handle_t, pUserData: *mut c_void)>;

c_enums!(
    ur_queue_info_t,
    ur_queue_flag_t,
    ur_command_t,
    ur_event_status_t,
    ur_event_info_t,
    ur_profiling_info_t,
    ur_execution_info_t,
    ur_exp_enqueue_ext_flag_t,
    ur_exp_enqueue_native_command_flag_t
);
