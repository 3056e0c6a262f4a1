//! Asynchronous copies. The work-items share the copy out at once, and waiting is a barrier.

use ursa_ir::intrinsics::{Intrinsic, Scope};

use super::Call;
use super::work_item::{group_size, local_linear_id};
use crate::emit::{Function, Value};
use crate::types::Type;

pub(super) fn emit(f: &Function, call: Call<'_>) -> Option<Value> {
    let one = f.int(Type::ULONG, 1);
    let (to, from, count, stride, event) = match (call.name, call.arguments) {
        ("async_work_group_copy", &[to, from, count, event]) => (to, from, count, one, event),
        ("async_work_group_strided_copy", &[to, from, count, stride, event]) => {
            (to, from, count, stride, event)
        }
        ("wait_group_events", [_, _]) => {
            return Some(f.executor(Intrinsic::Barrier(Scope::Group), Type::VOID, &[]));
        }
        ("prefetch", [_, _]) => return Some(Value::VOID),
        _ => return None,
    };
    let target = call.parameters[0];
    let ty = target.pointee.with_lanes(target.pointee.padded_lanes());
    // The stride applies on the global side.
    let (to_stride, from_stride) = if target.local {
        (one, stride)
    } else {
        (stride, one)
    };
    Some(f.repeat(
        [local_linear_id(f), count, group_size(f)],
        event,
        |index, event| {
            let address = |base, stride| f.offset(base, ty, f.binary("mul", index, stride));
            f.store(
                f.load(ty, address(from, from_stride)),
                address(to, to_stride),
            );
            event
        },
    ))
}
