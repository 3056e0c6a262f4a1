//! Which components of a vector an access is really about.
//!
//! Clang loads a whole vector to read one component, and loads and stores it to write one. The
//! program touches only that component, so other work-items may have the rest.

use ursa_llvm::{Module, Opcode, Value};

use crate::bases::base_of;

/// How many instructions are followed from a load or a store.
const DEEPEST: usize = 24;
/// How far before a store its load is looked for.
const FURTHEST: usize = 64;

/// The number of components of a vector that lie whole bytes apart, and that distance.
pub fn layout(module: &Module, vector: Value) -> Option<(usize, usize)> {
    let (element, count) = vector.kind().vector()?;
    let is_packed = element.integer_bits().is_some_and(|bits| bits % 8 != 0);
    (!is_packed && count <= 64).then(|| (count as usize, module.layout().size(element) as usize))
}

/// Makes each store that writes back components as it has just read them store only the others.
pub fn narrow_stores(module: &Module, function: Value) {
    for block in function.blocks() {
        let mut loads = Vec::new();
        for instruction in block.instructions().collect::<Vec<_>>() {
            if instruction.loaded_from().is_some() {
                loads.push(instruction);
                continue;
            }
            let recent = &loads[loads.len().saturating_sub(FURTHEST)..];
            narrow(module, function, instruction, recent);
            let is_call = instruction.opcode() == Some(Opcode::LLVMCall);
            if is_call || !module.memory_uses(instruction).is_empty() {
                loads.clear();
            }
        }
    }
}

/// `loads` still hold what is in memory.
fn narrow<'m>(
    module: &Module,
    function: Value<'m>,
    store: Value<'m>,
    loads: &[Value<'m>],
) -> Option<()> {
    let (vector, address) = (store.stored_value()?, store.operands().nth(1)?);
    let (count, size) = layout(module, vector)?;
    let is_old = |it: Value<'m>| it.loaded_from() == Some(address) && loads.contains(&it);
    if store.is_volatile() || base_of(address).is_alloca() {
        return None;
    }
    let (build, align) = (store.builder(), size.min(store.alignment() as usize) as u32);
    let put = |component, index| {
        let bytes = build.multiply(build.resize(index, 64), build.int(64, size as u64));
        build.store(component, build.offset(address, bytes), align);
    };
    let sources: Vec<_> = (0..count).map(|index| source(vector, index)).collect();
    let is_kept = |&n: &usize| sources[n].is_some_and(|(from, at)| is_old(from) && at == n);
    match Vec::from_iter(vector.operands())[..] {
        [old, component, index]
            if vector.opcode() == Some(Opcode::LLVMInsertElement) && is_old(old) =>
        {
            put(component, index)
        }
        _ if (0..count).any(|n| is_kept(&n)) => {
            for n in (0..count).filter(|n| !is_kept(n)) {
                if let Some((from, at)) = sources[n] {
                    put(build.component(from, at), build.int(64, n as u64));
                }
            }
        }
        _ => return None,
    }
    // It now goes to a variable that nothing reads, with which LLVM removes it.
    let entry = function.instructions().next()?;
    let bytes = module.layout().size(vector.kind());
    store.set_operand(1, entry.builder().variable(8, bytes, bytes as u32));
    Some(())
}

/// The value that a component was put in from, and its index there. `None` if it is only padding.
fn source(mut vector: Value<'_>, mut index: usize) -> Option<(Value<'_>, usize)> {
    for _ in 0..DEEPEST {
        let operands = Vec::from_iter(vector.operands());
        match (vector.opcode(), &operands[..]) {
            (Some(Opcode::LLVMInsertElement), &[rest, component, at]) => match at.integer() {
                Some(at) if at as usize == index => return Some((component, 0)),
                Some(_) => vector = rest,
                None => break,
            },
            (Some(Opcode::LLVMShuffleVector), &[first, _]) => {
                let (pick, count) = (vector.mask().nth(index)??, count(first));
                (vector, index) = (operands[pick / count], pick % count);
            }
            _ => break,
        }
    }
    Some((vector, index))
}

/// Of components. Anything but a vector has one.
pub fn count(value: Value) -> usize {
    value.kind().vector().map_or(1, |(_, count)| count as usize)
}

/// A bit for each component of this instruction's result that is used.
pub fn demanded(vector: Value) -> u64 {
    demanded_within(vector, &mut { 4 * DEEPEST })
}

fn demanded_within(vector: Value, steps: &mut usize) -> u64 {
    let bit = |index: i64| 1u64.checked_shl(index as u32).unwrap_or(0);
    let mut bits = 0;
    for user in vector.users() {
        *steps = steps.saturating_sub(1);
        let index = user.operands().last().and_then(Value::integer);
        bits |= match (user.opcode(), index) {
            _ if *steps == 0 || count(vector).max(count(user)) > 64 => u64::MAX,
            (Some(Opcode::LLVMExtractElement), Some(index)) => bit(index),
            (Some(Opcode::LLVMInsertElement), Some(index)) => {
                demanded_within(user, steps) & !bit(index)
            }
            (Some(Opcode::LLVMInsertElement), None) if !user.is_used() => 0,
            (Some(Opcode::LLVMShuffleVector), _) => {
                let (wanted, halves) = (
                    demanded_within(user, steps),
                    Vec::from_iter(user.operands()),
                );
                let picks = (0..)
                    .zip(user.mask())
                    .filter(|&(n, _)| wanted & bit(n) != 0);
                let picks = picks.filter_map(|(_, pick)| pick);
                let ours = picks.filter(|pick| halves[pick / count(vector)] == vector);
                ours.fold(0, |bits, pick| bits | bit((pick % count(vector)) as i64))
            }
            _ => u64::MAX,
        };
    }
    bits
}
