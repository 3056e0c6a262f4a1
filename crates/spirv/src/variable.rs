//! Turns program-scope variables into bytes and relocations.

use crate::binary::Id;
use crate::constant::{Constant, Data};
use crate::error::{Problem, Result};
use crate::expect::Expect;
use crate::index::{Global, Index, Storage};
use crate::limits;
use ursa_ir::Kind;
use ursa_ir::{Relocation, Variable};

/// Describes the variables that a module defines.
pub(crate) struct Initialisers<'m> {
    index: &'m Index,
    spent: u64,
    /// The variables and functions that the initialisers point at.
    pub targets: Vec<Id>,
}

impl<'m> Initialisers<'m> {
    pub fn new(index: &'m Index) -> Self {
        Self {
            index,
            spent: 0,
            targets: Vec::new(),
        }
    }

    /// `None` unless the variable is one of the program's.
    pub fn describe(&mut self, id: Id, global: &Global) -> Result<Option<Variable>> {
        let Storage::Program { symbol, constant } = &global.storage else {
            return Ok(None);
        };
        let decorations = self.index.annotations.of(id);
        let mut variable = Variable {
            symbol: symbol.clone(),
            export: decorations.export(),
            host_access_name: decorations.host_access.as_deref().map(String::from),
            debug_name: self.index.annotations.name(id).map(String::from),
            size: global.size,
            align: global.align,
            initial: Vec::new(),
            relocations: Vec::new(),
            constant: *constant,
        };
        if let Some(initialiser) = global.initialiser {
            let initial = self.index.constant(initialiser)?;
            let ty = self.index.types.get(global.type_id)?;
            initial.ty.expect(ty.ty)?;
            if initial.bits() != Some(0) {
                limits::INITIALISER_BYTES.spend(&mut self.spent, ty.size.max(ty.elements))?;
                variable.initial.resize(ty.size as usize, 0);
                self.write(&mut variable, global.type_id, 0, initial)?;
            }
        }
        Ok(Some(variable))
    }

    fn write(
        &mut self,
        to: &mut Variable,
        type_id: Id,
        offset: u64,
        value: &Constant,
    ) -> Result<()> {
        match &value.data {
            Data::Zero | Data::Undefined => {}
            Data::Bits(_) | Data::Wide(_) => {
                let place =
                    &mut to.initial[offset as usize..][..value.ty.bits.div_ceil(8) as usize];
                let bytes = value.words().flat_map(u64::to_le_bytes);
                place
                    .iter_mut()
                    .zip(bytes)
                    .for_each(|(to, byte)| *to = byte);
            }
            Data::Composite { .. } if value.ty.is(Kind::Bool) => {
                return Err(Problem::unsupported("a vector of booleans in a variable"));
            }
            Data::Composite { parts, .. } => {
                for (position, part) in (0..).zip(parts.iter()) {
                    let (part_type, part_offset) = self.index.types.part(type_id, position)?;
                    self.write(to, part_type, offset + part_offset, part)?;
                }
            }
            &Data::Address {
                target,
                offset: addend,
            } => {
                let symbol = self.symbol(target)?.to_string();
                let cost = size_of::<Relocation>() + symbol.len();
                limits::INITIALISER_BYTES.spend(&mut self.spent, cost as u64)?;
                self.targets.push(target);
                to.relocations.push(Relocation {
                    offset,
                    symbol,
                    addend,
                });
            }
        }
        Ok(())
    }

    fn symbol(&self, target: Id) -> Result<&'m str> {
        match self
            .index
            .globals
            .get(&target)
            .map(|global| &global.storage)
        {
            Some(Storage::Program { symbol, .. } | Storage::Imported(symbol)) => Ok(symbol),
            Some(_) => Err(Problem::wrong_kind(
                target,
                "at one address for the whole program",
            )),
            None => Ok(&self.index.function(target)?.address),
        }
    }
}
