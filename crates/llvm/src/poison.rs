//! Edits that give one result where clang's IR would give poison. Each leaves other instructions
//! alone, and what it replaces in place but unused.

use std::ffi::c_char;

use llvm_sys::LLVMIntPredicate::LLVMIntULT;
use llvm_sys::LLVMOpcode::{LLVMSDiv, LLVMSRem, LLVMUDiv, LLVMURem};
use llvm_sys::core::*;

use crate::{Module, Type, Value};

const UNNAMED: *const c_char = c"".as_ptr();

impl Value<'_> {
    /// For a cast of floats to integers, whether those are signed.
    pub fn truncates_float(self) -> Option<bool> {
        let signed = self.is(LLVMIsAFPToSIInst) || self.calls("llvm.fptosi.sat.");
        (signed || self.is(LLVMIsAFPToUIInst) || self.calls("llvm.fptoui.sat.")).then_some(signed)
    }

    /// For an integer division or remainder, whether it is signed and whether it is a quotient.
    pub fn divides(self) -> Option<[bool; 2]> {
        match self.opcode()? {
            opcode @ (LLVMSDiv | LLVMSRem) => Some([true, opcode == LLVMSDiv]),
            opcode @ (LLVMUDiv | LLVMURem) => Some([false, opcode == LLVMUDiv]),
            _ => None,
        }
    }

    /// Inserts before this instruction a call of `name`, which it declares if need be.
    pub fn call_before(self, name: &str, result: Type, operands: &[Self]) -> Self {
        let (start, length, count) = (name.as_ptr().cast(), name.len(), operands.len() as u32);
        let mut operands: Vec<_> = operands.iter().map(|operand| operand.raw()).collect();
        // SAFETY: this is an instruction, and the call has the types of its operands.
        self.insert(|builder| unsafe {
            let block = LLVMGetInstructionParent(self.raw());
            let module = LLVMGetGlobalParent(LLVMGetBasicBlockParent(block));
            let mut types: Vec<_> = operands.iter().map(|&it| LLVMTypeOf(it)).collect();
            let kind = LLVMFunctionType(result.0, types.as_mut_ptr(), count, 0);
            let mut function = LLVMGetNamedFunctionWithLength(module, start, length);
            if function.is_null() {
                function = Module::declare(module, name, kind);
            }
            LLVMBuildCall2(
                builder,
                kind,
                function,
                operands.as_mut_ptr(),
                count,
                UNNAMED,
            )
        })
    }

    /// Gives this instruction's users a call of `name` instead. It may be among the operands.
    pub fn replace_with_call(self, name: &str, operands: &[Self]) {
        let next = self.next_instruction().expect("it does not end its block");
        let call = next.call_before(name, self.kind(), operands);
        // SAFETY: the call has this instruction's type.
        unsafe { LLVMReplaceAllUsesWith(self.raw(), call.raw()) };
        if let Some(index) = operands.iter().position(|&operand| operand == self) {
            call.set_operand(index, self);
        }
    }

    /// Defines a count of zero bits for 0, and `abs` for the least integer.
    pub fn define_for_all_operands(self) {
        if self.calls("llvm.ctlz.") || self.calls("llvm.cttz.") || self.calls("llvm.abs.") {
            // SAFETY: the second operand of these is the `i1` that allows poison.
            unsafe {
                let allows = LLVMGetOperand(self.raw(), 1);
                LLVMSetOperand(self.raw(), 1, LLVMConstNull(LLVMTypeOf(allows)));
            }
        }
    }

    /// Makes an index outside a vector stand for its first component.
    pub fn guard_component(self) {
        if !self.is(LLVMIsAExtractElementInst) && !self.is(LLVMIsAInsertElementInst) {
            return;
        }
        let operands: Vec<_> = self.operands().collect();
        let (index, last) = (operands[operands.len() - 1], operands.len() as u32 - 1);
        let lanes = operands[0].kind().vector().map_or(0, |(_, lanes)| lanes);
        if index
            .integer()
            .is_some_and(|n| (0..lanes.into()).contains(&n))
        {
            return;
        }
        // SAFETY: the last operand of both is an integer, and is replaced by one of its type.
        self.insert(|builder| unsafe {
            let constant = |n: u32| LLVMConstInt(LLVMTypeOf(index.raw()), n.into(), 0);
            let inside = LLVMBuildICmp(builder, LLVMIntULT, index.raw(), constant(lanes), UNNAMED);
            let safe = LLVMBuildSelect(builder, inside, index.raw(), constant(0), UNNAMED);
            LLVMSetOperand(self.raw(), last, safe);
            safe
        });
    }
}
