//! Tells a store that only moves bytes from one that gives a result.

use std::collections::{HashMap, HashSet};

use ursa_llvm::{Block, Module, Opcode, Value};

/// How many values are looked at in search of a computation.
const MOST_TRACED: usize = 64;

/// Whether the value is, on some path, more than bytes that were read or never set.
pub fn is_computed(value: Value) -> bool {
    use Opcode::*;
    let (mut pending, mut seen) = (vec![value], HashSet::new());
    while let Some(value) = pending.pop_if(|_| seen.len() < MOST_TRACED) {
        if value.is_constant() || !seen.insert(value) {
            continue;
        }
        let operands = Vec::from_iter(value.operands());
        match (value.opcode(), &operands[..]) {
            (None | Some(LLVMLoad), _) => {}
            _ if super::unset::is_marker(value) => {}
            (Some(LLVMPHI | LLVMSelect), _) => pending.extend(value.choices().unwrap_or_default()),
            (Some(LLVMInsertElement | LLVMShuffleVector), &[a, b, ..]) => pending.extend([a, b]),
            (Some(LLVMBitCast | LLVMTrunc | LLVMZExt | LLVMFreeze), &[from])
            | (Some(LLVMIntToPtr | LLVMPtrToInt), &[from])
            | (Some(LLVMExtractElement), &[from, _]) => pending.push(from),
            // How LLVM takes bytes out of a word, and spreads one byte over a word.
            (Some(LLVMLShr), &[from, by]) if by.is_constant() => pending.push(from),
            (Some(LLVMMul), &[from, _]) if from.operands().any(super::unset::is_marker) => {}
            _ => return true,
        }
    }
    false
}

/// The stores of a block that may each copy one field of a struct, or its padding.
pub fn field_stores<'m>(module: &'m Module, block: Block<'m>) -> HashSet<Value<'m>> {
    let mut by_root = HashMap::<_, Vec<_>>::new();
    for store in block
        .instructions()
        .filter(|it| it.stored_value().is_some())
    {
        if let Some(address) = store.operands().nth(1) {
            let (root, offset) = module.layout().split_address(address);
            by_root.entry(root).or_default().push((store, offset));
        }
    }
    let is_record = |root: Value| {
        root.opcode() == Some(Opcode::LLVMGetElementPtr) && root.element_type().is_struct()
    };
    by_root.retain(|&root, stores| is_record(root) || stores.iter().any(|it| it.1 != 0));
    by_root.into_values().flatten().map(|it| it.0).collect()
}
