//! How many items should run side by side.
//!
//! Several registers per value hide latency and share the scalar work, until they spill or the code
//! grows too large. A `trial` is the kernel, lowered one register wide.

use super::estimate::Estimate;
use crate::analysis::pressure;
use crate::passes::Lowered;
use crate::{LocalSize, Loops, MAX_WIDTH, Machine, Variant};

/// The most vector instructions that widening beyond one register may lead to.
const LARGEST_CODE: u32 = 3000;
/// Each register of a masked access takes one of the seven mask registers, and tests need some too.
const MOST_MASKS: u32 = 4;
/// The private memory of a chunk should stay in the first-level cache.
const MOST_PRIVATE_BYTES: u64 = 16 << 10;
const HUGE_PRIVATE_BYTES: u64 = 4 << 20;

pub fn has_huge_arrays(trial: &Lowered) -> bool {
    trial.slots.bytes > HUGE_PRIVATE_BYTES
}

/// The best width for a launch of any geometry.
pub fn ideal(trial: &Lowered, estimate: &Estimate, machine: &Machine) -> u32 {
    let registers = pressure::of(&trial.function, &trial.cfg, &trial.shapes);
    let registers = registers + estimate.mask_registers;
    // In a loop a few spills cost less than the latency that the extra lanes hide. Straight code
    // overlaps with the next chunk anyway.
    let has_loops = trial.cfg.headers().next().is_some();
    let available = machine.vector_registers * if has_loops { 3 } else { 2 } / 2;
    let fits = |factor: u32| {
        // A loop that waits leaves so much time to fill that a second register may spill.
        let may_spill = estimate.loop_waits && factor == 2 && registers <= available;
        (registers * factor <= available || may_spill)
            && (!machine.has_mask_registers || estimate.mask_registers * factor <= MOST_MASKS)
            && is_small(factor, trial, estimate)
            && estimate.lane_work * 2.0 < estimate.vector
    };
    // A lone chain of dependent operations needs eight registers to keep the arithmetic units busy.
    let is_chain =
        has_loops && registers * 8 <= machine.vector_registers && trial.width * 8 <= MAX_WIDTH;
    let mut factors = [8, 4, 2].into_iter().skip(usize::from(!is_chain));
    trial.width * factors.find(|&factor| fits(factor)).unwrap_or(1)
}

/// Whether twice `width` is worth the time that it takes to compile.
pub fn can_double(width: u32, trial: &Lowered, estimate: &Estimate) -> bool {
    width < MAX_WIDTH && is_small(width / trial.width, trial, estimate)
}

/// Whether the code and the private memory stay small at this many registers per value.
fn is_small(factor: u32, trial: &Lowered, estimate: &Estimate) -> bool {
    estimate.size * factor <= LARGEST_CODE
        && trial.slots.bytes * u64::from(factor) <= MOST_PRIVATE_BYTES
}

/// The widest width up to `best` that suits the variant's launches.
pub fn fit(best: u32, variant: &Variant, machine: &Machine) -> u32 {
    let best = if variant.is_hot() {
        best
    } else {
        best.min(machine.lanes())
    };
    let size = match variant.loops {
        Loops::Groups(LocalSize::Known(size)) => size,
        Loops::Groups(_) => return best.min(machine.lanes()),
        // A row's length is not known, so neither is how much a very wide tail would waste.
        Loops::Flat {
            multiple, longest, ..
        } => {
            return best.min(longest).min(multiple.max(4 * machine.lanes()));
        }
    };
    let items: u32 = size.iter().product();
    let row = size.into_iter().find(|&extent| extent > 1).unwrap_or(1);
    match 1 << row.trailing_zeros() {
        // A chunk that stays in one row of its group has contiguous accesses.
        multiple @ 4.. if row < items => best.min(multiple),
        _ if row < items => best.min(machine.lanes()),
        _ => {
            let mut widths = std::iter::successors(Some(best), |width| Some(width / 2));
            let wastes_little = |&width: &u32| 3 * items.next_multiple_of(width) <= 4 * items;
            widths.find(wastes_little).unwrap_or(1)
        }
    }
}
