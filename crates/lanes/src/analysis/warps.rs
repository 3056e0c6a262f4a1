//! Finds warp-synchronous code, which hands values to its neighbours through `volatile` local memory
//! with no barrier. It is right only if the items of a GPU's warp run in step.

use super::cfg::{Cfg, Node};
use super::roots::Roots;
use crate::ir::{Function, Inst, Op, Source, Value};

pub const WARP: u32 = 32;

pub fn is_warp_synchronous(function: &Function, cfg: &Cfg) -> bool {
    let is_volatile =
        |value: Value| matches!(function[value].op, Op::Load(a) | Op::Store(a) if a.volatile);
    hands_over(function, cfg, is_volatile)
}

/// Whether it could be doing so without `volatile`. That is a race, but one that GPUs let pass.
pub fn may_count_on_neighbours(function: &Function, cfg: &Cfg) -> bool {
    hands_over(function, cfg, |_| true)
}

fn hands_over(function: &Function, cfg: &Cfg, is_marked: impl Fn(Value) -> bool) -> bool {
    let is_local = |inst: &Inst| matches!(inst.op, Op::Source(Source::Local));
    if !function.placed().any(&is_marked) || !function.values.iter().any(is_local) {
        return false;
    }
    let roots = Roots::new(function);
    let has = |node: Node, stores: bool, needs_mark: bool| {
        function.contents(cfg.blocks[node]).any(|value| {
            let inst = &function[value];
            let may_be_local = || match function[roots.of(inst.args[0])].op {
                Op::Source(source) => source == Source::Local,
                ref op => !matches!(op, Op::Alloca { .. } | Op::Literal(_)),
            };
            matches!(
                (&inst.op, stores),
                (Op::Store(_), true) | (Op::Load(_), false)
            ) && (is_marked(value) || !needs_mark)
                && may_be_local()
        })
    };
    // A store and a load in either order, at least one of them marked.
    [[false, false], [false, true], [true, false], [true, true]]
        .into_iter()
        .any(|[stores, marked]| {
            let first = cfg.nodes().filter(|&node| has(node, stores, marked));
            let later = cfg.until_barrier(function, first.collect());
            later.into_iter().any(|node| has(node, !stores, !marked))
        })
}
