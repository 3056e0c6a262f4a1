//! The rules by which pure operations keep values linear.

use super::shape::{Guard, Linear, Shape, Shapes, Window};
use crate::ir::{Binary, Cast, Function, Inst, Op, Predicate, Type, Value};

/// Guarded values are computed anew wherever they are used, so their chains are kept short.
const DEEPEST_GUARD: u8 = 24;

/// The shape of a pure instruction, and the guard that it adds to those of its operands.
pub fn rule(
    function: &Function,
    shapes: &Shapes,
    value: Value,
    width: u32,
) -> (Shape, Option<Guard>) {
    let inst = &function[value];
    let operands: Option<Vec<_>> = (inst.args.iter())
        .map(|&value| {
            let (linear, ty) = (shapes[value].linear()?, function[value].ty);
            Some(Operand {
                value,
                linear,
                ty,
                constant: function.constant(value),
                width,
            })
        })
        .collect();
    let Some(operands) = operands else {
        return (Shape::Varying, None);
    };
    let zeros = known_zeros(inst, &operands);
    let inherited = operands
        .iter()
        .map(|o| o.linear.guard_depth)
        .max()
        .unwrap_or(0);
    // An indexed address also depends on the lane, which is not among its operands.
    let is_level = operands.iter().all(Operand::is_level) && !matches!(inst.op, Op::Indexed(_));
    let step = if is_level {
        Some(Step::exact(0))
    } else {
        step(inst, &operands).filter(|_| inst.ty.bits() <= 64)
    };
    let Some(Step {
        stride,
        guard,
        no_wrap,
    }) = step
    else {
        return (Shape::Varying, None);
    };
    let guard_depth = if guard.is_some() || inherited > 0 {
        inherited + 1
    } else {
        0
    };
    let can_be_address = inst.ty != Type::BOOL && !inst.ty.is_float();
    if (!can_be_address && (guard_depth > 0 || stride != 0)) || guard_depth > DEEPEST_GUARD {
        return (Shape::Varying, None);
    }
    let wrapped = inst.ty.wrap(stride);
    let no_wrap = wrapped == 0 || (no_wrap && wrapped == stride);
    let mut linear = Linear {
        stride: wrapped,
        zeros,
        guard_depth,
        no_wrap,
    };
    linear.no_wrap |= Operand {
        value,
        linear,
        ty: inst.ty,
        constant: None,
        width,
    }
    .is_aligned();
    (Shape::Linear(linear), guard)
}

#[derive(Clone, Copy)]
struct Operand {
    value: Value,
    linear: Linear,
    ty: Type,
    constant: Option<i64>,
    width: u32,
}

impl Operand {
    /// Whether all lanes are equal, at least under the guards.
    fn is_level(&self) -> bool {
        self.linear.stride == 0
    }

    /// The distance between the first lane and the last, unless it is half the type's range or more.
    fn span(&self) -> Option<u64> {
        let span = self
            .linear
            .stride
            .unsigned_abs()
            .checked_mul(u64::from(self.width - 1))?;
        (span >> (self.ty.bits().min(64) - 1) == 0).then_some(span)
    }

    /// Whether the span is less than `2 ^ bits`.
    fn spans_less_than(&self, bits: u32) -> bool {
        self.span()
            .is_some_and(|span| 64 - span.leading_zeros() <= bits)
    }

    fn is_aligned(&self) -> bool {
        self.span().is_some() && self.linear.is_aligned(self.width)
    }

    fn unless_aligned(&self, guard: Guard) -> Option<Guard> {
        (!self.is_aligned()).then_some(guard)
    }

    /// The step of an operation that is linear while the lanes differ only in their low `bits`.
    fn within_bits(&self, bits: u32, stride: i64) -> Option<Step> {
        let mask = (1i128 << bits.min(64)).wrapping_sub(1) as i64;
        let guard = self.unless_aligned(Guard::Within(self.value, Window::Mask(mask)));
        self.spans_less_than(bits).then_some(Step {
            stride,
            guard,
            no_wrap: false,
        })
    }

    fn within(&self, window: Window, stride: i64) -> Option<Step> {
        self.span()
            .map(|_| Step::guarded(stride, Guard::Within(self.value, window)))
    }

