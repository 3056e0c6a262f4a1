//! Imports the types of values that are held in registers.

use ursa_llvm as llvm;

use super::{Importer, MOST_SCALARS, Unsupported};
use crate::Result;
use crate::ir::{AbiType, Type};

/// The type of a scalar, or of a vector's elements.
pub fn element(value: llvm::Value) -> Result<Type> {
    scalar(value.kind().scalar())
}

fn scalar(ty: llvm::Type) -> Result<Type> {
    Ok(match (ty.integer_bits(), ty.float_bits()) {
        (Some(bits), _) => Type::Int(bits),
        (_, Some(16)) => Type::Half,
        (_, Some(32)) => Type::Float,
        (_, Some(64)) => Type::Double,
        _ if ty.address_space() == Some(0) => Type::Ptr,
        _ if ty.is_void() => Type::Void,
        _ => return Err(Unsupported::Type(ty.to_string()).into()),
    })
}

impl<'a> Importer<'a> {
    pub(super) fn type_of(&self, value: llvm::Value<'a>) -> Result<AbiType> {
        self.import_type(value.kind(), &mut 0)
    }

    /// Counts the `scalars` as it goes, so as to stop early. What is empty counts as one.
    fn import_type(&self, ty: llvm::Type<'a>, scalars: &mut u64) -> Result<AbiType> {
        *scalars += match (ty.vector(), ty.member_count()) {
            (Some((_, count)), _) => count.into(),
            (_, Some(1..)) => 0,
            _ => 1,
        };
        let count = match ty.member_count() {
            _ if *scalars > MOST_SCALARS => return Err(Unsupported::LargeValue.into()),
            None => return scalar(ty).map(AbiType::Scalar),
            Some(count) if ty.vector().is_some() => {
                return Ok(AbiType::Vector(count, scalar(ty.scalar())?));
            }
            Some(count) => count,
        };
        let members = (0..count).filter_map(|index| self.layout.member(ty, index as i64));
        let members = members.map(|(at, member)| Ok((at, self.import_type(member, scalars)?)));
        let members = members.collect::<Result<Vec<_>>>()?;
        let list = || Vec::from_iter(members.iter().map(|(_, it)| it.to_string())).join(", ");
        let spelling = match members.first() {
            Some((_, element)) if !ty.is_struct() => format!("[{count} x {element}]"),
            _ if ty.is_packed_struct() => format!("<{{ {} }}>", list()),
            _ => format!("{{ {} }}", list()),
        };
        Ok(AbiType::Aggregate(spelling, members))
    }
}
