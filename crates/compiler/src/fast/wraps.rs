//! Hides from LLVM's loop vectoriser the counters that wrap in fewer than 32 bits, such as `k % 16`.
//!
//! It may take one for a plain counter, on the condition that it does not wrap. But LLVM 22 drops
//! that condition if it has the same one for a wider counter, and then runs off the end of a ring.

use ursa_ir::graph::closure;
use ursa_llvm::{Module, Opcode, Value};

/// The next `instcombine` may undo this.
pub fn hide(module: &Module) {
    let instructions = || module.functions().flat_map(Value::instructions);
    let is_integer = |value: &Value| value.kind().integer_bits().is_some_and(|bits| bits > 1);
    let phis = instructions().filter(|it| it.opcode() == Some(Opcode::LLVMPHI) && is_integer(it));
    let counters = closure(phis, |value| value.users().filter(is_integer).collect());
    let narrow = instructions().filter(|it| counters.contains(it) && wraps_narrowly(*it));
    Vec::from_iter(narrow).into_iter().for_each(Value::freeze);
}

fn wraps_narrowly(value: Value) -> bool {
    use Opcode::*;
    let bits = value.kind().integer_bits().unwrap_or(0);
    match (
        value.opcode(),
        value.operands().nth(1).and_then(Value::integer),
    ) {
        (Some(LLVMTrunc | LLVMAdd | LLVMSub), _) => bits < 32,
        (Some(LLVMAnd), Some(mask)) => bits != 64 || mask.count_ones() != 32,
        (Some(LLVMAShr), Some(count)) => bits != 64 || count != 32,
        (Some(LLVMURem), Some(_)) => true,
        _ => false,
    }
}
