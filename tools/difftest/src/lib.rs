//! A differential tester for the compiler. `docs/testing.md` says how to use it.
//!
//! ```text
//! seed -> generate -> kernel -> model: the right bytes, and those that may be touched
//!                            -> emit: SPIR-V or OpenCL C -> run: each executor, between guard pages
//! ```
//!
//! A [`sweep`] does that for many seeds in a child process, and what fails goes to [`shrink`].

pub mod emit;
pub mod generate;
pub mod kernel;
pub mod model;
pub mod run;
pub mod shrink;
pub mod sweep;
