//! Sets of a sub-group's lanes. Here a set is 64 bits; programs hold it in the first two of four words.

use ursa_ir::intrinsics::{Intrinsic, Scan, SubGroupQuery};
use ursa_ir::{Type, Value, Writer};

use super::work_item::sub_group;

/// How the indices of a set's lanes compare with this lane's.
#[derive(Clone, Copy)]
pub enum Relation {
    Eq,
    Ge,
    Gt,
    Le,
    Lt,
}

/// The active lanes in which `vote` is true.
pub fn lanes_where(f: &Writer, vote: Value) -> Value<'static> {
    f.intrinsic(Intrinsic::Ballot, &[vote])
}

/// In a partial sub-group too, a set reaches up to the largest size.
pub fn related_lanes(f: &Writer, relation: Relation) -> Value<'static> {
    let own = f.cast(sub_group(f, SubGroupQuery::LocalId), Type::ULONG);
    let shifted = |bits: i32| f.binary("shl", f.int(Type::ULONG, bits), own);
    let bounded = |set| f.binary("and", set, all_lanes(f));
    match relation {
        Relation::Eq => shifted(1),
        Relation::Ge => bounded(shifted(!0)),
        Relation::Gt => bounded(shifted(!1)),
        Relation::Le => f.not(shifted(!1)),
        Relation::Lt => f.not(shifted(!0)),
    }
}

fn all_lanes(f: &Writer) -> Value<'static> {
    let spare = f.binary(
        "sub",
        Value::ulong(64),
        f.cast(sub_group(f, SubGroupQuery::MaxSize), Type::ULONG),
    );
    f.binary("lshr", Value::ulong(u64::MAX), spare)
}

pub fn first_active_lane(f: &Writer) -> Value<'static> {
    zeros(f, "llvm.cttz", lanes_where(f, Value::TRUE))
}

/// True in the first active lane alone.
pub fn elect(f: &Writer) -> Value<'static> {
    f.compare(
        "eq",
        sub_group(f, SubGroupQuery::LocalId),
        first_active_lane(f),
    )
}

pub fn contains(f: &Writer, set: Value, lane: Value) -> Value<'static> {
    let lane = f.binary_with("and", f.cast(lane, Type::ULONG), 63);
    f.cast(f.binary("lshr", set, lane), Type::BOOL)
}

/// The members that `scan` takes in. Bits beyond the largest size never count.
fn within(f: &Writer, set: Value, scan: Scan) -> Value<'static> {
    let lanes = match scan {
        Scan::Reduce => all_lanes(f),
        Scan::Inclusive => related_lanes(f, Relation::Le),
        Scan::Exclusive => related_lanes(f, Relation::Lt),
    };
    f.binary("and", set, lanes)
}

pub fn count(f: &Writer, set: Value, scan: Scan) -> Value<'static> {
    f.cast(f.llvm("ctpop", &[within(f, set, scan)]), Type::UINT)
}

pub fn lowest(f: &Writer, set: Value) -> Value<'static> {
    zeros(f, "llvm.cttz", within(f, set, Scan::Reduce))
}

pub fn highest(f: &Writer, set: Value) -> Value<'static> {
    let above = zeros(f, "llvm.ctlz", within(f, set, Scan::Reduce));
    f.binary("sub", Value::uint(63), above)
}

fn zeros(f: &Writer, count: &str, set: Value) -> Value<'static> {
    f.cast(f.call(Type::ULONG, count, &[set, Value::FALSE]), Type::UINT)
}

pub fn from_words(f: &Writer, words: Value) -> Value<'static> {
    f.require(words.ty == Type::UINT.vector(4));
    let word = |index| f.cast(f.lane(words.with_sign(false), index), Type::ULONG);
    f.binary("or", word(0), f.binary_with("shl", word(1), 32))
}

pub fn to_words(f: &Writer, set: Value<'static>) -> [Value<'static>; 4] {
    let [low, high] = [set, f.binary_with("lshr", set, 32)].map(|half| f.cast(half, Type::UINT));
    [low, high, Value::uint(0), Value::uint(0)]
}
