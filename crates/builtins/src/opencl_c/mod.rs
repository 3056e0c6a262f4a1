//! The built-in functions of OpenCL C, by their spir64 names.
//!
//! Each module offers `emit`, which writes nothing and gives `None` for a name that is not its own.

mod atomic;
mod ballot;
mod collective;
mod copy;
mod mangling;
mod relational;
mod standard;
mod work_item;

use ursa_ir::intrinsics::{GLOBAL_SPACE, Intrinsic, LOCAL_SPACE, PRIVATE_SPACE};

use crate::emit::{Function, Value};
use crate::types::Type;
use mangling::Parameter;

/// One overload, with its parameters both as declared and as values.
#[derive(Clone, Copy)]
struct Call<'a> {
    name: &'a str,
    parameters: &'a [Parameter<'a>],
    arguments: &'a [Value],
}

pub(crate) fn define(symbol: &str) -> Option<String> {
    let (name, parameters) = match symbol {
        "__translate_sampler_initializer" => (symbol, vec![Type::INT.into()]),
        "__to_global" | "__to_local" | "__to_private" => (symbol, vec![Type::POINTER.into()]),
        _ => mangling::demangle(symbol)?,
    };
    let types: Vec<_> = parameters.iter().map(|parameter| parameter.ty).collect();
    Function::define(symbol, &types, |f, arguments| {
        let call = Call {
            name,
            parameters: &parameters,
            arguments,
        };
        let families = [
            opaque_types,
            work_item::emit,
            atomic::emit,
            ballot::emit,
            collective::emit,
            copy::emit,
            relational::emit,
            standard::emit,
        ];
        families.iter().find_map(|emit| emit(f, call))
    })
}

/// Sampler literals, and the questions that a generic pointer answers.
fn opaque_types(f: &Function, call: Call<'_>) -> Option<Value> {
    let &[value] = call.arguments else {
        return None;
    };
    let is_in = |space| {
        f.compare_with(
            "eq",
            f.executor(Intrinsic::AddressSpace, Type::UINT, &[value]),
            space,
        )
    };
    let only_in = |space| f.select(is_in(space), value, Value::NULL);
    Some(match call.name {
        "__translate_sampler_initializer" => value,
        "__to_global" => only_in(GLOBAL_SPACE),
        "__to_local" => only_in(LOCAL_SPACE),
        "__to_private" => only_in(PRIVATE_SPACE),
        // CLK_LOCAL_MEM_FENCE or CLK_GLOBAL_MEM_FENCE.
        "get_fence" => f.select(
            is_in(LOCAL_SPACE),
            f.int(Type::UINT, 1),
            f.int(Type::UINT, 2),
        ),
        _ => return None,
    })
}
