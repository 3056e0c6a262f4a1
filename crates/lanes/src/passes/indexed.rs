//! Splits the address of a gather or scatter into a uniform base and one narrow, varying index,
//! so that no vector of 64-bit addresses has to be computed. The same goes for a guarded address that
//! many chunks will gather from.

use crate::analysis::address::{Sum, Term};
use crate::analysis::shape::{Linear, Shape, Shapes};
use crate::ir::{Builder, Cast, Function, Indexed, Op, Rewrite, Source, Type, Value};

pub fn split_addresses(function: &mut Function, shapes: &Shapes) {
    function.rewrite(|builder, user| {
        let inst = &builder.function[user];
        let operand = match &inst.op {
            // What a tile falls back on.
            Op::Tiled(tile) if inst.args.len() > tile.rows => tile.rows + 1,
            // A test has to see the very address that the access will use, even if an index overflows.
            op if op.accesses_memory() || matches!(op, Op::Inside(_)) => 0,
            _ => return Rewrite::Keep,
        };
        let whole = inst.args[operand];
        if (shapes[whole] == Shape::Varying || shapes.often_strays(builder.function, whole))
            && let Some(address) = split(builder, shapes, whole)
        {
            builder.function.values[user].args[operand] = address;
        }
        Rewrite::Keep
    });
}

fn split(builder: &mut Builder, shapes: &Shapes, address: Value) -> Option<Value> {
    let function = &*builder.function;
    let is_uniform = |value: Value| shapes[value].is_uniform();
    let sum = Sum::of(function, address, &is_uniform);
    // A term that is linear in 64 bits adds to the base and to its stride.
    let stride = |term: &Term| match shapes[term.value].exact()? {
        Linear { stride: 0, .. } => Some(0),
        Linear { stride, .. } => (term.extend.is_none()).then_some(stride),
    };
    let (linear, rest): (Vec<Term>, _) = sum.terms.iter().partition(|term| stride(term).is_some());
    let (Some(root), &[index]) = (shapes[sum.root].exact(), &rest[..]) else {
        return None;
    };
    let strides = (linear.iter()).filter_map(|term| Some(stride(term)?.wrapping_mul(term.scale)));
    let indexed = Indexed {
        lane_stride: strides.fold(root.stride, i64::wrapping_add),
        scale: index.scale,
        signed: index.extend != Some(Cast::ZExt),
    };

    let first = |builder: &mut Builder, value: Value| match builder.function[value].op {
        _ if is_uniform(value) => value,
        Op::Source(Source::Lane) => builder.function.int(Type::I64, 0),
        _ => builder.push(Op::Pick(0), builder.ty(value), &[value]),
    };
    let root = first(builder, sum.root);
    let mut base = builder.offset_by(root, sum.constant);
    for term in linear {
        let scalar = first(builder, term.value);
        let wide = builder.cast(term.extend.unwrap_or(Cast::SExt), scalar, Type::I64);
        base = builder.element(base, wide, term.scale);
    }
    Some(builder.push(Op::Indexed(indexed), Type::Ptr, &[base, index.value]))
}