    fn without_wrap(&self, signed: bool, stride: i64) -> Option<Step> {
        let guard = self.unless_aligned(Guard::NoWrap {
            operand: self.value,
            signed,
        });
        self.span().map(|_| Step {
            stride,
            guard,
            no_wrap: true,
        })
    }
}

struct Step {
    stride: i64,
    guard: Option<Guard>,
    no_wrap: bool,
}

impl Step {
    fn exact(stride: i64) -> Step {
        Step {
            stride,
            guard: None,
            no_wrap: false,
        }
    }

    fn guarded(stride: i64, guard: Guard) -> Step {
        Step {
            stride,
            guard: Some(guard),
            no_wrap: false,
        }
    }
}

/// The stride of an instruction of which some operand is not level.
fn step(inst: &Inst, operands: &[Operand]) -> Option<Step> {
    match (&inst.op, operands) {
        (Op::Binary(binary, no_wrap), &[left, right]) => {
            let mut step = binary_step(*binary, left, right)?;
            step.no_wrap &= binary.shifts() && *binary != Binary::Shl
                || no_wrap.signed && left.linear.no_wrap && right.linear.no_wrap;
            Some(step)
        }
        (Op::PtrAdd, &[base, bytes]) => binary_step(Binary::Add, base, bytes),
        (Op::Cast(Cast::Trunc | Cast::PtrToInt | Cast::IntToPtr), &[from])
            if inst.ty.bits() <= from.ty.bits() && inst.ty != Type::BOOL =>
        {
            Some(Step::exact(from.linear.stride))
        }
        (Op::Cast(cast @ (Cast::ZExt | Cast::SExt)), &[from]) => {
            from.without_wrap(*cast == Cast::SExt, from.linear.stride)
        }
        (Op::Freeze, &[from]) => Some(Step::exact(from.linear.stride)),
        (Op::Select, &[_, yes, no]) if yes.linear.stride == no.linear.stride => {
            Some(Step::exact(yes.linear.stride))
        }
        (Op::Compare(predicate), &[left, right]) if right.is_level() => {
            compare_step(*predicate, left, right)
        }
        (Op::Compare(predicate), &[left, right]) if left.is_level() => {
            compare_step(predicate.swapped(), right, left)
        }
        (Op::Intrinsic(intrinsic), &[left, right])
            if matches!(intrinsic.name, "smin" | "smax" | "umin" | "umax") =>
        {
            let (lanes, _) = lanes_and_level(left, right)?;
            let guard = Guard::Unclamped {
                operand: lanes.value,
                signed: intrinsic.name < "u",
            };
            lanes
                .span()
                .map(|_| Step::guarded(lanes.linear.stride, guard))
        }
        _ => None,
    }
}

/// The operands of a commutative operation, with the level one last.
fn lanes_and_level(left: Operand, right: Operand) -> Option<(Operand, Operand)> {
    [(left, right), (right, left)]
        .into_iter()
        .find(|(_, level)| level.is_level())
}

fn binary_step(binary: Binary, left: Operand, right: Operand) -> Option<Step> {
    let (a, b) = (left.linear.stride, right.linear.stride);
    let arithmetic = |(stride, overflowed): (i64, bool)| {
        Some(Step {
            stride,
            guard: None,
            no_wrap: !overflowed,
        })
    };
    let shift = || {
        right
            .constant
            .filter(|count| (0..left.ty.bits().min(63).into()).contains(count))
    };
    match binary {
        Binary::Add => arithmetic(a.overflowing_add(b)),
        Binary::Sub => arithmetic(a.overflowing_sub(b)),
        Binary::Mul => {
            let (lanes, factor) = lanes_and_level(left, right)?;
            arithmetic(lanes.linear.stride.overflowing_mul(factor.constant?))
        }
        Binary::Shl => arithmetic(a.overflowing_mul(1 << shift()?)),
        Binary::And | Binary::Or | Binary::Xor => {
            let (lanes, bits) = lanes_and_level(left, right)?;
            bitwise_step(binary, lanes, bits)
        }
        _ if !right.is_level() => None,
        Binary::LShr | Binary::AShr if right.constant.is_none() => {
            left.within(Window::Count(right.value), 0)
        }
        Binary::LShr | Binary::AShr => match shift()? as u32 {
            count if a.trailing_zeros() >= count => {
                left.without_wrap(binary.is_signed(), a >> count)
            }
            count => left.within_bits(count, 0),
        },
        Binary::UDiv | Binary::SDiv => quotient_step(binary, left, right, 0),
        Binary::URem | Binary::SRem => quotient_step(binary, left, right, a),
    }
}

