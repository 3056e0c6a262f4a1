//! How many items should be [interleaved](crate::interleaved).

use crate::kernel::Kernel;
use crate::{Loops, MOST_INTERLEAVED, Machine, Tier, Variant};

/// The instructions and the branches, of all items together, that are worth compiling: while a
/// launch waits, the same for groups of one item, and in the background.
const LONGEST_FIRST: (u32, u32) = (11_000, 380);
const LONGEST_FIRST_ALONE: (u32, u32) = (22_000, 950);
const LONGEST_TUNED: (u32, u32) = (40_000, 1_500);

/// The best number for the variant's own code, and another that may be better still.
pub fn choose(kernel: &Kernel, variant: &Variant, machine: &Machine) -> [Option<u32>; 2] {
    let found = kernel
        .as_written
        .and_then(|it| Some((it.has_vectors, it.chain?)));
    let has_company = match variant.loops {
        Loops::Flat { longest, .. } => longest > 1,
        Loops::Groups(_) => true,
    };
    let Some((has_vectors, chain)) = found.filter(|_| has_company && variant.is_hot()) else {
        return [None; 2];
    };
    let fits = |items: u32, (instructions, branches)| {
        items * chain.instructions <= instructions && chain.branches <= branches
    };
    let limits = match variant.tier {
        Tier::Tuned => LONGEST_TUNED,
        _ if variant.items() == Some(1) => LONGEST_FIRST_ALONE,
        _ => LONGEST_FIRST,
    };
    // Scalars have half as many registers.
    let has_room = has_vectors && machine.vector_registers >= 32;
    let mostly_waits = chain.items >= MOST_INTERLEAVED - 1;
    let counts = match has_room && mostly_waits {
        true => [MOST_INTERLEAVED, 2],
        false => [2, MOST_INTERLEAVED],
    };
    let best = (counts.into_iter()).find(|&items| items <= counts[0] && fits(items, limits));
    // An item that keeps several vectors busy by itself leaves another none of sixteen registers.
    let best = best.filter(|_| has_room || mostly_waits || !has_vectors);
    let is_rival = |&items: &u32| Some(items) != best && fits(items, LONGEST_TUNED);
    [best, counts.into_iter().find(is_rival)]
}
