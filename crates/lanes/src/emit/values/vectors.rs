//! Computes all lanes of a pure instruction.

use super::{Values, guards};
use crate::emit::branches::Emit;
use crate::emit::writer::{Reg, Ty, list, long, word};
use crate::emit::{arithmetic, division};
use crate::ir::{Binary, Cast, Inst, Op, Predicate, Tile, Type, Value};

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
        // A gather takes twice as many narrow offsets at once.
        let is_narrow = i32::try_from(stride.saturating_mul(v.width.into())).is_ok();
        let offset = if is_narrow { Type::I32 } else { Type::I64 };
        return v.out.offset(&first, &ty.of(offset).ramp(stride));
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
            v.choose(holds, |v| spread(v, value), |v| quotient(v, op, inst))
        }
        Op::Binary(op, _) if op.divides() && is_by_variable() => quotient(v, op, inst),
        // Masks pass through these as they are.
        Op::Binary(Binary::And | Binary::Or | Binary::Xor, _) | Op::Freeze => {
            v.compute_from(inst, Values::vector)
        }
        Op::Spread => v.vector(inst.args[0]),
        Op::Select => select(v, inst),
        Op::Compare(predicate) => compare_ids(v, predicate, inst).unwrap_or_else(|| plainly(v)),
        Op::Indexed(indexed) => {
            let (base, index) = (v.first(inst.args[0]), v.vector(inst.args[1]));
            let lanes = Ty::vector(Type::I64, v.width).ramp(1);
            arithmetic::address(&mut v.out, indexed, &base, &index, &lanes)
        }
        Op::Tiled(ref tile) => tiled(v, tile, &inst.args),
        _ => plainly(v),
    }
}

/// A division or a remainder, by a variable.
fn quotient(v: &mut Values, binary: Binary, inst: &Inst) -> Reg {
    if !v.shapes[inst.args[1]].is_uniform() || !(8..=32).contains(&inst.ty.bits()) {
        let result = v.compute_from(inst, Values::plain_vector);
        return v.out.widen_bool(&result);
    }
    let (dividend, divisor) = (v.vector(inst.args[0]), v.first(inst.args[1]));
    division::by_scalar(&mut v.out, binary, &dividend, &divisor)
}

fn tiled(v: &mut Values, tile: &Tile, operands: &[Value]) -> Reg {
    if let Some(&address) = operands.get(tile.rows + 1) {
        return v.vector(address);
    }
    let mut starts: Vec<_> = operands.iter().map(|&row| v.first(row)).collect();
    if tile.rows > 1 {
        let rows = v.out.build_vector(&starts);
        starts[0] = (v.out).permute(&rows, tile.places.iter().map(|place| place.0 as u32));
    }
    let offsets = list(tile.places.iter().map(|place| word(place.1)));
    let offsets = Ty::vector(Type::I32, v.width).named(format_args!("<{offsets}>"));
    v.out.offset(&starts[0], &offsets)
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
