//! Conversions with saturation and rounding modes.
//!
//! The processor stays in round-to-nearest. A directed conversion rounds to nearest, sees on which
//! side of the exact value it fell, and steps to the neighbour if that side is the wrong one.

use ursa_ir::{Type, Writer};

use crate::Value;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rounding {
    Nearest,
    Zero,
    Up,
    Down,
}

impl Rounding {
    /// Takes a suffix such as `_rtz` off `name`.
    pub fn split_off(name: &str) -> (&str, Option<Self>) {
        match name.rsplit_once('_') {
            Some((rest, "rte")) => (rest, Some(Self::Nearest)),
            Some((rest, "rtz")) => (rest, Some(Self::Zero)),
            Some((rest, "rtp")) => (rest, Some(Self::Up)),
            Some((rest, "rtn")) => (rest, Some(Self::Down)),
            _ => (name, None),
        }
    }
}

/// `convert[_sat][_rte|_rtz|_rtp|_rtn]`.
pub(super) fn emit(f: &Writer, name: &str, to: Type, operands: &[Value]) -> Option<Value> {
    let (name @ ("convert" | "convert_sat"), rounding) = Rounding::split_off(name) else {
        return None;
    };
    let &[x] = operands else { return None };
    if !(x.ty.is_number() && to.is_number()) {
        return None;
    }
    let saturated = name == "convert_sat";
    Some(match (x.ty.is_float(), to.is_float()) {
        (false, false) if saturated => saturate_integer(f, x, to),
        (false, false) => f.cast(x, to),
        (false, true) => integer_to_float(f, x, to, rounding.unwrap_or(Rounding::Nearest)),
        (true, true) => narrow(f, x, to, rounding.unwrap_or(Rounding::Nearest)),
        (true, false) => {
            let whole = round_to_whole(f, widen_half(f, x), rounding.unwrap_or(Rounding::Zero));
            if saturated {
                saturate_float(f, whole, to)
            } else {
                wrap_float(f, whole, to)
            }
        }
    })
}

/// A half as a float, and any other value as it is.
pub(super) fn widen_half(f: &Writer, x: Value) -> Value {
    if x.ty.element() == Type::HALF {
        f.cast(x, x.ty.with_bits(32))
    } else {
        x
    }
}

/// Gives `low` for NaN, as `fmin(fmax(x, low), high)` does.
pub(super) fn clamp(f: &Writer, x: Value, low: Value, high: Value) -> Value {
    let raised = f.select(f.less(low, x), x, low);
    f.select(f.less(raised, high), raised, high)
}

/// The signed or the unsigned form of an LLVM intrinsic, as the type of `x` asks.
pub(super) fn by_sign(f: &Writer, name: &str, x: Value, y: Value) -> Value {
    let prefix = if x.ty.signed { 's' } else { 'u' };
    f.llvm(&format!("{prefix}{name}"), &[x, y])
}

pub(super) fn saturate_integer(f: &Writer, mut x: Value, to: Type) -> Value {
    let ((least, most), (low, high)) = (x.ty.range(), to.range());
    if least < low {
        x = by_sign(f, "max", x, f.int(x.ty, low));
    }
    if most > high {
        x = by_sign(f, "min", x, f.int(x.ty, high));
    }
    f.cast(x, to)
}

fn round_to_whole(f: &Writer, x: Value, rounding: Rounding) -> Value {
    match rounding {
        Rounding::Zero => x,
        Rounding::Nearest => f.llvm("roundeven", &[x]),
        Rounding::Up => f.llvm("ceil", &[x]),
        Rounding::Down => f.llvm("floor", &[x]),
    }
}

