//! The values of a case, such as `v2i32:1,2|3,4`: a type, then a value for each work-item in turn.

/// A scalar or vector type, named as in `bool`, `i32` or `v4f16`.
#[derive(Clone, Copy)]
pub struct Type<'a> {
    pub name: &'a str,
    pub scalar: &'a str,
    pub lanes: usize,
    pub bits: usize,
}

impl<'a> Type<'a> {
    pub fn parse(name: &'a str) -> Option<Self> {
        let (vector, scalar) = name.split_at(name.find(['b', 'i', 'f'])?);
        let lanes = match vector {
            "" => 1,
            _ => vector.strip_prefix('v')?.parse().ok()?,
        };
        let bits = match scalar {
            "bool" => 8,
            _ => scalar.strip_prefix(['i', 'f'])?.parse().ok()?,
        };
        Some(Self {
            name,
            scalar,
            lanes,
            bits,
        })
    }

    /// The name of the type that holds it in a buffer.
    pub fn stored(self) -> String {
        self.name.replace("bool", "i8")
    }

    pub fn scalar_size(self) -> usize {
        self.bits.div_ceil(8).next_power_of_two()
    }

    pub fn size(self) -> usize {
        self.scalar_size() * self.lanes.next_power_of_two()
    }

    /// The bits of one component. Hexadecimal gives them directly, and is the only form for a half.
    pub fn bits_of(self, text: &str) -> u64 {
        let bits = match (text.strip_prefix("0x"), self.scalar) {
            (Some(digits), _) => u64::from_str_radix(digits, 16).ok(),
            (_, "f16") => None,
            (_, "f32") => text.parse().ok().map(|value: f32| value.to_bits().into()),
            (_, "f64") => text.parse().ok().map(f64::to_bits),
            _ => text.parse::<i128>().ok().map(|value| value as u64),
        };
        bits.unwrap_or_else(|| panic!("`{text}` is no {}", self.scalar)) & self.mask()
    }

    fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }

    fn float(self, bits: u64) -> Option<f64> {
        match self.scalar {
            "f32" => Some(f32::from_bits(bits as u32).into()),
            "f64" => Some(f64::from_bits(bits)),
            _ => None,
        }
    }

    /// Whether a component is as expected. `_` is anything, and `~1.5` is 1.5 within a thousandth.
    fn matches(self, expected: &str, bits: u64) -> bool {
        match (expected, expected.strip_prefix('~'), self.float(bits)) {
            ("_", ..) => true,
            ("nan", _, Some(found)) => found.is_nan(),
            (_, Some(near), Some(found)) => {
                let near: f64 = near.parse().unwrap();
                (found - near).abs() <= near.abs() * 1e-3
            }
            _ => self.bits_of(expected) == bits,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Values<'a> {
    pub ty: Type<'a>,
    pub list: &'a str,
}

impl<'a> Values<'a> {
    /// Reads a type and a list, with `separator` between them.
    pub fn parse(token: &'a str, separator: char) -> Option<Self> {
        let (ty, list) = token.split_once(separator)?;
        Some(Self {
            ty: Type::parse(ty)?,
            list,
        })
    }

    pub fn count(self) -> usize {
        self.list.split('|').count()
    }

    /// A work-item's value. The list repeats for as long as there are work-items.
    pub fn of_item(self, item: usize) -> &'a str {
        self.list.split('|').cycle().nth(item).unwrap()
    }

    /// The components of a work-item's value, which repeat too.
    pub fn components(self, item: usize) -> impl Iterator<Item = &'a str> {
        self.of_item(item).split(',').cycle().take(self.ty.lanes)
    }

    pub fn write(self, item: usize, place: &mut [u8]) {
        let size = self.ty.scalar_size();
        for (text, place) in self.components(item).zip(place.chunks_mut(size)) {
            place.copy_from_slice(&self.ty.bits_of(text).to_le_bytes()[..size]);
        }
    }

    /// Describes what `place` holds, if that is not the work-item's value.
    pub fn mismatch(self, item: usize, place: &[u8]) -> Option<String> {
        let read = |bytes: &[u8]| {
            bytes
                .iter()
                .rfold(0, |bits, &byte| bits << 8 | u64::from(byte))
        };
        let found = place.chunks(self.ty.scalar_size()).take(self.ty.lanes);
        let found: Vec<u64> = found.map(|bytes| read(bytes) & self.ty.mask()).collect();
        let mut pairs = self.components(item).zip(&found);
        let floats: Vec<f64> = found
            .iter()
            .filter_map(|&bits| self.ty.float(bits))
            .collect();
        (!pairs.all(|(expected, &bits)| self.ty.matches(expected, bits)))
            .then(|| format!("work-item {item} has {found:#x?} {floats:?}").replace(['\n'], ""))
    }
}
