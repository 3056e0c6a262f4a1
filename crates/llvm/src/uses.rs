//! Where a value is, what uses it, and the edits that move those uses.

use llvm_sys::core::*;

use crate::{Block, Value};

impl<'m> Value<'m> {
    /// That of an instruction.
    pub fn block(self) -> Option<Block<'m>> {
        // SAFETY: the kind is checked.
        let parent = || unsafe { Block::new(LLVMGetInstructionParent(self.raw())) };
        self.is(LLVMIsAInstruction).then(parent)?
    }

    /// What uses a function or an instruction, once for each use.
    pub fn users(self) -> impl Iterator<Item = Self> {
        assert!(self.is(LLVMIsAFunction) || self.is(LLVMIsAInstruction));
        let present = |it: llvm_sys::prelude::LLVMUseRef| (!it.is_null()).then_some(it);
        // SAFETY: these keep a list of their uses. It is copied, so that edits may follow.
        let users: Vec<_> = unsafe {
            let first = present(LLVMGetFirstUse(self.raw()));
            let uses = std::iter::successors(first, |&it| present(LLVMGetNextUse(it)));
            uses.filter_map(|it| Self::new(LLVMGetUser(it))).collect()
        };
        users.into_iter()
    }

    /// Whether this is an instruction with exactly one use.
    pub fn is_used_once(self) -> bool {
        // SAFETY: an instruction keeps a list of its uses.
        self.is(LLVMIsAInstruction)
            && self.is_used()
            && unsafe { LLVMGetNextUse(LLVMGetFirstUse(self.raw())).is_null() }
    }

    /// Whether this is a constant with no bit set.
    pub fn is_zero(self) -> bool {
        // SAFETY: takes any value.
        unsafe { LLVMIsNull(self.raw()) != 0 }
    }

    /// Gives this instruction's users `new` instead. It stays in place, but lets go of its operands
    /// of its own type, so that it no longer counts among their users.
    pub fn replace_with(self, new: Self) {
        let raw = self.as_a(LLVMIsAInstruction);
        assert!(new != self && new.kind() == self.kind());
        // SAFETY: each value is replaced by one of its type.
        unsafe {
            LLVMReplaceAllUsesWith(raw, new.raw());
            for (index, operand) in (0..).zip(self.operands()) {
                if operand.kind() == self.kind() {
                    LLVMSetOperand(raw, index, LLVMConstNull(self.kind().0));
                }
            }
        }
    }

    /// Gives this instruction's users a `freeze` of it instead. It is no phi or terminator.
    pub fn freeze(self) {
        let next = self.next_instruction().expect("it is no terminator");
        assert!(!self.is(LLVMIsAPHINode) && !self.kind().is_void());
        // SAFETY: the two are of one type, and the `freeze` gets its operand back.
        next.insert(|builder| unsafe {
            let frozen = LLVMBuildFreeze(builder, self.raw(), c"".as_ptr());
            LLVMReplaceAllUsesWith(self.raw(), frozen);
            LLVMSetOperand(frozen, 0, self.raw());
            frozen
        });
    }

    /// Inserts before this instruction a copy of `original` with other operands.
    pub fn insert_copy(self, original: Self, operands: &[Self]) -> Self {
        let kinds = operands.iter().map(|operand| operand.kind());
        assert!(kinds.eq(original.operands().map(Self::kind)));
        // SAFETY: the kind is checked, and the operands are as many as before and of the same types.
        self.insert(|builder| unsafe {
            let copy = LLVMInstructionClone(original.as_a(LLVMIsAInstruction));
            for (index, operand) in (0..).zip(operands) {
                LLVMSetOperand(copy, index, operand.raw());
            }
            LLVMInsertIntoBuilder(builder, copy);
            copy
        })
    }

    /// Inserts before this instruction the cast of a pointer to an `i64`.
    pub fn insert_address_of(self, pointer: Self) -> Self {
        assert!(pointer.kind().is_pointer());
        // SAFETY: the type is checked.
        self.insert(|builder| unsafe {
            let long = LLVMInt64TypeInContext(LLVMGetValueContext(self.raw()));
            LLVMBuildPtrToInt(builder, pointer.raw(), long, c"".as_ptr())
        })
    }
}
