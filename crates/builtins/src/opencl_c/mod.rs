//! The built-in functions of OpenCL C, by their spir64 names.
//!
//! Each module offers `emit`, which writes nothing and gives `None` for a name that is not its own.

mod atomic;
mod collective;
mod integer;
mod mangling;
mod relational;
mod standard;
mod work_item;

use ursa_ir::{Type, Writer};

use crate::Value;
use mangling::Parameter;

/// One overload, with its parameters both as declared and as values.
#[derive(Clone, Copy)]
struct Call<'a> {
    name: &'a str,
    parameters: &'a [Parameter<'a>],
    arguments: &'a [Value],
}

pub(crate) fn define(f: &Writer, symbol: &str) -> Option<()> {
    let (name, parameters) = match symbol {
        "__translate_sampler_initializer" => {
            return crate::define_with(f, symbol, &[Type::INT], |bits| Some(bits[0]));
        }
        "__to_global" | "__to_local" | "__to_private" => (symbol, vec![Type::POINTER.into()]),
        _ => mangling::demangle(symbol)?,
    };
    let types: Vec<_> = parameters.iter().map(|parameter| parameter.ty).collect();
    crate::define_with(f, symbol, &types, |arguments| {
        let call = Call {
            name,
            parameters: &parameters,
            arguments,
        };
        let families = [
            work_item::emit,
            atomic::emit,
            collective::emit,
            integer::emit,
            relational::emit,
            standard::emit,
        ];
        families.iter().find_map(|emit| emit(f, call))
    })
}
