//! Integer arithmetic and accesses, inserted into verified IR. The module has to be verified again.

use std::ffi::c_char;

use llvm_sys::core::*;
use llvm_sys::prelude::*;

use crate::{IntPredicate, Opcode, Type, Value};

const UNNAMED: *const c_char = c"".as_ptr();

/// Inserts before one instruction. What it gives may be a constant.
#[derive(Clone, Copy)]
pub struct Builder<'m>(Value<'m>);

impl<'m> Value<'m> {
    pub fn builder(self) -> Builder<'m> {
        self.as_a(LLVMIsAInstruction);
        Builder(self)
    }

    /// Gives this instruction's users zeros instead, and leaves it as it is.
    pub fn replace_with_zero(self) {
        let zero = self.builder().zero(self);
        // SAFETY: the two have one type.
        unsafe { LLVMReplaceAllUsesWith(self.raw(), zero.raw()) };
    }

    /// Whether a front end made this write, only so that a variable has some value.
    pub fn is_automatic_initialisation(self) -> bool {
        let (raw, name) = (self.as_a(LLVMIsAInstruction), "annotation");
        // SAFETY: the kind is checked, and the name has that length.
        let node = unsafe {
            let context = LLVMGetValueContext(raw);
            let id = LLVMGetMDKindIDInContext(context, name.as_ptr().cast(), name.len() as u32);
            Self::new(LLVMGetMetadata(raw, id))
        };
        node.is_some_and(|node| node.operands().any(|word| word.string() == "auto-init"))
    }
}

