//! The contract between the front ends, the compiler and the executors. `docs/ir.md` describes it.

#![forbid(unsafe_code)]

pub mod device;
mod error;
mod frame;
pub mod graph;
mod info;
mod interface;
pub mod intrinsics;
pub mod limits;

pub use error::{Error, Result};
pub use frame::{Field, Frame};
pub use info::{Access, Argument, ArgumentKind, Declaration, KernelInfo};
pub use interface::{Export, Function, Import, Interface, Linkage, Relocation, Root, Variable};
