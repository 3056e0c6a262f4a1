//! Orders independent chains of arithmetic a few at a time, instead of all in step.
//!
//! The sixteen components of a `float16` are sixteen chains. Taken in step, as the source has them,
//! each value is spilled before its next use. Only pure instructions move, and only past others on
//! which they do not depend.

use rustc_hash::FxHashMap;

use crate::analysis::shape::{Shape, Shapes};
use crate::ir::{Function, Value};

/// The 32-bit results in one batch: enough to hide latency, and few enough to stay in registers.
const BATCH_WORDS: u32 = 6;
/// Shorter chains gain nothing.
const SHORTEST_CHAIN: usize = 8;

pub fn order_chains(function: &mut Function, shapes: &Shapes) {
    for block in function.blocks.indices() {
        let mut body = std::mem::take(&mut function.blocks[block].body);
        for run in body.split_mut(|&value| !function[value].op.is_pure()) {
            order_run(function, shapes, run);
        }
        function.blocks[block].body = body;
    }
}

fn order_run(function: &Function, shapes: &Shapes, run: &mut [Value]) {
    let chains = chains(function, shapes, run);
    let mut lengths = FxHashMap::default();
    chains
        .values()
        .for_each(|&chain| *lengths.entry(chain).or_insert(0) += 1);
    // Scalars and short chains go first, as batch 0.
    let (mut batches, mut words) = (FxHashMap::default(), 0);
    for &value in run.iter() {
        if let Some(chain) = chains
            .get(&value)
            .filter(|chain| lengths[chain] >= SHORTEST_CHAIN)
        {
            batches.entry(*chain).or_insert_with(|| {
                words += function[value].ty.bits().div_ceil(32);
                words.div_ceil(BATCH_WORDS)
            });
        }
    }
    if words > BATCH_WORDS + 2 {
        run.sort_by_key(|value| chains.get(value).and_then(|chain| batches.get(chain)));
    }
}

/// For each varying value of the run, one value that stands for all that it is connected to.
fn chains(function: &Function, shapes: &Shapes, run: &[Value]) -> FxHashMap<Value, Value> {
    fn find(parents: &mut FxHashMap<Value, Value>, mut value: Value) -> Value {
        while parents[&value] != value {
            let above = parents[&parents[&value]];
            parents.insert(value, above);
            value = above;
        }
        value
    }
    let mut parents = FxHashMap::default();
    let varying = || {
        run.iter()
            .copied()
            .filter(|&value| shapes[value] == Shape::Varying)
    };
    for value in varying() {
        parents.insert(value, value);
        for &arg in &function[value].args {
            if parents.contains_key(&arg) {
                let (own, other) = (find(&mut parents, value), find(&mut parents, arg));
                parents.insert(own, other);
            }
        }
    }
    varying()
        .map(|value| (value, find(&mut parents, value)))
        .collect()
}
