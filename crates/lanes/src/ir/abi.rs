//! LLVM's types, of which the SSA form holds only the scalars. A call has to put them together again.

use std::fmt::{self, Display};

use super::Type;

#[derive(Clone, Debug)]
pub enum AbiType {
    Scalar(Type),
    Vector(u64, Type),
    /// A struct or an array: its spelling, which names no other type, and each member's offset.
    Aggregate(String, Vec<(u64, AbiType)>),
}

impl AbiType {
    /// The offset and type of each direct member.
    pub fn members(&self) -> Vec<(u64, AbiType)> {
        match self {
            AbiType::Aggregate(_, members) => members.clone(),
            AbiType::Scalar(_) => Vec::new(),
            AbiType::Vector(count, ty) => {
                let element = |index| (index * u64::from(ty.bytes()), AbiType::Scalar(*ty));
                (0..*count).map(element).collect()
            }
        }
    }

    /// The offset, the element type and the length of each vector or lone scalar inside.
    pub fn runs(&self) -> Vec<(u64, Type, u64)> {
        match self {
            AbiType::Scalar(Type::Void) => Vec::new(),
            AbiType::Scalar(ty) => vec![(0, *ty, 1)],
            AbiType::Vector(count, ty) => vec![(0, *ty, *count)],
            AbiType::Aggregate(_, members) => (members.iter())
                .flat_map(|(start, member)| {
                    let runs = member.runs().into_iter();
                    runs.map(move |(offset, ty, count)| (start + offset, ty, count))
                })
                .collect(),
        }
    }

    pub fn scalars(&self) -> Vec<Type> {
        let repeat = |(_, ty, count)| std::iter::repeat_n(ty, count as usize);
        self.runs().into_iter().flat_map(repeat).collect()
    }
}

impl Display for AbiType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            AbiType::Scalar(ty) => ty.fmt(f),
            AbiType::Vector(count, ty) => write!(f, "<{count} x {ty}>"),
            AbiType::Aggregate(spelling, _) => f.write_str(spelling),
        }
    }
}
