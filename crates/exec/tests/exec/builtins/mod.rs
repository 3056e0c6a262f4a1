//! The built-in library, run through OpenCL C and held against independent references.

mod blocks;
mod clock;
mod collectives;
mod conversions;
mod dot_products;
mod images;
mod integers;
mod known_values;
mod maths;
mod non_uniform;

/// A seeded SplitMix64 generator.
struct Random(u64);

impl Random {
    fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ mixed >> 31
    }

    fn between(&mut self, low: i32, high: i32) -> i32 {
        low + (self.bits() % (high - low + 1) as u64) as i32
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.bits() as usize % choices.len()]
    }

    /// From -1 to 1.
    fn signed_unit(&mut self) -> f64 {
        self.bits() as i64 as f64 * two_to(-63)
    }

    /// Bit patterns that favour the edges of every integer type.
    fn edgy_bits(&mut self) -> u64 {
        let magnitude = match self.between(0, 2) {
            0 => self.bits() >> self.between(0, 63),
            1 => 1 << self.pick(&[0, 7, 8, 15, 16, 31, 32, 63]),
            _ => (1 << self.between(0, 63)) | (1 << self.between(0, 63)),
        };
        let near = magnitude.wrapping_add_signed(self.between(-1, 1).into());
        self.pick(&[near, near.wrapping_neg()])
    }
}

/// Exact down to the least subnormal.
fn two_to(exponent: i32) -> f64 {
    f64::from(exponent).exp2()
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct FloatType {
    name: &'static str,
    precision: i32,
    max_exponent: i32,
}

const HALF: FloatType = FloatType {
    name: "half",
    precision: 11,
    max_exponent: 15,
};
const FLOAT: FloatType = FloatType {
    name: "float",
    precision: 24,
    max_exponent: 127,
};
const DOUBLE: FloatType = FloatType {
    name: "double",
    precision: 53,
    max_exponent: 1023,
};

impl FloatType {
    fn least_exponent(self) -> i32 {
        2 - self.max_exponent - self.precision
    }

    fn greatest(self) -> f64 {
        (2.0 - two_to(1 - self.precision)) * two_to(self.max_exponent)
    }
}

#[derive(Clone, Copy, Debug)]
struct IntegerType {
    name: &'static str,
    bits: u32,
}

const INTEGER_TYPES: [IntegerType; 8] = [
    IntegerType {
        name: "char",
        bits: 8,
    },
    IntegerType {
        name: "uchar",
        bits: 8,
    },
    IntegerType {
        name: "short",
        bits: 16,
    },
    IntegerType {
        name: "ushort",
        bits: 16,
    },
    IntegerType {
        name: "int",
        bits: 32,
    },
    IntegerType {
        name: "uint",
        bits: 32,
    },
    IntegerType {
        name: "long",
        bits: 64,
    },
    IntegerType {
        name: "ulong",
        bits: 64,
    },
];

impl IntegerType {
    fn least(self) -> i128 {
        if self.name.starts_with('u') {
            0
        } else {
            -(1 << (self.bits - 1))
        }
    }

    fn saturate(self, value: i128) -> i128 {
        value.clamp(self.least(), self.least() + (1 << self.bits) - 1)
    }

    fn wrap(self, value: i128) -> i128 {
        value.wrapping_sub(self.least()).rem_euclid(1 << self.bits) + self.least()
    }
}

const ENABLE_HALF: &str = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n";
