//! Integer division that never traps, and that uses the vector unit although it has no divider.

use super::branches::{Emit, Spilled};
use super::masks::Lanes;
use super::writer::{Reg, Writer};
use crate::ir::{Binary, Cast, Type};

/// `constant` is the divisor, if that is known.
pub fn divide(out: &mut Lanes, binary: Binary, operands: [&Reg; 2], constant: Option<i64>) -> Reg {
    let [dividend, divisor] = operands;
    match constant {
        Some(constant) if constant != 0 && constant != -1 => out.binary(binary, dividend, divisor),
        _ if dividend.ty.lanes.is_none() => scalars(out, binary, dividend, divisor),
        _ if dividend.ty.element.bits() <= 32 => as_floats(out, binary, dividend, divisor),
        _ => wide(out, binary, dividend, divisor),
    }
}

fn scalars(out: &mut Writer, binary: Binary, dividend: &Reg, divisor: &Reg) -> Reg {
    let ty = divisor.ty;
    if !binary.is_signed() {
        let divisor = out.intrinsic(ty, "umax", &[divisor, &ty.int(1)]);
        return out.binary(binary, dividend, &divisor);
    }
    // Dividing by 1 instead of 0 or -1 leaves only the sign of the quotient to mend.
    let shifted = out.with_int("add", divisor, 1);
    let is_unsafe = out.compare_int("ule", &shifted, 1);
    let safe = out.select(&is_unsafe, &ty.int(1), divisor);
    if binary == Binary::SRem {
        return out.binary(binary, dividend, &safe);
    }
    let negated = out.binary("sub", &ty.zero(), dividend);
    let dividend = out.select(&is_unsafe, &negated, dividend);
    out.binary(binary, &dividend, &safe)
}

/// Divides lanes of up to 32 bits by one number. Its reciprocal is made a few units in the last place
/// too large, so that no product falls short of a whole quotient, and none reaches the next.
pub fn by_scalar(out: &mut Lanes, binary: Binary, dividend: &Reg, divisor: &Reg) -> Reg {
    let divisors = out.broadcast(divisor);
    through_floats(out, binary, dividend, &divisors, |out, to, top| {
        let significand = match top.ty.element {
            Type::Float => f32::MANTISSA_DIGITS,
            _ => f64::MANTISSA_DIGITS,
        };
        let bottom = out.cast(to, divisor, top.ty.element);
        let one = 1.0 + 0.5f64.powi(significand as i32 - 3);
        let one = bottom.ty.named(format_args!("{:#018X}", one.to_bits()));
        let reciprocal = out.binary("fdiv", &one, &bottom);
        let reciprocal = out.splat(&reciprocal, top.ty.count());
        out.binary("fmul", top, &reciprocal)
    })
}

/// A correctly rounded quotient truncates to the exact one while the significand has room.
fn as_floats(out: &mut Writer, binary: Binary, dividend: &Reg, divisor: &Reg) -> Reg {
    through_floats(out, binary, dividend, divisor, |out, to, top| {
        let bottom = out.cast(to, divisor, top.ty.element);
        out.binary("fdiv", top, &bottom)
    })
}

/// `divide` is given the cast to floats, and the dividend as one.
fn through_floats(
    out: &mut Writer,
    binary: Binary,
    dividend: &Reg,
    divisor: &Reg,
    divide: impl FnOnce(&mut Writer, Cast, &Reg) -> Reg,
) -> Reg {
    let float = match dividend.ty.element.bits() {
        ..=16 => Type::Float,
        _ => Type::Double,
    };
    let (to, from) = match binary.is_signed() {
        true => (Cast::SiToFp, Cast::FpToSi),
        false => (Cast::UiToFp, Cast::FpToUi),
    };
    let top = out.cast(to, dividend, float);
    let quotient = divide(out, to, &top);
    let quotient = out.cast(from, &quotient, dividend.ty.element);
    let quotient = out.freeze(&quotient);
    if matches!(binary, Binary::UDiv | Binary::SDiv) {
        return quotient;
    }
    let whole = out.binary("mul", &quotient, divisor);
    out.binary("sub", dividend, &whole)
}

/// Most 64-bit divisions are of small indices.
fn wide(out: &mut Lanes, binary: Binary, dividend: &Reg, divisor: &Reg) -> Reg {
    let both = out.binary("or", dividend, divisor);
    let high = out.with_int("lshr", &both, 31);
    let is_small = out.compare_int("eq", &high, 0);
    let is_small = out.widen_bool(&is_small);
    let all_small = out.all(&is_small);
    let narrow = |out: &mut Lanes| {
        let signed = match binary {
            Binary::UDiv | Binary::SDiv => Binary::SDiv,
            _ => Binary::SRem,
        };
        let [a, b] = [dividend, divisor].map(|wide| out.cast(Cast::Trunc, wide, Type::I32));
        let result = as_floats(out, signed, &a, &b);
        out.cast(Cast::ZExt, &result, dividend.ty.element)
    };
    let one_by_one = |out: &mut Lanes| {
        let arrays = [Spilled::of(out, 0, dividend), Spilled::of(out, 1, divisor)];
        let one = |out: &mut Lanes, lane: &Reg| {
            let [a, b] = arrays.map(|array| array.lane(out, lane));
            vec![scalars(out, binary, &a, &b)]
        };
        out.loop_over_lanes(&[dividend.ty.element], one).remove(0)
    };
    out.choose(Some(all_small), narrow, one_by_one)
}
