//! Moves the extension of an index inside its arithmetic, where `nsw` or `nuw` allows that.
//!
//! `sext(row * n + id)` is linear only under a guard, since an inactive lane may wrap.
//! `sext(row * n) + sext(id)` is the same in every lane that uses it, and always linear.

use crate::analysis::shape::Shapes;
use crate::ir::{Binary, Builder, Cast, Function, Op, Rewrite, Type, Value};

const DEEPEST: u32 = 8;

pub fn distribute_extensions(function: &mut Function, shapes: &Shapes) {
    function.rewrite(|builder, value| {
        let inst = builder.function[value].clone();
        match inst.op {
            Op::Cast(extend @ (Cast::SExt | Cast::ZExt))
                if shapes[value].is_guarded() && inst.ty == Type::I64 =>
            {
                Rewrite::Replace(extended(builder, shapes, extend, inst.args[0], DEEPEST))
            }
            _ => Rewrite::Keep,
        }
    });
}

fn extended(
    builder: &mut Builder,
    shapes: &Shapes,
    extend: Cast,
    value: Value,
    depth: u32,
) -> Value {
    let inst = builder.function[value].clone();
    // A chunk that fails a guard needs all lanes of the guarded parts, which are best joined narrow.
    let guarded = inst.args.iter().filter(|&&it| shapes[it].is_guarded());
    if let Op::Binary(binary @ (Binary::Add | Binary::Sub | Binary::Mul | Binary::Shl), no_wrap) =
        inst.op
        && if extend == Cast::SExt {
            no_wrap.signed
        } else {
            no_wrap.unsigned
        }
        && shapes[value].stride() != Some(0)
        && guarded.count() < 2
        && depth > 0
    {
        let [left, right] =
            [0, 1].map(|i| extended(builder, shapes, extend, inst.args[i], depth - 1));
        return builder.binary(binary, left, right);
    }
    builder.cast(extend, value, Type::I64)
}
