//! Imports the instructions that take vectors and structs apart and put them together.

use smallvec::smallvec;
use ursa_llvm as llvm;

use super::{Importer, Parts, Unsupported};
use crate::Result;
use crate::ir::{Predicate, Value};

impl<'a> Importer<'a> {
    /// An `extractvalue` or an `insertvalue`.
    pub(super) fn member(&mut self, inst: llvm::Value<'a>) -> Result<Parts> {
        let whole = inst.operands().next().ok_or(Unsupported::Operand)?;
        let (mut ty, mut start) = (self.type_of(whole)?, 0);
        for index in inst.indices() {
            let mut members = ty.members();
            let before = members[..index as usize].iter();
            start += before.map(|(_, it)| it.scalars().len()).sum::<usize>();
            ty = members.swap_remove(index as usize).1;
        }
        let range = start..start + ty.scalars().len();
        let mut operands = self.operands(inst)?;
        let mut parts = operands.remove(0);
        let Some(inserted) = operands.pop() else {
            return Ok(parts[range].into());
        };
        parts[range].copy_from_slice(&inserted);
        Ok(parts)
    }

    pub(super) fn extract_element(&mut self, inst: llvm::Value<'a>) -> Result<Parts> {
        let operands = self.operands(inst)?;
        let (parts, index) = (&operands[0], operands[1][0]);
        let others = parts.iter().enumerate().skip(1);
        let pick = |sofar, (at, &part)| self.if_index_is(index, at, part, sofar);
        Ok(smallvec![others.fold(parts[0], pick)])
    }

    pub(super) fn insert_element(&mut self, inst: llvm::Value<'a>) -> Result<Parts> {
        let operands = self.operands(inst)?;
        let (new, index) = (operands[1][0], operands[2][0]);
        let replace = |(at, &old)| self.if_index_is(index, at, new, old);
        Ok(operands[0].iter().enumerate().map(replace).collect())
    }

    pub(super) fn shuffle(&mut self, inst: llvm::Value<'a>) -> Result<Parts> {
        let parts: Parts = self.operands(inst)?.into_iter().flatten().collect();
        Ok(inst.mask().map(|pick| parts[pick.unwrap_or(0)]).collect())
    }

    fn if_index_is(&mut self, index: Value, at: usize, chosen: Value, otherwise: Value) -> Value {
        let ty = self.builder.ty(index);
        if at.checked_shr(ty.bits()).is_some_and(|beyond| beyond > 0) {
            return otherwise;
        }
        match self.builder.function.constant(index) {
            Some(constant) if constant == ty.wrap(at as i64) => chosen,
            Some(_) => otherwise,
            None => {
                let at = self.builder.function.int(ty, at as i64);
                let matches = self.builder.compare(Predicate::Eq, index, at);
                self.builder.select(matches, chosen, otherwise)
            }
        }
    }
}
