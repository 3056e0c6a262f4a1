//! Keeps a load, a blend and a store from becoming a masked store.
//!
//! LLVM 22 makes one wherever it can. Without mask registers that is slower: AMD's CPUs take dozens
//! of steps for it, and a load that follows has to wait until it is done.

use ursa_llvm::{Module, Opcode, Value};

/// The last step before code is generated, as a volatile load is never shared or moved.
pub fn keep(module: &Module) {
    let instructions = module.functions().flat_map(Value::instructions);
    let stores = instructions.filter(|it| it.opcode() == Some(Opcode::LLVMStore));
    let blends = stores
        .filter_map(|store| store.operands().next())
        .filter(|it| it.opcode() == Some(Opcode::LLVMSelect) && it.kind().vector().is_some());
    let sides = blends.flat_map(|blend| blend.operands().skip(1));
    sides.for_each(Value::make_volatile_if_load);
}
