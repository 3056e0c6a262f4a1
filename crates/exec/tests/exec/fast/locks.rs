//! Items that wait for each other. A fault here is a hang, so each test has a limit on its CPU time.

use ursa_exec::{NdRange, Settings};

use crate::harness::*;

/// Ways to take the lock at `lock`, which starts as zeros, and to give it back.
const LOCKS: [[&str; 2]; 13] = [
    [
        "while (atomic_cmpxchg(lock, 0, 1) != 0);",
        "atomic_xchg(lock, 0);",
    ],
    [
        "while (atomic_xchg(lock, 1));",
        "mem_fence(3); *(SPACE int *)lock = 0;",
    ],
    ["while (atomic_inc(lock) != 0);", "atomic_xchg(lock, 0);"],
    [
        "while (atomic_inc(lock) != 0) atomic_dec(lock);",
        "atomic_dec(lock);",
    ],
    [
        "int idle; do idle = *lock & ~1; while (atomic_cmpxchg(lock, idle, idle | 1) != idle);",
        "atomic_and(lock, ~1);",
    ],
    [
        "int seen; do seen = *lock; while (atomic_cmpxchg(lock, seen, seen | 1) != seen || seen & 1);",
        "atomic_and(lock, ~1);",
    ],
    [
        "for (int old = 0, got; (got = atomic_cmpxchg(lock, old, old + 1)) != old;) if (!(got & 1)) old = got;",
        "atomic_inc(lock);",
    ],
    [
        "for (;;) { int n = *lock; if (n < 1 && atomic_cmpxchg(lock, n, n + 1) == n) break; }",
        "atomic_dec(lock);",
    ],
    [
        "for (int held = 0; held < 2;) held += !atomic_xchg(lock + held, 1);",
        "atomic_xchg(lock + 1, 0); atomic_xchg(lock, 0);",
    ],
    [
        "int ticket = atomic_inc(lock); while (lock[1] != ticket);",
        "atomic_inc(lock + 1);",
    ],
    [
        "volatile int failed = 1; while (failed) if (!atomic_xchg(lock, 1)) failed = 0;",
        "atomic_xchg(lock, 0);",
    ],
    // Turns, from the group's last item to its first.
    [
        "while (*lock % 50 != 49 - get_local_id(0));",
        "atomic_inc(lock);",
    ],
    ["take(lock);", "atomic_xchg(lock, 0);"],
];

/// Has each of 100 items draw a number under the lock, between `before` and `after`.
fn draws(space: &str, [take, give]: [&str; 2], [before, after]: [&str; 2], settings: Settings) {
    let lock = match space {
        "local" => {
            "local int own[2]; own[0] = own[1] = 0; barrier(1); volatile local int *lock = own;"
        }
        _ => "volatile global int *lock = words + 1;",
    };
    let source = format!(
        "#define SPACE {space}
         __attribute__((cold, noinline)) void take(volatile SPACE int *lock) {{ while (atomic_xchg(lock, 1)); }}
         kernel void k(global int *words, global int *out) {{
           {lock} int one = {before};
           {take} int mine = *words; *words = mine + one; {give}
           {after}
           out[get_global_id(0)] = mine; }}"
    );
    let [words, out] = [3, 100].map(Buffer::<i32>::zeroed);
    let program = build_source(&source, "-cl-std=CL3.0", settings);
    run(
        &program,
        "k",
        &[100],
        Some(&[50]),
        &[words.arg(), out.arg()],
    );
    let mut drawn = out.to_vec();
    drawn.sort();
    assert_eq!(drawn, Vec::from_iter(0..100), "{source}");
}

#[test]
fn locks_of_any_form_make_progress() {
    confined(|| {
        for (lock, space) in LOCKS
            .into_iter()
            .flat_map(|lock| [(lock, "global"), (lock, "local")])
        {
            draws(space, lock, ["1", "barrier(3);"], fast());
        }
        LOCKS
            .into_iter()
            .for_each(|lock| draws("global", lock, ["1", ""], fast()));
    });
}

#[test]
fn locks_make_progress_between_sub_group_operations() {
    let around = [
        "sub_group_reduce_max(get_local_id(0) < 64 ? 1 : 2)",
        "mine += !sub_group_all(mine >= 0);",
    ];
    confined(|| {
        LOCKS
            .into_iter()
            .for_each(|lock| draws("global", lock, around, fast()))
    });
}

