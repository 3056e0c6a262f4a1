//! Looking into a module, and the few edits that are awkward to make in text.
//!
//! Nothing here deletes, so a handle is valid for as long as it borrows its module. Each accessor
//! checks the kind of its value, since LLVM does not.

use std::marker::PhantomData;
use std::ptr::NonNull;

use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::{LLVMBasicBlock, LLVMLinkage, LLVMValue};

use crate::Module;

/// A function, variable, instruction, parameter or constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value<'m>(NonNull<LLVMValue>, PhantomData<&'m Module>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block<'m>(NonNull<LLVMBasicBlock>, PhantomData<&'m Module>);

/// One of LLVM's `LLVMIsA*` functions.
pub(crate) type KindTest = unsafe extern "C" fn(LLVMValueRef) -> LLVMValueRef;

impl Module {
    pub fn functions(&self) -> impl Iterator<Item = Value<'_>> {
        // SAFETY: the module is live, and each step gets one of its functions.
        unsafe { Value::list(LLVMGetFirstFunction(self.raw()), LLVMGetNextFunction) }
    }

    pub fn variables(&self) -> impl Iterator<Item = Value<'_>> {
        // SAFETY: the module is live, and each step gets one of its variables.
        unsafe { Value::list(LLVMGetFirstGlobal(self.raw()), LLVMGetNextGlobal) }
    }

    pub fn function(&self, name: &str) -> Option<Value<'_>> {
        let (start, length) = (name.as_ptr().cast(), name.len());
        // SAFETY: the module is live, and the result is null or one of its functions.
        unsafe { Value::new(LLVMGetNamedFunctionWithLength(self.raw(), start, length)) }
    }

    /// Declares a function. A name that is taken gets a suffix.
    ///
    /// # Safety
    /// `module` is live, and `kind` is a function type of its context.
    pub(crate) unsafe fn declare(
        module: LLVMModuleRef,
        name: &str,
        kind: LLVMTypeRef,
    ) -> LLVMValueRef {
        // SAFETY: as the caller promises. LLVM copies the name.
        unsafe {
            let function = LLVMAddFunction(module, c"".as_ptr(), kind);
            LLVMSetValueName2(function, name.as_ptr().cast(), name.len());
            function
        }
    }

    /// The names of the functions that are declared and not defined.
    pub fn undefined_functions(&self) -> Vec<String> {
        self.functions()
            .filter(|f| f.is_declaration())
            .map(Value::name)
            .collect()
    }
}

impl<'m> Value<'m> {
    /// # Safety
    /// `raw` is null or lives for `'m`.
    pub(crate) unsafe fn new(raw: LLVMValueRef) -> Option<Self> {
        NonNull::new(raw).map(|raw| Self(raw, PhantomData))
    }

    /// # Safety
    /// `first` is null or lives for `'m`, and `next` steps along the list that it is in.
    pub(crate) unsafe fn list(first: LLVMValueRef, next: KindTest) -> impl Iterator<Item = Self> {
        // SAFETY: as the caller promises.
        unsafe {
            std::iter::successors(Self::new(first), move |value| Self::new(next(value.raw())))
        }
    }

    pub(crate) fn raw(self) -> LLVMValueRef {
        self.0.as_ptr()
    }

    pub(crate) fn is(self, kind: KindTest) -> bool {
        // SAFETY: these tests take any value.
        !unsafe { kind(self.raw()) }.is_null()
    }

    /// The raw value, which the caller knows to be of this kind.
    pub(crate) fn as_a(self, kind: KindTest) -> LLVMValueRef {
        assert!(self.is(kind), "`{}` is another kind of value", self.name());
        self.raw()
    }

    pub fn name(self) -> String {
        let mut length = 0;
        // SAFETY: takes any value, and gives `length` bytes that live until it is renamed.
        unsafe { crate::text(LLVMGetValueName2(self.raw(), &mut length), length) }
    }

    pub fn set_name(self, name: &str) {
        // SAFETY: LLVM copies the name.
        unsafe {
            LLVMSetValueName2(
                self.as_a(LLVMIsAGlobalValue),
                name.as_ptr().cast(),
                name.len(),
            )
        }
    }

    pub fn is_used(self) -> bool {
        assert!(self.is(LLVMIsAGlobalValue) || self.is(LLVMIsAInstruction));
        // SAFETY: globals and instructions keep a list of their uses.
        !unsafe { LLVMGetFirstUse(self.raw()) }.is_null()
    }

    pub fn is_declaration(self) -> bool {
        // SAFETY: the kind is checked.
        unsafe { LLVMIsDeclaration(self.as_a(LLVMIsAGlobalValue)) != 0 }
    }

    pub(crate) fn linkage(self) -> LLVMLinkage {
        // SAFETY: the kind is checked.
        unsafe { LLVMGetLinkage(self.as_a(LLVMIsAGlobalValue)) }
    }

