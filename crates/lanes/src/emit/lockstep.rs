//! Decides a test of ids for a whole chunk, from its first and last lanes.

use super::Emitter;
use super::writer::{Reg, Ty};
use crate::ir::{Op, Type, Value};

impl Emitter<'_> {
    /// The answer of lane 0. It is that of every lane if the conditions added to `agree` hold.
    pub(super) fn common_answer(&mut self, test: Value, agree: &mut Vec<Reg>) -> Reg {
        let inst = &self.function[test];
        if self.shapes[test].is_uniform() {
            return self.first(test);
        }
        let Op::Compare(predicate) = inst.op else {
            let answers: Vec<_> = inst
                .args
                .iter()
                .map(|&arg| self.common_answer(arg, agree))
                .collect();
            return self.compute(inst, &answers);
        };
        let (predicate, ids, bound) = self.lanes_against_bound(predicate, inst);
        let (first, bound, span) = (self.first(ids), self.first(bound), self.span(ids));
        if predicate.is_equality() {
            let (low, high) = if span < 0 {
                (&bound, &first)
            } else {
                (&first, &bound)
            };
            let distance = self.out.binary("sub", high, low);
            agree.push(self.out.compare_int("ugt", &distance, span.abs()));
            return Ty::from(Type::BOOL).int((predicate == crate::ir::Predicate::Ne).into());
        }
        let last = self.out.with_int("add", &first, span);
        let answers = [first, last].map(|end| self.out.compare(predicate, &end, &bound));
        agree.push(self.out.compare("eq", &answers[0], &answers[1]));
        if !self.shapes[ids]
            .linear()
            .is_some_and(|linear| linear.is_aligned(self.width))
        {
            agree.push(self.no_wrap(ids, predicate.is_signed()));
        }
        answers[0].clone()
    }
}
