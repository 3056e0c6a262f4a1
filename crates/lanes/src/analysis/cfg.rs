//! A control-flow graph, laid out in the order in which lanes visit its blocks.
//!
//! Invariants: edges go forward but for each loop's one back edge; a loop's nodes are contiguous;
//! and so are the nodes that a node dominates, as far as they lie in its loop.

use super::graph::{Edges, dominators, renumbered, reverse_postorder, reversed};
use crate::ir::{Block, BlockData, Function, Terminator, Value};
use crate::{Declined, Result};

/// A position in a [`Cfg`]. Several nodes can stand for one block.
pub type Node = usize;

pub struct Cfg {
    pub blocks: Vec<Block>,
    /// In the order of the block's own successors.
    pub successors: Edges,
    pub predecessors: Edges,
    pub dominator: Vec<Node>,
    /// The header of each node's innermost loop.
    pub header: Vec<Option<Node>>,
    /// For each header, the header of the loop around its own.
    outer: Vec<Option<Node>>,
}

impl Cfg {
    /// The whole function, with barriers as plain edges.
    pub fn of(function: &Function) -> Result<Cfg> {
        let targets =
            |block: &BlockData| block.terminator.successors().into_iter().map(Block::index);
        let successors = function.blocks.iter().map(|it| targets(it).collect());
        let blocks: Vec<_> = function.blocks.indices().collect();
        Cfg::new(&blocks, &successors.collect())
    }

    pub fn new(blocks: &[Block], successors: &Edges) -> Result<Cfg> {
        let rough = Cfg::in_order(blocks, successors, &reverse_postorder(successors))?;
        Cfg::in_order(&rough.blocks, &rough.successors, &rough.compact_order())
    }

    fn in_order(blocks: &[Block], successors: &Edges, order: &[usize]) -> Result<Cfg> {
        let successors = renumbered(successors, order);
        let predecessors = reversed(&successors);
        let mut cfg = Cfg {
            blocks: order.iter().map(|&node| blocks[node]).collect(),
            dominator: dominators(&predecessors),
            header: vec![None; order.len()],
            outer: vec![None; order.len()],
            successors,
            predecessors,
        };
        cfg.nodes().rev().try_for_each(|node| cfg.find_loop(node))?;
        Ok(cfg)
    }

    /// Marks the loop that `header` heads, if any. Inner loops must be marked already.
    fn find_loop(&mut self, header: Node) -> Result<()> {
        let mut work: Vec<_> = self.latches(header).collect();
        match work[..] {
            [] => return Ok(()),
            [latch] if self.dominates(header, latch) => self.header[header] = Some(header),
            _ => return Err(Declined::ControlFlow),
        }
        while let Some(node) = work.pop() {
            let outermost = self.loops(node).last();
            match outermost {
                Some(found) if found == header => continue,
                Some(inner) => self.outer[inner] = Some(header),
                None => self.header[node] = Some(header),
            }
            work.extend(&self.predecessors[outermost.unwrap_or(node)]);
        }
        Ok(())
    }

    /// Walks the dominator tree, but holds back whatever lies outside a loop until it is complete.
    fn compact_order(&self) -> Vec<Node> {
        let mut inside = vec![Vec::new(); self.len()];
        let mut after = inside.clone();
        for node in self.nodes().skip(1) {
            let parent = self.dominator[node];
            let left = self.loops(parent).take_while(|&it| !self.is_in(node, it));
            match left.last() {
                Some(header) => after[header].push(node),
                None => inside[parent].push(node),
            }
        }
        let (mut order, mut stack) = (Vec::new(), vec![0]);
        while let Some(node) = stack.pop() {
            order.push(node);
            stack.extend(inside[node].iter().chain(&after[node]).rev());
        }
        order
    }

    /// Every value that is in a block, each after its operands but for a loop's phis.
    pub fn values(&self, function: &Function) -> impl Iterator<Item = Value> {
        (self.blocks.iter()).flat_map(|&block| function.contents(block))
    }

    pub fn len(&self) -> usize {
        self.blocks.len()
    }

    pub fn nodes(&self) -> std::ops::Range<Node> {
        0..self.len()
    }

    pub fn is_only_copy(&self, node: Node) -> bool {
        let copies = self.blocks.iter().filter(|&&it| it == self.blocks[node]);
        copies.count() == 1
    }

    pub fn block<'f>(&self, function: &'f Function, node: Node) -> &'f BlockData {
        &function.blocks[self.blocks[node]]
    }

    pub fn ends_in_barrier(&self, function: &Function, node: Node) -> bool {
        matches!(
            self.block(function, node).terminator,
            Terminator::Barrier(..)
        )
    }

    /// What the branch that ends `node` tests, if it ends in one.
    pub fn condition(&self, function: &Function, node: Node) -> Option<Value> {
        self.block(function, node).terminator.condition()
    }

    pub fn latches(&self, header: Node) -> impl Iterator<Item = Node> + '_ {
        self.predecessors[header]
            .iter()
            .copied()
            .filter(move |&from| from >= header)
    }

    pub fn is_header(&self, node: Node) -> bool {
        self.header[node] == Some(node)
    }

    pub fn headers(&self) -> impl Iterator<Item = Node> + '_ {
        self.nodes().filter(|&node| self.is_header(node))
    }

    /// The nodes of a loop, those of its inner loops among them.
    pub fn body(&self, header: Node) -> impl Iterator<Item = Node> + '_ {
        (header..self.len()).take_while(move |&node| self.is_in(node, header))
    }

    /// Whether `node` has an edge out of the loop.
    pub fn leaves(&self, node: Node, header: Node) -> bool {
        (self.successors[node].iter()).any(|&next| !self.is_in(next, header))
    }

    pub fn runs_every_iteration(&self, node: Node, header: Node) -> bool {
        self.latches(header)
            .all(|latch| self.dominates(node, latch))
    }

    /// The nodes that an item can run from one of `starts` on, before it has passed a barrier.
    pub fn until_barrier(&self, function: &Function, starts: Vec<Node>) -> Vec<Node> {
        let (mut work, mut is_reached) = (starts, vec![false; self.len()]);
        while let Some(node) = work.pop() {
            let stops = self.ends_in_barrier(function, node);
            if !std::mem::replace(&mut is_reached[node], true) && !stops {
                work.extend(&self.successors[node]);
            }
        }
        self.nodes().filter(|&node| is_reached[node]).collect()
    }

    /// The headers of the loops around `node`, innermost first.
    pub fn loops(&self, node: Node) -> impl Iterator<Item = Node> + '_ {
        std::iter::successors(self.header[node], |&header| self.outer[header])
    }

    pub fn is_in(&self, node: Node, header: Node) -> bool {
        self.loops(node).any(|around| around == header)
    }

    /// The nodes that strictly dominate `node`, nearest first.
    pub fn dominators(&self, node: Node) -> impl Iterator<Item = Node> + '_ {
        std::iter::successors(Some(node), |&at| (at > 0).then(|| self.dominator[at])).skip(1)
    }

    pub fn dominates(&self, above: Node, node: Node) -> bool {
        above == node || self.dominators(node).find(|&at| at <= above) == Some(above)
    }

    /// The nearest strict dominator of `node` that is in no loop that `node` is not in.
    pub fn anchor(&self, node: Node) -> Option<Node> {
        let shares_loop = |&at: &Node| self.header[at].is_none_or(|h| self.is_in(node, h));
        self.dominators(node).find(shares_loop)
    }
}
