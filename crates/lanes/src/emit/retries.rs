//! Runs a compare-and-swap loop for all lanes at once, with one swap for each address among them.
//!
//! In step, only one of the lanes that share an address would get through in each round. Here those
//! lanes run the loop one after another on a copy of what memory holds, and the last result is
//! swapped in. If another thread has written meanwhile, they start again.

use rustc_hash::FxHashMap;

use super::branches::Emit;
use super::lanewise;
use super::values::Values;
use super::writer::{Reg, Variable, Writer, list};
use crate::analysis::retry::Update;
use crate::ir::{Cast, Op, Ordering, Value};

/// Makes the whole of `update` for each active lane. The loop then only has to be left.
pub fn jointly(v: &mut Values, update: &Update, orders: [Ordering; 2], is_scratch: bool) {
    let (address, active) = (v.function[update.swap].args[0], v.out.mask.clone());
    let at = |v: &mut Values, place: &Reg| at_one_address(v, update, place, orders, is_scratch);
    if v.shapes[address].is_uniform() {
        let place = v.first(address);
        return v.scoped(|v| at(v, &place));
    }
    let (addresses, all) = (v.vector(address), v.out.active_mask());
    let (waiting, header) = (v.out.variable_with(&all), v.out.start_loop());
    let lanes = v.out.get(&waiting);
    v.out.mask = Some(lanes.clone());
    let leader = v.out.first_active_lane();
    let place = v.out.extract(&addresses, &leader);
    let places = v.out.broadcast(&place);
    let is_there = v.out.compare("eq", &addresses, &places);
    let is_there = v.out.widen_bool(&is_there);
    let peers = v.out.active_and(&is_there);
    let rest = v.out.binary("xor", &lanes, &peers);
    v.out.set(&waiting, &rest);
    v.out.mask = Some(peers);
    v.scoped(|v| at(v, &place));
    let has_more = v.out.any(&rest);
    v.out.jump_if(&has_more, header);
    v.out.mask = active;
}

fn at_one_address(
    v: &mut Values,
    update: &Update,
    place: &Reg,
    orders: [Ordering; 2],
    is_scratch: bool,
) {
    let (ty, retry) = (v.function[update.swap].ty, v.out.start_loop());
    let align = ty.bytes();
    let found = match is_scratch {
        true => v.out.load(ty, place),
        false => (v.out).op(
            ty,
            format_args!("load atomic {ty}, {place} monotonic, align {align}"),
        ),
    };
    let copy = v.out.variable_with(&found);
    lanewise::in_loop(v, &update.inputs, &[], |v, scalars| {
        in_one_lane(v, update, scalars, &copy);
        Vec::new()
    });
    let result = v.out.get(&copy);
    if is_scratch {
        return v.out.store(&result, place);
    }
    let replaced = exchange_if(&mut v.out, &[place.clone(), found.clone(), result], orders);
    let has_failed = v.out.compare("ne", &replaced, &found);
    v.out.jump_if(&has_failed, retry);
}

/// The loop as it is written, with `copy` in the place of memory.
fn in_one_lane(v: &mut Values, update: &Update, inputs: &[Reg], copy: &Variable) {
    let function = v.function;
    let mut known: FxHashMap<Value, Reg> = (update.inputs.iter().copied())
        .zip(inputs.iter().cloned())
        .collect();
    let start = |(phi, _): &(Value, Value)| v.out.variable_with(&known[phi]);
    let phis = Vec::from_iter(update.carried.iter().map(start));
    let header = v.out.start_loop();
    for (&(phi, _), variable) in update.carried.iter().zip(&phis) {
        known.insert(phi, v.out.get(variable));
    }
    for &value in &update.steps {
        let inst = &function[value];
        let result = match inst.op {
            Op::Load(_) => {
                let held = v.out.get(copy);
                v.out.cast(Cast::BitCast, &held, inst.ty)
            }
            Op::CompareExchange(..) => {
                let held = v.out.get(copy);
                let is_expected = v.out.compare("eq", &held, &known[&inst.args[1]]);
                let new = v.out.select(&is_expected, &known[&inst.args[2]], &held);
                v.out.set(copy, &new);
                held
            }
            _ => v.compute_from(inst, |_, arg| known[&arg].clone()),
        };
        known.insert(value, result);
    }
    for ((_, next), variable) in update.carried.iter().zip(&phis) {
        v.out.set(variable, &known[next]);
    }
    match update.repeats_if {
        true => v.out.jump_if(&known[&update.condition], header),
        false => v.out.jump_unless(&known[&update.condition], header),
    }
}

/// Of an address, the expected value and the new one.
pub fn exchange_if(out: &mut Writer, operands: &[Reg], [success, failure]: [Ordering; 2]) -> Reg {
    let (ty, operands) = (operands[1].ty, list(operands));
    let pair = out.op(ty, format_args!("cmpxchg {operands} {success} {failure}"));
    let old = format_args!("extractvalue {{ {ty}, i1 }} {}, 0", pair.name);
    out.op(ty, old)
}
