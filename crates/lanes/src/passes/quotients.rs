//! Keeps in a register the lanes of `id / n` and its like, if a loop further in needs them all.
//!
//! A guarded value is computed wherever it is used. One that divides by a variable takes a branch
//! to compute, which LLVM cannot hoist.

use rustc_hash::FxHashMap;

use crate::analysis::cfg::{Cfg, Node};
use crate::analysis::shape::{Shape, Shapes};
use crate::ir::{Function, Op, Value};

pub fn hoist(function: &mut Function, cfg: &Cfg, shapes: &Shapes) {
    // Each guarded value that comes of a division, with its node.
    let mut quotients = FxHashMap::default();
    let mut copies = FxHashMap::<Value, Value>::default();
    for node in cfg.nodes() {
        for value in cfg.block(function, node).body.clone() {
            let inst = function[value].clone();
            let divides = matches!(inst.op, Op::Binary(op, _) if op.divides())
                && function.constant(inst.args[1]).is_none();
            let inherits = inst.args.iter().any(|arg| quotients.contains_key(arg));
            if shapes[value].is_guarded() && (divides || inherits) {
                quotients.insert(value, node);
            }
            // An access does better with the guard.
            let is_hot = shapes[value] == Shape::Varying && inst.op.is_pure();
            for (index, &arg) in inst.args.iter().enumerate().filter(|_| is_hot) {
                let is_outside = |&home: &Node| cfg.header[home] != cfg.header[node];
                if quotients.get(&arg).is_some_and(is_outside) {
                    let copy = || function.add(Op::Spread, function[arg].ty, &[arg]);
                    let copy = *copies.entry(arg).or_insert_with(copy);
                    function.values[value].args[index] = copy;
                }
            }
        }
    }
    for block in function.blocks.iter_mut().filter(|_| !copies.is_empty()) {
        let with_copy = |value: &Value| [Some(*value), copies.get(value).copied()];
        block.body = block.body.iter().flat_map(with_copy).flatten().collect();
    }
}
