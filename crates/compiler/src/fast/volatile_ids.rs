//! Drops `volatile` from a private integer that is set once, from the item's id.
//!
//! Kernels write `volatile int tid = ...` to keep a GPU's compiler from hoisting what follows from
//! it. Here it would hide that their accesses are contiguous. Other volatile variables stay, since
//! they may pin down a rounding or keep a loop busy.

use ursa_ir::graph::closure;
use ursa_llvm::{Module, Value};

const ITEM: &str = "ursa.item";

pub fn may_have(module: &Module) -> bool {
    (module.functions().flat_map(Value::instructions)).any(Value::is_volatile)
}

/// The kernel's other variables must be in registers, and its ids defined.
pub fn release(kernel: Value) {
    for variable in kernel.instructions().filter(|it| it.is_alloca()) {
        let is_marker = |user: &Value| {
            user.callee()
                .is_some_and(|it| it.name().starts_with("llvm.lifetime"))
        };
        let accesses = Vec::from_iter(variable.users().filter(|it| !is_marker(it)));
        let mut others = accesses.iter().filter(|it| it.loaded_from().is_none());
        let stored = others.next().and_then(|store| store.stored_value());
        let is_id = |value: Value| value.kind().integer_bits().is_some() && comes_from_item(value);
        if others.next().is_none() && stored.is_some_and(is_id) {
            accesses.into_iter().for_each(Value::drop_volatile);
        }
    }
}

fn comes_from_item(value: Value) -> bool {
    let is_computed = |it: &Value| it.block().is_some() && it.loaded_from().is_none();
    let sources = closure(Some(value).filter(is_computed), |it| {
        it.operands().filter(is_computed).collect()
    });
    (sources.into_iter()).any(|it| it.callee().is_some_and(|it| it.name() == ITEM))
}
