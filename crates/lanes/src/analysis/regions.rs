//! Cuts a kernel at its barriers.
//!
//! A region is what an item runs from the entry, or from one barrier, until it meets a barrier or
//! returns. Regions may share blocks. One that starts inside a loop gets its own copy of the rest
//! of that iteration, so that it enters the loop proper by the header and stays reducible.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::cfg::{Cfg, Node};
use super::graph::Edges;
use super::schedule::Schedule;
use super::shape::Shapes;
use super::yields::Yield;
use crate::ir::{Block, Cast, Combine, Function, Op, Predicate, Source, Terminator, Value};
use crate::{Declined, Result};

/// How many times the kernel's size its regions may have together, beyond a free allowance.
const MOST_GROWTH: usize = 16;
const FREE_NODES: usize = 2000;

pub struct Region {
    pub cfg: Cfg,
    pub schedule: Schedule,
    /// The collective that the barrier before it finishes.
    pub combine: Option<Combine>,
    // The plan fills in the rest.
    /// The nodes of which a chunk must enter one for the next to be worth running.
    pub gates: Vec<Node>,
    /// The schedule of a lockstep copy, if one would pay.
    pub lockstep: Option<Schedule>,
    /// Where a chunk gives way to the others.
    pub yields: Vec<Yield>,
}

/// The entry's region comes first.
pub fn cut(function: &Function, whole: &Cfg, shapes: &Shapes) -> Result<Vec<Region>> {
    let after_barrier = |node| match whole.block(function, node).terminator {
        Terminator::Barrier(_, combine) => Some((whole.successors[node][0], combine)),
        _ => None,
    };
    let mut allowance = FREE_NODES + MOST_GROWTH * whole.len();
    let region = |(start, combine)| {
        let cfg = explore(function, whole, start)?;
        allowance = allowance
            .checked_sub(cfg.len())
            .ok_or(Declined::TooManyRegions)?;
        Ok(Region {
            schedule: shapes.schedule(function, &cfg),
            cfg,
            combine,
            gates: Vec::new(),
            lockstep: None,
            yields: Vec::new(),
        })
    };
    let starts = std::iter::once((0, None)).chain(whole.nodes().filter_map(after_barrier));
    starts.map(region).collect()
}

fn explore(function: &Function, whole: &Cfg, start: Node) -> Result<Cfg> {
    // Each node is paired with the innermost loop whose first, partial iteration it is still in.
    let mut copies = vec![(start, whole.header[start])];
    let mut known = FxHashMap::from_iter([(copies[0], 0)]);
    let mut successors = Edges::new();
    while let Some(&(node, partial)) = copies.get(successors.len()) {
        let goes_on = !whole.ends_in_barrier(function, node);
        let targets = whole.successors[node].iter().filter(|_| goes_on);
        let targets = targets.map(|&target| {
            let mut around = partial.into_iter().flat_map(|header| whole.loops(header));
            let partial = around.find(|&h| h != target && whole.is_in(target, h));
            *known.entry((target, partial)).or_insert_with(|| {
                copies.push((target, partial));
                copies.len() - 1
            })
        });
        successors.push(targets.collect::<SmallVec<_>>());
    }
    let blocks: Vec<_> = copies.iter().map(|&(node, _)| whole.blocks[node]).collect();
    Cfg::new(&blocks, &successors)
}

impl Region {
    pub fn entry(&self) -> Block {
        self.cfg.blocks[0]
    }

    /// The blocks at which the group can go on, and `None` if it can return.
    pub fn exits(&self, function: &Function) -> Vec<Option<Block>> {
        let ends = self
            .last_nodes()
            .map(|node| &self.cfg.block(function, node).terminator);
        let mut exits: Vec<_> = ends.map(|end| end.successors().first().copied()).collect();
        exits.sort();
        exits.dedup();
        exits
    }

    fn last_nodes(&self) -> impl Iterator<Item = Node> + '_ {
        self.cfg
            .nodes()
            .filter(|&node| self.cfg.successors[node].is_empty())
    }

    /// Whether each node runs for all of the group or for none of it.
    fn whole_group_nodes(&self, function: &Function, group: &Shapes) -> Vec<bool> {
        let owners = group.schedule(function, &self.cfg).mask_owners(&self.cfg);
        owners.into_iter().map(|owner| owner == 0).collect()
    }

    /// Whether the group's items might not all leave by the same exit.
    pub fn is_ragged(&self, function: &Function, group: &Shapes) -> bool {
        self.exits(function).len() > 1 && {
            let whole_group = self.whole_group_nodes(function, group);
            self.last_nodes().any(|node| !whole_group[node])
        }
    }

    /// The nodes behind tests such as `local_id < n`, if all that the region does is behind them.
    /// Once a chunk has entered none of these nodes, the later chunks have nothing to do.
    pub fn find_gates(
        &self,
        function: &Function,
        group: &Shapes,
        is_saved_per_item: impl Fn(Value) -> bool,
    ) -> Vec<Node> {
        let (cfg, whole_group) = (&self.cfg, self.whole_group_nodes(function, group));
        let gate = |node: Node| {
            let condition = cfg.condition(function, node)?;
            let target = cfg.successors[node][edge_of_first_items(function, group, condition)?];
            (whole_group[node] && cfg.predecessors[target].len() == 1).then_some(target)
        };
        let gates: Vec<_> = cfg.nodes().filter_map(gate).collect();
        let is_idle = |node: Node| {
            let matters = |value| function[value].op.has_effect() || is_saved_per_item(value);
            !function.contents(cfg.blocks[node]).any(matters)
        };
        let mut is_gated = vec![false; cfg.len()];
        gates.iter().for_each(|&gate| is_gated[gate] = true);
        for node in cfg.nodes() {
            is_gated[node] |= is_gated[cfg.dominator[node]];
        }
        if cfg.nodes().all(|node| is_gated[node] || is_idle(node)) {
            gates
        } else {
            Vec::new()
        }
    }
}

/// The edge of a branch on `condition` that an item takes only if all items before it do.
fn edge_of_first_items(function: &Function, group: &Shapes, condition: Value) -> Option<usize> {
    let Op::Compare(predicate) = function[condition].op else {
        return None;
    };
    let [left, right] = function[condition].args[..] else {
        return None;
    };
    let (predicate, bound) = match (is_item(function, left), is_item(function, right)) {
        (true, false) => (predicate, right),
        (false, true) => (predicate.swapped(), left),
        _ => return None,
    };
    match predicate {
        _ if !group[bound].is_uniform() => None,
        Predicate::Eq | Predicate::Ne if function.constant(bound) != Some(0) => None,
        _ => Some(usize::from(
            !(predicate.is_less() || predicate == Predicate::Eq),
        )),
    }
}

/// Whether `value` is the linear local id, which fits 32 bits.
fn is_item(function: &Function, value: Value) -> bool {
    let inst = &function[value];
    match inst.op {
        Op::Source(Source::Item) => true,
        Op::Cast(Cast::Trunc | Cast::SExt | Cast::ZExt) => {
            inst.ty.bits() >= 32 && is_item(function, inst.args[0])
        }
        _ => false,
    }
}
