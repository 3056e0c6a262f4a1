//! The types that applications hold by handle.

use std::ffi::c_void;

use super::adapter::Adapter;
use super::buffer::Memory;
use super::command_buffer::{CommandBuffer, CommandHandle};
use super::context::Context;
use super::device::Device;
use super::error::Result;
use super::event::Event;
use super::kernel::Kernel;
use super::loader::LoaderConfig;
use super::platform::Platform;
use super::program::Program;
use super::queue::Queue;
use super::sampler::Sampler;
use super::types::*;
use super::usm_pool::UsmPool;
use super::virtual_memory::PhysicalMemory;
use crate::boundary::{Object, Slab};

/// A handle that the application has not released.
pub(super) struct Unreleased {
    pub kind: &'static str,
    pub address: usize,
    pub references: u32,
}

macro_rules! objects {
    ($($object:ident: $name:literal, $opaque:ident, $invalid:ident;)*) => {
        $(impl Object for $object {
            type Opaque = $opaque;
            type Code = ur_result_t;
            const INVALID: ur_result_t = $invalid;
            const NAME: &'static str = $name;

            fn slab() -> &'static Slab<Self> {
                static SLAB: Slab<$object> = Slab::new();
                &SLAB
            }

            fn dispatch_table() -> *const c_void {
                super::tables::dispatch_table()
            }
        })*

        pub(super) fn unreleased() -> Vec<Unreleased> {
            let mut found = Vec::new();
            $(found.extend($object::slab().published().map(|object| Unreleased {
                kind: $name,
                address: object.handle().addr(),
                references: object.reference_count(),
            }));)*
            found
        }
    };
}

objects! {
    LoaderConfig: "loader config", ur_loader_config_handle_t_, UR_RESULT_ERROR_INVALID_ARGUMENT;
    Adapter: "adapter", ur_adapter_handle_t_, UR_RESULT_ERROR_INVALID_ARGUMENT;
    Platform: "platform", ur_platform_handle_t_, UR_RESULT_ERROR_INVALID_PLATFORM;
    Device: "device", ur_device_handle_t_, UR_RESULT_ERROR_INVALID_DEVICE;
    Context: "context", ur_context_handle_t_, UR_RESULT_ERROR_INVALID_CONTEXT;
    Queue: "queue", ur_queue_handle_t_, UR_RESULT_ERROR_INVALID_QUEUE;
    Event: "event", ur_event_handle_t_, UR_RESULT_ERROR_INVALID_EVENT;
    Memory: "memory object", ur_mem_handle_t_, UR_RESULT_ERROR_INVALID_MEM_OBJECT;
    Sampler: "sampler", ur_sampler_handle_t_, UR_RESULT_ERROR_INVALID_SAMPLER;
    UsmPool: "USM pool", ur_usm_pool_handle_t_, UR_RESULT_ERROR_INVALID_ARGUMENT;
    PhysicalMemory: "physical memory", ur_physical_mem_handle_t_, UR_RESULT_ERROR_INVALID_ARGUMENT;
    Program: "program", ur_program_handle_t_, UR_RESULT_ERROR_INVALID_PROGRAM;
    Kernel: "kernel", ur_kernel_handle_t_, UR_RESULT_ERROR_INVALID_KERNEL;
    CommandBuffer: "command buffer", ur_exp_command_buffer_handle_t_,
        UR_RESULT_ERROR_INVALID_COMMAND_BUFFER_EXP;
    CommandHandle: "command", ur_exp_command_buffer_command_handle_t_,
        UR_RESULT_ERROR_INVALID_COMMAND_BUFFER_COMMAND_HANDLE_EXP;
}

pub(super) fn retain<T: Object<Code = ur_result_t>>(handle: *mut T::Opaque) -> Result<()> {
    Ok(T::retain(handle)?)
}

pub(super) fn release<T: Object<Code = ur_result_t>>(handle: *mut T::Opaque) -> Result<()> {
    Ok(T::release(handle).map(drop)?)
}
