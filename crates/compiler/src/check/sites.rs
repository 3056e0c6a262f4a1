//! What instrumenting a kernel leaves for its launches.

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

/// Checked code finds these words after its arguments: the addresses of the arrays in which items
/// wait for their sub-group and for their group, that of a byte for each [`Base`] which says whether
/// the host wants to see its reads, that of a start and a room for each [`Site`], and then a start and a size for each base.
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

    pub fn wanted(&self) -> usize {
        self.start + 16
    }

    pub fn allowed(&self) -> usize {
        self.start + 24
    }

    pub fn bounds(&self, base: usize) -> usize {
        self.start + 32 + 16 * base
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
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Origin {
    #[default]
    Unknown,
    /// An index into [`Sites::bases`].
    Base(usize),
    /// A variable of this size.
    Private(usize),
    Variable(usize),
}

/// Goes with each value that may be unset. It is 0 if the value is set, and otherwise names the site
/// that the value came from. Of two, the greater is kept.
#[derive(Clone, Copy)]
pub struct Taint(pub u32);

impl Taint {
    /// From here on the value cannot be padding or the unused part of a buffer, so that even to copy
    /// it to global memory is a use.
    pub const GRAVE: u32 = 1 << 30;

    pub fn new(site: usize, is_grave: bool) -> Self {
        Self((site as u32 + 1) | if is_grave { Self::GRAVE } else { 0 })
    }

    pub fn site(self) -> usize {
        (self.0 & !Self::GRAVE) as usize - 1
    }
}

/// What the host does at a site.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Role {
    /// Judges an address that has failed its quick test.
    #[default]
    Guard,
    /// Records an access, and tells whether a read finds unset bytes.
    Watch,
    /// Both, for a copy or a fill of any length.
    Block,
    /// Makes local memory unset again, as an unset value has been stored there.
    Spoil,
    /// Reports that an unset value is used. It is given the [`Taint`] as the address.
    Use,
    /// Nothing: it is a private variable, or a read of one, for a taint to name.
    Source,
    /// Begins a group.
    Start,
    /// Accounts for a barrier or a collective, to which items have signed in.
    Meeting { whole_group: bool },
    /// Accounts for a barrier that the whole group is sure to reach.
    SureBarrier,
    /// Takes one side of a barrier of all groups for an atomic write or read.
    Signal,
}

/// A place at which checked code may call the host.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Site {
    pub role: Role,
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
    /// Or volatile, and perhaps meant as an atomic.
    pub is_atomic: bool,
    /// No barrier is known to order it with all the writes of its object.
    pub may_race: bool,
    /// It is a read whose value is followed, if that is unset.
    pub gives_taint: bool,
    /// It is an atomic that computes with what it finds.
    pub updates: bool,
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
    /// It calls through pointers, and so may write memory unseen.
    pub has_unchecked_calls: bool,
    #[serde(skip)]
    lines: OnceLock<Arc<[String]>>,
}

impl Sites {
    /// The line of each site, for what outlives the kernel.
    pub fn lines(&self) -> &Arc<[String]> {
        (self.lines).get_or_init(|| self.all.iter().map(|site| site.line.clone()).collect())
    }

    pub fn add(&mut self, site: Site) -> usize {
        self.all.push(site);
        self.all.len() - 1
    }

    pub fn is_local(&self, origin: Origin) -> bool {
        matches!(origin, Origin::Base(index) if !matches!(self.bases[index], Base::Argument(_)))
    }

    pub fn add_base(&mut self, base: Base) -> usize {
        let known = self.bases.iter().position(|&other| other == base);
        known.unwrap_or_else(|| {
            self.bases.push(base);
            self.bases.len() - 1
        })
    }
}
