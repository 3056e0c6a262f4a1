//! Reads an instruction's operands as values, and checks their types.

use super::Translator;
use crate::binary::Id;
use crate::constant::{Constant, Data};
use crate::error::{Problem, Result};
use crate::expect::Expect;
use crate::index::Storage;
use crate::limits;
use ursa_ir::intrinsics::Intrinsic;
use ursa_ir::{Kind, Repr, Type, Value};

impl<'m> Translator<'_, 'm> {
    /// The next operand, of any type.
    pub(super) fn operand(&mut self) -> Result<Value<'m>> {
        let id = self.operands.word()?;
        self.value(id)
    }

    pub(super) fn operand_of(&mut self, ty: Type) -> Result<Value<'m>> {
        let value = self.operand()?;
        value.ty.expect(ty).map(|()| value)
    }

    /// The next operand, a scalar or vector of this kind.
    pub(super) fn operand_in(&mut self, kind: Kind) -> Result<Value<'m>> {
        let value = self.operand()?;
        value.ty.expect_kind(kind).map(|_| value)
    }

    /// The next two operands, which share a type of this kind.
    pub(super) fn pair_in(&mut self, kind: Kind) -> Result<(Value<'m>, Value<'m>)> {
        let first = self.operand_in(kind)?;
        Ok((first, self.operand_of(first.ty)?))
    }

    /// The next operand, a scalar integer of any width, read as unsigned and made a `ty`.
    pub(super) fn count(&mut self, ty: Type) -> Result<Value<'m>> {
        let value = self.operand()?;
        value.ty.expect_scalar(Kind::Int)?;
        Ok(match value.constant() {
            Some(bits) => Value::splat(ty, bits),
            None => self.ir.cast_lanes(value, ty),
        })
    }

    /// The next operand, a scalar integer, if it is constant.
    pub(super) fn setting(&mut self) -> Result<Option<u64>> {
        let value = self.operand()?;
        value.ty.expect_scalar(Kind::Int)?;
        Ok(value.constant())
    }

    /// The same, but the operand stays unread.
    pub(super) fn peek_setting(&mut self) -> Result<Option<u64>> {
        let unread = self.operands;
        let setting = self.setting();
        self.operands = unread;
        setting
    }

    pub(super) fn remaining_operands(&mut self) -> Result<Vec<Value<'m>>> {
        self.operands
            .rest()
            .iter()
            .map(|&id| self.value(id))
            .collect()
    }

    pub(super) fn value(&mut self, id: Id) -> Result<Value<'m>> {
        if let Some(&(value, block)) = self.values.get(&id) {
            self.flow.note_use(id, block, self.word);
            if let Repr::Symbol(name) = value.repr {
                self.context.spend_on_name(name)?;
            }
            return value
                .ty
                .expect_that(value.ty != Type::VOID, "a value")
                .map(|_| value);
        }
        let Some(constant) = self.index.constants.get(&id) else {
            return Err(match self.index.check_unclaimed(id) {
                Err(Problem::Redefined(_)) => Problem::wrong_kind(id, "a value"),
                _ => Problem::Undefined(id),
            });
        };
        let ty = self.context.mention(constant.ty);
        ty.expect_that(!matches!(ty.kind, Kind::Void | Kind::Opaque), "a value")?;
        let elements = limits::VALUE_ELEMENTS.admit(self.index.types.elements_of(ty)?)?;
        if let Data::Composite { .. } = constant.data {
            self.context.spend(elements)?;
        }
        if !constant.has_address() {
            return Ok(constant.operand());
        }
        let value = self.in_prologue(|this| this.compute(constant))?;
        self.values.insert(id, (value, None));
        Ok(value)
    }

    /// Builds a constant with instructions, since some addresses are known only at run time.
    fn compute(&mut self, constant: &'m Constant) -> Result<Value<'m>> {
        let ty = constant.ty;
        match &constant.data {
            &Data::Address { target, offset } => {
                let mut address = self.address(target)?;
                if offset != 0 {
                    address = self
                        .ir
                        .index(address, Type::UCHAR, Value::ulong(offset as u64));
                }
                Ok(self.ir.cast(address, ty))
            }
            Data::Composite {
                parts,
                has_address: true,
            } => {
                let parts = parts.iter().map(|part| self.compute(part));
                let parts: Vec<Value> = parts.collect::<Result<_>>()?;
                Ok(self.assemble(ty, &parts))
            }
            _ => Ok(constant.operand()),
        }
    }

    fn address(&mut self, target: Id) -> Result<Value<'m>> {
        self.uses.addresses.insert(target);
        let symbol = match self.index.globals.get(&target) {
            None => {
                let function = self.index.function(target)?;
                self.context
                    .mention_signature(self.index.types.signature(function.type_id)?);
                &function.address
            }
            Some(global) => match &global.storage {
                Storage::Program { symbol, .. } | Storage::Imported(symbol) => symbol,
                &Storage::BuiltIn(built_in) => return self.built_in_variable(built_in, global),
                Storage::Local(_) => {
                    // The check lays nothing out.
                    let offset = self.context.locals.offsets.get(&target).copied();
                    let base = self.ir.intrinsic(Intrinsic::LocalBase, &[]);
                    // Even an offset of 0 is written: checked mode knows variables by it.
                    let offset = Value::ulong(offset.unwrap_or(0));
                    return Ok(self.ir.index(base, Type::UCHAR, offset));
                }
            },
        };
        self.context.spend_on_name(symbol)?;
        let repr = Repr::Symbol(symbol);
        Ok(Value {
            ty: Type::POINTER,
            repr,
        })
    }
}
