//! What both executors must do, with results worked out here and not by the other executor.

use ursa_exec::{NdRange, Settings};

use crate::harness::*;
use crate::programs::oldest_cpu;

const OPTIONS: &str = "-cl-std=CL3.0";

/// Checks `out[i]` after `body` has run with `i` the global id, `l` the local one and `lane` the
/// one in the sub-group.
fn check(functions: &str, body: &str, [global, local]: [u64; 2], expected: impl Fn(i64) -> i64) {
    let text = format!(
        "{functions}
        kernel void k(global long *out) {{
            int i = get_global_id(0), l = get_local_id(0), lane = get_sub_group_local_id();
            {body}
        }}"
    );
    for settings in executors() {
        let out = Buffer::<i64>::zeroed(global as usize);
        let executor = settings.executor;
        run(
            &build_source(&text, OPTIONS, settings),
            "k",
            &[global],
            Some(&[local]),
            &[out.arg()],
        );
        assert_eq!(
            out.to_vec(),
            (0..global as i64).map(&expected).collect::<Vec<_>>(),
            "{executor:?}"
        );
    }
}

#[test]
fn every_item_of_a_range_with_an_offset_knows_its_ids() {
    let text = "kernel void k(global ulong *out) {
        global ulong *row = out + 12 * get_global_linear_id();
        for (int d = 0; d < 3; d++) {
            row[d] = get_global_id(d); row[3 + d] = get_local_id(d); row[6 + d] = get_group_id(d);
        }
        row[9] = get_sub_group_id(); row[10] = get_sub_group_size(); row[11] = get_work_dim();
    }";
    let range = NdRange {
        offset: [100, 0, 7],
        ..NdRange::new(&[10, 4, 6], Some(&[5, 2, 2]))
    };
    for settings in executors() {
        let out = Buffer::<[u64; 12]>::zeroed(240);
        try_run(
            &kernel(&build_source(text, OPTIONS, settings), "k"),
            &range,
            &[out.arg()],
        )
        .unwrap();
        for (row, n) in out.to_vec().into_iter().zip(0u64..) {
            let [x, y, z] = [n % 10, n / 10 % 4, n / 40];
            let sub_group = (x % 5 + y % 2 * 5 + z % 2 * 10) / 16;
            let size = [16, 4][sub_group as usize];
            assert_eq!(
                row,
                [
                    x + 100,
                    y,
                    z + 7,
                    x % 5,
                    y % 2,
                    z % 2,
                    x / 5,
                    y / 2,
                    z / 2,
                    sub_group,
                    size,
                    3
                ]
            );
        }
    }
}

#[test]
fn a_barrier_orders_writes_through_a_restrict_pointer() {
    let pass_on = "__attribute__((noinline)) long pass_on(local long *restrict cells, int l) {
        cells[l] = 0; barrier(CLK_LOCAL_MEM_FENCE);
        cells[(l + 1) % 6] = l; barrier(CLK_LOCAL_MEM_FENCE);
        return cells[l];
    }";
    check(
        pass_on,
        "local long cells[6]; out[i] = pass_on(cells, l);",
        [12, 6],
        |i| (i + 5) % 6,
    );
}

#[test]
fn items_that_return_before_a_barrier_do_not_hang_the_rest() {
    let body = "if (l % 3 == 0) return; barrier(CLK_LOCAL_MEM_FENCE); out[i] = 1;";
    check("", body, [42, 21], |i| i64::from(i % 3 != 0));
}

#[test]
fn group_collectives_span_sub_groups() {
    let body = "out[i] = work_group_scan_exclusive_add(l) + 1000 * work_group_reduce_min(5 - l)
        + 100000 * work_group_broadcast(i, 17) + (long)work_group_scan_inclusive_max(l * 0.5f);";
    check("", body, [40, 20], |i| {
        let l = i % 20;
        l * (l - 1) / 2 - 14_000 + 100_000 * (i - l + 17) + l / 2
    });
}

#[test]
fn lanes_meet_only_on_their_own_branch_and_again_after_it() {
    let count = "__attribute__((noinline)) int active(void) { return sub_group_non_uniform_reduce_add(1); }";
    let body = "if (lane % 4 == 0) out[i] = active(); else out[i] = 100 * active();
        out[i] += 10000 * active();";
    check(count, body, [24, 24], |i| {
        let size = if i < 16 { 16 } else { 8 };
        10_000 * size + if i % 4 == 0 { size / 4 } else { 75 * size }
    });
}

#[test]
fn lanes_meet_only_in_the_same_iteration() {
    let body = "for (int n = 0; n <= lane % 4; n++) if ((n + lane) % 2) out[i] = out[i] << 16 | sub_group_ballot(1).x;";
    check("", body, [16, 16], |lane| {
        let present = |lane: i64, n: i64| n <= lane % 4 && (n + lane) % 2 == 1;
        let ballot = |n| {
            (0..16)
                .filter(|&other| present(other, n))
                .map(|other| 1 << other)
                .sum::<i64>()
        };
        (0..4)
            .filter(|&n| present(lane, n))
            .fold(0, |all, n| all << 16 | ballot(n))
    });
}

