//! The OpenCL C front end: clang's spir64 bitcode, turned into scalar IR.

mod clang;

pub use clang::{Header, run_clang};

use super::{Input, Interface, Translator};
use crate::{Error, Result};

/// The extensions of the OpenCL C language that programs may use.
pub const OPENCL_C_EXTENSIONS: &[&str] = &["cl_khr_fp64"];
/// The optional features of OpenCL C 3.0 that programs may use.
pub const OPENCL_C_FEATURES: &[&str] = &["__opencl_c_fp64"];

pub(super) fn check(_: &Input, _: usize) -> Result<(Interface, Box<dyn Translator>)> {
    Err(Error::Compile("error: OpenCL C is not supported".into()))
}
