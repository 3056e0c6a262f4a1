//! Takes signed remainders by a power of two, such as the stride of a butterfly, without dividing.
//!
//! LLVM does so only where it knows that the power has not reached the sign bit.

use ursa_ir::graph::closure;

use crate::analysis::offsets::unsigned;
use crate::ir::{Binary, Function, Op, Rewrite, Value};

pub fn mask_remainders(function: &mut Function) {
    function.rewrite(|builder, value| {
        let inst = builder.function[value].clone();
        let (Op::Binary(Binary::SRem, _), &[dividend, divisor]) = (inst.op, &inst.args[..]) else {
            return Rewrite::Keep;
        };
        let is_variable = builder.function.constant(divisor).is_none();
        if !is_variable || inst.ty.bits() > 64 || !is_power(builder.function, divisor) {
            return Rewrite::Keep;
        }
        let mask = builder.with_constant(Binary::Sub, divisor, 1);
        let sign = builder.with_constant(Binary::AShr, dividend, i64::from(inst.ty.bits()) - 1);
        let bias = builder.binary(Binary::And, sign, mask);
        let biased = builder.binary(Binary::Add, dividend, bias);
        let low = builder.binary(Binary::And, biased, mask);
        Rewrite::Replace(builder.binary(Binary::Sub, low, bias))
    });
}

/// Whether at most one of its bits is set. The front ends let no divisor be zero.
fn is_power(function: &Function, value: Value) -> bool {
    // The operands that must be powers for the result to be one.
    let sources = |value: Value| {
        let inst = &function[value];
        match &inst.op {
            Op::Int(bits) if unsigned(*bits, inst.ty).count_ones() <= 1 => Some(&[][..]),
            Op::Binary(Binary::Shl | Binary::LShr, _) => Some(&inst.args[..1]),
            Op::Intrinsic(it) if it.name == "umax" => Some(&inst.args[..]),
            Op::Phi(_) => Some(&inst.args[..]),
            Op::Select => Some(&inst.args[1..]),
            _ => None,
        }
    };
    let all = closure([value], |it| sources(it).unwrap_or_default().to_vec());
    all.into_iter().all(|it| sources(it).is_some())
}
