//! Handles.

use libc::uintptr_t;

pub struct ur_loader_config_handle_t_(());
pub type ur_loader_config_handle_t = *mut ur_loader_config_handle_t_;
pub struct ur_adapter_handle_t_(());
pub type ur_adapter_handle_t = *mut ur_adapter_handle_t_;
pub struct ur_platform_handle_t_(());
pub type ur_platform_handle_t = *mut ur_platform_handle_t_;
pub struct ur_device_handle_t_(());
pub type ur_device_handle_t = *mut ur_device_handle_t_;
pub struct ur_context_handle_t_(());
pub type ur_context_handle_t = *mut ur_context_handle_t_;
pub struct ur_event_handle_t_(());
pub type ur_event_handle_t = *mut ur_event_handle_t_;
pub struct ur_program_handle_t_(());
pub type ur_program_handle_t = *mut ur_program_handle_t_;
pub struct ur_kernel_handle_t_(());
pub type ur_kernel_handle_t = *mut ur_kernel_handle_t_;
pub struct ur_queue_handle_t_(());
pub type ur_queue_handle_t = *mut ur_queue_handle_t_;

/// An object of Ursa's OpenCL driver.
pub type ur_native_handle_t = uintptr_t;
pub struct ur_sampler_handle_t_(());
pub type ur_sampler_handle_t = *mut ur_sampler_handle_t_;
pub struct ur_mem_handle_t_(());
pub type ur_mem_handle_t = *mut ur_mem_handle_t_;
pub struct ur_physical_mem_handle_t_(());
pub type ur_physical_mem_handle_t = *mut ur_physical_mem_handle_t_;
pub struct ur_usm_pool_handle_t_(());
pub type ur_usm_pool_handle_t = *mut ur_usm_pool_handle_t_;

pub type ur_exp_image_native_handle_t = uintptr_t;

pub type ur_exp_image_mem_native_handle_t = uintptr_t;
pub struct ur_exp_external_mem_handle_t_(());
pub type ur_exp_external_mem_handle_t = *mut ur_exp_external_mem_handle_t_;
pub struct ur_exp_external_semaphore_handle_t_(());
pub type ur_exp_external_semaphore_handle_t = *mut ur_exp_external_semaphore_handle_t_;
pub struct ur_exp_command_buffer_handle_t_(());
pub type ur_exp_command_buffer_handle_t = *mut ur_exp_command_buffer_handle_t_;
pub struct ur_exp_command_buffer_command_handle_t_(());
pub type ur_exp_command_buffer_command_handle_t = *mut ur_exp_command_buffer_command_handle_t_;
