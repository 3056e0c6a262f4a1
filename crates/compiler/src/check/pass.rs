//! What the steps that instrument one function share.

use std::collections::HashMap;
use std::rc::Rc;

use ursa_ir::intrinsics::KERNEL;
use ursa_llvm::Operand::{self, Null, Number};
use ursa_llvm::{AtomicOp, MemoryUse, Module, Opcode, Value};

use super::origins::{self, helper};
use super::sites::{Role, Site, Sites, Table};
use crate::bases::base_of;

pub struct Pass<'a, 'm> {
    pub module: &'m Module,
    pub function: Value<'m>,
    pub table: &'a Table,
    pub sites: &'a mut Sites,
    /// Of the instructions that the function had before any step.
    pub lines: HashMap<Value<'m>, Rc<str>>,
    /// What has been put at the start of the function, by its kind and two numbers.
    pub prologue: HashMap<(&'static str, usize, usize), Value<'m>>,
}

/// One address of an instruction.
pub struct Access<'m> {
    pub used: MemoryUse<'m>,
    pub base: Value<'m>,
    /// What the sites that are made for it have in common.
    pub site: Site,
}

impl<'m> Pass<'_, 'm> {
    pub fn is_kernel(&self) -> bool {
        self.function.name() == KERNEL
    }

    pub fn start(&self) -> Value<'m> {
        let first = self.function.instructions().next();
        first.expect("the function has a body")
    }

    pub fn site(&self, role: Role, instruction: Value<'m>) -> Site {
        let line = self.lines.get(&instruction);
        Site {
            role,
            line: line.map(|line| line.to_string()).unwrap_or_default(),
            ..Site::default()
        }
    }

    /// In the order in which the instruction makes them.
    pub fn accesses(&mut self, instruction: Value<'m>) -> Vec<Access<'m>> {
        let uses = self.module.memory_uses(instruction).into_iter();
        let is_argument = |used: &MemoryUse<'m>| {
            Some(self.module.layout().split_address(used.address).0)
                == origins::arguments(self.module)
        };
        let uses = Vec::from_iter(uses.filter(|it| it.bytes != Some(0) && !is_argument(it)));
        let describe = |used| self.describe(instruction, used);
        uses.into_iter().map(describe).collect()
    }

    fn describe(&mut self, instruction: Value<'m>, used: MemoryUse<'m>) -> Access<'m> {
        use AtomicOp::*;
        let base = base_of(used.address);
        let origin = origins::origin_of(self.module, self.sites, base);
        let bytes = used.bytes.unwrap_or(0) as usize;
        // These may be how a program sets a word, or some of its bits.
        let sets = [
            LLVMAtomicRMWBinOpXchg,
            LLVMAtomicRMWBinOpAnd,
            LLVMAtomicRMWBinOpOr,
        ];
        let site = Site {
            origin,
            bytes,
            // Translators give a copy one alignment for both of its ends.
            align: if used.is_block {
                1
            } else {
                used.align as usize
            },
            grain: 1 << (bytes.max(1) | used.align as usize).trailing_zeros(),
            reads: used.reads,
            writes: used.writes,
            is_atomic: used.synchronises,
            may_race: true,
            updates: instruction.opcode() == Some(Opcode::LLVMAtomicRMW)
                && !sets.contains(&instruction.atomic_op()),
            observes: instruction.observes_other_threads(),
            fills: instruction.filler().is_some(),
            base_is_start: self.sites.is_local(origin) || self.module.object_bytes(base).is_some(),
            ..self.site(Role::Guard, instruction)
        };
        Access { used, base, site }
    }

    pub fn is_plainly_inside(&self, used: &MemoryUse) -> bool {
        origins::is_plainly_inside(self.module, used)
    }

    pub fn call(&self, name: &str, before: Value<'m>, operands: &[Operand<'m>]) -> Value<'m> {
        before.insert_call_with(helper(self.module, name), operands)
    }

    /// The distance from `base` to `address`, as a pointer.
    pub fn offset(&self, before: Value<'m>, address: Value<'m>, base: Value<'m>) -> Value<'m> {
        self.call("offset", before, &[address.into(), base.into()])
    }

    pub fn fits(
        &self,
        before: Value<'m>,
        offset: Value<'m>,
        room: usize,
        align: usize,
    ) -> Value<'m> {
        let [room, align] = [room, align].map(|number| Number(number as u64));
        self.call("fits", before, &[offset.into(), room, align])
    }

    /// Has the host play the site's role for each item that `wanted` holds for. Gives a taint.
    pub fn watch(
        &mut self,
        before: Value<'m>,
        wanted: Operand<'m>,
        site: Site,
        pointers: &[Operand<'m>],
    ) -> Value<'m> {
        let mut operands = vec![wanted, Number(self.sites.add(site) as u64)];
        operands.extend(pointers.iter().copied().chain([Null; 3]).take(3));
        self.call("watch", before, &operands)
    }

    /// The result of a helper that reads the table, once for the whole function.
    pub fn in_table(
        &mut self,
        name: &'static str,
        offset: usize,
        bytes: Option<usize>,
    ) -> Operand<'m> {
        let key = (name, offset, bytes.unwrap_or(0));
        if !self.prologue.contains_key(&key) {
            let start = self.start();
            let args = self
                .function
                .parameters()
                .next()
                .filter(|_| self.is_kernel());
            let args = args.unwrap_or_else(|| self.call("arguments", start, &[]));
            let mut operands = vec![args.into()];
            operands.extend([offset].into_iter().chain(bytes).map(|n| Number(n as u64)));
            self.prologue.insert(key, self.call(name, start, &operands));
        }
        self.prologue[&key].into()
    }
}
