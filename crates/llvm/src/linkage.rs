//! Definitions that may give way to those of other modules.

use llvm_sys::LLVMLinkage;
use llvm_sys::comdat::LLVMSetComdat;
use llvm_sys::core::*;

use crate::{Module, Value};

impl Value<'_> {
    pub fn is_weak(self) -> bool {
        self.linkage() == LLVMLinkage::LLVMWeakAnyLinkage
    }

    /// A comdat only tells a native linker what to keep.
    pub fn leave_comdat(self) {
        // SAFETY: the kind is checked.
        unsafe { LLVMSetComdat(self.as_a(LLVMIsAGlobalObject), std::ptr::null_mut()) };
    }

    pub fn is_inline_function(self) -> bool {
        self.is(LLVMIsAFunction) && self.has_attribute(None, "inlinehint")
    }

    /// Makes all uses of a function or variable go to the declaration `name`. A function's body is
    /// left behind, unused.
    pub fn give_way_to(self, name: &str) {
        let raw = self.as_a(LLVMIsAGlobalObject);
        // SAFETY: the kinds are checked, and the declaration has the function's type.
        unsafe {
            if self.is(LLVMIsAGlobalVariable) {
                LLVMSetInitializer(raw, std::ptr::null_mut());
                return self.make_external();
            }
            self.set_name("");
            let (module, kind) = (LLVMGetGlobalParent(raw), LLVMGlobalGetValueType(raw));
            LLVMReplaceAllUsesWith(raw, Module::declare(module, name, kind));
        }
    }
}
