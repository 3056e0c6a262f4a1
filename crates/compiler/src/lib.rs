//! Links programs, and compiles their kernels to object code.
//!
//! ```text
//! Input -> Unit -> Linked -> scalar IR (-> check) -> fast or reference -> Artifact
//! ```
//!
//! Nothing here starts a thread, maps code or reads a variable. Calls that reach LLVM must be made
//! inside `ursa_os::isolated`.

#![forbid(unsafe_code)]

mod bases;
pub mod binary;
mod byte_dot;
pub mod check;
mod config;
pub mod fast;
mod front;
mod link;
mod outline;
pub mod reference;
mod rounding;
mod traits;
mod weight;

pub use config::{Config, Level};
pub use front::{Format, Input, SpecValues, Unit, parse_spirv};
pub use link::{CALLABLE, Linked, VARIABLE_PREFIX};
pub use outline::{Instrumented, Outline};
pub use traits::Traits;
pub use ursa_spirv::{Binary as Spirv, SpecConstant};
