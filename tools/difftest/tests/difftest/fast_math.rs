//! What is made of the liberties of fast-math. The differential tester shows only that all variants
//! agree, so the values are checked here.

use crate::harness::{Array, Runner, Source, tabulate};
use ursa_exec::Listings;

const CONFIGS: [&str; 3] = ["8-generic", "1-specialised", "auto-specialised"];
const ROWS: i32 = 5;

/// A kernel in which each item has a `row` of `n` numbers, and gives one.
fn walk(ty: &str, body: &str) -> Source {
    Source::relaxed(&format!(
        "{ty} product({ty} a, {ty} b) {{ return a * b; }}
         kernel void test(global {ty} *out, global const {ty} *in, int n) {{
           global const {ty} *row = in + get_global_id(0) * n;
           {ty} r = 3;
           {body}
           out[get_global_id(0)] = r;
         }}"
    ))
}

fn results(runner: &Runner, values: &[f32], n: i32) -> Vec<f32> {
    let input = Array::new(values.iter().copied());
    runner.output(&[ROWS as u64], &[], &[input.address(), n as u64])
}

/// The numbers are whole and small, so that no order rounds them.
fn check(body: &str, expected: impl Fn(&[f32]) -> f32) {
    for runner in walk("float", body).on(CONFIGS) {
        for n in [1, 19, 157] {
            let values = tabulate(ROWS * n, |i| (i * 37 % 101 - 60) as f32);
            let rows: Vec<_> = values.chunks(n as usize).map(&expected).collect();
            assert_eq!(results(&runner, &values, n), rows, "{body}");
        }
    }
}

#[test]
fn a_split_sum_takes_each_term_once() {
    check(
        "for (int j = 0; j < n; j++) r -= product(row[j], row[j]);",
        |row| 3.0 - row.iter().map(|x| x * x).sum::<f32>(),
    );
    check(
        "for (int j = 0; j < n; j++) { if (row[j] > 0) r += row[j]; if (j != n - 1) r += 2; }",
        |row| 1.0 + row.iter().map(|x| x.max(0.0) + 2.0).sum::<f32>(),
    );
}

#[test]
fn a_running_sum_stays_in_order() {
    check(
        "float s = 0; for (int j = 0; j < n; j++) { s += row[j]; r += s; }",
        |row| 3.0 + (1..=row.len()).flat_map(|n| &row[..n]).sum::<f32>(),
    );
}

#[test]
fn the_least_and_greatest_of_a_row_are_found() {
    check(
        "float low = -50;
         for (int j = 0; j < n; j++) { r = fmax(r, row[j]); if (row[j] < low) low = row[j]; }
         r = r * 256 + low;",
        |row| {
            let all = || row.iter().copied();
            all().fold(3.0, f32::max) * 256.0 + all().fold(-50.0, f32::min)
        },
    );
}

#[test]
fn fused_and_reciprocal_forms_keep_their_signs() {
    check(
        "float a = row[0], b = row[n - 1], c = row[n / 2], d = 1 << (n & 3);
         r = c - (a * b - c * c) - product(-a, c) + (a - b * 0) / d - c / d;",
        |row| {
            let n = row.len();
            let (a, b, c, d) = (row[0], row[n - 1], row[n / 2], (1 << (n & 3)) as f32);
            c - (a * b - c * c) + a * c + a / d - c / d
        },
    );
}

/// Sixteen parts of 2^24 or 1: the small terms meet each other before they meet the large one.
#[test]
fn only_a_walk_along_own_data_is_split() {
    let values = tabulate(ROWS * 64, |i| if i % 64 == 0 { 16_777_216.0 } else { 1.0 });
    for (element, total) in [("row[j]", 16_777_276.0), ("in[j]", 16_777_216.0)] {
        let body = format!("r = 0; for (int j = 0; j < n; j++) r += {element};");
        for runner in walk("float", &body).on(CONFIGS) {
            assert_eq!(results(&runner, &values, 64), [total; ROWS as usize]);
        }
    }
}

#[test]
#[cfg(target_arch = "x86_64")]
fn scalar_code_has_vectors_along_a_walk() {
    let listings = Listings {
        assembly: true,
        ..Listings::default()
    };
    for (ty, update, instruction) in [
        ("float", "r += row[j] * row[j]", "mulps"),
        ("double", "r -= row[j] * row[j]", "mulpd"),
        ("float", "r = fmax(r, row[j])", "cmpunordps"),
    ] {
        let body = format!("for (int j = 0; j < n; j++) {update};");
        let [runner] = walk(ty, &body).on(["1-specialised"]);
        let code = runner.kernel.explanation(listings).unwrap();
        let is_packed = code.contains(instruction) || code.contains("cmpordps");
        assert!(is_packed && !code.contains("ursa.rotate"), "{code}");
    }
}

/// Tuned code knows `n`, so LLVM could work out the product, and round it.
#[test]
fn a_contracted_product_is_rounded_alike_when_it_is_known() {
    let source = Source::opencl_c(
        "kernel void test(global float *out, global const float *in, int n) {
           out[get_global_id(0)] = (float)n * 0.1f + in[get_global_id(0) * n];
         }",
    );
    let values = [-0.7; 7 * ROWS as usize];
    let [first, tuned] = source.on(["8-generic", "8-specialised"]);
    assert_eq!(results(&first, &values, 7), results(&tuned, &values, 7));
}

/// Its first code is plain, and its tuned code is optimised.
#[test]
fn a_heavy_kernel_is_rounded_alike_in_every_tier() {
    let steps = "t = r * row[n - 1]; r = (t + row[0]) / 3; ".repeat(600);
    let source = walk("float", &format!("float t; {steps}"));
    let values = tabulate(ROWS * 2, |i| 2.99 + i as f32 / 997.0);
    let [first, tuned] = source.on(["auto-generic", "4-specialised"]);
    assert_eq!(results(&first, &values, 2), results(&tuned, &values, 2));
}
