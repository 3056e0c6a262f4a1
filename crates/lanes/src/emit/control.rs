//! The control flow of one region, for one chunk: masks, edges and phis, as the schedule has them.

use rustc_hash::FxHashMap;

use super::branches::Emit;
use super::memory::Memory;
use super::values::{Values, guards};
use super::writer::{LEFT_SCALAR, Label, Reg, UNROLLED, Variable, Writer, boolean};
use super::yields::Rounds;
use super::{barriers, calls, checks, collectives, lines};
use crate::Tactics;
use crate::analysis::cfg::{Cfg, Node};
use crate::analysis::regions::Region;
use crate::analysis::schedule::{Schedule, twin};
use crate::analysis::shape::Shape;
use crate::ir::{Op, Terminator, Type, Value};

/// A block of at most this many vector instructions runs rather than be tested for active lanes.
const MOST_SPECULATED: usize = 10;

/// One copy of a region's code.
struct Walk<'a> {
    cfg: &'a Cfg,
    schedule: &'a Schedule,
    /// In a lockstep copy, the masked copy.
    fallback: Option<&'a Walk<'a>>,
    gates: &'a [Node],
    rounds: Option<&'a Rounds<'a>>,
    owners: Vec<Node>,
    /// For each node, the later ones whose masks it clears.
    clears: Vec<Vec<Node>>,
    /// What some phis start with: see [`usual_operands`].
    usual: FxHashMap<Value, Value>,
    labels: Vec<Label>,
    done: Label,
}

/// Whether the chunk has entered one of its region's gates.
pub fn is_busy(out: &mut Writer) -> Variable {
    out.variable("busy", 0, Type::BOOL)
}

/// Runs the chunk, with the current mask, from the entry of a region to the label `done`.
pub fn chunk(
    v: &mut Values,
    memory: &mut Memory,
    region: &Region,
    rounds: Option<&Rounds>,
    done: Label,
) {
    let entry_mask = v.out.mask.clone();
    let mut masked = Walk::new(v, region, &region.schedule, done);
    masked.rounds = rounds;
    if let Some((lanes, _)) = entry_mask.as_ref().zip(rounds) {
        let variable = v.out.mask_variable(0);
        v.out.set(&variable, lanes);
    }
    match &region.lockstep {
        Some(schedule) if v.plan.uses(Tactics::LOCKSTEP_COPIES) => {
            let mut lockstep = Walk::new(v, region, schedule, done);
            lockstep.fallback = Some(&masked);
            match v.out.all_active() {
                Some(all) => v
                    .out
                    .likely_branch(&all, lockstep.labels[0], masked.labels[0]),
                None => v.out.jump(lockstep.labels[0]),
            }
            // The places in the kernel are counted in the masked copy.
            let mut counts = v.counts.clone();
            lockstep.nodes(v, memory, None);
            counts.streaming_stores = v.counts.streaming_stores;
            v.counts = counts;
        }
        _ => v.out.jump(masked.labels[0]),
    }
    let loses_lanes = |&header: &Node| masked.owners[header] == header;
    v.counts.divergent_loops += masked.cfg.headers().filter(loses_lanes).count() as u32;
    masked.nodes(v, memory, entry_mask);
}

impl<'a> Walk<'a> {
    fn new(v: &mut Values, region: &'a Region, schedule: &'a Schedule, done: Label) -> Self {
        let cfg = &region.cfg;
        let mut clears = vec![Vec::new(); cfg.len()];
        let mut usual = FxHashMap::default();
        for node in cfg.nodes().filter(|&node| schedule.is_awaited[node]) {
            clears[cfg.anchor(node).unwrap_or(0)].push(node);
            if region.yields.is_empty() {
                usual.extend(usual_operands(v, cfg, node));
            }
        }
        Walk {
            cfg,
            schedule,
            fallback: None,
            gates: &region.gates,
            rounds: None,
            owners: schedule.mask_owners(cfg),
            clears,
            usual,
            labels: cfg.nodes().map(|_| v.out.label()).collect(),
            done,
        }
    }

    fn label_after(&self, node: Node, targets: &[Node]) -> Label {
        let next = self.schedule.next(node, targets);
        next.map_or(self.done, |next| self.labels[next])
    }

    fn nodes(&self, v: &mut Values, memory: &mut Memory, entry_mask: Option<Reg>) {
        let (cfg, mut runs_empty) = (self.cfg, Vec::<bool>::new());
        for node in cfg.nodes() {
            v.out.start(self.labels[node]);
            v.out.mask = match self.owners[node] {
                // A chunk that has given way does not pass the entry again.
                0 if self.rounds.is_none() || entry_mask.is_none() => entry_mask.clone(),
                owner => {
                    let variable = v.out.mask_variable(owner);
                    Some(v.out.get(&variable))
                }
            };
            let mut earlier = cfg.predecessors[node].iter().filter(|&&from| from < node);
            let may_be_empty = match twin(cfg, node) {
                Some(twin) => runs_empty[twin],
                None => !self.schedule.is_direct(cfg, node) || earlier.any(|&it| runs_empty[it]),
            };
            runs_empty.push(may_be_empty && self.can_run_empty(v, node));
            if let Some(mask) = (v.out.mask.clone()).filter(|_| may_be_empty && !runs_empty[node]) {
                let has_lanes = v.out.any(&mask);
                v.out.jump_unless(&has_lanes, self.label_after(node, &[]));
            }
            v.scoped(|v| self.node(v, memory, node));
        }
    }

