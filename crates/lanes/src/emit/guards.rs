//! The scalar tests that say whether a guarded value is linear in this chunk.

use rustc_hash::FxHashSet;

use super::Emitter;
use super::writer::Reg;
use crate::analysis::shape::{Guard, Window};
use crate::ir::{Binary, Value};

impl Emitter<'_> {
    /// The test for `value`, unless none is needed. If every lane is known to use the value, the
    /// `nsw` promises of its operands hold in every lane.
    pub(super) fn guard(&mut self, value: Value, is_used_by_all: bool) -> Option<Reg> {
        let (mut work, mut seen, mut tests) = (vec![value], FxHashSet::default(), Vec::new());
        while let Some(value) = work.pop() {
            if !self.shapes[value].is_guarded() || !seen.insert(value) {
                continue;
            }
            work.extend(&self.function[value].args);
            let no_wrap = |v: Value| self.shapes[v].linear().is_some_and(|linear| linear.no_wrap);
            match self.shapes.guards[value] {
                None => {}
                Some(Guard::NoWrap {
                    operand,
                    signed: true,
                }) if is_used_by_all && no_wrap(operand) => {}
                Some(Guard::NoWrap { operand, signed }) => {
                    tests.push(self.no_wrap(operand, signed))
                }
                Some(Guard::Within(operand, window)) => {
                    let (first, mask) = (self.first(operand), self.window_mask(window, operand));
                    tests.push(self.stays_within(operand, &first, &mask));
                }
                Some(Guard::Quotient { signed }) => tests.extend(self.one_quotient(value, signed)),
                Some(Guard::Unclamped { operand, signed }) => {
                    tests.push(self.no_wrap(operand, signed));
                    tests.extend(self.unclamped(value, operand));
                }
            }
        }
        self.out.all_of(tests)
    }

    /// The last lane minus the first.
    pub(super) fn span(&self, value: Value) -> i64 {
        self.shapes[value]
            .linear()
            .map_or(0, |linear| linear.stride)
            * i64::from(self.width - 1)
    }

    /// Whether the span of `value` can be added to the bits of `first` under `mask` with no carry.
    fn stays_within(&mut self, value: Value, first: &Reg, mask: &Reg) -> Reg {
        let span = self.span(value);
        let low = self.out.binary("and", first, mask);
        let room = if span < 0 {
            low
        } else {
            self.out.binary("xor", &low, mask)
        };
        self.out.compare_int("uge", &room, span.abs())
    }

    pub(super) fn no_wrap(&mut self, value: Value, signed: bool) -> Reg {
        let (first, span) = (self.first(value), self.span(value));
        let ty = first.ty.element;
        let lowest = if signed { 1i64 << (ty.bits() - 1) } else { 0 };
        let (predicate, bound) = match (span < 0, signed) {
            (true, true) => ("sge", lowest),
            (true, false) => ("uge", lowest),
            (false, true) => ("sle", lowest.wrapping_sub(1)),
            (false, false) => ("ule", lowest.wrapping_sub(1)),
        };
        self.out
            .compare_int(predicate, &first, bound.wrapping_sub(span))
    }

    fn window_mask(&mut self, window: Window, operand: Value) -> Reg {
        let ty = self.first(operand).ty;
        let lowest_bit = match window {
            Window::Mask(mask) => return ty.int(mask),
            Window::Count(count) => {
                let count = self.first(count);
                let bit = self.out.binary("shl", &ty.int(1), &count);
                self.out.freeze(&bit)
            }
            Window::TrailingOnes(bits) | Window::TrailingZeros(bits) => {
                let bits = self.first(bits);
                let flip = if let Window::TrailingOnes(_) = window {
                    -1
                } else {
                    0
                };
                let bits = self.out.with_int("xor", &bits, flip);
                let negated = self.out.binary("sub", &ty.zero(), &bits);
                self.out.binary("and", &bits, &negated)
            }
        };
        self.out.with_int("sub", &lowest_bit, 1)
    }

    fn one_quotient(&mut self, division: Value, signed: bool) -> Vec<Reg> {
        let inst = &self.function[division];
        let [first, divisor] = [0, 1].map(|index| self.first(inst.args[index]));
        // The same kind of division as the kernel's own, so that one instruction serves both.
        let remainder = if signed { Binary::SRem } else { Binary::URem };
        let remainder = self.divide(remainder, inst, &[first.clone(), divisor.clone()]);
        let room = self.out.binary("sub", &divisor, &remainder);
        let has_room = self.out.compare_int("ugt", &room, self.span(inst.args[0]));
        let mut tests = vec![has_room, self.no_wrap(inst.args[0], signed)];
        if signed {
            let both = self.out.binary("or", &first, &divisor);
            tests.push(self.out.compare_int("sge", &both, 0));
        }
        tests
    }

    /// Whether the minimum or maximum leaves the first and the last lane as they are.
    fn unclamped(&mut self, clamp: Value, operand: Value) -> Vec<Reg> {
        let inst = &self.function[clamp];
        let bound = if inst.args[0] == operand {
            inst.args[1]
        } else {
            inst.args[0]
        };
        let (first, bound) = (self.first(operand), self.first(bound));
        let last = self.out.with_int("add", &first, self.span(operand));
        let is_kept = |end: Reg| {
            let clamped = self.compute(inst, &[end.clone(), bound.clone()]);
            self.out.compare("eq", &clamped, &end)
        };
        [first, last].map(is_kept).to_vec()
    }
}
