//! The control flow of one region, for one chunk: masks, edges and phis, as the schedule has them.

use super::masks::Mask;
use super::writer::{Label, Reg, Ty};
use super::{Emitter, Purpose};
use crate::analysis::cfg::{Cfg, Node};
use crate::analysis::schedule::{Schedule, twin};
use crate::analysis::shape::Shape;
use crate::analysis::yields::Yield;
use crate::ir::{Terminator, Type, Value};
use crate::{Counts, Tactics};

/// A block of at most this many vector instructions runs rather than be tested for active lanes.
const MOST_SPECULATED: usize = 10;

/// One copy of a region's code.
struct Walk<'a> {
    cfg: &'a Cfg,
    schedule: &'a Schedule,
    /// In a lockstep copy, the masked copy.
    fallback: Option<&'a Walk<'a>>,
    gates: &'a [Node],
    yields: &'a [Yield],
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
        self.schedule
            .next(node, targets)
            .map_or(self.done, |next| self.labels[next])
    }
}

impl<'a> Emitter<'a> {
    /// Runs the chunk, with the current mask, from the entry of region `index` to the label `done`.
    pub(super) fn chunk(&mut self, index: usize, done: Label) {
        let (plan, entry_mask) = (self.plan, self.place.mask.clone());
        let masked = self.walk(index, &plan.regions[index].schedule, entry_mask, done);
        let cfg = masked.cfg;
        if let (Mask::Partial(lanes), [_, ..]) = (&masked.entry_mask, masked.yields) {
            let variable = self.mask_variable(0);
            self.out.set(&variable, lanes);
        }
        match plan.lockstep[index]
            .as_ref()
            .filter(|_| self.plan.uses(Tactics::LOCKSTEP_COPIES))
        {
            None => self.out.jump(masked.labels[0]),
            Some(schedule) => {
                let lockstep = Walk {
                    fallback: Some(&masked),
                    ..self.walk(index, schedule, Mask::Full, done)
                };
                match self.all_active() {
                    Some(all) => self
                        .out
                        .likely_branch(&all, lockstep.labels[0], masked.labels[0]),
                    None => self.out.jump(lockstep.labels[0]),
                }
                // The places in the kernel are counted in the masked copy.
                let counts = self.counts;
                self.nodes(&lockstep);
                self.counts = Counts {
                    streaming_stores: self.counts.streaming_stores,
                    ..counts
                };
            }
        }
        let loses_lanes = |&n: &Node| cfg.header[n] == Some(n) && masked.owners[n] == n;
        self.counts.divergent_loops += cfg.nodes().filter(loses_lanes).count() as u32;
        self.nodes(&masked);
    }

