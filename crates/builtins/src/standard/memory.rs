//! `vloadn`, `vstoren` and their half-precision forms. None touches more than its own lanes.

use ursa_ir::{Type, Writer};

use crate::Value;
use crate::standard::convert::{self, Rounding};

pub(super) fn emit(f: &Writer, name: &str, result: Type, operands: &[Value]) -> Option<Value> {
    let (name, rounding) = Rounding::split_off(name);
    let name = name.strip_suffix("_r").unwrap_or(name);
    let aligned = name.contains("a_half");
    let address = |ty: Type, index, pointer| {
        f.require(ty.is_number());
        let stride = if aligned { ty.padded() } else { ty }.lanes;
        f.index(pointer, ty.element(), f.binary_with("mul", index, stride))
    };
    let load = |ty, index, pointer| f.load(ty, address(ty, index, pointer));
    let store = |data: Value, index, pointer| f.store(data, address(data.ty, index, pointer));
    Some(match (name, operands) {
        ("vloadn", &[index, pointer]) => load(result, index, pointer),
        ("vload_half" | "vload_halfn" | "vloada_halfn", &[index, pointer]) if result.is_float() => {
            f.cast(
                convert::widen_half(f, load(result.with_bits(16), index, pointer)),
                result,
            )
        }
        ("vstoren", &[data, index, pointer]) => store(data, index, pointer),
        ("vstore_half" | "vstore_halfn" | "vstorea_halfn", &[data, index, pointer])
            if data.ty.is_float() =>
        {
            let rounding = rounding.unwrap_or(Rounding::Nearest);
            store(
                convert::narrow(f, data, data.ty.with_bits(16), rounding),
                index,
                pointer,
            )
        }
        _ => return None,
    })
}
