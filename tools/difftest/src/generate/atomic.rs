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

    /// Updates of one kind that end a kernel, so that a thread may add them up first. Now and then
    /// the item reads back what only it has updated, which rules that out.
    pub(super) fn closing_atomics(&mut self) -> Block {
        let (ty, reads_back) = (self.pick(&[Scalar::I32, Scalar::I64]), self.chance(15));
        let index = match reads_back {
            true => self.item(),
            // Bins far apart compete for one place in a small table.
            false => self
                .slot_index(7)
                .apply_number(Math::Mul, self.pick(&[1, 1, 512])),
        };
        let pointer = self.fresh(ty, ty.bytes(), index);
        let first = Atomic {
            by_swapping: false,
            old_value: OldValue::Unused,
            ..self.atomic_on(pointer.clone(), ty)
        };
        let mut block = vec![Stmt::Atomic(first.clone())];
        if self.chance(40) {
            let value = self.computed_below(9, Shape::Varying).convert(ty, false);
            let second = Stmt::Atomic(Atomic { value, ..first });
            block.push(Stmt::when(self.condition(Shape::Varying), vec![second]));
        }
        if reads_back {
            block.push(self.output(pointer.load(ty, ty.bytes())));
        }
        block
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
            by_swapping: self.chance(30),
            relaxed: self.chance(75),
            old_value: match self.chance(45) {
                true => OldValue::Summed(self.region(Space::Global, ty, ty.bytes(), 0)),
                false => OldValue::Unused,
            },
        }
    }
}
