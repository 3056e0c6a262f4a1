//! The types of generated kernels, and how their values are held as bits.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Space {
    Global,
    Local,
    Private,
    Constant,
    Generic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Scalar {
    Bool,
    I8,
    I16,
    I32,
    I64,
    F16,
    F32,
    F64,
    /// Pointers are untyped: each access says what it moves.
    Pointer(Space),
}

/// A scalar, or a vector of `len` of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Type {
    pub scalar: Scalar,
    pub len: u32,
}

impl Scalar {
    pub const INTEGERS: [Self; 4] = [Self::I8, Self::I16, Self::I32, Self::I64];

    pub fn bits(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::I8 => 8,
            Self::I16 | Self::F16 => 16,
            Self::I32 | Self::F32 => 32,
            Self::I64 | Self::F64 | Self::Pointer(_) => 64,
        }
    }

    pub fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    pub fn is_integer(self) -> bool {
        Self::INTEGERS.contains(&self)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    pub fn is_pointer(self) -> bool {
        matches!(self, Self::Pointer(_))
    }

    pub fn integer_of_size(bytes: u32) -> Option<Self> {
        Self::INTEGERS
            .into_iter()
            .find(|scalar| scalar.bytes() == bytes)
    }

    pub fn vector(self, len: u32) -> Type {
        Type { scalar: self, len }
    }

    /// Drops the bits that this type has no room for.
    pub fn wrap(self, bits: u64) -> u64 {
        bits & (u64::MAX >> (64 - self.bits()))
    }

    pub fn signed(self, bits: u64) -> i64 {
        let spare = 64 - self.bits();
        (bits << spare) as i64 >> spare
    }

    pub fn float(self, bits: u64) -> f64 {
        match self {
            Self::F16 => decode_half(bits),
            Self::F32 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        }
    }

    /// The bits of the nearest value of this floating-point type.
    pub fn round(self, value: f64) -> u64 {
        match self {
            Self::F16 => encode_half(value),
            Self::F32 => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        }
    }

    pub fn is_nan(self, bits: u64) -> bool {
        self.is_float() && self.float(bits).is_nan()
    }
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Self {
        scalar.vector(1)
    }
}

impl Type {
    /// Without the padding that OpenCL gives a vector of three.
    pub fn bytes(self) -> u32 {
        self.scalar.bytes() * self.len
    }

    /// A type of the same length, made of `scalar`.
    pub fn of(self, scalar: Scalar) -> Self {
        scalar.vector(self.len)
    }
}

const HALF_SIGN: u64 = 0x8000;
const HALF_INFINITY: u64 = 0x7c00;

fn decode_half(bits: u64) -> f64 {
    let fraction = (bits & 0x3ff) as f64;
    let magnitude = match (bits >> 10) as i32 & 31 {
        0 => fraction * 2f64.powi(-24),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        exponent => (1024.0 + fraction) * 2f64.powi(exponent - 25),
    };
    if bits & HALF_SIGN == 0 {
        magnitude
    } else {
        -magnitude
    }
}

/// Rounds once: the hardware's route through `f32` would round twice.
fn encode_half(value: f64) -> u64 {
    if value.is_nan() {
        return HALF_INFINITY | 0x200;
    }
    let magnitude = value.abs().min(65536.0);
    let exponent = ((magnitude.to_bits() >> 52) as i32 - 1023).max(-14);
    let significand = (magnitude * 2f64.powi(10 - exponent)).round_ties_even() as u64;
    let sign = if value.is_sign_negative() {
        HALF_SIGN
    } else {
        0
    };
    sign | ((((exponent + 14) as u64) << 10) + significand)
}
