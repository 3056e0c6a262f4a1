//! The two operations of checked code: a test of a whole chunk's addresses, and the call that
//! judges them one by one if that fails.

use super::branches::Emit;
use super::calls;
use super::values::{Values, guards};
use super::writer::{Reg, Ty, Writer, long};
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
