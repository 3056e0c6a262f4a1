//! The Unified Runtime API.
//!
//! # Safety
//! Every entry point asks the same of its caller: a pointer is null, or valid for the use and the
//! length that the API gives it. Handles, counts and enums may hold anything. Checks come in
//! upstream's order, which applications' tests rely on: null pointers, handles, enums, the rest.

#![allow(
    non_snake_case,
    reason = "the API fixes its functions' and parameters' names"
)]

#[macro_use]
mod arguments;

mod adapter;
mod buffer;
mod client;
mod command_buffer;
mod context;
mod device;
mod device_info;
mod enqueue;
mod error;
mod event;
mod image;
mod kernel;
mod later;
mod launch;
mod layers;
mod library;
mod loader;
mod mkl;
mod native;
mod objects;
mod peer;
mod platform;
mod program;
mod queue;
mod results;
mod sampler;
mod selector;
mod tables;
mod transfer;
mod twin;
mod types;
mod unsupported;
mod usm;
mod usm_pool;
mod virtual_memory;

/// Everything that the adapter's tables list.
mod functions {
    pub(super) use super::command_buffer::{append::*, update::*, *};
    pub(super) use super::enqueue::{memory::*, usm::*, *};
    pub(super) use super::{
        adapter::*, buffer::*, context::*, device::*, device_info::*, event::*, image::*,
        kernel::*, launch::*, native::*, peer::*, platform::*, program::*, queue::*, sampler::*,
        unsupported::*, usm::*, usm_pool::*, virtual_memory::*,
    };
}
