//! What an instruction does. A question about one kind of instruction panics on another.

use std::fmt;

use llvm_sys::LLVMOpcode::*;
use llvm_sys::core::*;
use llvm_sys::prelude::*;
pub use llvm_sys::{
    LLVMAtomicOrdering as AtomicOrdering, LLVMAtomicRMWBinOp as AtomicOp,
    LLVMIntPredicate as IntPredicate, LLVMOpcode as Opcode, LLVMRealPredicate as FloatPredicate,
};

use crate::{Block, Type, Value, text};

const ARITHMETIC: &[Opcode] = &[LLVMAdd, LLVMSub, LLVMMul, LLVMShl];
const ACCESSES: &[Opcode] = &[LLVMLoad, LLVMStore, LLVMAtomicRMW, LLVMAtomicCmpXchg];

/// A place in the program's source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    pub file: String,
    pub line: u32,
    /// 0 if it is not known.
    pub column: u32,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

impl<'m> Value<'m> {
    /// That of an instruction, or of a constant expression.
    pub fn opcode(self) -> Option<Opcode> {
        // SAFETY: the kinds are checked.
        unsafe {
            match self.is(LLVMIsAInstruction) {
                true => Some(LLVMGetInstructionOpcode(self.raw())),
                false => (self.is(LLVMIsAConstantExpr)).then(|| LLVMGetConstOpcode(self.raw())),
            }
        }
    }

    fn is_any(self, opcodes: &[Opcode]) -> bool {
        self.is(LLVMIsAInstruction) && self.opcode().is_some_and(|own| opcodes.contains(&own))
    }

    fn as_any(self, opcodes: &[Opcode]) -> LLVMValueRef {
        assert!(self.is_any(opcodes), "it is none of {opcodes:?}");
        self.raw()
    }

    /// `nsw`. This and the other flags are false for what cannot have them.
    pub fn has_no_signed_wrap(self) -> bool {
        // SAFETY: the opcode is checked.
        self.is_any(ARITHMETIC) && unsafe { LLVMGetNSW(self.raw()) != 0 }
    }

    pub fn has_no_unsigned_wrap(self) -> bool {
        // SAFETY: the opcode is checked.
        self.is_any(ARITHMETIC) && unsafe { LLVMGetNUW(self.raw()) != 0 }
    }

    pub fn is_disjoint_or(self) -> bool {
        // SAFETY: the opcode is checked.
        self.is_any(&[LLVMOr]) && unsafe { LLVMGetIsDisjoint(self.raw()) != 0 }
    }

    pub fn casts_non_negative(self) -> bool {
        // SAFETY: the opcode is checked.
        self.is_any(&[LLVMZExt, LLVMUIToFP]) && unsafe { LLVMGetNNeg(self.raw()) != 0 }
    }

    pub fn is_volatile(self) -> bool {
        // SAFETY: the opcode is checked.
        self.is_any(ACCESSES) && unsafe { LLVMGetVolatile(self.raw()) != 0 }
    }

    /// A fence that orders a thread only with itself.
    pub fn is_compiler_fence(self) -> bool {
        // SAFETY: the opcode is checked.
        self.is_any(&[LLVMFence]) && unsafe { LLVMIsAtomicSingleThread(self.raw()) != 0 }
    }

    pub fn int_predicate(self) -> IntPredicate {
        // SAFETY: the opcode is checked.
        unsafe { LLVMGetICmpPredicate(self.as_any(&[LLVMICmp])) }
    }

    pub fn float_predicate(self) -> FloatPredicate {
        // SAFETY: the opcode is checked.
        unsafe { LLVMGetFCmpPredicate(self.as_any(&[LLVMFCmp])) }
    }

    pub fn atomic_op(self) -> AtomicOp {
        // SAFETY: the opcode is checked.
        unsafe { LLVMGetAtomicRMWBinOp(self.as_any(&[LLVMAtomicRMW])) }
    }

    /// Of a load, a store, an `atomicrmw` or a fence.
    pub fn ordering(self) -> AtomicOrdering {
        // SAFETY: the opcode is checked.
        unsafe { LLVMGetOrdering(self.as_any(&[LLVMLoad, LLVMStore, LLVMAtomicRMW, LLVMFence])) }
    }

    /// Of a `cmpxchg`: on success, and on failure.
    pub fn exchange_orderings(self) -> [AtomicOrdering; 2] {
        let raw = self.as_any(&[LLVMAtomicCmpXchg]);
        // SAFETY: the opcode is checked.
        [LLVMGetCmpXchgSuccessOrdering, LLVMGetCmpXchgFailureOrdering]
            .map(|get| unsafe { get(raw) })
    }

