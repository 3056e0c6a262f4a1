//! What a whole program is compiled for.

use std::path::PathBuf;

use ursa_ir::debug::Detail;
use ursa_ir::device::Description;
use ursa_llvm::Target;

#[derive(Clone, Debug)]
pub struct Config {
    pub device: &'static Description,
    pub target: Target,
    pub check: Option<Level>,
    /// If kernels with debug information are compiled for a debugger, the folder in which that
    /// will find the sources that have no file.
    pub source_folder: Option<PathBuf>,
    /// Runs some work on at most so many threads at once, and waits for them.
    pub on_threads: fn(usize, &(dyn Fn() + Sync)),
}

impl Config {
    /// How much is kept of the debug information that a program has.
    pub(crate) fn detail(&self) -> Detail {
        match self.source_folder {
            Some(_) => Detail::Full,
            None => Detail::Lines,
        }
    }
}

/// How much is checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Level {
    /// Addresses and barriers.
    Memory,
    /// Also races, and the initialisation of local memory.
    Full,
}
