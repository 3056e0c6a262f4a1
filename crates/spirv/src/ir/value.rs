//! Constants and operands, and how LLVM spells them.

use std::fmt::{self, Write};
use std::sync::Arc;

use super::{Kind, Ty};
use crate::binary::Id;

/// A value known before the program runs.
#[derive(Clone, Debug)]
pub(crate) struct Constant {
    pub ty: Ty,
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
    pub fn scalar(ty: Ty, bits: u64) -> Self {
        let data = Data::Bits(truncate(bits, ty.bits()));
        Self { ty, data }
    }

    pub fn composite(ty: Ty, parts: Vec<Constant>) -> Self {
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

    pub fn address(ty: Ty, target: Id, offset: i64) -> Self {
        let data = Data::Address { target, offset };
        Self { ty, data }
    }

    /// This address or number plus `bytes`, as a `ty`.
    pub fn moved(&self, ty: Ty, bytes: i64) -> Self {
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
            Data::Composite { parts, .. } => Repr::Composite(parts),
        };
        Value { ty: self.ty, repr }
    }
}

/// An operand. It displays with its type, and without under `{:#}`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Value<'m> {
    pub ty: Ty,
    pub repr: Repr<'m>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Repr<'m> {
    /// The result of an instruction, or a parameter.
    Register(u32),
    /// These bits in every component. Only zero suits a struct or an array.
    Splat(u64),
    Composite(&'m [Constant]),
    Symbol(&'m str),
    /// Constant data that the translation defines.
    Table(u32),
}

impl Value<'_> {
    pub fn splat(ty: Ty, bits: u64) -> Self {
        let repr = Repr::Splat(truncate(bits, ty.bits()));
        Self { ty, repr }
    }

    pub fn zero(ty: Ty) -> Self {
        Self::splat(ty, 0)
    }

    pub fn ones(ty: Ty) -> Self {
        Self::splat(ty, u64::MAX)
    }

    pub fn i32(bits: u32) -> Self {
        Self::splat(Ty::I32, bits.into())
    }

    pub fn i64(bits: u64) -> Self {
        Self::splat(Ty::I64, bits)
    }

    /// Zero, of any type. LLVM's `undef` may differ at each use, and deletes a branch on it.
    pub fn undefined(ty: Ty) -> Self {
        let repr = Repr::Splat(0);
        Self { ty, repr }
    }

    /// The same operand, under a type that LLVM spells alike.
    pub fn retyped(self, ty: Ty) -> Self {
        Self { ty, ..self }
    }

    pub fn constant(self) -> Option<u64> {
        match self.repr {
            Repr::Splat(bits) => Some(bits),
            _ => None,
        }
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !f.alternate() {
            write!(f, "{} ", self.ty)?;
        }
        match self.repr {
            Repr::Register(number) => write!(f, "%v{number}"),
            Repr::Symbol(name) => write!(f, "@{}", Quoted(name.as_bytes())),
            Repr::Table(number) => write!(f, "@ursa.table.{number}"),
            Repr::Splat(0) => f.write_str("zeroinitializer"),
            Repr::Splat(bits) if self.ty.is_vector() => {
                write!(f, "splat ({})", Value::splat(self.ty.scalar(), bits))
            }
            Repr::Splat(bits) => match self.ty.kind {
                Kind::Float(16) => write!(f, "0xH{bits:04X}"),
                Kind::Float(width) => write!(f, "0x{:016X}", widen_float(bits, width.into())),
                Kind::Pointer(_) => write!(f, "inttoptr (i64 {bits} to ptr)"),
                _ => write!(f, "{}", sign_extend(bits, self.ty.bits())),
            },
            Repr::Composite(parts) => {
                let (open, close) = match self.ty.kind {
                    Kind::Aggregate { form, .. } => form.brackets(),
                    _ => ("<", ">"),
                };
                let parts = super::list(parts.iter().map(Constant::operand));
                write!(f, "{open}{parts}{close}")
            }
        }
    }
}

/// Bytes as an LLVM string, with its quotation marks.
pub(crate) struct Quoted<'a>(pub &'a [u8]);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for &byte in self.0 {
            if byte.is_ascii_alphanumeric() || b"._$".contains(&byte) {
                f.write_char(byte.into())?;
            } else {
                write!(f, "\\{byte:02X}")?;
            }
        }
        f.write_char('"')
    }
}

pub(crate) fn truncate(bits: u64, width: u32) -> u64 {
    bits & u64::MAX >> (64 - width)
}

pub(crate) fn sign_extend(bits: u64, width: u32) -> i64 {
    (bits << (64 - width)) as i64 >> (64 - width)
}

/// The bits of the double that equals a float of `width` bits. Integer arithmetic keeps signalling
/// NaNs, and subnormals whatever the thread's floating-point mode.
pub(crate) fn widen_float(bits: u64, width: u32) -> u64 {
    let (fraction_bits, bias) = match width {
        16 => (10, 15),
        32 => (23, 127),
        _ => return bits,
    };
    let sign = bits >> (width - 1) << 63;
    let exponent = truncate(bits, width - 1) >> fraction_bits;
    let fraction = truncate(bits, fraction_bits) << (52 - fraction_bits);
    let magnitude = match (exponent, fraction) {
        (0, 0) => 0,
        (0, _) => {
            let shift = u64::from(fraction.leading_zeros()) - 11;
            (1024 - bias - shift) << 52 | truncate(fraction << shift, 52)
        }
        _ if exponent == 2 * bias + 1 => 0x7ff << 52 | fraction,
        _ => (exponent + 1023 - bias) << 52 | fraction,
    };
    sign | magnitude
}
