//! What instrumenting a kernel leaves for its launches.

use serde::{Deserialize, Serialize};

/// Checked code finds these words after its arguments: the addresses of the arrays in which items
/// wait for their sub-group and for their group, and then a start and a size for each [`Base`].
pub struct Table {
    start: usize,
}

impl Table {
    pub fn after(args_bytes: usize) -> Self {
        Self {
            start: args_bytes.next_multiple_of(8),
        }
    }

    pub fn waiting(&self, whole_group: bool) -> usize {
        self.start + 8 * usize::from(whole_group)
    }

    pub fn bounds(&self, base: usize) -> usize {
        self.start + 16 * (1 + base)
    }
}

/// A pointer that is known before any work-item runs.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Base {
    /// The one at this offset in the argument block.
    Argument(usize),
    /// The local memory whose offset is at this offset in the argument block.
    LocalArgument(usize),
    /// At this offset in local memory.
    LocalVariable(usize),
}

/// What the address of an access is an offset from.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Origin {
    #[default]
    Unknown,
    /// An index into [`Sites::bases`].
    Base(usize),
    /// A variable of this size.
    Private(usize),
    Variable(usize),
}

/// An access, or a barrier or collective.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Site {
    /// `file:line`, or nothing.
    pub line: String,
    pub origin: Origin,
    /// 0 if it is known only as the kernel runs.
    pub bytes: usize,
    /// The alignment that is checked.
    pub align: usize,
    /// A power of two that divides its address and its size.
    pub grain: usize,
    pub reads: bool,
    pub writes: bool,
    /// Or volatile.
    pub is_atomic: bool,
    /// It is atomic, and the kernel uses what it read.
    pub observes: bool,
    /// It writes one byte to all of its range.
    pub fills: bool,
    /// The base is the start of its object, so not the end of the one before.
    pub base_is_start: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Sites {
    pub all: Vec<Site>,
    pub bases: Vec<Base>,
    /// Whether items are numbered group by group, or else by their global ids.
    pub counts_by_groups: bool,
    /// Whether the kernel is small enough for the fast path.
    pub may_be_vectorised: bool,
}

impl Sites {
    pub fn add_base(&mut self, base: Base) -> usize {
        let known = self.bases.iter().position(|&other| other == base);
        known.unwrap_or_else(|| {
            self.bases.push(base);
            self.bases.len() - 1
        })
    }
}
