//! Integers of over 64 bits.
//!
//! Producers lay one out as an array of 64-bit words, and LLVM for our CPUs would align it further.
//! So inside a struct or an array it is such an array, and elsewhere it is an integer.

use std::fmt;

use ursa_ir::{Kind, Type, Value, Writer, emit};

/// The most that any producer writes.
pub(crate) const MOST_BITS: u32 = 4096;

pub(crate) fn is_wide(ty: Type) -> bool {
    ty.is(Kind::Int) && ty.bits > 64
}

pub(crate) fn words(ty: Type) -> u32 {
    ty.bits.div_ceil(64)
}

/// The bytes that any scalar or vector takes.
pub(crate) fn size(ty: Type) -> u64 {
    match is_wide(ty) {
        true => 8 * u64::from(words(ty)),
        false => ty.size(),
    }
}

/// The alignment of any scalar or vector.
pub(crate) fn alignment(ty: Type) -> u64 {
    if is_wide(ty) { 8 } else { ty.size() }
}

/// Any type, as LLVM is given it in a struct or an array.
pub(crate) fn member_type(ty: Type) -> impl fmt::Display {
    fmt::from_fn(move |f| match is_wide(ty) {
        true => write!(f, "[{} x i64]", words(ty)),
        false => write!(f, "{ty}"),
    })
}

/// Reads a member, of any type, of a struct or an array.
pub(crate) fn extract(ir: &Writer, whole: Value, index: u32, ty: Type) -> Value<'static> {
    if !is_wide(ty) {
        return emit!(ir, ty, "extractvalue {whole}, {index}");
    }
    (0..words(ty)).fold(Value::zero(ty), |lower, n| {
        let word = emit!(ir, Type::ULONG, "extractvalue {whole}, {index}, {n}");
        ir.binary(
            "or",
            lower,
            ir.binary_with("shl", ir.cast(word, ty), 64 * n),
        )
    })
}

/// Replaces a member, of any type, of a struct or an array.
pub(crate) fn insert<'a>(ir: &Writer, whole: Value<'a>, index: u32, part: Value) -> Value<'a> {
    if !is_wide(part.ty) {
        return emit!(ir, whole.ty, "insertvalue {whole}, {part}, {index}");
    }
    (0..words(part.ty)).fold(whole, |whole, n| {
        let word = ir.cast(ir.binary_with("lshr", part, 64 * n), Type::ULONG);
        emit!(ir, whole.ty, "insertvalue {whole}, {word}, {index}, {n}")
    })
}

/// The least and the greatest value of an integer type.
fn bounds(ir: &Writer, ty: Type) -> [Value<'static>; 2] {
    let greatest = ir.binary_with("lshr", ir.int(ty, -1), ty.signed);
    [ir.not(greatest), greatest]
}

/// Converts between integer types, to the nearest value that `to` has.
pub(crate) fn saturate_integer<'a>(ir: &Writer, x: Value<'a>, to: Type) -> Value<'a> {
    let both = Type::INT.with_bits(x.ty.bits.max(to.bits) + 1);
    let [least, greatest] = bounds(ir, to).map(|bound| ir.cast(bound, both));
    let raised = ir.llvm("smax", &[ir.cast(x, both), least]);
    ir.cast(ir.llvm("smin", &[raised, greatest]), to)
}

/// Truncates a float, to the nearest value that `to` has. NaN gives 0.
pub(crate) fn saturate_float(ir: &Writer, x: Value, to: Type) -> Value<'static> {
    let x = ir.cast(x, Type::DOUBLE);
    let end = 2f64.powi((to.bits - u32::from(to.signed)) as i32);
    let start = if to.signed { -end } else { -1.0 };
    let [least, greatest] = bounds(ir, to);
    let low = ir.select(ir.compare("uno", x, x), Value::zero(to), least);
    let value = ir.select(ir.less(ir.float(x.ty, start), x), ir.cast(x, to), low);
    ir.select(ir.compare("oge", x, ir.float(x.ty, end)), greatest, value)
}
