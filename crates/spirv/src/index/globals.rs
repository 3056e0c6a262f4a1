//! Variables that stand outside any function.

use spirv::{BuiltIn, StorageClass};

use super::types::Pointer;
use super::{Decorations, Index};
use crate::binary::{Id, Instruction};
use crate::constant::{Constant, Data};
use crate::error::{Problem, Result, require};
use crate::expect::Expect;
use ursa_ir::limits::ALIGNMENT;

/// The largest alignment that a variable may ask for.
const MOST_ALIGNED: u64 = 1 << 16;

pub(crate) struct Global {
    /// The position of its `OpVariable`.
    pub word: usize,
    pub type_id: Id,
    pub size: u64,
    pub align: u64,
    pub initialiser: Option<Id>,
    pub storage: Storage,
}

pub(crate) enum Storage {
    BuiltIn(BuiltIn),
    /// One for each work-group, and the value with which it starts.
    Local(Option<Constant>),
    /// One for the program, defined here.
    Program {
        symbol: String,
        constant: bool,
    },
    Imported(String),
}

impl Index {
    pub(super) fn add_global(&mut self, instruction: Instruction) -> Result<()> {
        let mut operands = instruction.operands;
        let [pointer_type, id, _class] = operands.words()?;
        self.claim(id)?;
        let ty = self.types.get(pointer_type)?.ty;
        let pointer = self.types.pointer(ty)?;
        let pointee = self.types.pointee(ty)?;
        let initialiser = operands.optional();
        let global = Global {
            word: instruction.word,
            type_id: pointer.pointee,
            size: pointee.size,
            align: self.alignment(self.annotations.of(id))?.max(pointee.align),
            initialiser,
            storage: self.storage(id, pointer, initialiser)?,
        };
        if matches!(global.storage, Storage::Local(_)) && global.align > ALIGNMENT as u64 {
            return Err(Problem::unsupported(
                "a Workgroup variable aligned to over 128 bytes",
            ));
        }
        self.globals.insert(id, global);
        self.constants.insert(id, Constant::address(ty, id, 0));
        Ok(())
    }

    fn storage(&self, id: Id, pointer: Pointer, initialiser: Option<Id>) -> Result<Storage> {
        let Pointer { class, pointee } = pointer;
        let decorations = self.annotations.of(id);
        let program = matches!(
            class,
            StorageClass::CrossWorkgroup | StorageClass::UniformConstant
        );
        match (decorations.built_in, decorations.import()) {
            (Some(number), _) => (BuiltIn::from_u32(number).map(Storage::BuiltIn))
                .ok_or_else(|| Problem::Unsupported(format!("built-in {number}"))),
            (_, Some(name)) if class != StorageClass::Workgroup => {
                Ok(Storage::Imported(name.into()))
            }
            (_, Some(_)) => Err(Problem::unsupported("an imported Workgroup variable")),
            _ if class == StorageClass::Workgroup => self.local_storage(pointee, initialiser),
            _ if program => Ok(Storage::Program {
                symbol: match decorations.export() {
                    Some(export) => export.name,
                    None => format!("ursa.unit{}.variable{id}", self.options.unit),
                },
                constant: (decorations.constant || class == StorageClass::UniformConstant)
                    && initialiser.is_some()
                    && decorations.host_access.is_none(),
            }),
            _ => Err(Problem::Unsupported(format!(
                "a program-scope {class:?} variable"
            ))),
        }
    }

    fn local_storage(&self, pointee: Id, initialiser: Option<Id>) -> Result<Storage> {
        let Some(initial) = initialiser.map(|id| self.constant(id)).transpose()? else {
            return Ok(Storage::Local(None));
        };
        initial.ty.expect(self.types.get(pointee)?.ty)?;
        match initial.data {
            Data::Undefined => return Ok(Storage::Local(None)),
            Data::Zero => {}
            _ if initial.has_address() => {
                return Err(Problem::unsupported(
                    "an address in a Workgroup initialiser",
                ));
            }
            _ => {
                self.types.of_value(pointee)?;
            }
        }
        Ok(Storage::Local(Some(initial.clone())))
    }

    /// The alignment that decorations ask for, or 1.
    pub fn alignment(&self, decorations: &Decorations) -> Result<u64> {
        let align = match decorations.alignment_id {
            Some(constant) => self.integer(constant)?,
            None => decorations.alignment.unwrap_or(1).max(1).into(),
        };
        let sound = align.is_power_of_two() && align <= MOST_ALIGNED;
        require(sound, "an alignment is not a power of two up to 65536")?;
        Ok(align)
    }
}
