//! Masks: which lanes are active, and varying booleans in general.
//!
//! Without mask registers a mask has whole lanes of ones or zeros, as comparisons give them and as
//! blends take them, so that nothing is packed or unpacked between the two.

use std::ops::{Deref, DerefMut};

use super::writer::{Reg, Ty, Variable, Writer, long};
use crate::ir::{Cast, Type};

/// A writer for a chunk, some of whose lanes may be inactive.
pub struct Lanes {
    writer: Writer,
    pub width: u32,
    /// The type of a mask, in which true is all ones.
    pub mask_type: Ty,
    register_bits: u32,
    /// The active lanes, unless all are known to be.
    pub mask: Option<Reg>,
}

impl Deref for Lanes {
    type Target = Writer;

    fn deref(&self) -> &Writer {
        &self.writer
    }
}

impl DerefMut for Lanes {
    fn deref_mut(&mut self) -> &mut Writer {
        &mut self.writer
    }
}

impl Lanes {
    pub fn new(mask_type: Ty, register_bits: u32) -> Lanes {
        Lanes {
            writer: Writer::default(),
            width: mask_type.count(),
            mask_type,
            register_bits,
            mask: None,
        }
    }

    pub fn is_full(&self) -> bool {
        self.mask.is_none()
    }

    pub fn broadcast(&mut self, scalar: &Reg) -> Reg {
        self.writer.splat(scalar, self.width)
    }

    /// Holds the lanes that run a node of the region.
    pub fn mask_variable(&mut self, node: usize) -> Variable {
        self.writer.variable("mask", node, self.mask_type)
    }

    /// Turns a vector of single bits into a mask, and leaves anything else as it is.
    pub fn widen_bool(&mut self, value: &Reg) -> Reg {
        if value.ty.element == Type::BOOL && value.ty.lanes.is_some() {
            return self.writer.cast(Cast::SExt, value, self.mask_type.element);
        }
        value.clone()
    }

    /// The vector of single bits that LLVM's instructions take.
    pub fn narrow_mask(&mut self, mask: &Reg) -> Reg {
        match mask.ty.element {
            Type::BOOL => mask.clone(),
            _ => self.compare_int("slt", mask, 0),
        }
    }

    pub fn active_mask(&self) -> Reg {
        self.mask.clone().unwrap_or_else(|| self.mask_type.int(-1))
    }

    pub fn active_lanes(&mut self) -> Reg {
        self.narrow_mask(&self.active_mask())
    }

    /// The active lanes for which `condition` holds.
    pub fn active_and(&mut self, condition: &Reg) -> Reg {
        match &self.mask {
            None => condition.clone(),
            Some(mask) => self.writer.binary("and", mask, condition),
        }
    }

    pub fn blend(&mut self, mask: &Reg, chosen: &Reg, otherwise: &Reg) -> Reg {
        let lanes = self.narrow_mask(mask);
        self.select(&lanes, chosen, otherwise)
    }

    /// `value` in the active lanes, and `filler` in the others.
    pub fn where_active(&mut self, value: &Reg, filler: &Reg) -> Reg {
        match self.mask.clone() {
            None => value.clone(),
            Some(mask) => self.blend(&mask, value, filler),
        }
    }

    /// An integer with one bit for each lane.
    fn packed(&mut self, mask: &Reg) -> Reg {
        let (lanes, ty) = (self.narrow_mask(mask), Type::Int(mask.ty.count()));
        self.op(ty, format_args!("bitcast {lanes} to {ty}"))
    }

    /// The same in 64 bits.
    pub fn bits(&mut self, mask: &Reg) -> Reg {
        let packed = self.packed(mask);
        self.cast(Cast::ZExt, &packed, Type::I64)
    }

    pub fn active_bits(&mut self) -> Reg {
        self.bits(&self.active_mask())
    }

    pub fn first_active_lane(&mut self) -> Reg {
        let bits = self.active_bits();
        self.trailing_zeros(&bits)
    }

    pub fn last_active_lane(&mut self) -> Reg {
        let bits = self.active_bits();
        let above = self.intrinsic(Type::I64, "ctlz", &[&bits, &"i1 true"]);
        self.binary("sub", &long(63), &above)
    }

    /// Folds a mask down to one register before it leaves the vector unit.
    fn folded(&mut self, opcode: &str, mask: &Reg) -> Reg {
        if mask.ty.count() * mask.ty.element.bits() <= self.register_bits {
            return self.packed(mask);
        }
        let [low, high] = self.halves(mask);
        let folded = self.binary(opcode, &low, &high);
        self.folded(opcode, &folded)
    }

    pub fn any(&mut self, mask: &Reg) -> Reg {
        let bits = self.folded("or", mask);
        self.compare_int("ne", &bits, 0)
    }

    pub fn all(&mut self, mask: &Reg) -> Reg {
        let bits = self.folded("and", mask);
        self.compare_int("eq", &bits, -1)
    }

    /// A test of whether every lane is active, unless that is known.
    pub fn all_active(&mut self) -> Option<Reg> {
        self.mask.clone().map(|mask| self.all(&mask))
    }

    /// The mask of the lanes whose index is in relation `predicate` to the 64-bit `count`, which is
    /// at most the width.
    pub fn compare_lane_index(&mut self, predicate: &str, count: &Reg) -> Reg {
        let element = Type::Int(self.mask_type.element.bits().max(32));
        let count = self.cast(Cast::Trunc, count, element);
        let count = self.broadcast(&count);
        let lanes = self.compare(predicate, &count.ty.ramp(1), &count);
        self.widen_bool(&lanes)
    }
}
