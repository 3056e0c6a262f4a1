//! Tests, as the code runs, whether a gather or scatter happens to be contiguous.
//!
//! That is likely if the index is made from ids alone, though in a way that the shapes cannot
//! follow: with a stride that is known only at run time, or in a loop over an array's dimensions.

use rustc_hash::FxHashSet;

use super::Emitter;
use super::writer::{Reg, long};
use crate::Tactics;
use crate::analysis::shape::Shape;
use crate::ir::{Op, Type, Value};

/// The most values that are looked at for one index.
const LARGEST_INDEX: usize = 200;

impl Emitter<'_> {
    /// The test and the first address, if a test is worth making. It fails unless all lanes are active.
    pub(super) fn happens_to_be_contiguous(
        &mut self,
        address: Value,
        ty: Type,
    ) -> Option<(Reg, Reg)> {
        let inst = &self.function[address];
        let Op::Indexed(indexed) = inst.op else {
            return None;
        };
        let (size, index) = (i64::from(ty.bytes()), inst.args[1]);
        let is_plausible = indexed.lane_stride == 0
            && (1..=size).contains(&indexed.scale)
            && size % indexed.scale == 0
            && self.function[index].ty.bits() >= 32
            && self.is_made_from_ids(index);
        if !is_plausible || !self.plan.uses(Tactics::STRAIGHT_GATHERS) {
            return None;
        }
        let (indices, step) = (self.vector(index), size / indexed.scale);
        let first = self.out.extract(&indices, &long(0));
        let expected = self.out.splat(&first, self.width);
        let expected = self.out.binary("add", &expected, &indices.ty.ramp(step));
        let matches = self.out.compare("eq", &indices, &expected);
        let matches = self.widen_bool(&matches);
        let matches = self.active_and(&matches);
        let last = self
            .out
            .with_int("add", &first, step * i64::from(self.width - 1));
        let no_wrap = self
            .out
            .compare(if indexed.signed { "slt" } else { "ult" }, &first, &last);
        let all = self.all(&matches);
        let base = self.first(inst.args[0]);
        let start = self.indexed(indexed, &base, &first, &long(0));
        Some((self.out.binary("and", &all, &no_wrap), start))
    }

    fn is_made_from_ids(&self, index: Value) -> bool {
        let (mut work, mut seen) = (vec![index], FxHashSet::default());
        while let Some(value) = work.pop() {
            let inst = &self.function[value];
            if self.shapes[value] != Shape::Varying || !seen.insert(value) {
                continue;
            }
            let is_arithmetic = inst.op.is_pure() || matches!(inst.op, Op::Phi(_));
            if !is_arithmetic || inst.ty.is_float() || seen.len() > LARGEST_INDEX {
                return false;
            }
            work.extend(&inst.args);
        }
        true
    }
}
