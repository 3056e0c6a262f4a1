//! Locks, and waits for an earlier group.

use super::flow::Loops;
use super::memory::Write;
use super::{Items, Machine, Refusal, Undefined};
use crate::kernel::{Expr, Lock, Locked, Math, Scalar};
use smallvec::smallvec;

impl Machine<'_> {
    /// The update counts as atomic, since the record holds its own lock. The blocks get no order
    /// from the lock, so they have to be free of races without it.
    pub(super) fn locked(
        &mut self,
        locked: &Locked,
        items: &Items,
        loops: &mut Loops,
    ) -> Result<(), Refusal> {
        let (ty, tickets) = (locked.value.ty.scalar, locked.form == Lock::Ticket);
        let mut changes = Vec::new();
        for &item in items {
            let at = self.scalar(&locked.record, item)?;
            let value = self.scalar(&locked.value, item)?;
            let [first, second] = [at, at + 4]
                .map(|at| self.modify(Math::Add, Scalar::I32, at, tickets.into(), item));
            if first? != second? || !(tickets || first?.0 == 0) {
                return Err(Undefined::Deadlock.into());
            }
            let number = at + u64::from(Locked::NUMBER_OFFSET);
            changes.push(self.modify(locked.op, ty, number, value, item)?);
        }
        for block in [&locked.inside, &locked.after] {
            if self.block(block, items.clone(), loops)? != *items {
                return Err(Undefined::Deadlock.into());
            }
        }
        (items.iter().zip(changes))
            .try_for_each(|(&item, change)| self.add_change(&locked.sum, ty, change, item))
    }

    pub(super) fn publish(
        &mut self,
        record: &Expr,
        value: &Expr,
        item: usize,
    ) -> Result<(), Refusal> {
        let (at, value) = (self.scalar(record, item)?, self.scalar(value, item)?);
        let actor = self.actor(item);
        if self.memory.read(actor, at, 4)? != 0 {
            return Err(Undefined::Race.into());
        }
        let both = (value << 32) | value | 1;
        Ok(self.memory.write(actor, Write::Published, at, 8, both)?)
    }

    pub(super) fn wait(&mut self, var: usize, record: &Expr, item: usize) -> Result<(), Refusal> {
        let at = self.scalar(record, item)?;
        let both = self.memory.read_published(self.actor(item), at)?;
        self.vars[item][var] = smallvec![Scalar::I32.wrap(both.wrapping_add(both >> 32))];
        Ok(())
    }
}
