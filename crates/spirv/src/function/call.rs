//! Calls, and the functions that a runtime is expected to supply.

use spirv::Op;

use super::{Translator, internal_name};
use crate::error::{Result, require};
use crate::index::{FunctionInfo, Signature};
use crate::intrinsics::HOST_ASSERT_FAIL;
use crate::ir::{Class, Quoted, Ty, Value};

/// SYCL's device library defines it only to record a failure, for runtimes that cannot report one.
const ASSERT_FAIL: &str = "__devicelib_assert_fail";

/// The LLVM intrinsics that a module may import: producers pass on those that they cannot
/// translate. Each has this many arguments, of its result's type and this class.
const LLVM_IMPORTS: &[(&str, usize, Class)] = &[
    ("uadd.sat", 2, Class::Int),
    ("usub.sat", 2, Class::Int),
    ("sadd.sat", 2, Class::Int),
    ("ssub.sat", 2, Class::Int),
    ("smin", 2, Class::Int),
    ("smax", 2, Class::Int),
    ("umin", 2, Class::Int),
    ("umax", 2, Class::Int),
    ("bitreverse", 1, Class::Int),
    ("ctpop", 1, Class::Int),
    ("fshl", 3, Class::Int),
    ("fshr", 3, Class::Int),
    ("minimum", 2, Class::Float),
    ("maximum", 2, Class::Float),
];

/// The entry of [`LLVM_IMPORTS`] that an import of this name and type stands for.
fn llvm_import(name: &str, signature: &Signature) -> Option<&'static str> {
    let (base, _suffix) = name.strip_prefix("llvm.")?.rsplit_once('.')?;
    let &(base, arity, class) = LLVM_IMPORTS.iter().find(|entry| entry.0 == base)?;
    let ty = signature.result;
    (ty.is(class) && signature.parameters == vec![ty; arity]).then_some(base)
}

impl<'m> Translator<'_, 'm> {
    fn arguments(&mut self, signature: &Signature) -> Result<Vec<Value<'m>>> {
        let arguments = self.remaining_operands()?;
        let complete = arguments.len() == signature.parameters.len();
        require(complete, "the callee takes a different number of arguments")?;
        let mut pairs = arguments.iter().zip(&signature.parameters);
        pairs.try_for_each(|(argument, &parameter)| argument.ty.expect(parameter))?;
        Ok(arguments)
    }

    pub(super) fn call(&mut self, _: Op, _: Ty) -> Result<Value<'m>> {
        let callee = self.index.function(self.operands.word()?)?;
        let signature = self.index.types.signature(callee.type_id)?;
        let (ty, arguments) = (signature.result, self.arguments(signature)?);
        if self.is_assert_fail(callee, signature) {
            return Ok(self.ir.external(ty, HOST_ASSERT_FAIL, &arguments));
        }
        if let Some(name) = llvm_import(callee.symbol(), signature).filter(|_| !callee.has_body) {
            return Ok(self.ir.llvm(name, &arguments));
        }
        self.uses.callees.insert(callee.id);
        if callee.has_body {
            return Ok(self.ir.call(ty, internal_name(callee.id), &arguments));
        }
        self.ir.spend_on_name(callee.symbol())?;
        let name = Quoted(callee.symbol().as_bytes());
        Ok(self.ir.call(ty, format_args!("@{name}"), &arguments))
    }

    fn is_assert_fail(&self, callee: &FunctionInfo, signature: &Signature) -> bool {
        let named = callee.symbol() == ASSERT_FAIL
            || self.index.annotations.name(callee.id) == Some(ASSERT_FAIL);
        let expected = || [&[Ty::PTR, Ty::PTR, Ty::I32, Ty::PTR][..], &[Ty::I64; 6]].concat();
        named && signature.result == Ty::VOID && signature.parameters == expected()
    }

    pub(super) fn call_indirectly(&mut self, _: Op, _: Ty) -> Result<Value<'m>> {
        let callee = self.operand()?;
        let types = &self.index.types;
        let signature = types.signature(types.pointer(callee.ty)?.pointee)?;
        let arguments = self.arguments(signature)?;
        self.uses.calls_indirectly = true;
        Ok(self
            .ir
            .call(signature.result, format_args!("{callee:#}"), &arguments))
    }
}
