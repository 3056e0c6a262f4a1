//! Masks: which lanes are active, and varying booleans in general.
//!
//! Without mask registers a mask has whole lanes of ones or zeros, as comparisons give them and as
//! blends take them, so that nothing is packed or unpacked between the two.

use super::Emitter;
use super::writer::Reg;
use crate::ir::{Cast, Type};

#[derive(Clone)]
pub enum Mask {
    Full,
    Partial(Reg),
}

impl Emitter<'_> {
    /// Turns a vector of single bits into a mask, and leaves anything else as it is.
    pub(super) fn widen_bool(&mut self, value: &Reg) -> Reg {
        if value.ty.element == Type::BOOL && value.ty.lanes.is_some() {
            return self.out.cast(Cast::SExt, value, self.mask_element);
        }
        value.clone()
    }

    /// The vector of single bits that LLVM's instructions take.
    pub(super) fn narrow_mask(&mut self, mask: &Reg) -> Reg {
        if mask.ty.element == Type::BOOL {
            mask.clone()
        } else {
            self.out.compare_int("slt", mask, 0)
        }
    }

    pub(super) fn mask_register(&self, mask: &Mask) -> Reg {
        match mask {
            Mask::Full => self.vector_type(Type::BOOL).int(-1),
            Mask::Partial(mask) => mask.clone(),
        }
    }

    pub(super) fn active_lanes(&mut self) -> Reg {
        let mask = self.mask_register(&self.place.mask);
        self.narrow_mask(&mask)
    }

    /// The active lanes for which `condition` holds.
    pub(super) fn active_and(&mut self, condition: &Reg) -> Reg {
        match &self.place.mask {
            Mask::Full => condition.clone(),
            Mask::Partial(mask) => self.out.binary("and", mask, condition),
        }
    }

    pub(super) fn blend(&mut self, mask: &Reg, chosen: &Reg, otherwise: &Reg) -> Reg {
        let lanes = self.narrow_mask(mask);
        self.out.select(&lanes, chosen, otherwise)
    }

    /// `value` in the active lanes, and `filler` in the others.
    pub(super) fn where_active(&mut self, value: &Reg, filler: &Reg) -> Reg {
        match self.place.mask.clone() {
            Mask::Full => value.clone(),
            Mask::Partial(mask) => self.blend(&mask, value, filler),
        }
    }

    /// An integer with one bit for each lane.
    pub(super) fn bits(&mut self, mask: &Reg) -> Reg {
        let lanes = self.narrow_mask(mask);
        self.out.bitcast(&lanes, Type::Int(mask.ty.count()))
    }

    pub(super) fn active_bits(&mut self) -> Reg {
        let bits = self.bits(&self.mask_register(&self.place.mask));
        self.out.cast(Cast::ZExt, &bits, Type::I64)
    }

    /// Folds a mask down to one register before it leaves the vector unit.
    fn folded_bits(&mut self, opcode: &str, mask: &Reg) -> Reg {
        if mask.ty.count() * mask.ty.element.bits() <= self.machine.vector_bits {
            return self.bits(mask);
        }
        let [low, high] = self.out.halves(mask);
        let folded = self.out.binary(opcode, &low, &high);
        self.folded_bits(opcode, &folded)
    }

    pub(super) fn any(&mut self, mask: &Reg) -> Reg {
        let bits = self.folded_bits("or", mask);
        self.out.compare_int("ne", &bits, 0)
    }

    pub(super) fn all(&mut self, mask: &Reg) -> Reg {
        let bits = self.folded_bits("and", mask);
        self.out.compare_int("eq", &bits, -1)
    }

    /// A test of whether every lane is active, unless that is known.
    pub(super) fn all_active(&mut self) -> Option<Reg> {
        match self.place.mask.clone() {
            Mask::Full => None,
            Mask::Partial(mask) => Some(self.all(&mask)),
        }
    }

    /// The mask of the lanes whose index is in relation `predicate` to the 64-bit `count`, which is
    /// at most the width.
    pub(super) fn compare_lane_index(&mut self, predicate: &str, count: &Reg) -> Reg {
        let ty = self.lanes_of(Type::Int(self.mask_element.bits().max(32)));
        let count = self.out.cast(Cast::Trunc, count, ty.element);
        let count = self.out.splat(&count, self.width);
        let lanes = self.out.compare(predicate, &ty.ramp(1), &count);
        self.widen_bool(&lanes)
    }
}
