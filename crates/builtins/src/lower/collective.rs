//! The work-group and sub-group functions that combine or move values.

use ursa_ir::intrinsics::{Combiner, Element, Intrinsic, RangeQuery, Scan, Scope, SubGroupQuery};
use ursa_ir::{Kind, Type, Value, Writer};

use super::ballot::{contains, first_active_lane, lanes_where};
use super::work_item::{linear_id, sub_group};

/// What carries each lane of a `ty` through a collective, if anything can.
pub fn carrier(ty: Type) -> Option<Element> {
    match ty.kind {
        Kind::Bool => Some(Element::I8),
        Kind::Pointer => Some(Element::I64),
        _ => Element::ALL
            .iter()
            .copied()
            .find(|element| element.ty() == ty.element()),
    }
}

/// Calls an intrinsic on each lane of `x`, followed by `source` if there is one.
fn each_lane<'a>(
    f: &Writer,
    intrinsic: impl Fn(Element) -> Intrinsic,
    x: Value<'a>,
    source: &[Value<'a>],
) -> Value<'a> {
    let Some(element) = carrier(x.ty) else {
        f.require(false);
        return x;
    };
    f.map(x, |lane| {
        let arguments = [&[f.cast(lane, element.ty())], source].concat();
        f.cast(f.intrinsic(intrinsic(element), &arguments), lane.ty)
    })
}

/// A reduction or a scan.
pub fn combine<'a>(f: &Writer, scope: Scope, scan: Scan, how: Combiner, x: Value<'a>) -> Value<'a> {
    f.require(how.is_float() == x.ty.is_float());
    each_lane(
        f,
        |element| Intrinsic::Collective(scope, scan, how, element),
        x,
        &[],
    )
}

pub fn all<'a>(f: &Writer, scope: Scope, vote: Value<'a>) -> Value<'a> {
    match scope {
        Scope::Group => combine(f, scope, Scan::Reduce, Combiner::And, vote),
        Scope::SubGroup => f.compare_with("eq", lanes_where(f, f.not(vote)), 0),
    }
}

pub fn any<'a>(f: &Writer, scope: Scope, vote: Value<'a>) -> Value<'a> {
    match scope {
        Scope::Group => combine(f, scope, Scan::Reduce, Combiner::Or, vote),
        Scope::SubGroup => f.compare_with("ne", lanes_where(f, vote), 0),
    }
}

/// Over the sub-group. NaN equals nothing.
pub fn all_equal<'a>(f: &Writer, x: Value<'a>) -> Value<'a> {
    let predicate = if x.ty.is_float() { "oeq" } else { "eq" };
    let equal = f.compare(predicate, x, broadcast_first(f, x));
    all(f, Scope::SubGroup, f.fold("and", equal))
}

/// The value of the work-group's item that has this local id, of one to three dimensions.
pub fn broadcast<'a>(f: &Writer, x: Value<'a>, id: &[Value<'a>]) -> Value<'a> {
    let source = linear_id(f, RangeQuery::LocalSize, id);
    each_lane(f, Intrinsic::Broadcast, x, &[source])
}

pub fn broadcast_first<'a>(f: &Writer, x: Value<'a>) -> Value<'a> {
    shuffle(f, x, first_active_lane(f))
}

pub fn shuffle<'a>(f: &Writer, x: Value<'a>, lane: Value<'a>) -> Value<'a> {
    each_lane(f, Intrinsic::Shuffle, x, &[lane])
}

/// Intel's shift over two sub-groups' worth of values laid end to end, from the lower half's lanes.
pub fn shuffle_down<'a>(f: &Writer, halves: [Value<'a>; 2], delta: Value) -> Value<'a> {
    let lane = relative_lane(f, "add", delta);
    let is_lower = f.compare("ult", lane, sub_group(f, SubGroupQuery::MaxSize));
    let [lower, upper] = halves.map(|half| shuffle(f, half, lane));
    f.select(is_lower, lower, upper)
}

/// The same in the other direction, from the upper half's lanes.
pub fn shuffle_up<'a>(f: &Writer, halves: [Value<'a>; 2], delta: Value) -> Value<'a> {
    let lane = relative_lane(f, "sub", delta);
    let is_lower = f.compare("ult", sub_group(f, SubGroupQuery::LocalId), delta);
    let [lower, upper] = halves.map(|half| shuffle(f, half, lane));
    f.select(is_lower, lower, upper)
}

/// This lane's index, after a binary instruction.
pub fn relative_lane(f: &Writer, opcode: &str, operand: Value) -> Value<'static> {
    f.binary(opcode, sub_group(f, SubGroupQuery::LocalId), operand)
}

/// The lane at `position`, modulo `size`, in this lane's cluster. A size is a power of two.
pub fn lane_in_cluster(f: &Writer, position: Value, size: Value) -> Value<'static> {
    let inside = f.binary_with("sub", size, 1);
    let first = relative_lane(f, "and", f.not(inside));
    f.binary("or", first, f.binary("and", position, inside))
}

/// Reduces each cluster of the sub-group, in whichever way takes fewer steps.
pub fn reduce_clusters<'a>(f: &Writer, how: Combiner, x: Value<'a>, size: Value) -> Value<'a> {
    let (zero, width) = (Value::uint(0), sub_group(f, SubGroupQuery::MaxSize));
    let identity = identity(f, how, x.ty);
    // Every lane walks its cluster in the same order, and skips the inactive lanes.
    let walk = || {
        let active = lanes_where(f, Value::TRUE);
        let step = |position, total| {
            let lane = lane_in_cluster(f, position, size);
            let next = f.select(contains(f, active, lane), shuffle(f, x, lane), identity);
            combine_two(f, how, total, next)
        };
        match size.constant() {
            Some(size) => (0..size as u32).fold(identity, |total, n| step(Value::uint(n), total)),
            None => f.repeat([zero, size, Value::uint(1)], identity, step),
        }
    };
    // One reduction for each cluster, to which the other clusters' lanes give the identity.
    let reduce_each = || {
        f.repeat([zero, width, size], x, |first, result| {
            let member = f.compare("ult", relative_lane(f, "sub", first), size);
            let given = f.select(member, x, identity);
            f.select(
                member,
                combine(f, Scope::SubGroup, Scan::Reduce, how, given),
                result,
            )
        })
    };
    let clamped = f.llvm("umin", &[size, width]);
    let square = f.binary("mul", clamped, clamped);
    f.branch(
        f.compare("ule", square, f.binary_with("mul", width, 2)),
        walk,
        reduce_each,
    )
}

fn combine_two(f: &Writer, how: Combiner, a: Value, b: Value) -> Value<'static> {
    use Combiner::*;
    match how {
        SMin | SMax | UMin | UMax => f.llvm(how.name(), &[a, b]),
        FMin => f.llvm("minimumnum", &[a, b]),
        FMax => f.llvm("maximumnum", &[a, b]),
        Add | Mul | And | Or | Xor | FAdd | FMul => f.binary(how.name(), a, b),
    }
}

/// The value that changes no result, not even a NaN or the sign of a zero.
fn identity(f: &Writer, how: Combiner, ty: Type) -> Value<'static> {
    use Combiner::*;
    match how {
        Add | Or | Xor | UMax => f.int(ty, 0),
        Mul => f.int(ty, 1),
        And | UMin => f.int(ty, -1),
        SMin => f.int(ty, ty.with_sign(true).range().1),
        SMax => f.int(ty, ty.with_sign(true).range().0),
        FAdd => f.float(ty, -0.0),
        FMul => f.float(ty, 1.0),
        FMin | FMax => f.float(ty, f64::NAN),
    }
}
