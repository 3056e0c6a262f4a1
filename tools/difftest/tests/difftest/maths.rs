//! Maths functions, once work-items are lanes.

use crate::harness::{Array, Source};

/// How far `found` is from `exact`, in units of the last place of a `float`.
fn ulps(found: f32, exact: f64) -> f64 {
    if found == exact as f32 {
        return 0.0;
    }
    let exponent = exact.abs().log2().floor().clamp(-126.0, 127.0);
    (f64::from(found) - exact).abs() / (exponent - 23.0).exp2()
}

#[test]
fn a_huge_lane_does_not_disturb_the_sine_cosine_or_tangent_of_a_tiny_one() {
    let values = [
        f32::MIN_POSITIVE,
        1e8,
        0.5,
        -3e38,
        -1e-20,
        2.0,
        1e8,
        f32::MIN_POSITIVE,
    ]
    .repeat(4);
    let input = Array::new(values.clone());
    for (name, exact, bound) in [
        ("sin", f64::sin as fn(_) -> _, 4.0),
        ("cos", f64::cos, 4.0),
        ("tan", f64::tan, 5.0),
    ] {
        let source = Source::opencl_c(&format!(
            "kernel void test(global float *out, global float *in, int as_vectors) {{
                 int id = get_global_id(0);
                 if (!as_vectors) out[id] = {name}(in[id]);
                 else if (id % 2 == 0) vstore2({name}(vload2(0, in + id)), 0, out + id);
             }}"
        ));
        let [reference, vectorised] = source.on(["reference", "8-generic"]);
        let alone = reference.output::<f32>(&[32], &[], &[input.address(), 0]);
        for (&x, &y) in values.iter().zip(&alone) {
            assert!(ulps(y, exact(x.into())) <= bound, "{name}({x}) gave {y}");
        }
        for (runner, as_vectors) in [(&reference, 1), (&vectorised, 0), (&vectorised, 1)] {
            assert_eq!(
                runner.output::<f32>(&[32], &[], &[input.address(), as_vectors]),
                alone,
                "{name}"
            );
        }
    }
}

#[test]
fn log_and_pown_keep_their_bounds_at_every_width() {
    const COUNT: u64 = 20_000;
    let source = Source::opencl_c(
        "kernel void test(global float *logs, global float *powers, global float *x, global int *n) {
             int id = get_global_id(0);
             logs[id] = log(x[id]);
             powers[id] = pown(x[id], n[id]);
         }",
    );
    let mut rng = fastrand::Rng::with_seed(14);
    let mut draw = |id| match id % 3 {
        0 => (f32::from_bits(rng.u32(1..0x7f80_0000)), rng.i32(-2..3)),
        1 => (0.5 + rng.f32(), rng.i32(-120..120)),
        _ => (0.999 + rng.f32() / 500.0, rng.i32(-50_000..50_000)),
    };
    let (xs, ns): (Vec<f32>, Vec<i32>) = (0..COUNT).map(&mut draw).unzip();
    let (x, n, powers) = (
        Array::new(xs.clone()),
        Array::new(ns.clone()),
        Array::<f32>::zeroed(xs.len()),
    );
    for runner in source.on([
        "1-generic",
        "4-generic",
        "8-generic",
        "16-generic",
        "32-generic",
        "64-generic",
    ]) {
        let logs =
            runner.output::<f32>(&[COUNT], &[], &[powers.address(), x.address(), n.address()]);
        for (((&x, &n), log), power) in xs.iter().zip(&ns).zip(logs).zip(powers.to_vec()) {
            assert!(ulps(log, f64::from(x).ln()) <= 3.0, "log({x}) gave {log}");
            assert!(
                ulps(power, f64::from(x).powf(n.into())) <= 16.0,
                "pown({x}, {n}) gave {power}"
            );
        }
    }
}

/// Clients compare with NumPy more tightly than OpenCL's bound, which leaves no room for a bias.
#[test]
fn the_arctangent_of_steep_slopes_has_no_bias() {
    let source = Source::opencl_c(
        "kernel void test(global float *out) { out[get_global_id(0)] = atan(2 + get_global_id(0) / 128.f); }",
    );
    for runner in source.on(["reference", "8-generic"]) {
        let output = Array::<f32>::zeroed(1024);
        runner.run(&[1024], &[64], &[output.address()]);
        let exact = (0..1024).map(|at| (2.0 + f64::from(at) / 128.0).atan());
        let errors = output.to_vec().into_iter().zip(exact);
        let total: f64 = errors.map(|(found, exact)| f64::from(found) - exact).sum();
        let bias = total / 1024.0 / f64::from(f32::EPSILON);
        assert!(bias.abs() < 0.1, "{bias} ULP");
    }
}
