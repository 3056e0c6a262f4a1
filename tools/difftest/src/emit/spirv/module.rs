//! A SPIR-V module under construction: its sections, types and constants.

use crate::kernel::{Scalar, Space, Type};
use spirv::{BuiltIn, Capability, Decoration, Op, StorageClass, Word};
use std::collections::HashMap;

const VERSION_1_3: Word = 0x0001_0300;

/// In the order that SPIR-V asks for.
#[derive(Clone, Copy)]
pub enum Section {
    Capabilities,
    Extensions,
    Header,
    Decorations,
    Globals,
    Code,
}

#[derive(Default)]
pub struct Module {
    sections: [Vec<Word>; Section::Code as usize + 1],
    last_id: Word,
    /// What must be declared only once, by opcode and operands.
    declared: HashMap<(Op, Vec<Word>), Word>,
    built_ins: Vec<(BuiltIn, Word)>,
}

pub fn instruction(op: Op, operands: &[Word]) -> Vec<Word> {
    [
        &[((operands.len() as Word + 1) << 16) | op as Word],
        operands,
    ]
    .concat()
}

pub fn string(text: &str) -> Vec<Word> {
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize((text.len() + 1).next_multiple_of(4), 0);
    bytes
        .as_chunks()
        .0
        .iter()
        .map(|&word| Word::from_le_bytes(word))
        .collect()
}

pub fn literal(scalar: Scalar, bits: u64) -> Vec<Word> {
    [bits as Word, (bits >> 32) as Word][..scalar.bits().div_ceil(32) as usize].to_vec()
}

pub fn storage_class(space: Space) -> StorageClass {
    match space {
        Space::Global => StorageClass::CrossWorkgroup,
        Space::Local => StorageClass::Workgroup,
        Space::Private => StorageClass::Function,
        Space::Constant => StorageClass::UniformConstant,
        Space::Generic => StorageClass::Generic,
    }
}

impl Module {
    pub fn id(&mut self) -> Word {
        self.last_id += 1;
        self.last_id
    }

    pub fn section(&mut self, section: Section) -> &mut Vec<Word> {
        &mut self.sections[section as usize]
    }

    pub fn push(&mut self, section: Section, op: Op, operands: &[Word]) {
        self.section(section).extend(instruction(op, operands));
    }

    fn push_once(&mut self, section: Section, op: Op, operands: &[Word]) {
        if self.declared.insert((op, operands.to_vec()), 0).is_none() {
            self.push(section, op, operands);
        }
    }

    pub fn require(&mut self, capability: Capability) {
        self.push_once(Section::Capabilities, Op::Capability, &[capability as Word]);
    }

    pub fn extension(&mut self, name: &str) {
        self.push_once(Section::Extensions, Op::Extension, &string(name));
    }

    pub fn decorate(&mut self, id: Word, decoration: Decoration, operands: &[Word]) {
        self.push(
            Section::Decorations,
            Op::Decorate,
            &[&[id, decoration as Word], operands].concat(),
        );
    }

    /// Declares a type, or a constant of type `ty`, unless it exists.
    pub fn declare(&mut self, op: Op, ty: Option<Word>, operands: &[Word]) -> Word {
        let key = (op, [ty.as_slice(), operands].concat());
        if let Some(&id) = self.declared.get(&key) {
            return id;
        }
        let id = self.id();
        self.declared.insert(key, id);
        self.push(
            Section::Globals,
            op,
            &[ty.as_slice(), &[id], operands].concat(),
        );
        id
    }

    pub fn ty(&mut self, ty: impl Into<Type>) -> Word {
        let Type { scalar, len } = ty.into();
        match scalar {
            _ if len > 1 => {
                let component = self.ty(scalar);
                self.declare(Op::TypeVector, None, &[component, len])
            }
            Scalar::Bool => self.declare(Op::TypeBool, None, &[]),
            Scalar::Pointer(space) => {
                let byte = self.ty(Scalar::I8);
                self.pointer_to(storage_class(space), byte)
            }
            _ if scalar.is_float() => self.declare(Op::TypeFloat, None, &[scalar.bits()]),
            _ => self.declare(Op::TypeInt, None, &[scalar.bits(), 0]),
        }
    }

    pub fn pointer_to(&mut self, class: StorageClass, pointee: Word) -> Word {
        self.declare(Op::TypePointer, None, &[class as Word, pointee])
    }

    pub fn array_of(&mut self, element: Scalar, len: u32) -> Word {
        let operands = [self.ty(element), self.int(len)];
        self.declare(Op::TypeArray, None, &operands)
    }

    pub fn constant(&mut self, ty: impl Into<Type>, bits: u64) -> Word {
        let ty: Type = ty.into();
        let id = Some(self.ty(ty));
        match ty.scalar {
            _ if ty.len > 1 => {
                let component = self.constant(ty.scalar, bits);
                self.declare(Op::ConstantComposite, id, &vec![component; ty.len as usize])
            }
            Scalar::Bool if bits == 0 => self.declare(Op::ConstantFalse, id, &[]),
            Scalar::Bool => self.declare(Op::ConstantTrue, id, &[]),
            scalar => self.declare(Op::Constant, id, &literal(scalar, bits)),
        }
    }

    pub fn int(&mut self, value: u32) -> Word {
        self.constant(Scalar::I32, value.into())
    }

    pub fn global(
        &mut self,
        class: StorageClass,
        pointee: Word,
        initialiser: Option<Word>,
    ) -> Word {
        let head = [self.pointer_to(class, pointee), self.id(), class as Word];
        self.push(
            Section::Globals,
            Op::Variable,
            &[&head, initialiser.as_slice()].concat(),
        );
        head[1]
    }

    pub fn built_in(&mut self, built_in: BuiltIn, ty: Type) -> Word {
        if let Some(&(_, id)) = self.built_ins.iter().find(|(known, _)| *known == built_in) {
            return id;
        }
        let pointee = self.ty(ty);
        let id = self.global(StorageClass::Input, pointee, None);
        self.decorate(id, Decoration::BuiltIn, &[built_in as Word]);
        self.decorate(id, Decoration::Constant, &[]);
        self.built_ins.push((built_in, id));
        id
    }

    pub fn inputs(&self) -> Vec<Word> {
        self.built_ins.iter().map(|&(_, id)| id).collect()
    }

    pub fn finish(self) -> Vec<u8> {
        let header = [spirv::MAGIC_NUMBER, VERSION_1_3, 0, self.last_id + 1, 0];
        header
            .into_iter()
            .chain(self.sections.concat())
            .flat_map(Word::to_le_bytes)
            .collect()
    }
}
