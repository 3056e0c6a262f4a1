//! Dominators, by Lengauer and Tarjan's method, which no control flow makes quadratic.

use std::ops::Range;

use smallvec::SmallVec;

const NONE: usize = usize::MAX;

type Nodes = SmallVec<[usize; 2]>;

/// Which blocks dominate which, among those that block 0 reaches.
pub(super) struct Dominance {
    /// Each block's descendants in the dominator tree, as a range of that tree's preorder.
    spans: Vec<Range<usize>>,
}

impl Dominance {
    /// Takes each block's successors.
    pub fn new(successors: &[&[usize]]) -> Self {
        let search = Search::new(successors);
        let dominators = search.immediate_dominators();
        // A dominator is found before the blocks that it dominates, so two sweeps suffice.
        let mut sizes = vec![1; dominators.len()];
        for node in (1..dominators.len()).rev() {
            sizes[dominators[node]] += sizes[node];
        }
        let mut spans = vec![0..0; successors.len()];
        spans[0] = 0..sizes[0];
        let mut next_free = vec![1; dominators.len()];
        for node in 1..dominators.len() {
            let start = next_free[dominators[node]];
            next_free[dominators[node]] += sizes[node];
            next_free[node] = start + 1;
            spans[search.blocks[node]] = start..start + sizes[node];
        }
        Self { spans }
    }

    pub fn dominates(&self, upper: usize, lower: usize) -> bool {
        self.spans[upper].contains(&self.spans[lower].start)
    }
}

/// A depth-first search. Its nodes are the blocks, numbered in the order in which it finds them.
#[derive(Default)]
struct Search {
    blocks: Vec<usize>,
    parents: Vec<usize>,
    predecessors: Vec<Nodes>,
}

impl Search {
    fn new(successors: &[&[usize]]) -> Self {
        let mut search = Self::default();
        let mut nodes = vec![NONE; successors.len()];
        let mut pending = vec![(0, 0)];
        while let Some((from, block)) = pending.pop() {
            if nodes[block] == NONE {
                nodes[block] = search.blocks.len();
                search.blocks.push(block);
                search.parents.push(from);
                search.predecessors.push(Nodes::new());
                pending.extend(successors[block].iter().map(|&next| (nodes[block], next)));
            }
            search.predecessors[nodes[block]].push(from);
        }
        search
    }

    fn immediate_dominators(&self) -> Vec<usize> {
        let count = self.blocks.len();
        let mut forest = Forest {
            semi: (0..count).collect(),
            best: (0..count).collect(),
            ancestors: vec![NONE; count],
            path: Vec::new(),
        };
        let mut waiting = vec![Nodes::new(); count];
        let mut dominators = vec![0; count];
        for node in (1..count).rev() {
            for &predecessor in &self.predecessors[node] {
                let best = forest.evaluate(predecessor);
                forest.semi[node] = forest.semi[node].min(forest.semi[best]);
            }
            waiting[forest.semi[node]].push(node);
            let parent = self.parents[node];
            forest.ancestors[node] = parent;
            for waiter in std::mem::take(&mut waiting[parent]) {
                let best = forest.evaluate(waiter);
                let settled = forest.semi[best] >= forest.semi[waiter];
                dominators[waiter] = if settled { parent } else { best };
            }
        }
        for node in 1..count {
            if dominators[node] != forest.semi[node] {
                dominators[node] = dominators[dominators[node]];
            }
        }
        dominators
    }
}

/// The nodes handled so far, linked to their parents.
struct Forest {
    /// Each node's semidominator.
    semi: Vec<usize>,
    best: Vec<usize>,
    ancestors: Vec<usize>,
    path: Vec<usize>,
}

impl Forest {
    /// The node with the earliest semidominator between `node` and its root, shortening that path.
    fn evaluate(&mut self, node: usize) -> usize {
        let mut above = node;
        while self.ancestors[above] != NONE && self.ancestors[self.ancestors[above]] != NONE {
            self.path.push(above);
            above = self.ancestors[above];
        }
        while let Some(below) = self.path.pop() {
            if self.semi[self.best[above]] < self.semi[self.best[below]] {
                self.best[below] = self.best[above];
            }
            self.ancestors[below] = self.ancestors[above];
            above = below;
        }
        self.best[node]
    }
}

#[cfg(test)]
mod tests {
    use super::Dominance;

    /// The blocks that block 0 reaches without passing through `barred`.
    fn reached(successors: &[&[usize]], barred: Option<usize>) -> Vec<bool> {
        let mut seen = vec![false; successors.len()];
        let mut pending = vec![0];
        while let Some(block) = pending.pop() {
            if Some(block) != barred && !std::mem::replace(&mut seen[block], true) {
                pending.extend(successors[block]);
            }
        }
        seen
    }

    #[test]
    fn agrees_with_the_definition_on_random_graphs() {
        let mut state = 1u64;
        let mut below = |bound: usize| {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1);
            (state >> 33) as usize % bound
        };
        for _ in 0..2000 {
            let count = 2 + below(14);
            let edges = |_| (0..1 + below(2)).map(|_| 1 + below(count - 1)).collect();
            let graph: Vec<Vec<usize>> = (0..count).map(edges).collect();
            let graph: Vec<&[usize]> = graph.iter().map(Vec::as_slice).collect();
            let (dominance, live) = (Dominance::new(&graph), reached(&graph, None));
            let live = || (0..count).filter(|&block| live[block]);
            for upper in live() {
                let bypassed = reached(&graph, Some(upper));
                for lower in live() {
                    assert_eq!(
                        dominance.dominates(upper, lower),
                        !bypassed[lower],
                        "{graph:?}"
                    );
                }
            }
        }
    }
}
