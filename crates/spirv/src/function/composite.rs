//! Builds structs, arrays and vectors, and takes them apart.

use spirv::Op;

use super::Translator;
use crate::error::{Result, require};
use crate::expect::Expect;
use crate::index::ANY_COMPONENT;
use crate::wide;
use ursa_ir::{Kind, Type, Value, emit, list};

impl<'m> Translator<'_, 'm> {
    /// Types of one structure are one type here, so a logical copy is a plain one.
    pub(super) fn copy_object(&mut self, op: Op, ty: Type) -> Result<Value<'m>> {
        let value = self.operand()?;
        if op == Op::ExpectKHR {
            self.operand_of(ty)?;
        }
        Ok(value)
    }

    pub(super) fn select(&mut self, _: Op, ty: Type) -> Result<Value<'m>> {
        let condition = self.operand_in(Kind::Bool)?;
        if condition.ty.is_vector() {
            condition.ty.expect(ty.with_element(Type::BOOL))?;
        }
        let (yes, no) = (self.operand_of(ty)?, self.operand_of(ty)?);
        Ok(self.ir.select(condition, yes, no))
    }

    pub(super) fn construct(&mut self, _: Op, ty: Type) -> Result<Value<'m>> {
        let mut parts = self.remaining_operands()?;
        if ty.is_vector() {
            parts = parts
                .into_iter()
                .flat_map(|part| self.ir.lanes(part))
                .collect();
        }
        self.index
            .types
            .check_parts(ty, parts.iter().map(|part| part.ty))?;
        Ok(self.assemble(ty, &parts))
    }

    /// A struct, array or vector of these parts.
    pub(super) fn assemble(&self, ty: Type, parts: &[Value<'m>]) -> Value<'m> {
        if ty.is_vector() {
            return self.ir.vector(parts);
        }
        (0..)
            .zip(parts)
            .fold(Value::zero(ty), |whole, (index, part)| {
                wide::insert(self.ir, whole, index, *part)
            })
    }

    pub(super) fn extract(&mut self, _: Op, _: Type) -> Result<Value<'m>> {
        let whole = self.operand()?;
        let mut path = self.operands.rest().iter();
        path.try_fold(whole, |whole, &index| self.part(whole, index))
    }

    fn part(&mut self, whole: Value<'m>, index: u32) -> Result<Value<'m>> {
        let ty = self.index.types.part_of(whole.ty, index.into())?;
        if whole.ty.is_vector() {
            return Ok(self.ir.lane(whole, index));
        }
        Ok(wide::extract(self.ir, whole, index, ty))
    }

    pub(super) fn insert(&mut self, _: Op, _: Type) -> Result<Value<'m>> {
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
                wide::insert(self.ir, whole, index, part)
            }
        }))
    }

    /// Reads or replaces a component by selects, which widen better than a varying index.
    pub(super) fn dynamic_component(&mut self, op: Op, _: Type) -> Result<Value<'m>> {
        let vector = self.operand()?;
        let scalar = vector.ty.expect_vector()?.element();
        let new = (op == Op::VectorInsertDynamic)
            .then(|| self.operand_of(scalar))
            .transpose()?;
        let index = self.count(Type::UINT)?;
        let mut components = self.ir.lanes(vector);
        let mut chosen = components[0];
        for (lane, component) in (0..).zip(&mut components) {
            let hit = self.ir.compare_with("eq", index, lane);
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

    pub(super) fn shuffle_vectors(&mut self, _: Op, ty: Type) -> Result<Value<'m>> {
        let (a, b) = (self.operand()?, self.operand()?);
        for source in [a, b] {
            source
                .ty
                .expect_vector()?
                .element()
                .expect(ty.expect_vector()?.element())?;
        }
        let picks = self.operands.rest();
        require(
            picks.len() == ty.lanes as usize,
            "it needs one index for each component",
        )?;
        // LLVM would make an unspecified component poison, which a bit cast spreads to the rest.
        let picks = picks
            .iter()
            .map(|&pick| if pick == ANY_COMPONENT { 0 } else { pick });
        let available = a.ty.lanes + b.ty.lanes;
        require(
            picks.clone().all(|pick| pick < available),
            "a component is outside both vectors",
        )?;
        if a.ty == b.ty {
            let (lanes, mask) = (ty.lanes, list(picks.map(Value::uint)));
            return Ok(emit!(
                self.ir,
                ty,
                "shufflevector {a}, {b}, <{lanes} x i32> <{mask}>"
            ));
        }
        let sources = [self.ir.lanes(a), self.ir.lanes(b)].concat();
        let picked: Vec<Value> = picks.map(|pick| sources[pick as usize]).collect();
        Ok(self.ir.vector(&picked))
    }
}
