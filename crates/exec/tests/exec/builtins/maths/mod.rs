//! Sweeps each maths function against a long double reference.
//!
//! `MATHS_SWEEP_ROUNDS=N` repeats the sweep with new arguments, and `--nocapture` shows the worst
//! errors.

mod inputs;
mod reference;
mod table;

use std::fmt::Write;

use ursa_exec::Target;
use ursa_exec::{Program, Settings};

use super::{DOUBLE, ENABLE_HALF, FLOAT, FloatType, HALF};
use crate::harness::{self, Buffer, build_source, run};
use inputs::Inputs;
use table::Function;

const SAMPLES: usize = 2048;
/// Functions share kernels, since each kernel has a fixed cost to compile.
const FUNCTIONS_PER_KERNEL: usize = 12;

/// Each kernel rounds its arguments to the type in place, and gives its results as doubles.
fn source(ty: FloatType, functions: &[Function]) -> String {
    let mut source = format!("{ENABLE_HALF}typedef {} T;\n", ty.name);
    for (number, group) in functions.chunks(FUNCTIONS_PER_KERNEL).enumerate() {
        source += &format!(
            "kernel void k{number}(global double *xs, global double *ys, global int *ns, global double *out) {{
                size_t i = get_global_id(0);
                T x = xs[i], y = ys[i], other;
                int n = ns[i], count;
                xs[i] = x, ys[i] = y;\n"
        );
        for (row, function) in group.iter().enumerate() {
            writeln!(
                source,
                "out[{row} * {SAMPLES} + i] = ({});",
                function.expression
            )
            .unwrap();
        }
        source += "}\n";
    }
    source
}

/// A row of results for each function. Rounds `inputs` to the type.
fn evaluate(
    program: &Program,
    functions: usize,
    inputs: &mut Inputs,
    vectorised: bool,
) -> Vec<f64> {
    let (x, y, n) = (
        Buffer::from(&inputs.x),
        Buffer::from(&inputs.y),
        Buffer::from(&inputs.n),
    );
    let out = Buffer::<f64>::zeroed(FUNCTIONS_PER_KERNEL * SAMPLES);
    let mut results = Vec::new();
    for number in 0..functions.div_ceil(FUNCTIONS_PER_KERNEL) {
        let arguments = [x.arg(), y.arg(), n.arg(), out.arg()];
        let launch = run(
            program,
            &format!("k{number}"),
            &[SAMPLES as u64],
            Some(&[64]),
            &arguments,
        );
        assert_eq!(launch.is_reference(), !vectorised, "kernel {number}");
        results.extend(out.to_vec());
    }
    (inputs.x, inputs.y) = (x.to_vec(), y.to_vec());
    results
}

/// The greatest error among `results`, which must be within the function's bound.
fn worst_error(ty: FloatType, function: &Function, inputs: &Inputs, results: &[f64]) -> f64 {
    let error_of = reference::error_function(function.reference);
    let takes_n = function.expression.contains(", n)");
    let mut worst = 0.0;
    for (index, &result) in results.iter().enumerate() {
        let x = inputs.x[index];
        let y = if takes_n {
            inputs.n[index].into()
        } else {
            inputs.y[index]
        };
        if (function.domain)(x, y) {
            let error = error_of(x, y, result, ty.precision, ty.max_exponent);
            let (name, ty) = (&function.name, ty.name);
            assert!(
                error <= function.ulps,
                "{ty} {name}({x:e}, {y:e}) = {result:e}: {error} ULP"
            );
            worst = error.max(worst);
        }
    }
    worst
}

/// Checks the reference executor's errors, and that each width gives the very same results.
fn sweep(ty: FloatType, target: &Target, widths: &[u32]) {
    let functions = table::functions(ty);
    let build = |settings| {
        build_source(
            &source(ty, &functions),
            "",
            Settings {
                target: target.clone(),
                ..settings
            },
        )
    };
    let scalar = build(harness::reference());
    let at_width = |&width| {
        (
            width,
            build(Settings {
                width: Some(width),
                ..harness::fast()
            }),
        )
    };
    let vectorised: Vec<_> = widths.iter().map(at_width).collect();
    let mut worst = vec![0.0; functions.len()];
    for round in 0..rounds() {
        let mut inputs = inputs::generate(ty, round, SAMPLES);
        let expected = evaluate(&scalar, functions.len(), &mut inputs, false);
        for ((function, results), worst) in functions
            .iter()
            .zip(expected.chunks(SAMPLES))
            .zip(&mut worst)
        {
            *worst = worst_error(ty, function, &inputs, results).max(*worst);
        }
        for (width, program) in &vectorised {
            let results = evaluate(program, functions.len(), &mut inputs, true);
            let differs =
                |(a, b): (&f64, &f64)| a.to_bits() != b.to_bits() && !(a.is_nan() && b.is_nan());
            if let Some(at) = results.iter().zip(&expected).position(differs) {
                let (name, x, y) = (
                    &functions[at / SAMPLES].name,
                    inputs.x[at % SAMPLES],
                    inputs.y[at % SAMPLES],
                );
                panic!(
                    "{name}({x:e}, {y:e}) is {:e} at width {width}, not {:e}",
                    results[at], expected[at]
                );
            }
        }
    }
    for (function, worst) in functions.iter().zip(worst) {
        println!(
            "{} {} {}: {worst:.2} ULP of {}",
            target.cpu(),
            ty.name,
            function.name,
            function.ulps
        );
    }
}

fn rounds() -> usize {
    std::env::var("MATHS_SWEEP_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap())
}

#[test]
fn float_is_within_bounds_and_the_same_at_every_width() {
    sweep(FLOAT, &harness::fast().target, &[1, 8, 16]);
}

#[test]
fn double_is_within_bounds_and_the_same_at_every_width() {
    sweep(DOUBLE, &harness::fast().target, &[1, 8, 16]);
}

/// Half runs the float code, so the quick sweep spares two widths.
#[test]
fn half_is_within_bounds_and_the_same_at_every_width() {
    sweep(
        HALF,
        &harness::fast().target,
        if rounds() > 1 { &[1, 8, 16] } else { &[8] },
    );
}

#[cfg(target_arch = "x86_64")]
#[test]
fn a_cpu_without_fma_is_within_bounds() {
    let baseline = Target::level("x86-64").unwrap();
    for ty in [FLOAT, DOUBLE, HALF] {
        sweep(ty, &baseline, if rounds() > 1 { &[8] } else { &[] });
    }
}

/// A Zen host takes other code for `rsqrt` than this level does.
#[test]
fn a_cpu_with_avx_512_is_within_bounds() {
    let Ok(level) = Target::level("x86-64-v4") else {
        return;
    };
    for ty in [FLOAT, DOUBLE, HALF] {
        sweep(ty, &level, if rounds() > 1 { &[16] } else { &[] });
    }
}
