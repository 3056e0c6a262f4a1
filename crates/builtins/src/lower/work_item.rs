//! A work-item's ids and sizes, and the memory that its pointers are in.

use ursa_ir::intrinsics::{Intrinsic, RangeQuery, SubGroupQuery};
use ursa_ir::{Type, Value, Writer};

pub fn range(f: &Writer, query: RangeQuery, dimension: usize) -> Value<'static> {
    f.intrinsic(Intrinsic::Range(query), &[Value::uint(dimension as u32)])
}

/// In each of the three dimensions.
pub fn ranges(f: &Writer, query: RangeQuery) -> [Value<'static>; 3] {
    [0, 1, 2].map(|dimension| range(f, query, dimension))
}

pub fn sub_group(f: &Writer, query: SubGroupQuery) -> Value<'static> {
    f.intrinsic(Intrinsic::SubGroup(query), &[])
}

pub fn local_linear_id(f: &Writer) -> Value<'static> {
    f.intrinsic(Intrinsic::LocalLinearId, &[])
}

pub fn group_size(f: &Writer) -> Value<'static> {
    volume(f, RangeQuery::LocalSize)
}

/// That of every group but those at the far edges of a non-uniform launch.
pub fn enqueued_group_size(f: &Writer) -> Value<'static> {
    volume(f, RangeQuery::EnqueuedLocalSize)
}

fn volume(f: &Writer, sides: RangeQuery) -> Value<'static> {
    let [x, y, z] = ranges(f, sides);
    f.binary("mul", f.binary("mul", x, y), z)
}

pub fn enqueued_sub_groups(f: &Writer) -> Value<'static> {
    let last = f.binary_with("sub", f.cast(enqueued_group_size(f), Type::UINT), 1);
    f.binary_with(
        "add",
        f.binary("udiv", last, sub_group(f, SubGroupQuery::MaxSize)),
        1,
    )
}

/// A launch has at most 2^62 items, so nothing here wraps.
pub fn global_linear_id(f: &Writer) -> Value<'static> {
    let point = [0, 1, 2].map(|dimension| {
        let id = range(f, RangeQuery::GlobalId, dimension);
        f.binary("sub nuw", id, range(f, RangeQuery::GlobalOffset, dimension))
    });
    linearise(
        f,
        RangeQuery::GlobalSize,
        &point,
        ["mul nuw nsw", "add nuw nsw"],
    )
}

/// The position of a `point`, of one to three dimensions, in a box whose sides `sizes` gives.
pub fn linear_id<'a>(f: &Writer, sizes: RangeQuery, point: &[Value<'a>]) -> Value<'a> {
    linearise(f, sizes, point, ["mul", "add"])
}

fn linearise<'a>(
    f: &Writer,
    sizes: RangeQuery,
    point: &[Value<'a>],
    [mul, add]: [&str; 2],
) -> Value<'a> {
    let outermost = point.len() - 1;
    (0..outermost).rfold(point[outermost], |outer, dimension| {
        f.binary(
            add,
            f.binary(mul, outer, range(f, sizes, dimension)),
            point[dimension],
        )
    })
}

/// Whether a generic pointer is in `space`, an answer of [`Intrinsic::AddressSpace`].
pub fn is_in_space(f: &Writer, pointer: Value, space: u32) -> Value<'static> {
    f.compare_with(
        "eq",
        f.intrinsic(Intrinsic::AddressSpace, &[pointer]),
        space,
    )
}