impl<'m> Builder<'m> {
    pub fn integer_type(self, bits: u32) -> Type<'m> {
        assert!(bits > 0);
        // SAFETY: takes any value, and any width but 0.
        Type::new(unsafe { LLVMIntTypeInContext(LLVMGetValueContext(self.0.raw()), bits) })
    }

    pub fn int(self, bits: u32, number: u64) -> Value<'m> {
        let kind = self.integer_type(bits).0;
        let number = number & (u64::MAX >> 64u32.saturating_sub(bits));
        // SAFETY: the number fits the type, and constants live as long as their context.
        unsafe { Value::new(LLVMConstInt(kind, number, 0)) }.expect("constants can be made")
    }

    /// Of the type of `like`.
    pub fn zero(self, like: Value<'m>) -> Value<'m> {
        assert!(!like.kind().is_void());
        // SAFETY: the type has values, and constants live as long as their context.
        unsafe { Value::new(LLVMConstNull(like.kind().0)) }.expect("constants can be made")
    }

    fn integers(a: Value, b: Value) -> [LLVMValueRef; 2] {
        assert!(a.kind() == b.kind() && a.kind().integer_bits().is_some());
        [a.raw(), b.raw()]
    }

    pub fn and(self, a: Value<'m>, b: Value<'m>) -> Value<'m> {
        self.binary(Opcode::LLVMAnd, a, b)
    }

    pub fn or(self, a: Value<'m>, b: Value<'m>) -> Value<'m> {
        self.binary(Opcode::LLVMOr, a, b)
    }

    pub fn multiply(self, a: Value<'m>, b: Value<'m>) -> Value<'m> {
        self.binary(Opcode::LLVMMul, a, b)
    }

    fn binary(self, opcode: Opcode, a: Value<'m>, b: Value<'m>) -> Value<'m> {
        let [a, b] = Self::integers(a, b);
        // SAFETY: the operands are integers of one type, and the callers' opcodes take those.
        (self.0).insert(|builder| unsafe { LLVMBuildBinOp(builder, opcode, a, b, UNNAMED) })
    }

    pub fn compare(self, predicate: IntPredicate, a: Value<'m>, b: Value<'m>) -> Value<'m> {
        let [a, b] = Self::integers(a, b);
        // SAFETY: the operands are integers of one type.
        (self.0).insert(|builder| unsafe { LLVMBuildICmp(builder, predicate, a, b, UNNAMED) })
    }

    pub fn is_nonzero(self, integer: Value<'m>) -> Value<'m> {
        self.compare(IntPredicate::LLVMIntNE, integer, self.zero(integer))
    }

    pub fn is_zero(self, integer: Value<'m>) -> Value<'m> {
        self.compare(IntPredicate::LLVMIntEQ, integer, self.zero(integer))
    }

    pub fn select(self, condition: Value<'m>, a: Value<'m>, b: Value<'m>) -> Value<'m> {
        assert!(condition.kind().integer_bits() == Some(1) && a.kind() == b.kind());
        // SAFETY: the types are checked.
        self.0.insert(|builder| unsafe {
            LLVMBuildSelect(builder, condition.raw(), a.raw(), b.raw(), UNNAMED)
        })
    }

    /// Truncates an integer, or extends it by its sign.
    pub fn resize(self, integer: Value<'m>, bits: u32) -> Value<'m> {
        let ([raw, _], kind) = (Self::integers(integer, integer), self.integer_type(bits).0);
        // SAFETY: both types are integers.
        (self.0).insert(|builder| unsafe { LLVMBuildIntCast2(builder, raw, kind, 1, UNNAMED) })
    }

    pub fn to_pointer(self, integer: Value<'m>) -> Value<'m> {
        let [raw, _] = Self::integers(integer, integer);
        // SAFETY: the operand is an integer.
        self.0.insert(|builder| unsafe {
            let pointer = LLVMPointerTypeInContext(LLVMGetValueContext(raw), 0);
            LLVMBuildIntToPtr(builder, raw, pointer, UNNAMED)
        })
    }

    /// One component of a vector. Anything else is its own only component.
    pub fn component(self, vector: Value<'m>, index: usize) -> Value<'m> {
        if vector.kind().vector().is_none() {
            return vector;
        }
        let index = self.int(32, index as u64).raw();
        // SAFETY: the operand is a vector.
        (self.0).insert(|it| unsafe { LLVMBuildExtractElement(it, vector.raw(), index, UNNAMED) })
    }

    pub fn offset(self, pointer: Value<'m>, bytes: Value<'m>) -> Value<'m> {
        assert!(pointer.kind().is_pointer());
        let ([mut index, _], byte) = (Self::integers(bytes, bytes), self.integer_type(8).0);
        // SAFETY: the types are checked, and there is one index.
        self.0.insert(|builder| unsafe {
            LLVMBuildGEP2(builder, byte, pointer.raw(), &mut index, 1, UNNAMED)
        })
    }

    /// A private variable of so many integers.
    pub fn variable(self, bits: u32, count: u64, align: u32) -> Value<'m> {
        assert!(align.is_power_of_two());
        let element = self.integer_type(bits).0;
        // SAFETY: the type is sized, and the builder makes an `alloca`.
        self.0.insert(|builder| unsafe {
            let kind = match count {
                1 => element,
                _ => LLVMArrayType2(element, count),
            };
            let variable = LLVMBuildAlloca(builder, kind, UNNAMED);
            LLVMSetAlignment(variable, align);
            variable
        })
    }

    pub fn load(self, bits: u32, address: Value<'m>, align: u32) -> Value<'m> {
        assert!(align.is_power_of_two());
        let kind = self.integer_type(bits).0;
        // SAFETY: the builder makes a load.
        self.0.insert(|builder| unsafe {
            let load = LLVMBuildLoad2(builder, kind, address.raw(), UNNAMED);
            LLVMSetAlignment(load, align);
            load
        })
    }

    pub fn store(self, value: Value<'m>, address: Value<'m>, align: u32) {
        assert!(align.is_power_of_two());
        // SAFETY: the builder makes a store.
        self.0.insert(|builder| unsafe {
            let store = LLVMBuildStore(builder, value.raw(), address.raw());
            LLVMSetAlignment(store, align);
            store
        });
    }

    pub fn fill(self, address: Value<'m>, byte: Value<'m>, bytes: u64, align: u32) {
        assert!(address.kind().is_pointer() && byte.kind().integer_bits() == Some(8));
        assert!(align.is_power_of_two());
        let length = self.int(64, bytes).raw();
        // SAFETY: the types are checked.
        self.0.insert(|builder| unsafe {
            LLVMBuildMemSet(builder, address.raw(), byte.raw(), length, align)
        });
    }

    /// The ranges may overlap.
    pub fn copy(self, to: Value<'m>, from: Value<'m>, bytes: u64, align: u32) {
        assert!(to.kind().is_pointer() && from.kind().is_pointer() && align.is_power_of_two());
        let length = self.int(64, bytes).raw();
        // SAFETY: the types are checked.
        self.0.insert(|builder| unsafe {
            LLVMBuildMemMove(builder, to.raw(), align, from.raw(), align, length)
        });
    }
}
