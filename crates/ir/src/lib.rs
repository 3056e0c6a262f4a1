//! The contract between the front ends, the compiler and the executors. `docs/ir.md` describes it.

#![forbid(unsafe_code)]

mod arguments;
pub mod bits;
pub mod debug;
pub mod device;
mod error;
mod frame;
pub mod graph;
mod info;
mod interface;
pub mod intrinsics;
pub mod limits;
mod types;
mod value;
mod write;

pub use arguments::IMAGE_BYTES;
pub use error::{Error, Result};
pub use frame::{Field, Frame};
pub use info::{Access, Argument, ArgumentKind, Declaration, KernelInfo};
pub use interface::{
    Export, Function, Import, Interface, Linkage, Refusals, Relocation, Root, Variable,
};
pub use types::{Kind, Type};
pub use value::{Quoted, Repr, Value, list};
pub use write::{Label, Writer};
