//! The loops around the regions: over groups or rows, from region to region, and over chunks.

use std::ops::Range;

use ursa_ir::Field;
use ursa_ir::graph::closure;

use super::barriers::{self, RETURNED, next_region, region_number};
use super::branches::Emit;
use super::memory::{Memory, Tally};
use super::values::Values;
use super::writer::{Label, Reg, boolean, long, parameter};
use super::yields::Rounds;
use super::{PARAMETERS, collectives, control, x86};
use crate::analysis::storage::{Home, Saved};
use crate::ir::{Type, Value};
use crate::{Loops, RUN};

const LONGEST_VISIBLE_LOOP: usize = 128;

/// The body of the work-group function, with all regions in it.
pub fn whole(v: &mut Values, memory: &mut Memory) {
    launch_values(v);
    let items = item_bounds(v);
    memory.tally = Tally::open(v);
    let all = 0..v.plan.regions.len();
    outer_loop(v, |v, finished| regions(v, memory, all, &items, finished));
    if let Some(tally) = memory.tally.take() {
        tally.close(&mut v.out);
    }
    epilogue(v);
}

/// The body of a work-group function that calls its regions, `per_part` to a function.
pub fn over_parts(v: &mut Values, per_part: usize) {
    outer_loop(v, |v, finished| {
        let (out, place) = (&mut v.out, &v.place);
        let next = out.variable_with(&region_number(0));
        let (header, called, region) = (out.start_loop(), out.label(), out.get(&next));
        let part = out.with_int("udiv", &region, per_part as i64);
        let labels = Vec::from_iter(v.plan.regions.chunks(per_part).map(|_| out.label()));
        out.switch(&part, 0, &labels);
        let arguments = format!("{PARAMETERS}, {}, {}, {region}", place.shared, place.outer);
        for (index, label) in labels.into_iter().enumerate() {
            out.start(label);
            let call = format_args!("call i32 @{RUN}.{index}({arguments})");
            let after = out.op(Type::I32, call);
            out.set(&next, &after);
            out.jump(called);
        }
        out.start(called);
        let region = out.get(&next);
        let has_returned = out.compare("eq", &region, &region_number(RETURNED));
        out.branch(&has_returned, finished, header);
    });
    epilogue(v);
}

/// The body of a function that runs one group from `%region` on, for as long as it stays in
/// `range`, and returns the region that is next.
pub fn part(v: &mut Values, memory: &mut Memory, range: Range<usize>) {
    launch_values_of(v, range.clone());
    let (items, left) = (item_bounds(v), v.out.label());
    regions(v, memory, range, &items, left);
    v.out.start(left);
    let variable = next_region(&mut v.out);
    let next = v.out.get(&variable);
    v.out.line(format_args!("ret {next}"));
}

/// The body of a function that runs `%item` of a kernel without barriers.
pub fn one_item(v: &mut Values, memory: &mut Memory) {
    launch_values(v);
    v.place.state = barriers::chunk_state(v);
    let done = v.out.label();
    control::chunk(v, memory, &v.plan.regions[0], None, done);
    v.out.start(done);
    epilogue(v);
}

/// Gives the bounds of the inner loop.
fn item_bounds(v: &mut Values) -> [Reg; 2] {
    match (v.plan.variant.loops, v.plan.variant.items()) {
        (_, Some(items)) => [long(0), long(items.into())],
        (Loops::Groups(_), None) => [long(0), v.field(Field::ItemEnd)],
        (Loops::Flat { .. }, None) => [v.field(Field::ItemFirst), v.field(Field::ItemEnd)],
    }
}

/// Computes whatever is the same for the whole launch.
fn launch_values(v: &mut Values) {
    for value in v.function.values.indices() {
        if v.plan.storage.homes[value] == Home::Launch && v.plan.use_counts[value] > 0 {
            v.first(value);
        }
    }
}

/// The same, as far as some of the regions use it.
fn launch_values_of(v: &mut Values, regions: Range<usize>) {
    let (function, homes) = (v.function, &v.plan.storage.homes);
    let blocks = v.plan.regions[regions].iter().flat_map(|it| &it.cfg.blocks);
    let roots = blocks.flat_map(|&block| function.contents(block));
    let mut used = Vec::from_iter(closure(roots, |value| {
        let is_computed_here = |&arg: &Value| matches!(homes[arg], Home::Launch | Home::OnDemand);
        let args = function[value].args.iter().copied();
        args.filter(is_computed_here).collect()
    }));
    used.retain(|&value| homes[value] == Home::Launch);
    used.sort();
    for value in used {
        v.first(value);
    }
}

fn epilogue(v: &mut Values) {
    if v.counts.streaming_stores > 0 {
        x86::fence_streaming_stores(&mut v.out);
    }
    v.out.line(format_args!("ret void"));
}

