//! The functions and constants that the build script compiled from `library/`.

use ursa_ir::{Type, Writer};

use crate::Value;

/// Names and definitions, sorted by name.
static DEFINITIONS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/library.rs"));

pub(crate) fn text(name: &str) -> Option<&'static str> {
    let index = DEFINITIONS
        .binary_search_by_key(&name, |(name, _)| name)
        .ok()?;
    Some(DEFINITIONS[index].1)
}

/// Calls the overload of `name` that has these types, if there is one.
pub(crate) fn call(f: &Writer, name: &str, result: Type, arguments: &[Value]) -> Option<Value> {
    let symbol = crate::standard_name(name, result, arguments);
    text(&symbol).map(|_| f.call(result, &symbol, arguments))
}
