//! The edits by which checked mode puts a guard around a use of memory.

mod build;

use llvm_sys::core::*;
use llvm_sys::prelude::*;

use crate::Value;

/// An argument of an inserted call.
#[derive(Clone, Copy)]
pub enum Operand<'m> {
    Value(Value<'m>),
    /// An `i64`.
    Number(u64),
    Null,
}

impl<'m> From<Value<'m>> for Operand<'m> {
    fn from(value: Value<'m>) -> Self {
        Self::Value(value)
    }
}

impl<'m> Value<'m> {
    /// Inserts, before this instruction, a call of a function whose parameters are all `i64`.
    pub fn insert_call(self, function: Self, arguments: &[u64]) -> Self {
        let operands: Vec<_> = arguments.iter().copied().map(Operand::Number).collect();
        self.insert_call_with(function, &operands)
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
                Operand::Null => {
                    LLVMConstNull(LLVMPointerTypeInContext(LLVMGetValueContext(function), 0))
                }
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

    /// Makes all users of this pointer instruction take it through `identity`, a function of it
    /// and of `note`.
    pub fn pass_through(self, identity: Self, note: Operand<'m>) {
        let next = self
            .next_instruction()
            .expect("a pointer does not end its block");
        let call = next.insert_call_with(identity, &[self.into(), note]);
        // SAFETY: both are pointers.
        unsafe { LLVMReplaceAllUsesWith(self.raw(), call.raw()) };
        call.set_operand(0, self);
    }

    /// Takes from an address computation its promise to stay in bounds. Others are left alone.
    pub fn allow_any_offset(self) {
        if self.is(LLVMIsAGetElementPtrInst) {
            // SAFETY: the kind is checked.
            unsafe { LLVMGEPSetNoWrapFlags(self.raw(), 0) };
        }
    }

    /// Inserts a private variable before this instruction.
    pub fn insert_variable(self, bytes: usize) -> Self {
        // SAFETY: the type is sized, and the alignment is a power of two.
        self.insert(|builder| unsafe {
            let byte = LLVMInt8TypeInContext(LLVMGetValueContext(self.raw()));
            let variable =
                LLVMBuildAlloca(builder, LLVMArrayType2(byte, bytes as u64), c"".as_ptr());
            LLVMSetAlignment(variable, 1 << bytes.trailing_zeros().min(4));
            variable
        })
    }

    /// Inserts a store before this instruction. The module has to be verified afterwards.
    pub fn insert_store(self, value: Self, address: Self) {
        // SAFETY: the builder has a position, and makes a store.
        self.insert(|builder| unsafe {
            let store = LLVMBuildStore(builder, value.raw(), address.raw());
            LLVMSetAlignment(store, 1);
            store
        });
    }

    /// Has this instruction run only if `condition` holds, and a copy of it otherwise. Gives the copy.
    pub fn fork(self, condition: Self) -> Self {
        assert!(self.next_instruction().is_some() && !self.is(LLVMIsAPHINode));
        assert_eq!(condition.kind().integer_bits(), Some(1));
        let (raw, unnamed) = (self.raw(), c"".as_ptr());
        // SAFETY: the instruction is inside its block, and each new block gets its terminator. The
        // old block keeps its own, so the phis of its successors stay right.
        unsafe {
            let (context, tail) = (LLVMGetValueContext(raw), LLVMGetInstructionParent(raw));
            let [head, quick, slow] =
                [(); 3].map(|()| LLVMInsertBasicBlockInContext(context, tail, unnamed));
            redirect_edges(tail, head);
            let builder = LLVMCreateBuilderInContext(context);
            let move_first_to = |block| {
                let first = LLVMGetFirstInstruction(tail);
                LLVMInstructionRemoveFromParent(first);
                LLVMPositionBuilderAtEnd(builder, block);
                LLVMInsertIntoBuilder(builder, first);
            };
            while LLVMGetFirstInstruction(tail) != raw {
                move_first_to(head);
            }
            move_first_to(quick);
            LLVMBuildBr(builder, tail);
            LLVMPositionBuilderAtEnd(builder, head);
            LLVMBuildCondBr(builder, condition.raw(), quick, slow);

            let copy = LLVMInstructionClone(raw);
            LLVMPositionBuilderAtEnd(builder, slow);
            LLVMInsertIntoBuilder(builder, copy);
            // LLVM would turn a choice between two bare loads into a load from either address.
            let other = match self.is(LLVMIsALoadInst) {
                true => LLVMBuildFreeze(builder, copy, unnamed),
                false => copy,
            };
            LLVMBuildBr(builder, tail);
            if !LLVMGetFirstUse(raw).is_null() {
                LLVMPositionBuilderBefore(builder, LLVMGetFirstInstruction(tail));
                let phi = LLVMBuildPhi(builder, LLVMTypeOf(raw), unnamed);
                LLVMReplaceAllUsesWith(raw, phi);
                LLVMAddIncoming(
                    phi,
                    [raw, other].as_mut_ptr(),
                    [quick, slow].as_mut_ptr(),
                    2,
                );
            }
            LLVMDisposeBuilder(builder);
            Self::new(copy).expect("cloning does not fail")
        }
    }
}

/// # Safety
/// Both are blocks of one function, and only terminators use the first.
unsafe fn redirect_edges(from: LLVMBasicBlockRef, to: LLVMBasicBlockRef) {
    // SAFETY: each round takes away the uses that one terminator has.
    unsafe {
        while let Some(edge) = std::ptr::NonNull::new(LLVMGetFirstUse(LLVMBasicBlockAsValue(from)))
        {
            let branch = LLVMGetUser(edge.as_ptr());
            for index in 0..LLVMGetNumSuccessors(branch) {
                if LLVMGetSuccessor(branch, index) == from {
                    LLVMSetSuccessor(branch, index, to);
                }
            }
        }
    }
}
