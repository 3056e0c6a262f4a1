//! Checked mode's half in the running process.
//!
//! Accesses that fail the quick test in the code call [`hooks`], which go to the thread's
//! [`session`]. That asks [`targets`] and [`bounds`] whether the address is sound, and [`history`]
//! and [`order`] whether it is raced for.

mod bounds;
mod fault;
mod history;
mod hooks;
mod inspection;
mod order;
mod reporter;
mod run;
mod session;
mod shadow;
mod targets;

use std::ops::Range;

pub use fault::{Fault, FaultKind, Object, ObjectKind, Party};
pub(crate) use hooks::symbol;
pub use inspection::Inspector;
pub(crate) use run::Piece;
pub use shadow::release_spare_records;
pub use ursa_compiler::Level;

/// What the checker needs from the runtime for one launch.
pub trait Host {
    /// The allocations, live or lately freed, that hold `address` or end at it.
    fn objects_at(&self, address: usize) -> Vec<Object>;
    /// Where the local arguments lie in a group's local memory.
    fn local_arguments(&self) -> &[Range<u64>];
    /// The same for all threads that run the launch.
    fn inspector(&self) -> &Inspector;
    /// Called once for each kind of fault at each place in the kernel, from any of those threads.
    fn report(&self, fault: &Fault);
}
