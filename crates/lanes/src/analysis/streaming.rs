//! What a kernel writes to global memory, for stores that bypass the cache.

use rustc_hash::FxHashSet;

use super::roots::Roots;
use crate::ir::{Function, Op, Value};

/// The stores to global objects that the kernel never reads, and that are not wanted again soon.
pub fn outputs(function: &Function) -> FxHashSet<Value> {
    let roots = Roots::new(function);
    let (mut stores, mut read) = (FxHashSet::default(), FxHashSet::default());
    for value in function.placed() {
        let inst = &function[value];
        match &inst.op {
            // A release does not order streaming stores, so another thread might see it before them.
            Op::Fence(_) => return FxHashSet::default(),
            // In checked code the host has just written there, through the cache.
            Op::Watch => return FxHashSet::default(),
            Op::Store(access) if access.ordering.is_some() => return FxHashSet::default(),
            op if !op.accesses_memory() || roots.is_scratch(function, inst.args[0]) => false,
            Op::Store(_) => stores.insert(value),
            _ => read.insert(roots.of(inst.args[0])),
        };
    }
    stores.retain(|&store| !read.contains(&roots.of(function[store].args[0])));
    stores
}

/// The bytes that an item writes there, if each store runs once.
pub fn bytes_written(function: &Function) -> u64 {
    let roots = Roots::new(function);
    let stores = (function.placed().map(|value| &function[value])).filter(|inst| {
        matches!(inst.op, Op::Store(_)) && !roots.is_scratch(function, inst.args[0])
    });
    let fields = stores.flat_map(|store| &store.args[1..]);
    fields.map(|&v| u64::from(function[v].ty.bytes())).sum()
}
