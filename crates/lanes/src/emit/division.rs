//! Integer division that never traps, and that uses the vector unit although it has no divider.

use super::Emitter;
use super::writer::Reg;
use crate::ir::{Binary, Cast, Inst, Type, Value};

impl Emitter<'_> {
    pub(super) fn divide(&mut self, binary: Binary, inst: &Inst, operands: &[Reg]) -> Reg {
        let (dividend, divisor) = (&operands[0], &operands[1]);
        match self.function.constant(inst.args[1]) {
            Some(constant) if constant != 0 && constant != -1 => {
                self.out.binary(binary, dividend, divisor)
            }
            _ if dividend.ty.lanes.is_none() => self.divide_safely(binary, dividend, divisor),
            _ if inst.ty.bits() <= 32 => self.divide_as_floats(binary, dividend, divisor),
            _ => self.divide_wide(binary, dividend, divisor),
        }
    }

    /// `id / n` and `id % n` need one scalar division in most chunks.
    pub(super) fn divide_by_guard(&mut self, value: Value, binary: Binary) -> Option<Reg> {
        let inst = &self.function[value];
        if !self.shapes[value].is_guarded() || self.function.constant(inst.args[1]).is_some() {
            return None;
        }
        let holds = self.guard(value, false);
        let divide = |this: &mut Self| {
            let operands = [0, 1].map(|index| this.vector(inst.args[index]));
            vec![this.divide(binary, inst, &operands)]
        };
        self.choose(holds, |this| vec![this.spread(value)], divide)
            .pop()
    }

    pub(super) fn divide_safely(&mut self, binary: Binary, dividend: &Reg, divisor: &Reg) -> Reg {
        let ty = divisor.ty;
        if !binary.is_signed() {
            let divisor = self.out.intrinsic(ty, "umax", &[divisor, &ty.int(1)]);
            return self.out.binary(binary, dividend, &divisor);
        }
        // Dividing by 1 instead of 0 or -1 leaves only the sign of the quotient to mend.
        let shifted = self.out.with_int("add", divisor, 1);
        let is_unsafe = self.out.compare_int("ule", &shifted, 1);
        let safe = self.out.select(&is_unsafe, &ty.int(1), divisor);
        if binary == Binary::SRem {
            return self.out.binary(binary, dividend, &safe);
        }
        let negated = self.out.binary("sub", &ty.zero(), dividend);
        let dividend = self.out.select(&is_unsafe, &negated, dividend);
        self.out.binary(binary, &dividend, &safe)
    }

    /// A correctly rounded quotient truncates to the exact one while the significand has room.
    fn divide_as_floats(&mut self, binary: Binary, dividend: &Reg, divisor: &Reg) -> Reg {
        let element = dividend.ty.element;
        let float = if element.bits() <= 16 {
            Type::Float
        } else {
            Type::Double
        };
        let (to, from) = match binary.is_signed() {
            true => (Cast::SiToFp, Cast::FpToSi),
            false => (Cast::UiToFp, Cast::FpToUi),
        };
        let [top, bottom] = [dividend, divisor].map(|value| self.out.cast(to, value, float));
        let quotient = self.out.binary("fdiv", &top, &bottom);
        let quotient = self.out.cast(from, &quotient, element);
        let quotient = self.out.freeze(&quotient);
        if matches!(binary, Binary::UDiv | Binary::SDiv) {
            return quotient;
        }
        let whole = self.out.binary("mul", &quotient, divisor);
        self.out.binary("sub", dividend, &whole)
    }

    /// Most 64-bit divisions are of small indices.
    fn divide_wide(&mut self, binary: Binary, dividend: &Reg, divisor: &Reg) -> Reg {
        let both = self.out.binary("or", dividend, divisor);
        let high = self.out.with_int("lshr", &both, 31);
        let is_small = self.out.compare_int("eq", &high, 0);
        let is_small = self.widen_bool(&is_small);
        let all_small = self.all(&is_small);
        let narrow = |this: &mut Self| {
            let quotient_only = matches!(binary, Binary::UDiv | Binary::SDiv);
            let signed = if quotient_only {
                Binary::SDiv
            } else {
                Binary::SRem
            };
            let [a, b] = [dividend, divisor].map(|v| this.out.cast(Cast::Trunc, v, Type::I32));
            let result = this.divide_as_floats(signed, &a, &b);
            vec![this.out.cast(Cast::ZExt, &result, dividend.ty.element)]
        };
        let one_by_one = |this: &mut Self| {
            let arrays = [(0, dividend), (1, divisor)].map(|(n, vector)| this.spill(n, vector));
            this.loop_over_lanes(&[dividend.ty.element], |this, lane| {
                let [a, b] = arrays
                    .each_ref()
                    .map(|array| this.spilled_lane(array, lane));
                vec![this.divide_safely(binary, &a, &b)]
            })
        };
        self.choose(Some(all_small), narrow, one_by_one).remove(0)
    }
}
