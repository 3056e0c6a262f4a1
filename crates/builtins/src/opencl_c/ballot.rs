//! The sub-group functions on masks of lanes. A `uint4` mask has its 64 lanes in `x` and `y`.

use ursa_ir::intrinsics::{Intrinsic, SubGroupQuery};

use super::Call;
use super::work_item::sub_group;
use crate::emit::{Function, Value};
use crate::types::Type;

pub(super) fn emit(f: &Function, call: Call<'_>) -> Option<Value> {
    let name = call
        .name
        .trim_start_matches("get_")
        .strip_prefix("sub_group_")?;
    let lane = || sub_group(f, SubGroupQuery::LocalId);
    let count = |bits| f.cast(f.intrinsic("ctpop", &[bits]), Type::UINT);
    let within = |mask, relation| Some(f.binary("and", to_bits(f, mask), lanes(f, relation)?));
    let bit = |mask, index| {
        let shifted = f.binary("lshr", to_bits(f, mask), shift_count(f, index));
        f.cast(f.binary_with("and", shifted, 1), Type::INT)
    };
    Some(match (name, call.arguments) {
        ("elect", []) => f.cast(f.compare("eq", lane(), first_active_lane(f)), Type::INT),
        ("ballot", &[x]) => to_mask(f, ballot(f, f.compare_with("ne", x, 0))),
        ("inverse_ballot", &[mask]) => bit(mask, lane()),
        ("ballot_bit_extract", &[mask, index]) => bit(mask, index),
        ("ballot_bit_count", &[mask]) => count(within(mask, "all")?),
        ("ballot_inclusive_scan", &[mask]) => count(within(mask, "le")?),
        ("ballot_exclusive_scan", &[mask]) => count(within(mask, "lt")?),
        ("ballot_find_lsb", &[mask]) => zeros(f, "llvm.cttz", within(mask, "all")?),
        ("ballot_find_msb", &[mask]) => f.binary(
            "sub",
            f.int(Type::UINT, 63),
            zeros(f, "llvm.ctlz", within(mask, "all")?),
        ),
        (_, []) => to_mask(f, lanes(f, name.strip_suffix("_mask")?)?),
        _ => return None,
    })
}

pub(super) fn first_active_lane(f: &Function) -> Value {
    zeros(f, "llvm.cttz", ballot(f, f.int(Type::BOOL, 1)))
}

fn ballot(f: &Function, vote: Value) -> Value {
    f.executor(Intrinsic::Ballot, Type::ULONG, &[vote])
}

fn zeros(f: &Function, intrinsic: &str, bits: Value) -> Value {
    f.cast(
        f.call(intrinsic, Type::ULONG, &[bits, f.int(Type::BOOL, 0)]),
        Type::UINT,
    )
}

fn shift_count(f: &Function, index: Value) -> Value {
    f.cast(f.binary_with("and", index, 63), Type::ULONG)
}

/// The sub-group's lanes whose index stands in `relation` to this one's.
fn lanes(f: &Function, relation: &str) -> Option<Value> {
    let bit = |index| f.binary("shl", f.int(Type::ULONG, 1), shift_count(f, index));
    let below = |bit| f.binary_with("sub", bit, 1);
    let up_to = |bit| f.binary("or", bit, below(bit));
    let own = bit(sub_group(f, SubGroupQuery::LocalId));
    let all = up_to(bit(f.binary_with(
        "sub",
        sub_group(f, SubGroupQuery::Size),
        1,
    )));
    Some(match relation {
        "all" => all,
        "eq" => own,
        "lt" => below(own),
        "le" => up_to(own),
        "gt" => f.binary("xor", all, up_to(own)),
        "ge" => f.binary("xor", all, below(own)),
        _ => return None,
    })
}

fn to_bits(f: &Function, mask: Value) -> Value {
    let word = |index| f.cast(f.lane(mask, index), Type::ULONG);
    f.binary("or", word(0), f.binary_with("shl", word(1), 32))
}

fn to_mask(f: &Function, bits: Value) -> Value {
    let (zero, high) = (f.int(Type::UINT, 0), f.binary_with("lshr", bits, 32));
    f.vector(&[
        f.cast(bits, Type::UINT),
        f.cast(high, Type::UINT),
        zero,
        zero,
    ])
}
