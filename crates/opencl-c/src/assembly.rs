//! Replaces each call of empty inline assembly with a call of a function made for its operands.

use ursa_builtins::lower::assembly::EmptyAssembly;
use ursa_ir::{Writer, emit};
use ursa_llvm::{Module, Value};

use crate::types;

/// Followed by a number, names the function of one call.
pub const PREFIX: &str = "ursa.assembly.";

/// What an instruction calls, if that is assembly with no instruction in it.
pub fn called_by(call: Value) -> Option<EmptyAssembly> {
    let [instructions, constraints] = call.inline_assembly()?;
    EmptyAssembly::parse(&instructions, &constraints)
}

pub fn replace_calls(module: &Module, ir: &Writer) {
    let instructions = module.functions().flat_map(Value::instructions);
    let calls = Vec::from_iter(instructions.filter_map(|call| Some((call, called_by(call)?))));
    for (number, (call, assembly)) in calls.into_iter().enumerate() {
        let name = format!("{PREFIX}{number}");
        let parameters = Vec::from_iter(call.arguments().map(|it| types::any(ir, it.kind())));
        let kinds = match assembly.outputs() {
            0 => Vec::new(),
            1 => vec![call.kind()],
            count => (0..count as i64)
                .filter_map(|n| Some(module.layout().member(call.kind(), n)?.1))
                .collect(),
        };
        let results = Vec::from_iter(kinds.into_iter().map(|kind| types::any(ir, kind)));
        ir.define("internal", &name, &parameters, "nounwind", |given| {
            let outputs = assembly.write(ir, given, &results).unwrap_or_default();
            match outputs[..] {
                _ if call.kind().is_void() => ursa_ir::Value::VOID,
                [only] => only,
                _ => {
                    let zero = ursa_ir::Value::zero(types::any(ir, call.kind()));
                    outputs.iter().enumerate().fold(zero, |whole, (n, part)| {
                        emit!(ir, whole.ty, "insertvalue {whole}, {part}, {n}")
                    })
                }
            }
        });
        call.call_instead(&name);
    }
}
