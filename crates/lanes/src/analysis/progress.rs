//! Whether a kernel's waiting loops can run in lanes. They cannot if a lane may spin for one that is
//! masked off, since that one runs only when the loop has ended.

use super::cfg::{Cfg, Node};
use super::shape::Shapes;
use crate::ir::{Binary, Function, Op, Predicate, Value};

/// Whether all lanes that enter each of the loops leave it together.
pub fn lanes_leave_together(
    function: &Function,
    cfg: &Cfg,
    shapes: &Shapes,
    spins: &[Node],
) -> bool {
    let owners = shapes.schedule(function, cfg).mask_owners(cfg);
    let stays_whole = |header: Node| owners[header] != header;
    (spins.iter())
        .all(|&header| stays_whole(header) || lone_lane(function, cfg, shapes, header).is_some())
}

/// Whether lanes that pass one of the loops by may go on to signal, before all lanes meet again.
pub fn bystanders_may_signal(
    function: &Function,
    cfg: &Cfg,
    shapes: &Shapes,
    spins: &[Node],
) -> bool {
    let schedule = shapes.schedule(function, cfg);
    let owners = schedule.mask_owners(cfg);
    spins.iter().any(|&header| {
        let spinner = lone_lane(function, cfg, shapes, header);
        let mut work = Vec::from_iter(schedule.waiting(header));
        let mut seen = vec![false; cfg.len()];
        'nodes: while let Some(node) = work.pop() {
            let is_spinner = spinner.is_some() && lone_lane(function, cfg, shapes, node) == spinner;
            if std::mem::replace(&mut seen[node], true) {
                continue;
            }
            for &value in &cfg.block(function, node).body {
                match function[value].op {
                    Op::SubGroup(_) | Op::Ballot | Op::SubGroupBarrier if owners[node] == 0 => {
                        continue 'nodes;
                    }
                    _ if is_spinner => {}
                    Op::Store(access) if !access.is_plain() => return true,
                    Op::AtomicRmw(..) | Op::CompareExchange(..) => return true,
                    _ => {}
                }
            }
            if !cfg.ends_in_barrier(function, node) {
                work.extend(&cfg.successors[node]);
            }
        }
        false
    })
}

/// The condition that lets only one lane come to `node`, if there is one.
fn lone_lane(function: &Function, cfg: &Cfg, shapes: &Shapes, node: Node) -> Option<Value> {
    [node]
        .into_iter()
        .chain(cfg.dominators(node))
        .find_map(|node| {
            let &[from] = &cfg.predecessors[node][..] else {
                return None;
            };
            let condition = cfg.condition(function, from)?;
            singles_out(function, shapes, condition, cfg.successors[from][0] == node)
                .then_some(condition)
        })
}

/// Whether `condition` has this answer in at most one lane.
fn singles_out(function: &Function, shapes: &Shapes, condition: Value, answer: bool) -> bool {
    let inst = &function[condition];
    let either = |index: usize| {
        [0, index]
            .iter()
            .any(|&n| singles_out(function, shapes, inst.args[n], answer))
    };
    let stride = |index: usize| shapes[inst.args[index]].exact().map(|linear| linear.stride);
    match (&inst.op, answer) {
        (Op::Compare(Predicate::Eq), true) | (Op::Compare(Predicate::Ne), false) => {
            let is_wide = function[inst.args[0]].ty.bits() >= 8;
            is_wide
                && matches!(
                    (stride(0), stride(1)),
                    (Some(1), Some(0)) | (Some(0), Some(1))
                )
        }
        (Op::Binary(Binary::And, _), true) | (Op::Binary(Binary::Or, _), false) => either(1),
        (Op::Select, true) if function.constant(inst.args[2]) == Some(0) => either(1),
        (Op::Select, false) if function.constant(inst.args[1]) == Some(-1) => either(2),
        _ => false,
    }
}
