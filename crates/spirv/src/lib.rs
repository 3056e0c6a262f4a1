//! Reads and checks SPIR-V, and translates it to LLVM IR.
//!
//! [`Binary::parse`] frames the words. [`Module::new`] indexes the declarations, folds the
//! constants and checks every function. [`Module::translate`] writes the scalar IR, as text, of one
//! kernel's or function's call graph.
//!
//! Checking a function is translating it with the text switched off, so whatever passes the check
//! translates, and LLVM accepts the result. What fails it is left out of the module's interface,
//! with all that needs it.
#![forbid(unsafe_code)]

mod binary;
mod bodies;
mod constant;
mod debug;
mod error;
mod expect;
mod function;
mod index;
mod interface;
mod kernel;
pub mod limits;
mod module;
mod variable;
mod wide;

pub use binary::Binary;
pub use error::{Error, Problem};
pub use interface::{MathOptions, Options, SpecConstant};
pub use module::Module;
