//! What checked mode needs in order to see each use of memory.

use llvm_sys::LLVMAtomicOrdering;
use llvm_sys::core::*;
use llvm_sys::target::LLVMStoreSizeOfType;

use crate::inspect::attribute_id;
use crate::{Module, Value, text};

const COPY: &str = "llvm.memcpy.";
const MOVE: &str = "llvm.memmove.";
const FILL: &str = "llvm.memset.";

/// A load, a store, an atomic operation, a fill, or one end of a copy.
pub struct MemoryUse<'m> {
    pub address: Value<'m>,
    /// Which operand that is.
    pub operand: usize,
    /// `None` if it is known only as the code runs.
    pub bytes: Option<u64>,
    /// It is a fill or a copy, whose third operand is its length.
    pub is_block: bool,
    pub align: u32,
    pub reads: bool,
    pub writes: bool,
    /// Atomic or volatile.
    pub synchronises: bool,
}

impl Module {
    pub fn strip_debug_info(&mut self) {
        // SAFETY: the module is live, and no handle borrows it.
        unsafe { llvm_sys::debuginfo::LLVMStripModuleDebugInfo(self.raw()) };
    }

    /// Removes the calls of the functions whose names start so, which must give no result.
    pub fn erase_calls(&mut self, prefix: &str) {
        let instructions = self.functions().flat_map(Value::instructions);
        let calls = instructions.filter(|each| each.calls_any(&[prefix]));
        for call in calls.collect::<Vec<_>>() {
            // SAFETY: nothing uses the call, and no other handle borrows the module.
            unsafe { LLVMInstructionEraseFromParent(call.raw()) };
        }
    }

    /// In the order in which the instruction makes them.
    pub fn memory_uses<'m>(&self, instruction: Value<'m>) -> Vec<MemoryUse<'m>> {
        if !instruction.calls_any(&[COPY, MOVE, FILL]) {
            return self.plain_use(instruction).into_iter().collect();
        }
        let operands: Vec<_> = instruction.operands().collect();
        let ends = [1, 0]
            .into_iter()
            .filter(|&n| operands[n].kind().is_pointer());
        let end = |operand: usize| MemoryUse {
            address: operands[operand],
            operand,
            bytes: operands[2].integer().map(|bytes| bytes as u64),
            is_block: true,
            align: instruction.argument_alignment(operand),
            reads: operand == 1,
            writes: operand == 0,
            synchronises: false,
        };
        ends.map(end).collect()
    }

    fn plain_use<'m>(&self, instruction: Value<'m>) -> Option<MemoryUse<'m>> {
        let is_load = instruction.is(LLVMIsALoadInst);
        let is_store = instruction.is(LLVMIsAStoreInst);
        let updates =
            instruction.is(LLVMIsAAtomicRMWInst) || instruction.is(LLVMIsAAtomicCmpXchgInst);
        let moved = match (is_load, is_store, updates) {
            (true, ..) => instruction,
            (_, true, _) => instruction.operands().next()?,
            (.., true) => instruction.operands().last()?,
            _ => return None,
        };
        let raw = instruction.raw();
        // SAFETY: all four kinds move a sized value and have an alignment; the others have an ordering.
        unsafe {
            let layout = llvm_sys::target::LLVMGetModuleDataLayout(self.raw());
            Some(MemoryUse {
                operand: is_store.into(),
                address: instruction.operands().nth(is_store.into())?,
                bytes: Some(LLVMStoreSizeOfType(layout, LLVMTypeOf(moved.raw()))),
                is_block: false,
                align: LLVMGetAlignment(raw),
                reads: !is_store,
                writes: !is_load,
                synchronises: updates
                    || LLVMGetVolatile(raw) != 0
                    || LLVMGetOrdering(raw) != LLVMAtomicOrdering::LLVMAtomicOrderingNotAtomic,
            })
        }
    }

    /// The size of the variable or the fixed `alloca` that `pointer` is.
    pub fn object_bytes(&self, pointer: Value) -> Option<u64> {
        if pointer.is(LLVMIsAGlobalVariable) {
            // A variable that another unit defines may be declared with no size.
            return Some(self.layout().size(pointer.content_kind())).filter(|&bytes| bytes > 0);
        }
        let count = pointer
            .is_alloca()
            .then(|| pointer.operands().next())??
            .integer()?;
        self.element_bytes(pointer).checked_mul(count as u64)
    }

    /// The size of each of the elements that an `alloca` makes.
    pub fn element_bytes(&self, alloca: Value) -> u64 {
        let alloca = alloca.as_a(LLVMIsAAllocaInst);
        // SAFETY: the kind is checked, and an `alloca` has a sized type.
        unsafe {
            let layout = llvm_sys::target::LLVMGetModuleDataLayout(self.raw());
            llvm_sys::target::LLVMABISizeOfType(layout, LLVMGetAllocatedType(alloca))
        }
    }
}

