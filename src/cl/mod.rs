//! The OpenCL 3.0 driver, which an ICD loader reaches through [`dispatch::TABLE`].
//!
//! Each handle wraps an object of the runtime, with what only OpenCL remembers about it. Handles
//! are validated. Every other pointer is trusted to be null or as the specification describes it:
//! that is the contract of each `unsafe` entry point, and "the caller's promise" in their bodies.

#![allow(non_snake_case, reason = "entry points have the specification's names")]

mod absent;
mod arguments;
mod buffer;
mod buffer_commands;
mod build;
mod command_buffer;
mod context;
mod device;
mod device_info;
mod dispatch;
mod enqueue;
mod error;
mod event;
mod extensions;
mod flags;
mod image;
mod image_commands;
mod kernel;
mod launch;
mod lists;
mod memory;
mod platform;
mod program;
mod queue;
mod results;
mod sampler;
mod svm;
mod symbols;
mod transfer;
mod usm;

pub use context::Context;
pub use device::Device;
pub use event::Event;
pub use kernel::Kernel;
pub use memory::Memory;
pub use platform::Platform;
pub use program::Program;
pub use queue::Queue;
pub use sampler::Sampler;

/// Where the answer to a query goes.
type Info = crate::boundary::Info<error::Error>;