    fn walk(
        &mut self,
        index: usize,
        schedule: &'a Schedule,
        entry_mask: Mask,
        done: Label,
    ) -> Walk<'a> {
        let (cfg, gates) = (&self.plan.regions[index].cfg, &self.plan.gates[index]);
        let mut clears = vec![Vec::new(); cfg.len()];
        for node in cfg.nodes().filter(|&node| schedule.is_awaited[node]) {
            clears[cfg.anchor(node).unwrap_or(0)].push(node);
        }
        let mut walk = Walk {
            owners: schedule.mask_owners(cfg),
            is_tested: Vec::new(),
            labels: cfg.nodes().map(|_| self.out.label()).collect(),
            fallback: None,
            cfg,
            schedule,
            gates,
            yields: &self.plan.yields[index],
            clears,
            entry_mask,
            done,
        };
        walk.is_tested = self.tested_nodes(&walk);
        walk
    }

    fn nodes(&mut self, walk: &Walk) {
        walk.cfg
            .nodes()
            .for_each(|node| self.scoped(|this| this.node(walk, node)));
    }

    /// Moves the chunk, all of whose lanes are at the branch that ends `node`, to the masked copy.
    fn fall_back(&mut self, masked: &Walk, node: Node, terminator: &Terminator) {
        for passed in masked.cfg.dominators(node).chain([node]) {
            let ahead = masked.clears[passed].iter().filter(|&&later| later > node);
            ahead.for_each(|&later| self.clear(masked, later));
            if masked.owners[passed] == passed {
                let mask = self.mask_variable(passed);
                self.out.set(&mask, &mask.ty.int(-1));
            }
        }
        self.terminator(masked, node, terminator);
    }

    /// The condition of a branch that `walk` takes as uniform.
    fn uniform_condition(
        &mut self,
        walk: &Walk,
        node: Node,
        terminator: &Terminator,
        condition: Value,
    ) -> Reg {
        let mut agree = Vec::new();
        let answer = self.common_answer(condition, &mut agree);
        if let Some((agree, masked)) = self.out.all_of(agree).zip(walk.fallback) {
            let [together, apart] = [(); 2].map(|()| self.out.label());
            self.out.likely_branch(&agree, together, apart);
            self.out.start(apart);
            self.scoped(|this| this.fall_back(masked, node, terminator));
            self.out.start(together);
        }
        answer
    }

    /// The nodes that might be reached with no lanes, and must not or should not run then.
    fn tested_nodes(&self, walk: &Walk) -> Vec<bool> {
        let (cfg, schedule) = (walk.cfg, walk.schedule);
        let (mut is_tested, mut runs_empty) = (Vec::new(), Vec::<bool>::new());
        for node in cfg.nodes() {
            let mut earlier = cfg.predecessors[node].iter().filter(|&&from| from < node);
            let may_be_empty = match twin(cfg, node) {
                Some(twin) => runs_empty[twin],
                None => !schedule.is_direct(cfg, node) || earlier.any(|&from| runs_empty[from]),
            };
            let speculates =
                may_be_empty && !walk.gates.contains(&node) && self.can_run_empty(walk, node);
            is_tested.push(may_be_empty && !speculates);
            runs_empty.push(speculates);
        }
        is_tested
    }

    fn can_run_empty(&self, walk: &Walk, node: Node) -> bool {
        let (cfg, block) = (walk.cfg, &self.function.blocks[walk.cfg.blocks[node]]);
        let ends_harmlessly = match block.terminator {
            // A loop without lanes might never end, so it is neither entered nor repeated.
            Terminator::Jump(_) => {
                cfg.header[cfg.successors[node][0]] != Some(cfg.successors[node][0])
            }
            Terminator::Branch(..) => walk.schedule.divergent[node],
            Terminator::Barrier(..) => false,
            Terminator::Return => true,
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

    pub(super) fn mask_variable(&mut self, node: Node) -> super::writer::Variable {
        self.variable(Purpose::Mask(node), self.vector_type(Type::BOOL))
    }

    fn node(&mut self, walk: &Walk, node: Node) {
        let cfg = walk.cfg;
        self.out.start(walk.labels[node]);
        self.place.is_in_loop = cfg.header[node].is_some();
        self.place.mask = match walk.owners[node] {
            // A chunk that has given way does not pass the entry again.
            0 if walk.yields.is_empty() || matches!(walk.entry_mask, Mask::Full) => {
                walk.entry_mask.clone()
            }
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
        let block = &self.function.blocks[cfg.blocks[node]];
        for &value in &block.body {
            self.instruction(value);
            if self.function[value].op.has_effect() {
                self.place.loaded_from.clear();
            }
        }
        self.place.loaded_from.clear();
        self.terminator(walk, node, &block.terminator);
    }

    /// Prepares a node at which lanes gather: none is there yet, and its phis hold nothing.
    fn clear(&mut self, walk: &Walk, node: Node) {
        if walk.owners[node] == node {
            let mask = self.mask_variable(node);
            self.out.set(&mask, &mask.ty.zero());
        }
        for &phi in &self.function.blocks[walk.cfg.blocks[node]].phis {
            let variable = self.variable_of(phi);
            // A peeled iteration may still be using the phi of another copy of the block.
            if walk.cfg.is_only_copy(node) && !self.plan.storage.saved.contains_key(&phi) {
                self.out.set(&variable, &variable.ty.named("undef"));
            }
        }
    }

    fn terminator(&mut self, walk: &Walk, node: Node, terminator: &Terminator) {
        let targets = walk.cfg.successors[node].as_slice();
        match *terminator {
            Terminator::Return => self.out.jump(walk.label_after(node, &[])),
            Terminator::Barrier(next, _) => {
                self.arrive(next);
                self.out.jump(walk.label_after(node, &[]));
            }
            Terminator::Jump(_) => self.take_edge(walk, node, targets[0]),
            Terminator::Branch(condition, _) if walk.schedule.divergent[node] => {
                let yes = self.vector(condition);
                let no = self.out.with_int("xor", &yes, -1);
                for (condition, &target) in [yes, no].iter().zip(targets) {
                    let lanes = self.active_and(condition);
                    self.send(walk, node, target, &lanes);
                }
                self.out.jump(walk.label_after(node, targets));
            }
            Terminator::Branch(condition, _) => {
                let condition = self.uniform_condition(walk, node, terminator, condition);
                let edges = [(); 2].map(|()| self.out.label());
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
        let next = walk.label_after(node, &[target]);
        if let Some(point) = walk.yields.iter().find(|point| point.latch == node) {
            return self.repeat_or_yield(point, next, walk.done);
        }
        let is_unrolled = target <= node && self.plan.unrolled.contains(&walk.cfg.blocks[target]);
        match is_unrolled && self.plan.uses(Tactics::LOOP_UNROLLING) {
            true => self.out.repeat_unrolled(next),
            false => self.out.jump(next),
        }
    }

    /// Adds `lanes` to those that will run `target`, and sets its phis for them.
    fn send(&mut self, walk: &Walk, node: Node, target: Node, lanes: &Reg) {
        let (function, cfg) = (self.function, walk.cfg);
        let merges = walk.schedule.merges(node, target);
        // Phis change all at once: read every operand before setting any.
        let mut updates = Vec::new();
        for &phi in &function.blocks[cfg.blocks[target]].phis {
            let operand = function
                .incoming(phi)
                .find(|&(from, _)| from == cfg.blocks[node]);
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
