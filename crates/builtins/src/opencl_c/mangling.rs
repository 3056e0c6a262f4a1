//! Reads the Itanium names that clang gives to OpenCL C's overloaded functions.

use ursa_ir::{Kind, Type};

/// Built-ins nest a few qualifiers at most; a longer chain is not one of theirs.
const MAX_DEPTH: u32 = 6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Parameter<'a> {
    pub ty: Type,
    /// What a pointer points to.
    pub pointee: Type,
    /// Whether the type, or a pointer's pointee, is in local memory.
    pub local: bool,
    /// An image's type, such as `2d_array_depth`.
    pub image: Option<&'a str>,
}

impl From<Type> for Parameter<'_> {
    fn from(ty: Type) -> Self {
        Self {
            ty,
            pointee: Type::VOID,
            local: false,
            image: None,
        }
    }
}

/// The name and the parameters of `symbol`.
pub(super) fn demangle(symbol: &str) -> Option<(&str, Vec<Parameter<'_>>)> {
    let mut reader = Reader {
        rest: symbol.strip_prefix("_Z")?,
        substitutions: Vec::new(),
    };
    let name = reader.identifier()?;
    let mut parameters = Vec::new();
    if reader.rest != "v" {
        while !reader.rest.is_empty() || parameters.is_empty() {
            parameters.push(reader.parameter(0)?);
        }
    }
    Some((name, parameters))
}

struct Reader<'a> {
    rest: &'a str,
    /// The compound types so far, which later ones name by number.
    substitutions: Vec<Parameter<'a>>,
}

impl<'a> Reader<'a> {
    fn eat(&mut self, prefix: &str) -> bool {
        self.rest
            .strip_prefix(prefix)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn take(&mut self, length: usize) -> Option<&'a str> {
        let taken;
        (taken, self.rest) = self.rest.split_at_checked(length)?;
        Some(taken)
    }

    fn until_underscore(&mut self) -> Option<&'a str> {
        let taken;
        (taken, self.rest) = self.rest.split_once('_')?;
        Some(taken)
    }

    fn identifier(&mut self) -> Option<&'a str> {
        let digits = self.take(self.rest.find(|c: char| !c.is_ascii_digit())?)?;
        self.take(digits.parse().ok()?)
    }

    fn parameter(&mut self, depth: u32) -> Option<Parameter<'a>> {
        let compound = if depth > MAX_DEPTH {
            return None;
        } else if self.eat("S") {
            let index = match self.until_underscore()? {
                "" => 0,
                number => usize::from(u16::from_str_radix(number, 36).ok()?) + 1,
            };
            return self.substitutions.get(index).copied();
        } else if self.eat("P") {
            let Parameter {
                ty: pointee, local, ..
            } = self.pointee(depth + 1)?;
            Parameter {
                pointee,
                local,
                ..Type::POINTER.into()
            }
        } else if self.eat("Dv") {
            let lanes = vector_lanes(self.until_underscore()?)?;
            self.scalar()
                .filter(|ty| ty.is_number())?
                .with_lanes(lanes)
                .into()
        } else if self.eat("U7_Atomic") {
            self.scalar()?.into()
        } else if self.rest.starts_with(|c: char| c.is_ascii_digit()) {
            named_type(self.identifier()?)?
        } else {
            return self.scalar().map(Parameter::from);
        };
        self.substitutions.push(compound);
        Some(compound)
    }

    /// Every pointee has an address space, though the private one is not written, so it is a
    /// compound type of its own.
    fn pointee(&mut self, depth: u32) -> Option<Parameter<'a>> {
        let space = if self.eat("U3AS") { self.take(1)? } else { "0" };
        self.rest = self.rest.trim_start_matches(['r', 'V', 'K']);
        let qualified = Parameter {
            local: space == "3",
            ..self.parameter(depth)?
        };
        self.substitutions.push(qualified);
        Some(qualified)
    }

    fn scalar(&mut self) -> Option<Type> {
        if self.eat("Dh") {
            return Some(Type::HALF);
        }
        let (bits, signed) = match self.take(1)? {
            "v" => return Some(Type::VOID),
            "f" => return Some(Type::FLOAT),
            "d" => return Some(Type::DOUBLE),
            "c" | "a" => (8, true),
            "h" => (8, false),
            "s" => (16, true),
            "t" => (16, false),
            "i" => (32, true),
            "j" => (32, false),
            "l" => (64, true),
            "m" => (64, false),
            _ => return None,
        };
        Some(Type::scalar(Kind::Int, bits).with_sign(signed))
    }
}

/// Reads the length of a vector.
pub(super) fn vector_lanes(text: &str) -> Option<u32> {
    text.parse()
        .ok()
        .filter(|lanes| crate::VECTOR_LANES.contains(lanes))
}

fn named_type(name: &str) -> Option<Parameter<'_>> {
    match name {
        "memory_order" | "memory_scope" | "ocl_sampler" => Some(Type::INT.into()),
        "ocl_event" => Some(Type::POINTER.into()),
        _ => {
            let (image, _access) = name.strip_prefix("ocl_image")?.rsplit_once('_')?;
            Some(Parameter {
                image: Some(image),
                ..Type::POINTER.into()
            })
        }
    }
}
