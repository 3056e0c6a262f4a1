//! Defines [`ByteDot`](ursa_ir::intrinsics::Intrinsic::ByteDot), for one work-item or for a vector of them.
//!
//! That is left until the kernel has been vectorised, since the CPU's instructions take whole
//! registers. The vectoriser only changes the type at the end of the name.

use ursa_ir::intrinsics::{BYTE_DOT_PREFIX, Signs};
use ursa_ir::{Type, Writer};

use crate::Value;

/// What a CPU multiplies narrow integers with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// `vpdpbusd`, in registers of up to so many bits.
    Vnni(u32),
    /// `pmaddwd`, likewise.
    Pairs(u32),
    Portable,
}

/// The functions of this kind that some IR calls, perhaps more than once.
pub fn called_in(text: &str) -> impl Iterator<Item = &str> {
    let starts = text.match_indices(BYTE_DOT_PREFIX);
    starts.filter_map(|(start, _)| text[start..].split('(').next())
}

/// A module that defines those among `names`, which must all differ.
pub fn module<'a>(names: impl IntoIterator<Item = &'a str>, unit: Unit) -> String {
    let f = Writer::default();
    for name in names {
        let parts = (name.strip_prefix(BYTE_DOT_PREFIX)).and_then(|rest| rest.split_once('.'));
        if let Some((signs, ty)) = parts
            && let Some((signs, ty)) = Signs::from_name(signs).zip(Type::from_suffix(ty))
        {
            let attributes = "alwaysinline nounwind willreturn memory(none)";
            f.define("", name, &[ty; 2], attributes, |it| {
                in_registers(&f, unit, signs, [it[0], it[1]])
            });
        }
    }
    f.finish()
}

fn in_registers(f: &Writer, unit: Unit, signs: Signs, operands: [Value; 2]) -> Value {
    type Multiply = fn(&Writer, Signs, [Value; 2]) -> Value;
    let ty = operands[0].ty;
    let (multiply, bits): (Multiply, _) = match unit {
        Unit::Vnni(bits) if ty.lanes >= 4 => (by_bytes, bits),
        Unit::Pairs(bits) if ty.lanes >= 4 => (by_pairs, bits),
        _ => return one_by_one(f, signs, operands),
    };
    let part = ty.with_lanes(ty.lanes.min(bits / 32));
    let starts = (0..ty.lanes.into()).step_by(part.lanes as usize);
    starts
        .map(Value::ulong)
        .fold(Value::zero(ty), |whole, start| {
            let parts = operands.map(|it| f.call(part, "llvm.vector.extract", &[it, start]));
            let sums = multiply(f, signs, parts);
            f.call(ty, "llvm.vector.insert", &[whole, sums, start])
        })
}

/// The instruction takes one unsigned and one signed operand. Flipping the top bits of the other
/// kind moves each byte by 128, which a second product takes back.
fn by_bytes(f: &Writer, signs: Signs, [a, b]: [Value; 2]) -> Value {
    let (ty, name) = (
        a.ty,
        format!("llvm.x86.avx512.vpdpbusd.{}", a.ty.total_bits()),
    );
    let product = |unsigned, signed| {
        let [u, s] = [unsigned, signed].map(|it| f.bitcast(it, Type::UCHAR.vector(4 * ty.lanes)));
        f.call(ty, &name, &[Value::zero(ty), u, s])
    };
    let tops = f.int(ty, 0x8080_8080_u32);
    let flipped = |x| f.binary("xor", x, tops);
    match signs {
        Signs::Mixed => product(a, b),
        Signs::Signed => f.binary("sub", product(flipped(a), b), product(tops, b)),
        Signs::Unsigned => f.binary("sub", product(a, flipped(b)), product(a, tops)),
    }
}

/// Widens the even bytes to 16 bits where they lie, and then the odd ones.
fn by_pairs(f: &Writer, signs: Signs, operands: [Value; 2]) -> Value {
    let ty = operands[0].ty;
    let name = match ty.total_bits() {
        128 => "llvm.x86.sse2.pmadd.wd",
        256 => "llvm.x86.avx2.pmadd.wd",
        _ => "llvm.x86.avx512.pmaddw.d.512",
    };
    let halves = operands.map(|it| f.bitcast(it, ty.with_bits(16).vector(2 * ty.lanes)));
    let [even, odd] = [0, 1].map(|n| f.call(ty, name, &bytes(f, signs, halves, n)));
    f.binary("add", even, odd)
}

fn one_by_one(f: &Writer, signs: Signs, operands: [Value; 2]) -> Value {
    (0..4).fold(Value::zero(operands[0].ty), |sum, n| {
        let [a, b] = bytes(f, signs, operands, n);
        f.binary("add", sum, f.binary("mul", a, b))
    })
}

/// Byte `n` of each lane of both operands, extended to the lane.
fn bytes(f: &Writer, signs: Signs, [a, b]: [Value; 2], n: u32) -> [Value; 2] {
    let above = a.ty.bits - 8;
    let byte = |x, is_signed| match is_signed {
        true => f.binary_with("ashr", f.binary_with("shl", x, above - 8 * n), above),
        false => f.binary_with("and", f.binary_with("lshr", x, 8 * n), 0xff),
    };
    [
        byte(a, signs == Signs::Signed),
        byte(b, signs != Signs::Unsigned),
    ]
}
