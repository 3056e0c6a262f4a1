//! Checked mode's half in the running process.
//!
//! Checked code calls [`hooks`], which go to the thread's [`session`]. An address that has failed
//! its quick test is judged by [`targets`] and [`bounds`]. A [`chunk`] of accesses is [`visit`]ed:
//! [`written`] tells whether it finds unset bytes, [`history`] and [`order`] whether it races within
//! the launch, and [`rivals`] whether it races with another launch.

mod bounds;
mod calm;
mod chunk;
mod fault;
mod history;
mod hooks;
mod inspection;
mod local;
mod order;
mod reporter;
mod rivals;
mod roll;
mod run;
mod session;
mod shadow;
mod targets;
mod visit;
mod written;

use std::ops::Range;
use std::sync::Arc;

pub use fault::{Fault, FaultKind, Object, ObjectKind, Party, Rival};
pub(crate) use hooks::symbol;
pub use inspection::Inspector;
pub use rivals::Turn;
pub(crate) use run::Piece;
pub use ursa_compiler::Level;
pub use written::Written;

/// Gives back the memory that is kept for later launches.
pub fn release_spare_records() {
    rivals::forget_all();
    shadow::release_spares();
}

/// What the checker needs from the runtime for one launch.
pub trait Host {
    /// The allocations, live or lately freed, that hold `address` or end at it.
    fn objects_at(&self, address: usize) -> Vec<Object>;
    /// Which bytes of an allocation have been written, unless all may have been.
    fn written(&self, object: &Object) -> Option<Arc<Written>>;
    /// Where the local arguments lie in a group's local memory.
    fn local_arguments(&self) -> &[Range<u64>];
    /// The same for all threads that run the launch.
    fn inspector(&self) -> &Inspector;
    /// The launch's place among other commands, unless it may be ordered with any of them.
    fn turn(&self) -> Option<Turn>;
    /// Called once for each kind of fault at each place in the kernel, from any of those threads.
    fn report(&self, fault: &Fault);
}
