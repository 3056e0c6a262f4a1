//! Alias scopes: an access in a scope overlaps none that is kept out of it.

use llvm_sys::core::*;

use crate::Value;

impl Value<'_> {
    pub fn put_in_alias_scope(self, name: &str) {
        self.list_scope("alias.scope", name);
    }

    pub fn keep_out_of_alias_scope(self, name: &str) {
        self.list_scope("noalias", name);
    }

    /// Adds to one of an instruction's lists, in which `restrict` may have left other scopes.
    fn list_scope(self, list: &str, name: &str) {
        let instruction = self.as_a(LLVMIsAInstruction);
        // SAFETY: the kind is checked, each length is that of its text or array, and the operands
        // of a list are nodes.
        unsafe {
            let context = LLVMGetValueContext(instruction);
            let kind = LLVMGetMDKindIDInContext(context, list.as_ptr().cast(), list.len() as u32);
            let node =
                |parts: &mut [_]| LLVMMDNodeInContext2(context, parts.as_mut_ptr(), parts.len());
            let name = LLVMMDStringInContext2(context, name.as_ptr().cast(), name.len());
            let domain = node(&mut [name]);
            let others = Self::new(LLVMGetMetadata(instruction, kind))
                .into_iter()
                .flat_map(Self::operands);
            let mut scopes = Vec::from_iter(others.map(|it| LLVMValueAsMetadata(it.raw())));
            scopes.push(node(&mut [name, domain]));
            LLVMSetMetadata(
                instruction,
                kind,
                LLVMMetadataAsValue(context, node(&mut scopes)),
            );
        }
    }
}
