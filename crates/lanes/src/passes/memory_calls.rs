//! Turns `memset` and `memcpy` into loads and stores, which vectorise.
//!
//! Short ones are unrolled, and long ones on private arrays become loops. The others stay calls,
//! made lane by lane. Afterwards there is no [`Op::MemSet`] or [`Op::MemMove`].

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::roots::Roots;
use crate::ir::{
    AbiType, Access, Binary, Builder, Callee, Cast, Function, Inst, Op, Predicate, Rewrite,
    Terminator, Type, Value,
};

const MOST_UNROLLED: i64 = 16;

pub fn expand(function: &mut Function) {
    let roots = Roots::new(function);
    let element_bytes = smallest_accesses(function, &roots);
    let escaped = escaped(function, &roots);
    function.rewrite(|builder, value| {
        let call = builder.function[value].clone();
        let (align, pointers) = match call.op {
            Op::MemSet { align } => (align, &call.args[..1]),
            Op::MemMove { align } => (align, &call.args[..2]),
            _ => return Rewrite::Keep,
        };
        let is_private = |root: &Value| matches!(builder.function[*root].op, Op::Alloca { .. });
        let arrays: Vec<_> = pointers
            .iter()
            .map(|&p| roots.of(p))
            .filter(is_private)
            .collect();
        let Some(length) = builder.function.constant(call.args[2]) else {
            return library_call(builder, &call);
        };
        // A private array can be laid out by lane only in pieces that all its accesses agree on.
        let preferred = arrays
            .iter()
            .filter_map(|array| element_bytes.get(array).copied())
            .min();
        let piece = preferred
            .unwrap_or(align.clamp(4, 8))
            .min(1 << (length | 8).trailing_zeros());
        let mover = Mover {
            call: &call,
            ty: Type::Int(8 * piece),
            align: align.min(piece),
        };
        // Only a pointer that is derived from an array can point into it, unless it escapes.
        let may_overlap = match (pointers, &arrays[..]) {
            ([_, _], [to, from]) => to == from,
            ([_, _], [array]) => escaped.contains(array),
            _ => false,
        };
        match length / i64::from(piece) {
            count @ 0..=MOST_UNROLLED => mover.unrolled(builder, count),
            1.. if !arrays.is_empty() && !may_overlap => mover.looped(builder, length),
            _ => return library_call(builder, &call),
        }
        Rewrite::Remove
    });
}

/// The roots whose addresses are kept in memory, passed on, or mixed with others.
fn escaped(function: &Function, roots: &Roots) -> FxHashSet<Value> {
    let kept = |user: Value| match &function[user].op {
        Op::MemSet { .. } | Op::MemMove { .. } | Op::Compare(_) => &[],
        op if op.accesses_memory() => &function[user].args[1..],
        _ if roots.of(user) != user => &[],
        _ => &function[user].args[..],
    };
    let used = function.placed().flat_map(kept);
    used.map(|&pointer| roots.of(pointer)).collect()
}

/// For each root, the size of the smallest load or store through it.
fn smallest_accesses(function: &Function, roots: &Roots) -> FxHashMap<Value, u32> {
    let mut smallest = FxHashMap::default();
    for access in function
        .placed()
        .filter(|&value| function[value].op.accesses_memory())
    {
        let bytes = 1 << function.accessed_type(access).bytes().trailing_zeros();
        let entry = smallest
            .entry(roots.of(function[access].args[0]))
            .or_insert(bytes);
        *entry = bytes.min(*entry);
    }
    smallest
}

struct Mover<'a> {
    call: &'a Inst,
    ty: Type,
    align: u32,
}

impl Mover<'_> {
    fn read(&self, builder: &mut Builder, offset: Value) -> Value {
        let source = self.call.args[1];
        if let Op::MemSet { .. } = self.call.op {
            let byte = builder.cast(Cast::ZExt, source, self.ty);
            return builder.with_constant(Binary::Mul, byte, 0x0101_0101_0101_0101);
        }
        let address = builder.offset(source, offset);
        builder.push(Op::Load(Access::plain(self.align)), self.ty, &[address])
    }

    fn write(&self, builder: &mut Builder, offset: Value, piece: Value) {
        let address = builder.offset(self.call.args[0], offset);
        builder.store(Access::plain(self.align), address, &[piece]);
    }

    /// Reads everything first, so the two ranges may overlap.
    fn unrolled(&self, builder: &mut Builder, count: i64) {
        let step = i64::from(self.ty.bytes());
        let offset = |index| builder.function.int(Type::I64, index * step);
        let offsets: Vec<_> = (0..count).map(offset).collect();
        let pieces: Vec<_> = offsets.iter().map(|&at| self.read(builder, at)).collect();
        std::iter::zip(offsets, pieces).for_each(|(at, piece)| self.write(builder, at, piece));
    }

    fn looped(&self, builder: &mut Builder, length: i64) {
        let before = builder.block;
        let header = builder.split(Terminator::Jump);
        let [start, end] = [0, length].map(|bound| builder.function.int(Type::I64, bound));
        let offset = builder.phi(vec![before, header], Type::I64, &[start]);
        let piece = self.read(builder, offset);
        self.write(builder, offset, piece);
        let next = builder.with_constant(Binary::Add, offset, self.ty.bytes().into());
        builder.function.values[offset].args.push(next);
        let more = builder.compare(Predicate::Ult, next, end);
        builder.split(|after| Terminator::Branch(more, [header, after]));
    }
}

fn library_call(builder: &mut Builder, call: &Inst) -> Rewrite {
    let name = if let Op::MemSet { .. } = call.op {
        "@llvm.memset"
    } else {
        "@llvm.memmove"
    };
    let is_volatile = builder.function.int(Type::BOOL, 0);
    let args = [call.args[0], call.args[1], call.args[2], is_volatile];
    let callee = Callee {
        name: name.to_owned(),
        convention: String::new(),
        result: AbiType::Scalar(Type::Void),
        parameters: args
            .map(|arg| (AbiType::Scalar(builder.ty(arg)), String::new()))
            .to_vec(),
    };
    builder.push(Op::Call(Rc::new(callee)), Type::Void, &args);
    Rewrite::Remove
}
