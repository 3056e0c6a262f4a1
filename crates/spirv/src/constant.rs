//! Values that are known before the program runs.

use std::fmt;
use std::sync::Arc;

use ursa_ir::bits::truncate;
use ursa_ir::{Repr, Type, Value, list};

use crate::binary::Id;
use crate::wide;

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
    /// A [wide](crate::wide) integer of 2^63 or more, lowest word first.
    Wide(Arc<[u64]>),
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

    /// A scalar of any width, from its bytes, lowest first. Bits that the type lacks are dropped.
    pub fn from_bytes(ty: Type, mut bytes: impl Iterator<Item = u8>) -> Self {
        let mut word = |n: u32| {
            let bytes = std::array::from_fn(|_| bytes.next().unwrap_or(0));
            truncate(u64::from_le_bytes(bytes), ty.bits - 64 * n)
        };
        if !wide::is_wide(ty) {
            return Self::scalar(ty, word(0));
        }
        let words: Arc<[u64]> = (0..wide::words(ty)).map(word).collect();
        let is_small = words[0] >> 63 == 0 && words[1..].iter().all(|&word| word == 0);
        let data = match is_small {
            true => Data::Bits(words[0]),
            false => Data::Wide(words),
        };
        Self { ty, data }
    }

    pub fn from_literal(ty: Type, words: &[u32]) -> Self {
        Self::from_bytes(ty, words.iter().flat_map(|word| word.to_le_bytes()))
    }

    /// The 64-bit words of a scalar, lowest first.
    pub fn words(&self) -> impl Iterator<Item = u64> + Clone {
        (0..wide::words(self.ty) as usize).map(|n| match &self.data {
            Data::Wide(words) => words[n],
            _ => self.bits().filter(|_| n == 0).unwrap_or(0),
        })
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
            Data::Wide(_) | Data::Composite { .. } => Repr::Literal(self),
        };
        Value { ty: self.ty, repr }
    }
}

/// As LLVM spells it after its type.
impl fmt::Display for Constant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.data {
            Data::Composite { parts, .. } => {
                let (open, close) = self.ty.brackets();
                write!(f, "{open}{}{close}", list(parts.iter().map(as_member)))
            }
            Data::Wide(words) => {
                f.write_str("u0x")?;
                (words.iter().rev()).try_for_each(|word| write!(f, "{word:016X}"))
            }
            _ => write!(f, "{:#}", self.operand()),
        }
    }
}

fn as_member(part: &Constant) -> impl fmt::Display {
    fmt::from_fn(move |f| match wide::is_wide(part.ty) {
        true => {
            let words = list(part.words().map(Value::ulong));
            write!(f, "{} [{words}]", wide::member_type(part.ty))
        }
        false => write!(f, "{}", part.operand()),
    })
}