#[test]
fn sub_groups_wait_for_later_ones_and_stay_vectorised() {
    // The first item of each takes its turn, while the others hold values of their own.
    let source = "kernel void k(global int *out) {
        volatile local int turn;
        if (get_local_id(0) == 0) turn = get_num_sub_groups() - 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        int value = out[get_global_id(0)] * 3, place = 0;
        if (get_local_id(0) == 69) return;
        for (int round = 0; round < 2; round++) {
          if (get_sub_group_local_id() == 0) {
            while (atomic_add(&turn, 0) != get_sub_group_id());
            place += atomic_inc(out + 70);
            atomic_xchg(&turn, (get_sub_group_id() ?: get_num_sub_groups()) - 1);
          } else {
            value += out[get_global_id(0)];
          }
          barrier(CLK_LOCAL_MEM_FENCE);
        }
        out[get_global_id(0)] = value + 1000 * sub_group_broadcast(place, 0); }";
    confined(|| {
        for settings in executors() {
            let is_fast = settings.executor == ursa_exec::Executor::Fast;
            let out = Buffer::from(&Vec::from_iter((0..70).chain([0])));
            let program = build_source(source, "-cl-std=CL3.0", settings);
            let launch = run(&program, "k", &[70], Some(&[70]), &[out.arg()]);
            let expected = (0..69)
                .map(|i| i * if i % 16 == 0 { 3 } else { 5 } + 1000 * (2 * (4 - i / 16) + 5));
            assert_eq!(out.to_vec(), Vec::from_iter(expected.chain([69, 10])));
            assert_eq!(launch.is_reference(), !is_fast);
        }
    });
}

#[test]
fn a_lane_waits_for_another_that_passed_its_loop_by() {
    let source = "kernel void k(volatile global int *flags) {
        int id = get_local_id(0);
        if (id == 0) while (flags[0] == 0);
        flags[1 + id] = id;
        if (id == 5) flags[0] = 1;
        flags[1 + id] = sub_group_reduce_add(flags[1 + id]); }";
    confined(|| {
        let (flags, program) = (
            Buffer::<i32>::zeroed(17),
            build_source(source, "-cl-std=CL3.0", fast()),
        );
        run(&program, "k", &[16], Some(&[16]), &[flags.arg()]);
        assert_eq!(flags.to_vec()[1..], [120; 16]);
    });
}

#[test]
fn loops_that_an_item_leaves_unaided_do_not_wait() {
    let loops = [
        "int old = *p, seen; while ((seen = atomic_cmpxchg(p, old, old * 3 + x)) != old) old = seen;",
        "int old; do old = *p; while (atomic_cmpxchg(p, old, old ^ x) != old);",
        "float old = 0, assumed; do { assumed = old; old = as_float(atomic_cmpxchg(p, as_int(assumed), as_int(assumed + x))); } while (old != assumed);",
        "int old = *p; while (old < x && !atomic_compare_exchange_weak((global atomic_int *)p, &old, x));",
        "int old = *p; while (old < x) old = atomic_cmpxchg(p, old, x);",
        "for (int old; (old = *p) < x;) atomic_cmpxchg(p, old, x);",
        "for (int i = 0; i < x; i++) { int old; do old = p[i]; while (atomic_cmpxchg(p + i, old, old + x) != old); }",
        "for (int i; (i = atomic_inc(p)) < 100;) data[i] = x;",
        "for (int i = 0; i < data[x]; i++) if (atomic_xchg(p + data[i], 1) == 0) p[atomic_inc(p)] = i;",
        "for (int i = 0; i < x && p[i] == 0; i++) data[x]++;",
        "for (volatile int i = 0; i < x; i++) data[x]++;",
    ];
    let kernel_of = |(index, body)| {
        format!(
            "kernel void k{index}(volatile global int *p, global int *data) {{ int x = data[get_global_id(0)]; {body} }}\n"
        )
    };
    let source: String = loops.iter().enumerate().map(kernel_of).collect();
    let program = build_source(
        &source,
        "-cl-std=CL3.0",
        Settings {
            width: Some(8),
            ..fast()
        },
    );
    for (index, body) in loops.iter().enumerate() {
        let kernel = kernel(&program, &format!("k{index}"));
        let range = NdRange::new(&[64], None);
        assert_eq!(
            kernel.explain(Some(&range)).unwrap().width,
            Some(8),
            "{body}"
        );
        assert!(
            !kernel.prepare(&range, &[0; 16], 0, 2).unwrap().is_ordered,
            "{body}"
        );
    }
}
