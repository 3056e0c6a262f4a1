//! Operands, and how LLVM spells them.

use std::fmt::{self, Display, Write};

use crate::bits::{sign_extend, to_float, truncate};
use crate::types::{Kind, Type};

/// An operand. It displays with its type, and without under `{:#}`.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub ty: Type,
    pub repr: Repr<'a>,
}

#[derive(Clone, Copy)]
pub enum Repr<'a> {
    /// The result of an instruction, or a parameter.
    Register(u32),
    /// These bits in every lane, sign-extended past 64. Only zero suits an aggregate.
    Splat(u64),
    Symbol(&'a str),
    /// Constant data that the writer has defined.
    Table(u32),
    /// Any other constant, which displays without its type.
    Literal(&'a dyn Display),
}

impl Value<'_> {
    pub const VOID: Self = Self::zero(Type::VOID);
    pub const NULL: Self = Self::zero(Type::POINTER);
    pub const FALSE: Self = Self::zero(Type::BOOL);
    pub const TRUE: Self = Self {
        ty: Type::BOOL,
        repr: Repr::Splat(1),
    };

    #[inline]
    pub fn splat(ty: Type, bits: u64) -> Self {
        let repr = Repr::Splat(truncate(bits, ty.bits));
        Self { ty, repr }
    }

    /// It also stands for an undefined value. LLVM's `undef` may differ at each use, and deletes a
    /// branch on it.
    pub const fn zero(ty: Type) -> Self {
        let repr = Repr::Splat(0);
        Self { ty, repr }
    }

    pub fn uint(bits: u32) -> Self {
        Self::splat(Type::UINT, bits.into())
    }

    pub fn ulong(bits: u64) -> Self {
        Self::splat(Type::ULONG, bits)
    }

    /// The same operand, under a type that LLVM spells alike.
    pub fn retyped(self, ty: Type) -> Self {
        Self { ty, ..self }
    }

    pub fn with_sign(self, signed: bool) -> Self {
        self.retyped(self.ty.with_sign(signed))
    }

    /// The bits that every lane is known to have.
    pub fn constant(self) -> Option<u64> {
        match self.repr {
            Repr::Splat(bits) => Some(bits),
            _ => None,
        }
    }
}

impl Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ty = self.ty;
        if !f.alternate() {
            write!(f, "{ty} ")?;
        }
        match self.repr {
            Repr::Register(number) => write!(f, "%v{number}"),
            Repr::Symbol(name) => write!(f, "@{}", Quoted(name)),
            Repr::Table(number) => write!(f, "@ursa.table.{number}"),
            Repr::Literal(literal) => write!(f, "{literal}"),
            Repr::Splat(0) => f.write_str("zeroinitializer"),
            Repr::Splat(_) if ty.is_vector() => write!(f, "splat ({})", self.retyped(ty.element())),
            Repr::Splat(bits) => match ty.kind {
                Kind::Float if ty.bits == 16 => write!(f, "0xH{bits:04X}"),
                Kind::Float => write!(f, "0x{:016X}", to_float(bits, ty.bits).to_bits()),
                Kind::Pointer => write!(f, "inttoptr (i64 {bits} to ptr)"),
                _ => write!(f, "{}", sign_extend(bits, ty.bits)),
            },
        }
    }
}

/// Bytes as an LLVM string or name, with its quotation marks.
pub struct Quoted<T>(pub T);

impl<T: AsRef<[u8]>> Display for Quoted<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for &byte in self.0.as_ref() {
            if byte.is_ascii_alphanumeric() || b"._$".contains(&byte) {
                f.write_char(byte.into())?;
            } else {
                write!(f, "\\{byte:02X}")?;
            }
        }
        f.write_char('"')
    }
}

/// Displays the items with commas between them.
pub fn list(items: impl IntoIterator<Item: Display> + Clone) -> impl Display {
    fmt::from_fn(move |f| {
        let (mut items, mut separator) = (items.clone().into_iter(), "");
        items.try_for_each(|item| write!(f, "{}{item}", std::mem::replace(&mut separator, ", ")))
    })
}
