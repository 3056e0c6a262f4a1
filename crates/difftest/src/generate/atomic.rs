//! Atomic operations whose outcome does not depend on their order.

use super::{Generator, Role, Shape};
use crate::kernel::{Atomic, Block, Expr, Math, OldValue, Scalar, Space, Stmt};

impl Generator {
    pub(super) fn atomic(&mut self) -> Block {
        let ty = self.pick(&[Scalar::I32, Scalar::I32, Scalar::I64]);
        if self.chance(15) {
            let index = self.item();
            let pointer = self.fresh(ty, ty.bytes(), index);
            let mut atomic = self.atomic_on(pointer, ty);
            let old = self.new_var(ty.into(), Shape::Varying, Role::Temporary);
            atomic.old_value = OldValue::Kept(old.index);
            return vec![Stmt::Atomic(atomic), self.absorb(old.get())];
        }
        let index = self.slot_index(7);
        let atomic = Stmt::Atomic(if self.chance(20) {
            self.float_atomic(index)
        } else {
            let pointer = self.fresh(ty, ty.bytes(), index);
            self.atomic_on(pointer, ty)
        });
        vec![if self.chance(40) {
            Stmt::when(self.condition(Shape::Varying), vec![atomic])
        } else {
            atomic
        }]
    }

    /// Small whole numbers into a buffer of zeros, so that no sum is rounded.
    fn float_atomic(&mut self, index: Expr) -> Atomic {
        let (ty, shape) = (self.pick(&[Scalar::F32, Scalar::F64]), self.some_shape());
        let (pointer, op) = (
            self.fresh(ty, ty.bytes(), index),
            self.pick(&[Math::FAdd, Math::FAdd, Math::FMin, Math::FMax]),
        );
        if let Some(buffer) = self.kernel.regions.last_mut().filter(|_| op == Math::FAdd) {
            buffer.contents = 0;
        }
        let value = self.computed_below(4, shape).convert(ty, false);
        Atomic {
            op,
            pointer,
            value,
            by_swapping: false,
            relaxed: self.chance(75),
            old_value: OldValue::Unused,
        }
    }

    pub(super) fn atomic_on(&mut self, pointer: Expr, ty: Scalar) -> Atomic {
        use Math::*;
        let shape = self.some_shape();
        Atomic {
            op: self.pick(&[
                Add, Add, Add, Add, Sub, And, Or, Xor, SMin, SMax, UMin, UMax, Mul,
            ]),
            pointer: if self.chance(20) {
                pointer.generic()
            } else {
                pointer
            },
            value: self.expr(ty.into(), shape, 0),
            by_swapping: self.chance(10),
            relaxed: self.chance(75),
            old_value: match self.chance(45) {
                true => OldValue::Summed(self.region(Space::Global, ty, ty.bytes(), 0)),
                false => OldValue::Unused,
            },
        }
    }
}
