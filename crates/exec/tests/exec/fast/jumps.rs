//! Loops that `goto`s enter at several places.

use crate::harness::*;

const FUEL: u32 = 40;

/// For each block, where it goes for each value of two bits of the state. Block 0 is the start.
fn tangle(seed: u32, blocks: usize) -> Vec<[usize; 4]> {
    let mut state = seed;
    let mut target = |_| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        1 + (state >> 16) as usize % (blocks - 1)
    };
    (0..blocks).map(|_| [(); 4].map(&mut target)).collect()
}

fn source(graph: &[[usize; 4]]) -> String {
    let blocks = graph.iter().enumerate().map(|(n, [a, b, c, d])| {
        format!(
            "b{n}: s = (s ^ s >> 3) * 5 + {n}; sum += s; if (--fuel == 0) goto end;
             if (s & 16) {{ if (s & 8) goto b{d}; goto b{c}; }} if (s & 8) goto b{b}; goto b{a};\n"
        )
    });
    format!(
        "kernel void k(global uint *out) {{
           uint s = get_global_id(0), sum = 0, fuel = {FUEL};
           {} end: out[get_global_id(0)] = sum; }}",
        blocks.collect::<String>()
    )
}

fn walk(graph: &[[usize; 4]], mut s: u32) -> u32 {
    let (mut at, mut sum) = (0, 0u32);
    for _ in 0..FUEL {
        s = (s ^ s >> 3).wrapping_mul(5).wrapping_add(at as u32);
        (at, sum) = (graph[at][s as usize >> 3 & 3], sum.wrapping_add(s));
    }
    sum
}

#[test]
fn each_item_follows_its_own_path_through_any_graph() {
    for seed in 0..12 * scale() as u32 {
        let graph = tangle(seed, 3 + seed as usize % 9);
        let (program, out) = (
            build_source(&source(&graph), "-w", fast()),
            Buffer::<u32>::zeroed(70),
        );
        assert!(!run(&program, "k", &[70], None, &[out.arg()]).is_reference());
        let expected: Vec<_> = (0..70).map(|item| walk(&graph, item)).collect();
        assert_eq!(out.to_vec(), expected, "{graph:?}");
    }
}
