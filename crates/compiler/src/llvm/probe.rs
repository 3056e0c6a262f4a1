//! What checked mode needs in order to see each use of memory, and to put a call before it.

use llvm_sys::core::*;
use llvm_sys::target::LLVMStoreSizeOfType;
use llvm_sys::{LLVMAtomicOrdering, LLVMAttributeFunctionIndex};

use super::inspect::attribute_id;
use super::{Module, Value, text};

/// An argument of an inserted call.
#[derive(Clone, Copy)]
pub enum Operand<'m> {
    Value(Value<'m>),
    /// An `i64`.
    Number(u64),
}

/// A load, a store or an atomic operation.
pub struct MemoryUse {
    /// Which operand is the address.
    pub operand: usize,
    pub bytes: u64,
    pub align: u32,
    pub reads: bool,
    pub writes: bool,
    /// Atomic or volatile.
    pub synchronises: bool,
}

impl Module {
    pub(crate) fn strip_debug_info(&mut self) {
        // SAFETY: the module is live, and no handle borrows it.
        unsafe { llvm_sys::debuginfo::LLVMStripModuleDebugInfo(self.raw()) };
    }

    pub(crate) fn memory_use(&self, instruction: Value) -> Option<MemoryUse> {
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
                bytes: LLVMStoreSizeOfType(layout, LLVMTypeOf(moved.raw())),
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
    pub(crate) fn object_bytes(&self, pointer: Value) -> Option<u64> {
        if pointer.is(LLVMIsAGlobalVariable) {
            // A variable that another unit defines may be declared with no size.
            return Some(self.layout().size(pointer.content_kind())).filter(|&bytes| bytes > 0);
        }
        let count = pointer
            .is_alloca()
            .then(|| pointer.operands().next())??
            .integer()?;
        // SAFETY: the kind is checked, and an `alloca` has a sized type.
        let each = unsafe {
            let layout = llvm_sys::target::LLVMGetModuleDataLayout(self.raw());
            llvm_sys::target::LLVMABISizeOfType(layout, LLVMGetAllocatedType(pointer.raw()))
        };
        each.checked_mul(count as u64)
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

    /// The values that a phi or a select chooses among.
    pub fn choices(self) -> Option<Vec<Self>> {
        let is_select = self.is(LLVMIsASelectInst);
        (is_select || self.is(LLVMIsAPHINode))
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

    pub fn force_inlining(self) {
        let (function, index) = (self.as_a(LLVMIsAFunction), LLVMAttributeFunctionIndex);
        // SAFETY: the kind is checked, and the attribute belongs to the function's context.
        unsafe {
            let always = LLVMCreateEnumAttribute(
                LLVMGetValueContext(function),
                attribute_id("alwaysinline"),
                0,
            );
            LLVMRemoveEnumAttributeAtIndex(function, index, attribute_id("noinline"));
            LLVMAddAttributeAtIndex(function, index, always);
        }
    }

    /// Inserts a call before this instruction. Integers are widened to `i64`, and the module has to
    /// be verified afterwards.
    pub fn insert_call_with(self, function: Self, operands: &[Operand<'m>]) -> Self {
        let function = function.as_a(LLVMIsAFunction);
        // SAFETY: the kind is checked, and the arguments outlive the call that copies them.
        self.insert(|builder| unsafe {
            let (integer, unnamed) = (
                LLVMInt64TypeInContext(LLVMGetValueContext(function)),
                c"".as_ptr(),
            );
            let argument = |operand: &Operand| match *operand {
                Operand::Number(number) => LLVMConstInt(integer, number, 0),
                Operand::Value(value) if value.kind().is_pointer() => value.raw(),
                Operand::Value(value) => {
                    LLVMBuildIntCast2(builder, value.raw(), integer, 0, unnamed)
                }
            };
            let mut arguments: Vec<_> = operands.iter().map(argument).collect();
            let (start, count) = (arguments.as_mut_ptr(), arguments.len() as u32);
            LLVMBuildCall2(
                builder,
                LLVMGlobalGetValueType(function),
                function,
                start,
                count,
                unnamed,
            )
        })
    }

    /// Replaces an operand of this instruction with a pointer, or with an integer cast to fit.
    pub fn set_operand(self, index: usize, value: Self) {
        let old = self
            .operands()
            .nth(index)
            .expect("the instruction has that operand");
        assert_eq!(old.kind().is_pointer(), value.kind().is_pointer());
        // SAFETY: the index is checked, and the new operand has the type of the old.
        self.insert(|builder| unsafe {
            let new = match old.kind().is_pointer() {
                true => value.raw(),
                false => {
                    LLVMBuildIntCast2(builder, value.raw(), LLVMTypeOf(old.raw()), 0, c"".as_ptr())
                }
            };
            LLVMSetOperand(self.raw(), index as u32, new);
            new
        });
    }

    /// Makes all users of this pointer instruction take it through `identity`, a `ptr (ptr)` function.
    pub fn pass_through(self, identity: Self) {
        let next = self
            .next_instruction()
            .expect("a pointer does not end its block");
        let call = next.insert_call_with(identity, &[Operand::Value(self)]);
        // SAFETY: both are pointers.
        unsafe { LLVMReplaceAllUsesWith(self.raw(), call.raw()) };
        call.set_operand(0, self);
    }
}
