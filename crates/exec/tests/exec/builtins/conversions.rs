//! Every conversion with every rounding mode, against rounding done on integers.

use std::fmt::Write;

use super::{
    DOUBLE, ENABLE_HALF, FLOAT, FloatType, HALF, INTEGER_TYPES, IntegerType, Random, two_to,
};
use crate::harness::{Buffer, build_source, executors, run};

const SAMPLES: usize = 512;
const MODES: [&str; 4] = ["rte", "rtz", "rtp", "rtn"];

/// `mantissa * 2^exponent`.
#[derive(Clone, Copy)]
struct Exact {
    mantissa: i128,
    exponent: i32,
}

impl Exact {
    /// An infinity becomes a number beyond every type.
    fn from_float(x: f64) -> Self {
        let (fraction, biased) = (
            x.to_bits() & ((1 << 52) - 1),
            (x.to_bits() >> 52 & 0x7FF) as i32,
        );
        let magnitude = i128::from(fraction | u64::from(biased > 0) << 52);
        Self {
            mantissa: if x < 0.0 { -magnitude } else { magnitude },
            exponent: biased.max(1) - 1075,
        }
    }

    /// How many times `2^unit` goes into the number; only roughly, if that needs over 64 bits.
    fn multiples(self, unit: i32, mode: &str) -> i128 {
        let shift = (unit - self.exponent).min(100);
        if shift <= 0 {
            return self.mantissa.saturating_mul(1 << (-shift).min(100));
        }
        let (down, rest, half) = (
            self.mantissa >> shift,
            self.mantissa.rem_euclid(1 << shift),
            1 << (shift - 1),
        );
        let up = match mode {
            "rte" => rest > half || rest == half && down & 1 == 1,
            "rtz" => rest > 0 && self.mantissa < 0,
            "rtp" => rest > 0,
            _ => false,
        };
        down + i128::from(up)
    }

    fn rounded(self, ty: FloatType, mode: &str) -> f64 {
        let length = 128 - self.mantissa.unsigned_abs().leading_zeros() as i32;
        let unit = (self.exponent + length - ty.precision).max(ty.least_exponent());
        let magnitude = self.multiples(unit, mode).abs() as f64 * two_to(unit);
        let outwards = if self.mantissa < 0 { "rtn" } else { "rtp" };
        let overflow = if mode == "rte" || mode == outwards {
            f64::INFINITY
        } else {
            ty.greatest()
        };
        (if magnitude > ty.greatest() {
            overflow
        } else {
            magnitude
        })
        .copysign(self.mantissa as f64)
    }
}

#[derive(Clone, Copy, Debug)]
enum Number {
    Integer(IntegerType),
    Float(FloatType),
}

impl Number {
    fn all() -> Vec<Self> {
        [
            &INTEGER_TYPES.map(Self::Integer)[..],
            &[HALF, FLOAT, DOUBLE].map(Self::Float),
        ]
        .concat()
    }

    fn name(self) -> &'static str {
        match self {
            Self::Integer(ty) => ty.name,
            Self::Float(ty) => ty.name,
        }
    }

    /// The 64-bit type in which its values go to and from the kernel.
    fn carrier(self) -> &'static str {
        if matches!(self, Self::Float(_)) {
            "double"
        } else {
            "long"
        }
    }

    fn input(self, random: &mut Random) -> u64 {
        let bits = random.edgy_bits();
        let Self::Float(ty) = self else { return bits };
        let special = [
            0.0,
            -0.0,
            f64::INFINITY,
            f64::NEG_INFINITY,
            f64::NAN,
            ty.greatest(),
            65520.0,
        ];
        // Few bits make ties, and the last bit then breaks them.
        let scaled = bits as i64 as f64 * two_to(random.between(-60, 0));
        let value = match random.between(0, 5) {
            0 => random.pick(&special),
            1 => random.signed_unit() * two_to(random.between(-155, 130)),
            2 => bits as i64 as f64 * 0.5,
            3 => bits as f64,
            4 => {
                1.0 + two_to(-random.pick(&[11, 24])) + random.pick(&[-1.0, 0.0, 1.0]) * two_to(-52)
            }
            _ => scaled,
        };
        value.to_bits()
    }

    /// The carrier's bits for `input`, converted to `to` with saturation.
    fn convert(self, input: u64, to: Self, mode: &str) -> u64 {
        let float = f64::from_bits(input);
        let (exact, unchanged) = match self {
            Self::Integer(ty) => (
                Exact {
                    mantissa: ty.wrap(input.into()),
                    exponent: 0,
                },
                false,
            ),
            Self::Float(_) if float.is_nan() && to.carrier() == "long" => return 0,
            Self::Float(_) => (Exact::from_float(float), float == 0.0 || !float.is_finite()),
        };
        match to {
            Self::Integer(ty) => ty.saturate(exact.multiples(0, mode)) as u64,
            Self::Float(_) if unchanged => input,
            Self::Float(ty) => exact.rounded(ty, mode).to_bits(),
        }
    }
}

fn targets() -> Vec<(Number, &'static str)> {
    Number::all()
        .into_iter()
        .flat_map(|to| MODES.map(|mode| (to, mode)))
        .collect()
}

/// A kernel for each source type, which also rounds its input to that type in place.
fn source() -> String {
    let mut source = ENABLE_HALF.to_owned();
    for from in Number::all() {
        let (name, carrier) = (from.name(), from.carrier());
        source += &format!(
            "kernel void from_{name}(global {carrier} *in, global long *out) {{
                size_t i = get_global_id(0);
                {name} x = in[i];
                in[i] = x;\n"
        );
        for (row, (to, mode)) in targets().into_iter().enumerate() {
            let saturation = if matches!(to, Number::Integer(_)) {
                "_sat"
            } else {
                ""
            };
            let value = format!(
                "({})convert_{}{saturation}_{mode}(x)",
                to.carrier(),
                to.name()
            );
            writeln!(source, "out[{row} * {SAMPLES} + i] = as_long({value});").unwrap();
        }
        source += "}\n";
    }
    source
}

#[test]
fn conversions_round_and_saturate() {
    let mut random = Random(2);
    let out = Buffer::<u64>::zeroed(targets().len() * SAMPLES);
    for settings in executors() {
        let program = build_source(&source(), "", settings);
        for from in Number::all() {
            let inputs = Buffer::from(&[(); SAMPLES].map(|()| from.input(&mut random)));
            run(
                &program,
                &format!("from_{}", from.name()),
                &[SAMPLES as u64],
                None,
                &[inputs.arg(), out.arg()],
            );
            for ((to, mode), results) in targets().into_iter().zip(out.to_vec().chunks(SAMPLES)) {
                for (input, &result) in inputs.to_vec().into_iter().zip(results) {
                    let expected = from.convert(input, to, mode);
                    let nan = |bits| to.carrier() == "double" && f64::from_bits(bits).is_nan();
                    assert!(
                        result == expected || nan(result) && nan(expected),
                        "{} {input:#x} to {} {mode}: {result:#x}, not {expected:#x}",
                        from.name(),
                        to.name()
                    );
                }
            }
        }
    }
}
