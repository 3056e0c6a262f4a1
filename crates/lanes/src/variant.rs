//! What a compiled kernel may assume about its launch, and about the machine.

use crate::Strategy;

/// The widest chunk. A launch that is split along its lanes is split at multiples of it.
pub const MAX_WIDTH: u32 = 64;

/// Bytes before and after local memory and the state, which inactive lanes may read and rewrite.
pub const MARGIN: u64 = 8 * MAX_WIDTH as u64;

#[derive(Clone, Copy, Debug)]
pub struct Machine {
    pub vector_bits: u32,
    pub vector_registers: u32,
    /// Whether comparisons give bit masks, as in AVX-512, rather than whole lanes.
    pub has_mask_registers: bool,
    /// Whether 32- and 64-bit lanes can be loaded and stored under a mask.
    pub has_masked_memory: bool,
    /// Whether a masked store of several registers beats storing its active lanes one by one.
    pub masks_stores_quickly: bool,
    pub has_avx2: bool,
    /// Whether gather and scatter instructions beat going lane by lane.
    pub gathers_quickly: bool,
    /// Whether stores can bypass the cache.
    pub has_streaming_stores: bool,
}

impl Machine {
    /// How many 32-bit lanes one register holds.
    pub fn lanes(&self) -> u32 {
        self.vector_bits / 32
    }
}

/// How the function's two loops cover the range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Loops {
    /// The outer loop runs over groups along x, and the inner over each group's items, in the order
    /// of their linear ids.
    Groups(LocalSize),
    /// For a kernel whose groups share nothing: the loops run over global ids.
    Flat {
        /// The dimensions of the inner loop, of the outer loop and of neither.
        order: [usize; 3],
        /// A power of two that divides the length of the inner loop.
        multiple: u32,
        /// That length rounded up to a power of two, or [`MAX_WIDTH`] if that is less.
        longest: u32,
        /// The size of the groups, if the kernel asks which one it is in. A chunk may hold several.
        packed: Option<[u32; 3]>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LocalSize {
    /// Of every group, so the launch is uniform.
    Known([u32; 3]),
    /// Any size along x, and 1 along y and z.
    Row,
    Any,
}

/// How large the global ids can be. Most kernels keep them in an `int`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ids {
    /// There is no offset, and they fit 31 bits.
    Small,
    /// Sizes and offsets fit 30 bits, so their sums fit 31.
    Offset,
    Any,
}

impl Ids {
    /// What every global size and offset is less than.
    pub(crate) fn limit(self) -> u64 {
        match self {
            Ids::Small => 1 << 31,
            Ids::Offset => 1 << 30,
            Ids::Any => u64::MAX,
        }
    }

    pub fn admits(self, sizes: [u64; 3], offsets: [u64; 3]) -> bool {
        let fit = sizes.iter().chain(&offsets).all(|&it| it < self.limit());
        self == Ids::Any || fit && (self == Ids::Offset || offsets == [0; 3])
    }
}

/// How much compile time the code is worth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tier {
    /// One register wide, with loops for gathers.
    Quick,
    Hot,
    /// With a second copy of the code for chunks whose lanes stay together.
    Tuned,
}

/// An integer in the argument block.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
)]
pub struct Scalar {
    pub offset: u32,
    pub bytes: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    pub loops: Loops,
    pub ids: Ids,
    pub tier: Tier,
    /// The launch has at least this many items.
    pub least_items: u64,
    /// Arguments whose values are known.
    pub scalars: Vec<(Scalar, u64)>,
    pub sub_group_size: u32,
    /// The most items that a group can have.
    pub largest_group: u32,
    /// Ranks only this width, a power of two, unless the kernel is right at only one.
    pub width: Option<u32>,
    /// One that the kernel allows, or else the first in rank.
    pub strategy: Option<Strategy>,
    /// Whether the SSA form is verified after each pass.
    pub verifies: bool,
}

impl Variant {
    pub fn is_hot(&self) -> bool {
        self.tier != Tier::Quick
    }

    /// Whether the inner loop has one item, as it has in a single task.
    pub(crate) fn is_lone_item(&self) -> bool {
        matches!(self.loops, Loops::Flat { longest: 1, .. }) || self.items() == Some(1)
    }

    /// The number of items in a group, if it is known.
    pub fn items(&self) -> Option<u32> {
        match self.loops {
            Loops::Groups(LocalSize::Known(size)) => Some(size.iter().product()),
            _ => None,
        }
    }

    /// Whether the last chunk of the inner loop may be partial.
    pub(crate) fn has_tail(&self, width: u32) -> bool {
        let multiple = match self.loops {
            Loops::Flat { multiple, .. } => multiple,
            Loops::Groups(_) => self.items().unwrap_or(1),
        };
        !multiple.is_multiple_of(width)
    }
}

/// Which launches it is for.
impl std::fmt::Display for Variant {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(match self.tier {
            Tier::Quick => "quick",
            Tier::Hot => "hot",
            Tier::Tuned => "tuned",
        })?;
        if let Loops::Groups(LocalSize::Known([x, y, z])) = self.loops {
            write!(out, ", groups of {x}x{y}x{z}")?;
        }
        if let Loops::Flat {
            packed: Some([x, y, z]),
            ..
        } = self.loops
        {
            write!(out, ", packed groups of {x}x{y}x{z}")?;
        }
        match self.scalars.len() {
            0 => Ok(()),
            count => write!(out, ", {count} of its arguments known"),
        }
    }
}
