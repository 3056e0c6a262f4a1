//! Imports operands: results and constants.

use smallvec::smallvec;
use ursa_llvm as llvm;

use super::{Importer, Parts, Unsupported};
use crate::Result;
use crate::ir::{AbiType, Op, Type, Value};

impl<'a> Importer<'a> {
    pub(super) fn operands(&mut self, inst: llvm::Value<'a>) -> Result<Vec<Parts>> {
        inst.operands().map(|each| self.value(each)).collect()
    }

    /// An operand of a kind that LLVM allows to be only a scalar.
    pub(super) fn scalar(&mut self, inst: llvm::Value<'a>, index: usize) -> Result<Value> {
        let operand = inst.operands().nth(index).ok_or(Unsupported::Operand)?;
        Ok(self.value(operand)?[0])
    }

    pub(super) fn value(&mut self, value: llvm::Value<'a>) -> Result<Parts> {
        match self.values.get(&value) {
            Some(parts) => Ok(parts.clone()),
            None if value.is_constant() => self.constant(value),
            None => Err(Unsupported::Operand.into()),
        }
    }

    fn constant(&mut self, value: llvm::Value<'a>) -> Result<Parts> {
        let ty = self.type_of(value)?;
        if value.is_undefined() {
            return Ok(self.zeros(&ty));
        }
        if let AbiType::Scalar(ty) = ty
            && let Some(literal) = self.literal(value, ty)
        {
            return Ok(smallvec![literal]);
        }
        if value.opcode().is_some() {
            return self.instruction(value);
        }
        let mut parts = Parts::new();
        for index in 0..value.kind().member_count().ok_or(Unsupported::Operand)? {
            parts.extend(self.constant(value.member(index).ok_or(Unsupported::Operand)?)?);
        }
        Ok(parts)
    }

    /// A number, or an address in a global.
    fn literal(&mut self, value: llvm::Value<'a>, ty: Type) -> Option<Value> {
        let function = &mut *self.builder.function;
        if let Some(integer) = value.integer() {
            return Some(function.int(ty, integer));
        }
        let (base, offset) = self.layout.split_address(value);
        let text = match (base.literal()?, offset) {
            (text, 0) => text,
            (text, _) => format!("getelementptr (i8, ptr {text}, i64 {offset})"),
        };
        Some(match (text.parse(), ty) {
            (Ok(small), Type::Int(_)) => function.int(ty, small),
            _ => function.add(Op::Literal(text.into()), ty, &[]),
        })
    }

    pub(super) fn zeros(&mut self, ty: &AbiType) -> Parts {
        let function = &mut *self.builder.function;
        let zero = |ty| match ty {
            Type::Int(_) => function.int(ty, 0),
            _ => function.add(Op::Literal("zeroinitializer".into()), ty, &[]),
        };
        ty.scalars().into_iter().map(zero).collect()
    }
}
