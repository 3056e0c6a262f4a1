//! Edits of verified IR that are awkward to make in text. What they replace is left in place,
//! unused, so that no handle dangles.

use std::collections::HashMap;
use std::ffi::c_char;

use llvm_sys::LLVMCallConv::LLVMCCallConv;
use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::{LLVMLinkage, LLVMOpcode};

use crate::attributes::attribute_id;
use crate::{Module, Value};

const UNNAMED: *const c_char = c"".as_ptr();

impl<'m> Value<'m> {
    /// Replaces a call of `llvm.fmuladd` with a multiplication and an addition.
    pub fn unfuse(self) {
        assert!(self.calls("llvm.fmuladd."));
        // SAFETY: that intrinsic has three operands of its own floating-point type.
        self.insert(|builder| unsafe {
            let [a, b, c] = [0, 1, 2].map(|n| LLVMGetOperand(self.raw(), n));
            let sum = LLVMBuildFAdd(builder, LLVMBuildFMul(builder, a, b, UNNAMED), c, UNNAMED);
            LLVMReplaceAllUsesWith(self.raw(), sum);
            sum
        });
    }

    pub fn make_volatile_if_load(self) {
        if self.is(LLVMIsALoadInst) {
            // SAFETY: the kind is checked.
            unsafe { LLVMSetVolatile(self.raw(), 1) };
        }
    }

    pub fn drop_volatile(self) {
        assert!(self.is(LLVMIsALoadInst) || self.is(LLVMIsAStoreInst));
        // SAFETY: the kind is checked.
        unsafe { LLVMSetVolatile(self.raw(), 0) };
    }

    /// Withdraws what a plain load, store, copy or fill promises of its addresses' alignment.
    pub fn forget_alignment(self) {
        let raw = self.raw();
        // SAFETY: the kinds are checked, and a call's first two parameters have the indices 1 and 2.
        unsafe {
            if self.calls("llvm.mem") {
                (1..=2)
                    .for_each(|n| LLVMRemoveCallSiteEnumAttribute(raw, n, attribute_id("align")));
            } else if (self.is(LLVMIsALoadInst) || self.is(LLVMIsAStoreInst))
                && LLVMIsAtomic(raw) == 0
            {
                LLVMSetAlignment(raw, 1);
            }
        }
    }

    /// Makes a call go to a new declaration, of the same type as its present callee.
    pub fn redirect_call(self, name: &str) {
        let callee = self.callee().expect("the call is direct").raw();
        // SAFETY: the callee is a function, and the last operand of the call.
        unsafe {
            let (module, kind) = (LLVMGetGlobalParent(callee), LLVMGlobalGetValueType(callee));
            let function = Module::declare(module, name, kind);
            LLVMSetOperand(self.raw(), self.operands().count() as u32 - 1, function);
        }
    }

    /// Makes a call of inline assembly a call of a new declaration, of the same type.
    pub fn call_instead(self, name: &str) {
        assert!(self.inline_assembly().is_some());
        let last = self.operands().count() as u32 - 1;
        // SAFETY: this is a call in a function, and its callee is its last operand.
        unsafe {
            let function = LLVMGetBasicBlockParent(LLVMGetInstructionParent(self.raw()));
            let kind = LLVMGetCalledFunctionType(self.raw());
            let callee = Module::declare(LLVMGetGlobalParent(function), name, kind);
            LLVMSetOperand(self.raw(), last, callee);
            // Only assembly and intrinsics may have it.
            for index in 1..=last {
                LLVMRemoveCallSiteEnumAttribute(self.raw(), index, attribute_id("elementtype"));
            }
        }
    }

    /// Leaves a variable's storage to the loader. A constant keeps its value, so that loads fold.
    pub fn make_imported(self) {
        if self.is_constant_variable() {
            return self.set_linkage(LLVMLinkage::LLVMAvailableExternallyLinkage);
        }
        // SAFETY: the kind is checked, and null removes the initialiser.
        unsafe { LLVMSetInitializer(self.as_a(LLVMIsAGlobalVariable), std::ptr::null_mut()) };
        self.make_external();
    }

    /// Makes this function use, for each variable in `offsets`, that offset from the result of
    /// `base`, a function of no parameters.
    pub fn rebase_variables(self, offsets: &HashMap<Self, u64>, base: Self) {
        let instructions: Vec<_> = self.instructions().collect();
        let Some(&first) = instructions.first() else {
            return;
        };
        let mut rebase = Rebase {
            offsets,
            base,
            first,
            done: HashMap::new(),
        };
        for instruction in instructions {
            for (index, operand) in instruction.operands().enumerate() {
                if let Some(computed) = rebase.value(operand) {
                    // SAFETY: the new operand has the old one's type, and comes first in the function.
                    unsafe { LLVMSetOperand(instruction.raw(), index as u32, computed.raw()) };
                }
            }
        }
    }
}

