//! The instructions whose first operand is an integer.

use ursa_ir::Writer;

use super::convert::{self, by_sign};
use crate::Value;

/// Whether it is one of those into which producers turn LLVM's intrinsics, whatever their width.
pub(super) fn takes_any_width(name: &str) -> bool {
    let name = (name.strip_prefix("s_").or(name.strip_prefix("u_"))).unwrap_or(name);
    let names = "abs clz ctz popcount max min clamp add_sat sub_sat rotate mul_hi";
    names.split(' ').any(|known| known == name)
}

/// A name that starts with `s_` or `u_` says how to read the operands; else their types do.
pub(super) fn emit(f: &Writer, name: &str, operands: &[Value]) -> Option<Value> {
    let (signed, name) = match name.split_at_checked(2) {
        Some(("s_", name)) => (true, name),
        Some(("u_", name)) => (false, name),
        _ => (operands[0].ty.signed, name),
    };
    let operands: Vec<_> = operands
        .iter()
        .map(|operand| operand.with_sign(signed))
        .collect();
    let ty = operands[0].ty;
    f.require(operands.iter().all(|operand| operand.ty == ty));
    let defined_for_all = Value::FALSE;
    Some(match (name, &operands[..]) {
        ("abs", &[x]) if ty.signed => f.call(ty, "llvm.abs", &[x, defined_for_all]),
        ("abs", &[x]) => x,
        ("clz", &[x]) => f.call(ty, "llvm.ctlz", &[x, defined_for_all]),
        ("ctz", &[x]) => f.call(ty, "llvm.cttz", &[x, defined_for_all]),
        ("popcount", &[x]) => f.llvm("ctpop", &[x]),
        ("nan", &[code]) if ty.bits > 8 => quiet_nan(f, code),
        ("max" | "min", &[x, y]) => by_sign(f, name, x, y),
        ("add_sat", &[x, y]) => by_sign(f, "add.sat", x, y),
        ("sub_sat", &[x, y]) => by_sign(f, "sub.sat", x, y),
        ("abs_diff", &[x, y]) => f.binary("sub", by_sign(f, "max", x, y), by_sign(f, "min", x, y)),
        ("hadd", &[x, y]) => f.binary("add", f.binary("and", x, y), half_difference(f, x, y)),
        ("rhadd", &[x, y]) => f.binary("sub", f.binary("or", x, y), half_difference(f, x, y)),
        ("rotate", &[x, count]) => f.llvm("fshl", &[x, x, count]),
        ("upsample", &[high, low]) => upsample(f, high, low),
        ("mul24", &[x, y]) => f.binary("mul", x, y),
        ("mul_hi", &[x, y]) => high_product(f, x, y),
        ("mad24", &[x, y, z]) => f.binary("add", f.binary("mul", x, y), z),
        ("mad_hi", &[x, y, z]) => f.binary("add", high_product(f, x, y), z),
        ("mad_sat", &[x, y, z]) => saturated_mad(f, x, y, z),
        ("clamp", &[x, low, high]) => by_sign(f, "min", by_sign(f, "max", x, low), high),
        _ => return None,
    })
}

fn half_difference(f: &Writer, x: Value, y: Value) -> Value {
    f.binary_with(
        if x.ty.signed { "ashr" } else { "lshr" },
        f.binary("xor", x, y),
        1,
    )
}

fn widen(f: &Writer, x: Value) -> Value {
    f.cast(x, x.ty.with_bits(x.ty.bits * 2))
}

fn upsample(f: &Writer, high: Value, low: Value) -> Value {
    let shifted = f.binary_with("shl", widen(f, high), high.ty.bits);
    f.binary("or", shifted, widen(f, low.with_sign(false)))
}

fn high_product(f: &Writer, x: Value, y: Value) -> Value {
    if x.ty.bits == 64 {
        return high_product_by_halves(f, x, y);
    }
    let product = f.binary("mul", widen(f, x), widen(f, y));
    f.cast(f.binary_with("lshr", product, x.ty.bits), x.ty)
}

/// Four 32-bit products, which vector units have, in place of one of 128 bits, which they lack.
fn high_product_by_halves(f: &Writer, x: Value, y: Value) -> Value {
    let high = |value| f.binary_with("lshr", value, 32);
    let low = |value| f.binary_with("and", value, u32::MAX);
    let mad = |a, b, c| f.binary("add", f.binary("mul", a, b), c);
    let first = mad(high(x), low(y), high(f.binary("mul", low(x), low(y))));
    let second = mad(low(x), high(y), low(first));
    let unsigned = f.binary("add", mad(high(x), high(y), high(first)), high(second));
    if !x.ty.signed {
        return unsigned;
    }
    let if_negative = |tested, value| f.binary("and", f.binary_with("ashr", tested, 63), value);
    f.binary(
        "sub",
        f.binary("sub", unsigned, if_negative(x, y)),
        if_negative(y, x),
    )
}

fn saturated_mad(f: &Writer, x: Value, y: Value, z: Value) -> Value {
    let ty = x.ty;
    if ty.bits < 64 {
        let exact = f.binary(
            "add",
            f.binary("mul", widen(f, x), widen(f, y)),
            widen(f, z),
        );
        return convert::saturate_integer(f, exact, ty);
    }
    let sign_word = |v| {
        if ty.signed {
            f.binary_with("ashr", v, 63)
        } else {
            f.int(ty, 0)
        }
    };
    let low = f.binary("add", f.binary("mul", x, y), z);
    let carry = f.cast(f.compare("ult", low, z), ty);
    let high = f.binary(
        "add",
        f.binary("add", high_product(f, x, y), sign_word(z)),
        carry,
    );
    let limit = f.binary_with("xor", sign_word(high), ty.range().1);
    f.select(f.compare("eq", high, sign_word(low)), low, limit)
}

fn quiet_nan(f: &Writer, code: Value) -> Value {
    let payload = (1_i128 << (code.ty.precision() - 2)) - 1;
    let nan = code.ty.as_int().with_sign(true).range().1 & !payload;
    f.as_float(f.binary_with("or", f.binary_with("and", code, payload), nan))
}
