//! Removes what no effect and no branch depends on.

use crate::ir::Function;

pub fn remove(function: &mut Function) {
    let effects = function
        .placed()
        .filter(|&value| function[value].op.has_effect());
    let conditions = function
        .blocks
        .iter()
        .filter_map(|block| block.terminator.condition());
    let mut work: Vec<_> = effects.chain(conditions).collect();
    let mut is_live = function.per_value(false);
    while let Some(value) = work.pop() {
        if !std::mem::replace(&mut is_live[value], true) {
            work.extend(&function[value].args);
        }
    }
    for block in &mut function.blocks {
        block.phis.retain(|&value| is_live[value]);
        block.body.retain(|&value| is_live[value]);
    }
}