impl Value<'_> {
    pub fn is_function(self) -> bool {
        self.is(LLVMIsAFunction)
    }

    /// Gives this function, which nothing calls, C's calling convention.
    pub fn use_c_convention(self) {
        // SAFETY: the kind is checked.
        unsafe { LLVMSetFunctionCallConv(self.as_a(LLVMIsAFunction), LLVMCCallConv as u32) };
    }
}

/// Turns the constants that depend on a moved variable into instructions.
struct Rebase<'a, 'm> {
    offsets: &'a HashMap<Value<'m>, u64>,
    base: Value<'m>,
    /// New instructions go before this one.
    first: Value<'m>,
    done: HashMap<Value<'m>, Option<Value<'m>>>,
}

impl<'m> Rebase<'_, 'm> {
    /// `None` if the value does not change.
    fn value(&mut self, value: Value<'m>) -> Option<Value<'m>> {
        if !value.is(LLVMIsAConstant) {
            return None;
        }
        if let Some(&known) = self.done.get(&value) {
            return known;
        }
        // An initialiser may name its own variable.
        self.done.insert(value, None);
        let computed = match self.offsets.get(&value) {
            Some(&offset) => self.address(offset),
            None if value.is(LLVMIsAGlobalValue) && !value.is_constant_variable() => return None,
            None => self.rebuild(value)?,
        };
        self.done.insert(value, Some(computed));
        Some(computed)
    }

    fn address(&self, offset: u64) -> Value<'m> {
        let base = self.first.insert_call(self.base, &[]).raw();
        // SAFETY: the base is a pointer, and there is one index.
        self.first.insert(|builder| unsafe {
            let context = LLVMGetValueContext(base);
            let mut index = LLVMConstInt(LLVMInt64TypeInContext(context), offset, 0);
            LLVMBuildInBoundsGEP2(
                builder,
                LLVMInt8TypeInContext(context),
                base,
                &mut index,
                1,
                UNNAMED,
            )
        })
    }

    fn rebuild(&mut self, constant: Value<'m>) -> Option<Value<'m>> {
        let parts: Vec<_> = constant
            .operands()
            .map(|old| (old, self.value(old)))
            .collect();
        parts.iter().find(|(_, new)| new.is_some())?;
        let mut parts: Vec<_> = parts
            .into_iter()
            .map(|(old, new)| new.unwrap_or(old).raw())
            .collect();
        // SAFETY: the parts have the types of the constant's operands.
        Some(
            self.first
                .insert(|builder| unsafe { compute(builder, constant, &mut parts) }),
        )
    }
}

/// Builds what `constant` would be if `parts` were its operands.
///
/// # Safety
/// The builder has a position, and the parts are as many as the operands and of their types.
unsafe fn compute(
    builder: LLVMBuilderRef,
    constant: Value,
    parts: &mut [LLVMValueRef],
) -> LLVMValueRef {
    let raw = constant.raw();
    // SAFETY: each branch builds the instruction that matches the constant's kind.
    unsafe {
        if constant.is(LLVMIsAGlobalVariable) {
            // Clang's template for the initial value of a private array or struct.
            let copy = LLVMBuildAlloca(builder, LLVMGlobalGetValueType(raw), UNNAMED);
            LLVMSetAlignment(copy, LLVMGetAlignment(copy).max(LLVMGetAlignment(raw)));
            LLVMBuildStore(builder, parts[0], copy);
            return copy;
        }
        if !constant.is(LLVMIsAConstantExpr) {
            let integer = LLVMInt32TypeInContext(LLVMGetValueContext(raw));
            let insert = |whole, (index, &part): (u32, &_)| match constant.kind().vector() {
                Some(_) => LLVMBuildInsertElement(
                    builder,
                    whole,
                    part,
                    LLVMConstInt(integer, index.into(), 0),
                    UNNAMED,
                ),
                None => LLVMBuildInsertValue(builder, whole, part, index, UNNAMED),
            };
            return (0..)
                .zip(parts.iter())
                .fold(LLVMGetPoison(LLVMTypeOf(raw)), insert);
        }
        match (LLVMGetConstOpcode(raw), parts) {
            (LLVMOpcode::LLVMGetElementPtr, [base, indices @ ..]) => {
                let (kind, count) = (LLVMGetGEPSourceElementType(raw), indices.len() as u32);
                LLVMBuildGEP2(builder, kind, *base, indices.as_mut_ptr(), count, UNNAMED)
            }
            (opcode, &mut [value]) => {
                LLVMBuildCast(builder, opcode, value, LLVMTypeOf(raw), UNNAMED)
            }
            (
                opcode @ (LLVMOpcode::LLVMAdd | LLVMOpcode::LLVMSub | LLVMOpcode::LLVMXor),
                &mut [a, b],
            ) => LLVMBuildBinOp(builder, opcode, a, b, UNNAMED),
            // The variable stays in use, which the caller reports.
            _ => raw,
        }
    }
}
