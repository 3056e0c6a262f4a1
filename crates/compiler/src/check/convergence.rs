//! Proves that a whole group reaches each of a kernel's barriers together, so that its items need
//! not sign in there.

use std::collections::HashSet;

use ursa_ir::graph::closure;
use ursa_ir::intrinsics::{Intrinsic, RangeQuery, Scan, Scope, SubGroupQuery};
use ursa_llvm::{Block, Module, Opcode, Value};

use super::flow::{self, Flow};
use super::origins::{arguments, is_checked, is_maths};
use super::unset;

/// Whether no barrier or collective of the group hangs on anything that differs between its items.
pub fn barriers_are_sure(module: &Module, kernel: Value, flow: &Flow) -> bool {
    let is_barrier = |each: Value| flow::meeting(each) == Some(Scope::Group);
    if kernel.callees().into_iter().any(is_checked) {
        return false;
    }
    if !kernel.instructions().any(is_barrier) {
        return true;
    }
    let joins = flow.post_dominators();
    let differs = |&each: &Value| differs_by_itself(module, each);
    let mut pending: Vec<_> = kernel.instructions().filter(differs).collect();
    let (mut varying, mut divergent) = (HashSet::new(), HashSet::<Block>::new());
    while let Some(value) = pending.pop() {
        if is_barrier(value) && !differs(&value) || !varying.insert(value) {
            continue;
        }
        pending.extend(value.users());
        let block = flow::condition(value).and(value.block());
        let Some(block) = block.filter(|it| !divergent.contains(it)) else {
            continue;
        };
        let join = joins.get(&block).copied();
        let is_apart = |next: &Block| Some(*next) != join;
        let onward = |from| Vec::from_iter(Block::successors(from).into_iter().filter(is_apart));
        let region = closure(onward(block), onward);
        let inside = || region.iter().flat_map(|block| block.instructions());
        if inside().any(is_barrier) {
            return false;
        }
        let merges = join.into_iter().flat_map(Block::instructions);
        pending.extend(merges.take_while(|each| each.opcode() == Some(Opcode::LLVMPHI)));
        pending.extend(inside());
        divergent.extend(region);
    }
    true
}

/// Even if its operands are the same for all items. What is read from memory may be raced for.
fn differs_by_itself(module: &Module, instruction: Value) -> bool {
    let is_argument = |address| Some(module.layout().split_address(address).0) == arguments(module);
    if let Some(address) = instruction.loaded_from() {
        return !is_argument(address);
    }
    let Some(callee) = instruction.callee() else {
        let updates = !module.memory_uses(instruction).is_empty();
        return updates || instruction.is_alloca() || instruction.is_indirect_call();
    };
    let name = callee.name();
    match Intrinsic::from_name(&name) {
        Some(Intrinsic::Range(query)) => {
            matches!(query, RangeQuery::GlobalId | RangeQuery::LocalId)
        }
        Some(Intrinsic::SubGroup(SubGroupQuery::Count | SubGroupQuery::MaxSize)) => false,
        Some(Intrinsic::Collective(Scope::Group, Scan::Reduce, ..) | Intrinsic::WorkDim) => false,
        Some(_) => true,
        None => !(name.starts_with("llvm.") || is_maths(callee) || unset::is_marker(instruction)),
    }
}
