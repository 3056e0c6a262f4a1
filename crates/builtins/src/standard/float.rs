//! The maths and common instructions, for any floating-point scalar or vector.

use std::f64::consts::PI;

use ursa_ir::{Type, Writer};

use super::convert::{self, Rounding, clamp};
use crate::{Value, library};

pub(super) fn emit(f: &Writer, name: &str, result: Type, operands: &[Value]) -> Option<Value> {
    let name = stand_in(name, operands[0].ty);
    if let [inputs @ .., pointer] = operands
        && pointer.ty == Type::POINTER
    {
        return with_output(f, name, inputs, *pointer);
    }
    single_instruction(f, name, operands)
        .or_else(|| formula(f, name, operands))
        .or_else(|| compiled(f, name, result, operands))
}

/// The function that serves a `native_` or `half_` name. Only some in `float` have a quicker form.
fn stand_in(name: &str, ty: Type) -> &str {
    let Some(base) = name.strip_prefix("native_").or(name.strip_prefix("half_")) else {
        return name;
    };
    let has_quicker_form = matches!(
        base,
        "exp" | "exp2" | "exp10" | "log" | "log2" | "log10" | "powr" | "sin" | "cos" | "tan"
    );
    // A `half_` function must still be right for infinities, which the quicker forms are not.
    match has_quicker_form && name.starts_with("native_") && ty.bits != 64 {
        true => name,
        false => base,
    }
}

fn single_instruction(f: &Writer, name: &str, operands: &[Value]) -> Option<Value> {
    let intrinsic = match (name, operands) {
        ("ceil" | "floor" | "trunc" | "round" | "fabs" | "sqrt", [_]) => name,
        ("rint", [_]) => "roundeven",
        ("copysign", [_, _]) => name,
        ("fma", [a, _, _]) if a.ty.bits > 16 => name,
        ("mad", [a, _, _]) if a.ty.bits > 16 => "fmuladd",
        _ => return None,
    };
    Some(f.llvm(intrinsic, operands))
}

fn formula(f: &Writer, name: &str, operands: &[Value]) -> Option<Value> {
    let ty = operands[0].ty;
    let constant = |value| f.float(ty, value);
    Some(match (name, operands) {
        ("divide", &[x, y]) => f.binary("fdiv", x, y),
        ("recip", &[x]) => f.binary("fdiv", constant(1.0), x),
        ("degrees", &[x]) => f.binary("fmul", x, constant(180.0 / PI)),
        ("radians", &[x]) => f.binary("fmul", x, constant(PI / 180.0)),
        // LLVM's `maxnum` leaves the sign of zero to the optimiser, and `maximumnum` is slower.
        ("fmax", &[x, y]) => f.select(f.compare("uno", y, y), x, f.select(f.less(y, x), x, y)),
        ("fmin", &[x, y]) => f.select(f.compare("uno", y, y), x, f.select(f.less(x, y), x, y)),
        // These two are undefined for NaN, so one comparison is enough.
        ("fmax_common", &[x, y]) => f.select(f.less(x, y), y, x),
        ("fmin_common", &[x, y]) => f.select(f.less(y, x), y, x),
        ("fclamp", &[x, low, high]) => clamp(f, x, low, high),
        ("step", &[edge, x]) => f.select(f.less(x, edge), constant(0.0), constant(1.0)),
        ("mix", &[x, y, a]) if ty.bits > 16 => f.llvm("fmuladd", &[f.binary("fsub", y, x), a, x]),
        ("smoothstep", &[low, high, x]) if ty.bits > 16 => {
            let position = f.binary(
                "fdiv",
                f.binary("fsub", x, low),
                f.binary("fsub", high, low),
            );
            let t = clamp(f, position, constant(0.0), constant(1.0));
            let slope = f.llvm("fmuladd", &[t, constant(-2.0), constant(3.0)]);
            f.binary("fmul", f.binary("fmul", t, t), slope)
        }
        ("mad" | "mix" | "smoothstep", [_, _, _]) => {
            f.require(operands.iter().all(|operand| operand.ty == ty));
            let widened: Vec<_> = operands
                .iter()
                .map(|&x| convert::widen_half(f, x))
                .collect();
            f.cast(emit(f, name, ty.with_bits(32), &widened)?, ty)
        }
        // A sum of halves' products needs more bits than a float has, if it is to round once.
        ("fma", [_, _, _]) => {
            f.require(operands.iter().all(|operand| operand.ty == ty));
            let wide: Vec<_> = operands
                .iter()
                .map(|&x| f.cast(x, ty.with_bits(64)))
                .collect();
            convert::narrow(f, f.llvm("fmuladd", &wide), ty, Rounding::Nearest)
        }
        ("nextafter", &[x, y]) => next_after(f, x, y),
        _ => return None,
    })
}

