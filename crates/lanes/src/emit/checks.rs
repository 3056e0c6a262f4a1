//! The operations of checked code: a test of a whole chunk's addresses, the call that judges them
//! one by one if that fails, and the call that shows the host a whole chunk.

use ursa_ir::intrinsics::{LISTED, WATCH};

use super::branches::{Emit, Spilled};
use super::calls;
use super::values::{Values, guards};
use super::writer::{Reg, Ty, Writer, list, long};
use crate::ir::{Callee, Cast, Type, Value};

/// Lanes that are no further apart than this cannot wrap around the address space and land inside.
const LONGEST_STRIDE: u64 = 1 << 32;

pub fn inside(v: &mut Values, args: &[Value], align: u32) -> Reg {
    let (address, bounds) = (args[0], [args[1], args[2]]);
    if !bounds.iter().all(|&bound| v.shapes[bound].is_uniform()) {
        return Ty::from(Type::BOOL).zero();
    }
    let every_lane = |v: &mut Values| {
        let (addresses, wide, out) = (v.vector(address), bounds.map(|b| v.vector(b)), &mut v.out);
        let fits = fits(out, &addresses, &wide, align);
        let fits = out.widen_bool(&fits);
        let strays = out.with_int("xor", &fits, -1);
        let strays = out.active_and(&strays);
        let any = out.any(&strays);
        out.with_int("xor", &any, 1)
    };
    let is_even = |s: &i64| s % i64::from(align) == 0 && s.unsigned_abs() <= LONGEST_STRIDE;
    let Some(stride) = v.shapes[address].stride().filter(is_even) else {
        return every_lane(v);
    };
    let both_ends = |v: &mut Values| {
        let (first, bounds, out) = (v.first(address), bounds.map(|b| v.first(b)), &mut v.out);
        let lanes = match out.is_full() || stride == 0 {
            true => [long(0), long(i64::from(v.width) - 1)],
            false => [out.first_active_lane(), out.last_active_lane()],
        };
        let [low, high] = lanes.map(|lane| {
            let end = out.element(&first, &lane, stride);
            fits(out, &end, &bounds, align)
        });
        out.binary("and", &low, &high)
    };
    let guard = guards::test(v, address, v.out.is_full());
    v.choose(guard, both_ends, every_lane)
}

/// For one address or a vector of them.
fn fits(out: &mut Writer, address: &Reg, [start, count]: &[Reg; 2], align: u32) -> Reg {
    let address = out.cast(Cast::PtrToInt, address, Type::I64);
    let offset = out.binary("sub", &address, start);
    let is_near = out.compare("ult", &offset, count);
    let low_bits = out.with_int("and", &address, i64::from(align) - 1);
    let is_aligned = out.compare_int("eq", &low_bits, 0);
    out.binary("and", &is_near, &is_aligned)
}

pub fn redirect(v: &mut Values, call: Value, callee: &Callee) -> Reg {
    let addresses = calls::call(v, callee, &v.function[call].args).remove(0);
    if v.width == 1 || !v.shapes[call].is_uniform() {
        return addresses;
    }
    let lane = v.out.last_active_lane();
    v.out.extract(&addresses, &lane)
}

/// One call of [`WATCH`] for the active lanes that want it. Gives their taints.
pub fn watch(v: &mut Values, call: Value) -> Reg {
    let args = &v.function[call].args;
    let (wanted, is_scalar) = (args[0], v.shapes[call].is_uniform());
    let taint_type = match is_scalar {
        true => Ty::from(Type::I32),
        false => Ty::vector(Type::I32, v.width),
    };
    let mask = (!v.shapes[wanted].is_uniform()).then(|| {
        let wanted = v.vector(wanted);
        v.out.active_and(&wanted)
    });
    let is_called = match &mask {
        Some(mask) => v.out.any(mask),
        None => v.first(wanted),
    };
    let call = |v: &mut Values| {
        let lanes = match &mask {
            _ if v.width == 1 => long(1),
            Some(mask) => v.out.bits(mask),
            None => v.out.active_bits(),
        };
        let is_full = mask.is_none() && v.out.is_full();
        let mut operands = vec![
            lanes.clone(),
            v.first(args[2]),
            first_item(v, args[3], &lanes),
        ];
        for (number, &pointer) in args[4..].iter().step_by(2).enumerate() {
            operands.extend(spread(v, pointer, number, is_full));
        }
        let (out, pair, operands) = (&mut v.out, "{ i64, i32 }", list(operands));
        let text = format_args!("call {pair} @{WATCH}(i1 zeroext true, {operands})");
        let result = out.op(Type::Void, text).name;
        let taint = out.op(Type::I32, format_args!("extractvalue {pair} {result}, 1"));
        if is_scalar {
            return taint;
        }
        let lanes = out.op(Type::I64, format_args!("extractvalue {pair} {result}, 0"));
        let lanes = out.cast(Cast::Trunc, &lanes, Type::Int(taint_type.count()));
        let bools = taint_type.of(Type::BOOL);
        let lanes = out.op(bools, format_args!("bitcast {lanes} to {bools}"));
        let taint = out.broadcast(&taint);
        out.select(&lanes, &taint, &taint_type.zero())
    };
    match v.function.constant(wanted) {
        Some(0) => taint_type.zero(),
        Some(_) => call(v),
        None => {
            let is_idle = v.out.with_int("xor", &is_called, 1);
            v.choose(Some(is_idle), |_| taint_type.zero(), call)
        }
    }
}

/// Lane 0's, of items that follow one another. Behind a test for one item, LLVM makes it a constant.
fn first_item(v: &mut Values, item: Value, lanes: &Reg) -> Reg {
    if v.width == 1 || v.shapes[item].exact().is_some_and(|it| it.stride == 1) {
        return v.first(item);
    }
    let (items, lane) = (v.vector(item), v.out.trailing_zeros(lanes));
    let item = v.out.extract(&items, &lane);
    v.out.binary("sub", &item, &lane)
}

/// A pointer and its stride, as [`WATCH`] takes them.
fn spread(v: &mut Values, pointer: Value, number: usize, is_used_by_all: bool) -> Vec<Reg> {
    let listed = |v: &mut Values| {
        let all = v.vector(pointer);
        vec![Spilled::of(&mut v.out, number, &all).address, long(LISTED)]
    };
    let Some(stride) = v.shapes[pointer].stride().filter(|&it| it != LISTED) else {
        return listed(v);
    };
    let guard = guards::test(v, pointer, is_used_by_all);
    v.choose(guard, |v| vec![v.first(pointer), long(stride)], listed)
}
