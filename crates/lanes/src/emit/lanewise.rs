//! Does for one lane after another what cannot be done for all at once.

use rustc_hash::FxHashMap;

use super::arithmetic;
use super::branches::{Emit, Spilled};
use super::values::Values;
use super::writer::{Reg, long};
use crate::analysis::shape::Shape;
use crate::ir::{Cast, Op, Type, Value};

/// The vectors from which single lanes of some values can be computed.
struct Leaves(Vec<(Value, Spilled)>);

/// Calls `body` with the scalars of `inputs` for each active lane, in a loop, and gathers what it
/// returns. At width 1 that is the scalars themselves.
pub fn in_loop<'a>(
    v: &mut Values<'a>,
    inputs: &[Value],
    results: &[Type],
    body: impl FnOnce(&mut Values<'a>, &[Reg]) -> Vec<Reg>,
) -> Vec<Reg> {
    if v.width == 1 {
        let scalars: Vec<_> = inputs.iter().map(|&input| v.first(input)).collect();
        return body(v, &scalars);
    }
    let leaves = Leaves::spill(v, inputs, |_, _| None, Values::plain_vector);
    v.loop_over_lanes(results, |v, lane| {
        let scalars = leaves.scalars(v, inputs, lane);
        body(v, &scalars)
    })
}

/// Calls `body` with the scalars of `inputs` for every lane, active or not, in straight code.
/// `vector` supplies their varying parts.
pub fn straight<'a, T>(
    v: &mut Values<'a>,
    inputs: &[Value],
    vector: impl Fn(&mut Values<'a>, Value) -> Reg,
    mut body: impl FnMut(&mut Values<'a>, usize, &[Reg]) -> T,
) -> Vec<T> {
    let (leaves, lanes) = (Leaves::spill(v, inputs, in_place, vector), 0..v.width);
    let one = |lane: u32| {
        let scalars = leaves.scalars(v, inputs, &long(lane.into()));
        body(v, lane as usize, &scalars)
    };
    lanes.map(one).collect()
}

/// The memory that `leaf` was loaded from, if it still holds those lanes. Reading them there saves
/// the wait for a copy. With a second use, a race could give one load two values.
fn in_place(v: &Values, leaf: Value) -> Option<Spilled> {
    let (address, element) = (v.place.loaded_from.get(&leaf)?.clone(), v.function[leaf].ty);
    (v.plan.use_counts[leaf] == 1).then_some(Spilled { address, element })
}

/// Rules out reading in place what writes to `address` might change.
pub fn forget_loads_under(v: &mut Values, address: Value) {
    let may_change = |load| (v.plan.roots).may_alias(v.function, v.function[load].args[0], address);
    v.place.loaded_from.retain(|&load, _| !may_change(load));
}

impl Leaves {
    /// Stores those that `find` does not find in memory already.
    fn spill<'a>(
        v: &mut Values<'a>,
        inputs: &[Value],
        find: fn(&Values, Value) -> Option<Spilled>,
        vector: impl Fn(&mut Values<'a>, Value) -> Reg,
    ) -> Leaves {
        let (mut arrays, mut vectors) = (Vec::new(), Vec::new());
        for &input in inputs {
            let leaf = match v.function[input].op {
                // Even a linear index: a gather must be able to replace it in the inactive lanes.
                Op::Indexed(_) => v.function[input].args[1],
                _ if v.shapes[input] == Shape::Varying => input,
                _ => continue,
            };
            match find(v, leaf) {
                Some(array) => arrays.push((leaf, array)),
                None => vectors.push((leaf, vector(v, leaf))),
            }
        }
        // Computing a vector may itself use the arrays, so all came before the first is stored.
        for (number, (leaf, vector)) in vectors.into_iter().enumerate() {
            arrays.push((leaf, Spilled::of(&mut v.out, number, &vector)));
        }
        Leaves(arrays)
    }

    fn scalars(&self, v: &mut Values, inputs: &[Value], lane: &Reg) -> Vec<Reg> {
        let load = |(leaf, array): &(Value, Spilled)| (*leaf, array.lane(&mut v.out, lane));
        let mut known = self.0.iter().map(load).collect();
        let scalar = |&input| in_lane(v, input, lane, &mut known);
        inputs.iter().map(scalar).collect()
    }
}

fn in_lane(v: &mut Values, value: Value, lane: &Reg, known: &mut FxHashMap<Value, Reg>) -> Reg {
    if let Some(scalar) = known.get(&value) {
        return scalar.clone();
    }
    let inst = &v.function[value];
    let scalar = if let Some(linear) = v.shapes[value].exact() {
        let first = v.first(value);
        match inst.ty {
            _ if linear.stride == 0 => first,
            Type::Ptr => v.out.element(&first, lane, linear.stride),
            ty => {
                let distance = v.out.with_int("mul", lane, linear.stride);
                let distance = v.out.cast(Cast::Trunc, &distance, ty);
                v.out.binary("add", &first, &distance)
            }
        }
    } else if let Op::Indexed(indexed) = inst.op {
        let [base, index] = [0, 1].map(|n| in_lane(v, inst.args[n], lane, known));
        arithmetic::address(&mut v.out, indexed, &base, &index, lane)
    } else {
        v.compute_from(inst, |v, arg| in_lane(v, arg, lane, known))
    };
    known.insert(value, scalar.clone());
    scalar
}
