//! Code that small random kernels do not reach. Where a report does not name it, the vectoriser's
//! file tests show that a kernel of the same shape gets it.

use std::sync::LazyLock;

use ursa_exec::{Kernel, NdRange, Program, Settings};

use crate::harness::*;

fn build(settings: Settings) -> Program {
    build_source(include_str!("paths.cl"), "-cl-std=CL3.0", settings)
}

static ORACLE: LazyLock<Program> = LazyLock::new(|| build(reference()));
static FREE: LazyLock<Program> = LazyLock::new(|| build(fast()));
static EIGHT_WIDE: LazyLock<Program> = LazyLock::new(|| {
    build(Settings {
        width: Some(8),
        ..fast()
    })
});

/// Enough items for the first launch to get code for its shape, without and with loops.
const MANY: u64 = 1 << 17;
const MANY_LOOPING: u64 = 1 << 12;

#[track_caller]
fn assert_reports(kernel: &Kernel, range: &NdRange, fact: &str) {
    let facts = kernel.explain(Some(range)).unwrap().facts.join("\n");
    assert!(facts.contains(fact), "no {fact:?} in\n{facts}");
}

/// Compares `words` words of output with the reference executor's, for each value of `n`.
#[track_caller]
fn check(program: &Program, name: &str, range: NdRange, words: u64, values: &[i32], fact: &str) {
    let kernels = [program, &*ORACLE].map(|program| kernel(program, name));
    assert_reports(&kernels[0], &range, fact);
    let mut random = fastrand::Rng::with_seed(1);
    let input = Buffer::from(
        &(0..words)
            .map(|_| random.u32(..1 << 30))
            .collect::<Vec<_>>(),
    );
    for &n in values {
        let [found, expected] = kernels.each_ref().map(|kernel| {
            let out = Buffer::<u32>::zeroed(words as usize);
            try_run(kernel, &range, &[out.arg(), input.arg(), Arg::value(n)]).unwrap();
            out.to_vec()
        });
        assert!(expected.iter().any(|&word| word != 0));
        assert!(found == expected, "{name} differs for n = {n}");
    }
}

fn items(count: u64) -> NdRange {
    NdRange::new(&[count], None)
}

#[test]
fn a_kernel_keeps_its_own_vectors() {
    check(
        &FREE,
        "own_vectors",
        items(101),
        1024,
        &[1],
        "vectors of its own",
    );
}

#[test]
fn a_load_of_packed_bits_is_vectorised() {
    check(
        &EIGHT_WIDE,
        "packed_bits",
        items(101),
        404,
        &[0, 50],
        "width is 8",
    );
}

#[test]
fn sixteen_chains_survive_reordering() {
    check(
        &EIGHT_WIDE,
        "chains",
        items(21),
        512,
        &[0],
        "The width is 8",
    );
}

#[test]
fn values_cross_barriers_that_lie_in_different_functions() {
    let range = NdRange::new(&[80], Some(&[40]));
    check(&FREE, "many_barriers", range, 128, &[75], "Barriers: 30");
}

#[test]
fn a_kernel_of_many_blocks_runs_every_chunk() {
    check(
        &EIGHT_WIDE,
        "many_blocks",
        items(21),
        128,
        &[0],
        "The width is 8",
    );
}

#[test]
fn a_stride_may_or_may_not_turn_out_to_be_one() {
    check(
        &EIGHT_WIDE,
        "strided",
        items(MANY + 3),
        2 * MANY + 64,
        &[0, 1],
        "Loads that gather",
    );
}

#[test]
fn a_grid_stride_loop_stops_at_its_bound() {
    let words = 3 * MANY_LOOPING;
    check(
        &EIGHT_WIDE,
        "grid_stride",
        items(MANY_LOOPING),
        words,
        &[10_001],
        "slowest lane",
    );
}

#[test]
fn a_group_of_a_hundred_ends_in_a_partial_chunk() {
    let range = NdRange::new(&[MANY_LOOPING.next_multiple_of(100)], Some(&[100]));
    let settings = Settings {
        specialise: ursa_exec::Specialise::Always,
        ..fast()
    };
    check(
        &build(settings),
        "hundred",
        range,
        2 * MANY_LOOPING,
        &[0],
        "Barriers",
    );
}

#[test]
#[cfg(target_arch = "x86_64")]
fn a_large_output_is_streamed_whether_or_not_it_is_aligned() {
    const COUNT: usize = 4 << 20;
    let (kernel, range) = (kernel(&FREE, "streaming"), items(COUNT as u64));
    assert_reports(&kernel, &range, "bypass the cache");
    let expected: Vec<_> = (1..=COUNT as u32).chain([0]).collect();
    for shift in [0, 1] {
        let out = Buffer::<u32>::zeroed(COUNT + 2);
        try_run(
            &kernel,
            &range,
            &[out.arg(), out.arg(), Arg::value(shift as i32)],
        )
        .unwrap();
        assert!(
            out.to_vec()[shift..][..=COUNT] == expected[..],
            "shifted by {shift}"
        );
    }
}

/// For AArch64, LLVM does unroll it.
#[test]
#[cfg(target_arch = "x86_64")]
fn a_short_loop_over_long_vectors_is_not_unrolled() {
    let lines = |trips: u32| {
        let source = format!(
            "kernel void peak(global float *out, float a) {{
                float16 x = a + (float16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
                float16 y = get_global_id(0);
                for (int i = 0; i < {trips}; i++) {{ {} }}
                float8 sum = y.lo + y.hi;
                out[get_global_id(0)] = dot(sum.lo, sum.hi);
            }}",
            "x = mad(y, x, y); y = mad(x, y, x);".repeat(8)
        );
        let listings = ursa_exec::Listings {
            assembly: true,
            ir: false,
        };
        let kernel = kernel(&build_source(&source, "", fast()), "peak");
        kernel.explanation(listings).unwrap().lines().count()
    };
    let (short, long) = (lines(8), lines(8000));
    assert!(short < 2 * long, "{short} lines against {long}");
}

#[test]
fn a_store_to_local_memory_under_a_mask_is_a_blend_with_avx2() {
    let Ok(target) = ursa_exec::Target::level("x86-64-v3") else {
        return;
    };
    let source = "kernel void k(global float *out, local float *tile) {
        size_t i = get_local_id(0);
        if (tile[i + 64] > 1) tile[i] = 2;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i == 0) *out = tile[5];
    }";
    let settings = Settings {
        target,
        width: Some(8),
        ..fast()
    };
    let listings = ursa_exec::Listings {
        assembly: true,
        ir: false,
    };
    let text = kernel(&build_source(source, "", settings), "k")
        .explanation(listings)
        .unwrap();
    assert!(
        text.contains("blendv") && !text.contains("maskmov"),
        "{text}"
    );
}
