//! Orderings and dominators of a directed graph whose entry is node 0.

use smallvec::SmallVec;

/// The targets of each node's edges.
pub type Edges = Vec<SmallVec<[usize; 2]>>;

/// The nodes that the entry reaches, each before its successors but for back edges.
pub fn reverse_postorder(successors: &Edges) -> Vec<usize> {
    let mut seen = vec![false; successors.len()];
    let mut order = Vec::new();
    let mut path = vec![(0, successors[0].iter().rev())];
    seen[0] = true;
    while let Some((node, rest)) = path.last_mut() {
        match rest.next() {
            Some(&next) if !std::mem::replace(&mut seen[next], true) => {
                path.push((next, successors[next].iter().rev()));
            }
            Some(_) => {}
            None => {
                order.push(*node);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}

pub fn reversed(successors: &Edges) -> Edges {
    let mut predecessors = vec![SmallVec::new(); successors.len()];
    for (node, targets) in successors.iter().enumerate() {
        targets
            .iter()
            .for_each(|&target| predecessors[target].push(node));
    }
    predecessors
}

/// The graph with `order[i]` renamed to `i`.
pub fn renumbered(successors: &Edges, order: &[usize]) -> Edges {
    let mut position = vec![0; successors.len()];
    for (index, &node) in order.iter().enumerate() {
        position[node] = index;
    }
    let targets = |node: usize| successors[node].iter().map(|&next| position[next]);
    order.iter().map(|&node| targets(node).collect()).collect()
}

/// Each node's immediate dominator, in a reducible graph that is numbered in topological order.
/// Back edges cannot change it there, so one sweep is enough.
pub fn dominators(predecessors: &Edges) -> Vec<usize> {
    let mut dominator = vec![0; predecessors.len()];
    for node in 1..predecessors.len() {
        let forward = predecessors[node]
            .iter()
            .copied()
            .filter(|&from| from < node);
        let common = forward.reduce(|mut a, mut b| {
            while a != b {
                if a > b {
                    a = dominator[a]
                } else {
                    b = dominator[b]
                }
            }
            a
        });
        dominator[node] = common.unwrap_or(0);
    }
    dominator
}
