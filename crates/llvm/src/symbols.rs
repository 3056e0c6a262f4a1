//! Adding to a module and taking from it, and how text that is added names what is there.

use llvm_sys::core::*;

use crate::{Module, Value, Visibility, take_message};
use ursa_ir::graph::closure;
use ursa_ir::{Quoted, Result};

impl Module {
    /// Adds definitions, whose text may name any symbol of this module without declaring it.
    pub fn append(&mut self, definitions: &str) -> Result<()> {
        // SAFETY: the module is live, and each step gets one of its aliases.
        let aliases =
            unsafe { Value::list(LLVMGetFirstGlobalAlias(self.raw()), LLVMGetNextGlobalAlias) };
        let symbols = self.functions().chain(self.variables()).chain(aliases);
        // The parser declares intrinsics itself.
        let symbols: Vec<_> = symbols.filter(|s| !s.name().starts_with("llvm.")).collect();
        // Only the name of a declaration matters to the linker.
        let declare = |symbol: &Value| format!("declare void {}()\n", symbol.symbol());
        let text = symbols.iter().map(declare).collect::<String>() + definitions;
        let new = Self::parse_in(self.context(), text)?;
        let private = symbols
            .iter()
            .filter(|s| s.visibility() == Visibility::Private);
        let private: Vec<_> = private.map(|s| (s.raw(), s.linkage())).collect();
        // SAFETY: these are globals, and the linker replaces none, since `new` only declares them.
        unsafe {
            for &(symbol, _) in &private {
                LLVMSetLinkage(symbol, llvm_sys::LLVMLinkage::LLVMExternalLinkage);
            }
            self.link(new)?;
            for (symbol, linkage) in private {
                LLVMSetLinkage(symbol, linkage);
            }
        }
        Ok(())
    }

    /// Deletes the function `name`, unless it is used.
    pub fn discard(&mut self, name: &str) {
        if let Some(function) = self.function(name).filter(|function| !function.is_used()) {
            // SAFETY: nothing uses the function, and no other handle borrows the module.
            unsafe { LLVMDeleteFunction(function.raw()) };
        }
    }

    /// Deletes the functions that no root leads to.
    pub fn keep_reachable(&mut self, is_root: impl Fn(Value) -> bool) {
        let reached = closure(self.functions().filter(|&f| is_root(f)), Value::references);
        let unreached = self.functions().filter(|f| !reached.contains(f));
        for function in unreached.map(Value::raw).collect::<Vec<_>>() {
            // SAFETY: nothing uses the function by then, and no other handle borrows the module.
            unsafe {
                LLVMReplaceAllUsesWith(function, LLVMGetPoison(LLVMTypeOf(function)));
                LLVMDeleteFunction(function);
            }
        }
    }

    /// Gives the unused function `name` a further parameter for each of the `getters`, to
    /// take the place of its calls of that function. It loses its attributes.
    pub fn turn_calls_into_parameters(&mut self, name: &str, getters: &[String]) {
        let find = |name: &str| self.function(name).expect("the function exists");
        let (old, getters) = (
            find(name),
            Vec::from_iter(getters.iter().map(|it| find(it))),
        );
        assert!(!old.is_used() && !getters.contains(&old));
        old.set_name("");
        // SAFETY: each parameter replaces values of its own type. What is deleted is unused by
        // then, and no other handle borrows the module.
        unsafe {
            let result =
                |function: &Value| LLVMGetReturnType(LLVMGlobalGetValueType(function.raw()));
            let mut types: Vec<_> = old.parameters().map(|it| LLVMTypeOf(it.raw())).collect();
            let first = types.len();
            types.extend(getters.iter().map(result));
            let kind = LLVMFunctionType(result(&old), types.as_mut_ptr(), types.len() as u32, 0);
            let new = Self::declare(self.raw(), name, kind);
            for (index, parameter) in (0..).zip(old.parameters()) {
                LLVMReplaceAllUsesWith(parameter.raw(), LLVMGetParam(new, index));
            }
            for call in old.instructions().collect::<Vec<_>>() {
                let index = getters.iter().position(|&it| call.callee() == Some(it));
                if let Some(index) = index.filter(|n| types[first + n] == LLVMTypeOf(call.raw())) {
                    LLVMReplaceAllUsesWith(call.raw(), LLVMGetParam(new, (first + index) as u32));
                    LLVMInstructionEraseFromParent(call.raw());
                }
            }
            for block in old.blocks().collect::<Vec<_>>() {
                LLVMRemoveBasicBlockFromParent(block.raw());
                LLVMAppendExistingBasicBlock(new, block.raw());
            }
            LLVMDeleteFunction(old.raw());
        }
    }
}

impl Value<'_> {
    /// How text names a global. One that has no name is given one.
    pub fn symbol(self) -> String {
        if self.name().is_empty() {
            self.set_name("unnamed");
        }
        let mut length = 0;
        // SAFETY: takes any value, and gives `length` bytes that live until it is renamed.
        let name: &[u8] = unsafe {
            std::slice::from_raw_parts(LLVMGetValueName2(self.raw(), &mut length).cast(), length)
        };
        format!("@{}", Quoted(name))
    }

    /// How text gives a global, a null pointer or a number, without its type.
    pub fn literal(self) -> Option<String> {
        if self.is(LLVMIsAGlobalValue) {
            return Some(self.symbol());
        }
        let kinds = [
            LLVMIsAConstantInt,
            LLVMIsAConstantFP,
            LLVMIsAConstantPointerNull,
        ];
        // SAFETY: takes any value, and the text is ours to free.
        let print = || unsafe { take_message(LLVMPrintValueToString(self.raw())) };
        let typed = kinds.into_iter().any(|kind| self.is(kind)).then(print)?;
        Some(typed.rsplit(' ').next()?.to_owned())
    }
}
