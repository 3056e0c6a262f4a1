//! LLVM types and values, and a writer of instructions as text.

mod builder;
mod ty;
mod value;

pub(crate) use builder::{Builder, emit, list};
pub(crate) use ty::{Class, Form, Kind, Origin, Ty};
pub(crate) use value::{Constant, Data, Quoted, Repr, Value, sign_extend, truncate, widen_float};
