//! Compiles SPIR-V and OpenCL C programs to machine code.
//!
//! A [`Program`] is compiled and linked into an [`Executable`], which finds every error and places
//! the program's variables, but generates no code. That happens when a [`Kernel`] is first
//! prepared for a [`Launch`], unless the disk [`cache`] has it.
//!
//! ```text
//! front -> program::link -> kernel -> fast or reference -> llvm -> cache -> load
//! ```

pub mod cache;
pub mod check;
mod error;
mod fast;
mod fork;
mod front;
mod graph;
mod host;
mod info;
mod isolate;
mod kernel;
pub mod limits;
pub mod llvm;
mod load;
mod options;
mod program;
mod range;
mod reference;
mod settings;
mod stderr;
mod threads;
mod weight;
mod wire;

pub use error::{Error, Result};
pub use fork::{watch_forks, without_fork};
pub use front::opencl_c::{Header, OPENCL_C_EXTENSIONS, OPENCL_C_FEATURES};
pub use info::{Access, Argument, ArgumentKind, Declaration, KernelInfo};
pub use kernel::{Kernel, Launch, Listings, Report, readable_name};
pub use program::{BinaryType, Executable, Global, Program, Status};
pub use range::{Geometry, NdRange};
pub use settings::{Executor, Settings, Specialise};
pub use stderr::print;
pub use threads::with_signals_blocked;
pub use ursa_builtins::image;
