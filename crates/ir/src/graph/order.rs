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

/// How often an edge enters a loop elsewhere than at its header. It is 0 for a reducible graph.
pub fn side_entries<N: Copy + Eq + Hash>(entry: N, successors: &impl Fn(N) -> Vec<N>) -> u64 {
    let mut count = 0;
    // Each node's earlier predecessors, and the headers of the open loops, by place in the order.
    let (mut sources, mut headers) = (HashMap::<N, Vec<usize>>::new(), Vec::new());
    let in_loops = |parts: Vec<Part<N>>, depth| parts.into_iter().rev().map(move |p| (p, depth));
    let mut pending: Vec<_> = in_loops(parts(entry, successors), 0).collect();
    for place in 0.. {
        let Some((part, depth)) = pending.pop() else {
            break;
        };
        let (Part::Block(node) | Part::Loop(node, _)) = part;
        headers.truncate(depth);
        for source in sources.remove(&node).unwrap_or_default() {
            count += depth - headers.partition_point(|&header| header <= source);
        }
        for next in successors(node) {
            sources.entry(next).or_default().push(place);
        }
        if let Part::Loop(_, body) = part {
            headers.push(place);
            pending.extend(in_loops(body, depth + 1));
        }
    }
    count as u64
}

/// The entries of each cycle that has several, outer cycles first. The cycles inside one are those
/// that remain without its entries, as in Steensgaard's loop forest.
pub fn entries_of_irreducible_cycles<N: Copy + Eq + Hash>(
    start: N,
    successors: &impl Fn(N) -> Vec<N>,
) -> Vec<Vec<N>> {
    let (mut found, mut pending) = (Vec::new(), vec![(vec![start], None::<HashSet<N>>)]);
    while let Some((mut roots, inside)) = pending.pop() {
        let is_inside = |node: &N| inside.as_ref().is_none_or(|inside| inside.contains(node));
        let next = |node| successors(node).into_iter().filter(is_inside).collect();
        roots.retain(is_inside);
        let mut entered: HashSet<N> = roots.iter().copied().collect();
        for component in components(roots, next).into_iter().rev() {
            let (entries, rest): (Vec<N>, Vec<N>) =
                component.iter().partition(|node| entered.contains(node));
            entered.extend(component.into_iter().flat_map(next));
            if rest.len() > 1 {
                let roots = entries.iter().copied().flat_map(successors).collect();
                pending.push((roots, Some(rest.into_iter().collect())));
            }
            found.extend((entries.len() > 1).then_some(entries));
        }
    }
    found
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
        assert_eq!(side_entries(0, &|node| graph[node].to_vec()), 0);
    }

    #[test]
    fn irreducible_cycles_are_found_inside_loops_and_inside_each_other() {
        let entries = |graph: &[&[usize]]| {
            let mut found = entries_of_irreducible_cycles(0, &|node| graph[node].to_vec());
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
        assert_eq!(side_entries(0, &|node| graph[node].to_vec()), 1);
    }
}
