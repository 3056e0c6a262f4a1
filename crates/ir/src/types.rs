//! The types of scalar IR.

use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};

/// What a type is, or each lane of a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Void,
    Bool,
    Int,
    Float,
    Pointer,
    /// The kinds that go by a [name](Type::named), which the front end defines.
    Array,
    Struct,
    PackedStruct,
    Foreign,
    Image,
    SampledImage,
    Sampler,
    Event,
    /// A function or an undefined struct, of which there are only pointers.
    Opaque,
}

/// Two types are equal when LLVM may treat them alike, so `signed` and `origin` do not count.
#[derive(Clone, Copy, Debug)]
pub struct Type {
    pub kind: Kind,
    /// The width of a scalar, or of one lane.
    pub bits: u32,
    /// 1 for anything but a vector.
    pub lanes: u32,
    /// How casts and comparisons read an integer.
    pub signed: bool,
    /// The front end's own number for the type, by which it finds what a pointer points at, say.
    pub origin: u32,
    is_vector: bool,
    name: u64,
}

impl PartialEq for Type {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.kind as u8 == other.kind as u8
            && self.bits == other.bits
            && self.lanes == other.lanes
            && self.is_vector == other.is_vector
            && self.name == other.name
    }
}

impl Type {
    pub const VOID: Self = Self::of(Kind::Void);
    pub const POINTER: Self = Self::of(Kind::Pointer);
    pub const BOOL: Self = Self::scalar(Kind::Bool, 1);
    pub const UCHAR: Self = Self::scalar(Kind::Int, 8);
    pub const INT: Self = Self::UINT.with_sign(true);
    pub const UINT: Self = Self::scalar(Kind::Int, 32);
    pub const ULONG: Self = Self::scalar(Kind::Int, 64);
    pub const HALF: Self = Self::scalar(Kind::Float, 16);
    pub const FLOAT: Self = Self::scalar(Kind::Float, 32);
    pub const DOUBLE: Self = Self::scalar(Kind::Float, 64);

    pub const fn scalar(kind: Kind, bits: u32) -> Self {
        Self {
            kind,
            bits,
            lanes: 1,
            signed: false,
            origin: 0,
            is_vector: false,
            name: 0,
        }
    }

    /// The type of a kind that has no width to choose.
    pub const fn of(kind: Kind) -> Self {
        Self::scalar(kind, 64)
    }

    /// Its name is a hash of its structure, so modules that are linked agree on it.
    pub fn named(kind: Kind, structure: impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        (kind as u8, structure).hash(&mut hasher);
        Self {
            name: hasher.finish(),
            ..Self::of(kind)
        }
    }

    /// A vector, even of one lane.
    pub const fn vector(self, lanes: u32) -> Self {
        Self {
            lanes,
            is_vector: true,
            ..self
        }
    }

    /// One lane makes a scalar.
    pub fn with_lanes(self, lanes: u32) -> Self {
        Self {
            lanes,
            is_vector: lanes > 1,
            ..self
        }
    }

    pub fn element(self) -> Self {
        self.with_lanes(1)
    }

    /// As many lanes, of another scalar type.
    pub fn with_element(self, element: Self) -> Self {
        Self {
            lanes: self.lanes,
            is_vector: self.is_vector,
            ..element
        }
    }

    pub fn with_bits(self, bits: u32) -> Self {
        Self { bits, ..self }
    }

    pub const fn with_sign(self, signed: bool) -> Self {
        Self { signed, ..self }
    }

    pub fn with_origin(self, origin: u32) -> Self {
        Self { origin, ..self }
    }

    /// Unsigned integers of the same width and number.
    pub fn as_int(self) -> Self {
        self.with_element(Self::scalar(Kind::Int, self.bits))
    }

    /// As it lies in an array, where three lanes take the room of four.
    pub fn padded(self) -> Self {
        self.with_lanes(self.lanes.next_power_of_two())
    }

    pub fn is(self, kind: Kind) -> bool {
        self.kind as u8 == kind as u8
    }

    pub fn is_vector(self) -> bool {
        self.is_vector
    }

    pub fn is_float(self) -> bool {
        matches!(self.kind, Kind::Float)
    }

