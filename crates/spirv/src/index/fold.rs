//! The arithmetic of `OpSpecConstantOp`, which array lengths and initialisers need at build.

use spirv::Op;

use super::Index;
use crate::binary::Operands;
use crate::constant::{Constant, Data};
use crate::error::{Problem, Result, require};
use crate::expect::Expect;
use crate::wide::is_wide;
use ursa_ir::bits::{from_float, sign_extend, to_float};
use ursa_ir::{Kind, Type};

impl Index {
    /// Evaluates an operation that acts on each component, or a bit cast.
    pub(super) fn fold(
        &mut self,
        op: Op,
        ty: Type,
        first: Constant,
        mut operands: Operands,
    ) -> Result<Constant> {
        let mut inputs = vec![first];
        while !operands.is_empty() && inputs.len() < 4 {
            inputs.push(self.next_constant(&mut operands)?);
        }
        for ty in inputs.iter().map(|input| input.ty).chain([ty]) {
            ty.expect_that(ty.is_plain(), "a scalar or vector")?;
            if is_wide(ty) {
                return Err(Problem::Unsupported(format!(
                    "Op{op:?} on constants of {ty}"
                )));
            }
        }
        if inputs.iter().any(Constant::has_address) {
            return fold_address(op, ty, &inputs);
        }
        let mut lanes = Vec::new();
        for input in &inputs {
            lanes.push(self.scalars(input)?);
        }
        let results = if let (Op::Bitcast, [input]) = (op, &lanes[..]) {
            recut(input, ty)?
        } else {
            let even = inputs.iter().all(|input| input.ty.lanes == ty.lanes);
            require(even, "the operands differ in their number of components")?;
            let fold_lane = |lane: usize| {
                let scalars: Vec<Scalar> = lanes.iter().map(|input| input[lane]).collect();
                fold_scalars(op, ty.element(), &scalars)
            };
            (0..ty.lanes as usize)
                .map(fold_lane)
                .collect::<Result<_>>()?
        };
        let mut parts: Vec<_> =
            (results.iter().map(|&r| Constant::scalar(ty.element(), r))).collect();
        Ok(if ty.is_vector() {
            Constant::composite(ty, parts)
        } else {
            parts.swap_remove(0)
        })
    }

    fn scalars(&mut self, input: &Constant) -> Result<Vec<Scalar>> {
        let parts = if input.ty.is_vector() {
            self.parts(input)?
        } else {
            vec![input.clone()]
        };
        let scalar = |part: &Constant| Scalar {
            ty: part.ty,
            bits: part.bits().unwrap_or(0),
        };
        Ok(parts.iter().map(scalar).collect())
    }
}

#[derive(Clone, Copy)]
struct Scalar {
    ty: Type,
    bits: u64,
}

impl Scalar {
    fn signed(self) -> i64 {
        sign_extend(self.bits, self.ty.bits)
    }

    fn float(self) -> f64 {
        to_float(self.bits, self.ty.bits)
    }
}

/// An address is known only as a base and an offset, so it can be cast and moved but no more.
fn fold_address(op: Op, ty: Type, inputs: &[Constant]) -> Result<Constant> {
    use Op::*;
    let whole = ty == Type::ULONG || ty == Type::POINTER;
    let moved = match (op, inputs) {
        (Bitcast | ConvertPtrToU | ConvertUToPtr | PtrCastToGeneric | GenericCastToPtr, [a]) => {
            Some((a, 0))
        }
        (IAdd, [a, b]) if a.has_address() => b.bits().map(|bits| (a, bits)),
        (IAdd, [a, b]) => a.bits().map(|bits| (b, bits)),
        (ISub, [a, b]) => b.bits().map(|bits| (a, bits.wrapping_neg())),
        _ => None,
    };
    match moved {
        Some((base, bytes)) if whole && matches!(base.data, Data::Address { .. }) => {
            Ok(base.moved(ty, bytes as i64))
        }
        _ => Err(Problem::Unsupported(format!(
            "this Op{op:?} of a constant address"
        ))),
    }
}

/// Cuts the bits of `scalars`, lowest first, into the components of `ty`.
fn recut(scalars: &[Scalar], ty: Type) -> Result<Vec<u64>> {
    let bits_of = |s: &Scalar| {
        let value = s.bits;
        (0..s.ty.bits).map(move |bit| value >> bit & 1)
    };
    let bits: Vec<u64> = scalars.iter().flat_map(bits_of).collect();
    require(
        bits.len() == ty.total_bits() as usize,
        "the types differ in size",
    )?;
    let join = |bits: &[u64]| bits.iter().rfold(0, |value, bit| value << 1 | bit);
    Ok(bits.chunks(ty.bits as usize).map(join).collect())
}

fn fold_scalars(op: Op, ty: Type, inputs: &[Scalar]) -> Result<u64> {
    let result = match *inputs {
        [a] => fold_unary(op, ty, a),
        [a, b] if a.ty.is(Kind::Int) && b.ty.is(Kind::Int) => fold_integers(op, ty, a, b),
        [a, b] if a.ty == ty && b.ty == ty => match ty.kind {
            Kind::Float => fold_floats(op, a.float(), b.float()).map(|x| from_float(x, ty.bits)),
            Kind::Bool => fold_booleans(op, a.bits, b.bits),
            _ => None,
        },
        [test, yes, no] if op == Op::Select && [test.ty, yes.ty, no.ty] == [Type::BOOL, ty, ty] => {
            Some(if test.bits == 1 { yes.bits } else { no.bits })
        }
        _ => None,
    };
    result.ok_or_else(|| Problem::Unsupported(format!("Op{op:?} on constants of these types")))
}

