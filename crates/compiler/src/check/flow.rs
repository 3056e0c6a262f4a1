//! The control flow of one function.

use std::collections::{HashMap, HashSet};

use ursa_ir::intrinsics::{Intrinsic, Scope};
use ursa_llvm::{Block, Opcode, Value};

/// Who meets at the instruction, if it is a barrier or a collective.
pub fn meeting(instruction: Value) -> Option<Scope> {
    Intrinsic::from_name(&instruction.callee()?.name())?.scope()
}

pub fn terminator(block: Block<'_>) -> Value<'_> {
    block.instructions().last().expect("a block has an end")
}

/// What a branch or a switch decides by.
pub fn condition(instruction: Value<'_>) -> Option<Value<'_>> {
    let decides = matches!(instruction.opcode()?, Opcode::LLVMBr | Opcode::LLVMSwitch);
    let first = instruction.operands().next().filter(|_| decides)?;
    first.kind().integer_bits().map(|_| first)
}

/// The instructions that may run straight after this one.
pub fn following(instruction: Value<'_>) -> Vec<Value<'_>> {
    if let Some(next) = instruction.next_instruction() {
        return vec![next];
    }
    let blocks = instruction.block().into_iter().flat_map(Block::successors);
    blocks.filter_map(|it| it.instructions().next()).collect()
}

/// The nodes that `root` leads to, each after all that it leads to other than round a cycle.
fn post_order(root: usize, edges: &[Vec<usize>]) -> Vec<usize> {
    let (mut order, mut path, mut seen) = (Vec::new(), vec![(root, 0)], HashSet::from([root]));
    while let Some((node, tried)) = path.pop() {
        let Some(&next) = edges[node].get(tried) else {
            order.push(node);
            continue;
        };
        path.push((node, tried + 1));
        path.extend(seen.insert(next).then_some((next, 0)));
    }
    order
}

pub struct Flow<'m> {
    blocks: Vec<Block<'m>>,
    numbers: HashMap<Block<'m>, usize>,
    successors: Vec<Vec<usize>>,
    /// With one more node, to which all returns lead.
    predecessors: Vec<Vec<usize>>,
}

impl<'m> Flow<'m> {
    pub fn of(function: Value<'m>) -> Self {
        let blocks: Vec<_> = function.blocks().collect();
        let numbers: HashMap<_, _> = blocks.iter().copied().zip(0..).collect();
        let edges = |block: &Block<'m>| block.successors().iter().map(|to| numbers[to]).collect();
        let successors: Vec<Vec<_>> = blocks.iter().map(edges).collect();
        let mut predecessors = vec![Vec::new(); blocks.len() + 1];
        for (from, targets) in successors.iter().enumerate() {
            let exit = targets.is_empty().then_some(blocks.len());
            (targets.iter().copied().chain(exit)).for_each(|to| predecessors[to].push(from));
        }
        Self {
            blocks,
            numbers,
            successors,
            predecessors,
        }
    }

    /// The blocks that can be reached, each after those that dominate it.
    pub fn in_order(&self) -> impl Iterator<Item = Block<'m>> {
        let order = post_order(0, &self.successors);
        order.into_iter().rev().map(|node| self.blocks[node])
    }

    pub fn predecessors(&self, block: Block<'m>) -> impl Iterator<Item = Block<'m>> {
        let nodes = self.predecessors[self.numbers[&block]].iter();
        nodes.map(|&node| self.blocks[node])
    }

    /// For each block, the nearest that all ways on from it pass through, if there is one. The method
    /// is that of Cooper, Harvey and Kennedy.
    pub fn post_dominators(&self) -> HashMap<Block<'m>, Block<'m>> {
        let exit = self.blocks.len();
        let order = post_order(exit, &self.predecessors);
        let mut rank = vec![0; exit + 1];
        (order.iter().zip(0..)).for_each(|(&node, place)| rank[node] = place);
        let mut parents = vec![None; exit + 1];
        parents[exit] = Some(exit);
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for &node in order.iter().rev().skip(1) {
                let common = |mut a: usize, mut b: usize| {
                    while a != b {
                        let lower = if rank[a] < rank[b] { &mut a } else { &mut b };
                        *lower = parents[*lower].unwrap_or(exit);
                    }
                    a
                };
                let known = self.successors[node].iter().copied();
                let known = known.filter(|&next| parents[next].is_some());
                let parent = known.reduce(common).or(Some(exit));
                has_changed |= std::mem::replace(&mut parents[node], parent) != parent;
            }
        }
        let pairs = self.blocks.iter().zip(parents);
        let pair = |(&block, parent): (_, Option<usize>)| Some((block, *self.blocks.get(parent?)?));
        pairs.filter_map(pair).collect()
    }
}
