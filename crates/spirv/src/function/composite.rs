//! Builds structs, arrays and vectors, and takes them apart.

use spirv::Op;

use super::Translator;
use crate::error::{Result, require};
use crate::index::ANY_COMPONENT;
use crate::ir::{Class, Kind, Ty, Value, emit, list};

impl<'m> Translator<'_, 'm> {
    /// Types of one structure are one type here, so a logical copy is a plain one.
    pub(super) fn copy_object(&mut self, op: Op, ty: Ty) -> Result<Value<'m>> {
        let value = self.operand()?;
        if op == Op::ExpectKHR {
            self.operand_of(ty)?;
        }
        Ok(value)
    }

    pub(super) fn select(&mut self, _: Op, ty: Ty) -> Result<Value<'m>> {
        let condition = self.operand_in(Class::Bool)?;
        if condition.ty.is_vector() {
            condition.ty.expect(ty.with_kind(Kind::Bool))?;
        }
        let (yes, no) = (self.operand_of(ty)?, self.operand_of(ty)?);
        Ok(self.ir.select(condition, yes, no))
    }

    pub(super) fn construct(&mut self, _: Op, ty: Ty) -> Result<Value<'m>> {
        let mut parts = self.remaining_operands()?;
        if ty.is_vector() {
            parts = parts
                .into_iter()
                .flat_map(|part| self.ir.components(part))
                .collect();
        }
        self.index
            .types
            .check_parts(ty, parts.iter().map(|part| part.ty))?;
        Ok(self.ir.composite(ty, &parts))
    }

    pub(super) fn extract(&mut self, _: Op, _: Ty) -> Result<Value<'m>> {
        let whole = self.operand()?;
        let mut path = self.operands.rest().iter();
        path.try_fold(whole, |whole, &index| self.part(whole, index))
    }

    fn part(&mut self, whole: Value<'m>, index: u32) -> Result<Value<'m>> {
        let ty = self.index.types.part_of(whole.ty, index.into())?;
        if whole.ty.is_vector() {
            return Ok(self.ir.extract(whole, index as u8));
        }
        Ok(emit!(self.ir, ty, "extractvalue {whole}, {index}"))
    }

    pub(super) fn insert(&mut self, _: Op, _: Ty) -> Result<Value<'m>> {
        let (new, mut old) = (self.operand()?, self.operand()?);
        let mut nest = Vec::new();
        for &index in self.operands.rest() {
            nest.push((old, index));
            old = self.part(old, index)?;
        }
        new.ty.expect(old.ty)?;
        Ok(nest.into_iter().rfold(new, |part, (whole, index)| {
            if whole.ty.is_vector() {
                emit!(
                    self.ir,
                    whole.ty,
                    "insertelement {whole}, {part}, i32 {index}"
                )
            } else {
                emit!(self.ir, whole.ty, "insertvalue {whole}, {part}, {index}")
            }
        }))
    }

    /// Reads or replaces a component by selects, which widen better than a varying index.
    pub(super) fn dynamic_component(&mut self, op: Op, _: Ty) -> Result<Value<'m>> {
        let vector = self.operand()?;
        let scalar = vector.ty.expect_vector()?.scalar();
        let new = (op == Op::VectorInsertDynamic)
            .then(|| self.operand_of(scalar))
            .transpose()?;
        let index = self.count(Ty::I32)?;
        let mut components = self.ir.components(vector);
        let mut chosen = components[0];
        for (lane, component) in (0..).zip(&mut components) {
            let hit = self.ir.test("eq", index, lane);
            match new {
                Some(new) => *component = self.ir.select(hit, new, *component),
                None => chosen = self.ir.select(hit, *component, chosen),
            }
        }
        Ok(if new.is_some() {
            self.ir.vector(&components)
        } else {
            chosen
        })
    }

    pub(super) fn shuffle_vectors(&mut self, _: Op, ty: Ty) -> Result<Value<'m>> {
        let (a, b) = (self.operand()?, self.operand()?);
        for source in [a, b] {
            source
                .ty
                .expect_vector()?
                .scalar()
                .expect(ty.expect_vector()?.scalar())?;
        }
        let picks = self.operands.rest();
        require(
            picks.len() == ty.lanes.into(),
            "it needs one index for each component",
        )?;
        // LLVM would make an unspecified component poison, which a bit cast spreads to the rest.
        let picks = picks
            .iter()
            .map(|&pick| if pick == ANY_COMPONENT { 0 } else { pick });
        let available = u32::from(a.ty.lanes + b.ty.lanes);
        require(
            picks.clone().all(|pick| pick < available),
            "a component is outside both vectors",
        )?;
        if a.ty == b.ty {
            let (lanes, mask) = (ty.lanes, list(picks.map(Value::i32)));
            return Ok(emit!(
                self.ir,
                ty,
                "shufflevector {a}, {b}, <{lanes} x i32> <{mask}>"
            ));
        }
        let sources = [self.ir.components(a), self.ir.components(b)].concat();
        let picked: Vec<Value> = picks.map(|pick| sources[pick as usize]).collect();
        Ok(self.ir.vector(&picked))
    }
}