impl<'m> Value<'m> {
    /// The pointer that this one is an offset from, or a cast of.
    pub fn offset_from(self) -> Option<Self> {
        let derives = self.is(LLVMIsAGetElementPtrInst)
            || self.is(LLVMIsABitCastInst)
            || self.is(LLVMIsAConstantExpr);
        derives
            .then(|| self.operands().next())?
            .filter(|from| from.kind().is_pointer())
    }

    pub fn is_alloca(self) -> bool {
        self.is(LLVMIsAAllocaInst)
    }

    fn calls_any(self, prefixes: &[&str]) -> bool {
        let name = self.callee().map(Self::name);
        name.is_some_and(|name| prefixes.iter().any(|prefix| name.starts_with(prefix)))
    }

    fn argument_alignment(self, operand: usize) -> u32 {
        let call = self.as_a(LLVMIsACallInst);
        // SAFETY: the kind is checked, any index may be asked for, and the attribute holds a number.
        unsafe {
            let found =
                LLVMGetCallSiteEnumAttribute(call, operand as u32 + 1, attribute_id("align"));
            if found.is_null() {
                1
            } else {
                LLVMGetEnumAttributeValue(found).min(1 << 31) as u32
            }
        }
    }

    /// The integer that this pointer was made from, or else the value itself.
    pub fn uncast(self) -> Self {
        let integer = self
            .operands()
            .next()
            .filter(|_| self.is(LLVMIsAIntToPtrInst));
        integer
            .filter(|integer| integer.kind().integer_bits() == Some(64))
            .unwrap_or(self)
    }

    pub fn loaded_from(self) -> Option<Self> {
        self.operands().next().filter(|_| self.is(LLVMIsALoadInst))
    }

    pub fn stored_value(self) -> Option<Self> {
        self.operands().next().filter(|_| self.is(LLVMIsAStoreInst))
    }

    /// The byte that a fill writes.
    pub fn filler(self) -> Option<Self> {
        self.operands().nth(1).filter(|_| self.calls_any(&[FILL]))
    }

    /// The source of a copy whose ends do not overlap.
    pub fn copied_from(self) -> Option<Self> {
        self.operands().nth(1).filter(|_| self.calls_any(&[COPY]))
    }

    /// The values that a phi or a select chooses among. A [forked](Self::fork) load is no choice.
    pub fn choices(self) -> Option<Vec<Self>> {
        let is_select = self.is(LLVMIsASelectInst);
        let is_forked = || self.operands().any(|each| each.is(LLVMIsAFreezeInst));
        (is_select || self.is(LLVMIsAPHINode) && !is_forked())
            .then(|| self.operands().skip(is_select.into()).collect())
    }

    /// The file and line of an instruction, from debug information.
    pub fn source_line(self) -> Option<(String, u32)> {
        let (raw, mut length) = (self.as_a(LLVMIsAInstruction), 0);
        // SAFETY: the kind is checked, and the name is null or has `length` bytes.
        let (file, line) = unsafe {
            (
                text(LLVMGetDebugLocFilename(raw, &mut length), length as usize),
                LLVMGetDebugLocLine(raw),
            )
        };
        (line > 0).then_some((file, line))
    }
}
