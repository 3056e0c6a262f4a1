//! What a chunk records when it stops at a barrier, and takes up again behind it.

use super::values::Values;
use super::writer::{Label, Reg, Ty, Variable, Writer, long, parameter, word};
use crate::ir::{Block, Cast, Type};

/// Stands for "return" among the indices of regions. No barrier leads to the entry's.
pub const RETURNED: usize = 0;

pub fn region_number(index: usize) -> Reg {
    word(index as i64)
}

/// The index of the region that the group runs next.
pub fn next_region(out: &mut Writer) -> Variable {
    out.variable("next region", 0, Type::I32)
}

pub fn chunk_state(v: &mut Values) -> Reg {
    let (state, out) = (v.plan.state, &mut v.out);
    let first = out.offset_by(&parameter(Type::Ptr, "%state"), state.chunks_start() as i64);
    if !state.is_per_chunk {
        return first;
    }
    let chunk = out.with_int("lshr exact", &v.place.item, v.width.ilog2().into());
    out.element(&first, &chunk, state.chunk_bytes as i64)
}

/// Where a chunk records the region that it waits for, and which of its lanes wait.
fn survivors(v: &mut Values) -> Option<[Variable; 2]> {
    let (offset, lanes) = (v.plan.survivors?, Ty::vector(Type::Int(8), v.width));
    let region = v.out.variable_at(&v.place.state, offset, Type::I32);
    Some([region, v.out.variable_at(&v.place.state, offset + 4, lanes)])
}

/// The lanes that start a region, unless all do. A chunk that has none leaves for `done`.
pub fn entry_mask(v: &mut Values, region: usize, end: &Reg, done: Label) -> Option<Reg> {
    let (survivors, out) = (survivors(v), &mut v.out);
    if let Some([awaited, lanes]) = survivors {
        if region > 0 {
            let awaited = out.get(&awaited);
            let takes_part = out.compare("eq", &awaited, &region_number(region));
            out.jump_unless(&takes_part, done);
        }
        out.set(&awaited, &region_number(RETURNED));
        if region > 0 && v.width > 1 {
            let lanes = out.get(&lanes);
            return Some(out.resize(Cast::SExt, &lanes, v.plan.mask_element));
        }
    }
    v.plan.variant.has_tail(v.width).then(|| {
        let left = out.binary("sub", end, &v.place.item);
        let count = out.unsigned_minimum(&left, &long(v.width.into()));
        out.compare_lane_index("slt", &count)
    })
}

/// Stops the chunk at the barrier before the block `next`.
pub fn arrive(v: &mut Values, next: Block) {
    for &value in &v.plan.storage.liveness.live_in[next] {
        if v.is_defined_in_region(value) {
            let (saved, current) = (v.saved(value), v.in_shape(value, v.shapes[value]));
            v.out.set_resized(&saved, &current);
        }
    }
    let (variable, region) = (
        next_region(&mut v.out),
        region_number(v.plan.region_at(next)),
    );
    v.out.set(&variable, &region);
    if let Some([awaited, lanes]) = survivors(v) {
        let mask = v.out.active_mask();
        v.out.set(&awaited, &region);
        v.out.set_resized(&lanes, &mask);
    }
}
