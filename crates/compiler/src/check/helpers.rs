//! The helpers that are inlined into checked code.

use ursa_ir::intrinsics::{Intrinsic, RangeQuery};

/// What the names of the helpers start with.
pub const HELPER_PREFIX: &str = "ursa.check.";

pub fn helpers(counts_by_groups: bool) -> String {
    let queries = RangeQuery::ALL.iter().copied().map(Intrinsic::Range);
    let declarations = queries.chain([Intrinsic::LocalLinearId]);
    let declarations: String = declarations.map(|each| each.declaration() + "\n").collect();
    [
        include_str!("helpers.ll"),
        &declarations,
        &item(counts_by_groups),
    ]
    .concat()
}

/// The helper that numbers the work-items of a launch. A kernel that asks for no group runs faster.
fn item(counts_by_groups: bool) -> String {
    use RangeQuery::*;
    let query = |query, d| format!("call i64 @{}(i32 {d})", Intrinsic::Range(query));
    let mut body = "  %number3 = add i64 0, 0\n  %items3 = add i64 0, 1\n".to_owned();
    for (d, above) in [(2, 3), (1, 2), (0, 1)] {
        let [id, first, count, size] = match counts_by_groups {
            true => [Some(GroupId), None, Some(NumGroups), Some(LocalSize)],
            false => [Some(GlobalId), Some(GlobalOffset), Some(GlobalSize), None],
        }
        .map(|each| each.map_or("add i64 0, 0".into(), |each| query(each, d)));
        body += &format!(
            "  %id{d} = {id}\n  %first{d} = {first}\n  %count{d} = {count}\n  %size{d} = {size}
  %items{d} = mul i64 %items{above}, %size{d}
  %before{d} = mul i64 %number{above}, %count{d}
  %place{d} = sub i64 %id{d}, %first{d}
  %number{d} = add i64 %before{d}, %place{d}\n"
        );
    }
    let end = match counts_by_groups {
        true => {
            "  %lane = call i64 @ursa.local_linear_id()
  %start = mul i64 %number0, %items0
  %item = add i64 %start, %lane
  ret i64 %item"
        }
        false => "  ret i64 %number0",
    };
    format!("define i64 @{HELPER_PREFIX}item() {{\n{body}{end}\n}}\n")
}
