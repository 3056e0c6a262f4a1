//! The rules by which pure operations keep values linear.

use super::{Guard, Linear, Shape, Shapes, Window};
use crate::ir::{Binary, Cast, Function, Inst, Op, Predicate, Type, Value};

/// Guarded values are computed anew wherever they are used, so their chains are kept short.
const DEEPEST_GUARD: u8 = 24;

/// The shape of a pure instruction if it is linear, and the guard that it adds to its operands'.
pub fn rule(
    function: &Function,
    shapes: &Shapes,
    value: Value,
    width: u32,
) -> Option<(Shape, Option<Guard>)> {
    let operand = |value: Value, linear| Operand {
        value,
        linear,
        ty: function[value].ty,
        constant: function.constant(value),
        width,
    };
    let inst = &function[value];
    let operands = (inst.args.iter()).map(|&arg| Some(operand(arg, shapes[arg].linear()?)));
    let operands: Vec<_> = operands.collect::<Option<_>>()?;
    let inherited = (operands.iter()).fold(0, |depth, it| depth.max(it.linear.guard_depth));
    // An indexed address also depends on the lane, which is not among its operands.
    let step = match operands.iter().all(Operand::is_level) && !matches!(inst.op, Op::Indexed(_)) {
        true => Step::exact(0),
        false => step(inst, &operands).filter(|_| inst.ty.bits() <= 64)?,
    };
    let guard_depth = inherited + u8::from(step.guard.is_some() || inherited > 0);
    let can_be_address = inst.ty != Type::BOOL && !inst.ty.is_float();
    if (!can_be_address && (guard_depth > 0 || step.stride != 0)) || guard_depth > DEEPEST_GUARD {
        return None;
    }
    let stride = inst.ty.wrap(step.stride);
    let mut linear = Linear {
        stride,
        zeros: known_zeros(inst, &operands),
        guard_depth,
        no_wrap: stride == 0 || (step.no_wrap && stride == step.stride),
    };
    linear.no_wrap |= operand(value, linear).is_aligned();
    Some((Shape::Linear(linear), step.guard))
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
        let span = (self.linear.stride.unsigned_abs()).checked_mul(u64::from(self.width - 1))?;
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
        (self.spans_less_than(bits)).then_some(Step::new(stride, guard, false))
    }

    fn guarded(&self, guard: Guard, stride: i64) -> Option<Step> {
        self.span().map(|_| Step::new(stride, Some(guard), false))
    }

    fn within(&self, window: Window, stride: i64) -> Option<Step> {
        self.guarded(Guard::Within(self.value, window), stride)
    }

    fn without_wrap(&self, signed: bool, stride: i64) -> Option<Step> {
        let operand = self.value;
        let guard = self.unless_aligned(Guard::NoWrap { operand, signed });
        self.span().map(|_| Step::new(stride, guard, true))
    }
}

/// From one lane to the next.
struct Step {
    stride: i64,
    guard: Option<Guard>,
    no_wrap: bool,
}

impl Step {
    fn new(stride: i64, guard: Option<Guard>, no_wrap: bool) -> Step {
        Step {
            stride,
            guard,
            no_wrap,
        }
    }

    fn exact(stride: i64) -> Step {
        Step::new(stride, None, false)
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
        (Op::Indexed(indexed), &[_, index]) => {
            let stride = index.linear.stride.wrapping_mul(indexed.scale);
            let stride = stride.wrapping_add(indexed.lane_stride);
            match index.is_level() || index.ty == Type::I64 {
                true => Some(Step::exact(stride)),
                false => index.without_wrap(indexed.signed, stride),
            }
        }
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
            let (operand, signed) = (lanes.value, intrinsic.name.starts_with('s'));
            lanes.guarded(Guard::Unclamped { operand, signed }, lanes.linear.stride)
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
    let arithmetic = |(stride, overflows): (i64, bool)| Some(Step::new(stride, None, !overflows));
    let counts = 0..left.ty.bits().min(63).into();
    let shift = right.constant.filter(|count| counts.contains(count));
    match binary {
        Binary::Add => arithmetic(a.overflowing_add(b)),
        Binary::Sub => arithmetic(a.overflowing_sub(b)),
        Binary::Mul => {
            let (lanes, factor) = lanes_and_level(left, right)?;
            arithmetic(lanes.linear.stride.overflowing_mul(factor.constant?))
        }
        Binary::Shl => arithmetic(a.overflowing_mul(1 << shift?)),
        Binary::And | Binary::Or | Binary::Xor => {
            let (lanes, bits) = lanes_and_level(left, right)?;
            bitwise_step(binary, lanes, bits)
        }
        _ if !right.is_level() => None,
        Binary::LShr | Binary::AShr if right.constant.is_none() => {
            left.within(Window::Count(right.value), 0)
        }
        Binary::LShr | Binary::AShr => match shift? as u32 {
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
    let ones = (constant | settled).trailing_ones();
    let zeros = (constant & !settled).trailing_zeros();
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
        _ => lanes.guarded(Guard::Quotient { signed }, stride),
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
