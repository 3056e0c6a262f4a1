//! Clang's types, as the writer of IR has them.

use ursa_ir::{Kind, Type, Writer};

/// A number, a pointer, or a vector of them.
pub fn plain(kind: ursa_llvm::Type) -> Option<Type> {
    let element = kind.scalar();
    let scalar = match (element.integer_bits(), element.float_bits()) {
        (Some(bits), _) => Type::scalar(Kind::Int, bits),
        (_, Some(bits)) => Type::scalar(Kind::Float, bits),
        _ => element.is_pointer().then_some(Type::POINTER)?,
    };
    Some(
        kind.vector()
            .map_or(scalar, |(_, lanes)| scalar.vector(lanes)),
    )
}

/// Any other type, such as an image, goes by an alias of clang's spelling.
pub fn any(ir: &Writer, kind: ursa_llvm::Type) -> Type {
    plain(kind).unwrap_or_else(|| {
        let alias = Type::named(Kind::Foreign, kind.to_string());
        ir.declare(format_args!("{alias} = type {kind}"));
        alias
    })
}
