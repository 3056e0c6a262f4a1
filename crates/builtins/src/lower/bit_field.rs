//! Fields of bits. An offset and a count are scalars, and serve every lane.
//!
//! An empty field would shift by the whole width, so its result is selected instead.

use ursa_ir::{Type, Value, Writer};

pub struct BitField {
    offset: Value<'static>,
    /// The bits of the type that the field leaves.
    spare: Value<'static>,
    is_empty: Value<'static>,
}

impl BitField {
    pub fn new(f: &Writer, ty: Type, offset: Value, count: Value) -> Self {
        let [offset, count] = [offset, count].map(|it| f.splat(f.cast(it, ty.element()), ty.lanes));
        let spare = f.binary("sub", f.int(ty, ty.bits), count);
        // A field that leaves its type gives some value, but must not give poison.
        let [offset, spare] = [offset, spare].map(|bits| f.binary_with("urem", bits, ty.bits));
        Self {
            offset,
            spare,
            is_empty: f.compare_with("eq", count, 0),
        }
    }

    /// Extends the field as the sign of `base`'s type says.
    pub fn extract(&self, f: &Writer, base: Value) -> Value<'static> {
        let high = f.binary("shl", f.binary("lshr", base, self.offset), self.spare);
        let shift = if base.ty.signed { "ashr" } else { "lshr" };
        let field = f.binary(shift, high, self.spare);
        f.select(self.is_empty, Value::zero(base.ty), field)
    }

    pub fn insert(&self, f: &Writer, base: Value, new: Value) -> Value<'static> {
        let ones = f.binary("lshr", f.int(base.ty, -1), self.spare);
        let [mask, placed] = [ones, new].map(|bits| f.binary("shl", bits, self.offset));
        let flips = f.binary("and", f.binary("xor", base, placed), mask);
        f.select(self.is_empty, base, f.binary("xor", base, flips))
    }
}
