//! Integer division that never traps.
//!
//! A divisor of 0 or -1 becomes 1, and after -1 the quotient is negated. The guard looks at the
//! divisor alone, so one that all work-items share is still shared afterwards, and it leaves the
//! dividend alone, so a quotient and a remainder still need one division.

use ursa_ir::bits::sign_extend;
use ursa_ir::{Value, Writer};

/// Followed by a type's [signed suffix](ursa_ir::Type::signed_suffix), these name the two functions
/// below, for a front end that edits IR rather than writes it.
pub const DIVISOR_PREFIX: &str = "ursa.divisor.";
pub const QUOTIENT_PREFIX: &str = "ursa.quotient.";

/// What to divide by in place of `b`, for a quotient or a remainder that is signed as `b` is.
pub fn divisor<'a>(f: &Writer, b: Value<'a>) -> Value<'a> {
    let avoid = |safe, bad| match may_be(b, bad) {
        true => f.select(f.compare_with("eq", b, bad), f.int(b.ty, 1), safe),
        false => safe,
    };
    let nonzero = avoid(b, 0);
    if b.ty.signed {
        avoid(nonzero, -1)
    } else {
        nonzero
    }
}

/// The signed quotient by `b`, given that by its [`divisor`].
pub fn quotient<'a>(f: &Writer, guarded: Value<'a>, b: Value) -> Value<'a> {
    if !may_be(b, -1) {
        return guarded;
    }
    let negated = f.binary("sub", Value::zero(b.ty), guarded);
    f.select(f.compare_with("eq", b, -1), negated, guarded)
}

fn may_be(b: Value, number: i64) -> bool {
    (b.constant()).is_none_or(|bits| sign_extend(bits, b.ty.bits) == number)
}
