//! What each component-wise operation gives, on bits.

use super::Undefined;
use crate::kernel::{Math, Scalar};

/// `from` is the type of the first operand, `to` that of the result.
pub fn apply(math: Math, from: Scalar, to: Scalar, args: [u64; 3]) -> Result<u64, Undefined> {
    let [a, b, c] = args;
    let bits = match math {
        Math::Select if a != 0 => b,
        Math::Select => c,
        Math::Bitcast if from.is_nan(a) => return Err(Undefined::NanBits),
        Math::Bitcast => a,
        _ if from.is_float() => float(math, from, to, args)?,
        Math::UToF => integer_to_float(a.into(), to),
        Math::SToF => integer_to_float(from.signed(a).into(), to),
        _ if math != math.wrapping() => without_overflow(math, from, a, b)?,
        _ => integer(math, from, a, b)?,
    };
    Ok(to.wrap(bits))
}

fn integer_to_float(value: i128, to: Scalar) -> u64 {
    match to {
        Scalar::F32 => (value as f32).to_bits().into(),
        _ => to.round(value as f64),
    }
}

fn without_overflow(math: Math, ty: Scalar, a: u64, b: u64) -> Result<u64, Undefined> {
    let bits = ty.wrap(integer(math.wrapping(), ty, a, b)?);
    let widen = |bits: u64| match math.promises_no_unsigned_wrap() {
        true => i128::from(bits),
        false => ty.signed(bits).into(),
    };
    let exact = match math.wrapping() {
        Math::Add => Some(widen(a) + widen(b)),
        Math::Sub => Some(widen(a) - widen(b)),
        Math::Mul => widen(a).checked_mul(widen(b)),
        _ => Some(widen(a) << b),
    };
    if exact == Some(widen(bits)) {
        Ok(bits)
    } else {
        Err(Undefined::Overflow)
    }
}

fn signed_range(ty: Scalar) -> (i64, i64) {
    (i64::MIN >> (64 - ty.bits()), i64::MAX >> (64 - ty.bits()))
}

fn integer(math: Math, ty: Scalar, a: u64, b: u64) -> Result<u64, Undefined> {
    use Math::*;
    let (x, y, width) = (ty.signed(a), ty.signed(b), u64::from(ty.bits()));
    let (min, max) = signed_range(ty);
    Ok(match math {
        UDiv | URem | SDiv | SRem if b == 0 => return Err(Undefined::Operand),
        SDiv | SRem if (x, y) == (min, -1) => return Err(Undefined::Operand),
        Shl | LShr | AShr if b >= width => return Err(Undefined::Operand),
        Add => a.wrapping_add(b),
        Sub => a.wrapping_sub(b),
        Mul => a.wrapping_mul(b),
        UDiv => a / b,
        URem => a % b,
        SDiv => (x / y) as u64,
        SRem => (x % y) as u64,
        And | Both => a & b,
        Or | Either => a | b,
        Xor | Differ => a ^ b,
        Not => !a,
        Shl => a << b,
        LShr => a >> b,
        AShr => (x >> b) as u64,
        SMin => x.min(y) as u64,
        SMax => x.max(y) as u64,
        UMin => a.min(b),
        UMax => a.max(b),
        UMulHi => ((u128::from(a) * u128::from(b)) >> width) as u64,
        Rotate => (a << (b % width)) | (a >> ((width - b % width) % width)),
        SAddSat => x.saturating_add(y).clamp(min, max) as u64,
        USubSat => a.saturating_sub(b),
        Clz => u64::from(a.leading_zeros()) + width - 64,
        Popcount => a.count_ones().into(),
        Abs => x.unsigned_abs(),
        Eq => (a == b).into(),
        Ne => (a != b).into(),
        ULt => (a < b).into(),
        ULe => (a <= b).into(),
        SLt => (x < y).into(),
        SLe => (x <= y).into(),
        UConvert => a,
        SConvert => x as u64,
        _ => unreachable!("{math:?} on {ty:?}"),
    })
}

/// Works in `f64`, which has bits enough that rounding again to a narrower type changes nothing.
fn float(math: Math, ty: Scalar, to: Scalar, args: [u64; 3]) -> Result<u64, Undefined> {
    use Math::*;
    let [x, y, z] = args.map(|bits| ty.float(bits));
    let (min, max) = signed_range(to);
    let unordered = x.is_nan() || y.is_nan();
    Ok(match math {
        // Which zero wins is open, and so is the treatment of a signalling NaN.
        FMin | FMax if unordered || (x == y && args[0] != args[1]) => {
            return Err(Undefined::Operand);
        }
        FMin => to.round(x.min(y)),
        FMax => to.round(x.max(y)),
        FAdd => to.round(x + y),
        FSub => to.round(x - y),
        FMul => to.round(x * y),
        FDiv => to.round(x / y),
        Fma if ty == Scalar::F16 => return Err(Undefined::Operand),
        Fma if ty == Scalar::F32 => (x as f32).mul_add(y as f32, z as f32).to_bits().into(),
        Fma => to.round(x.mul_add(y, z)),
        FNeg => to.round(-x),
        FAbs => to.round(x.abs()),
        Sqrt => to.round(x.sqrt()),
        Floor => to.round(x.floor()),
        FConvert => to.round(x),
        FToSSat => (x as i64).clamp(min, max) as u64,
        FEq => (x == y).into(),
        FLt => (x < y).into(),
        FLe => (x <= y).into(),
        FUnordNe => (x != y).into(),
        FUnordLt => (unordered || x < y).into(),
        IsNan => x.is_nan().into(),
        _ => unreachable!("{math:?} on {ty:?}"),
    })
}

/// Whether a float is a whole number so small that, even as a `half`, no order of adding rounds it.
pub fn sums_exactly(ty: Scalar, bits: u64) -> bool {
    let value = ty.float(bits);
    value.is_sign_positive() && value.fract() == 0.0 && value < 2048.0
}

/// What an exclusive scan gives its first work-item.
pub fn identity(math: Math, ty: Scalar) -> u64 {
    let (min, max) = signed_range(ty);
    ty.wrap(match math {
        Math::Mul => 1,
        Math::And | Math::UMin => u64::MAX,
        Math::SMin => max as u64,
        Math::SMax => min as u64,
        Math::FMin => ty.round(f64::INFINITY),
        Math::FMax => ty.round(f64::NEG_INFINITY),
        _ => 0,
    })
}
