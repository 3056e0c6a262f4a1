//! How many vector registers a kernel needs at once, if a register holds a chunk of 32-bit lanes.

use rustc_hash::FxHashSet;

use super::cfg::Cfg;
use super::liveness::{Liveness, phi_operands};
use super::shape::{Shape, Shapes};
use super::storage::Storage;
use crate::ir::{Block, Function, Value};

/// The most in the deepest loops, or else in the whole kernel.
pub fn of(function: &Function, cfg: &Cfg, shapes: &Shapes) -> u32 {
    let liveness = Storage::new(function, cfg, shapes).liveness;
    let depth = |node| cfg.loops(node).count();
    let deepest = cfg.nodes().map(depth).max().unwrap_or(0);
    let hot = cfg.nodes().filter(|&node| depth(node) == deepest);
    let hot = hot.map(|node| cfg.blocks[node]);
    // What merely passes through a loop waits on the stack at no cost.
    let mut touched = FxHashSet::default();
    for value in hot.clone().flat_map(|block| function.contents(block)) {
        touched.insert(value);
        touched.extend(&function[value].args);
    }
    let weight = |value: Value| match shapes[value] {
        Shape::Varying if touched.contains(&value) => function[value].ty.bits().div_ceil(32),
        _ => 0,
    };
    let peaks = hot.map(|block| peak(function, &liveness, block, weight));
    peaks.fold(1, u32::max)
}

fn peak(function: &Function, all: &Liveness, block: Block, weight: impl Fn(Value) -> u32) -> u32 {
    let mut live: FxHashSet<_> = phi_operands(function, block).collect();
    for next in function.blocks[block].terminator.successors() {
        live.extend(&all.live_in[next]);
    }
    let mut now: u32 = live.iter().map(|&value| weight(value)).sum();
    let mut peak = now;
    for &value in function.blocks[block].body.iter().rev() {
        now -= live.take(&value).map_or(0, &weight);
        let born = function[value].args.iter().filter(|&&arg| live.insert(arg));
        now += born.map(|&arg| weight(arg)).sum::<u32>();
        peak = peak.max(now);
    }
    peak
}