fn bitwise_step(binary: Binary, lanes: Operand, bits: Operand) -> Option<Step> {
    let stride = lanes.linear.stride;
    let Some(constant) = bits.constant else {
        return match binary {
            Binary::And => lanes
                .within_bits(bits.linear.zeros, 0)
                .or_else(|| lanes.within(Window::TrailingOnes(bits.value), stride)),
            _ => lanes
                .within_bits(bits.linear.zeros, stride)
                .or_else(|| lanes.within(Window::TrailingZeros(bits.value), stride)),
        };
    };
    // Bits below the stride's lowest are the same in every lane, whatever is done to them.
    let settled = (1i64 << stride.trailing_zeros()).wrapping_sub(1);
    let (ones, zeros) = (
        (constant | settled).trailing_ones(),
        (constant & !settled).trailing_zeros(),
    );
    match binary {
        Binary::And => lanes
            .within_bits(ones, stride)
            .or_else(|| lanes.within_bits(zeros, 0)),
        Binary::Xor if ones == 64 => Some(Step::exact(stride.wrapping_neg())),
        _ => lanes.within_bits(zeros, stride),
    }
}

fn quotient_step(binary: Binary, lanes: Operand, divisor: Operand, stride: i64) -> Option<Step> {
    let span = lanes.span().filter(|_| lanes.linear.stride > 0)?;
    let signed = binary.is_signed();
    match divisor.constant {
        Some(constant) if constant <= span as i64 => None,
        _ if !signed && lanes.is_aligned() && lanes.spans_less_than(divisor.linear.zeros) => {
            Some(Step::exact(stride))
        }
        _ => Some(Step::guarded(stride, Guard::Quotient { signed })),
    }
}

/// A comparison is uniform if its answer can change only between chunks.
fn compare_step(predicate: Predicate, lanes: Operand, bound: Operand) -> Option<Step> {
    let zeros = match predicate {
        _ if predicate.is_equality() => return None,
        _ if predicate.changes_at_bound() => bound.linear.zeros,
        _ => bound.constant?.trailing_ones(),
    };
    (lanes.is_aligned() && lanes.spans_less_than(zeros)).then_some(Step::exact(0))
}

/// How many low bits of the result are zero in lane 0.
fn known_zeros(inst: &Inst, operands: &[Operand]) -> u32 {
    let zeros = match (&inst.op, operands) {
        (Op::Binary(binary, _), &[left, right]) => {
            let (a, b) = (left.linear.zeros, right.linear.zeros);
            let count = right.constant.and_then(|count| u32::try_from(count).ok());
            match (binary, right.constant) {
                (Binary::Add | Binary::Sub | Binary::Or | Binary::Xor, _) => a.min(b),
                (Binary::URem | Binary::SRem, _) => a.min(b),
                (Binary::Mul, _) => a + b,
                (Binary::And, Some(mask)) => (mask & (-1i64).unbounded_shl(a)).trailing_zeros(),
                (Binary::And, None) => a.max(b),
                (Binary::Shl, _) => a.saturating_add(count.unwrap_or(0)),
                (Binary::LShr | Binary::AShr, _) => a.saturating_sub(count.unwrap_or(64)),
                (Binary::UDiv | Binary::SDiv, _) => 0,
            }
        }
        (Op::Cast(Cast::Trunc | Cast::ZExt | Cast::SExt), &[from]) => from.linear.zeros,
        (Op::Select, &[_, yes, no]) => yes.linear.zeros.min(no.linear.zeros),
        _ => 0,
    };
    match inst.ty.bits() {
        65.. => 0,
        bits if zeros >= bits => 64,
        _ => zeros,
    }
}
