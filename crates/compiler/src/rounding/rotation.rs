//! Lets LLVM vectorise, in scalar code, the loops whose sums were [split](super::sums).
//!
//! Adding to the next part in turn is the same as adding to the first and rotating them all. That
//! becomes a call, whose vector forms add several terms at once. Whatever the loop vectoriser then
//! does, at any width and with any remainder, each term goes to the same part in the same order.

use std::collections::{BTreeSet, HashSet};
use std::fmt::Write;

use ursa_ir::Result;
use ursa_llvm::Opcode::{LLVMFAdd, LLVMFSub, LLVMGetElementPtr};
use ursa_llvm::{Module, Target, Value};

use super::liberties::operands;
use super::loops::{Loops, Simple, terminator};
use super::sums::{BYTES, MARK};

const PREFIX: &str = "ursa.rotate.";
const WIDTHS: [u32; 4] = [2, 4, 8, 16];

const PREPARE: &str = "always-inline,function(sroa,instcombine<no-verify-fixpoint>,simplifycfg,\
    early-cse<memssa>,loop-mssa(loop-rotate,licm),simplifycfg,loop-simplify)";

const VECTORISE: &str = "function(sroa,adce,loop(indvars),loop-vectorize),\
    always-inline,function(instcombine<no-verify-fixpoint>)";

pub fn vectorise_sums(module: &mut Module, target: &Target) -> Result<()> {
    if !module.functions().any(|it| marked(it).next().is_some()) {
        return Ok(());
    }
    module.run_passes(target, PREPARE)?;
    let functions: Vec<_> = module.functions().collect();
    let types: BTreeSet<_> = functions.into_iter().flat_map(rotate).collect();
    if types.is_empty() {
        return Ok(());
    }
    let definitions = types.iter().map(|(ty, bits)| definitions(ty, *bits));
    module.link_ir(definitions.collect::<String>())?;
    let helpers = module
        .functions()
        .filter(|it| it.name().starts_with(PREFIX));
    helpers.for_each(Value::make_internal);
    module.run_passes(target, VECTORISE)
}

fn marked(function: Value<'_>) -> impl Iterator<Item = Value<'_>> {
    (function.instructions()).filter(|it| it.fast_math().contains(MARK))
}

/// Gives the name and size of the type of each sum that it has changed.
fn rotate(function: Value) -> Vec<(String, u32)> {
    let Some(entry) = marked(function).next().and(function.instructions().next()) else {
        return Vec::new();
    };
    let loops = Loops::of(function);
    let mut updates = Vec::new();
    for body in &loops.simple {
        let sums = (body.latch.instructions()).filter(|it| it.fast_math().contains(MARK));
        updates.extend(sums.filter_map(|sum| Update::new(body, sum)));
    }
    // An iteration that was peeled off expects each part in its own place.
    let matched: HashSet<_> = updates.iter().map(|update| update.sum).collect();
    let strays = marked(function).filter(|sum| !matched.contains(sum));
    let parts = strays
        .flat_map(Value::operands)
        .filter_map(Value::loaded_from);
    let disturbed: HashSet<_> = parts.map(root).collect();
    updates.retain(|update| !disturbed.contains(&root(update.step)));
    updates.iter().map(|update| update.rotate(entry)).collect()
}

/// An addition to a part, made once in each iteration of a loop that starts with the first part.
struct Update<'a, 'm> {
    body: &'a Simple<'m>,
    sum: Value<'m>,
    term: Value<'m>,
    store: Value<'m>,
    /// The `getelementptr` that adds the cursor. Only constants are added after it.
    step: Value<'m>,
}

impl<'a, 'm> Update<'a, 'm> {
    fn new(body: &'a Simple<'m>, sum: Value<'m>) -> Option<Self> {
        let store = sum.users().next().filter(|_| sum.is_used_once())?;
        let address = (store.stored_value() == Some(sum)).then(|| operands::<2>(store)[1])?;
        let is_part = |value: Value<'m>| value.loaded_from() == Some(address);
        let term = match (sum.opcode()?, &sum.operands().collect::<Vec<_>>()[..]) {
            (LLVMFAdd, &[term, part]) if is_part(part) => term,
            (LLVMFAdd | LLVMFSub, &[part, term]) if is_part(part) => term,
            _ => return None,
        };
        let step = steps(address).find(|it| !it.operands().skip(1).all(Value::is_constant))?;
        let [base, cursor] = step.operands().collect::<Vec<_>>().try_into().ok()?;
        let starts = (body.variables()).any(|it| it.phi == cursor && it.first.is_zero());
        (starts && body.contains(store) && !body.contains(base)).then_some(Self {
            body,
            sum,
            term,
            store,
            step,
        })
    }

    /// The loop works on a copy of the parts, which becomes a register.
    fn rotate(&self, entry: Value<'m>) -> (String, u32) {
        let (store, ty, void) = (self.store, self.term.kind(), self.store.kind());
        let (before, after) = (terminator(self.body.preheader), self.body.after());
        let parts = self.first_part(operands::<2>(store)[1], before);
        let (copy, name) = (
            entry.insert_variable(BYTES as usize),
            format!("{PREFIX}{ty}"),
        );
        before.call_before(&format!("{name}.copy"), void, &[copy, parts]);
        after.call_before(&format!("{name}.copy"), void, &[parts, copy]);
        let term = match self.sum.opcode() {
            Some(LLVMFSub) => store.insert_negation(self.term),
            _ => self.term,
        };
        store.call_before(&name, void, &[before.insert_address_of(copy), term]);
        // The old update is left with no effect.
        store.set_operand(1, entry.insert_variable(8));
        (ty.to_string(), ty.float_bits().unwrap_or_default())
    }

    /// Inserts at `place` what an address is in the first iteration.
    fn first_part(&self, address: Value<'m>, place: Value<'m>) -> Value<'m> {
        let mut operands: Vec<_> = address.operands().collect();
        if address == self.step {
            return operands[0];
        }
        operands[0] = self.first_part(operands[0], place);
        place.insert_copy(address, &operands)
    }
}