    /// A variable whose storage is outside the module, though its value may be known inside.
    pub fn is_imported_variable(self) -> bool {
        let copy = self.linkage() == LLVMLinkage::LLVMAvailableExternallyLinkage;
        self.is(LLVMIsAGlobalVariable) && (copy || self.is_declaration())
    }

    pub fn make_internal(self) {
        self.set_linkage(LLVMLinkage::LLVMInternalLinkage);
    }

    pub fn make_external(self) {
        self.set_linkage(LLVMLinkage::LLVMExternalLinkage);
    }

    pub(crate) fn set_linkage(self, linkage: LLVMLinkage) {
        let raw = self.as_a(LLVMIsAGlobalObject);
        // SAFETY: the kind is checked.
        unsafe {
            llvm_sys::comdat::LLVMSetComdat(raw, std::ptr::null_mut());
            LLVMSetLinkage(raw, linkage);
        }
    }

    /// A function's blocks, the entry first.
    pub fn blocks(self) -> impl Iterator<Item = Block<'m>> {
        // SAFETY: the kind is checked, and each step gets one of the function's blocks.
        unsafe {
            let first = Block::new(LLVMGetFirstBasicBlock(self.as_a(LLVMIsAFunction)));
            std::iter::successors(first, |block| {
                Block::new(LLVMGetNextBasicBlock(block.raw()))
            })
        }
    }

    /// A function's instructions.
    pub fn instructions(self) -> impl Iterator<Item = Self> {
        self.blocks().flat_map(Block::instructions)
    }

    /// The function that an instruction calls by name.
    pub fn callee(self) -> Option<Self> {
        // SAFETY: the kind is checked.
        let called = || unsafe { Self::new(LLVMIsAFunction(LLVMGetCalledValue(self.raw()))) };
        self.is(LLVMIsACallInst).then(called)?
    }

    /// The functions that a function calls by name.
    pub fn callees(self) -> Vec<Self> {
        self.instructions().filter_map(Self::callee).collect()
    }

    /// Whether it calls a function whose name starts so.
    pub(crate) fn calls(self, prefix: &str) -> bool {
        self.callee().is_some_and(|f| f.name().starts_with(prefix))
    }

    pub fn is_indirect_call(self) -> bool {
        self.is(LLVMIsACallInst) && self.callee().is_none()
    }

    /// An `alloca` that is no part of its function's fixed frame.
    pub fn grows_stack(self) -> bool {
        // SAFETY: the kind is checked, and an `alloca` has a block and a count.
        self.is(LLVMIsAAllocaInst)
            && unsafe {
                let in_entry =
                    LLVMGetPreviousBasicBlock(LLVMGetInstructionParent(self.raw())).is_null();
                !in_entry || LLVMIsConstant(LLVMGetOperand(self.raw(), 0)) == 0
            }
    }

    /// The instruction after this one in its block.
    pub fn next_instruction(self) -> Option<Self> {
        // SAFETY: the kind is checked.
        unsafe { Self::new(LLVMGetNextInstruction(self.as_a(LLVMIsAInstruction))) }
    }

    /// Inserts before this instruction the value that `build` makes.
    pub(crate) fn insert(self, build: impl FnOnce(LLVMBuilderRef) -> LLVMValueRef) -> Self {
        let before = self.as_a(LLVMIsAInstruction);
        // SAFETY: the kind is checked, and what a builder makes belongs to the module.
        unsafe {
            let builder = LLVMCreateBuilderInContext(LLVMGetValueContext(before));
            LLVMPositionBuilderBefore(builder, before);
            let built = Self::new(build(builder));
            LLVMDisposeBuilder(builder);
            built.expect("LLVM's builders do not fail")
        }
    }
}

impl<'m> Block<'m> {
    /// # Safety
    /// `raw` is null or lives for `'m`.
    pub(crate) unsafe fn new(raw: LLVMBasicBlockRef) -> Option<Self> {
        NonNull::new(raw).map(|raw| Self(raw, PhantomData))
    }

    pub(crate) fn raw(self) -> LLVMBasicBlockRef {
        self.0.as_ptr()
    }

    pub fn instructions(self) -> impl Iterator<Item = Value<'m>> {
        // SAFETY: the block is live, and each step gets one of its instructions.
        unsafe { Value::list(LLVMGetFirstInstruction(self.raw()), LLVMGetNextInstruction) }
    }

    /// The first instruction that is not a phi.
    pub fn start(self) -> Option<Value<'m>> {
        self.instructions()
            .find(|instruction| !instruction.is(LLVMIsAPHINode))
    }

    pub fn successors(self) -> Vec<Self> {
        // SAFETY: the indices are within the count of the block's terminator.
        unsafe {
            let Some(last) = Value::new(LLVMGetBasicBlockTerminator(self.raw())) else {
                return Vec::new();
            };
            let indices = 0..LLVMGetNumSuccessors(last.raw());
            indices
                .filter_map(|index| Self::new(LLVMGetSuccessor(last.raw(), index)))
                .collect()
        }
    }
}
