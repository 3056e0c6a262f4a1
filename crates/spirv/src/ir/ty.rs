//! The type of a value. Two are equal when LLVM may treat them alike.

use std::fmt;

use crate::binary::Id;
use crate::error::{Problem, Result};

/// The SPIR-V type that a [`Ty`] came from. It takes no part in comparisons.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Origin(pub Id);

impl PartialEq for Origin {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Void,
    Bool,
    Int(u8),
    Float(u8),
    Pointer(Origin),
    /// `shape` is a hash of the structure, so modules that are linked agree on the type's name.
    Aggregate {
        origin: Origin,
        shape: u64,
        form: Form,
    },
    Image(Origin),
    /// Holds the image's type.
    SampledImage(Origin),
    Sampler,
    Event,
    /// A function or an undefined struct, of which there are only pointers.
    Opaque,
}

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub(crate) enum Form {
    Array,
    Struct,
    PackedStruct,
}

impl Form {
    pub fn brackets(self) -> (&'static str, &'static str) {
        match self {
            Self::Array => ("[", "]"),
            Self::Struct => ("{", "}"),
            Self::PackedStruct => ("<{", "}>"),
        }
    }
}

/// A set of scalar types, and the vectors of them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Class {
    Bool,
    Int,
    Float,
    Pointer,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ty {
    pub kind: Kind,
    /// 1 for anything but a vector.
    pub lanes: u8,
}

impl Ty {
    pub const VOID: Self = Self::of(Kind::Void);
    pub const BOOL: Self = Self::of(Kind::Bool);
    pub const I8: Self = Self::of(Kind::Int(8));
    pub const I32: Self = Self::of(Kind::Int(32));
    pub const I64: Self = Self::of(Kind::Int(64));
    pub const F32: Self = Self::of(Kind::Float(32));
    pub const F64: Self = Self::of(Kind::Float(64));
    pub const PTR: Self = Self::of(Kind::Pointer(Origin(0)));

    pub const fn of(kind: Kind) -> Self {
        Self { kind, lanes: 1 }
    }

    pub fn scalar(self) -> Self {
        Self::of(self.kind)
    }

    pub fn with_kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    pub fn with_lanes(self, lanes: u8) -> Self {
        Self { lanes, ..self }
    }

    /// Integers of the same width and number.
    pub fn as_int(self) -> Self {
        self.with_kind(Kind::Int(self.bits() as u8))
    }

    pub fn is_vector(self) -> bool {
        self.lanes > 1
    }

    pub fn class(self) -> Option<Class> {
        match self.kind {
            Kind::Bool => Some(Class::Bool),
            Kind::Int(_) => Some(Class::Int),
            Kind::Float(_) => Some(Class::Float),
            Kind::Pointer(_) => Some(Class::Pointer),
            _ => None,
        }
    }

    pub fn is(self, class: Class) -> bool {
        self.class() == Some(class)
    }

    pub fn is_number(self) -> bool {
        self.is(Class::Int) || self.is(Class::Float)
    }

    /// The width of a scalar, or of a vector's component.
    pub fn bits(self) -> u32 {
        match self.kind {
            Kind::Bool => 1,
            Kind::Int(bits) | Kind::Float(bits) => bits.into(),
            _ => 64,
        }
    }

    /// The width of a scalar, or of a whole vector.
    pub fn total_bits(self) -> u32 {
        self.bits() * u32::from(self.lanes)
    }

    /// The bytes that a scalar or vector takes in memory, which is also its alignment.
    pub fn size(self) -> u64 {
        self.total_bits().div_ceil(8).next_power_of_two().into()
    }

    pub fn expect(self, expected: Self) -> Result<()> {
        if self != expected {
            return Err(self.mismatch(&expected.describe()));
        }
        Ok(())
    }

    pub fn expect_class(self, class: Class) -> Result<Self> {
        let expected = match class {
            Class::Bool => "a boolean",
            Class::Int => "an integer",
            Class::Float => "a float",
            Class::Pointer => "a pointer",
        };
        self.expect_that(self.is(class), expected)
    }

    pub fn expect_scalar(self, class: Class) -> Result<Self> {
        self.expect_class(class)?
            .expect_that(!self.is_vector(), "a scalar")
    }

    pub fn expect_vector(self) -> Result<Self> {
        self.expect_that(self.is_vector(), "a vector")
    }

    /// Fails, saying what was `expected`, unless this type `fits`.
    pub fn expect_that(self, fits: bool, expected: &str) -> Result<Self> {
        if !fits {
            return Err(self.mismatch(expected));
        }
        Ok(self)
    }

    pub fn mismatch(self, expected: &str) -> Problem {
        Problem::WrongType {
            expected: expected.into(),
            found: self.describe(),
        }
    }

    fn describe(self) -> String {
        match self.kind {
            Kind::Aggregate { origin, .. } => format!("the composite type %{}", origin.0),
            Kind::Image(_) => "an image".into(),
            Kind::SampledImage(_) => "a sampled image".into(),
            Kind::Sampler => "a sampler".into(),
            Kind::Event => "an event".into(),
            Kind::Opaque => "an opaque type".into(),
            _ => self.to_string(),
        }
    }

    /// Its spelling in the name of an overloaded function, such as `v4f32`.
    pub fn suffix(self) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            if self.is_vector() {
                write!(f, "v{}", self.lanes)?;
            }
            match self.kind {
                Kind::Float(bits) => write!(f, "f{bits}"),
                _ => write!(f, "{}", self.scalar()),
            }
        })
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_vector() {
            return write!(f, "<{} x {}>", self.lanes, self.scalar());
        }
        match self.kind {
            Kind::Void | Kind::Opaque => f.write_str("void"),
            Kind::Bool => f.write_str("i1"),
            Kind::Int(bits) => write!(f, "i{bits}"),
            Kind::Float(16) => f.write_str("half"),
            Kind::Float(32) => f.write_str("float"),
            Kind::Float(_) => f.write_str("double"),
            Kind::Pointer(_) | Kind::Image(_) | Kind::Event => f.write_str("ptr"),
            Kind::Aggregate { shape, .. } => write!(f, "%type.{shape:x}"),
            Kind::SampledImage(_) => f.write_str("{ ptr, i64 }"),
            // Producers lay a sampler out in memory as they do a pointer.
            Kind::Sampler => f.write_str("i64"),
        }
    }
}
