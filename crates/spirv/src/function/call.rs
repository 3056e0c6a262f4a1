//! Calls, and the functions that a runtime is expected to supply.

use spirv::Op;

use super::Translator;
use super::exit::EXIT;
use crate::error::{Problem, Result, require};
use crate::expect::Expect;
use crate::index::{FunctionInfo, Index, Signature};
use ursa_ir::intrinsics::HOST_ASSERT_FAIL;
use ursa_ir::{Kind, Quoted, Type, Value, emit, list};

/// SYCL's device library defines it only to record a failure, for runtimes that cannot report one.
const ASSERT_FAIL: &str = "__devicelib_assert_fail";

/// The LLVM intrinsics that a module may import: producers pass on those that they cannot
/// translate. Each has this many arguments, of its result's type and this kind.
const LLVM_INTRINSICS: &[(&str, usize, Kind)] = &[
    ("uadd.sat", 2, Kind::Int),
    ("usub.sat", 2, Kind::Int),
    ("sadd.sat", 2, Kind::Int),
    ("ssub.sat", 2, Kind::Int),
    ("smin", 2, Kind::Int),
    ("smax", 2, Kind::Int),
    ("umin", 2, Kind::Int),
    ("umax", 2, Kind::Int),
    ("bitreverse", 1, Kind::Int),
    ("ctpop", 1, Kind::Int),
    ("fshl", 3, Kind::Int),
    ("fshr", 3, Kind::Int),
    ("minimum", 2, Kind::Float),
    ("maximum", 2, Kind::Float),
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

    pub(super) fn call(&mut self, _: Op, _: Type) -> Result<Value<'m>> {
        let callee = self.index.function(self.operands.word()?)?;
        let signature = self.index.types.signature(callee.type_id)?;
        let (ty, arguments) = (signature.result, self.arguments(signature)?);
        if self.is_assert_fail(callee, signature) {
            return Ok(self.ir.external(ty, HOST_ASSERT_FAIL, &arguments));
        }
        if !callee.has_body && callee.symbol() == EXIT {
            return Ok(self.exit());
        }
        if let Some(name) = llvm_intrinsic(self.index, callee)
            && let Some(value) = self.call_llvm(&name, ty, &arguments)?
        {
            return Ok(value);
        }
        if !callee.has_body && callee.symbol().starts_with("llvm.") {
            return Err(Problem::Unsupported(format!("`{}`", callee.symbol())));
        }
        self.uses.callees.insert(callee.id);
        if callee.has_body {
            return Ok(self.call_own(ty, callee.id, arguments));
        }
        self.context.spend_on_name(callee.symbol())?;
        Ok(self.ir.call(ty, Quoted(callee.symbol()), &arguments))
    }

    /// `None` unless the intrinsic is one that we know, and these are its types.
    fn call_llvm(
        &mut self,
        name: &str,
        ty: Type,
        arguments: &[Value],
    ) -> Result<Option<Value<'m>>> {
        if let ("umul.with.overflow", &[a, b]) = (name, arguments) {
            b.ty.expect(a.ty.expect_kind(Kind::Int)?)?;
            let high = self.call_library(a.ty, "u_mul_hi", &[a, b])?;
            let parts = [
                self.ir.binary("mul", a, b),
                self.ir.compare_with("ne", high, 0),
            ];
            self.index
                .types
                .check_parts(ty, parts.iter().map(|part| part.ty))?;
            return Ok(Some(self.assemble(ty, &parts)));
        }
        if let (Some(("memcpy" | "memmove", _)), &[to, from, bytes, volatile]) =
            (name.split_once('.'), arguments)
        {
            for pointer in [to, from] {
                pointer.ty.expect_kind(Kind::Pointer)?;
            }
            bytes.ty.expect_scalar(Kind::Int)?;
            let bytes = self.ir.cast_lanes(bytes, Type::ULONG);
            self.ir
                .copy((to, 1), (from, 1), bytes, volatile.constant() != Some(0));
            return Ok(Some(Value::zero(Type::VOID)));
        }
        let known = LLVM_INTRINSICS.contains(&(name, arguments.len(), ty.kind));
        let fits = known && arguments.iter().all(|argument| argument.ty == ty);
        Ok(fits.then(|| self.ir.llvm(name, arguments)))
    }

    fn is_assert_fail(&self, callee: &FunctionInfo, signature: &Signature) -> bool {
        let named = callee.symbol() == ASSERT_FAIL
            || self.index.annotations.name(callee.id) == Some(ASSERT_FAIL);
        let expected = || {
            [
                &[Type::POINTER, Type::POINTER, Type::UINT, Type::POINTER][..],
                &[Type::ULONG; 6],
            ]
            .concat()
        };
        named && signature.result == Type::VOID && signature.parameters == expected()
    }

    pub(super) fn assembly(&mut self, _: Op, ty: Type) -> Result<Value<'m>> {
        let id = self.operands.word()?;
        let assembly = self.index.assemblies.get(&id);
        let assembly = assembly.ok_or(Problem::wrong_kind(id, "inline assembly"))?;
        let assembly = (assembly.as_ref()).ok_or(Problem::unsupported("inline assembly"))?;
        let types = match assembly.outputs() {
            0 => Vec::new(),
            1 => vec![ty],
            count => {
                let part = |index| self.index.types.part_of(ty, index as u64);
                (0..count).map(part).collect::<Result<_>>()?
            }
        };
        let inputs = self.remaining_operands()?;
        let outputs = assembly.write(self.ir, &inputs, &types);
        let outputs = outputs.ok_or(Problem::Invalid("the operands do not fit the constraints"))?;
        match outputs[..] {
            [] => Ok(Value::VOID),
            [only] => Ok(only),
            _ => {
                self.index.types.check_parts(ty, types.into_iter())?;
                Ok(self.assemble(ty, &outputs))
            }
        }
    }

    pub(super) fn call_indirectly(&mut self, _: Op, _: Type) -> Result<Value<'m>> {
        let callee = self.operand()?;
        let types = &self.index.types;
        let signature = types.signature(types.pointer(callee.ty)?.pointee)?;
        let arguments = self.arguments(signature)?;
        Ok(self.call_pointer(signature.result, callee, &arguments))
    }

    /// The operands are a table, a count of arguments, those, and the names of vector variants. The
    /// table starts with the scalar function.
    pub(super) fn call_through_table(&mut self, _: Op, ty: Type) -> Result<Value<'m>> {
        let table = self.operand_in(Kind::Pointer)?;
        let arguments = (0..self.operands.word()?).map(|_| self.operand());
        let arguments = arguments.collect::<Result<Vec<_>>>()?;
        let _variants = self.operands.rest();
        Ok(self.call_pointer(ty, self.ir.load(Type::POINTER, table), &arguments))
    }

    fn call_pointer(&mut self, ty: Type, callee: Value, arguments: &[Value]) -> Value<'m> {
        self.uses.calls_indirectly = true;
        emit!(self.ir, ty, "call {ty} {callee:#}({})", list(arguments))
    }
}
