//! Dot products of integer vectors.

use ursa_ir::intrinsics::{Intrinsic, Signs};
use ursa_ir::{Type, Value, Writer};

/// The four bytes of a word, with the word's sign.
pub fn unpack<'a>(f: &Writer, word: Value<'a>) -> Value<'a> {
    f.bitcast(word, Type::UCHAR.with_lanes(4).with_sign(word.ty.signed))
}

/// Each vector is read with the sign of its type. The sum wraps in `ty`.
pub fn dot(f: &Writer, ty: Type, a: Value, b: Value) -> Value<'static> {
    f.require(a.ty == b.ty && a.ty.is_integer() && a.ty.is_vector());
    if a.ty != Type::UCHAR.with_lanes(4) {
        let products = f.binary("mul", f.cast_lanes(a, ty), f.cast_lanes(b, ty));
        return f.fold("add", products);
    }
    let (signs, operands) = match (a.ty.signed, b.ty.signed) {
        (false, false) => (Signs::Unsigned, [a, b]),
        (true, true) => (Signs::Signed, [a, b]),
        (false, true) => (Signs::Mixed, [a, b]),
        (true, false) => (Signs::Mixed, [b, a]),
    };
    let words = operands.map(|bytes| f.bitcast(bytes, Type::UINT));
    let sum = f.intrinsic(Intrinsic::ByteDot(signs), &words);
    f.cast(sum.with_sign(true), ty)
}

/// Adds the product to `total`, saturating as signed if either vector is.
pub fn accumulate(f: &Writer, a: Value, b: Value, total: Value) -> Value<'static> {
    let add = match a.ty.signed || b.ty.signed {
        true => "sadd.sat",
        false => "uadd.sat",
    };
    f.llvm(add, &[dot(f, total.ty, a, b), total])
}
