//! Gives dot products of bytes their definitions, once their widths are known.

use std::collections::BTreeSet;

use ursa_builtins::byte_dot::{self, Unit};
use ursa_ir::Result;
use ursa_ir::intrinsics::BYTE_DOT_PREFIX;
use ursa_llvm::{Module, Target};

/// Defines those that `module` declares, and those that `appended` will call.
pub fn define(module: &mut Module, appended: &str, unit: Unit) -> Result<()> {
    let declared = module.undefined_functions();
    let declared = declared.iter().filter(|it| it.starts_with(BYTE_DOT_PREFIX));
    let mut names = BTreeSet::from_iter(declared.map(String::as_str));
    if !names.is_empty() {
        names.extend(byte_dot::called_in(appended));
        module.link_ir(byte_dot::module(names.iter().copied(), unit))?;
        (names.iter().filter_map(|name| module.function(name))).for_each(|it| it.make_internal());
    }
    Ok(())
}

pub fn unit(target: &Target) -> Unit {
    match target.vector_bits() {
        512 if target.has("avx512vnni") => Unit::Vnni(512),
        256 if target.has("avxvnni") => Unit::Vnni(256),
        bits if target.has("sse2") => Unit::Pairs(bits),
        _ => Unit::Portable,
    }
}
