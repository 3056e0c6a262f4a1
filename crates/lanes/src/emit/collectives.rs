//! Sub-group operations, for which a chunk is one sub-group; and the step between two regions that
//! finishes a work-group collective.

use super::reductions::{apply, identity, inclusive_scan, over_active_lanes, reduce, shift_up};
use super::values::Values;
use super::writer::{Reg, Ty, long};
use super::x86;
use crate::ir::{Cast, Collective, Combine, Exchange, Scan, Source, Type, Value};

/// How many items a work-group collective takes at a time. It is the same at every width and on
/// every machine, and so is the rounding.
const BLOCK: u32 = 8;

pub fn sub_group(v: &mut Values, collective: Collective, args: &[Value]) -> Reg {
    let vector = v.vector(args[0]);
    let lanes = match collective {
        Collective::Scan(scan, op) => return over_active_lanes(&mut v.out, scan, op, &vector),
        Collective::Shuffle if v.shapes[args[0]].is_uniform() => return v.first(args[0]),
        Collective::Shuffle if v.shapes[args[1]].is_uniform() => v.first(args[1]),
        Collective::Shuffle => v.vector(args[1]),
    };
    let (lanes, out) = (
        v.out.with_int("and", &lanes, (v.width - 1).into()),
        &mut v.out,
    );
    if lanes.ty.lanes.is_none() {
        return out.extract(&vector, &lanes);
    }
    if v.plan.machine.has_avx2 && x86::permutes(v.width) {
        return x86::permute(out, &vector, &lanes);
    }
    let pick = |index: u32| {
        let lane = out.extract(&lanes, &long(index.into()));
        out.extract(&vector, &lane)
    };
    let picked: Vec<_> = (0..v.width).map(pick).collect();
    out.build_vector(&picked)
}

pub fn ballot(v: &mut Values, vote: Value) -> Reg {
    let votes = v.vector(vote);
    let votes = v.out.active_and(&votes);
    v.out.bits(&votes)
}

/// Fills the output array from the first `items` elements of the input array.
pub fn combine(v: &mut Values, Combine { collective, ty }: Combine, items: &Reg) {
    let [sender, input, output] = [Exchange::Sender, Exchange::Input, Exchange::Output]
        .map(|array| v.source(Source::Exchange(array), Type::Ptr));
    let (out, size) = (&mut v.out, i64::from(ty.bytes()));
    let Collective::Scan(scan, operator) = collective else {
        let (sender, last) = (out.load(Type::I64, &sender), out.with_int("sub", items, 1));
        let sender = out.unsigned_minimum(&sender, &last);
        let address = out.element(&input, &sender, size);
        let value = out.load(ty, &address);
        return out.store(&value, &output);
    };
    let identity = identity(operator, Ty::vector(ty, BLOCK));
    let (carried, position) = (out.variable_with(&identity), out.variable_with(&long(0)));
    let header = out.start_loop();
    let (carry, start) = (out.get(&carried), out.get(&position));
    let address = out.element(&input, &start, size);
    let mut block = out.load(identity.ty, &address);
    if v.plan.variant.has_tail(BLOCK) {
        let left = out.binary("sub", items, &start);
        let left = out.cast(Cast::Trunc, &left, Type::I32);
        let left = out.splat(&left, BLOCK);
        let is_item = out.compare("slt", &left.ty.ramp(1), &left);
        block = out.select(&is_item, &block, &identity);
    }
    let next = if scan == Scan::Reduce {
        apply(out, operator, &carry, &block)
    } else {
        let partial = inclusive_scan(out, operator, &block);
        let inclusive = apply(out, operator, &carry, &partial);
        let result = shift_up(out, &inclusive, u32::from(scan == Scan::Exclusive), &carry);
        let address = out.element(&output, &start, size);
        out.store(&result, &address);
        out.permute(&inclusive, std::iter::repeat_n(BLOCK - 1, BLOCK as usize))
    };
    out.set(&carried, &next);
    let end = out.with_int("add", &start, BLOCK.into());
    out.set(&position, &end);
    let has_more = out.compare("ult", &end, items);
    out.jump_if(&has_more, header);
    if scan == Scan::Reduce {
        let total = reduce(out, operator, &next);
        out.store(&total, &output);
    }
}
