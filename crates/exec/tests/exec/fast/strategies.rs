//! Every strategy that a kernel is offered must be right, and different from the others.

use std::collections::HashSet;

use ursa_exec::{NdRange, Settings, Specialise};

use crate::harness::*;

const ITEMS: u32 = 300;

/// Runs `body` under each of its strategies, and gives their explanations in order.
fn strategies(body: &str) -> Vec<String> {
    let source = format!(
        "kernel void test(global uint *out, global const uint *in) {{
            uint i = get_global_id(0);
            {body}
        }}"
    );
    let mut random = fastrand::Rng::with_seed(1);
    let input: Vec<_> = (0..8 * ITEMS).map(|_| random.u32(..ITEMS)).collect();
    let (input, range) = (Buffer::from(&input), NdRange::new(&[ITEMS.into()], None));
    let run = |settings| {
        let kernel = kernel(&build_source(&source, "-cl-std=CL3.0", settings), "test");
        let out = Buffer::<u32>::zeroed(8 * ITEMS as usize);
        try_run(&kernel, &range, &[out.arg(), input.arg()]).unwrap();
        (out.to_vec(), kernel)
    };
    let expected = run(reference()).0;
    assert!(expected.iter().any(|&word| word != 0));
    let (mut reasons, mut others) = (Vec::new(), 0);
    while reasons.len() <= others {
        let (found, kernel) = run(Settings {
            rank: reasons.len(),
            specialise: Specialise::Always,
            ..fast()
        });
        let facts = kernel.explain(Some(&range)).unwrap().facts;
        assert!(found == expected, "{facts:?}");
        let listed = facts.iter().find(|fact| fact.starts_with("Other"));
        others = listed.map_or(0, |fact| fact.split(';').count());
        reasons.push(facts[..facts.len() - 1].join(" "));
    }
    assert_eq!(HashSet::<&String>::from_iter(&reasons).len(), reasons.len());
    reasons
}

const IS_SCALAR: &str = "The width is 1:";

#[test]
fn scalar_code_is_the_first_rival_of_a_divergent_loop() {
    let all = strategies("uint x = i; for (uint k = in[i]; k > 0; k--) x = x * x + k; out[i] = x;");
    assert!(!all[0].starts_with(IS_SCALAR), "{all:#?}");
    assert!(all[1].starts_with(IS_SCALAR), "{all:#?}");
}

#[test]
fn scalar_code_comes_last_for_a_regular_kernel() {
    let all = strategies("if (i < 290) out[i] = 3 * in[i];");
    let place = all.iter().position(|it| it.starts_with(IS_SCALAR));
    assert!(all.len() > 2 && place == Some(all.len() - 1), "{all:#?}");
}

#[test]
fn a_test_of_own_data_is_offered_with_and_without_a_sieve() {
    let all = strategies("if (in[i] & 1) out[i] = in[i + 1] * 5;");
    assert!(all[0].contains("a sieve of"), "{all:#?}");
}

#[test]
fn own_vectors_have_lanes_as_a_rival() {
    let all = strategies("((global uint8 *)out)[i] = ((global const uint8 *)in)[i];");
    assert!(all[0].contains("vectors of its own"), "{all:#?}");
    assert!(all[1..].iter().any(|it| !it.starts_with(IS_SCALAR)));
}

#[test]
fn closing_atomics_are_offered_deferred_and_at_once() {
    let all = strategies("atomic_inc(out + in[i]);");
    assert!(all[0].contains("without deferred atomics"), "{all:#?}");
}

#[test]
fn a_lock_leaves_one_strategy() {
    let all = strategies(
        "while (atomic_cmpxchg(out, 0, 1)) {}
        atomic_add(out + 1, in[i]);
        atomic_xchg(out, 0);",
    );
    assert_eq!(all.len(), 1, "{all:#?}");
}
