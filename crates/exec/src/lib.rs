//! Builds programs, and loads and runs their kernels.
//!
//! A [`Program`] is compiled and linked into an [`Executable`], which finds every error and places
//! the program's variables, but generates no code. That happens when a [`Kernel`] is first
//! prepared for a [`Launch`], unless the disk [`cache`] has it.

mod attempt;
pub mod cache;
pub mod check;
mod debugging;
mod executable;
mod fast;
mod host;
mod instance;
mod kernel;
mod launch;
mod load;
mod program;
mod range;
mod reference;
mod settings;
mod source;

pub use debugging::Debugging;
pub use executable::Executable;
pub use host::GridBarrier;
pub use instance::Global;
pub use kernel::{Batch, Kernel, Launch};
pub use program::{Program, Status};
pub use range::{Geometry, NdRange};
pub use settings::{Executor, Listings, Settings, Specialise};
pub use source::{Report, readable_name};
pub use ursa_builtins::image;
pub use ursa_compiler::binary::BinaryType;
pub use ursa_ir::{
    Access, Argument, ArgumentKind, Declaration, Error, KernelInfo, Result, device, limits,
};
pub use ursa_lanes::{Strategy, Tier};
pub use ursa_llvm::Target;
pub use ursa_opencl_c::Header;
