//! The work that a function makes for the optimiser and the vectoriser, in plain instructions. A
//! few words of a module can stand for a great deal of it.

use ursa_ir::graph::order::side_entries;
use ursa_llvm::{Block, Module, Value};

/// No vector is larger. An array or struct that is moved as a value is split into its elements.
const LARGEST_PLAIN_BYTES: u64 = 512;
const WEIGHT_OF_A_BYTE: u64 = 4;
/// Fewer blocks cannot be tangled enough to matter.
const FEW_BLOCKS: usize = 24;

pub fn of(module: &Module, function: Value) -> u64 {
    let instructions = function.instructions().map(|each| moving(module, each));
    instructions.fold(untangling(function), u64::saturating_add)
}

fn moving(module: &Module, instruction: Value) -> u64 {
    let loaded = instruction.loaded_from().map(|_| instruction);
    let moved = loaded.or_else(|| instruction.stored_value());
    match moved.map_or(0, |value| module.layout().size(value.kind())) {
        ..=LARGEST_PLAIN_BYTES => 1,
        bytes => bytes.saturating_mul(WEIGHT_OF_A_BYTE),
    }
}

/// Making loops reducible gives each side entry a block, with a phi for each of the others.
fn untangling(function: Value) -> u64 {
    let is_large = function.blocks().nth(FEW_BLOCKS).is_some();
    let entry = function.blocks().next().filter(|_| is_large);
    entry.map_or(0, |entry| {
        side_entries(entry, &Block::successors).saturating_pow(2)
    })
}
