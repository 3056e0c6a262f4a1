//! `printf`, as a call of [`HOST_PRINTF`] with the arguments described and laid out.

use ursa_ir::intrinsics::HOST_PRINTF;
use ursa_ir::{Kind, Type, Value, Writer, emit};

/// Anything but a plain value, such as a sampler, has no element to print.
fn elements(ty: Type) -> u32 {
    if ty.is_plain() { ty.lanes } else { 0 }
}

/// Room for the arguments' elements. It belongs in a function's first block.
pub fn buffer(f: &Writer, arguments: &[Value]) -> Value<'static> {
    let length: u32 = arguments.iter().map(|argument| elements(argument.ty)).sum();
    emit!(
        f,
        Type::POINTER,
        "alloca [{} x i64], align 8",
        length.max(1)
    )
}

pub fn call(f: &Writer, format: Value, arguments: &[Value], buffer: Value) -> Value<'static> {
    let printable = arguments.iter().filter(|argument| argument.ty.is_plain());
    for (position, element) in (0..).zip(printable.flat_map(|&argument| f.lanes(argument))) {
        let wide = if element.ty.is_float() {
            Type::DOUBLE
        } else {
            Type::ULONG
        };
        let word = f.as_int(f.cast(element.with_sign(false), wide));
        f.store(word, f.offset(buffer, Value::ulong(8 * position)));
    }
    let descriptors: Vec<_> = arguments
        .iter()
        .map(|argument| describe(argument.ty))
        .collect();
    let count = Value::uint(arguments.len() as u32);
    f.external(
        Type::INT,
        HOST_PRINTF,
        &[format, f.table(&descriptors), buffer, count],
    )
}

fn describe(ty: Type) -> u32 {
    let kind = match ty.kind {
        Kind::Bool | Kind::Int => 0,
        Kind::Float => 1,
        _ => 2,
    };
    elements(ty) | ty.bits.clamp(8, 64) << 8 | kind << 16
}
