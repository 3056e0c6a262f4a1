//! Pointers that move within one array: walks, and copies that overlap.

use super::memory::Slot;
use super::{Generator, Role, Shape};
use crate::kernel::{Block, Expr, Math, Scalar, Stmt};

impl Generator {
    /// A slot, with its number of elements.
    fn array(&mut self, block: &mut Block) -> (Slot, u32) {
        let (element, len) = (self.some_type().scalar, self.pick(&[2, 3, 5, 8, 16, 33]));
        let mut slot = self.initialised_slot(element, len, block);
        if self.chance(15) {
            slot.pointer = slot.pointer.generic();
        }
        (slot, len)
    }

    /// Makes the kernel's output depend on all that the slot holds.
    fn output_all(&mut self, slot: &Slot) -> Stmt {
        let (index, unit) = (self.item(), slot.element.bytes());
        Stmt::Copy {
            to: self.fresh(slot.element, slot.bytes, index),
            from: slot.pointer.clone(),
            count: Expr::number(Scalar::I32, (slot.bytes / unit).into()),
            unit,
            as_struct: false,
        }
    }

    /// A loop that ends when its pointer has left the array, at either end.
    pub(super) fn pointer_walk(&mut self) -> Block {
        use Math::*;
        let mut block = Block::new();
        let (slot, len) = self.array(&mut block);
        let (size, len_signed) = (slot.element.bytes(), i64::from(len));
        let (down, stride) = (self.chance(60), self.pick(&[1, 1, 1, 2, 3]));
        let (last, outside, step) = match down {
            true => (0, -1, -stride),
            false => (len_signed - 1, len_signed, stride),
        };
        let (less, limit) = match self.rng.u32(..100) {
            0..15 if stride == 1 => (Ne, outside),
            0..45 => (ULt, outside),
            _ => (ULe, last),
        };
        let limit = self.member(slot.pointer.clone(), Expr::number(Scalar::I32, limit), size);
        let start = self.slot_index(len);
        let start = self.member(slot.pointer.clone(), start, size);
        let pointer = self.bind(start, Shape::Varying, Role::Temporary, &mut block);
        let inside = match down {
            true => limit.compare(less, pointer.get()),
            false => pointer.get().compare(less, limit),
        };
        let step = self.parameter(Scalar::I32, &[step]);
        let mut step = vec![pointer.set(self.member(pointer.get(), step, size))];
        let mut condition = inside.clone();
        if self.chance(30) {
            let (count, counter) = self.counter(Shape::Varying, &mut block);
            let count = count.apply_number(Mul, 4);
            condition = condition.apply(Both, counter.get().compare(SLt, count));
            step.push(self.increment(counter));
        }
        let writes = self.chance(30);
        let body = self.loop_body(Shape::Varying, |this| {
            vec![this.touch(pointer.get(), slot.element.into(), writes)]
        });
        block.push(Stmt::Loop {
            condition,
            body,
            step,
        });
        if self.chance(30) {
            block.push(self.absorb(inside));
        }
        if writes {
            block.push(self.output_all(&slot));
        }
        block
    }

    pub(super) fn overlapping_copy(&mut self) -> Block {
        let mut block = Block::new();
        let (slot, _) = self.array(&mut block);
        let unit = self.pick(&[1, slot.element.bytes(), slot.element.bytes()]);
        let len = slot.bytes / unit;
        let reach = self.pick(&[1, 1, 2, 3, len / 2]).min(len - 1);
        let mut up_to = |most: u32| match self.chance(60) {
            true => Expr::number(Scalar::I32, most.into()),
            false => self.slot_index(most + 1),
        };
        let (shift, count) = (up_to(reach), up_to(len - reach));
        let mut ends = [
            slot.pointer.clone(),
            self.member(slot.pointer.clone(), shift, unit),
        ];
        self.rng.shuffle(&mut ends);
        let [to, from] = ends;
        block.push(Stmt::Copy {
            to: if self.chance(15) { to.generic() } else { to },
            from,
            count,
            unit,
            as_struct: self.chance(25),
        });
        block.push(self.output_all(&slot));
        block
    }
}
