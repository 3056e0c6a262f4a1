//! Splits the address of a gather or scatter into a uniform base and one narrow, varying index,
//! so that no vector of 64-bit addresses has to be computed.

use crate::analysis::address::{Sum, Term};
use crate::analysis::shape::{Shape, Shapes};
use crate::ir::{Builder, Cast, Function, Indexed, Op, Rewrite, Source, Type, Value};

pub fn split_addresses(function: &mut Function, shapes: &Shapes) {
    let lane = function.source(Source::Lane, Type::I64);
    function.rewrite(|builder, access| {
        let inst = &builder.function[access];
        // A test has to see the very address that the access will use, even if an index overflows.
        if (inst.op.accesses_memory() || matches!(inst.op, Op::Inside(_)))
            && shapes[inst.args[0]] == Shape::Varying
            && let Some(address) = split(builder, shapes, inst.args[0], lane)
        {
            builder.function.values[access].args[0] = address;
        }
        Rewrite::Keep
    });
}

fn split(builder: &mut Builder, shapes: &Shapes, address: Value, lane: Value) -> Option<Value> {
    let is_uniform = |value: Value| shapes[value].is_uniform();
    let sum = Sum::of(builder.function, address, &is_uniform);
    let (uniform, rest): (Vec<Term>, _) = sum.terms.iter().partition(|term| is_uniform(term.value));
    let (lanes, rest): (Vec<Term>, _) = rest.iter().partition(|term| term.value == lane);
    let (true, &[index]) = (is_uniform(sum.root), &rest[..]) else {
        return None;
    };

    let mut base = builder.offset_by(sum.root, sum.constant);
    for term in uniform {
        let wide = builder.cast(term.extend.unwrap_or(Cast::SExt), term.value, Type::I64);
        base = builder.element(base, wide, term.scale);
    }
    let indexed = Indexed {
        lane_stride: lanes.iter().map(|term| term.scale).sum(),
        scale: index.scale,
        signed: index.extend != Some(Cast::ZExt),
    };
    Some(builder.push(Op::Indexed(indexed), Type::Ptr, &[base, index.value]))
}
