//! The table in which a thread adds up its [deferred](crate::analysis::deferral) atomic updates.
//!
//! An entry is an address, null while it is free, and the total for that address. An address has one
//! place in the table; when it finds another there, that one's update is made at once.

use crate::analysis::deferral::Deferred;
use crate::analysis::storage::Home;
use crate::emit::branches::Emit;
use crate::emit::masks::Lanes;
use crate::emit::reductions::apply;
use crate::emit::values::Values;
use crate::emit::writer::{Reg, Writer, long};
use crate::ir::{Cast, Combiner, Op, Type};

const ENTRY_BYTES: i64 = 16;
const TOTAL_OFFSET: u64 = 8;
/// For counters that all items share, and for bins that each item picks.
const FEW_ENTRIES: i64 = 16;
const MANY_ENTRIES: i64 = 1024;

pub struct Tally {
    kind: Deferred,
    operator: Combiner,
    table: Reg,
    entries: i64,
}

impl Tally {
    /// Starts an empty table, if the plan defers updates.
    pub fn open(v: &mut Values) -> Option<Tally> {
        let (function, plan, kind) = (v.function, v.plan, v.plan.deferred?);
        let updates =
            (function.placed()).filter(|&it| matches!(function[it].op, Op::AtomicRmw(..)));
        let are_fixed = updates
            .map(|update| function[update].args[0])
            .all(|address| {
                plan.roots.is_scratch(function, address)
                    || plan.storage.homes[address] == Home::Launch
            });
        let entries = if are_fixed { FEW_ENTRIES } else { MANY_ENTRIES };
        let (operator, bytes) = (kind.update.operator()?, entries * ENTRY_BYTES);
        let table = v.out.bytes(bytes as u64);
        v.out
            .effect("memset", &[&table, &"i8 0", &long(bytes), &"i1 false"]);
        v.counts.defers_atomics = true;
        Some(Tally {
            kind,
            operator,
            table,
            entries,
        })
    }

    /// Notes an update of `address`.
    pub fn add(&self, out: &mut Lanes, address: &Reg, operand: &Reg) {
        let bits = out.cast(Cast::PtrToInt, address, Type::I64);
        let index = out.with_int("lshr", &bits, self.kind.ty.bytes().ilog2().into());
        let index = out.with_int("and", &index, self.entries - 1);
        let entry = out.element(&self.table, &index, ENTRY_BYTES);
        let total = out.variable_at(&entry, TOTAL_OFFSET, self.kind.ty);
        let holder = out.load(Type::Ptr, &entry);
        let is_there = out.compare("eq", &holder, address);
        let join = |out: &mut Lanes| {
            let earlier = out.get(&total);
            apply(out, self.operator, &earlier, operand)
        };
        let new = out.choose(Some(is_there), join, |out| {
            self.settle(out, &entry);
            out.store(address, &entry);
            operand.clone()
        });
        out.set(&total, &new);
    }

    /// Makes all updates that are still in the table.
    pub fn close(self, out: &mut Writer) {
        let (counter, header) = (out.variable_with(&long(0)), out.start_loop());
        let index = out.get(&counter);
        let entry = out.element(&self.table, &index, ENTRY_BYTES);
        self.settle(out, &entry);
        let has_more = out.advance(&counter, 1, &long(self.entries));
        out.jump_if(&has_more, header);
    }

    /// Makes the update of one entry, unless it is free.
    fn settle(&self, out: &mut Writer, entry: &Reg) {
        let (next, address) = (out.label(), out.load(Type::Ptr, entry));
        let is_free = out.compare("eq", &address, &address.ty.zero());
        out.jump_if(&is_free, next);
        let total = out.load_at(self.kind.ty, entry, TOTAL_OFFSET);
        out.atomic_rmw(self.kind.update, [&address, &total], self.kind.ordering);
        out.jump(next);
        out.start(next);
    }
}
