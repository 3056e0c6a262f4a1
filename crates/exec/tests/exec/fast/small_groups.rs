//! Kernels that are written for CPUs, or for a GPU's warps, against the reference executor.

use ursa_exec::{NdRange, Settings, Specialise};

use crate::harness::*;

const WORDS: usize = 16 * 600;

/// Checks `body` under its first three strategies, and gives the first one's explanation.
fn check(body: &str, items: u64, group: u64) -> String {
    let source = format!(
        "#define FOUR(step) step step step step
        kernel void test(global uint *out, global const uint *in, uint n) {{
            uint i = get_group_id(0) * get_local_size(0) + get_local_id(0);
            {body}
        }}"
    );
    let mut random = fastrand::Rng::with_seed(1);
    let input = Buffer::from(&Vec::from_iter((0..WORDS).map(|_| random.u32(..))));
    let range = NdRange::new(&[items], Some(&[group]));
    let run = |settings| {
        let kernel = kernel(&build_source(&source, "", settings), "test");
        let out = Buffer::<u32>::zeroed(WORDS);
        try_run(&kernel, &range, &[out.arg(), input.arg(), Arg::value(5)]).unwrap();
        (out.to_vec(), kernel.explain(Some(&range)).unwrap().facts)
    };
    let expected = run(reference()).0;
    assert!(expected.iter().any(|&word| word != 0));
    let explanations = [0, 1, 2].map(|rank| {
        let (found, facts) = run(Settings {
            rank,
            specialise: Specialise::Always,
            ..fast()
        });
        assert!(found == expected, "{facts:?}");
        facts.join(" ")
    });
    explanations[0].clone()
}

#[test]
fn integer_vectors_are_interleaved_and_part_at_a_rare_branch() {
    let facts = check(
        "uint16 x = vload16(i, in);
        for (uint k = 0; k < n; k++) {
            FOUR(FOUR(x = (x ^ x >> 7) * 0x2c1b3c6d + k;))
            if (any(x < 1 << 25)) { atomic_add(out + WORDS - 1, x.s3); x = x.s1032547698badcfe; }
        }
        vstore16(x, i, out);"
            .replace("WORDS", &WORDS.to_string())
            .as_str(),
        103,
        1,
    );
    assert!(facts.contains("are interleaved"), "{facts}");
}

#[test]
fn interleaved_groups_have_local_and_private_memory_of_their_own() {
    let facts = check(
        "local uint box[33];
        uint own[16], x = in[i];
        for (uint k = 0; k < 33; k++) box[k] = own[k % 16] = in[i + k];
        for (uint k = 0; k < n + (in[i] % 8 == 0); k++) {
            FOUR(FOUR(x = box[x % 32] ^ own[x >> 28] + k;))
            box[k] = own[k] = x;
        }
        out[i] = x + box[1] + own[2];",
        103,
        1,
    );
    assert!(facts.contains("are interleaved"), "{facts}");
}

#[test]
fn a_ring_wraps_in_scalar_code() {
    check(
        "local uint all[33];
        uint ring[16];
        for (uint k = 0; k < 33; k++) all[k] = ring[k % 16] = in[i + k];
        out[i] = ring[in[i] % 16] + all[in[i] % 33];",
        9,
        1,
    );
}

#[test]
fn small_groups_share_their_lanes() {
    for group in [1, 2, 3] {
        let body = "out[i] = in[get_group_id(0)] * get_num_groups(0) + get_local_id(0);";
        let facts = check(body, 1200, group);
        let scalar = ["width is 1:", "width is 2:", "width is 4:"];
        assert!(
            group == 3 || !scalar.iter().any(|it| facts.contains(it)),
            "{facts}"
        );
    }
}

#[test]
fn lanes_that_collide_in_a_swap_all_count() {
    for place in ["out", "out + in[i] % 5", "out + i / 3"] {
        let body = format!(
            "volatile global uint *place = {place};
            uint expected, found = *place;
            if (in[i] & 48) do {{
                expected = found;
                found = atomic_cmpxchg(place, expected, (expected + 1) * (in[i] | 1) - 1);
            }} while (found != expected);"
        );
        let facts = check(&body, 330, 110);
        assert!(
            facts.contains("width is 1:") || facts.contains("joint retries"),
            "{facts}"
        );
    }
}

#[test]
fn volatile_vectors_pass_through_local_memory() {
    check(
        "volatile local uint8 tile[64];
        uint l = get_local_id(0);
        tile[l] = vload8(i, in);
        for (uint span = 32; span; span /= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (l < span) tile[l] = tile[l] * 3 + tile[l + span];
        }
        vstore8(tile[l], i, out);",
        128,
        64,
    );
}
