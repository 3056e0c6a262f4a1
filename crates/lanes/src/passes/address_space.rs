//! Answers which address space a generic pointer is in: from its origin where that is known, else
//! by comparing it with the bounds of local and private memory.

use crate::analysis::roots::Roots;
use crate::ir::{Binary, Builder, Cast, Function, Op, Predicate, Rewrite, Source, Type, Value};
use ursa_ir::Field;

const PRIVATE: i64 = 0;
const GLOBAL: i64 = 1;
const LOCAL: i64 = 3;

pub fn resolve(function: &mut Function) {
    let roots = Roots::new(function);
    function.rewrite(|builder, value| {
        let Op::AddressSpace = builder.function[value].op else {
            return Rewrite::Keep;
        };
        let pointer = builder.function[value].args[0];
        let known = match builder.function[roots.of(pointer)].op {
            Op::Alloca { .. } => PRIVATE,
            Op::Source(Source::Local) => LOCAL,
            // LLVM reads a by-value argument in place instead of from its private copy.
            Op::Source(Source::Arguments) => PRIVATE,
            Op::Source(Source::Argument(_)) | Op::Literal(_) => GLOBAL,
            _ => return Rewrite::Replace(by_bounds(builder, pointer)),
        };
        Rewrite::Replace(builder.function.int(Type::I32, known))
    });
}

/// A thread's scratch memory holds local memory first, and private memory after it.
fn by_bounds(builder: &mut Builder, pointer: Value) -> Value {
    let start = builder.function.source(Source::Local, Type::Ptr);
    let [address, start] = [pointer, start].map(|p| builder.cast(Cast::PtrToInt, p, Type::I64));
    let distance = builder.binary(Binary::Sub, address, start);
    let mut space = builder.function.int(Type::I32, GLOBAL);
    for (end, inside) in [(Field::ScratchBytes, PRIVATE), (Field::LocalBytes, LOCAL)] {
        let end = builder.function.source(Source::Frame(end), Type::I64);
        let is_inside = builder.compare(Predicate::Ule, distance, end);
        let inside = builder.function.int(Type::I32, inside);
        space = builder.select(is_inside, inside, space);
    }
    space
}
