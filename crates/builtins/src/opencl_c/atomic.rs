//! Atomic functions, old and C11, fences and barriers.
//!
//! An order is an ordinary argument, so each function tests it, and serves it with one of two
//! orderings that is at least as strong.

use ursa_ir::Writer;
use ursa_ir::intrinsics::Scope;

use super::Call;
use crate::Value;
use crate::lower::atomic::{Atomic, Ordering, barrier, fence};

const RELAXED: i32 = 0;
const SEQUENTIALLY_CONSISTENT: i32 = 5;
/// `memory_scope_device`; `memory_scope_all_devices` follows it.
const DEVICE_SCOPE: i32 = 2;

pub(super) fn emit(f: &Writer, call: Call<'_>) -> Option<Value> {
    let beyond_group = |scope| f.compare_with("ult", f.binary_with("sub", scope, DEVICE_SCOPE), 2);
    let meet = |who, scope: Option<&Value>| {
        let beyond_group = scope.copied().map_or(Value::FALSE, beyond_group);
        barrier(f, who, Ordering::AcquireRelease, beyond_group)
    };
    Some(match (call.name, call.arguments) {
        ("barrier" | "work_group_barrier", [_] | [_, _]) => {
            meet(Scope::Group, call.arguments.get(1))
        }
        ("sub_group_barrier", [_] | [_, _]) => meet(Scope::SubGroup, call.arguments.get(1)),
        ("mem_fence" | "read_mem_fence" | "write_mem_fence", [_]) => {
            fence(f, Ordering::AcquireRelease, Value::TRUE)
        }
        ("atomic_work_item_fence", &[_, order, scope]) => f.branch(
            f.compare_with("eq", order, SEQUENTIALLY_CONSISTENT),
            || fence(f, Ordering::Sequential, beyond_group(scope)),
            || fence(f, Ordering::AcquireRelease, beyond_group(scope)),
        ),
        (name, &[pointer, ref operands @ ..]) => {
            let name = name
                .strip_prefix("atomic_")
                .or(name.strip_prefix("atom_"))?;
            let (ty, ordering) = (call.parameters[0].pointee, Ordering::Relaxed);
            f.require(ty.is_number() && !ty.is_vector());
            let relaxed = Atomic {
                pointer,
                ty,
                ordering,
            };
            legacy(f, relaxed, name, operands).or_else(|| c11(f, relaxed, name, operands))?
        }
        _ => return None,
    })
}

fn legacy(f: &Writer, atomic: Atomic, name: &str, operands: &[Value]) -> Option<Value> {
    Some(match (name, operands) {
        ("inc", []) => atomic.update(f, "add", f.int(atomic.ty, 1)),
        ("dec", []) => atomic.update(f, "sub", f.int(atomic.ty, 1)),
        ("cmpxchg", &[expected, new]) => atomic.compare_exchange(f, expected, new, atomic.ordering),
        ("xchg" | "add" | "sub" | "min" | "max" | "and" | "or" | "xor", &[value]) => {
            atomic.update(f, name, value)
        }
        _ => return None,
    })
}

fn c11(f: &Writer, relaxed: Atomic, name: &str, arguments: &[Value]) -> Option<Value> {
    let name = name.trim_end_matches("_explicit");
    let count = match name {
        "load" | "flag_clear" | "flag_test_and_set" => 0,
        "compare_exchange_strong" | "compare_exchange_weak" => 2,
        _ => 1,
    };
    let (operands, orders) = arguments.split_at_checked(count)?;
    let ordered = |access: &dyn Fn(Atomic) -> Value| {
        // A failed exchange has an order of its own.
        let orders = orders.iter().take(count.max(1)).copied();
        let strongest = orders.reduce(|a, b| f.binary("or", a, b));
        let is_relaxed = strongest.map_or(Value::FALSE, |it| f.compare_with("eq", it, RELAXED));
        let ordering = Ordering::Sequential;
        f.branch(
            is_relaxed,
            || access(relaxed),
            || {
                access(Atomic {
                    ordering,
                    ..relaxed
                })
            },
        )
    };
    Some(match (name, operands) {
        ("init", &[value]) => f.store(value, relaxed.pointer),
        ("load", []) => ordered(&|it| it.load(f)),
        ("store", &[value]) => ordered(&|it| it.store(f, value)),
        ("flag_clear", []) => ordered(&|it| it.store(f, f.int(it.ty, 0))),
        ("flag_test_and_set", []) => ordered(&|it| it.test_and_set(f)),
        ("exchange", &[value]) => ordered(&|it| it.update(f, "xchg", value)),
        (_, &[expected_at, new]) => {
            let (ty, new) = (relaxed.ty.as_int(), f.as_int(new));
            let expected = f.load(ty, expected_at);
            let found =
                ordered(&|it| Atomic { ty, ..it }.compare_exchange(f, expected, new, it.ordering));
            let succeeded = f.compare("eq", found, expected);
            f.branch(succeeded, || Value::VOID, || f.store(found, expected_at));
            succeeded
        }
        (_, &[value]) => {
            let operation = name.strip_prefix("fetch_")?;
            ordered(&|it| it.update(f, operation, value))
        }
        _ => return None,
    })
}