/// Truncates as x86 code does, on any CPU. LLVM's own casts give poison out of range, and then
/// another value for each width of vector.
fn wrap_float(f: &Writer, x: Value, to: Type) -> Value {
    let signed = to.as_int().with_sign(true).with_bits(to.bits.max(32));
    let least = signed.range().0;
    let constant = |value: i128| f.float(x.ty, value as f64);
    let convert = |x| {
        let fits = f.less(f.llvm("fabs", &[x]), constant(-least));
        f.cast(f.select(fits, x, constant(least)), signed)
    };
    if to.signed || to.bits < 32 {
        return f.cast(convert(x), to);
    }
    let upper = f.compare("oge", x, constant(-least));
    let rest = convert(f.binary("fsub", x, f.select(upper, constant(-least), constant(0))));
    let top_bit = f.select(upper, f.int(signed, least), f.int(signed, 0));
    f.cast(f.binary("xor", rest, top_bit), to)
}

/// Written out, because LLVM splits the vector form of `llvm.fptosi.sat` into scalars.
fn saturate_float(f: &Writer, x: Value, to: Type) -> Value {
    let (low, high) = to.range();
    let spare_bits = high.count_ones().saturating_sub(x.ty.precision());
    let highest_float = high >> spare_bits << spare_bits;
    let constant = |value: i128| f.float(x.ty, value as f64);
    let mut result = f.cast(clamp(f, x, constant(low), constant(highest_float)), to);
    if highest_float != high {
        result = f.select(f.less(constant(highest_float), x), f.int(to, high), result);
    }
    if to.signed {
        result = f.select(f.compare("uno", x, x), f.int(to, 0), result);
    }
    result
}

fn integer_to_float(f: &Writer, x: Value, to: Type, rounding: Rounding) -> Value {
    if to.bits == 16 {
        // A float holds every integer in half's range, so there is only one rounding that counts.
        return narrow(f, f.cast(x, to.with_bits(32)), to, rounding);
    }
    let nearest = f.cast(x, to);
    if rounding == Rounding::Nearest || x.ty.bits <= to.precision() {
        return nearest;
    }
    let overflowed = f.compare("oge", nearest, f.float(to, (x.ty.range().1 + 1) as f64));
    let back = f.select(overflowed, x, f.cast(nearest, x.ty));
    let above = f.binary("or", overflowed, f.less(x, back));
    redirect(f, nearest, above, f.less(back, x), rounding)
}

/// Converts between floating-point types.
pub(super) fn narrow(f: &Writer, x: Value, to: Type, rounding: Rounding) -> Value {
    if x.ty.bits == 64 && to.bits == 16 {
        return narrow(f, round_to_odd_float(f, x), to, rounding);
    }
    if x.ty.bits == 16 && to.bits == 64 {
        return f.cast(widen_half(f, x), to);
    }
    let nearest = f.cast(x, to);
    if rounding == Rounding::Nearest || to.bits >= x.ty.bits {
        return nearest;
    }
    let back = f.cast(nearest, x.ty);
    redirect(f, nearest, f.less(x, back), f.less(back, x), rounding)
}

/// Truncates and keeps any loss in the last bit, after which a second rounding does no harm.
fn round_to_odd_float(f: &Writer, x: Value) -> Value {
    let truncated = narrow(f, x, x.ty.with_bits(32), Rounding::Zero);
    let bits = f.as_int(truncated);
    let inexact = f.compare("one", f.cast(truncated, x.ty), x);
    f.as_float(f.binary("or", bits, f.cast(inexact, bits.ty)))
}

/// Corrects `nearest`, which lies `above` or `below` the exact value or on it.
fn redirect(f: &Writer, nearest: Value, above: Value, below: Value, rounding: Rounding) -> Value {
    let bits = f.as_int(nearest);
    let negative = f.compare_with("slt", bits, 0);
    let (outwards, inwards) = (f.int(bits.ty, 1), f.int(bits.ty, -1));
    let (wrong, step) = match rounding {
        Rounding::Nearest => return nearest,
        Rounding::Zero => (f.select(negative, below, above), inwards),
        Rounding::Up => (below, f.select(negative, inwards, outwards)),
        Rounding::Down => (above, f.select(negative, outwards, inwards)),
    };
    f.as_float(f.select(wrong, f.binary("add", bits, step), bits))
}
