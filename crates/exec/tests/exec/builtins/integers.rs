//! The integer functions, against 128-bit arithmetic.

use std::fmt::Write;

use super::{INTEGER_TYPES, IntegerType, Random};
use crate::harness::{Buffer, build_source, executors, run};

const SAMPLES: usize = 1024;

type Model = fn(IntegerType, [i128; 3]) -> i128;

/// The product's high half. Only that of two `ulong`s overflows, and its bits are still right.
fn high_product(ty: IntegerType, x: i128, y: i128) -> i128 {
    x.wrapping_mul(y) >> ty.bits
}

fn unsigned(ty: IntegerType, x: i128) -> u128 {
    x.rem_euclid(1 << ty.bits) as u128
}

const FUNCTIONS: [(&str, Model); 16] = [
    ("abs(x)", |_, [x, ..]| x.abs()),
    ("abs_diff(x, y)", |_, [x, y, _]| (x - y).abs()),
    ("add_sat(x, y)", |ty, [x, y, _]| ty.saturate(x + y)),
    ("sub_sat(x, y)", |ty, [x, y, _]| ty.saturate(x - y)),
    ("hadd(x, y)", |_, [x, y, _]| (x + y) >> 1),
    ("rhadd(x, y)", |_, [x, y, _]| (x + y + 1) >> 1),
    ("min(x, y)", |_, [x, y, _]| x.min(y)),
    ("max(x, y)", |_, [x, y, _]| x.max(y)),
    ("clamp(x, y, z)", |_, [x, y, z]| x.max(y).min(z)),
    ("clz(x)", |ty, [x, ..]| {
        (unsigned(ty, x).leading_zeros() + ty.bits - 128).into()
    }),
    ("ctz(x)", |ty, [x, ..]| {
        x.trailing_zeros().min(ty.bits).into()
    }),
    ("popcount(x)", |ty, [x, ..]| {
        unsigned(ty, x).count_ones().into()
    }),
    ("mul_hi(x, y)", |ty, [x, y, _]| high_product(ty, x, y)),
    ("mad_hi(x, y, z)", |ty, [x, y, z]| {
        high_product(ty, x, y) + z
    }),
    ("mad_sat(x, y, z)", |ty, [x, y, z]| {
        ty.saturate(x.saturating_mul(y).saturating_add(z))
    }),
    ("rotate(x, y)", |ty, [x, y, _]| {
        let shifted = unsigned(ty, x) << y.rem_euclid(ty.bits.into());
        (shifted | shifted >> ty.bits) as i128
    }),
];

/// A kernel for each type. It takes the last lane of three-lane calls.
fn source() -> String {
    let mut source = String::new();
    for IntegerType { name, .. } in INTEGER_TYPES {
        source += &format!(
            "kernel void of_{name}(global ulong *in, global ulong *out) {{
                size_t i = get_global_id(0);
                {name}3 x = 0, y = 1, z = 2;
                x.z = in[3 * i], y.z = in[3 * i + 1], z.z = in[3 * i + 2];\n"
        );
        for (row, (call, _)) in FUNCTIONS.iter().enumerate() {
            writeln!(source, "out[{row} * {SAMPLES} + i] = {call}.z;").unwrap();
        }
        source += "}\n";
    }
    source
}

#[test]
fn integer_functions_match_wide_arithmetic() {
    let mut random = Random(1);
    let inputs: Vec<_> = (0..SAMPLES)
        .map(|_| [(); 3].map(|()| random.edgy_bits()))
        .collect();
    let (buffer, out) = (
        Buffer::from(&inputs),
        Buffer::<u64>::zeroed(FUNCTIONS.len() * SAMPLES),
    );
    for settings in executors() {
        let program = build_source(&source(), "-cl-std=CL3.0", settings);
        for ty in INTEGER_TYPES {
            run(
                &program,
                &format!("of_{}", ty.name),
                &[SAMPLES as u64],
                None,
                &[buffer.arg(), out.arg()],
            );
            for ((call, model), results) in FUNCTIONS.iter().zip(out.to_vec().chunks(SAMPLES)) {
                for (operands, &result) in inputs.iter().zip(results) {
                    let operands = operands.map(|bits| ty.wrap(bits.into()));
                    let expected = ty.wrap(model(ty, operands));
                    assert_eq!(
                        ty.wrap(result.into()),
                        expected,
                        "{} {call} of {operands:?}",
                        ty.name
                    );
                }
            }
        }
    }
}
