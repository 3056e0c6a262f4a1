//! OpenCL C's sub-group and work-group functions. SPIR-V's are in `spirv/cases/group.txt`.

use crate::harness::*;

const WIDTH: i64 = 16;
/// One whole sub-group, and one of six.
const ITEMS: i64 = 22;

/// An expression, and its value in a lane, given the lanes that are active in its sub-group.
type Case = (&'static str, fn(i64, &[i64]) -> i64);

/// The lanes that `takes_part` evaluate each expression, in which `l` is the lane.
fn check(takes_part: fn(i64) -> bool, cases: &[Case]) {
    let count = cases.len();
    let store = |(n, (expression, _)): (usize, &Case)| format!("r[{n}] = {expression};\n");
    let stores: String = cases.iter().enumerate().map(store).collect();
    let text = format!(
        "kernel void k(global long (*out)[{count}], global char *takes_part) {{
            int l = get_sub_group_local_id(); global long *r = out[get_local_id(0)];
            if (takes_part[l]) {{ {stores} }}
        }}"
    );
    let flags = Buffer::from(&Vec::from_iter((0..WIDTH).map(|l| u8::from(takes_part(l)))));
    for settings in executors() {
        let program = build_source(&text, "-cl-std=CL3.0", settings);
        let (out, range) = (
            Buffer::<i64>::zeroed(ITEMS as usize * count),
            [ITEMS as u64],
        );
        run(
            &program,
            "k",
            &range,
            Some(&range),
            &[out.arg(), flags.arg()],
        );
        for (item, results) in (0..).zip(out.to_vec().chunks(count)) {
            let (lane, size) = (item % WIDTH, WIDTH.min(ITEMS - item / WIDTH * WIDTH));
            let active = Vec::from_iter((0..size).filter(|&l| takes_part(l)));
            for ((expression, expected), &found) in cases.iter().zip(results) {
                let expected = if takes_part(lane) {
                    expected(lane, &active)
                } else {
                    0
                };
                assert_eq!(found, expected, "{expression} in item {item}");
            }
        }
    }
}

#[test]
fn masks_reach_the_largest_size_in_a_partial_sub_group_too() {
    check(
        |_| true,
        &[
            ("get_sub_group_eq_mask().x", |l, _| 1 << l),
            ("get_sub_group_ge_mask().x", |l, _| 0xffff >> l << l),
            ("get_sub_group_gt_mask().x", |l, _| 0xfffe << l & 0xffff),
            ("get_sub_group_le_mask().x", |l, _| (2 << l) - 1),
            ("get_sub_group_lt_mask().x", |l, _| (1 << l) - 1),
        ],
    );
}

#[test]
fn votes_and_ballots_see_only_the_active_lanes() {
    check(
        |l| l % 3 != 0,
        &[
            ("sub_group_elect()", |l, _| (l == 1).into()),
            ("sub_group_broadcast_first(l + 7)", |_, _| 8),
            ("sub_group_non_uniform_all(l % 3)", |_, _| 1),
            ("sub_group_non_uniform_all(l < 9)", |_, all| {
                (all.len() == 4).into()
            }),
            ("sub_group_non_uniform_any(l & 8)", |_, all| {
                (all.len() > 4).into()
            }),
            ("sub_group_non_uniform_all_equal(l / 8)", |_, all| {
                (all.len() == 4).into()
            }),
            ("sub_group_ballot(2).x", |_, all| {
                all.iter().map(|l| 1 << l).sum()
            }),
            ("sub_group_inverse_ballot((uint4)(18))", |l, _| 18 >> l & 1),
            (
                "sub_group_ballot_bit_count(sub_group_ballot(1))",
                |_, all| all.len() as i64,
            ),
            ("sub_group_ballot_inclusive_scan((uint4)(-1))", |l, _| l + 1),
            ("sub_group_ballot_exclusive_scan((uint4)(-1))", |l, _| l),
            ("sub_group_ballot_find_lsb((uint4)(12))", |_, _| 2),
            ("sub_group_ballot_find_msb((uint4)(12))", |_, _| 3),
            (
                "sub_group_non_uniform_scan_exclusive_logical_and(l - 2)",
                |l, _| (l <= 2).into(),
            ),
            ("sub_group_non_uniform_reduce_logical_xor(l)", |_, all| {
                all.len() as i64 % 2
            }),
        ],
    );
}

#[test]
fn shuffles_and_work_group_functions_take_the_named_value() {
    check(
        |_| true,
        &[
            ("sub_group_shuffle_xor(l, 1)", |l, _| l ^ 1),
            ("max(sub_group_shuffle_up(l, 1) * (l > 0), 0)", |l, _| {
                (l - 1).max(0)
            }),
            ("sub_group_clustered_rotate(l, 3, 2)", |l, _| l ^ 1),
            ("sub_group_broadcast((int2)(0, l), 5).y", |_, _| 5),
            ("work_group_broadcast(l, 19)", |_, _| 3),
            ("work_group_all(l + 2) + 2 * work_group_all(l)", |_, _| 1),
            (
                "work_group_any(l & 8) + 2 * work_group_any(l & 16)",
                |_, _| 1,
            ),
            ("work_group_reduce_min(-l)", |_, _| -15),
            ("work_group_reduce_min((uint)-l)", |_, _| 0),
        ],
    );
}

fn cluster(lane: i64, active: &[i64], size: i64) -> impl Iterator<Item = i64> {
    (active.iter().copied()).filter(move |other| other / size == lane / size)
}

/// Small clusters and large ones are reduced in different ways.
#[test]
fn clusters_of_any_size_are_reduced_over_their_active_lanes() {
    check(
        |l| l % 3 != 0,
        &[
            ("sub_group_clustered_reduce_add(l, 1)", |l, _| l),
            ("sub_group_clustered_reduce_add(l, 4)", |l, all| {
                cluster(l, all, 4).sum()
            }),
            ("sub_group_clustered_reduce_add(1.0f * l, 8)", |l, all| {
                cluster(l, all, 8).sum()
            }),
            ("sub_group_clustered_reduce_mul((long)l, 16)", |_, all| {
                all.iter().product()
            }),
            ("sub_group_clustered_reduce_max((char)-l, 2)", |l, all| {
                -cluster(l, all, 2).min().unwrap()
            }),
            ("sub_group_clustered_reduce_min((uint)l, 8)", |l, all| {
                cluster(l, all, 8).min().unwrap()
            }),
            (
                "sub_group_clustered_reduce_logical_and(l - 1, 4)",
                |l, _| (l >= 4).into(),
            ),
            ("isnan(sub_group_clustered_reduce_min(NAN, 2))", |_, _| 1),
            (
                "signbit(sub_group_clustered_reduce_add(-0.0f, 4))",
                |_, _| 1,
            ),
        ],
    );
}
