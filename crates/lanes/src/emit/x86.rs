//! What LLVM has no portable form for, on x86.

use super::writer::{Reg, Ty, Writer};
use crate::ir::{Cast, Type};

/// The lanes that `vpermd` permutes.
const PART: u32 = 8;

/// The fewest lanes that [`gather`] takes.
pub const FEWEST_GATHERED: u32 = 4;

/// Addresses, as `base + lanes * scale`.
pub struct Indices {
    pub base: Reg,
    /// Signed, and of 32 or 64 bits.
    pub lanes: Reg,
    /// 1, 2, 4 or 8.
    pub scale: i64,
}

/// Loads an `element` of 4 or 8 bytes for each lane of `mask`, with AVX2. LLVM uses these instructions
/// for its own gathers only where they beat straight code.
pub fn gather(out: &mut Writer, element: Type, indices: Indices, mask: &Reg) -> Reg {
    let Indices { base, lanes, scale } = indices;
    let (bits, width) = (Type::Int(element.bits()), lanes.ty.count());
    let widest = bits.bits().max(lanes.ty.element.bits());
    let ty = Ty::vector(bits, width.min(256 / widest));
    let [by, of] = [lanes.ty.element, bits].map(|it| if it == Type::I32 { 'd' } else { 'q' });
    let suffix = if ty.count() * widest == 256 {
        ".256"
    } else {
        ""
    };
    let (name, scale) = (
        format!("x86.avx2.gather.{by}.{of}{suffix}"),
        format!("i8 {scale}"),
    );
    let mask = out.resize(Cast::SExt, mask, bits);
    let part = |start: u32| {
        let [lanes, mask] = [&lanes, &mask].map(|it| out.permute(it, start..start + ty.count()));
        out.intrinsic(ty, &name, &[&ty.zero(), &base, &lanes, &mask, &scale])
    };
    let parts = Vec::from_iter((0..width).step_by(ty.count() as usize).map(part));
    let whole = out.concatenate(&parts);
    match element {
        Type::Ptr => out.cast(Cast::IntToPtr, &whole, element),
        _ => out.cast(Cast::BitCast, &whole, element),
    }
}

/// Orders streaming stores before whatever tells another thread that the launch is done.
pub fn fence_streaming_stores(out: &mut Writer) {
    out.effect("x86.sse.sfence", &[]);
}

/// Whether [`permute`] suits this many lanes.
pub fn permutes(width: u32) -> bool {
    (PART..=4 * PART).contains(&width)
}

/// Lane `lanes[i]` of `vector` in each lane `i`, with AVX2.
pub fn permute(out: &mut Writer, vector: &Reg, lanes: &Reg) -> Reg {
    let element = vector.ty.element;
    let whole = out.cast(Cast::BitCast, vector, Type::Int(element.bits()));
    let low = out.resize(Cast::ZExt, &whole, Type::I32);
    let low = permute_words(out, &low, lanes);
    let mut result = out.resize(Cast::ZExt, &low, whole.ty.element);
    if element.bits() == 64 {
        let high = out.with_int("lshr", &whole, 32);
        let high = out.cast(Cast::Trunc, &high, Type::I32);
        let high = permute_words(out, &high, lanes);
        let high = out.cast(Cast::ZExt, &high, Type::I64);
        let high = out.with_int("shl", &high, 32);
        result = out.binary("or", &result, &high);
    }
    out.cast(Cast::BitCast, &result, element)
}

fn permute_words(out: &mut Writer, vector: &Reg, lanes: &Reg) -> Reg {
    let [sources, picks] = [vector, lanes].map(|whole| {
        let starts = (0..whole.ty.count()).step_by(PART as usize);
        Vec::from_iter(starts.map(|start| out.permute(whole, start..start + PART)))
    });
    let part = |picks: &Reg| {
        let (mut result, ty) = (picks.ty.zero(), Ty::vector(Type::I32, PART));
        for (index, source) in (0..).zip(&sources) {
            let permuted = out.intrinsic(ty, "x86.avx2.permd", &[source, picks]);
            let reaches = out.compare_int("uge", picks, index * i64::from(PART));
            result = out.select(&reaches, &permuted, &result);
        }
        result
    };
    let parts: Vec<_> = picks.iter().map(part).collect();
    out.concatenate(&parts)
}
