//! Atomic functions, old and C11, and fences.
//!
//! An order is an ordinary argument, so each function tests it: relaxed stays relaxed, and any
//! other order is served as sequentially consistent.

use super::Call;
use crate::emit::{Function, Value};
use crate::types::{Kind, Type};

const RELAXED: i128 = 0;
const SEQUENTIALLY_CONSISTENT: i128 = 5;
/// `memory_scope_device`; `memory_scope_all_devices` follows it.
const DEVICE_SCOPE: i128 = 2;
/// A work-group runs on one thread.
const ONE_THREAD: &str = "syncscope(\"singlethread\") ";

pub(super) fn emit(f: &Function, call: Call<'_>) -> Option<Value> {
    match (call.name, call.arguments) {
        ("mem_fence" | "read_mem_fence" | "write_mem_fence", [_]) => {
            return Some(f.instruction(Type::VOID, format_args!("fence acq_rel")));
        }
        ("atomic_work_item_fence", &[_, order, scope]) => return Some(fence(f, order, scope)),
        _ => {}
    }
    let name = call
        .name
        .strip_prefix("atomic_")
        .or(call.name.strip_prefix("atom_"))?;
    let (&pointer, operands) = call.arguments.split_first()?;
    let ty = call.parameters[0].pointee;
    f.require(ty.is_number() && ty.lanes == 1);
    let scope = if call.parameters[0].local {
        ONE_THREAD
    } else {
        ""
    };
    let place = Place {
        f,
        pointer,
        ty,
        scope,
    };
    place
        .legacy(name, operands)
        .or_else(|| place.c11(name, operands))
}

fn fence(f: &Function, order: Value, scope: Value) -> Value {
    let fence = |text: &str| f.instruction(Type::VOID, format_args!("fence {text}"));
    let across_threads = f.compare_with("ult", f.binary_with("sub", scope, DEVICE_SCOPE), 2);
    let total = f.compare_with("eq", order, SEQUENTIALLY_CONSISTENT);
    f.branch(
        across_threads,
        || f.branch(total, || fence("seq_cst"), || fence("acq_rel")),
        || fence(&format!("{ONE_THREAD}acq_rel")),
    )
}

/// The fence that goes with a barrier of the given scope.
pub(super) fn barrier_fence(f: &Function, scope: Value) {
    fence(f, f.int(Type::INT, RELAXED), scope);
}

/// An atomic object.
struct Place<'a> {
    f: &'a Function,
    pointer: Value,
    ty: Type,
    scope: &'static str,
}

impl Place<'_> {
    fn legacy(&self, name: &str, operands: &[Value]) -> Option<Value> {
        let one = || self.f.int(self.ty, 1);
        Some(match (name, operands) {
            ("inc", []) => self.modify("add", one(), "monotonic"),
            ("dec", []) => self.modify("sub", one(), "monotonic"),
            ("xchg", &[value]) => self.modify("xchg", value, "monotonic"),
            ("cmpxchg", &[expected, value]) => self.exchange_if(expected, value, "monotonic"),
            (_, &[value]) => self.modify(&self.operation(name)?, value, "monotonic"),
            _ => return None,
        })
    }

    fn c11(&self, name: &str, arguments: &[Value]) -> Option<Value> {
        let Self { f, pointer, ty, .. } = *self;
        let name = name.trim_end_matches("_explicit");
        let count = match name {
            "load" | "flag_clear" | "flag_test_and_set" => 0,
            "compare_exchange_strong" | "compare_exchange_weak" => 2,
            _ => 1,
        };
        let (operands, orders) = arguments.split_at_checked(count)?;
        let ordered = |access: &dyn Fn(&str) -> Value| {
            // A failed exchange has an order of its own.
            let strongest = orders
                .iter()
                .take(count.max(1))
                .copied()
                .reduce(|a, b| f.binary("or", a, b));
            let Some(order) = strongest else {
                return access("seq_cst");
            };
            let relaxed = f.compare_with("eq", order, RELAXED);
            f.branch(relaxed, || access("monotonic"), || access("seq_cst"))
        };
        Some(match (name, operands) {
            ("init", &[value]) => f.store(value, pointer),
            ("load", []) => ordered(&|order| {
                f.instruction(
                    ty,
                    format_args!("load atomic {ty}, {pointer} {}", self.ending(order)),
                )
            }),
            ("store", &[value]) => ordered(&|order| self.store(value, order)),
            ("flag_clear", []) => ordered(&|order| self.store(f.int(ty, 0), order)),
            ("flag_test_and_set", []) => f.compare_with(
                "ne",
                ordered(&|order| self.modify("xchg", f.int(ty, 1), order)),
                0,
            ),
            ("exchange", &[value]) => ordered(&|order| self.modify("xchg", value, order)),
            (_, &[expected_at, value]) => {
                let expected = f.load(ty.with_kind(Kind::Unsigned), expected_at);
                let found = ordered(&|order| self.exchange_if(expected, value, order));
                let succeeded = f.compare("eq", found, expected);
                f.branch(succeeded, || Value::VOID, || f.store(found, expected_at));
                succeeded
            }
            (_, &[value]) => {
                let operation = self.operation(name.strip_prefix("fetch_")?)?;
                ordered(&|order| self.modify(&operation, value, order))
            }
            _ => return None,
        })
    }

    /// The `atomicrmw` operation for an OpenCL C one.
    fn operation(&self, name: &str) -> Option<String> {
        let prefix = match (name, self.ty.kind) {
            ("add" | "sub" | "min" | "max", Kind::Float) => "f",
            ("min" | "max", Kind::Unsigned) => "u",
            (
                "add" | "sub" | "min" | "max" | "and" | "or" | "xor",
                Kind::Signed | Kind::Unsigned,
            ) => "",
            _ => return None,
        };
        Some(format!("{prefix}{name}"))
    }

    fn ending(&self, order: &str) -> String {
        format!("{}{order}, align {}", self.scope, self.ty.bits / 8)
    }

    fn store(&self, value: Value, order: &str) -> Value {
        self.f.require(value.ty.matches(self.ty));
        let text = format_args!(
            "store atomic {value}, {} {}",
            self.pointer,
            self.ending(order)
        );
        self.f.instruction(Type::VOID, text)
    }

    fn modify(&self, operation: &str, value: Value, order: &str) -> Value {
        let Self { f, pointer, ty, .. } = *self;
        f.require(value.ty.matches(ty));
        f.instruction(
            ty,
            format_args!(
                "atomicrmw {operation} {pointer}, {value} {}",
                self.ending(order)
            ),
        )
    }

    /// Gives the bits that it found, with the integer type of `expected`.
    fn exchange_if(&self, expected: Value, value: Value, order: &str) -> Value {
        let Self { f, pointer, .. } = *self;
        let (ty, value) = (expected.ty, f.reinterpret(value, Kind::Unsigned));
        f.require(ty.matches(value.ty) && ty.bits == self.ty.bits && ty.lanes == 1);
        let ending = self.ending(&format!("{order} {order}"));
        let pair = f.instruction(
            ty,
            format_args!("cmpxchg {pointer}, {expected}, {value} {ending}"),
        );
        f.instruction(
            ty,
            format_args!("extractvalue {{ {ty}, i1 }} {}, 0", pair.bare()),
        )
    }
}