    /// A load or store that is neither atomic nor volatile.
    pub(crate) fn is_plain_access(self) -> bool {
        self.is_any(&[LLVMLoad, LLVMStore])
            && !self.is_volatile()
            && self.ordering() == AtomicOrdering::LLVMAtomicOrderingNotAtomic
    }

    /// An atomic or volatile read whose result is used, or a fence, which has plain loads read again.
    pub fn observes_other_threads(self) -> bool {
        let reads = self.is_any(ACCESSES) && !self.is_plain_access();
        reads && self.is_used() || self.is_any(&[LLVMFence])
    }

    /// The stated alignment of a variable, an `alloca` or an access.
    pub fn alignment(self) -> u64 {
        assert!(self.is(LLVMIsAGlobalVariable) || self.is_alloca() || self.is_any(ACCESSES));
        // SAFETY: the kind is checked.
        unsafe { LLVMGetAlignment(self.raw()) }.max(1).into()
    }

    /// What an `alloca` makes, or what a `getelementptr` steps over.
    pub fn element_type(self) -> Type<'m> {
        // SAFETY: the opcodes are checked.
        Type::new(unsafe {
            match self.opcode() {
                Some(LLVMGetElementPtr) => LLVMGetGEPSourceElementType(self.raw()),
                _ => LLVMGetAllocatedType(self.as_any(&[LLVMAlloca])),
            }
        })
    }

    /// The way to the member that an `extractvalue` or `insertvalue` names.
    pub fn indices(self) -> Vec<u32> {
        let raw = self.as_any(&[LLVMExtractValue, LLVMInsertValue]);
        // SAFETY: the opcode is checked, and LLVM holds that many indices, at least one.
        unsafe { std::slice::from_raw_parts(LLVMGetIndices(raw), LLVMGetNumIndices(raw) as usize) }
            .to_vec()
    }

    /// What a `shufflevector` picks. `None` is poison.
    pub fn mask(self) -> impl Iterator<Item = Option<usize>> {
        let raw = self.as_any(&[LLVMShuffleVector]);
        // SAFETY: the opcode is checked, and the indices are within the count.
        unsafe {
            (0..LLVMGetNumMaskElements(raw)).map(move |n| LLVMGetMaskValue(raw, n).try_into().ok())
        }
    }

    /// Each edge that leads to a phi, with the value that it brings.
    pub fn incoming(self) -> impl Iterator<Item = (Block<'m>, Self)> {
        let raw = self.as_any(&[LLVMPHI]);
        // SAFETY: the opcode is checked, and a phi has a block for each operand.
        let blocks = (0..).map(move |n| unsafe { Block::new(LLVMGetIncomingBlock(raw, n)) });
        (self.operands().zip(blocks)).filter_map(|(value, block)| Some((block?, value)))
    }

    pub fn arguments(self) -> impl Iterator<Item = Self> {
        // SAFETY: the opcode is checked.
        let count = unsafe { LLVMGetNumArgOperands(self.as_any(&[LLVMCall])) };
        self.operands().take(count as usize)
    }

    /// The instructions and the constraints, if this is a call of inline assembly.
    pub fn inline_assembly(self) -> Option<[String; 2]> {
        let callee = self.is_indirect_call().then(|| self.operands().last())??;
        let parts = [LLVMGetInlineAsmAsmString, LLVMGetInlineAsmConstraintString];
        callee.is(LLVMIsAInlineAsm).then(|| {
            parts.map(|part| {
                let mut length = 0;
                // SAFETY: the kind is checked, and LLVM gives the length of the text.
                unsafe { text(part(callee.raw(), &mut length), length) }
            })
        })
    }

    /// LLVM's number for the convention of a call.
    pub fn calling_convention(self) -> u32 {
        // SAFETY: the opcode is checked.
        unsafe { LLVMGetInstructionCallConv(self.as_any(&[LLVMCall])) }
    }

    pub fn is_variadic_call(self) -> bool {
        // SAFETY: the opcode is checked.
        unsafe { LLVMIsFunctionVarArg(LLVMGetCalledFunctionType(self.as_any(&[LLVMCall]))) != 0 }
    }

    /// Where debug information puts an instruction.
    pub fn location(self) -> Option<Location> {
        let (raw, mut length) = (self.as_a(LLVMIsAInstruction), 0);
        // SAFETY: the kind is checked, and the name is null or has `length` bytes.
        unsafe {
            let line = LLVMGetDebugLocLine(raw);
            (line > 0).then(|| Location {
                file: text(LLVMGetDebugLocFilename(raw, &mut length), length as usize),
                line,
                column: LLVMGetDebugLocColumn(raw),
            })
        }
    }
}
