//! Calls, and the functions that a runtime is expected to supply.

use spirv::Op;

use super::{Translator, internal_name};
use crate::error::{Result, require};
use crate::index::{FunctionInfo, Index, Signature};
use crate::ir::{Class, Quoted, Ty, Value};
use ursa_ir::intrinsics::HOST_ASSERT_FAIL;

/// SYCL's device library defines it only to record a failure, for runtimes that cannot report one.
const ASSERT_FAIL: &str = "__devicelib_assert_fail";

/// The LLVM intrinsics that a module may import: producers pass on those that they cannot
/// translate. Each has this many arguments, of its result's type and this class.
const LLVM_INTRINSICS: &[(&str, usize, Class)] = &[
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

/// The LLVM intrinsic that a function stands for, without its prefix and suffix: the function is
/// an import of `llvm.fshl.i32`, say, or the body that Khronos's translator writes for it and calls
/// `spirv.llvm_fshl_i32`. Those bodies are wrong for some arguments: the funnel shifts shift by the
/// whole width when the count is zero, and the test for overflow compares the wrong factor.
fn llvm_intrinsic(index: &Index, function: &FunctionInfo) -> Option<String> {
    let name = if function.has_body {
        let names = [Some(function.symbol()), index.annotations.name(function.id)];
        names
            .into_iter()
            .find_map(|name| name?.strip_prefix("spirv.llvm_"))?
    } else {
        function.symbol().strip_prefix("llvm.")?
    };
    let (base, _suffix) = name.rsplit_once(['.', '_'])?;
    Some(base.replace('_', "."))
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
        if let Some(name) = llvm_intrinsic(self.index, callee)
            && let Some(value) = self.call_llvm(&name, ty, &arguments)?
        {
            return Ok(value);
        }
        self.uses.callees.insert(callee.id);
        if callee.has_body {
            return Ok(self.ir.call(ty, internal_name(callee.id), &arguments));
        }
        self.ir.spend_on_name(callee.symbol())?;
        let name = Quoted(callee.symbol().as_bytes());
        Ok(self.ir.call(ty, format_args!("@{name}"), &arguments))
    }

    /// `None` unless the intrinsic is one that we know, and these are its types.
    fn call_llvm(&mut self, name: &str, ty: Ty, arguments: &[Value]) -> Result<Option<Value<'m>>> {
        if let ("umul.with.overflow", &[a, b]) = (name, arguments) {
            b.ty.expect(a.ty.expect_class(Class::Int)?)?;
            let high = self.call_library(a.ty, "u_mul_hi", &[a, b])?;
            let parts = [self.ir.binary("mul", a, b), self.ir.test("ne", high, 0)];
            self.index
                .types
                .check_parts(ty, parts.iter().map(|part| part.ty))?;
            return Ok(Some(self.ir.composite(ty, &parts)));
        }
        if let (Some(("memcpy" | "memmove", _)), &[to, from, bytes, volatile]) =
            (name.split_once('.'), arguments)
        {
            for pointer in [to, from] {
                pointer.ty.expect_class(Class::Pointer)?;
            }
            bytes.ty.expect_scalar(Class::Int)?;
            let bytes = self.ir.resize("zext", bytes, Ty::I64);
            self.ir
                .copy((to, 1), (from, 1), bytes, volatile.constant() != Some(0));
            return Ok(Some(Value::undefined(Ty::VOID)));
        }
        let known = ty
            .class()
            .is_some_and(|class| LLVM_INTRINSICS.contains(&(name, arguments.len(), class)));
        let fits = known && arguments.iter().all(|argument| argument.ty == ty);
        Ok(fits.then(|| self.ir.llvm(name, arguments)))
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
