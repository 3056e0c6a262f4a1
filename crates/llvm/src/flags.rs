//! Function attributes that are either there or not, such as `noinline`.

use llvm_sys::LLVMAttributeFunctionIndex;
use llvm_sys::core::*;

use crate::Value;

fn kind(name: &str) -> u32 {
    // SAFETY: LLVM reads only `name`'s bytes.
    let kind = unsafe { LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()) };
    assert_ne!(kind, 0, "LLVM has no attribute {name}");
    kind
}

impl Value<'_> {
    pub fn has_flag(self, name: &str) -> bool {
        let function = self.as_a(LLVMIsAFunction);
        // SAFETY: the value is a function, and the kind exists.
        unsafe {
            !LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, kind(name)).is_null()
        }
    }

    pub fn set_flag(self, name: &str, is_set: bool) {
        let (function, kind) = (self.as_a(LLVMIsAFunction), kind(name));
        // SAFETY: the value is a function, and the kind exists.
        unsafe {
            LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, kind);
            if is_set {
                let attribute = LLVMCreateEnumAttribute(LLVMGetValueContext(function), kind, 0);
                LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute);
            }
        }
    }
}
