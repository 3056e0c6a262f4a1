//! The order in which SIMD code would pass through a function's blocks.
//!
//! Every block comes after those that lead to it, but for the edges that close loops, and each
//! loop's blocks stay together, so that its exits come after all of them. This is Bourdoncle's weak
//! topological order, which holds for irreducible loops too.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

#[derive(Debug, PartialEq, Eq)]
pub enum Part<N> {
    Block(N),
    /// A loop's header, and its other blocks.
    Loop(N, Vec<Part<N>>),
}

/// Orders the blocks that `entry` leads to.
pub fn parts<N: Copy + Eq + Hash>(entry: N, successors: &impl Fn(N) -> Vec<N>) -> Vec<Part<N>> {
    region(vec![entry], &|_| true, successors)
}

pub struct Cycle<N> {
    /// Several, if it is irreducible.
    pub entries: Vec<N>,
    /// 1 for a cycle that lies in no other.
    pub depth: u64,
}

/// The cycles of several nodes, each before those inside it. These are the ones that remain without
/// its entries, as in Steensgaard's loop forest. Each level of depth takes one walk of the graph.
pub fn cycles<N: Copy + Eq + Hash>(
    start: N,
    successors: impl Fn(N) -> Vec<N>,
) -> impl Iterator<Item = Cycle<N>> {
    let mut pending = vec![(vec![start], None::<HashSet<N>>, 1)];
    let levels = std::iter::from_fn(move || {
        let (mut roots, inside, depth) = pending.pop()?;
        let is_inside = |node: &N| inside.as_ref().is_none_or(|inside| inside.contains(node));
        let next = |node| successors(node).into_iter().filter(is_inside).collect();
        roots.retain(is_inside);
        let (mut entered, mut found) = (HashSet::<N>::from_iter(roots.clone()), Vec::new());
        for component in components(roots, next).into_iter().rev() {
            let (entries, rest): (Vec<N>, Vec<N>) =
                component.iter().partition(|node| entered.contains(node));
            entered.extend(component.iter().copied().flat_map(next));
            if rest.len() > 1 {
                let roots = entries.iter().copied().flat_map(&successors).collect();
                pending.push((roots, Some(rest.into_iter().collect()), depth + 1));
            }
            found.extend((component.len() > 1).then_some(Cycle { entries, depth }));
        }
        Some(found)
    });
    levels.flatten()
}

fn region<N: Copy + Eq + Hash>(
    roots: Vec<N>,
    inside: &dyn Fn(N) -> bool,
    successors: &impl Fn(N) -> Vec<N>,
) -> Vec<Part<N>> {
    let within = |nodes: Vec<N>| nodes.into_iter().filter(|&node| inside(node)).collect();
    let components = components(within(roots), |node| within(successors(node)));
    let part = |component: Vec<N>| {
        let header = component[0];
        if component.len() == 1 && !successors(header).contains(&header) {
            return Part::Block(header);
        }
        let body: HashSet<N> = component[1..].iter().copied().collect();
        Part::Loop(
            header,
            region(successors(header), &|node| body.contains(&node), successors),
        )
    };
    components.into_iter().rev().map(part).collect()
}

/// Strongly connected components by the path-based method, each after all that it leads to, and
/// each starting with the node by which it was entered.
fn components<N: Copy + Eq + Hash>(roots: Vec<N>, successors: impl Fn(N) -> Vec<N>) -> Vec<Vec<N>> {
    let mut done = Vec::new();
    // Nodes that are in no component yet, and the places among them at which one may start.
    let (mut open, mut starts) = (Vec::new(), Vec::new());
    let mut places: HashMap<N, Option<usize>> = HashMap::new();
    let mut path = vec![(usize::MAX, roots)];
    while let Some((place, untried)) = path.last_mut() {
        let Some(next) = untried.pop() else {
            if let Some(start) = starts.pop_if(|start| start == place) {
                let component = open.split_off(start);
                places.extend(component.iter().map(|&node| (node, None)));
                done.push(component);
            }
            path.pop();
            continue;
        };
        match places.get(&next) {
            Some(&Some(earlier)) => {
                starts.truncate(starts.partition_point(|&start| start <= earlier))
            }
            Some(None) => {}
            None => {
                places.insert(next, Some(open.len()));
                starts.push(open.len());
                path.push((open.len(), successors(next)));
                open.push(next);
            }
        }
    }
    done
}

#[cfg(test)]
mod tests {
    use super::Part::{Block, Loop};
    use super::*;

    fn order(graph: &[&[usize]]) -> Vec<Part<usize>> {
        parts(0, &|node| graph[node].to_vec())
    }

    #[test]
    fn exits_follow_the_whole_of_nested_loops() {
        let graph: &[&[usize]] = &[&[1], &[5, 2], &[3, 5], &[2, 4], &[1], &[]];
        let inner = Loop(2, vec![Block(3)]);
        assert_eq!(
            order(graph),
            [Block(0), Loop(1, vec![inner, Block(4)]), Block(5)]
        );
        let depths = cycles(0, |node| graph[node].to_vec()).map(|cycle| cycle.depth);
        assert_eq!(Vec::from_iter(depths), [1, 2]);
    }

    #[test]
    fn irreducible_cycles_are_found_inside_loops_and_inside_each_other() {
        let entries = |graph: &[&[usize]]| {
            let all = cycles(0, |node| graph[node].to_vec()).map(|cycle| cycle.entries);
            let mut found = Vec::from_iter(all.filter(|entries| entries.len() > 1));
            found.iter_mut().for_each(|entries| entries.sort());
            found
        };
        assert!(entries(&[&[1], &[2], &[1, 2, 3], &[]]).is_empty());
        assert_eq!(entries(&[&[1], &[2, 3], &[3], &[2, 1]]), [[2, 3]]);
        let nested: &[&[usize]] = &[&[1, 2], &[3], &[4], &[4, 1], &[3, 2]];
        assert_eq!(entries(nested), [[1, 2], [3, 4]]);
    }

    #[test]
    fn a_loop_with_two_entries_is_one_loop() {
        let graph: &[&[usize]] = &[&[1, 2], &[2, 3], &[1], &[3]];
        assert_eq!(
            order(graph),
            [Block(0), Loop(2, vec![Block(1)]), Loop(3, vec![])]
        );
    }
}
