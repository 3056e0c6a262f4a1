//! The types that applications hold by handle.

use ursa_os::log::Level;

use super::adapter::Adapter;
use super::buffer::Memory;
use super::command_buffer::{CommandBuffer, CommandHandle};
use super::context::{Context, UsmPool};
use super::device::Device;
use super::event::Event;
use super::kernel::Kernel;
use super::layers::{LoaderConfig, report};
use super::platform::Platform;
use super::program::Program;
use super::queue::Queue;
use super::sampler::Sampler;
use super::tables::dispatch_table;
use super::types::*;
use super::virtual_memory::PhysicalMemory;
use crate::boundary::{Object, object};

macro_rules! objects {
    ($($type:ident: $name:literal, $opaque:ident, $invalid:ident;)*) => {
        $(object!($type, $name, $opaque, $invalid: ur_result_t, dispatch_table());)*

        /// Reports each handle that the application has not released.
        pub(super) fn report_leaks() {
            $(report_leaks_of::<$type>();)*
        }
    };
}

fn report_leaks_of<T: Object>() {
    for object in T::slab().published() {
        let (kind, address, count) = (T::NAME, object.handle().addr(), object.reference_count());
        let line = format_args!("leak: {kind} {address:#x} has {count} reference(s) at teardown");
        report(Level::Error, line);
    }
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
