//! Tests, as the code runs, whether a gather or scatter happens to be contiguous.
//!
//! That is likely if the index is made from ids alone, though in a way that the shapes cannot
//! follow: with a stride that is known only at run time, or in a loop over an array's dimensions.

use rustc_hash::FxHashSet;

use super::site::{Pattern, Site};
use crate::Tactics;
use crate::analysis::shape::Shape;
use crate::emit::arithmetic;
use crate::emit::values::Values;
use crate::emit::writer::{Reg, long};
use crate::ir::{Op, Value};

/// The most values that are looked at for one index.
const LARGEST_INDEX: usize = 200;

/// The test and the first address, if a test is worth making. It fails unless all lanes are active.
pub fn test(v: &mut Values, site: &Site) -> Option<(Reg, Reg)> {
    let inst = &v.function[site.address];
    let Op::Indexed(indexed) = inst.op else {
        return None;
    };
    let (size, index) = (i64::from(site.ty.bytes()), inst.args[1]);
    let is_plausible = site.pattern == Pattern::Scattered
        && (site.count, indexed.lane_stride) == (1, 0)
        && (1..=size).contains(&indexed.scale)
        && size % indexed.scale == 0
        && v.function[index].ty.bits() >= 32
        && is_made_from_ids(v, index);
    if !is_plausible || !v.plan.uses(Tactics::STRAIGHT_GATHERS) {
        return None;
    }
    let (indices, step, out) = (v.vector(index), size / indexed.scale, &mut v.out);
    let first = out.extract(&indices, &long(0));
    let expected = out.broadcast(&first);
    let expected = out.binary("add", &expected, &indices.ty.ramp(step));
    let matches = out.compare("eq", &indices, &expected);
    let matches = out.widen_bool(&matches);
    let matches = out.active_and(&matches);
    let last = out.with_int("add", &first, step * i64::from(v.width - 1));
    let no_wrap = out.compare(if indexed.signed { "slt" } else { "ult" }, &first, &last);
    let (all, base) = (out.all(&matches), v.first(inst.args[0]));
    let start = arithmetic::address(&mut v.out, indexed, &base, &first, &long(0));
    Some((v.out.binary("and", &all, &no_wrap), start))
}

fn is_made_from_ids(v: &Values, index: Value) -> bool {
    let (mut work, mut seen) = (vec![index], FxHashSet::default());
    while let Some(value) = work.pop() {
        let inst = &v.function[value];
        if v.shapes[value] != Shape::Varying || !seen.insert(value) {
            continue;
        }
        let is_arithmetic = inst.op.is_pure() || matches!(inst.op, Op::Phi(_));
        if !is_arithmetic || inst.ty.is_float() || seen.len() > LARGEST_INDEX {
            return false;
        }
        work.extend(&inst.args);
    }
    true
}
