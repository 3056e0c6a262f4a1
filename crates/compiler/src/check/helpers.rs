//! The helpers that are inlined into checked code.

use ursa_builtins::lower::work_item::{
    enqueued_group_size, global_linear_id, linear_id, local_linear_id, ranges,
};
use ursa_ir::intrinsics::{Intrinsic, RangeQuery};
use ursa_ir::{Value, Writer};

/// What the names of the helpers start with.
pub const HELPER_PREFIX: &str = "ursa.check.";

pub fn helpers(counts_by_groups: bool) -> String {
    let ir = Writer::default();
    ir.declare_intrinsic(Intrinsic::LocalLinearId);
    let name = format!("{HELPER_PREFIX}item");
    ir.define("", name, &[], "", |_| item(&ir, counts_by_groups));
    ir.finish() + include_str!("helpers.ll")
}

/// Numbers the work-items of a launch. A kernel that asks for no group runs faster.
fn item(ir: &Writer, counts_by_groups: bool) -> Value<'static> {
    if !counts_by_groups {
        return global_linear_id(ir);
    }
    let group = linear_id(ir, RangeQuery::NumGroups, &ranges(ir, RangeQuery::GroupId));
    ir.binary(
        "add",
        ir.binary("mul", group, enqueued_group_size(ir)),
        local_linear_id(ir),
    )
}
