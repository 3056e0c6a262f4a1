//! Turns a division into a multiplication where one reciprocal serves several.
//!
//! Each division gets its own, and the clean-up that follows merges and hoists them.

use std::collections::{HashMap, HashSet};

use ursa_ir::graph::closure;
use ursa_ir::intrinsics::{Intrinsic, RangeQuery};
use ursa_llvm::Opcode::{LLVMCall, LLVMFDiv, LLVMFMul, LLVMShuffleVector};
use ursa_llvm::{FastMath, Value};

use super::liberties::operands;
use super::loops::Loops;

pub fn use_reciprocals<'m>(function: Value<'m>, loops: &Loops<'m>, is_kernel: bool) {
    let mut divisions = loops.instructions();
    divisions.retain(|it| it.opcode() == Some(LLVMFDiv) && it.fast_math().contains(FastMath::ARCP));
    if divisions.is_empty() {
        return;
    }
    let place = |division: Value<'m>| (operands::<2>(division)[1], division.block());
    let mut counts = HashMap::new();
    for &division in &divisions {
        *counts.entry(place(division)).or_insert(0) += 1;
    }
    let varying = is_kernel.then(|| varying(function));
    divisions.retain(|&division| {
        let [_, divisor] = operands(division);
        let is_splat = divisor.opcode() == Some(LLVMShuffleVector)
            && divisor.mask().all(|pick| pick == Some(0));
        divisor.is_constant()
            || is_splat
            || counts[&place(division)] > 1
            || (loops.around(division)).is_some_and(|it| loops.around(divisor) != Some(it))
            || varying.as_ref().is_some_and(|it| !it.contains(&divisor))
    });
    for division in divisions {
        let [dividend, divisor] = operands(division);
        let reciprocal = division.insert_arithmetic(LLVMFDiv, divisor.kind().real(1.0), divisor);
        let product = division.insert_arithmetic(LLVMFMul, dividend, reciprocal);
        division.replace_with(product.with_fast_math(division.fast_math()));
    }
}

/// What may differ between the items of a group, going by data alone. A wrong guess costs one
/// multiplication.
fn varying(kernel: Value<'_>) -> HashSet<Value<'_>> {
    let is_source = |value: &Value| match value.callee() {
        Some(callee) => match Intrinsic::from_name(&callee.name()) {
            Some(Intrinsic::Range(query)) => {
                matches!(query, RangeQuery::GlobalId | RangeQuery::LocalId)
            }
            Some(_) => true,
            None => !callee.has_flag("memory"),
        },
        None => {
            value.is_alloca() || value.opcode() == Some(LLVMCall) || value.observes_other_threads()
        }
    };
    closure(kernel.instructions().filter(is_source), |value| {
        value.users().collect()
    })
}
