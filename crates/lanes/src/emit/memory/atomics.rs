//! Atomic updates. A group runs on one thread, so those on its local memory are plain loads and
//! stores; and lanes that update one address do so together.

use super::prefetch;
use super::site::Site;
use super::tally::Tally;
use crate::Tactics;
use crate::analysis::retry::Update;
use crate::emit::lanewise;
use crate::emit::masks::Lanes;
use crate::emit::reductions::{apply, over_active_lanes};
use crate::emit::retries::{self, exchange_if};
use crate::emit::values::Values;
use crate::emit::writer::{Reg, Writer};
use crate::ir::{Cast, Ordering, RmwOp, Scan, Type};

pub fn rmw(
    v: &mut Values,
    site: &Site,
    op: RmwOp,
    order: Ordering,
    tally: Option<&Tally>,
) -> Vec<Reg> {
    let (args, is_used) = (
        &v.function[site.value].args,
        v.plan.use_counts[site.value] > 0,
    );
    let scalar = |out: &mut Lanes, address: &Reg, operand: &Reg| match tally {
        _ if site.is_scratch => {
            let old = out.load(site.ty, address);
            let new = updated(out, op, &old, operand);
            out.store(&new, address);
            old
        }
        Some(tally) => {
            tally.add(out, address, operand);
            // Nothing uses the result.
            operand.clone()
        }
        None => out.atomic_rmw(op, [address, operand], order),
    };
    let in_lane = |v: &mut Values, lane: &[Reg]| vec![scalar(&mut v.out, &lane[0], &lane[1])];
    let is_shared = v.width > 1 && v.shapes[site.address].is_uniform();
    let is_straight = v.width > 1 && v.out.is_full() && v.plan.uses(Tactics::STRAIGHT_GATHERS);
    match op.operator() {
        Some(operator) if is_shared && !(is_used && site.ty.is_float()) => {
            let (address, operands, out) = (v.first(args[0]), v.vector(args[1]), &mut v.out);
            let total = over_active_lanes(out, Scan::Reduce, operator, &operands);
            let old = scalar(out, &address, &total);
            let old = out.broadcast(&old);
            let earlier = over_active_lanes(out, Scan::Exclusive, operator, &operands);
            vec![updated(out, op, &old, &earlier)]
        }
        None if is_shared && op == RmwOp::FAdd && !is_used && !site.is_scratch => {
            let (address, operands) = (v.first(args[0]), v.vector(args[1]));
            add_floats_together(&mut v.out, address, &operands, order);
            Vec::new()
        }
        _ if site.is_scratch && !is_used && is_straight => {
            lanewise::forget_loads_under(v, site.address);
            lanewise::straight(v, args, Values::plain_vector, |v, _, lane| in_lane(v, lane));
            Vec::new()
        }
        _ => {
            if !site.is_scratch && tally.is_none() {
                prefetch::for_update(v, site);
            }
            lanewise::in_loop(v, args, is_used.then_some(site.ty).as_slice(), in_lane)
        }
    }
}

fn updated(out: &mut Writer, op: RmwOp, old: &Reg, operand: &Reg) -> Reg {
    match (op, op.operator()) {
        (RmwOp::Sub | RmwOp::FAdd | RmwOp::FSub, _) => out.binary(op, old, operand),
        (RmwOp::Nand, _) => {
            let both = out.binary("and", old, operand);
            out.with_int("xor", &both, -1)
        }
        (_, Some(operator)) => apply(out, operator, old, operand),
        (_, None) => operand.clone(),
    }
}

/// One exchange for all lanes, with the rounding that their additions in turn would have.
fn add_floats_together(out: &mut Lanes, address: Reg, operands: &Reg, order: Ordering) {
    let operands = out.where_active(operands, &operands.ty.filled("-0.0"));
    let (float, bits) = (operands.ty.element, Type::Int(operands.ty.element.bits()));
    let (retry, align) = (out.start_loop(), bits.bytes());
    let load = format_args!("load atomic {bits}, {address} monotonic, align {align}");
    let expected = out.op(bits, load);
    let old = out.cast(Cast::BitCast, &expected, float);
    let sum = out.intrinsic(float, "vector.reduce.fadd", &[&old, &operands]);
    let new = out.cast(Cast::BitCast, &sum, bits);
    let orders = [order, Ordering::Relaxed];
    let found = exchange_if(out, &[address, expected.clone(), new], orders);
    let failed = out.compare("ne", &found, &expected);
    out.jump_if(&failed, retry);
}

pub fn compare_exchange(v: &mut Values, site: &Site, orders: [Ordering; 2]) -> Vec<Reg> {
    let (plan, is_joint) = (v.plan, v.width > 1 && v.plan.uses(Tactics::JOINT_RETRIES));
    let update = || Update::around(v.function, &plan.kernel.cfg, &plan.use_counts, site.value);
    if let Some(update) = is_joint.then(update).flatten() {
        retries::jointly(v, &update, orders, site.is_scratch);
        // To the loop, every lane's swap has succeeded.
        return vec![v.vector(v.function[site.value].args[1])];
    }
    lanewise::in_loop(v, &v.function[site.value].args, &[site.ty], |v, lane| {
        if !site.is_scratch {
            return vec![exchange_if(&mut v.out, lane, orders)];
        }
        let old = v.out.load(site.ty, &lane[0]);
        let is_expected = v.out.compare("eq", &old, &lane[1]);
        let new = v.out.select(&is_expected, &lane[2], &old);
        v.out.store(&new, &lane[0]);
        vec![old]
    })
}
