//! Scalar tests of a whole chunk: whether a guarded value is linear in it, and whether its lanes
//! agree on a test of ids.

use rustc_hash::FxHashSet;

use super::Values;
use crate::analysis::shape::{Guard, Window};
use crate::emit::division::divide;
use crate::emit::writer::{Reg, boolean};
use crate::ir::{Binary, Inst, Op, Predicate, Value};

/// Whether `value` is linear, unless it always is. If every lane is known to use the value, the
/// `nsw` promises of its operands hold in every lane.
pub fn test(v: &mut Values, value: Value, is_used_by_all: bool) -> Option<Reg> {
    let (mut work, mut seen, mut tests) = (vec![value], FxHashSet::default(), Vec::new());
    let is_promised =
        |operand| is_used_by_all && v.shapes[operand].linear().is_some_and(|l| l.no_wrap);
    while let Some(value) = work.pop() {
        if !v.shapes[value].is_guarded() || !seen.insert(value) {
            continue;
        }
        work.extend(&v.function[value].args);
        match v.shapes.guards[value] {
            None => {}
            Some(Guard::NoWrap { operand, signed }) if signed && is_promised(operand) => {}
            Some(Guard::NoWrap { operand, signed }) => tests.push(no_wrap(v, operand, signed)),
            Some(Guard::Within(operand, window)) => tests.push(stays_within(v, operand, window)),
            Some(Guard::Quotient { signed }) => tests.extend(one_quotient(v, value, signed)),
            Some(Guard::Unclamped { operand, signed }) => {
                tests.push(no_wrap(v, operand, signed));
                tests.extend(unclamped(v, value, operand));
            }
        }
    }
    v.out.all_of(tests)
}

/// Whether `value` is linear unless an index wraps, which next to none does.
pub fn hardly_fails(v: &Values, value: Value) -> bool {
    let wraps = |value| match v.shapes.guards[value] {
        Some(Guard::NoWrap { operand, .. }) => v.function[operand].ty.bits() >= 32,
        other => other.is_none(),
    };
    v.shapes[value].is_guarded() && v.shapes.guarded_parts(v.function, value).all(wraps)
}

/// Lane 0's answer to a test of ids. It is every lane's if the conditions added to `agree` hold.
pub fn common_answer(v: &mut Values, test: Value, agree: &mut Vec<Reg>) -> Reg {
    let inst = &v.function[test];
    let (predicate, ids, bound) = match inst.op {
        _ if v.shapes[test].is_uniform() => return v.first(test),
        Op::Compare(predicate) => against_bound(v, predicate, inst),
        _ => return v.compute_from(inst, |v, arg| common_answer(v, arg, agree)),
    };
    let (first, bound, span) = (v.first(ids), v.first(bound), span(v, ids));
    if predicate.is_equality() {
        let distance = match span < 0 {
            true => v.out.binary("sub", &first, &bound),
            false => v.out.binary("sub", &bound, &first),
        };
        agree.push(v.out.compare_int("ugt", &distance, span.abs()));
        return boolean(predicate == Predicate::Ne);
    }
    let last = v.out.with_int("add", &first, span);
    let [at_first, at_last] = [first, last].map(|end| v.out.compare(predicate, &end, &bound));
    agree.push(v.out.compare("eq", &at_first, &at_last));
    if !(v.shapes[ids].linear()).is_some_and(|linear| linear.is_aligned(v.width)) {
        agree.push(no_wrap(v, ids, predicate.is_signed()));
    }
    at_first
}

/// A comparison, turned so that a uniform operand comes last.
pub fn against_bound(v: &Values, predicate: Predicate, inst: &Inst) -> (Predicate, Value, Value) {
    match v.shapes[inst.args[0]].is_uniform() {
        true => (predicate.swapped(), inst.args[1], inst.args[0]),
        false => (predicate, inst.args[0], inst.args[1]),
    }
}

/// The last lane minus the first.
fn span(v: &Values, value: Value) -> i64 {
    v.shapes[value].stride().unwrap_or(0) * i64::from(v.width - 1)
}

/// Whether the span of `value` can be added to lane 0's bits in the window with no carry.
fn stays_within(v: &mut Values, value: Value, window: Window) -> Reg {
    let (first, mask, span) = (
        v.first(value),
        window_mask(v, window, value),
        span(v, value),
    );
    let mut room = v.out.binary("and", &first, &mask);
    if span >= 0 {
        room = v.out.binary("xor", &room, &mask);
    }
    v.out.compare_int("uge", &room, span.abs())
}

fn no_wrap(v: &mut Values, value: Value, signed: bool) -> Reg {
    let (first, span) = (v.first(value), span(v, value));
    let lowest = i64::from(signed) << (first.ty.element.bits().min(64) - 1);
    let (predicate, bound) = match (span < 0, signed) {
        (true, true) => ("sge", lowest),
        (true, false) => ("uge", lowest),
        (false, true) => ("sle", lowest.wrapping_sub(1)),
        (false, false) => ("ule", lowest.wrapping_sub(1)),
    };
    v.out
        .compare_int(predicate, &first, bound.wrapping_sub(span))
}

fn window_mask(v: &mut Values, window: Window, operand: Value) -> Reg {
    let ty = v.first(operand).ty;
    let lowest_bit = match window {
        Window::Mask(mask) => return ty.int(mask),
        Window::Count(count) => {
            let count = v.first(count);
            let bit = v.out.binary("shl", &ty.int(1), &count);
            v.out.freeze(&bit)
        }
        Window::TrailingOnes(bits) | Window::TrailingZeros(bits) => {
            let (bits, flips) = (v.first(bits), matches!(window, Window::TrailingOnes(_)));
            let bits = v.out.with_int("xor", &bits, -i64::from(flips));
            let negated = v.out.binary("sub", &ty.zero(), &bits);
            v.out.binary("and", &bits, &negated)
        }
    };
    v.out.with_int("sub", &lowest_bit, 1)
}

fn one_quotient(v: &mut Values, division: Value, signed: bool) -> Vec<Reg> {
    let args = &v.function[division].args;
    let (first, divisor, span) = (v.first(args[0]), v.first(args[1]), span(v, args[0]));
    // The same kind of division as the kernel's own, so that one instruction serves both.
    let remainder = if signed { Binary::SRem } else { Binary::URem };
    let constant = v.function.constant(args[1]);
    let remainder = divide(&mut v.out, remainder, [&first, &divisor], constant);
    let room = v.out.binary("sub", &divisor, &remainder);
    let has_room = v.out.compare_int("ugt", &room, span);
    let mut tests = vec![has_room, no_wrap(v, args[0], signed)];
    if signed {
        let both = v.out.binary("or", &first, &divisor);
        tests.push(v.out.compare_int("sge", &both, 0));
    }
    tests
}

/// Whether the minimum or maximum leaves the first and the last lane as they are.
fn unclamped(v: &mut Values, clamp: Value, operand: Value) -> [Reg; 2] {
    let inst = &v.function[clamp];
    let bound = inst.args[usize::from(inst.args[0] == operand)];
    let (first, bound, span) = (v.first(operand), v.first(bound), span(v, operand));
    let last = v.out.with_int("add", &first, span);
    [first, last].map(|end| {
        let clamped = v.compute(inst, &[end.clone(), bound.clone()]);
        v.out.compare("eq", &clamped, &end)
    })
}
