//! The work-item functions, the clocks, and the questions that a generic pointer answers.

use ursa_ir::intrinsics::{
    GLOBAL_SPACE, Intrinsic, LOCAL_SPACE, PRIVATE_SPACE, RangeQuery, SubGroupQuery,
};
use ursa_ir::{Type, Writer};

use super::Call;
use crate::Value;
use crate::lower::clock;
use crate::lower::work_item::{
    enqueued_sub_groups, global_linear_id, is_in_space, local_linear_id, range, sub_group,
};

pub(super) fn emit(f: &Writer, call: Call<'_>) -> Option<Value> {
    let only_in = |pointer, space| f.select(is_in_space(f, pointer, space), pointer, Value::NULL);
    Some(match (call.name, call.arguments) {
        ("__to_global", &[pointer]) => only_in(pointer, GLOBAL_SPACE),
        ("__to_local", &[pointer]) => only_in(pointer, LOCAL_SPACE),
        ("__to_private", &[pointer]) => only_in(pointer, PRIVATE_SPACE),
        ("get_fence", &[pointer]) => {
            // CLK_LOCAL_MEM_FENCE or CLK_GLOBAL_MEM_FENCE.
            f.select(
                is_in_space(f, pointer, LOCAL_SPACE),
                Value::uint(1),
                Value::uint(2),
            )
        }
        ("clock_read_device" | "clock_read_work_group" | "clock_read_sub_group", []) => {
            clock::read(f, Type::ULONG)
        }
        (
            "clock_read_hilo_device" | "clock_read_hilo_work_group" | "clock_read_hilo_sub_group",
            [],
        ) => clock::read(f, Type::UINT.with_lanes(2)),
        (name, arguments) => query(f, name.strip_prefix("get_")?, arguments)?,
    })
}

fn query(f: &Writer, name: &str, arguments: &[Value]) -> Option<Value> {
    Some(match (name, arguments) {
        ("work_dim", []) => f.intrinsic(Intrinsic::WorkDim, &[]),
        ("local_linear_id", []) => local_linear_id(f),
        ("global_linear_id", []) => global_linear_id(f),
        ("max_sub_group_size", []) => sub_group(f, SubGroupQuery::MaxSize),
        ("enqueued_num_sub_groups", []) => enqueued_sub_groups(f),
        (_, []) => sub_group(f, SubGroupQuery::from_name(name)?),
        (_, &[dimension]) => in_any_dimension(f, RangeQuery::from_name(name)?, dimension),
        _ => return None,
    })
}

/// Past the third dimension, sizes are one and ids are zero.
fn in_any_dimension(f: &Writer, query: RangeQuery, dimension: Value) -> Value {
    let is_size = matches!(
        query,
        RangeQuery::LocalSize
            | RangeQuery::EnqueuedLocalSize
            | RangeQuery::GlobalSize
            | RangeQuery::NumGroups
    );
    (0..3).fold(f.int(Type::ULONG, is_size), |other, index| {
        let is_it = f.compare_with("eq", dimension, index as u32);
        f.select(is_it, range(f, query, index), other)
    })
}
