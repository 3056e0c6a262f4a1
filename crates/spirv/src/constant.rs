//! Values that are known before the program runs.

use std::fmt;
use std::sync::Arc;

use ursa_ir::bits::truncate;
use ursa_ir::{Repr, Type, Value, list};

use crate::binary::Id;

#[derive(Clone, Debug)]
pub(crate) struct Constant {
    pub ty: Type,
    pub data: Data,
}

#[derive(Clone, Debug)]
pub(crate) enum Data {
    Undefined,
    Zero,
    /// A scalar, zero-extended.
    Bits(u64),
    Composite {
        parts: Arc<[Constant]>,
        has_address: bool,
    },
    /// A byte offset from a variable or function, as a pointer or a 64-bit integer.
    Address {
        target: Id,
        offset: i64,
    },
}

impl Constant {
    pub fn scalar(ty: Type, bits: u64) -> Self {
        let data = Data::Bits(truncate(bits, ty.bits));
        Self { ty, data }
    }

    pub fn composite(ty: Type, parts: Vec<Constant>) -> Self {
        let is_undefined = |part: &Self| matches!(part.data, Data::Undefined);
        let data = if parts.iter().all(is_undefined) {
            Data::Undefined
        } else if parts.iter().all(|part| part.bits() == Some(0)) {
            Data::Zero
        } else {
            Data::Composite {
                has_address: parts.iter().any(Self::has_address),
                parts: parts.into(),
            }
        };
        Self { ty, data }
    }

    pub fn address(ty: Type, target: Id, offset: i64) -> Self {
        let data = Data::Address { target, offset };
        Self { ty, data }
    }

    /// This address or number plus `bytes`, as a `ty`.
    pub fn moved(&self, ty: Type, bytes: i64) -> Self {
        match self.data {
            Data::Address { target, offset } => {
                Self::address(ty, target, offset.wrapping_add(bytes))
            }
            _ => Self::scalar(ty, self.bits().unwrap_or(0).wrapping_add_signed(bytes)),
        }
    }

    pub fn has_address(&self) -> bool {
        match self.data {
            Data::Composite { has_address, .. } => has_address,
            Data::Address { .. } => true,
            _ => false,
        }
    }

    /// The bits of a scalar, or of each component of a null vector.
    pub fn bits(&self) -> Option<u64> {
        match self.data {
            Data::Bits(bits) => Some(bits),
            Data::Zero | Data::Undefined => Some(0),
            _ => None,
        }
    }

    /// As an operand. One that holds an address needs instructions instead.
    pub fn operand(&self) -> Value<'_> {
        let repr = match &self.data {
            Data::Undefined | Data::Zero | Data::Address { .. } => Repr::Splat(0),
            Data::Bits(bits) => Repr::Splat(*bits),
            Data::Composite { .. } => Repr::Literal(self),
        };
        Value { ty: self.ty, repr }
    }
}

/// As LLVM spells it after its type.
impl fmt::Display for Constant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Data::Composite { parts, .. } = &self.data else {
            return write!(f, "{:#}", self.operand());
        };
        let (open, close) = self.ty.brackets();
        write!(f, "{open}{}{close}", list(parts.iter().map(Self::operand)))
    }
}
