//! The work-group and sub-group functions, and asynchronous copies.

use ursa_ir::intrinsics::{Combiner, Scan, Scope, SubGroupQuery};
use ursa_ir::{Type, Writer};

use super::Call;
use super::standard::split_lanes;
use crate::Value;
use crate::lower::ballot::{self, Relation};
use crate::lower::block::{self, ImageBlock};
use crate::lower::collective::{self, lane_in_cluster, relative_lane};
use crate::lower::copy::{self, AsyncCopy};
use crate::lower::work_item::sub_group;

pub(super) fn emit(f: &Writer, call: Call<'_>) -> Option<Value> {
    let value = match call.name.trim_start_matches("get_").split_once("_group_") {
        Some(("work", name)) => match (name, call.arguments) {
            ("broadcast", [x, id @ ..]) if matches!(id.len(), 1..=3) => {
                collective::broadcast(f, *x, id)
            }
            (_, &[x]) => in_any_scope(f, Scope::Group, name, x)?,
            _ => return None,
        },
        Some(("sub", name)) => {
            let name = name.trim_start_matches("non_uniform_");
            on_ballots(f, name, call.arguments).or_else(|| on_lanes(f, name, call.arguments))?
        }
        Some(("intel_sub", name)) => match (name, call.arguments) {
            ("shuffle_down", &[a, b, delta]) => collective::shuffle_down(f, [a, b], delta),
            ("shuffle_up", &[a, b, delta]) => collective::shuffle_up(f, [a, b], delta),
            _ => match name.strip_prefix("block_") {
                Some(name) => on_blocks(f, name, call)?,
                None => on_lanes(f, name, call.arguments)?,
            },
        },
        _ => copies(f, call)?,
    };
    Some(if value.ty == Type::BOOL {
        f.cast(value, Type::INT)
    } else {
        value
    })
}

fn truth(f: &Writer, x: Value) -> Value {
    f.compare_with("ne", x, 0)
}

fn in_any_scope(f: &Writer, scope: Scope, name: &str, x: Value) -> Option<Value> {
    Some(match name {
        "all" => collective::all(f, scope, truth(f, x)),
        "any" => collective::any(f, scope, truth(f, x)),
        _ => {
            let (scan, operation) = name.trim_start_matches("scan_").split_once('_')?;
            let (scan, (how, x)) = (Scan::from_name(scan)?, combiner(f, operation, x)?);
            collective::combine(f, scope, scan, how, x)
        }
    })
}

/// What an operation such as `min` or `logical_and` means for `x`, and the value that it combines.
fn combiner(f: &Writer, operation: &str, x: Value) -> Option<(Combiner, Value)> {
    let (prefix, operation, x) = match operation.split_once('_') {
        Some(("logical", operation)) => ("", operation, truth(f, x)),
        _ if x.ty.is_float() => ("f", operation, x),
        _ if !matches!(operation, "min" | "max") => ("", operation, x),
        _ => (if x.ty.signed { "s" } else { "u" }, operation, x),
    };
    Some((Combiner::from_name(&format!("{prefix}{operation}"))?, x))
}

fn on_lanes(f: &Writer, name: &str, arguments: &[Value]) -> Option<Value> {
    let from = |lane| collective::shuffle(f, arguments[0], lane);
    Some(match (name, arguments) {
        ("broadcast_first", &[x]) => collective::broadcast_first(f, x),
        ("all_equal", &[x]) => collective::all_equal(f, x),
        (_, &[x]) => in_any_scope(f, Scope::SubGroup, name, x)?,
        ("broadcast" | "shuffle", &[_, lane]) => from(lane),
        ("shuffle_xor", &[_, mask]) => from(relative_lane(f, "xor", mask)),
        ("shuffle_up", &[_, delta]) => from(relative_lane(f, "sub", delta)),
        ("shuffle_down" | "rotate", &[_, delta]) => from(relative_lane(f, "add", delta)),
        ("clustered_rotate", &[_, delta, size]) => {
            from(lane_in_cluster(f, relative_lane(f, "add", delta), size))
        }
        (_, &[x, size]) => {
            let (how, x) = combiner(f, name.strip_prefix("clustered_reduce_")?, x)?;
            collective::reduce_clusters(f, how, x, size)
        }
        _ => return None,
    })
}

fn on_ballots(f: &Writer, name: &str, arguments: &[Value]) -> Option<Value> {
    let words = |set| f.vector(&ballot::to_words(f, set));
    let related = |relation| words(ballot::related_lanes(f, relation));
    let given = || ballot::from_words(f, arguments[0]);
    Some(match (name, arguments) {
        ("elect", []) => ballot::elect(f),
        ("eq_mask", []) => related(Relation::Eq),
        ("ge_mask", []) => related(Relation::Ge),
        ("gt_mask", []) => related(Relation::Gt),
        ("le_mask", []) => related(Relation::Le),
        ("lt_mask", []) => related(Relation::Lt),
        ("ballot", &[x]) => words(ballot::lanes_where(f, truth(f, x))),
        ("inverse_ballot", [_]) => {
            ballot::contains(f, given(), sub_group(f, SubGroupQuery::LocalId))
        }
        ("ballot_bit_extract", &[_, lane]) => ballot::contains(f, given(), lane),
        ("ballot_bit_count", [_]) => ballot::count(f, given(), Scan::Reduce),
        ("ballot_inclusive_scan", [_]) => ballot::count(f, given(), Scan::Inclusive),
        ("ballot_exclusive_scan", [_]) => ballot::count(f, given(), Scan::Exclusive),
        ("ballot_find_lsb", [_]) => ballot::lowest(f, given()),
        ("ballot_find_msb", [_]) => ballot::highest(f, given()),
        _ => return None,
    })
}

/// `name` is such as `read4` or `write_us`.
fn on_blocks(f: &Writer, name: &str, call: Call<'_>) -> Option<Value> {
    let (name, lanes) = split_lanes(name)?;
    let (verb, element) = name.split_once('_').unwrap_or((name, "ui"));
    let log_bytes = ["uc", "us", "ui", "ul"]
        .iter()
        .position(|&it| it == element)?;
    let ty = Type::UINT.with_bits(8 << log_bytes).with_lanes(lanes);
    let is_image = call.parameters.first()?.image == Some("2d");
    Some(match (verb, call.arguments, is_image) {
        ("read", &[block], false) => block::read(f, block, ty),
        ("write", &[block, data], false) if data.ty == ty => block::write(f, block, data),
        ("read", &[image, corner], true) => ImageBlock::new(f, image, corner, ty).read(f),
        ("write", &[image, corner, data], true) if data.ty == ty => {
            ImageBlock::new(f, image, corner, ty).write(f, data)
        }
        _ => return None,
    })
}

fn copies(f: &Writer, call: Call<'_>) -> Option<Value> {
    let (to, from, count, stride, event) = match (call.name, call.arguments) {
        ("async_work_group_copy", &[to, from, count, event]) => {
            (to, from, count, Value::ulong(1), event)
        }
        ("async_work_group_strided_copy", &[to, from, count, stride, event]) => {
            (to, from, count, stride, event)
        }
        ("wait_group_events", [_, _]) => return Some(copy::wait(f, Scope::Group)),
        ("prefetch", [_, _]) => return Some(Value::VOID),
        _ => return None,
    };
    let (element, to_local) = (call.parameters[0].pointee, call.parameters[0].local);
    let copy = AsyncCopy {
        element,
        to,
        from,
        count,
        stride,
        to_local,
    };
    Some(copy.start(f, Scope::Group, event))
}
