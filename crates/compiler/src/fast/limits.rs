//! How heavy a kernel may be for each kind of code.
//!
//! A vector instruction takes about 100 µs to compile, and longer in a larger function. A scalar one
//! that is not optimised takes 2 µs in a function of any size. So past a limit the code is plainer.

use ursa_lanes::{Tier, Variant};

use crate::weight::{DEEPEST, MOST_ENTRIES, Weight};

/// The limits of one tier.
pub struct Limits {
    /// For a kernel to be cleaned up in full, as far as can be told beforehand.
    pub cleaned: Weight,
    /// For what then remains of it to be spread over lanes.
    pub in_lanes: Weight,
    /// For a function of the vectoriser's output to be optimised.
    pub optimised: Weight,
    /// The sizes from which repeated functions stay out of line, tried in turn.
    pub outlined: &'static [u64],
}

/// For the code that a launch waits for.
pub const FIRST: Limits = Limits {
    cleaned: limit(8_000, 800, 16, 8),
    in_lanes: limit(4_000, 400, 16, 8),
    optimised: limit(12_000, 400, DEEPEST, u64::MAX),
    outlined: &[u64::MAX],
};

/// The same for groups of one item. Those get no lanes, which are most of the cost, and are the
/// mark of a program that gives each item a great deal to do.
const FIRST_ALONE: Limits = Limits {
    cleaned: limit(40_000, 2_400, 16, 8),
    in_lanes: limit(12_000, 1_000, 16, 8),
    optimised: limit(24_000, 1_000, DEEPEST, u64::MAX),
    outlined: &[u64::MAX],
};

/// For code that is compiled in the background.
pub const TUNED: Limits = Limits {
    cleaned: limit(120_000, 6_000, 32, 16),
    in_lanes: limit(120_000, 3_000, 32, 16),
    optimised: limit(60_000, 3_000, DEEPEST, u64::MAX),
    outlined: &[u64::MAX, 1_000, 200],
};

/// Functions start to stay out of line once the kernel is longer than this.
pub const ALL_INLINED: Weight = limit(40_000, 3_000, u64::MAX, u64::MAX);

/// The size from which a repeated function stays out of line in plain code.
pub const OUTLINED_IF_PLAIN: u64 = 30;

/// A longer kernel is left to the reference executor, which inlines nothing.
pub const HEAVIEST: Weight = limit(400_000, 100_000, u64::MAX, u64::MAX);

/// So is a heavier one that needs the vectoriser, as for its barriers.
pub const IMPORTED: Weight = limit(u64::MAX, 10_000, DEEPEST, MOST_ENTRIES);

/// The limits on the kernel itself. The first code has the higher ones if a width is demanded of it.
pub fn of_kernel(variant: &Variant, has_sub_groups: bool) -> &'static Limits {
    let is_demanded = has_sub_groups || variant.width.is_some() || variant.strategy.is_some();
    if is_demanded { &TUNED } else { of(variant) }
}

pub fn of(variant: &Variant) -> &'static Limits {
    match variant.tier {
        Tier::Tuned => &TUNED,
        Tier::Hot if variant.items() == Some(1) => &FIRST_ALONE,
        _ => &FIRST,
    }
}

const fn limit(instructions: u64, branches: u64, depth: u64, entries: u64) -> Weight {
    Weight {
        instructions,
        branches,
        depth,
        entries,
    }
}
