//! The integer functions that extensions add: fields of bits, and dot products.

use ursa_ir::{Type, Writer};

use super::Call;
use crate::Value;
use crate::lower::bit_field::BitField;
use crate::lower::dot::{accumulate, dot, unpack};

pub(super) fn emit(f: &Writer, call: Call<'_>) -> Option<Value> {
    let ty = call.arguments.first()?.ty;
    Some(match (call.name, call.arguments) {
        _ if !ty.is_integer() => return None,
        ("bit_reverse", &[x]) => f.llvm("bitreverse", &[x]),
        ("bitfield_insert", &[base, new, offset, count]) => {
            BitField::new(f, ty, offset, count).insert(f, base, new)
        }
        ("bitfield_extract_signed", &[base, offset, count]) => {
            BitField::new(f, ty, offset, count).extract(f, base.with_sign(true))
        }
        ("bitfield_extract_unsigned", &[base, offset, count]) => {
            BitField::new(f, ty, offset, count).extract(f, base.with_sign(false))
        }
        (name, &[a, b, ref total @ ..]) => {
            let (name, [a, b]) = match name.split_once("_4x8packed_") {
                Some((name, signs)) => {
                    let is_signed = |n| signs.as_bytes().get(n) == Some(&b's');
                    let words = [a.with_sign(is_signed(0)), b.with_sign(is_signed(1))];
                    (name, words.map(|word| unpack(f, word)))
                }
                None => (name, [a, b]),
            };
            match (name, total) {
                ("dot", []) => dot(f, Type::UINT, a, b),
                ("dot_acc_sat", &[total]) if total.ty == Type::UINT => accumulate(f, a, b, total),
                _ => return None,
            }
        }
        _ => return None,
    })
}
