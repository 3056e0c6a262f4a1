//! What a whole program is compiled for.

use ursa_ir::device::Description;
use ursa_llvm::Target;

#[derive(Clone, Debug)]
pub struct Config {
    pub device: &'static Description,
    pub target: Target,
    pub check: Option<Level>,
    /// Runs some work on at most so many threads at once, and waits for them.
    pub on_threads: fn(usize, &(dyn Fn() + Sync)),
}

/// How much is checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Level {
    /// Addresses and barriers.
    Memory,
    /// Also races, and the initialisation of local memory.
    Full,
}
