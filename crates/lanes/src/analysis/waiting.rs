//! Finds loops in which an item may wait for another: locks, and flags that are polled.
//!
//! Lanes leave a loop together, so a lane that waits for one beside it would wait for ever.

use super::flow::{Flow, Node};
use super::induction::Loops;
use crate::ir::{Cast, Function, Op, Update, Value};

pub fn may_spin(function: &Function, flow: &Flow) -> bool {
    let loops = &Loops::new(function, flow);
    flow.nodes().any(|node| {
        let leaves = |&header: &Node| {
            flow.successors[node]
                .iter()
                .any(|&n| !flow.is_in(n, header))
        };
        let left = flow.loops(node).take_while(leaves).last();
        left.is_some_and(|header| {
            Loop {
                function,
                flow,
                loops,
                header,
            }
            .waits_at(node)
        })
    })
}

struct Loop<'a> {
    function: &'a Function,
    flow: &'a Flow,
    loops: &'a Loops<'a>,
    header: Node,
}

impl Loop<'_> {
    /// Whether the branch that ends `exit` depends on a poll, directly or through a flag.
    fn waits_at(&self, exit: Node) -> bool {
        let choosers = self.inputs(exit).flat_map(|value| self.choosers(value));
        let mut inputs = choosers.chain([exit]).flat_map(|node| self.inputs(node));
        inputs.any(|value| self.polls(value))
    }

    /// What the loop computes the condition of `node` from.
    fn inputs(&self, node: Node) -> impl Iterator<Item = Value> {
        let condition = self.function.blocks[self.flow.blocks[node]].end.condition();
        condition
            .into_iter()
            .flat_map(|condition| self.loops.slice(condition, self.header))
    }

    /// The nodes whose branches choose among the operands of `value`, if it is a phi.
    fn choosers(&self, value: Value) -> std::ops::Range<Node> {
        match (&self.function[value].op, self.loops.node(value)) {
            (Op::Phi(_), Some(node)) => self.flow.dominator[node]..node,
            _ => 0..0,
        }
    }

    fn contents(&self) -> impl Iterator<Item = Value> {
        let nodes =
            (self.header..self.flow.len()).take_while(|&node| self.flow.is_in(node, self.header));
        nodes.flat_map(|node| self.function.contents(self.flow.blocks[node]))
    }

    fn polls(&self, value: Value) -> bool {
        let inst = &self.function[value];
        match inst.op {
            Op::Load(access) => {
                !access.is_plain()
                    && !self
                        .contents()
                        .any(|swap| self.retried_with(swap).contains(&value))
            }
            Op::CompareExchange(..) => self.retried_with(value).is_empty(),
            // A counter hands out work, unless it is only read, or is a semaphore that is given back.
            Op::Update(Update::Add | Update::Sub, _) => {
                let opposite = self.direction(value).map(|sign| -sign);
                self.contents().any(|other| {
                    self.direction(other) == opposite
                        && self.function[other].args[0] == inst.args[0]
                })
            }
            Op::Update(..) => {
                let mut address = self.loops.slice(inst.args[0], self.header);
                !address.any(|part| matches!(self.function[part].op, Op::Phi(_)))
            }
            _ => false,
        }
    }

    /// The sign of the change that an atomic addition or subtraction makes.
    fn direction(&self, update: Value) -> Option<i64> {
        let inst = &self.function[update];
        let sign = || self.function.constant(inst.args[1]).map_or(1, i64::signum);
        match inst.op {
            Op::Update(Update::Add, _) => Some(sign()),
            Op::Update(Update::Sub, _) => Some(-sign()),
            _ => None,
        }
    }

    /// The reads whose very value a compare-and-swap expects, if it is tried in every iteration.
    /// Such a loop is lock-free: it fails only when another item has succeeded.
    fn retried_with(&self, swap: Value) -> Vec<Value> {
        let inst = &self.function[swap];
        if !matches!(inst.op, Op::CompareExchange(..)) || !self.runs_every_iteration(swap) {
            return Vec::new();
        }
        let (mut work, mut seen, mut reads) = (vec![inst.args[1]], Vec::new(), Vec::new());
        while let Some(value) = work.pop() {
            if seen.contains(&value) || !self.loops.is_inside(value, self.header) {
                continue;
            }
            seen.push(value);
            let source = &self.function[value];
            match source.op {
                Op::Phi(_) | Op::Freeze => work.extend(&source.args),
                Op::Cast(Cast::Bits | Cast::PtrToInt | Cast::IntToPtr) => work.extend(&source.args),
                Op::Select => work.extend(&source.args[1..]),
                Op::Load(access) if access.is_plain() && source.args[0] != inst.args[0] => {}
                Op::Load(_) | Op::CompareExchange(..) => reads.push(value),
                _ => {}
            }
        }
        reads
    }

    /// Of the innermost loop around `value`.
    fn runs_every_iteration(&self, value: Value) -> bool {
        self.loops.node(value).is_some_and(|node| {
            let mut latches = self.flow.header[node]
                .into_iter()
                .flat_map(|h| self.flow.latches(h));
            latches.all(|latch| self.flow.dominates(node, latch))
        })
    }
}
