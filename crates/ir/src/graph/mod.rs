//! Walks of graphs that are given by a function from a node to its successors.

pub mod order;

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

/// The roots, and all that they lead to.
pub fn closure<N: Copy + Eq + Hash>(
    roots: impl IntoIterator<Item = N>,
    next: impl Fn(N) -> Vec<N>,
) -> HashSet<N> {
    let mut pending: Vec<N> = roots.into_iter().collect();
    let mut seen = HashSet::new();
    while let Some(node) = pending.pop() {
        if seen.insert(node) {
            pending.extend(next(node));
        }
    }
    seen
}

/// Whether the roots lead to a cycle.
pub fn has_cycle<N: Copy + Eq + Hash>(
    roots: impl Iterator<Item = N>,
    next: impl Fn(N) -> Vec<N>,
) -> bool {
    let mut on_path: HashMap<N, bool> = HashMap::new();
    let mut path = vec![(None, roots.collect::<Vec<_>>())];
    while let Some((node, untried)) = path.last_mut() {
        match untried.pop().map(|child| (child, on_path.get(&child))) {
            Some((_, Some(true))) => return true,
            Some((_, Some(false))) => {}
            Some((child, None)) => {
                on_path.insert(child, true);
                path.push((Some(child), next(child)));
            }
            None => {
                on_path.extend(node.map(|node| (node, false)));
                path.pop();
            }
        }
    }
    false
}