fn next_after(f: &Writer, x: Value, y: Value) -> Value {
    let bits = f.as_int(x);
    let zero = f.float(x.ty, 0.0);
    let inwards = f.binary("xor", f.less(x, y), f.less(zero, x));
    let step = f.select(inwards, f.int(bits.ty, -1), f.int(bits.ty, 1));
    let stepped = f.as_float(f.binary("add", bits, step));
    let least = f.llvm("copysign", &[f.as_float(f.int(bits.ty, 1)), y]);
    let moved = f.select(f.compare("oeq", x, zero), least, stepped);
    let ordered = f.select(f.compare("oeq", x, y), y, moved);
    f.select(f.compare("uno", x, y), f.binary("fadd", x, y), ordered)
}

/// The instructions with a second result, as two pure functions whose common part LLVM merges.
fn with_output(f: &Writer, name: &str, inputs: &[Value], pointer: Value) -> Option<Value> {
    let ty = inputs.first()?.ty;
    let int = Type::INT.with_lanes(ty.lanes);
    let (first, second, second_type) = match name {
        "sincos" => ("sin", "cos", ty),
        "fract" => ("fract_part", "floor", ty),
        "modf" => ("modf_part", "trunc", ty),
        "frexp" => ("frexp_part", "frexp_exponent", int),
        "lgamma_r" => ("lgamma", "gamma_sign", int),
        "remquo" => ("remainder", "remquo_quotient", int),
        _ => return None,
    };
    let mut value = emit(f, first, ty, inputs)?;
    if name == "fract" && ty.bits == 16 {
        // Rounding to half may have carried the fraction up to one.
        let limit = f.float(ty, 1.0 - 0.5_f64.powi(11));
        value = f.select(f.less(limit, value), limit, value);
    }
    f.store(emit(f, second, second_type, inputs)?, pointer);
    Some(value)
}

/// Calls the library on each lane. Halves are computed as floats.
fn compiled(f: &Writer, name: &str, result: Type, operands: &[Value]) -> Option<Value> {
    let computed = if result.element() == Type::HALF {
        result.with_bits(32)
    } else {
        result
    };
    let is_half = operands[0].ty.bits == 16;
    f.require(
        operands
            .iter()
            .all(|x| !x.ty.is_float() || x.ty == operands[0].ty),
    );
    f.require(!result.is_float() || result == operands[0].ty);
    let widened: Vec<_> = operands
        .iter()
        .map(|&x| convert::widen_half(f, x))
        .collect();
    let lanes = operands[0].ty.lanes;
    f.require(operands.iter().all(|x| x.ty.lanes == lanes));
    let call = |index| {
        let scalars: Vec<_> = widened.iter().map(|&x| f.lane(x, index)).collect();
        library::call(f, name, computed.element(), &scalars)
    };
    let value = f.vector(&(0..lanes).map(call).collect::<Option<Vec<_>>>()?);
    Some(if is_half {
        f.cast(value, result)
    } else {
        value
    })
}
