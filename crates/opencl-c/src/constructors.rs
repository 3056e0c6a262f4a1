//! The functions that initialise C++'s program-scope objects.

use ursa_ir::Function;
use ursa_llvm::{Module, Value, Visibility};

/// Exports each under a name that says when it runs: by priority, then unit, then place.
pub fn expose(module: &Module, position: usize) {
    let list = module
        .variables()
        .filter(|it| it.name() == "llvm.global_ctors");
    let entries = list.flat_map(Value::operands).flat_map(Value::operands);
    for (place, entry) in entries.enumerate() {
        let mut fields = entry.operands();
        let priority = fields.next().and_then(Value::integer);
        let is_own = |it: &Value| it.is_function() && it.visibility() == Visibility::Private;
        if let (Some(priority), Some(function)) = (priority, fields.next().filter(is_own)) {
            let prefix = Function::CONSTRUCTOR_PREFIX;
            function.set_name(&format!("{prefix}{priority:05}.{position:09}.{place:09}"));
            function.make_external();
            // Clang makes it a kernel, for a host to launch.
            function.use_c_convention();
        }
    }
}

pub fn is_constructor(function: Value) -> bool {
    function.name().starts_with(Function::CONSTRUCTOR_PREFIX)
}