    /// Whether a node that has no lanes is harmless, and quicker to run than to skip.
    fn can_run_empty(&self, v: &Values, node: Node) -> bool {
        let (cfg, block) = (self.cfg, self.cfg.block(v.function, node));
        let ends_harmlessly = match block.terminator {
            // A loop without lanes might never end, so it is neither entered nor repeated.
            Terminator::Jump(_) => !cfg.is_header(cfg.successors[node][0]),
            Terminator::Branch(..) => self.schedule.divergent[node],
            Terminator::Barrier(..) => false,
            Terminator::Return => true,
        };
        let mut ops = block.body.iter().map(|&value| &v.function[value].op);
        let is_varying = |&&value: &&Value| v.shapes[value] == Shape::Varying;
        ends_harmlessly
            && !self.gates.contains(&node)
            && ops.all(|op| op.is_pure() && !op.is_slow())
            && block.body.iter().filter(is_varying).count() <= MOST_SPECULATED
    }

    fn node(&self, v: &mut Values, memory: &mut Memory, node: Node) {
        v.place.is_in_loop = self.cfg.header[node].is_some();
        self.clears[node].iter().for_each(|&it| self.clear(v, it));
        if self.gates.contains(&node) {
            let is_busy = is_busy(&mut v.out);
            v.out.set(&is_busy, &boolean(true));
        }
        for &value in &self.cfg.block(v.function, node).body {
            lines::instruction(v, value, |v| instruction(v, memory, value));
            if v.function[value].op.has_effect() {
                v.place.loaded_from.clear();
            }
        }
        v.place.loaded_from.clear();
        self.clears[node].iter().for_each(|&it| self.preset(v, it));
        self.terminator(v, node);
    }

    fn preset(&self, v: &mut Values, node: Node) {
        for &phi in &self.cfg.block(v.function, node).phis {
            if let Some(&usual) = self.usual.get(&phi) {
                let (variable, usual) = (v.variable_of(phi), v.vector(usual));
                v.out.set(&variable, &usual);
            }
        }
    }

    /// Prepares a node at which lanes gather: none is there yet, and its phis hold nothing.
    fn clear(&self, v: &mut Values, node: Node) {
        if self.owners[node] == node {
            let mask = v.out.mask_variable(node);
            v.out.set(&mask, &mask.ty.zero());
        }
        for &phi in &self.cfg.block(v.function, node).phis {
            let variable = v.variable_of(phi);
            // A peeled iteration may still be using the phi of another copy of the block.
            if self.cfg.is_only_copy(node) && !v.plan.storage.saved.contains_key(&phi) {
                v.out.set(&variable, &variable.ty.named("undef"));
            }
        }
    }

    fn terminator(&self, v: &mut Values, node: Node) {
        let targets = self.cfg.successors[node].as_slice();
        match self.cfg.block(v.function, node).terminator {
            Terminator::Return => {}
            Terminator::Barrier(next, _) => barriers::arrive(v, next),
            Terminator::Jump(_) => return self.take_edge(v, node, targets[0]),
            Terminator::Branch(condition, _) if self.schedule.divergent[node] => {
                lines::divergent_branch(v, self.cfg, node);
                let yes = v.vector(condition);
                let no = v.out.with_int("xor", &yes, -1);
                for (condition, &target) in [yes, no].iter().zip(targets) {
                    let lanes = v.out.active_and(condition);
                    self.send(v, node, target, &lanes);
                }
            }
            Terminator::Branch(condition, _) => return self.uniform_branch(v, node, condition),
        }
        v.out.jump(self.label_after(node, targets));
    }

    fn uniform_branch(&self, v: &mut Values, node: Node, condition: Value) {
        let mut agree = Vec::new();
        let answer = guards::common_answer(v, condition, &mut agree);
        if let Some((agree, masked)) = v.out.all_of(agree).zip(self.fallback) {
            let [together, apart] = v.out.labels();
            v.out.likely_branch(&agree, together, apart);
            v.out.start(apart);
            v.scoped(|v| masked.take_over(v, node));
            v.out.start(together);
        }
        let [yes, no] = v.out.labels();
        v.out.branch(&answer, yes, no);
        for (edge, &target) in [yes, no].into_iter().zip(&self.cfg.successors[node]) {
            v.out.start(edge);
            v.scoped(|v| self.take_edge(v, node, target));
        }
    }

    /// Takes from the lockstep copy a chunk, all of whose lanes are at the branch that ends `node`.
    fn take_over(&self, v: &mut Values, node: Node) {
        for passed in self.cfg.dominators(node).chain([node]) {
            let ahead = self.clears[passed].iter().filter(|&&later| later > node);
            for &later in ahead {
                self.clear(v, later);
                self.preset(v, later);
            }
            if self.owners[passed] == passed {
                let mask = v.out.mask_variable(passed);
                v.out.set(&mask, &mask.ty.int(-1));
            }
        }
        self.terminator(v, node);
    }

