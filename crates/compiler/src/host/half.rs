//! Conversions of IEEE half precision, for CPUs without them.

const SIGN: u16 = 0x8000;
const INFINITY: u16 = 0x7c00;
const QUIET: u16 = 0x0200;
const FRACTION_BITS: u32 = 10;
/// How many more fraction bits a double has.
const EXTRA_BITS: u32 = 42;
/// The difference between the two exponent biases, in a half's exponent field.
const REBIAS: u64 = (1023 - 15) << FRACTION_BITS;
/// The step between subnormal halves.
const SMALLEST: f64 = 1.0 / (1 << 24) as f64;

pub fn to_f64(half: u16) -> f64 {
    let magnitude = half & !SIGN;
    let value = match magnitude {
        ..0x0400 => f64::from(magnitude) * SMALLEST,
        0x0400..INFINITY => f64::from_bits((u64::from(magnitude) + REBIAS) << EXTRA_BITS),
        _ => f64::from_bits(f64::INFINITY.to_bits() | u64::from(magnitude) << EXTRA_BITS),
    };
    if half & SIGN == 0 { value } else { -value }
}

/// Rounds to nearest, ties to even.
pub fn from_f64(value: f64) -> u16 {
    let sign = if value.is_sign_negative() { SIGN } else { 0 };
    let bits = value.abs().to_bits();
    sign | if value.is_nan() {
        INFINITY | QUIET | (bits >> EXTRA_BITS) as u16 & (2 * QUIET - 1)
    } else if value.abs() < to_f64(0x0400) {
        (value.abs() / SMALLEST).round_ties_even() as u16
    } else {
        let just_under_half = (1 << (EXTRA_BITS - 1)) - 1;
        let rounded = (bits + just_under_half + (bits >> EXTRA_BITS & 1)) >> EXTRA_BITS;
        (rounded - REBIAS).min(INFINITY.into()) as u16
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_half_survives_and_every_tie_goes_to_even() {
        assert_eq!([0x3c00, 0xc100, 0x7bff].map(to_f64), [1.0, -2.5, 65504.0]);
        for half in 0..INFINITY {
            let next = if half + 1 == INFINITY {
                65536.0
            } else {
                to_f64(half + 1)
            };
            let tie = (to_f64(half) + next) / 2.0;
            assert_eq!(from_f64(-to_f64(half)), half | SIGN);
            let around = [tie.next_down(), tie, tie.next_up()];
            assert_eq!(around.map(from_f64), [half, half + (half & 1), half + 1]);
        }
        assert_eq!(from_f64(1e300), INFINITY);
        assert!(to_f64(from_f64(f64::NAN)).is_nan());
    }
}
