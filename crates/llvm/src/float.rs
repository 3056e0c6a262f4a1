//! Fast-math flags, and the floating-point instructions that an edit may insert.

use std::ffi::c_char;

use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::{LLVMAttributeFunctionIndex, LLVMOpcode::*};

use crate::attributes::attribute_id;
use crate::{FloatPredicate, Opcode, Type, Value};

const UNNAMED: *const c_char = c"".as_ptr();

/// What clang says of a whole function under fast-math.
const ATTRIBUTES: [&str; 6] = [
    "approx-func-fp-math",
    "less-precise-fpmad",
    "no-infs-fp-math",
    "no-nans-fp-math",
    "no-signed-zeros-fp-math",
    "unsafe-fp-math",
];

bitflags::bitflags! {
    /// An instruction's flags, under LLVM's names.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct FastMath: u32 {
        const REASSOC = llvm_sys::LLVMFastMathAllowReassoc;
        const NNAN = llvm_sys::LLVMFastMathNoNaNs;
        const NINF = llvm_sys::LLVMFastMathNoInfs;
        const NSZ = llvm_sys::LLVMFastMathNoSignedZeros;
        const ARCP = llvm_sys::LLVMFastMathAllowReciprocal;
        const CONTRACT = llvm_sys::LLVMFastMathAllowContract;
        const AFN = llvm_sys::LLVMFastMathApproxFunc;
    }
}

unsafe extern "C" {
    /// The C API only adds flags. This takes the same bits.
    #[link_name = "_ZN4llvm11Instruction17copyFastMathFlagsENS_13FastMathFlagsE"]
    fn copy_fast_math_flags(instruction: LLVMValueRef, flags: u32);
}

impl<'m> Type<'m> {
    /// A constant of this floating-point type, in every component.
    pub fn real(self, value: f64) -> Value<'m> {
        assert!(self.scalar().float_bits().is_some());
        // SAFETY: the type is checked, and a constant lives as long as its context.
        unsafe { Value::new(LLVMConstReal(self.0, value)) }.expect("LLVM makes any constant")
    }
}

impl<'m> Value<'m> {
    fn takes_fast_math(self) -> bool {
        // SAFETY: takes any value.
        self.is(LLVMIsAInstruction) && unsafe { LLVMCanValueUseFastMathFlags(self.raw()) != 0 }
    }

    /// Empty for what cannot have flags.
    pub fn fast_math(self) -> FastMath {
        // SAFETY: the kind is checked.
        let flags = || unsafe { LLVMGetFastMathFlags(self.raw()) };
        FastMath::from_bits_truncate(self.takes_fast_math().then(flags).unwrap_or(0))
    }

    /// Leaves alone what cannot have flags.
    pub fn with_fast_math(self, flags: FastMath) -> Self {
        if self.takes_fast_math() {
            // SAFETY: the kind is checked, and an instruction starts with its `Value`.
            unsafe { copy_fast_math_flags(self.raw(), flags.bits()) };
        }
        self
    }

    /// Withdraws what a function or a call promises and allows of floats. Others are left alone.
    pub fn remove_float_attributes(self) {
        let raw = self.raw();
        // SAFETY: the kinds are checked. The result has index 0, and the parameters follow it.
        unsafe {
            if self.is(LLVMIsACallInst) {
                let classes = attribute_id("nofpclass");
                (0..=LLVMGetNumArgOperands(raw))
                    .for_each(|index| LLVMRemoveCallSiteEnumAttribute(raw, index, classes));
            } else if self.is(LLVMIsAFunction) {
                let classes = attribute_id("nofpclass");
                (0..=LLVMCountParams(raw))
                    .for_each(|index| LLVMRemoveEnumAttributeAtIndex(raw, index, classes));
                for name in ATTRIBUTES {
                    let (start, length) = (name.as_ptr().cast(), name.len() as u32);
                    LLVMRemoveStringAttributeAtIndex(
                        raw,
                        LLVMAttributeFunctionIndex,
                        start,
                        length,
                    );
                }
            }
        }
    }

    /// Inserts an operation before this instruction, like those below. The module has to be
    /// verified afterwards.
    pub fn insert_arithmetic(self, opcode: Opcode, a: Self, b: Self) -> Self {
        assert!(matches!(opcode, LLVMFAdd | LLVMFSub | LLVMFMul | LLVMFDiv));
        assert_floats(&[a, b]);
        // SAFETY: the opcode and the types are checked.
        self.insert(|builder| unsafe { LLVMBuildBinOp(builder, opcode, a.raw(), b.raw(), UNNAMED) })
    }

    pub fn insert_negation(self, value: Self) -> Self {
        assert_floats(&[value]);
        // SAFETY: the type is checked.
        self.insert(|builder| unsafe { LLVMBuildFNeg(builder, value.raw(), UNNAMED) })
    }

    pub fn insert_comparison(self, predicate: FloatPredicate, a: Self, b: Self) -> Self {
        assert_floats(&[a, b]);
        // SAFETY: the types are checked.
        self.insert(|it| unsafe { LLVMBuildFCmp(it, predicate, a.raw(), b.raw(), UNNAMED) })
    }

    pub fn insert_select(self, condition: Self, yes: Self, no: Self) -> Self {
        assert_floats(&[yes, no]);
        let [condition, yes, no] = [condition, yes, no].map(Self::raw);
        // SAFETY: the types of the choices are checked.
        self.insert(|builder| unsafe { LLVMBuildSelect(builder, condition, yes, no, UNNAMED) })
    }

    pub fn insert_fma(self, operands: [Self; 3]) -> Self {
        assert_floats(&operands);
        let kind = operands[0].kind();
        let lanes = (kind.vector()).map_or(String::new(), |(_, lanes)| format!("v{lanes}"));
        let bits = kind.scalar().float_bits().unwrap_or_default();
        self.call_before(&format!("llvm.fma.{lanes}f{bits}"), kind, &operands)
    }
}

fn assert_floats(values: &[Value]) {
    let kind = values[0].kind();
    assert!(kind.scalar().float_bits().is_some() && values.iter().all(|it| it.kind() == kind));
}
