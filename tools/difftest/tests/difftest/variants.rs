//! What generated kernels are too small or too short-lived to reach.

use crate::harness::{Array, Source, tabulate};

#[test]
fn a_launch_larger_than_the_caches_is_right_at_any_alignment() {
    const ITEMS: i32 = (4 << 20) + 3;
    let source = Source::opencl_c(
        "kernel void test(global int *out, global int2 *pairs, int n) {
             int id = get_global_id(0);
             if (id < n) { out[id] = id * 3; pairs[id] = (int2)(id, -id); }
         }",
    );
    let [runner] = source.on(["auto-specialised"]);
    // An array ends with a page, so its length decides how its start is aligned.
    for len in [ITEMS - 3, ITEMS - 1] {
        let (out, pairs) = (
            Array::<i32>::zeroed(len as usize),
            Array::<i32>::zeroed(2 * len as usize),
        );
        runner.run(
            &[ITEMS as u64],
            &[],
            &[out.address(), pairs.address(), len as u64],
        );
        assert!(out.to_vec() == tabulate(len, |id| id * 3));
        assert!(
            pairs.to_vec() == tabulate(2 * len, |at| if at % 2 == 0 { at / 2 } else { -(at / 2) })
        );
    }
}

#[test]
fn no_variant_serves_a_launch_that_it_was_not_made_for() {
    let source = Source::opencl_c(
        "kernel void test(global int *out, int pitch, int rounds) {
             int id = get_global_id(0), sum = get_local_id(0);
             for (int i = 0; i < rounds; i++) sum += id / pitch;
             out[id] = sum;
         }",
    );
    let [runner] = source.on(["auto-specialised"]);
    // More shapes and values than there is room for variants, and then the first ones again.
    for step in (1..12).chain(1..4) {
        let (group, pitch, rounds) = (3 * step, 1 + step % 5, step % 3);
        let found = runner.output::<i32>(
            &[4 * group as u64],
            &[group as u64],
            &[pitch as u64, rounds as u64],
        );
        assert_eq!(
            found,
            tabulate(4 * group, |id| id % group + rounds * (id / pitch))
        );
    }
}
