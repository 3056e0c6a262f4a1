//! Finds loops in which an item may wait for another: locks, and flags that are polled.
//!
//! Lanes leave a loop together, so a lane that waits for one beside it would wait for ever.

use super::flow::Flow;
use super::induction::Loops;
use crate::ir::{Function, Op, Update, Value};

pub fn may_spin(function: &Function, flow: &Flow) -> bool {
    let loops = Loops::new(function, flow);
    flow.nodes().any(|node| {
        let leaves = |&header: &usize| {
            flow.successors[node]
                .iter()
                .any(|&n| !flow.is_in(n, header))
        };
        let condition = function.blocks[flow.blocks[node]].end.condition();
        let left = flow.loops(node).take_while(leaves).last();
        condition.zip(left).is_some_and(|(condition, header)| {
            loops
                .slice(condition, header)
                .any(|value| polls(function, &loops, value, header))
        })
    })
}

fn polls(function: &Function, loops: &Loops, value: Value, header: usize) -> bool {
    let inst = &function[value];
    // A loop that retries with the value that it found is lock-free, and waits for nobody.
    let is_fixed = |index: usize| !loops.is_inside(inst.args[index], header);
    match inst.op {
        Op::Load(access) => !access.is_plain() && !feeds_exchange(function, loops, value, header),
        Op::CompareExchange(..) => is_fixed(1),
        Op::Update(Update::Add | Update::Sub, _) => function.constant(inst.args[1]) == Some(0),
        Op::Update(..) => is_fixed(0),
        _ => false,
    }
}

/// Whether a compare-and-swap in the loop expects what `load` gave.
fn feeds_exchange(function: &Function, loops: &Loops, load: Value, header: usize) -> bool {
    let is_exchange = |&value: &Value| matches!(function[value].op, Op::CompareExchange(..));
    let mut exchanges = function.placed().filter(is_exchange);
    exchanges.any(|value| {
        loops
            .slice(function[value].args[1], header)
            .any(|from| from == load)
    })
}