    /// Sends all active lanes one way.
    fn take_edge(&self, v: &mut Values, node: Node, target: Node) {
        self.send(v, node, target, &v.out.active_mask());
        let next = self.label_after(node, &[target]);
        let is_unrolled = target <= node && v.plan.unrolled.contains(&self.cfg.blocks[target]);
        let is_short = target <= node && v.plan.short_loops.contains(&self.cfg.blocks[target]);
        match self.rounds.and_then(|it| Some((it, it.at(node)?))) {
            Some((rounds, number)) => rounds.repeat_or_yield(v, number, next, self.done),
            _ if is_unrolled && v.plan.uses(Tactics::LOOP_UNROLLING) => {
                v.out.repeat(next, UNROLLED)
            }
            _ if is_short => v.out.repeat(next, LEFT_SCALAR),
            _ => v.out.jump(next),
        }
    }

    /// Adds `lanes` to those that will run `target`, and sets its phis for them.
    fn send(&self, v: &mut Values, node: Node, target: Node, lanes: &Reg) {
        let (function, blocks) = (v.function, &self.cfg.blocks);
        let merges = self.schedule.merges(node, target);
        // Phis change all at once: read every operand before setting any.
        let mut updates = Vec::new();
        for &phi in &function.blocks[blocks[target]].phis {
            let Some((_, operand)) = function.incoming(phi).find(|it| it.0 == blocks[node]) else {
                continue;
            };
            let usual = self.usual.get(&phi).copied();
            if usual == Some(operand) {
                continue;
            }
            let (variable, mut new) = (v.variable_of(phi), v.in_shape(operand, v.shapes[phi]));
            if merges || usual.is_some() {
                let old = v.out.get(&variable);
                let chosen = match new.ty.lanes {
                    Some(_) if v.plan.kernel.blends[blocks[target]] => v.out.narrow_mask(lanes),
                    _ => v.out.any(lanes),
                };
                new = v.out.select(&chosen, &new, &old);
            }
            updates.push((variable, new));
        }
        for (variable, new) in updates {
            v.out.set(&variable, &new);
        }
        if self.owners[target] == target {
            let (mask, out) = (v.out.mask_variable(target), &mut v.out);
            let others = if merges {
                out.get(&mask)
            } else {
                mask.ty.zero()
            };
            let all = out.binary("or", lanes, &others);
            out.set(&mask, &all);
        }
    }
}

/// For the phis of a node at which lanes gather: the operand that several edges bring, if it is known
/// before they part. The phi then starts with that, and only the other edges blend. So a chain of
/// `else if`, of which each arm changes one variable, takes one blend for each.
fn usual_operands(v: &Values, cfg: &Cfg, node: Node) -> Vec<(Value, Value)> {
    let (storage, block) = (&v.plan.storage, cfg.blocks[node]);
    let usual = |&phi: &Value| {
        let mut counts = FxHashMap::default();
        for &operand in &v.function[phi].args {
            *counts.entry(operand).or_insert(0) += 1;
        }
        let (count, usual) = counts.into_iter().map(|(it, count)| (count, it)).max()?;
        let (anchor, home) = (cfg.anchor(node)?, storage.liveness.defined_in[usual]);
        let mut copies = cfg.nodes().filter(|&at| Some(cfg.blocks[at]) == home);
        let is_usual = count > 1
            && v.shapes[phi] == Shape::Varying
            && !storage.saved.contains_key(&phi)
            && copies.all(|at| cfg.dominates(at, anchor));
        (is_usual && cfg.is_only_copy(node)).then_some((phi, usual))
    };
    let blends = v.plan.kernel.blends[block] && !cfg.is_header(node);
    let phis = v.function.blocks[block].phis.iter().filter(|_| blends);
    phis.filter_map(usual).collect()
}

/// Hands one instruction of a block's body to the part that emits it.
fn instruction(v: &mut Values, memory: &mut Memory, value: Value) {
    let (op, args) = (&v.function[value].op, &v.function[value].args);
    let results = match op {
        _ if op.accesses_memory() => memory.access(v, value),
        Op::Fence(ordering) => return v.out.line(format_args!("fence {ordering}")),
        // The lanes run in step, so their accesses are in program order already.
        Op::CompilerFence | Op::SubGroupBarrier => return,
        Op::Call(callee) => calls::call(v, callee, args),
        Op::RunItem => calls::run_items(v, args[0]),
        Op::Inside(align) => vec![checks::inside(v, args, *align)],
        Op::Watch => vec![checks::watch(v, value)],
        Op::Redirect(callee) => vec![checks::redirect(v, value, callee)],
        Op::SubGroup(collective) => vec![collectives::sub_group(v, *collective, args)],
        Op::Ballot => vec![collectives::ballot(v, args[0])],
        Op::Extract(index) => vec![v.result(args[0], *index)],
        _ => return v.pure_instruction(value),
    };
    v.assign(value, results);
}
