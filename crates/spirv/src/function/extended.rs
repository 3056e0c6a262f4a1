//! The OpenCL.std instructions. Nearly all are calls into the built-in library.

use spirv::{FPRoundingMode, Op, OpenclStd100Op as Std};

use super::Translator;
use super::convert::rounding_suffix;
use crate::error::{Problem, Result, require};
use crate::expect::Expect;
use crate::index::InstructionSet;
use ursa_builtins::lower::printf;
use ursa_builtins::{defines, standard_name};
use ursa_ir::{Kind, Type, Value};

impl<'m> Translator<'_, 'm> {
    /// Calls the overload of a built-in function that has these types.
    pub(super) fn call_library(
        &mut self,
        ty: Type,
        base: &str,
        arguments: &[Value],
    ) -> Result<Value<'m>> {
        self.call_built_in(ty, standard_name(base, ty, arguments), arguments)
    }

    pub(super) fn call_built_in(
        &mut self,
        ty: Type,
        symbol: String,
        arguments: &[Value],
    ) -> Result<Value<'m>> {
        if !self.context.library.contains(&symbol) && !defines(&symbol) {
            let name = symbol.trim_start_matches("ursa.ocl.");
            let what = format!("{name} (the function, its result type and operand types)");
            return Err(Problem::Unsupported(what));
        }
        let result = self.ir.external(ty, &symbol, arguments);
        self.context.library.insert(symbol);
        Ok(result)
    }

    pub(super) fn extended(&mut self, _: Op, ty: Type) -> Result<Value<'m>> {
        if let InstructionSet::Unknown(name) = self.index.instruction_set(self.operands.word()?)? {
            return Err(Problem::Unsupported(format!("the instruction set {name}")));
        }
        let function = self
            .operands
            .enumerant(Std::from_u32, "OpenCL.std instruction")?;
        let mut name = format!("{function:?}");
        let arguments = match function {
            Std::printf => return self.printf(),
            Std::prefetch => {
                let (_pointer, _count) = (self.operand_in(Kind::Pointer)?, self.setting()?);
                return Ok(Value::zero(Type::VOID));
            }
            Std::mad => {
                let (a, b) = self.pair_in(Kind::Float)?;
                let c = self.operand_of(a.ty)?;
                return Ok(self.multiply_add(a, b, c));
            }
            // LLVM's SPIR-V back end leaves OpenCL C's one exponent for a whole vector as it is.
            Std::ldexp => {
                let (value, mut exponent) = (self.operand()?, self.operand()?);
                if !exponent.ty.is_vector() {
                    exponent = self.ir.splat(exponent, value.ty.lanes);
                }
                vec![value, exponent]
            }
            Std::vloadn | Std::vload_halfn | Std::vloada_halfn => {
                let arguments = vec![self.count(Type::ULONG)?, self.operand()?];
                let agrees = self.operands.word()? == ty.lanes;
                require(agrees, "the result has a different number of components")?;
                arguments
            }
            Std::vstore_half_r | Std::vstore_halfn_r | Std::vstorea_halfn_r => {
                let arguments = vec![self.operand()?, self.count(Type::ULONG)?, self.operand()?];
                let mode = self
                    .operands
                    .enumerant(FPRoundingMode::from_u32, "rounding")?;
                name += rounding_suffix(mode);
                arguments
            }
            _ => self.remaining_operands()?,
        };
        self.call_library(ty, &name, &arguments)
    }

    fn printf(&mut self) -> Result<Value<'m>> {
        let (format, arguments) = (self.operand_in(Kind::Pointer)?, self.remaining_operands()?);
        for Value { ty, .. } in &arguments {
            ty.expect_that(ty.is_plain() && ty.bits <= 64, "a scalar or vector")?;
        }
        let buffer = self.in_prologue(|this| printf::buffer(this.ir, &arguments));
        Ok(printf::call(self.ir, format, &arguments, buffer))
    }
}
