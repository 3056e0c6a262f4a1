//! Reads and checks SPIR-V, and translates it to LLVM IR.
#![forbid(unsafe_code)]

mod interface;
pub mod intrinsics;

pub use interface::{
    Argument, ArgumentKind, Export, Function, ImageAccess, ImageKind, Import, Kernel, MathOptions,
    Options, Relocation, Root, SpecConstant, Variable,
};
