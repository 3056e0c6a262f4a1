//! Finds warp-synchronous code, which hands values to its neighbours through `volatile` local memory
//! with no barrier. It is right only if the items of a GPU's warp run in step.

use super::cfg::{Cfg, Node};
use super::roots::Roots;
use crate::ir::{Function, Inst, Op, Source, Value};

pub const WARP: u32 = 32;

pub fn is_warp_synchronous(function: &Function, cfg: &Cfg) -> bool {
    let is_volatile =
        |value: Value| matches!(function[value].op, Op::Load(a) | Op::Store(a) if a.volatile);
    let is_local = |inst: &Inst| matches!(inst.op, Op::Source(Source::Local));
    if !function.placed().any(is_volatile) || !function.values.iter().any(is_local) {
        return false;
    }
    let roots = Roots::new(function);
    let has = |node: Node, stores: bool, needs_volatile: bool| {
        function.contents(cfg.blocks[node]).any(|value| {
            let inst = &function[value];
            let may_be_local = || match function[roots.of(inst.args[0])].op {
                Op::Source(source) => source == Source::Local,
                ref op => !matches!(op, Op::Alloca { .. } | Op::Literal(_)),
            };
            matches!(
                (&inst.op, stores),
                (Op::Store(_), true) | (Op::Load(_), false)
            ) && (is_volatile(value) || !needs_volatile)
                && may_be_local()
        })
    };
    // A store and a load in either order, at least one of them volatile.
    [[false, false], [false, true], [true, false], [true, true]]
        .into_iter()
        .any(|[stores, volatile]| {
            let first = cfg.nodes().filter(|&node| has(node, stores, volatile));
            let later = cfg.until_barrier(function, first.collect());
            later.into_iter().any(|node| has(node, !stores, !volatile))
        })
}