    /// To LLVM a boolean is one too.
    pub fn is_integer(self) -> bool {
        matches!(self.kind, Kind::Int | Kind::Bool)
    }

    pub fn is_number(self) -> bool {
        matches!(self.kind, Kind::Int | Kind::Float)
    }

    /// A number, a boolean or a pointer, or a vector of them.
    pub fn is_plain(self) -> bool {
        matches!(
            self.kind,
            Kind::Bool | Kind::Int | Kind::Float | Kind::Pointer
        )
    }

    pub fn is_aggregate(self) -> bool {
        matches!(self.kind, Kind::Array | Kind::Struct | Kind::PackedStruct)
    }

    /// The width of a scalar, or of a whole vector.
    pub fn total_bits(self) -> u32 {
        self.bits * self.lanes
    }

    /// The bytes that a scalar or vector takes in memory, which is also its alignment.
    pub fn size(self) -> u64 {
        self.total_bits().div_ceil(8).next_power_of_two().into()
    }

    /// The least and the greatest value of an integer type.
    pub fn range(self) -> (i128, i128) {
        match self.signed {
            true => (-(1 << (self.bits - 1)), (1 << (self.bits - 1)) - 1),
            false => (0, (1 << self.bits) - 1),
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

    /// What stands around the parts of an aggregate or a vector.
    pub fn brackets(self) -> (&'static str, &'static str) {
        match self.kind {
            Kind::Array => ("[", "]"),
            Kind::Struct => ("{", "}"),
            Kind::PackedStruct => ("<{", "}>"),
            _ => ("<", ">"),
        }
    }

    /// Its spelling in the name of an overloaded function, such as `v4f32`, `i8` or `ptr`.
    pub fn suffix(self) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            if self.is_vector {
                write!(f, "v{}", self.lanes)?;
            }
            match self.kind {
                Kind::Float => write!(f, "f{}", self.bits),
                _ => write!(f, "{}", self.element()),
            }
        })
    }

    /// The same with `u` for an unsigned integer, where the function needs the difference.
    pub fn signed_suffix(self) -> String {
        let suffix = self.suffix().to_string();
        match self.is_integer() && !self.signed {
            true => suffix.replace('i', "u"),
            false => suffix,
        }
    }

    /// The inverse of [`signed_suffix`](Self::signed_suffix).
    pub fn from_suffix(text: &str) -> Option<Self> {
        let (lanes, element) = match text {
            "void" => return Some(Self::VOID),
            "ptr" => return Some(Self::POINTER),
            _ => text.split_at(text.find(['i', 'u', 'f'])?),
        };
        let scalar = match (&element[..1], element[1..].parse().ok()?) {
            ("f", bits @ (16 | 32 | 64)) => Self::scalar(Kind::Float, bits),
            (sign @ ("i" | "u"), bits @ 1..) => {
                Self::scalar(Kind::Int, bits).with_sign(sign == "i")
            }
            _ => return None,
        };
        match lanes {
            "" => Some(scalar),
            _ => Some(scalar.vector(lanes.strip_prefix('v')?.parse().ok()?)),
        }
    }
}

/// LLVM's spelling.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.kind, self.bits) {
            _ if self.is_vector => write!(f, "<{} x {}>", self.lanes, self.element()),
            (Kind::Void | Kind::Opaque, _) => f.write_str("void"),
            // Most types are one of these two, and formatting a number is slow.
            (Kind::Int, 32) => f.write_str("i32"),
            (Kind::Int, 64) => f.write_str("i64"),
            // SPIR-V's producers lay a sampler out in memory as they do a pointer.
            (Kind::Bool | Kind::Int | Kind::Sampler, bits) => write!(f, "i{bits}"),
            (Kind::Float, 16) => f.write_str("half"),
            (Kind::Float, 32) => f.write_str("float"),
            (Kind::Float, _) => f.write_str("double"),
            (Kind::Pointer | Kind::Image | Kind::Event, _) => f.write_str("ptr"),
            (Kind::SampledImage, _) => f.write_str("{ ptr, i64 }"),
            _ => write!(f, "%type.{:x}", self.name),
        }
    }
}
