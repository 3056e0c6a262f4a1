//! Replaces each variadic call of `printf` with a call of a function made for its arguments.

use ursa_builtins::lower::printf;
use ursa_ir::Writer;
use ursa_llvm::{Module, Value};

use crate::types;

pub const NAME: &str = "printf";
/// Followed by a number, names the function of one call.
pub const PREFIX: &str = "ursa.printf.";

/// Redirects the calls, which keep their variadic type, and defines their new callees.
pub fn redirect_calls(module: &Module, ir: &Writer) {
    let Some(function) = module.function(NAME).filter(|it| it.is_declaration()) else {
        return;
    };
    let instructions = module.functions().flat_map(Value::instructions);
    let calls = instructions.filter(|call| call.callee() == Some(function));
    for (number, call) in calls.collect::<Vec<_>>().into_iter().enumerate() {
        let name = format!("{PREFIX}{number}");
        let mut types: Vec<_> = call
            .operands()
            .map(|it| types::any(ir, it.kind()))
            .collect();
        let _callee = types.pop();
        call.redirect_call(&name);
        ir.define("internal", name, &types, "nounwind", |given| {
            let (format, arguments) = given.split_first().unwrap_or((&ursa_ir::Value::NULL, &[]));
            printf::call(ir, *format, arguments, printf::buffer(ir, arguments))
        });
    }
}
