//! Finds a loop's least or greatest float among integers that are ordered as the floats are.
//!
//! Integers give one answer in any order, so LLVM vectorises the loop without any liberty.

use std::collections::HashSet;

use ursa_ir::graph::closure;
use ursa_llvm::FloatPredicate::{LLVMRealORD, LLVMRealUNO};
use ursa_llvm::Opcode::{LLVMAnd, LLVMFCmp, LLVMOr, LLVMSelect};
use ursa_llvm::{FastMath, Value};

use super::liberties::{Liberties, operands};
use super::loops::Variable;

/// No way to write a minimum takes more instructions.
const LARGEST_CHOICE: usize = 6;

pub struct Extreme<'m> {
    is_least: bool,
    /// What an iteration compares the variable with.
    candidate: Value<'m>,
}

impl<'m> Extreme<'m> {
    /// There are many ways to write the choice, so it is tried out rather than matched.
    pub fn new(
        variable: Variable<'m>,
        chain: &HashSet<Value<'m>>,
        liberties: Liberties,
    ) -> Option<Self> {
        let Variable { phi, next, .. } = variable;
        let selects = chain.iter().filter(|it| it.opcode() == Some(LLVMSelect));
        let choices = selects.flat_map(|select| select.operands());
        let is_other = |it: &Value<'m>| it.kind() == phi.kind() && !chain.contains(it);
        let others: HashSet<_> = choices.filter(is_other).collect();
        let &candidate = others.iter().next().filter(|_| others.len() == 1)?;
        let is_leaf = |value: Value<'m>| value == phi || value == candidate || value.is_constant();
        let choice = closure([next], |value| match is_step(value) {
            true => value.operands().filter(|&it| !is_leaf(it)).collect(),
            false => Vec::new(),
        });
        let is_whole = chain.iter().all(|it| *it == phi || choice.contains(it));
        if !is_whole || choice.len() > LARGEST_CHOICE || !choice.iter().copied().all(is_step) {
            return None;
        }
        let given = |number| evaluate(next, &[(phi, 1.0), (candidate, number)]);
        let is_least = match [given(0.0)?, given(2.0)?] {
            [0.0, 1.0] => true,
            [1.0, 2.0] => false,
            _ => return None,
        };
        (given(f64::NAN)? == 1.0 || liberties.ignores_nans()).then_some(Self {
            is_least,
            candidate,
        })
    }

    /// Gives the result, and the functions that compute it. The places are as for a sum.
    pub fn rank(
        self,
        variable: Variable<'m>,
        [entry, before, inside, after]: [Value<'m>; 4],
    ) -> (Value<'m>, String) {
        let (ty, void) = (variable.phi.kind(), before.kind());
        let (best, bits) = (
            entry.insert_variable(8),
            ty.float_bits().unwrap_or_default(),
        );
        // The key to start from is that of a NaN, which the loop's own choice then passes over.
        let (operation, none) = match self.is_least {
            true => ("smin", i64::MAX >> (64 - bits)),
            false => ("smax", i64::MIN >> (64 - bits)),
        };
        let (name, int, sign) = (
            format!("ursa.{operation}.{ty}"),
            format!("i{bits}"),
            bits - 1,
        );
        before.call_before(&format!("{name}.open"), void, &[best]);
        inside.call_before(&format!("{name}.add"), void, &[best, self.candidate]);
        let found = after.call_before(&format!("{name}.close"), ty, &[best]);
        let leaves = [(variable.phi, variable.first), (self.candidate, found)];
        let flip = format!(
            "%sign = ashr {int} %bits, {sign}
  %mask = lshr {int} %sign, 1
  %flipped = xor {int} %bits, %mask"
        );
        let definitions = format!(
            "define void @{name}.open(ptr %best) alwaysinline {{
  store {int} {none}, ptr %best
  ret void
}}
define void @{name}.add(ptr %best, {ty} %x) alwaysinline {{
  %bits = bitcast {ty} %x to {int}
  {flip}
  %is_nan = fcmp uno {ty} %x, 0.0
  %key = select i1 %is_nan, {int} {none}, {int} %flipped
  %old = load {int}, ptr %best
  %new = call {int} @llvm.{operation}({int} %old, {int} %key)
  store {int} %new, ptr %best
  ret void
}}
define {ty} @{name}.close(ptr %best) alwaysinline {{
  %bits = load {int}, ptr %best
  {flip}
  %x = bitcast {int} %flipped to {ty}
  ret {ty} %x
}}
"
        );
        (repeat(variable.next, &leaves, after), definitions)
    }
}

/// Whether it can be part of a choice that does not mind which of two zeros it gives.
fn is_step(value: Value) -> bool {
    match value.opcode() {
        Some(LLVMFCmp) if matches!(value.float_predicate(), LLVMRealORD | LLVMRealUNO) => true,
        Some(LLVMFCmp) => {
            value.fast_math().contains(FastMath::NSZ) && !value.operands().any(Value::is_constant)
        }
        opcode => matches!(opcode, Some(LLVMSelect | LLVMAnd | LLVMOr)),
    }
}

/// A truth is 0 or 1.
fn evaluate<'m>(value: Value<'m>, leaves: &[(Value<'m>, f64)]) -> Option<f64> {
    if let Some(&(_, number)) = leaves.iter().find(|(leaf, _)| *leaf == value) {
        return Some(number);
    }
    if value.is_constant() {
        return (value.is_zero().then_some(0.0)).or(value.integer().map(|_| 1.0));
    }
    let [a, b] = operands(value).map(|it| evaluate(it, leaves));
    let (a, b) = (a?, b?);
    Some(match value.opcode()? {
        LLVMSelect if a != 0.0 => b,
        LLVMSelect => evaluate(operands::<3>(value)[2], leaves)?,
        LLVMAnd => a.min(b),
        LLVMOr => a.max(b),
        _ => {
            // A predicate has a bit for each of these outcomes.
            let outcome = [a == b, a > b, a < b].iter().position(|&holds| holds);
            (value.float_predicate() as u32 >> outcome.unwrap_or(3) & 1).into()
        }
    })
}

/// Inserts the choice again at `place`, between other values.
fn repeat<'m>(value: Value<'m>, leaves: &[(Value<'m>, Value<'m>)], place: Value<'m>) -> Value<'m> {
    match leaves.iter().find(|(leaf, _)| *leaf == value) {
        Some(&(_, other)) => other,
        None if value.is_constant() => value,
        None => {
            let operands = value.operands().map(|it| repeat(it, leaves, place));
            place.insert_copy(value, &operands.collect::<Vec<_>>())
        }
    }
}
