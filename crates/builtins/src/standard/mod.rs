//! The `ursa.ocl.*` functions: OpenCL.std, conversions and images.
//!
//! Each module offers `emit`, which gives `None` for a name or an operand count that is not its own.

mod convert;
mod float;
mod geometric;
mod image;
mod integer;
mod memory;
mod permute;

use ursa_ir::{Type, Writer};

use crate::Value;

/// The definition of `ursa.ocl.NAME.RESULT.OPERAND...`.
pub(crate) fn define(f: &Writer, symbol: &str) -> Option<()> {
    let mut parts = symbol.strip_prefix("ursa.ocl.")?.split('.');
    let name = parts.next()?;
    let takes = |ty: &Type| {
        crate::is_opencl_c_type(*ty)
            || ty.is_integer() && !ty.is_vector() && integer::takes_any_width(name)
    };
    let parse = |suffix| Type::from_suffix(suffix).filter(takes);
    let types: Vec<_> = parts.map(parse).collect::<Option<_>>()?;
    let (&result, operands) = types.split_first()?;
    crate::define_with(f, symbol, operands, |operands| {
        emit(f, name, result, operands).filter(|value| value.ty == result)
    })
}

/// Writes the instruction `name`, if it exists with these operands.
///
/// `result` counts only where the operands leave it open, as for loads and conversions.
pub(crate) fn emit(f: &Writer, name: &str, result: Type, operands: &[Value]) -> Option<Value> {
    let first = operands.first()?.ty;
    if name.starts_with("convert") {
        convert::emit(f, name, result, operands)
    } else if name.starts_with("vload") || name.starts_with("vstore") {
        memory::emit(f, name, result, operands)
    } else if name.contains("_image_") {
        image::emit(f, name, result, operands)
    } else if let Some(value) = permute::emit(f, name, operands) {
        Some(value)
    } else if first.is_integer() {
        integer::emit(f, name, operands)
    } else if first.is_float() {
        geometric::emit(f, name, operands).or_else(|| float::emit(f, name, result, operands))
    } else {
        None
    }
}
