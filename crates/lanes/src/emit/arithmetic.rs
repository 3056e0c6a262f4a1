//! Pure instructions, on scalars and on vectors.

use super::Emitter;
use super::writer::{Reg, list, long};
use crate::ir::{Binary, Cast, FloatOp, Indexed, Inst, Op, Predicate, Type, Value};

impl Emitter<'_> {
    /// Applies a pure instruction to scalars, or to vectors whose booleans are single bits.
    pub(super) fn compute(&mut self, inst: &Inst, operands: &[Reg]) -> Reg {
        let first = &operands[0];
        let ty = operands[operands.len() - 1].ty.of(inst.ty);
        match &inst.op {
            Op::Binary(binary, _) if binary.divides() => self.divide(*binary, inst, operands),
            Op::Binary(binary, _) => {
                let result = self.out.binary(binary, first, &operands[1]);
                let count = self.function.constant(inst.args[1]);
                let in_range = count.is_some_and(|n| (0..inst.ty.bits().into()).contains(&n));
                if binary.shifts() && !in_range {
                    self.out.freeze(&result)
                } else {
                    result
                }
            }
            Op::Compare(predicate) => self.out.compare(predicate, first, &operands[1]),
            Op::Float(FloatOp::Neg, flags) => self.out.op(ty, format_args!("fneg{flags} {first}")),
            Op::Float(arithmetic, modifiers) => self.out.op(
                ty,
                format_args!("{arithmetic}{modifiers} {first}, {}", operands[1].name),
            ),
            Op::Cast(cast) => {
                let result = self.out.cast(*cast, first, inst.ty);
                let may_be_poison = matches!(cast, Cast::FpToSi | Cast::FpToUi);
                if may_be_poison {
                    self.out.freeze(&result)
                } else {
                    result
                }
            }
            Op::Select => self.out.select(first, &operands[1], &operands[2]),
            Op::Intrinsic(intrinsic) => {
                let immediate = intrinsic.immediate.iter().map(|text| format!(", {text}"));
                let args = list(operands) + &immediate.collect::<String>();
                let (flags, name) = (&intrinsic.flags, intrinsic.name);
                self.out
                    .op(ty, format_args!("call{flags} {ty} @llvm.{name}({args})"))
            }
            Op::PtrAdd => self.out.offset(first, &operands[1]),
            Op::Indexed(indexed) => self.indexed(*indexed, first, &operands[1], &long(0)),
            // Nothing that we emit is poison.
            Op::Freeze => first.clone(),
            other => unreachable!("{other:?} is not computed from operands"),
        }
    }

    /// The address of one lane, or of all if `index` and `lane` are vectors.
    pub(super) fn indexed(&mut self, indexed: Indexed, base: &Reg, index: &Reg, lane: &Reg) -> Reg {
        let extend = if indexed.signed {
            Cast::SExt
        } else {
            Cast::ZExt
        };
        let index = self.out.cast(extend, index, Type::I64);
        let address = self.out.element(base, &index, indexed.scale);
        match indexed.lane_stride {
            0 => address,
            stride => self.out.element(&address, lane, stride),
        }
    }

    /// All lanes of a pure instruction that is not exactly linear.
    pub(super) fn compute_vector(&mut self, value: Value) -> Reg {
        let inst = &self.function[value];
        let special = match inst.op {
            Op::Binary(binary, _) if binary.divides() => self.divide_by_guard(value, binary),
            Op::Binary(Binary::And | Binary::Or | Binary::Xor, _) | Op::Freeze => {
                // Masks pass through these as they are.
                let operands: Vec<_> = inst.args.iter().map(|&arg| self.vector(arg)).collect();
                Some(self.compute(inst, &operands))
            }
            Op::Select => Some(self.select(inst)),
            Op::Compare(predicate) => self.compare_ids(predicate, inst),
            Op::Indexed(indexed) => {
                let (base, index) = (self.first(inst.args[0]), self.vector(inst.args[1]));
                Some(self.indexed(indexed, &base, &index, &self.lanes_of(Type::I64).ramp(1)))
            }
            _ => None,
        };
        special.unwrap_or_else(|| {
            let operands: Vec<_> = inst
                .args
                .iter()
                .map(|&arg| self.plain_vector(arg))
                .collect();
            let result = self.compute(inst, &operands);
            self.widen_bool(&result)
        })
    }

    /// All lanes of a value, with booleans as single bits.
    pub(super) fn plain_vector(&mut self, value: Value) -> Reg {
        let vector = self.vector(value);
        if self.function[value].ty == Type::BOOL {
            self.narrow_mask(&vector)
        } else {
            vector
        }
    }

    fn select(&mut self, inst: &Inst) -> Reg {
        let [chosen, otherwise] = [1, 2].map(|index| self.vector(inst.args[index]));
        if self.shapes[inst.args[0]].is_uniform() {
            let condition = self.first(inst.args[0]);
            return self.out.select(&condition, &chosen, &otherwise);
        }
        let mask = self.vector(inst.args[0]);
        let constant = |index: usize| self.function.constant(inst.args[index]);
        match (inst.ty, constant(1), constant(2)) {
            (Type::BOOL, _, Some(0)) => self.out.binary("and", &mask, &chosen),
            (Type::BOOL, Some(-1), _) => self.out.binary("or", &mask, &otherwise),
            _ => self.blend(&mask, &chosen, &otherwise),
        }
    }

    /// A comparison, turned so that a uniform operand comes last.
    pub(super) fn lanes_against_bound(
        &self,
        predicate: Predicate,
        inst: &Inst,
    ) -> (Predicate, Value, Value) {
        match self.shapes[inst.args[0]].is_uniform() {
            true => (predicate.swapped(), inst.args[1], inst.args[0]),
            false => (predicate, inst.args[0], inst.args[1]),
        }
    }

    /// Compares consecutive 64-bit ids with a bound by counting the lanes below it, which needs
    /// one scalar subtraction where the vector comparison needs twice the registers.
    fn compare_ids(&mut self, predicate: Predicate, inst: &Inst) -> Option<Reg> {
        let (predicate, ids, bound) = self.lanes_against_bound(predicate, inst);
        let linear = self.shapes[ids].exact()?;
        let is_aligned = linear.stride == 1 && linear.is_aligned(self.width);
        if !is_aligned || !self.shapes[bound].is_uniform() || self.function[ids].ty != Type::I64 {
            return None;
        }
        let (first, bound, width) = (self.first(ids), self.first(bound), long(self.width.into()));
        let distance = self.out.binary("sub", &bound, &first);
        let distance = self.out.intrinsic(Type::I64, "umin", &[&distance, &width]);
        if predicate.is_equality() {
            return Some(self.compare_lane_index(&predicate.to_string(), &distance));
        }
        let is_past = self.out.compare(
            if predicate.is_signed() { "slt" } else { "ult" },
            &bound,
            &first,
        );
        let distance = self.out.select(&is_past, &long(-1), &distance);
        let relation = match (predicate.is_less(), predicate.changes_at_bound()) {
            (true, true) => "slt",
            (true, false) => "sle",
            (false, true) => "sge",
            (false, false) => "sgt",
        };
        Some(self.compare_lane_index(relation, &distance))
    }
}
