//! Places private arrays in the chunk's state. Afterwards there is no [`Op::Alloca`].
//!
//! An array whose address is only ever used to load and store is interleaved: element `i` of all
//! lanes lies together, so that a uniform index is one vector access. Any other is laid out lane
//! after lane, and has a real address.

use rustc_hash::FxHashMap;

use crate::analysis::roots::{Roots, parents};
use crate::analysis::storage::Slots;
use crate::ir::{Access, Binary, Builder, Cast, Function, Op, Rewrite, Source, Type, Value};
use crate::{Declined, Result};

/// Far more than any launch can be given, and small enough that sums of offsets do not overflow.
const LARGEST_ARRAY: u64 = 1 << 36;
/// Where an interleaved array seems to start. Far from null, so that a pointer below it compares less.
const ORIGIN: i64 = 1 << 62;

pub fn lay_out(function: &mut Function, width: u32) -> Result<Slots> {
    let roots = Roots::new(function);
    let pieces = if width > 1 {
        interleavable(function, &roots)
    } else {
        FxHashMap::default()
    };
    let mut slots = Slots::EMPTY;
    let mut starts = FxHashMap::default();
    for array in function.placed().collect::<Vec<_>>() {
        let Op::Alloca { bytes, align } = function[array].op else {
            continue;
        };
        if bytes > LARGEST_ARRAY {
            return Err(Declined::PrivateMemory);
        }
        let pitch = bytes.max(1).next_multiple_of(align.into());
        let offset = slots.take(
            pitch * u64::from(width),
            align.max(4 * width.min(16)).into(),
        );
        starts.insert(
            array,
            (function.source(Source::Private(offset), Type::Ptr), pitch),
        );
    }
    let lane = function.source(Source::Lane, Type::I64);
    let origin = Op::Literal(format!("inttoptr (i64 {ORIGIN} to ptr)").into());
    function.rewrite(|builder, value| {
        if let Some(&(start, pitch)) = starts.get(&value) {
            // Pointers into an interleaved array become offsets, counted from the origin.
            return Rewrite::Replace(match pieces.contains_key(&value) {
                true => builder.function.add(origin.clone(), Type::Ptr, &[]),
                false if width == 1 => start,
                false => builder.element(start, lane, pitch as i64),
            });
        }
        let inst = &builder.function[value];
        let array = inst.op.accesses_memory().then(|| roots.of(inst.args[0]));
        let Some((array, &piece)) = array.and_then(|a| pieces.get_key_value(&a)) else {
            return Rewrite::Keep;
        };
        let start = builder.element(starts[array].0, lane, piece.into());
        Interleaved {
            array: *array,
            start,
            piece,
            width,
        }
        .access(builder, value)
    });
    Ok(slots)
}

/// The arrays that can be interleaved, each with the size of its pieces.
fn interleavable(function: &Function, roots: &Roots) -> FxHashMap<Value, u32> {
    let arrays = function
        .placed()
        .filter(|&value| matches!(function[value].op, Op::Alloca { .. }));
    let mut pieces: FxHashMap<_, _> = arrays.map(|array| (array, 8)).collect();
    for user in function.placed() {
        let inst = &function[user];
        for (index, &arg) in inst.args.iter().enumerate() {
            let array = roots.of(arg);
            let Some(piece) = pieces.get_mut(&array) else {
                continue;
            };
            let stays_inside = match inst.op {
                Op::Load(access) | Op::Store(access) if index == 0 => {
                    let ty = function.accessed_type(user);
                    *piece = (*piece)
                        .min(access.align)
                        .min(1 << ty.bytes().trailing_zeros());
                    access.ordering.is_none() && ty.bits().is_multiple_of(8)
                }
                Op::Compare(_) => inst.args.iter().all(|&other| roots.of(other) == array),
                _ => !parents(function, user).is_empty() && roots.of(user) == array,
            };
            if !stays_inside {
                pieces.remove(&array);
            }
        }
    }
    pieces
}

struct Interleaved {
    array: Value,
    /// The address of this lane's first piece.
    start: Value,
    piece: u32,
    width: u32,
}

impl Interleaved {
    fn access(&self, builder: &mut Builder, access: Value) -> Rewrite {
        let inst = builder.function[access].clone();
        let ty = builder.function.accessed_type(access);
        let offset = self.offset_of(builder, inst.args[0]);
        let first = builder.element(self.start, offset, self.width.into());
        let addresses: Vec<_> = (0..ty.bytes() / self.piece)
            .map(|index| builder.offset_by(first, (index * self.piece * self.width).into()))
            .collect();
        let piece = if ty.bytes() == self.piece {
            ty
        } else {
            Type::Int(8 * self.piece)
        };
        let plain = Access::plain(self.piece);
        if let Op::Load(_) = inst.op {
            let load = |&address: &Value| builder.push(Op::Load(plain), piece, &[address]);
            let parts: Vec<_> = addresses.iter().map(load).collect();
            return Rewrite::Replace(builder.repack(&parts, ty)[0]);
        }
        for (part, address) in std::iter::zip(builder.repack(&inst.args[1..], piece), addresses) {
            builder.store(plain, address, &[part]);
        }
        Rewrite::Remove
    }

    fn offset_of(&self, builder: &mut Builder, mut pointer: Value) -> Value {
        let mut sum = builder.function.int(Type::I64, 0);
        while let (Op::PtrAdd, &[base, bytes]) = (
            &builder.function[pointer].op,
            &builder.function[pointer].args[..],
        ) {
            (sum, pointer) = (builder.binary(Binary::Add, sum, bytes), base);
        }
        if pointer == self.array {
            return sum;
        }
        let rest = builder.cast(Cast::PtrToInt, pointer, Type::I64);
        let rest = builder.with_constant(Binary::Add, rest, -ORIGIN);
        builder.binary(Binary::Add, sum, rest)
    }
}
