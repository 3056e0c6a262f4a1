//! Keeps recursion within a work-item's stack. Every cycle of calls passes a check, as does every
//! array that is sized at run time, and a work-item that fails one is never resumed.

use super::calls::CHECK;
use ursa_ir::Result;
use ursa_ir::graph::has_cycle;
use ursa_llvm::{Module, Operand, Value};

/// Comes after the optimiser, which so still turns recursion into loops where it can.
pub fn insert_checks(module: &mut Module) -> Result<()> {
    if places(module).is_empty() {
        return Ok(());
    }
    // The linker drops a declaration that nothing uses.
    module.link_ir(format!(
        "declare void @{CHECK}(i64, i64) nounwind\n@{CHECK}.use = constant ptr @{CHECK}"
    ))?;
    let check = module.function(CHECK).expect("it has just been linked in");
    for place in places(module) {
        let room = match place.operands().next().filter(|_| place.grows_stack()) {
            Some(count) => [count.into(), Operand::Number(module.element_bytes(place))],
            None => [Operand::Number(0); 2],
        };
        place.insert_call_with(check, &room);
    }
    Ok(())
}

/// The instructions that need a check before them.
fn places(module: &Module) -> Vec<Value<'_>> {
    let recurses = has_cycle(module.functions(), Value::callees);
    let may_recurse = |function: &Value| {
        function.instructions().any(Value::is_indirect_call)
            || recurses && function.callees().iter().any(|f| !f.is_declaration())
    };
    let entries = module.functions().filter(may_recurse);
    let starts = entries.filter_map(|function| function.instructions().next());
    let instructions = module.functions().flat_map(Value::instructions);
    starts
        .chain(instructions.filter(|each| each.grows_stack()))
        .collect()
}
