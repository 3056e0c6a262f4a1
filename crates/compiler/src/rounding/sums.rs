//! Splits a loop's sum into parts: iteration `i` adds to part `i` modulo their number.
//!
//! The parts are a private array. That costs lanes one load and one store, it vanishes if the loop
//! is unrolled, and scalar code can [keep it in a register](super::rotation).

use std::collections::HashSet;
use std::fmt::Write;

use ursa_llvm::Opcode::{LLVMFAdd, LLVMFSub, LLVMPHI, LLVMSelect};
use ursa_llvm::{FastMath, Value};

use super::loops::Variable;

/// The size of all the parts of a sum. It is the same on every CPU.
pub const BYTES: u32 = 64;
/// Marks the addition to a part. On an addition it allows nothing.
pub const MARK: FastMath = FastMath::AFN;

/// Whether each value in `chain` is the variable plus something that does not depend on it.
pub fn is_sum<'m>(variable: Variable<'m>, chain: &HashSet<Value<'m>>) -> bool {
    chain.iter().all(|&value| {
        let inside: Vec<_> = value.operands().map(|it| chain.contains(&it)).collect();
        match (value.opcode(), &inside[..]) {
            (Some(LLVMFAdd), [false, true]) | (Some(LLVMFAdd | LLVMFSub), [true, false]) => {
                value.fast_math().contains(FastMath::REASSOC)
            }
            (Some(LLVMSelect), [false, true, true]) => true,
            (Some(LLVMPHI), _) => value == variable.phi || !inside.contains(&false),
            _ => false,
        }
    })
}

/// Gives the total, and the functions that compute it. The variable must then become -0, which
/// makes its next value the term of one iteration.
///
/// The places are the kernel's start, and those before the loop, at the end of its body and after it.
pub fn split<'m>(
    variable: Variable<'m>,
    [entry, before, inside, after]: [Value<'m>; 4],
) -> (Value<'m>, String) {
    let (ty, void) = (variable.phi.kind(), before.kind());
    let [parts, cursor] = [BYTES as usize, 8].map(|bytes| entry.insert_variable(bytes));
    let name = |step: &str| format!("ursa.sum.{step}.{ty}");
    before.call_before(&name("open"), void, &[parts, cursor]);
    inside.call_before(&name("add"), void, &[parts, cursor, variable.next]);
    let total = after.call_before(&name("close"), ty, &[parts, variable.first]);
    let size = ty.float_bits().unwrap_or_default() / 8;
    (total, definitions(&ty.to_string(), size))
}

fn definitions(ty: &str, size: u32) -> String {
    let count = BYTES / size;
    let (mut open, mut close) = (String::new(), String::new());
    for n in 0..count {
        let address = format!("%at{n} = getelementptr {ty}, ptr %parts, i64 {n}");
        _ = writeln!(open, "{address}\nstore {ty} -0.0, ptr %at{n}");
        _ = writeln!(close, "{address}\n%s{count}.{n} = load {ty}, ptr %at{n}");
    }
    // Adding the halves gives the same total however the parts have been rotated.
    for half in (0..count.ilog2()).rev().map(|step| 1 << step) {
        for n in 0..half {
            let (whole, other) = (2 * half, n + half);
            _ = writeln!(
                close,
                "%s{half}.{n} = fadd {ty} %s{whole}.{n}, %s{whole}.{other}"
            );
        }
    }
    let last = BYTES - size;
    format!(
        "define void @ursa.sum.open.{ty}(ptr %parts, ptr %cursor) alwaysinline {{
{open}  store i64 0, ptr %cursor
  ret void
}}
define void @ursa.sum.add.{ty}(ptr %parts, ptr %cursor, {ty} %term) alwaysinline {{
  %offset = load i64, ptr %cursor
  %at = getelementptr i8, ptr %parts, i64 %offset
  %old = load {ty}, ptr %at
  %new = fadd afn {ty} %old, %term
  store {ty} %new, ptr %at
  %further = add i64 %offset, {size}
  %wrapped = and i64 %further, {last}
  store i64 %wrapped, ptr %cursor
  ret void
}}
define {ty} @ursa.sum.close.{ty}(ptr %parts, {ty} %first) alwaysinline {{
{close}  %total = fadd {ty} %first, %s1.0
  ret {ty} %total
}}
"
    )
}