fn fold_unary(op: Op, ty: Type, a: Scalar) -> Option<u64> {
    use Kind::{Bool, Float, Int, Pointer};
    let single = ty == Type::FLOAT;
    Some(match (op, a.ty.kind, ty.kind) {
        (Op::UConvert, Int, Int)
        | (Op::ConvertPtrToU, Pointer, Int)
        | (Op::ConvertUToPtr, Int, Pointer)
        | (Op::PtrCastToGeneric | Op::GenericCastToPtr, Pointer, Pointer) => a.bits,
        (Op::SConvert, Int, Int) => a.signed() as u64,
        (Op::SNegate, Int, Int) => a.bits.wrapping_neg(),
        (Op::Not, Int, Int) | (Op::LogicalNot, Bool, Bool) => !a.bits,
        (Op::FNegate, Float, Float) if a.ty == ty => a.bits ^ 1 << (ty.bits - 1),
        (Op::FConvert, Float, Float) => from_float(a.float(), ty.bits),
        (Op::ConvertFToS | Op::ConvertFToU, Float, Int) => {
            float_to_integer(a.float(), ty.bits, op == Op::ConvertFToU)
        }
        // Going by way of a double would round twice.
        (Op::ConvertSToF, Int, Float) if single => (a.signed() as f32).to_bits().into(),
        (Op::ConvertUToF, Int, Float) if single => (a.bits as f32).to_bits().into(),
        (Op::ConvertSToF, Int, Float) => from_float(a.signed() as f64, ty.bits),
        (Op::ConvertUToF, Int, Float) => from_float(a.bits as f64, ty.bits),
        _ => return None,
    })
}

/// Gives what the built-in library's conversion does, out of range too.
fn float_to_integer(x: f64, bits: u32, unsigned: bool) -> u64 {
    let top_bit = 1u64 << (bits.next_power_of_two().max(32) - 1);
    let limit = top_bit as f64;
    let signed = |x: f64| {
        if x.abs() < limit {
            x as i64 as u64
        } else {
            top_bit
        }
    };
    match unsigned && bits > 16 && x >= limit {
        true => signed(x - limit) ^ top_bit,
        false => signed(x),
    }
}

/// A division that has no answer gives zero.
fn fold_integers(op: Op, ty: Type, a: Scalar, b: Scalar) -> Option<u64> {
    let (x, y) = (i128::from(a.signed()), i128::from(b.signed()));
    if ty == Type::BOOL {
        let holds = match op {
            Op::IEqual => x == y,
            Op::INotEqual => x != y,
            Op::SLessThan => x < y,
            Op::SLessThanEqual => x <= y,
            Op::SGreaterThan => x > y,
            Op::SGreaterThanEqual => x >= y,
            Op::ULessThan => a.bits < b.bits,
            Op::ULessThanEqual => a.bits <= b.bits,
            Op::UGreaterThan => a.bits > b.bits,
            Op::UGreaterThanEqual => a.bits >= b.bits,
            _ => return None,
        };
        return Some(holds.into());
    }
    let shift = b.bits % u64::from(a.ty.bits);
    let result = match op {
        Op::IAdd => x + y,
        Op::ISub => x - y,
        Op::IMul => x * y,
        Op::UDiv => a.bits.checked_div(b.bits).unwrap_or(0).into(),
        Op::UMod => a.bits.checked_rem(b.bits).unwrap_or(0).into(),
        Op::SDiv => x.checked_div(y).unwrap_or(0),
        Op::SRem => x.checked_rem(y).unwrap_or(0),
        Op::SMod => x.checked_rem(y).map_or(0, |remainder| (remainder + y) % y),
        Op::ShiftLeftLogical => x << shift,
        Op::ShiftRightLogical => (a.bits >> shift).into(),
        Op::ShiftRightArithmetic => x >> shift,
        Op::BitwiseAnd => x & y,
        Op::BitwiseOr => x | y,
        Op::BitwiseXor => x ^ y,
        _ => return None,
    };
    (a.ty == ty).then_some(result as u64)
}

fn fold_booleans(op: Op, a: u64, b: u64) -> Option<u64> {
    match op {
        Op::LogicalAnd => Some(a & b),
        Op::LogicalOr => Some(a | b),
        Op::LogicalEqual => Some(!(a ^ b)),
        Op::LogicalNotEqual => Some(a ^ b),
        _ => None,
    }
}

/// A double has enough digits for these to round correctly when narrowed afterwards.
fn fold_floats(op: Op, a: f64, b: f64) -> Option<f64> {
    Some(match op {
        Op::FAdd => a + b,
        Op::FSub => a - b,
        Op::FMul => a * b,
        Op::FDiv => a / b,
        Op::FRem => a % b,
        Op::FMod if a % b != 0.0 && (a < 0.0) != (b < 0.0) => a % b + b,
        Op::FMod => (a % b).copysign(b),
        _ => return None,
    })
}
