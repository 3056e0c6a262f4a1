//! Prefetches for what the processor does not foresee.

use std::collections::BTreeSet;

use super::future::Future;
use super::site::{Pattern, Site};
use crate::Tactics;
use crate::analysis::induction::{Induction, Step};
use crate::emit::values::Values;
use crate::emit::writer::{Reg, Variable, Writer, long, word};
use crate::ir::{Op, Type, Value};
use crate::passes::Lowered;

const LINE: u32 = 64;
const ITERATIONS_AHEAD: i64 = 8;
const CLAIMED_BYTES: u32 = 8 * LINE;
/// How far ahead structs and lists are asked for.
const LEAD: i64 = 1024;
const LIST_BYTES: u32 = 2 * LINE;
const MOST_TILE_LINES: usize = 8;
const MOST_LISTS: usize = 4;

pub struct Prefetcher<'a> {
    induction: Induction<'a>,
    /// Where the item has got to in each list that the next is likely to go on with.
    lists: Vec<Variable>,
}

impl<'a> Prefetcher<'a> {
    pub fn new(kernel: &'a Lowered) -> Self {
        Prefetcher {
            induction: Induction::new(&kernel.function, &kernel.cfg),
            lists: Vec::new(),
        }
    }

    /// Asks for what a load will read a few iterations from now. The items of a GPU
    /// program step a whole group or grid at a time, and the processor follows no stride that long.
    pub fn strides(&self, v: &mut Values, load: &Site) {
        let (induction, ranges) = (&self.induction, ranges(v, load));
        let Some(&(address, _, bytes)) = ranges.first() else {
            return;
        };
        let is_cached = load.is_scratch || induction.is_repeated(load.value);
        let is_far = match induction.address_step(load.value) {
            Some(Step::Constant(step)) => step.unsigned_abs() > u64::from(bytes.max(LINE)),
            other => other.is_some(),
        };
        let is_wanted = v.plan.uses(Tactics::STRIDE_PREFETCHING) && is_far && !is_cached;
        let Some(header) = induction.innermost(load.value).filter(|_| is_wanted) else {
            return;
        };
        // With a barrier, the rest of the group comes between one iteration and the next.
        let cfg = &v.plan.kernel.cfg;
        let takes_rounds = cfg
            .body(header)
            .any(|it| cfg.ends_in_barrier(v.function, it));
        let iterations = if takes_rounds { 1 } else { ITERATIONS_AHEAD };
        let future = Future { induction, header };
        let mut ahead = future.distance(v, address, iterations);
        // Past the end of a buffer there is often no page, and each prefetch would look for it anew.
        if let Some(is_reached) = future.is_reached(v, iterations) {
            ahead = v.out.select(&is_reached, &ahead, &long(0));
        }
        for (address, start, bytes) in ranges {
            let (first, out) = (v.first(address), &mut v.out);
            let later = out.offset(&first, &ahead);
            lines(out, &later, start, bytes, false);
            // That misses a loop's first iterations, which counts when a chunk uses little of each line.
            if bytes < LINE && load.is_contiguous() {
                lines(out, &first, LINE.into(), LINE, false);
            }
        }
    }

    /// Notes where a lone item's loop has got to, if it reads an array in order.
    pub fn follow_list(&mut self, v: &mut Values, load: &Site, address: &Reg) {
        let is_wanted = v.plan.uses(Tactics::LIST_PREFETCHING) && self.lists.len() < MOST_LISTS;
        let step = self.induction.address_step(load.value);
        // The last address of a load that some iterations skip would take a register of its own.
        let is_list = matches!(step, Some(Step::Constant(1..=16)))
            && self.induction.is_in_every_iteration(load.value);
        if is_wanted && !load.is_scratch && is_list {
            let last = v
                .out
                .variable("last address", load.value.index(), Type::Ptr);
            v.out.set(&last, address);
            self.lists.push(last);
        }
    }

    /// Asks for what later items will read, if each goes on where the one before stopped, as in a
    /// sparse matrix. Their loops are too short and uneven for the processor to run ahead.
    pub fn lists(&mut self, out: &mut Writer) {
        for list in self.lists.drain(..) {
            let last = out.get(&list);
            lines(out, &last, LEAD, LIST_BYTES, false);
        }
    }
}

/// The address, the offset and the length of each range that a load reads, if they are short.
fn ranges(v: &Values, load: &Site) -> Vec<(Value, i64, u32)> {
    let (inst, size) = (&v.function[load.address], load.ty.bytes());
    match (&inst.op, load.pattern) {
        (Op::Tiled(tile), _) => {
            let line = |&(row, at): &(usize, i64)| (inst.args[row], at & -i64::from(LINE), LINE);
            let lines = BTreeSet::from_iter(tile.places.iter().map(line));
            let is_short = lines.len() <= MOST_TILE_LINES;
            lines.into_iter().filter(|_| is_short).collect()
        }
        (_, Pattern::Dense(pitch)) => vec![(load.address, 0, v.width * pitch * size)],
        _ if load.is_contiguous() => vec![(load.address, 0, v.width * size)],
        _ => Vec::new(),
    }
}

/// Asks for the structs that a later chunk of a large launch will read. The shuffles that take them
/// apart fill the processor's window, so it does not get to the next loads by itself.
pub fn structs(v: &mut Values, load: &Site, pitch: u32) {
    if v.plan.uses(Tactics::STRUCT_PREFETCHING) && !v.place.is_in_loop && !load.is_scratch {
        let (first, bytes) = (v.first(load.address), v.width * pitch * load.ty.bytes());
        lines(&mut v.out, &first, LEAD, bytes, false);
    }
}

/// Claims at once the lines that contiguous atomics will update, in this chunk and the next few.
/// Otherwise each comes from another core's cache only when its turn has come.
pub fn for_update(v: &mut Values, site: &Site) {
    if v.plan.uses(Tactics::STRIDE_PREFETCHING) && site.pattern == Pattern::Ascending {
        let first = v.first(site.address);
        lines(&mut v.out, &first, 0, CLAIMED_BYTES, true);
    }
}

fn lines(out: &mut Writer, from: &Reg, ahead: i64, bytes: u32, to_write: bool) {
    let (start, writes) = (out.offset_by(from, ahead), word(to_write.into()));
    for line in (0..bytes).step_by(LINE as usize) {
        let address = out.offset_by(&start, line.into());
        out.effect("prefetch", &[&address, &writes, &"i32 3, i32 1"]);
    }
}
