//! The OpenCL.std instructions. Nearly all are calls into the built-in library.

use std::fmt::Write;

use spirv::{FPRoundingMode, Op, OpenclStd100Op as Std};

use super::Translator;
use super::convert::rounding_suffix;
use crate::error::{Problem, Result, require};
use crate::index::InstructionSet;
use crate::ir::{Class, Ty, Value, emit};
use ursa_ir::intrinsics::HOST_PRINTF;

impl<'m> Translator<'_, 'm> {
    /// Calls the overload of a built-in function that has these types.
    pub(super) fn call_library(
        &mut self,
        ty: Ty,
        base: &str,
        arguments: &[Value],
    ) -> Result<Value<'m>> {
        let mut name = String::from(base);
        for ty in [ty]
            .into_iter()
            .chain(arguments.iter().map(|argument| argument.ty))
        {
            let _ = write!(name, ".{}", ty.suffix());
        }
        self.call_library_exactly(ty, &name, arguments)
    }

    /// Calls a built-in function whose name already spells its types.
    pub(super) fn call_library_exactly(
        &mut self,
        ty: Ty,
        name: &str,
        arguments: &[Value],
    ) -> Result<Value<'m>> {
        let symbol = format_args!("ursa.ocl.{name}");
        if !self.context.library.contains(name) {
            if !(self.index.options.library_defines)(&symbol.to_string()) {
                let what = format!("{name} (the function, its result type and operand types)");
                return Err(Problem::Unsupported(what));
            }
            self.context.library.insert(name.into());
        }
        Ok(self.ir.external(ty, symbol, arguments))
    }

    pub(super) fn extended(&mut self, _: Op, ty: Ty) -> Result<Value<'m>> {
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
                let (_pointer, _count) = (self.operand_in(Class::Pointer)?, self.setting()?);
                return Ok(Value::undefined(Ty::VOID));
            }
            Std::mad => {
                let (a, b) = self.pair_in(Class::Float)?;
                let c = self.operand_of(a.ty)?;
                return Ok(self.multiply_add(a, b, c));
            }
            // LLVM's SPIR-V back end leaves OpenCL C's one exponent for a whole vector as it is.
            Std::ldexp => {
                let (value, mut exponent) = (self.operand()?, self.operand()?);
                if !exponent.ty.is_vector() {
                    exponent = self.ir.broadcast(exponent, value.ty.lanes);
                }
                vec![value, exponent]
            }
            Std::vloadn | Std::vload_halfn | Std::vloada_halfn => {
                let arguments = vec![self.count(Ty::I64)?, self.operand()?];
                let agrees = self.operands.word()? == ty.lanes.into();
                require(agrees, "the result has a different number of components")?;
                arguments
            }
            Std::vstore_half_r | Std::vstore_halfn_r | Std::vstorea_halfn_r => {
                let arguments = vec![self.operand()?, self.count(Ty::I64)?, self.operand()?];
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
        let format = self.operand_in(Class::Pointer)?;
        let (mut descriptors, mut slots) = (Vec::new(), Vec::new());
        for argument in self.remaining_operands()? {
            let ty = argument.ty;
            let kind = match ty
                .class()
                .ok_or_else(|| ty.mismatch("a scalar or vector"))?
            {
                Class::Bool | Class::Int => 0,
                Class::Float => 1,
                Class::Pointer => 2,
            };
            descriptors.push(u32::from(ty.lanes) | ty.bits().max(8) << 8 | kind << 16);
            for component in self.ir.components(argument) {
                slots.push(self.printf_slot(component));
            }
        }
        let length = slots.len().max(1);
        let values =
            self.in_prologue(|this| emit!(this.ir, Ty::PTR, "alloca [{length} x i64], align 8"));
        for (position, slot) in (0..).zip(slots) {
            let place = self.ir.offset(values, position * 8);
            self.ir.store(slot, place, 8);
        }
        let count = Value::i32(descriptors.len() as u32);
        let arguments = [format, self.ir.table(&descriptors), values, count];
        Ok(self.ir.external(Ty::I32, HOST_PRINTF, &arguments))
    }

    fn printf_slot(&mut self, scalar: Value<'m>) -> Value<'m> {
        match scalar.ty.class() {
            Some(Class::Float) => {
                let double = self.ir.resize("fpext", scalar, Ty::F64);
                self.ir.cast("bitcast", double, Ty::I64)
            }
            Some(Class::Pointer) => self.ir.cast("ptrtoint", scalar, Ty::I64),
            _ => self.ir.resize("zext", scalar, Ty::I64),
        }
    }
}
