//! The types that built-ins take and return.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Void,
    Pointer,
    Signed,
    Unsigned,
    Float,
}

/// A scalar or vector type. Unlike LLVM's, it knows whether an integer is signed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Type {
    pub kind: Kind,
    pub bits: u32,
    /// One for a scalar.
    pub lanes: u32,
}

impl Type {
    pub const VOID: Self = Self::scalar(Kind::Void, 0);
    pub const POINTER: Self = Self::scalar(Kind::Pointer, 64);
    pub const BOOL: Self = Self::scalar(Kind::Unsigned, 1);
    pub const INT: Self = Self::scalar(Kind::Signed, 32);
    pub const UINT: Self = Self::scalar(Kind::Unsigned, 32);
    pub const ULONG: Self = Self::scalar(Kind::Unsigned, 64);
    pub const HALF: Self = Self::scalar(Kind::Float, 16);
    pub const FLOAT: Self = Self::scalar(Kind::Float, 32);

    pub const fn scalar(kind: Kind, bits: u32) -> Self {
        Self {
            kind,
            bits,
            lanes: 1,
        }
    }

    /// Reads a type as `ursa.ocl.*` names spell it.
    pub fn parse(text: &str) -> Option<Self> {
        let (lanes, element) = match text {
            "void" => return Some(Self::VOID),
            "ptr" => return Some(Self::POINTER),
            _ => text.split_at(text.find(['i', 'u', 'f'])?),
        };
        let kind = match element.split_at(1) {
            ("i", "8" | "16" | "32" | "64") => Kind::Signed,
            ("u", "8" | "16" | "32" | "64") => Kind::Unsigned,
            ("f", "16" | "32" | "64") => Kind::Float,
            _ => return None,
        };
        let lanes = if lanes.is_empty() {
            1
        } else {
            vector_lanes(lanes.strip_prefix('v')?)?
        };
        Some(Self {
            kind,
            bits: element[1..].parse().ok()?,
            lanes,
        })
    }

    /// The type as the library's names spell it, without signedness.
    pub fn suffix(self) -> String {
        let letter = match self.kind {
            Kind::Void | Kind::Pointer => return self.to_string(),
            Kind::Signed | Kind::Unsigned => 'i',
            Kind::Float => 'f',
        };
        match self.lanes {
            1 => format!("{letter}{}", self.bits),
            lanes => format!("v{lanes}{letter}{}", self.bits),
        }
    }

    pub fn element(self) -> Self {
        self.with_lanes(1)
    }

    pub fn with_lanes(self, lanes: u32) -> Self {
        Self { lanes, ..self }
    }

    pub fn with_bits(self, bits: u32) -> Self {
        Self { bits, ..self }
    }

    pub fn with_kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    pub fn is_float(self) -> bool {
        self.kind == Kind::Float
    }

    pub fn is_signed(self) -> bool {
        self.kind == Kind::Signed
    }

    pub fn is_integer(self) -> bool {
        matches!(self.kind, Kind::Signed | Kind::Unsigned)
    }

    pub fn is_number(self) -> bool {
        self.is_integer() || self.is_float()
    }

    /// Whether both are one type to LLVM.
    pub fn matches(self, other: Self) -> bool {
        self == other
            || self.is_integer() && other.is_integer() && self == other.with_kind(self.kind)
    }

    /// The least and the greatest value of an integer type.
    pub fn range(self) -> (i128, i128) {
        if self.is_signed() {
            (-(1 << (self.bits - 1)), (1 << (self.bits - 1)) - 1)
        } else {
            (0, (1 << self.bits) - 1)
        }
    }

    /// The significant bits of a floating-point type.
    pub fn precision(self) -> u32 {
        match self.bits {
            16 => 11,
            32 => 24,
            _ => 53,
        }
    }

    /// The lanes that the type occupies in an array, where three take the room of four.
    pub fn padded_lanes(self) -> u32 {
        self.lanes.next_power_of_two()
    }
}

/// Reads the length of a vector.
pub(crate) fn vector_lanes(text: &str) -> Option<u32> {
    ["2", "3", "4", "8", "16"]
        .contains(&text)
        .then(|| text.parse().ok())?
}

/// LLVM's spelling.
impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.kind, self.bits) {
            _ if self.lanes > 1 => write!(out, "<{} x {}>", self.lanes, self.element()),
            (Kind::Void, _) => out.write_str("void"),
            (Kind::Pointer, _) => out.write_str("ptr"),
            (Kind::Signed | Kind::Unsigned, bits) => write!(out, "i{bits}"),
            (Kind::Float, 16) => out.write_str("half"),
            (Kind::Float, 32) => out.write_str("float"),
            (Kind::Float, _) => out.write_str("double"),
        }
    }
}
