//! Pure instructions, on scalars or on vectors whose booleans are single bits.

use ursa_ir::intrinsics::{BYTE_DOT_PREFIX, Signs};

use super::division::divide;
use super::masks::Lanes;
use super::writer::{Reg, Writer, list, long};
use crate::ir::{Cast, FloatOp, Function, Indexed, Inst, Op, Type};

pub fn compute(out: &mut Lanes, function: &Function, inst: &Inst, operands: &[Reg]) -> Reg {
    let (first, last) = (&operands[0], &operands[operands.len() - 1]);
    let (ty, constant) = (last.ty.of(inst.ty), || function.constant(inst.args[1]));
    let result = match &inst.op {
        Op::Binary(binary, _) if binary.divides() => {
            divide(out, *binary, [first, last], constant())
        }
        Op::Binary(binary, _) => out.binary(binary, first, last),
        Op::Compare(predicate) => out.compare(predicate, first, last),
        Op::Float(FloatOp::Neg, flags) => out.op(ty, format_args!("fneg{flags} {first}")),
        Op::Float(op, flags) => out.op(ty, format_args!("{op}{flags} {first}, {}", last.name)),
        Op::Cast(cast) => out.cast(*cast, first, inst.ty),
        Op::Select => out.select(first, &operands[1], last),
        // The compiler defines it afterwards, for this type.
        Op::Intrinsic(intrinsic) if Signs::from_name(intrinsic.name).is_some() => {
            let lanes = ty.lanes.map(|it| format!("v{it}")).unwrap_or_default();
            let name = format!("{BYTE_DOT_PREFIX}{}.{lanes}i32", intrinsic.name);
            out.op(ty, format_args!("call {ty} @{name}({first}, {last})"))
        }
        Op::Intrinsic(intrinsic) => {
            let immediate = intrinsic.immediate.iter().map(|text| format!(", {text}"));
            let args = list(operands) + &immediate.collect::<String>();
            let (flags, name) = (&intrinsic.flags, intrinsic.name);
            out.op(ty, format_args!("call{flags} {ty} @llvm.{name}({args})"))
        }
        Op::PtrAdd => out.offset(first, last),
        Op::Indexed(indexed) => address(out, *indexed, first, last, &long(0)),
        // Nothing that we emit is poison.
        Op::Freeze => first.clone(),
        other => unreachable!("{other:?} is not computed from operands"),
    };
    let in_range = |count| (0..inst.ty.bits().into()).contains(&count);
    match inst.op {
        Op::Binary(op, _) if op.shifts() && !constant().is_some_and(in_range) => {
            out.freeze(&result)
        }
        Op::Cast(Cast::FpToSi | Cast::FpToUi) => out.freeze(&result),
        _ => result,
    }
}

/// The address of one lane, or of all if `index` and `lane` are vectors.
pub fn address(out: &mut Writer, indexed: Indexed, base: &Reg, index: &Reg, lane: &Reg) -> Reg {
    let index = match indexed.signed {
        true => out.cast(Cast::SExt, index, Type::I64),
        false => out.cast(Cast::ZExt, index, Type::I64),
    };
    let address = out.element(base, &index, indexed.scale);
    match indexed.lane_stride {
        0 => address,
        stride => out.element(&address, lane, stride),
    }
}
