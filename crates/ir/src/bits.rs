//! Numbers as the bits of their type, zero-extended.

use half::f16;

#[inline]
pub fn truncate(bits: u64, width: u32) -> u64 {
    bits & u64::MAX >> 64u32.saturating_sub(width)
}

pub fn sign_extend(bits: u64, width: u32) -> i64 {
    let spare = 64u32.saturating_sub(width);
    (bits << spare) as i64 >> spare
}

/// The value of a float of `width` bits.
pub fn to_float(bits: u64, width: u32) -> f64 {
    match width {
        16 => f16::from_bits(bits as u16).to_f64(),
        32 => f64::from_bits(widen(bits as u32)),
        _ => f64::from_bits(bits),
    }
}

/// The nearest float of `width` bits.
pub fn from_float(value: f64, width: u32) -> u64 {
    match width {
        16 => nearest_half(value).to_bits().into(),
        32 => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    }
}

/// Unlike a cast, it keeps signalling NaNs, and subnormals whatever the thread's floating-point mode.
fn widen(single: u32) -> u64 {
    let (sign, fraction) = (u64::from(single >> 31), single & 0x7f_ffff);
    let exponent = match single >> 23 & 0xff {
        0 => return sign << 63 | (f64::from(fraction) * 2f64.powi(-149)).to_bits(),
        0xff => 0x7ff,
        biased => u64::from(biased) + 1023 - 127,
    };
    sign << 63 | exponent << 52 | u64::from(fraction) << 29
}

/// `f16::from_f64` rounds twice. A float that is rounded to odd keeps what the second step needs.
fn nearest_half(value: f64) -> f16 {
    let nearest = value as f32;
    let towards_zero = nearest.to_bits() - u32::from(f64::from(nearest).abs() > value.abs());
    let is_inexact = f64::from(nearest) != value;
    f16::from_f32(f32::from_bits(towards_zero | u32::from(is_inexact)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_double_is_rounded_to_a_half_once() {
        let value = |half: u16| f16::from_bits(half).to_f64().min(65536.0);
        for half in 0..f16::INFINITY.to_bits() {
            let tie = (value(half) + value(half + 1)) / 2.0;
            let around = [tie.next_down(), tie, tie.next_up()].map(|x| nearest_half(x).to_bits());
            assert_eq!(around, [half, half + (half & 1), half + 1]);
        }
        assert_eq!(nearest_half(-1e300), f16::NEG_INFINITY);
        assert!(nearest_half(f64::NAN).is_nan());
    }

    #[test]
    fn a_float_is_widened_exactly() {
        for single in [
            0.0,
            -0.0,
            1e-45,
            -1e-40,
            f32::MIN_POSITIVE,
            1.1,
            f32::MIN,
            f32::INFINITY,
        ] {
            assert_eq!(widen(single.to_bits()), f64::from(single).to_bits());
        }
        assert_eq!(widen(0xff80_0001), 0xfff0_0000_2000_0000);
    }
}
