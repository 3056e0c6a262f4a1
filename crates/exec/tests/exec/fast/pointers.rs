//! Pointers that step outside their arrays, and copies within one.

use crate::harness::*;

/// Runs `body` with `a[i] = i + n` in each kind of memory, and expects `sum` to be `expected(n)`.
fn check(body: &str, expected: impl Fn(i32) -> i32) {
    let arrays = [
        "#define P private\nint a[40];",
        "#define P local\nlocal int all[32 * 40]; local int *a = all + 40 * get_local_id(0);",
        "#define P global\nglobal int *a = room + 40 * get_global_id(0);",
    ];
    for array in arrays {
        let source = format!(
            "kernel void k(global int *io, global int *room) {{
               int n = io[get_global_id(0)], sum = 0;
               {array}
               for (int i = 0; i < 40; i++) a[i] = i + n;
               {body}
               io[get_global_id(0)] = sum; }}"
        );
        for settings in executors_and_widths() {
            let io = Buffer::from(&(0..32).collect::<Vec<i32>>());
            let room = Buffer::<i32>::zeroed(32 * 40);
            let program = build_source(&source, "-w", settings);
            run(&program, "k", &[32], Some(&[32]), &[io.arg(), room.arg()]);
            let expected: Vec<_> = (0..32).map(&expected).collect();
            assert_eq!(io.to_vec(), expected, "{source}");
        }
    }
}

#[test]
fn a_pointer_below_its_array_compares_less() {
    let down_by = |step| move |n| (0..=n).rev().step_by(step).map(|i| i + n).sum();
    check("for (P int *p = a + n; p >= a; p--) sum += *p;", down_by(1));
    check(
        "for (P int *p = a + n; p > a - 1; p -= 3) sum += *p;",
        down_by(3),
    );
}

#[test]
fn an_array_may_be_indexed_from_one() {
    check("P int *b = a - 1; b[n + 1] = 7; sum = a[n] + b[40];", |n| {
        46 + n
    });
}
