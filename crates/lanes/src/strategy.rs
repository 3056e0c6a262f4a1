//! The ways to run a kernel, as plain data.
//!
//! The strategies of one variant give the same results, but for the order of atomics and the bits of
//! a NaN, and a call of their code leaves nothing undone. So one can take over from another between
//! two calls, given its own [`State`](crate::State) and an inner loop that starts at a multiple of
//! its width.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Strategy {
    pub form: Form,
    /// The items in a chunk, a power of two.
    pub width: u32,
    pub tactics: Tactics,
}

/// What the lanes of a register hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Form {
    /// Neighbouring items, through the whole kernel.
    Lanes,
    /// The elements of the kernel's own vectors. The width is 1.
    OwnVectors,
    /// The same, for a few items that take turns instruction by instruction.
    Interleaved,
    /// Neighbouring items up to the first test of their data. Those that pass run one at a time.
    Sieve,
}

/// The optional techniques. Each is used wherever it applies and is safe, so any set is legal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Tactics(u16);

bitflags::bitflags! {
    impl Tactics: u16 {
        /// Gathers, scatters and local atomics are straight code, not loops over the active lanes.
        const STRAIGHT_GATHERS = 1;
        /// The CPU's own gathers and scatters.
        const GATHER_INSTRUCTIONS = 1 << 1;
        /// A second copy of a region, for the chunks whose lanes stay together.
        const LOCKSTEP_COPIES = 1 << 2;
        /// Of the loops that hand values down a chain.
        const LOOP_UNROLLING = 1 << 3;
        /// For loops with long strides, and for contiguous atomics.
        const STRIDE_PREFETCHING = 1 << 4;
        /// For the structs that later chunks will take apart.
        const STRUCT_PREFETCHING = 1 << 5;
        /// For the lists that later items will go on with.
        const LIST_PREFETCHING = 1 << 6;
        /// Stores that bypass the cache.
        const STREAMING_STORES = 1 << 7;
        /// Each thread adds up its closing atomics before it makes them.
        const DEFERRED_ATOMICS = 1 << 8;
        /// The lanes of a compare-and-swap loop make one swap for each address among them.
        const JOINT_RETRIES = 1 << 9;
    }
}

impl Strategy {
    /// One item at a time, with no tactics.
    pub const SCALAR: Strategy = Strategy {
        form: Form::Lanes,
        width: 1,
        tactics: Tactics::empty(),
    };

    /// Words it by what sets it apart from `other`.
    pub fn beside(self, other: Strategy) -> String {
        let (more, fewer) = (self.tactics - other.tactics, other.tactics - self.tactics);
        match (self.form, self.width) == (other.form, other.width) {
            true if !more.is_empty() => format!("{self} with {more}"),
            true if !fewer.is_empty() => format!("{self} without {fewer}"),
            _ => self.to_string(),
        }
    }
}

/// The form and the width.
impl Display for Strategy {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match (self.form, self.width) {
            (Form::Lanes, 1) => write!(out, "scalar code"),
            (Form::Lanes, width) => write!(out, "{width} lanes"),
            (Form::OwnVectors, _) => write!(out, "its own vectors"),
            (Form::Interleaved, width) => write!(out, "{width} items interleaved"),
            (Form::Sieve, width) => write!(out, "a sieve of {width} lanes"),
        }
    }
}

impl Display for Tactics {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let names: Vec<_> = self.iter_names().map(|(name, _)| name).collect();
        out.write_str(&names.join(", ").to_lowercase().replace('_', " "))
    }
}
