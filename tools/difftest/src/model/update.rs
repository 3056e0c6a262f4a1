//! Statements that write memory, for one work-item.

use super::memory::Write;
use super::{Machine, Refusal, Undefined, math};
use crate::kernel::{Atomic, Expr, Math, OldValue, Scalar};
use smallvec::smallvec;

impl Machine<'_> {
    pub(super) fn store(
        &mut self,
        pointer: &Expr,
        value: &Expr,
        align: u32,
        item: usize,
    ) -> Result<(), Refusal> {
        let (mut at, scalar) = (self.scalar(pointer, item)?, value.ty.scalar);
        self.memory.check_alignment(at, align)?;
        for bits in self.eval(value, item)? {
            // Under fast-math the kernel tests for NaN itself, which the model does not follow.
            if scalar.is_nan(bits) && self.kernel.fast_math.is_none() {
                let expr = Some(std::ptr::from_ref(value).addr());
                return Err(Refusal {
                    expr,
                    ..Undefined::NanBits.into()
                });
            }
            self.memory
                .write(self.actor(item), Write::Plain, at, scalar.bytes(), bits)?;
            at += u64::from(scalar.bytes());
        }
        Ok(())
    }

    pub(super) fn copy(
        &mut self,
        to: &Expr,
        from: &Expr,
        count: &Expr,
        unit: u32,
        item: usize,
    ) -> Result<(), Refusal> {
        let (to, from) = (self.scalar(to, item)?, self.scalar(from, item)?);
        let bytes = self.scalar(count, item)?.saturating_mul(unit.into());
        if bytes > 1024 {
            return Err(Undefined::Address.into());
        }
        let actor = self.actor(item);
        let offsets = (0..bytes).step_by(unit as usize);
        let read = offsets
            .clone()
            .map(|offset| self.memory.read(actor, from + offset, unit));
        for (offset, bits) in offsets.zip(read.collect::<Result<Vec<_>, _>>()?) {
            self.memory
                .write(actor, Write::Plain, to + offset, unit, bits)?;
        }
        Ok(())
    }

    pub(super) fn atomic(&mut self, atomic: &Atomic, item: usize) -> Result<(), Refusal> {
        let ty = atomic.value.ty.scalar;
        let (at, operand) = (
            self.scalar(&atomic.pointer, item)?,
            self.scalar(&atomic.value, item)?,
        );
        if let OldValue::Kept(var) = atomic.old_value {
            self.vars[item][var] = smallvec![self.memory.read(self.actor(item), at, ty.bytes())?];
        }
        let change = self.modify(atomic.op, ty, at, operand, item)?;
        match &atomic.old_value {
            OldValue::Summed(sum) => self.add_change(sum, ty, change, item),
            _ => Ok(()),
        }
    }

    pub(super) fn add_change(
        &mut self,
        sum: &Expr,
        ty: Scalar,
        (old, new): (u64, u64),
        item: usize,
    ) -> Result<(), Refusal> {
        let at = self.scalar(sum, item)?;
        let change = new.wrapping_mul(new).wrapping_sub(old.wrapping_mul(old));
        self.modify(Math::Add, ty, at, change, item)?;
        Ok(())
    }

    /// Gives the old and the new value.
    pub(super) fn modify(
        &mut self,
        op: Math,
        ty: Scalar,
        at: u64,
        operand: u64,
        item: usize,
    ) -> Result<(u64, u64), Undefined> {
        let actor = self.actor(item);
        let old = self.memory.peek(actor, at, ty.bytes())?;
        if op == Math::FAdd && !(math::sums_exactly(ty, old) && math::sums_exactly(ty, operand)) {
            return Err(Undefined::Operand);
        }
        let new = math::apply(op, ty, ty, [old, operand, 0])?;
        self.memory.write(
            actor,
            Write::Atomic(op, ty.bytes() as u8),
            at,
            ty.bytes(),
            new,
        )?;
        Ok((old, new))
    }
}
