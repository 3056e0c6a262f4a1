//! Arguments for the sweep. Neighbours, and so the lanes of one vector, differ wildly in size.

use std::f64::consts::FRAC_PI_2;

use crate::builtins::{FloatType, HALF, Random, two_to};

#[derive(Default)]
pub struct Inputs {
    pub x: Vec<f64>,
    pub y: Vec<f64>,
    pub n: Vec<i32>,
}

/// `count` sets of arguments, to be rounded to `ty`. Round zero starts with every pair of special
/// values; later rounds of `half` take each of its values in turn.
pub fn generate(ty: FloatType, round: usize, count: usize) -> Inputs {
    let mut random = Random(round as u64);
    let special = special_values(ty);
    let mut inputs = Inputs::default();
    for index in 0..count {
        let (x, y) = match special.get(index / special.len()) {
            Some(&y) if round == 0 => (special[index % special.len()], y),
            _ if ty == HALF && round > 0 => (
                nth_half(round * count + index),
                value(ty, &special, &mut random),
            ),
            _ => pair(ty, &special, &mut random),
        };
        let small = random.between(-4, 4);
        let ranging = random.between(-2 * ty.max_exponent, 2 * ty.max_exponent);
        let any = random.edgy_bits() as i32;
        inputs.x.push(x);
        inputs.y.push(y);
        inputs.n.push(random.pick(&[small, ranging, any]));
    }
    inputs
}

fn special_values(ty: FloatType) -> Vec<f64> {
    let least = [two_to(ty.least_exponent()), two_to(1 - ty.max_exponent)];
    let large = [
        two_to(ty.precision) - 1.0,
        two_to(ty.precision),
        ty.greatest(),
        f64::INFINITY,
    ];
    let ordinary = [
        0.0,
        0.5,
        1.0 - two_to(-ty.precision),
        1.0,
        1.5,
        2.0,
        3.0,
        10.0,
        f64::NAN,
    ];
    // Its quadrant is misjudged if the product with 2/pi is rounded.
    let awkward = [16_381_585.0 / 16.0];
    [&least[..], &large, &ordinary, &awkward]
        .concat()
        .into_iter()
        .flat_map(|x| [x, -x])
        .collect()
}

fn nth_half(index: usize) -> f64 {
    let (fraction, exponent) = ((index & 0x3FF) as f64, (index >> 10 & 31) as i32);
    let magnitude = match exponent {
        0 => fraction * two_to(-24),
        _ => (1024.0 + fraction) * two_to(exponent - 25),
    };
    if index & 0x8000 == 0 {
        magnitude
    } else {
        -magnitude
    }
}

fn pair(ty: FloatType, special: &[f64], random: &mut Random) -> (f64, f64) {
    let x = value(ty, special, random);
    let y = match random.between(0, 5) {
        // A power anywhere in the type's range.
        0 => random.signed_unit() * f64::from(ty.least_exponent()) / x.abs().log2(),
        1 => x * random.signed_unit() * two_to(random.between(-30, 2)),
        _ => value(ty, special, random),
    };
    (x, y)
}

fn value(ty: FloatType, special: &[f64], random: &mut Random) -> f64 {
    let unit = random.signed_unit();
    let whole = (unit * two_to(random.between(0, ty.precision))).round();
    let nudge = 1.0 + f64::from(random.between(-2, 2)) * two_to(-ty.precision);
    match random.between(0, 9) {
        0 => random.pick(special),
        1 => unit * 2.0 * two_to(random.between(ty.least_exponent(), ty.max_exponent)),
        2 => unit * two_to(random.between(-ty.precision, ty.precision)),
        3 => 1.0 + unit * two_to(-random.between(0, ty.precision)),
        4 => whole * FRAC_PI_2 * nudge,
        5 => whole * 0.5 * nudge,
        // Where exponentials overflow and underflow.
        6 => unit * f64::from(ty.least_exponent() - 2),
        7 => unit * 32.0,
        8 => unit * 4.0,
        _ => unit,
    }
}
