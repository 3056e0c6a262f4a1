//! What checked mode needs in order to see each use of memory.

use llvm_sys::core::*;

use crate::{Module, Value};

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
        let calls = instructions.filter(|each| each.calls(prefix));
        for call in calls.collect::<Vec<_>>() {
            // SAFETY: nothing uses the call, and no other handle borrows the module.
            unsafe { LLVMInstructionEraseFromParent(call.raw()) };
        }
    }

    /// Removes the function's stores to constant offsets from its first parameter.
    pub fn erase_stores_to_first_parameter(&mut self, function: &str) {
        let Some(function) = self.function(function) else {
            return;
        };
        let is_target =
            |it| Some(self.layout().split_address(it).0) == function.parameters().next();
        let stores = (function.instructions()).filter(|it| it.stored_value().is_some());
        let stores = stores.filter(|it| it.operands().nth(1).is_some_and(is_target));
        for store in stores.collect::<Vec<_>>() {
            // SAFETY: nothing uses a store, and no other handle borrows the module.
            unsafe { LLVMInstructionEraseFromParent(store.raw()) };
        }
    }

    /// In the order in which the instruction makes them.
    pub fn memory_uses<'m>(&self, instruction: Value<'m>) -> Vec<MemoryUse<'m>> {
        if ![COPY, MOVE, FILL].iter().any(|it| instruction.calls(it)) {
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
            align: instruction.parameter_alignment(operand).unwrap_or(1),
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
        Some(MemoryUse {
            operand: is_store.into(),
            address: instruction.operands().nth(is_store.into())?,
            bytes: Some(self.layout().stored_size(moved.kind())),
            is_block: false,
            align: instruction.alignment() as u32,
            reads: !is_store,
            writes: !is_load,
            synchronises: !instruction.is_plain_access(),
        })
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
        self.layout().size(alloca.element_type())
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
        self.operands().nth(1).filter(|_| self.calls(FILL))
    }

    /// The source of a copy whose ends do not overlap.
    pub fn copied_from(self) -> Option<Self> {
        self.operands().nth(1).filter(|_| self.calls(COPY))
    }

    /// The values that a phi or a select chooses among. A [forked](Self::fork) load is no choice.
    pub fn choices(self) -> Option<Vec<Self>> {
        let is_select = self.is(LLVMIsASelectInst);
        let is_forked = || self.operands().any(|each| each.is(LLVMIsAFreezeInst));
        (is_select || self.is(LLVMIsAPHINode) && !is_forked())
            .then(|| self.operands().skip(is_select.into()).collect())
    }
}
