//! The OpenCL 3.0 driver, which an ICD loader reaches through [`dispatch::TABLE`].
//!
//! Each handle wraps an object of the runtime, with what only OpenCL remembers about it. Handles
//! are validated. Every other pointer is trusted to be null or as the specification describes it:
//! that is the contract of each `unsafe` entry point, and "the caller's promise" in their bodies.

#![allow(non_snake_case, reason = "entry points have the specification's names")]

/// Makes a type the object behind one kind of handle, and writes its retain and release calls.
macro_rules! object {
    ($type:ident, $name:literal, $invalid:ident $(, $retain:ident, $release:ident)?) => {
        impl crate::boundary::Object for $type {
            type Opaque = std::ffi::c_void;
            type Code = opencl_sys::cl_int;
            const INVALID: Self::Code = opencl_sys::$invalid;
            const NAME: &'static str = $name;

            fn slab() -> &'static crate::boundary::Slab<Self> {
                static SLAB: crate::boundary::Slab<$type> = crate::boundary::Slab::new();
                &SLAB
            }

            fn dispatch_table() -> *const std::ffi::c_void {
                std::ptr::from_ref(&super::dispatch::TABLE).cast()
            }
        }

        $(
            pub extern "C" fn $retain(handle: *mut std::ffi::c_void) -> cl_int {
                status(stringify!($retain), || Ok($type::retain(handle)?))
            }

            pub extern "C" fn $release(handle: *mut std::ffi::c_void) -> cl_int {
                status(stringify!($release), || Ok($type::release(handle).map(drop)?))
            }
        )?
    };
}

mod absent;
mod arguments;
mod buffer;
mod buffer_commands;
mod build;
mod context;
mod device;
mod device_info;
mod dispatch;
mod enqueue;
mod error;
mod event;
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
mod transfer;

pub use context::Context;
pub use device::Device;
pub use event::Event;
pub use kernel::Kernel;
pub use memory::Memory;
pub use platform::Platform;
pub use program::Program;
pub use queue::Queue;
pub use sampler::Sampler;
