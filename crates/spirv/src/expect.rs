//! Checks of a value's type, and the words in which they refuse it.

use ursa_ir::{Kind, Type};

use crate::error::{Problem, Result};

pub(crate) trait Expect: Sized {
    fn expect(self, expected: Self) -> Result<()>;
    /// A scalar or a vector of this kind.
    fn expect_kind(self, kind: Kind) -> Result<Self>;
    fn expect_scalar(self, kind: Kind) -> Result<Self>;
    fn expect_vector(self) -> Result<Self>;
    /// Fails, saying what was `expected`, unless this type `fits`.
    fn expect_that(self, fits: bool, expected: &str) -> Result<Self>;
    fn mismatch(self, expected: &str) -> Problem;
}

impl Expect for Type {
    fn expect(self, expected: Self) -> Result<()> {
        if self != expected {
            return Err(self.mismatch(&describe(expected)));
        }
        Ok(())
    }

    fn expect_kind(self, kind: Kind) -> Result<Self> {
        let expected = match kind {
            Kind::Bool => "a boolean",
            Kind::Int => "an integer",
            Kind::Float => "a float",
            _ => "a pointer",
        };
        self.expect_that(self.is(kind), expected)
    }

    fn expect_scalar(self, kind: Kind) -> Result<Self> {
        self.expect_kind(kind)?
            .expect_that(!self.is_vector(), "a scalar")
    }

    fn expect_vector(self) -> Result<Self> {
        self.expect_that(self.is_vector(), "a vector")
    }

    fn expect_that(self, fits: bool, expected: &str) -> Result<Self> {
        if !fits {
            return Err(self.mismatch(expected));
        }
        Ok(self)
    }

    fn mismatch(self, expected: &str) -> Problem {
        Problem::WrongType {
            expected: expected.into(),
            found: describe(self),
        }
    }
}

fn describe(ty: Type) -> String {
    match ty.kind {
        _ if ty.is_aggregate() => format!("the composite type %{}", ty.origin),
        Kind::Image => "an image".into(),
        Kind::SampledImage => "a sampled image".into(),
        Kind::Sampler => "a sampler".into(),
        Kind::Event => "an event".into(),
        Kind::Opaque => "an opaque type".into(),
        _ => ty.to_string(),
    }
}