/// `body` ends by going to the label that it is given.
fn outer_loop(v: &mut Values, body: impl FnOnce(&mut Values, Label)) {
    v.place.shared = v.out.bytes(v.plan.storage.shared.bytes);
    let (first, end) = (v.field(Field::OuterFirst), v.field(Field::OuterEnd));
    let (counter, finished) = (v.out.variable_with(&first), v.out.label());
    let header = start_loop(v, v.plan.kernel.cfg.len(), finished);
    v.place.outer = v.out.get(&counter);
    body(v, finished);
    v.out.start(finished);
    let has_more = v.out.advance(&counter, 1, &end);
    v.out.jump_if(&has_more, header);
}

/// A loop of many blocks gets a second entry, never taken, at `inside`. LLVM then sees no loop, and
/// does not hoist every constant out of it only to spill them all.
fn start_loop(v: &mut Values, blocks: usize, inside: Label) -> Label {
    if blocks > LONGEST_VISIBLE_LOOP {
        let dimensions = v.field(Field::WorkDim);
        let never = v.out.compare_int("eq", &dimensions, 0);
        v.out.jump_if(&never, inside);
    }
    v.out.start_loop()
}

/// Runs regions until the group returns or comes to one that is not in `range`.
fn regions(
    v: &mut Values,
    memory: &mut Memory,
    range: Range<usize>,
    items: &[Reg; 2],
    left: Label,
) {
    let labels: Vec<_> = range.clone().map(|_| v.out.label()).collect();
    match labels.len() == v.plan.regions.len() {
        true => v.out.jump(labels[0]),
        false => v
            .out
            .switch(&parameter(Type::I32, "%region"), range.start, &labels),
    }
    let label = |region: usize| match region {
        _ if region == RETURNED || !range.contains(&region) => left,
        _ => labels[region - range.start],
    };
    for (index, &start) in range.clone().zip(&labels) {
        v.out.start(start);
        v.scoped(|v| region(v, memory, index, items));
        dispatch(v, index, label);
    }
}

/// Goes on to the region behind the barrier at which the chunks have stopped.
fn dispatch(v: &mut Values, index: usize, label: impl Fn(usize) -> Label) {
    let exits = v.plan.regions[index].exits(v.function).into_iter();
    let mut targets = exits.map(|exit| exit.map_or(RETURNED, |block| v.plan.region_at(block)));
    let last = targets.next_back().unwrap_or(RETURNED);
    let variable = next_region(&mut v.out);
    let next = v.out.get(&variable);
    for target in targets {
        let is_next = v.out.compare("eq", &next, &region_number(target));
        v.out.jump_if(&is_next, label(target));
    }
    v.out.jump(label(last));
}

/// Runs one region for each chunk.
fn region(v: &mut Values, memory: &mut Memory, index: usize, [first, end]: &[Reg; 2]) {
    let (plan, region) = (v.plan, &v.plan.regions[index]);
    v.place.blocks.fill(false);
    (region.cfg.blocks.iter()).for_each(|block| v.place.blocks[block.index()] = true);
    if let Some(combine) = region.combine {
        collectives::combine(v, combine, end);
    }
    let next = next_region(&mut v.out);
    v.out.set(&next, &region_number(RETURNED));
    // What the region changes needs a working copy. The group's is read before any chunk runs.
    let mut changed = Vec::new();
    for &value in &plan.storage.liveness.live_in[region.entry()] {
        if v.is_defined_in_region(value) {
            let is_shared = matches!(plan.storage.saved[&value], Saved::Once(_));
            changed.push((value, is_shared.then(|| v.restore(value))));
        }
    }

    let rounds = (!region.yields.is_empty()).then(|| Rounds::begin(&mut v.out, &region.yields));
    let (counter, [done, after]) = (v.out.variable_with(first), v.out.labels());
    let header = start_loop(v, region.cfg.len(), done);
    v.place.item = v.out.get(&counter);
    v.place.state = barriers::chunk_state(v);
    let is_busy = control::is_busy(&mut v.out);
    v.out.set(&is_busy, &boolean(region.gates.is_empty()));
    rounds.iter().for_each(|it| it.start_chunk(v));
    v.out.mask = barriers::entry_mask(v, index, end, done);
    for (value, shared) in changed {
        let initial = shared.unwrap_or_else(|| v.restore(value));
        let variable = v.variable_of(value);
        v.out.set(&variable, &initial);
    }
    control::chunk(v, memory, region, rounds.as_ref(), done);
    rounds.iter().for_each(|it| it.resume_chunk(v, done));

    let out = &mut v.out;
    out.start(done);
    memory.prefetcher.lists(out);
    let (has_more, was_busy) = (out.advance(&counter, v.width, end), out.get(&is_busy));
    let goes_on = out.binary("and", &has_more, &was_busy);
    out.branch(&goes_on, header, after);
    out.start(after);
    rounds.into_iter().for_each(|it| it.end(out));
}
