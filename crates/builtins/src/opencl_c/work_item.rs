//! The work-item functions: ids and sizes.

use ursa_ir::intrinsics::{Intrinsic, RangeQuery, SubGroupQuery};

use super::Call;
use crate::emit::{Function, Value};
use crate::types::Type;

pub(super) fn emit(f: &Function, call: Call<'_>) -> Option<Value> {
    // Work-groups are uniform, so the enqueued sizes are the actual ones.
    let name = call
        .name
        .strip_prefix("get_")?
        .trim_start_matches("enqueued_");
    if let &[dimension] = call.arguments {
        let query = RangeQuery::ALL.iter().find(|query| query.name() == name)?;
        return Some(in_any_dimension(f, *query, dimension));
    }
    Some(match (name, call.arguments) {
        ("work_dim", []) => f.executor(Intrinsic::WorkDim, Type::UINT, &[]),
        ("local_linear_id", []) => local_linear_id(f),
        ("global_linear_id", []) => {
            let from_offset = |dimension| {
                let id = range(f, RangeQuery::GlobalId, dimension);
                f.binary("sub", id, range(f, RangeQuery::GlobalOffset, dimension))
            };
            linear_id(f, RangeQuery::GlobalSize, &[0, 1, 2].map(from_offset))
        }
        ("max_sub_group_size", []) => sub_group(f, SubGroupQuery::MaxSize),
        (_, []) => sub_group(
            f,
            *SubGroupQuery::ALL
                .iter()
                .find(|query| query.name() == name)?,
        ),
        _ => return None,
    })
}

fn range(f: &Function, query: RangeQuery, dimension: usize) -> Value {
    f.executor(
        Intrinsic::Range(query),
        Type::ULONG,
        &[f.int(Type::INT, dimension as i128)],
    )
}

/// Past the third dimension, sizes are one and ids are zero.
fn in_any_dimension(f: &Function, query: RangeQuery, dimension: Value) -> Value {
    let is_size = matches!(
        query,
        RangeQuery::LocalSize | RangeQuery::GlobalSize | RangeQuery::NumGroups
    );
    (0..3).fold(f.int(Type::ULONG, is_size.into()), |other, index| {
        f.select(
            f.compare_with("eq", dimension, index as u32),
            range(f, query, index),
            other,
        )
    })
}

/// The position of `ids`, of which there is at least one, in a box whose sides `sizes` gives.
pub(super) fn linear_id(f: &Function, sizes: RangeQuery, ids: &[Value]) -> Value {
    let outermost = ids.len() - 1;
    (0..outermost)
        .rev()
        .fold(ids[outermost], |outer, dimension| {
            f.binary(
                "add",
                f.binary("mul", outer, range(f, sizes, dimension)),
                ids[dimension],
            )
        })
}

pub(super) fn local_linear_id(f: &Function) -> Value {
    f.executor(Intrinsic::LocalLinearId, Type::ULONG, &[])
}

pub(super) fn group_size(f: &Function) -> Value {
    let [x, y, z] = [0, 1, 2].map(|dimension| range(f, RangeQuery::LocalSize, dimension));
    f.binary("mul", f.binary("mul", x, y), z)
}

pub(super) fn sub_group(f: &Function, query: SubGroupQuery) -> Value {
    f.executor(Intrinsic::SubGroup(query), Type::UINT, &[])
}
