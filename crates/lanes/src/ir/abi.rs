//! LLVM's types, with their sizes and offsets on a 64-bit host.

use std::fmt::{self, Display};
use std::rc::Rc;

use super::Type;

#[derive(Clone, Debug)]
pub enum AbiType {
    Scalar(Type),
    Vector(u64, Type),
    Array(u64, Rc<AbiType>),
    Struct(Rc<Struct>),
}

#[derive(Debug)]
pub struct Struct {
    pub spelling: String,
    pub fields: Vec<(u64, AbiType)>,
    pub bytes: u64,
    pub align: u64,
}

impl AbiType {
    pub fn align(&self) -> u64 {
        match self {
            AbiType::Scalar(ty) => u64::from(ty.bytes()).next_power_of_two().min(16),
            AbiType::Vector(..) => self.bytes(),
            AbiType::Array(_, element) => element.align(),
            AbiType::Struct(record) => record.align,
        }
    }

    /// The distance between the elements of an array of this type.
    pub fn bytes(&self) -> u64 {
        match self {
            AbiType::Scalar(ty) => u64::from(ty.bytes()).next_multiple_of(self.align()),
            AbiType::Vector(n, ty) => (n * u64::from(ty.bits())).div_ceil(8).next_power_of_two(),
            AbiType::Array(count, element) => count.wrapping_mul(element.bytes()),
            AbiType::Struct(record) => record.bytes,
        }
    }

    pub fn scalar_count(&self) -> u64 {
        match self {
            AbiType::Scalar(ty) => u64::from(*ty != Type::Void),
            AbiType::Vector(count, _) => *count,
            AbiType::Array(count, element) => count.saturating_mul(element.scalar_count()),
            AbiType::Struct(record) => {
                let counts = record.fields.iter().map(|(_, field)| field.scalar_count());
                counts.fold(0, u64::saturating_add)
            }
        }
    }

    /// The offset and type of each direct member.
    pub fn members(&self) -> Vec<(u64, AbiType)> {
        let repeat = |count, element: AbiType| {
            (0..count)
                .map(|index| (index * element.bytes(), element.clone()))
                .collect()
        };
        match self {
            AbiType::Scalar(_) => Vec::new(),
            AbiType::Vector(count, ty) => repeat(*count, AbiType::Scalar(*ty)),
            AbiType::Array(count, element) => repeat(*count, AbiType::clone(element)),
            AbiType::Struct(record) => record.fields.clone(),
        }
    }

    /// The offset and type of each scalar inside.
    pub fn scalars(&self) -> Vec<(u64, Type)> {
        match self {
            AbiType::Scalar(Type::Void) => Vec::new(),
            AbiType::Scalar(ty) => vec![(0, *ty)],
            _ => (self.members().into_iter())
                .flat_map(|(start, member)| {
                    member
                        .scalars()
                        .into_iter()
                        .map(move |(offset, ty)| (start + offset, ty))
                })
                .collect(),
        }
    }

    /// The type of a scalar, or of a vector's elements.
    pub fn element(&self) -> Option<Type> {
        match self {
            AbiType::Scalar(ty) | AbiType::Vector(_, ty) => Some(*ty),
            _ => None,
        }
    }

    /// Whether it holds a vector whose elements are packed as bits in memory.
    pub fn has_packed_bits(&self) -> bool {
        match self {
            AbiType::Vector(_, ty) => !ty.is_regular(),
            _ => self
                .members()
                .iter()
                .any(|(_, member)| member.has_packed_bits()),
        }
    }
}

impl Display for AbiType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            AbiType::Scalar(ty) => ty.fmt(f),
            AbiType::Vector(count, ty) => write!(f, "<{count} x {ty}>"),
            AbiType::Array(count, element) => write!(f, "[{count} x {element}]"),
            AbiType::Struct(record) => f.write_str(&record.spelling),
        }
    }
}
