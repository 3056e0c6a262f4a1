//! Computes all lanes of a pure instruction.

use super::{Values, guards};
use crate::emit::arithmetic;
use crate::emit::branches::Emit;
use crate::emit::writer::{Reg, Ty, long};
use crate::ir::{Binary, Cast, Inst, Op, Predicate, Type, Value};

/// For a linear value. It is right wherever its guards hold.
pub fn spread(v: &mut Values, value: Value) -> Reg {
    let inst = &v.function[value];
    let (ty, stride) = (
        v.vector_type(inst.ty),
        v.shapes[value].stride().unwrap_or(0),
    );
    let first = match &inst.op {
        Op::Int(constant) => return ty.filled(constant),
        Op::Literal(text) => return ty.filled(text),
        _ => v.first(value),
    };
    if stride != 0 && inst.ty == Type::Ptr {
        return v.out.offset(&first, &ty.of(Type::I64).ramp(stride));
    }
    let first = v.out.cast(Cast::SExt, &first, ty.element);
    let all = v.out.broadcast(&first);
    match stride {
        0 => all,
        _ => v.out.binary("add", &all, &ty.ramp(stride)),
    }
}

/// For one that is not exactly linear.
pub fn compute(v: &mut Values, value: Value) -> Reg {
    let inst = &v.function[value];
    let plainly = |v: &mut Values| {
        let result = v.compute_from(inst, Values::plain_vector);
        v.out.widen_bool(&result)
    };
    let is_by_variable = || v.function.constant(inst.args[1]).is_none();
    match inst.op {
        // `id / n` and `id % n` need one scalar division in most chunks.
        Op::Binary(op, _) if op.divides() && v.shapes[value].is_guarded() && is_by_variable() => {
            let holds = guards::test(v, value, false);
            v.choose(holds, |v| spread(v, value), plainly)
        }
        // Masks pass through these as they are.
        Op::Binary(Binary::And | Binary::Or | Binary::Xor, _) | Op::Freeze => {
            v.compute_from(inst, Values::vector)
        }
        Op::Select => select(v, inst),
        Op::Compare(predicate) => compare_ids(v, predicate, inst).unwrap_or_else(|| plainly(v)),
        Op::Indexed(indexed) => {
            let (base, index) = (v.first(inst.args[0]), v.vector(inst.args[1]));
            let lanes = Ty::vector(Type::I64, v.width).ramp(1);
            arithmetic::address(&mut v.out, indexed, &base, &index, &lanes)
        }
        _ => plainly(v),
    }
}

fn select(v: &mut Values, inst: &Inst) -> Reg {
    let [chosen, otherwise] = [1, 2].map(|index| v.vector(inst.args[index]));
    if v.shapes[inst.args[0]].is_uniform() {
        let condition = v.first(inst.args[0]);
        return v.out.select(&condition, &chosen, &otherwise);
    }
    let mask = v.vector(inst.args[0]);
    let constant = |index: usize| v.function.constant(inst.args[index]);
    match (inst.ty, constant(1), constant(2)) {
        (Type::BOOL, _, Some(0)) => v.out.binary("and", &mask, &chosen),
        (Type::BOOL, Some(-1), _) => v.out.binary("or", &mask, &otherwise),
        _ => v.out.blend(&mask, &chosen, &otherwise),
    }
}

/// Compares consecutive 64-bit ids with a bound by counting the lanes below it, which needs one
/// scalar subtraction where the vector comparison needs twice the registers.
fn compare_ids(v: &mut Values, predicate: Predicate, inst: &Inst) -> Option<Reg> {
    let (predicate, ids, bound) = guards::against_bound(v, predicate, inst);
    let linear = v.shapes[ids].exact()?;
    let is_aligned = linear.stride == 1 && linear.is_aligned(v.width);
    if !is_aligned || !v.shapes[bound].is_uniform() || v.function[ids].ty != Type::I64 {
        return None;
    }
    let (first, bound, out) = (v.first(ids), v.first(bound), &mut v.out);
    let distance = out.binary("sub", &bound, &first);
    let distance = out.unsigned_minimum(&distance, &long(v.width.into()));
    if predicate.is_equality() {
        return Some(out.compare_lane_index(&predicate.to_string(), &distance));
    }
    let less = if predicate.is_signed() { "slt" } else { "ult" };
    let is_past = out.compare(less, &bound, &first);
    let distance = out.select(&is_past, &long(-1), &distance);
    let relation = match (predicate.is_less(), predicate.changes_at_bound()) {
        (true, true) => "slt",
        (true, false) => "sle",
        (false, true) => "sge",
        (false, false) => "sgt",
    };
    Some(out.compare_lane_index(relation, &distance))
}