/// The `getelementptr`s that lead to an address, last first.
fn steps(address: Value<'_>) -> impl Iterator<Item = Value<'_>> {
    std::iter::successors(Some(address), |step| step.operands().next())
        .take_while(|step| step.opcode() == Some(LLVMGetElementPtr))
}

fn root(address: Value<'_>) -> Value<'_> {
    steps(address)
        .last()
        .map_or(address, |it| operands::<1>(it)[0])
}

/// The function and its vector forms. They take an integer, since LLVM widens no call with a pointer.
fn definitions(ty: &str, bits: u32) -> String {
    let (count, name) = (8 * BYTES / bits, format!("{PREFIX}{ty}"));
    let mask = |picks: Vec<u32>| {
        let list: Vec<_> = picks.iter().map(|pick| format!("i32 {pick}")).collect();
        format!("<{} x i32> <{}>", picks.len(), list.join(", "))
    };
    let forms = WIDTHS.map(|width| format!("_ZGV_LLVM_N{width}uv_{name}({name}.{width})"));
    let all = format!("<{count} x {ty}>");
    let mut text = format!(
        "define void @{name}.copy(ptr %to, ptr %from) alwaysinline nounwind {{
  %parts = load {all}, ptr %from, align 4
  store {all} %parts, ptr %to, align 4
  ret void
}}
define void @{name}(i64 %parts, {ty} %term) alwaysinline nounwind willreturn \
         \"vector-function-abi-variant\"=\"{}\" {{
  %terms = bitcast {ty} %term to <1 x {ty}>
  call void @{name}.1(i64 %parts, <1 x {ty}> %terms)
  ret void
}}
",
        forms.join(",")
    );
    for width in [1].into_iter().chain(WIDTHS) {
        let (terms, step) = (format!("<{width} x {ty}>"), width.min(count));
        let (some, rounds) = (format!("<{step} x {ty}>"), width / step);
        _ = writeln!(
            text,
            "define void @{name}.{width}(i64 %parts, {terms} %terms) alwaysinline nounwind {{
  %at = inttoptr i64 %parts to ptr
  %parts0 = load {all}, ptr %at, align 4"
        );
        for n in 0..rounds {
            let (own, head) = (
                mask((n * step..(n + 1) * step).collect()),
                mask((0..step).collect()),
            );
            let padded = mask((0..count).map(|index| index % step).collect());
            let (rotated, next) = (mask((step..step + count).collect()), n + 1);
            _ = writeln!(
                text,
                "  %own{n} = shufflevector {terms} %terms, {terms} poison, {own}
  %head{n} = shufflevector {all} %parts{n}, {all} poison, {head}
  %sums{n} = fadd {some} %head{n}, %own{n}
  %tail{n} = shufflevector {some} %sums{n}, {some} poison, {padded}
  %parts{next} = shufflevector {all} %parts{n}, {all} %tail{n}, {rotated}"
            );
        }
        _ = writeln!(
            text,
            "  store {all} %parts{rounds}, ptr %at, align 4\n  ret void\n}}"
        );
    }
    text
}