#[test]
fn large_private_arrays_survive_a_barrier() {
    let body = "volatile int big[100000]; big[l] = i; big[99999 - l] = 1;
        barrier(CLK_LOCAL_MEM_FENCE); out[i] = big[l] + big[99999 - l];";
    check("", body, [64, 32], |i| i + 1);
}

#[test]
fn recursion_runs_with_barriers_inside() {
    let depth = "long down(int n, bool wait) {
        if (n == 0) { if (wait) barrier(CLK_LOCAL_MEM_FENCE); return get_local_id(0); }
        volatile long here = n; return down(n - 1, wait) + here;
    }";
    check(depth, "out[i] = down(2000, true);", [8, 4], |i| {
        2_001_000 + i % 4
    });
}

#[test]
fn generic_pointers_know_their_space() {
    let space = "int space(int *p) { return (to_global(p) != 0) + 2 * (to_local(p) != 0) + 4 * (to_private(p) != 0); }";
    let body = "local int shared; int own; out[i] = space((global int *)out) * 100 + space(&shared) * 10 + space(&own);";
    check(space, body, [4, 2], |_| 124);
}

#[test]
fn the_oldest_cpu_gets_what_it_lacks_from_the_host() {
    let text = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void k(global float *v) {
            half h = (half)v[0] * (half)(double)v[1];
            v[2] = h; v[3] = floor(v[0]); v[4] = fma(v[0], v[1], 1.0f); v[5] = rint((double)v[0]);
        }";
    for executor in executors().map(|settings| settings.executor) {
        let values = Buffer::from(&[2.5f32, -3.0, 0., 0., 0., 0.]);
        let program = build_source(
            text,
            "",
            Settings {
                executor,
                ..oldest_cpu()
            },
        );
        run(&program, "k", &[1], None, &[values.arg()]);
        assert_eq!(values.to_vec()[2..], [-7.5, 2.0, -6.5, 2.0]);
    }
}

#[test]
fn a_launch_says_whether_its_kernel_loops_or_may_wait() {
    let text = "kernel void straight(global int *p) { *p = atomic_inc(p + 1); }
        kernel void loops(global int *p) { for (int i = 0; i < *p; i++) atomic_inc(p + 1); }
        kernel void spins(volatile global int *p) { while (*p) {} }";
    let program = build_source(text, "", reference());
    let launch = |name| {
        run(
            &program,
            name,
            &[1],
            None,
            &[Buffer::<i32>::zeroed(2).arg()],
        )
    };
    assert!(!launch("straight").has_loops && !launch("straight").may_wait);
    assert!(launch("loops").has_loops && launch("spins").may_wait);
}

#[test]
fn printf_formats_scalars_and_vectors() {
    let text = r#"kernel void k(global int *out) {
        printf("<%d|%5u|%-4x|%c|%s|%.2s|%%|%ld|%hhd>\n", -1, 2u, 255, 'a', "text", "text", 1L << 40, 200);
        printf("<%a %e %+.1f %g %*d>\n", 2.0f, 2.0f, 2.0, 1e20, 3, 7);
        printf("<%v2hu %.1v3hlf %#v4hhx %v2ld>\n", (ushort2)(1, 65535), (float3)(1, 2, 3), (char4)(-1), (long2)(-5));
        out[0] = printf("<%d %5d %*d>\n", 1); out[1] = printf("<%s %d %f %d>\n", 1, 2.5f, -3, 4, 5);
        out[2] = printf("<%n 5%! %v4hld %d %y%d> %", (global int *)16, 6, (int2)(7, 8), 9);
        out[3] = printf("<%v16lg>\n", (double16)(0.5));
    }"#;
    let printed = in_child(|| {
        for settings in executors() {
            let out = Buffer::<i32>::zeroed(4);
            run(
                &build_source(text, "-w", settings),
                "k",
                &[1],
                None,
                &[out.arg()],
            );
            assert_eq!(out.to_vec(), [-1, -1, -1, 0]);
        }
    });
    let expected = format!(
        "<-1|    2|ff  |a|text|te|%|1099511627776|-56>\n<0x1p+1 2.000000e+00 +2.0 1e+20   7>\n\
         <1,65535 1.0,2.0,3.0 0xff,0xff,0xff,0xff -5,-5>\n\
         <1 %5d %*d>\n<1 2.500000 -3 4>\n<0x10 5%! 6 7,8 %y9> %<{}>\n",
        ["0.5"; 16].join(",")
    );
    if let Some(printed) = printed {
        assert!(printed.contains(&expected.repeat(2)), "{printed}");
    }
}
