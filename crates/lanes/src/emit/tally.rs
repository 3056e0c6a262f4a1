//! The table in which a thread adds up its [deferred](crate::analysis::deferral) atomic updates.
//!
//! An entry is an address, null while it is free, and the total for that address. An address has one
//! place in the table; when it finds another there, that one's update is made at once.

use super::Emitter;
use super::writer::{Label, Reg, Ty, long};
use crate::analysis::deferral::Deferred;
use crate::analysis::storage::Home;
use crate::ir::{Cast, Op, Type};

const ENTRY_BYTES: i64 = 16;
const TOTAL_OFFSET: i64 = 8;
/// For counters that all items share, and for bins that each item picks.
const FEW_ENTRIES: i64 = 16;
const MANY_ENTRIES: i64 = 1024;

#[derive(Clone)]
pub struct Tally {
    kind: Deferred,
    table: Reg,
    entries: i64,
}

impl Emitter<'_> {
    /// Starts an empty table, if the kernel has updates to defer.
    pub(super) fn open_tally(&mut self) {
        let function = self.function;
        let Some(kind) = self.plan.deferred else {
            return;
        };
        let is_fixed = |value| {
            let Op::AtomicRmw(..) = function[value].op else {
                return true;
            };
            let address = function[value].args[0];
            self.roots.is_scratch(function, address)
                || self.plan.storage.homes[address] == Home::Launch
        };
        let entries = match function.placed().all(is_fixed) {
            true => FEW_ENTRIES,
            false => MANY_ENTRIES,
        };
        let bytes = entries * ENTRY_BYTES;
        let table = self.out.bytes(bytes as u64);
        self.out.line(format_args!(
            "call void @llvm.memset({table}, i8 0, i64 {bytes}, i1 false)"
        ));
        self.tally = Some(Tally {
            kind,
            table,
            entries,
        });
    }

    /// Notes an update of `address`.
    pub(super) fn add_to_tally(&mut self, tally: &Tally, address: &Reg, operand: &Reg) {
        let Deferred { update, ty, .. } = tally.kind;
        let bits = self.out.cast(Cast::PtrToInt, address, Type::I64);
        let index = self.out.with_int("lshr", &bits, ty.bytes().ilog2().into());
        let index = self.out.with_int("and", &index, tally.entries - 1);
        let entry = self.out.element(&tally.table, &index, ENTRY_BYTES);
        let total = self.out.offset_by(&entry, TOTAL_OFFSET);
        let holder = self.out.load(Type::Ptr, &entry);
        let is_there = self.out.compare("eq", &holder, address);
        let join = |this: &mut Self| {
            let earlier = this.out.load(ty, &total);
            let joined = update
                .operator()
                .map(|op| this.apply(op, &earlier, operand));
            Vec::from_iter(joined)
        };
        let replace = |this: &mut Self| {
            let freed = this.out.label();
            this.settle(tally, &entry, freed);
            this.out.store(address, &entry);
            vec![operand.clone()]
        };
        let new = self.choose(Some(is_there), join, replace);
        self.out.store(&new[0], &total);
    }

    /// Makes all updates that are still in the table.
    pub(super) fn close_tally(&mut self) {
        let Some(tally) = self.tally.take() else {
            return;
        };
        let (counter, settled) = (self.out.variable_with(&long(0)), self.out.label());
        let header = self.out.start_loop();
        let index = self.out.get(&counter);
        let entry = self.out.element(&tally.table, &index, ENTRY_BYTES);
        self.settle(&tally, &entry, settled);
        let has_more = self.advance(&counter, 1, &long(tally.entries));
        self.out.jump_if(&has_more, header);
    }

    /// Makes the update of one entry, unless it is free, and goes on at `next`.
    fn settle(&mut self, tally: &Tally, entry: &Reg, next: Label) {
        let address = self.out.load(Type::Ptr, entry);
        let is_free = self
            .out
            .compare("eq", &address, &Ty::from(Type::Ptr).zero());
        self.out.jump_if(&is_free, next);
        let total = self.out.offset_by(entry, TOTAL_OFFSET);
        let total = self.out.load(tally.kind.ty, &total);
        self.atomic_update(tally.kind.update, &address, &total, tally.kind.ordering);
        self.out.jump(next);
        self.out.start(next);
    }
}
