//! The control flow of one region, for one chunk: masks, edges and phis, as the schedule has them.

use super::masks::Mask;
use super::writer::{Label, Reg, Ty};
use super::{Emitter, Purpose};
use crate::analysis::flow::Node;
use crate::analysis::regions::Region;
use crate::analysis::schedule::twin;
use crate::analysis::shape::Shape;
use crate::ir::{End, Type};

/// A block of at most this many vector instructions runs rather than be tested for active lanes.
const MOST_SPECULATED: usize = 10;

struct Walk<'a> {
    region: &'a Region,
    gates: &'a [Node],
    owners: Vec<Node>,
    /// Whether each node is skipped when it has no lanes.
    is_tested: Vec<bool>,
    /// For each node, the later ones whose masks it clears.
    clears: Vec<Vec<Node>>,
    labels: Vec<Label>,
    entry_mask: Mask,
    done: Label,
}

impl Walk<'_> {
    fn label_after(&self, node: Node, targets: &[Node]) -> Label {
        self.region
            .schedule
            .next(node, targets)
            .map_or(self.done, |next| self.labels[next])
    }
}

impl Emitter<'_> {
    /// Runs the chunk, with the current mask, from the region's entry to the label `done`.
    pub(super) fn chunk(&mut self, region: &Region, gates: &[Node], done: Label) {
        let flow = &region.flow;
        let mut clears = vec![Vec::new(); flow.len()];
        for node in flow
            .nodes()
            .filter(|&node| region.schedule.is_awaited[node])
        {
            clears[flow.anchor(node).unwrap_or(0)].push(node);
        }
        let walk = Walk {
            owners: region.schedule.mask_owners(flow),
            is_tested: self.tested_nodes(region, gates),
            labels: flow.nodes().map(|_| self.out.label()).collect(),
            entry_mask: self.place.mask.clone(),
            region,
            gates,
            clears,
            done,
        };
        let loses_lanes = |&n: &Node| flow.header[n] == Some(n) && walk.owners[n] == n;
        self.facts.divergent_loops += flow.nodes().filter(loses_lanes).count() as u32;
        self.out.jump(walk.labels[0]);
        flow.nodes()
            .for_each(|node| self.scoped(|this| this.node(&walk, node)));
    }

    /// The nodes that might be reached with no lanes, and must not or should not run then.
    fn tested_nodes(&self, region: &Region, gates: &[Node]) -> Vec<bool> {
        let (flow, schedule) = (&region.flow, &region.schedule);
        let (mut is_tested, mut runs_empty) = (Vec::new(), Vec::<bool>::new());
        for node in flow.nodes() {
            let mut earlier = flow.predecessors[node].iter().filter(|&&from| from < node);
            let may_be_empty = match twin(flow, node) {
                Some(twin) => runs_empty[twin],
                None => !schedule.is_direct(flow, node) || earlier.any(|&from| runs_empty[from]),
            };
            let speculates =
                may_be_empty && !gates.contains(&node) && self.can_run_empty(region, node);
            is_tested.push(may_be_empty && !speculates);
            runs_empty.push(speculates);
        }
        is_tested
    }

    fn can_run_empty(&self, region: &Region, node: Node) -> bool {
        let (flow, block) = (
            &region.flow,
            &self.function.blocks[region.flow.blocks[node]],
        );
        let ends_harmlessly = match block.end {
            // A loop without lanes might never end, so it is neither entered nor repeated.
            End::Jump(_) => flow.header[flow.successors[node][0]] != Some(flow.successors[node][0]),
            End::Branch(..) => region.schedule.divergent[node],
            End::Barrier(..) => false,
            End::Return => true,
        };
        let ops = || block.body.iter().map(|&value| &self.function[value].op);
        let vector_work = block
            .body
            .iter()
            .filter(|&&value| self.shapes[value] == Shape::Varying);
        ends_harmlessly
            && ops().all(|op| op.is_pure() && !op.is_slow())
            && vector_work.count() <= MOST_SPECULATED
    }

    fn mask_variable(&mut self, node: Node) -> super::writer::Variable {
        self.variable(Purpose::Mask(node), self.vector_type(Type::BOOL))
    }

    fn node(&mut self, walk: &Walk, node: Node) {
        let flow = &walk.region.flow;
        self.out.start(walk.labels[node]);
        self.place.is_in_loop = flow.header[node].is_some();
        self.place.mask = match walk.owners[node] {
            0 => walk.entry_mask.clone(),
            owner => {
                let variable = self.mask_variable(owner);
                Mask::Partial(self.out.get(&variable))
            }
        };
        if walk.is_tested[node] && !self.is_full() {
            let has_lanes = self.any(&self.mask_register(&self.place.mask));
            self.out
                .jump_unless(&has_lanes, walk.label_after(node, &[]));
        }
        walk.clears[node]
            .iter()
            .for_each(|&later| self.clear(walk, later));
        if walk.gates.contains(&node) {
            let busy = self.variable(Purpose::Busy, Type::BOOL);
            self.out.set(&busy, &Ty::from(Type::BOOL).int(1));
        }
        let block = &self.function.blocks[flow.blocks[node]];
        block.body.iter().for_each(|&value| self.instruction(value));
        self.end(walk, node, &block.end);
    }

    /// Prepares a node at which lanes gather: none is there yet, and its phis hold nothing.
    fn clear(&mut self, walk: &Walk, node: Node) {
        if walk.owners[node] == node {
            let mask = self.mask_variable(node);
            self.out.set(&mask, &mask.ty.zero());
        }
        for &phi in &self.function.blocks[walk.region.flow.blocks[node]].phis {
            let variable = self.variable_of(phi);
            // A peeled iteration may still be using the phi of another copy of the block.
            if walk.region.is_only_copy(node) && !self.plan.storage.saved.contains_key(&phi) {
                self.out.set(&variable, &variable.ty.named("undef"));
            }
        }
    }

    fn end(&mut self, walk: &Walk, node: Node, end: &End) {
        let targets = walk.region.flow.successors[node].as_slice();
        match *end {
            End::Return => self.out.jump(walk.label_after(node, &[])),
            End::Barrier(next, _) => {
                self.arrive(next);
                self.out.jump(walk.label_after(node, &[]));
            }
            End::Jump(_) => self.take_edge(walk, node, targets[0]),
            End::Branch(condition, _) if walk.region.schedule.divergent[node] => {
                let yes = self.vector(condition);
                let no = self.out.with_int("xor", &yes, -1);
                for (condition, &target) in [yes, no].iter().zip(targets) {
                    let lanes = self.active_and(condition);
                    self.send(walk, node, target, &lanes);
                }
                self.out.jump(walk.label_after(node, targets));
            }
            End::Branch(condition, _) => {
                let (condition, edges) =
                    (self.first(condition), [(); 2].map(|()| self.out.label()));
                self.out.branch(&condition, edges[0], edges[1]);
                for (edge, &target) in edges.into_iter().zip(targets) {
                    self.out.start(edge);
                    self.scoped(|this| this.take_edge(walk, node, target));
                }
            }
        }
    }

    /// Sends all active lanes one way.
    fn take_edge(&mut self, walk: &Walk, node: Node, target: Node) {
        self.send(walk, node, target, &self.mask_register(&self.place.mask));
        self.out.jump(walk.label_after(node, &[target]));
    }

    /// Adds `lanes` to those that will run `target`, and sets its phis for them.
    fn send(&mut self, walk: &Walk, node: Node, target: Node, lanes: &Reg) {
        let (function, flow) = (self.function, &walk.region.flow);
        let merges = walk.region.schedule.merges(node, target);
        // Phis change all at once: read every operand before setting any.
        let mut updates = Vec::new();
        for &phi in &function.blocks[flow.blocks[target]].phis {
            let operand = function
                .incoming(phi)
                .find(|&(from, _)| from == flow.blocks[node]);
            let Some((_, operand)) = operand else {
                continue;
            };
            let (variable, mut new) = (
                self.variable_of(phi),
                self.in_shape(operand, self.shapes[phi]),
            );
            if merges {
                let old = self.out.get(&variable);
                let chosen = if new.ty.lanes.is_some() {
                    self.narrow_mask(lanes)
                } else {
                    self.any(lanes)
                };
                new = self.out.select(&chosen, &new, &old);
            }
            updates.push((variable, new));
        }
        updates
            .iter()
            .for_each(|(variable, new)| self.out.set(variable, new));
        if walk.owners[target] == target {
            let variable = self.mask_variable(target);
            let others = if merges {
                self.out.get(&variable)
            } else {
                variable.ty.zero()
            };
            let all = self.out.binary("or", lanes, &others);
            self.out.set(&variable, &all);
        }
    }
}
