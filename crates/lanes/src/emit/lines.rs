//! The kernel's source lines: marks for the machine code's line table, and what each line costs.
//!
//! Nothing here writes an instruction, so lines change no code.

use std::collections::{BTreeMap, BTreeSet};

use ursa_ir::debug::Mark;
use ursa_llvm::Location;

use super::values::Values;
use crate::analysis::cfg::{Cfg, Node};
use crate::analysis::shape::Shape;
use crate::analysis::storage::{Saved, stored_type};
use crate::ir::{Terminator, Value};

/// What makes a line slower in lanes than it might be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum Cost {
    #[error("gathers")]
    Gather,
    #[error("scatters")]
    Scatter,
    #[error("calls lane by lane")]
    Call,
    #[error("diverges")]
    Branch,
    #[error("loops until the slowest lane is done")]
    Loop,
    #[error("makes a value that is kept across a barrier")]
    Kept,
    #[error("keeps {0} bytes of values for each item across its barrier")]
    Barrier(u32),
}

/// By file and line.
pub type Costs = BTreeMap<(String, u32), BTreeSet<Cost>>;

fn note(v: &mut Values, location: Option<&Location>, cost: Cost) {
    if let Some(at) = location {
        let costs = v.counts.lines.entry((at.file.clone(), at.line));
        let costs = costs.or_default();
        // Of several copies of a barrier, the dearest is told.
        costs.retain(
            |it| !matches!((it, cost), (Cost::Barrier(old), Cost::Barrier(new)) if *old < new),
        );
        if !matches!(
            (costs.last(), cost),
            (Some(Cost::Barrier(_)), Cost::Barrier(_))
        ) {
            costs.insert(cost);
        }
    }
}

/// Runs `emit`, which writes the code of `value`.
pub fn instruction(v: &mut Values, value: Value, emit: impl FnOnce(&mut Values)) {
    let function = v.function;
    let Some(at) = function[value].location.as_deref() else {
        return emit(v);
    };
    let counted = |v: &Values| [v.counts.gathers, v.counts.scatters, v.counts.calls];
    let before = counted(v);
    v.out
        .line(format_args!("{}", Mark::Line(&at.file, at.line)));
    emit(v);
    v.out.line(format_args!("{}", Mark::Nowhere));
    let costs = [Cost::Gather, Cost::Scatter, Cost::Call];
    for ((cost, before), after) in costs.into_iter().zip(before).zip(counted(v)) {
        note(v, Some(at).filter(|_| after > before), cost);
    }
}

/// Notes the branch that ends `node`, at which lanes may part.
pub fn divergent_branch(v: &mut Values, cfg: &Cfg, node: Node) {
    let function = v.function;
    // The branch of a rotated loop is often at its last line, and the test at its first.
    let test = cfg
        .condition(function, node)
        .map(|it| &function[it].location);
    let locations = test
        .into_iter()
        .chain([&cfg.block(function, node).location]);
    let cost = match cfg.header[node].is_some_and(|header| cfg.leaves(node, header)) {
        true => Cost::Loop,
        false => Cost::Branch,
    };
    note(v, locations.flatten().next().map(|at| &**at), cost);
}

/// Notes each value that takes room for each item across a barrier, and that barrier.
pub fn barriers(v: &mut Values) {
    let (function, storage, shapes) = (v.function, &v.plan.storage, v.shapes);
    for block in &function.blocks {
        let (Terminator::Barrier(next, _), Some(at)) = (&block.terminator, &block.location) else {
            continue;
        };
        let mut bytes = 0;
        for &value in &storage.liveness.live_in[*next] {
            if let (Some(Saved::Slot(_)), Shape::Varying) =
                (storage.saved.get(&value), shapes[value])
            {
                bytes += stored_type(function[value].ty).bytes();
                // A phi has no line of its own.
                let mut makers = [value]
                    .into_iter()
                    .chain(function[value].args.iter().copied());
                let made_at = makers.find_map(|it| function[it].location.as_deref());
                note(v, made_at, Cost::Kept);
            }
        }
        note(v, Some(&**at).filter(|_| bytes > 0), Cost::Barrier(bytes));
    }
}
