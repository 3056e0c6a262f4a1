//! What launches, transfers and host tasks have in common.

use std::ops::Range;

use ursa_exec::check::Turn;

use crate::Result;
use crate::schedule::Workload;

/// The work of a command, in independent units.
pub trait Task {
    /// What a profile calls it.
    fn name(&self) -> &str;

    fn workload(&self) -> Workload;

    /// Whether the contents of memory could make it far slower than predicted.
    fn may_surprise(&self) -> bool {
        false
    }

    fn run(&self, units: Range<u64>) -> Result<()>;

    /// In checked mode, told its place among other commands, if that is known.
    fn set_turn(&self, _turn: Option<Turn>) {}

    /// Told how long all the units took, added up over threads.
    fn measured(&self, _nanos: u64) {}
}
