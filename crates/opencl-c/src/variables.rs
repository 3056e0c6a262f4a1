//! The variables of a module from clang: those that need storage, and those in local memory.

use std::collections::{HashMap, HashSet};

use ursa_ir::{Relocation, Variable};

use crate::kernel::LOCAL_SPACE;
use ursa_ir::graph::closure;
use ursa_ir::{Error, Result, limits};
use ursa_llvm::{Constant, Layout, Module, Value, Visibility};

/// The places of local variables in a group's memory, by name.
#[derive(Default)]
pub struct Locals {
    pub offsets: HashMap<String, u64>,
    pub bytes: u64,
}

impl Locals {
    pub fn reached_from(module: &Module, root: Value) -> Self {
        let mut locals = Self::default();
        if !module.variables().any(is_local) {
            return locals;
        }
        let reached = closure([root], Value::references);
        for variable in module
            .variables()
            .filter(|&v| reached.contains(&v) && is_local(v))
        {
            let offset = locals.bytes.next_multiple_of(variable.alignment());
            locals.offsets.insert(variable.name(), offset);
            let size = module.layout().size(variable.content_kind());
            // Past the limit the launch is refused, so the exact figure may be lost.
            locals.bytes = (offset + size).min(1 << 62);
        }
        locals
    }
}

fn is_local(variable: Value) -> bool {
    variable.kind().address_space() == Some(LOCAL_SPACE)
}

/// The variables that the program holds once: those that can change, those that other units can
/// name, and all that these point to. Other constants are copied into each kernel.
pub fn describe(module: &Module, position: usize) -> Result<Vec<(Value<'_>, Variable)>> {
    let is_misplaced = |&v: &Value| is_local(v) && v.alignment() > limits::ALIGNMENT as u64;
    if let Some(variable) = module.variables().find(is_misplaced) {
        return Err(Error::Compile(format!(
            "error: the local variable `{}` is aligned to over {} bytes",
            variable.name(),
            limits::ALIGNMENT
        )));
    }
    let defined = || {
        module
            .variables()
            .filter(|&v| !v.is_declaration() && !is_local(v) && !v.name().starts_with("llvm."))
    };
    let shared = |v: &Value| !v.is_constant_variable() || v.visibility() != Visibility::Private;
    let stored: HashSet<_> = closure(defined().filter(shared), Value::references);
    let describe = |variable| Ok((variable, describe_one(variable, module.layout(), position)?));
    defined()
        .filter(|variable| stored.contains(variable))
        .map(describe)
        .collect()
}

fn symbol(variable: Value, position: usize) -> String {
    match variable.visibility() {
        Visibility::Private => format!("ursa.unit{position}.{}", variable.name()),
        _ => variable.name(),
    }
}

fn describe_one<'m>(variable: Value<'m>, layout: Layout<'m>, position: usize) -> Result<Variable> {
    let name = variable.name();
    let mut described = Variable {
        symbol: symbol(variable, position),
        export: crate::export(variable),
        host_access_name: None,
        debug_name: Some(name.clone()),
        size: layout.size(variable.content_kind()),
        align: variable.alignment(),
        initial: Vec::new(),
        relocations: Vec::new(),
        constant: variable.is_constant_variable(),
    };
    // Linking refuses a larger one.
    let fits = described.size <= limits::GLOBAL_VARIABLE_BYTES;
    let mut pending: Vec<_> = variable
        .operands()
        .filter(|_| fits)
        .map(|value| (0, value))
        .collect();
    while let Some((offset, value)) = pending.pop() {
        match layout.constant(value) {
            Some(Constant::Zero) => {}
            Some(Constant::Bytes(bytes)) => {
                let place = offset as usize..offset as usize + bytes.len();
                described
                    .initial
                    .resize(described.initial.len().max(place.end), 0);
                described.initial[place].copy_from_slice(&bytes);
            }
            Some(Constant::Parts(parts)) => {
                pending.extend(parts.into_iter().map(|(at, part)| (offset + at, part)))
            }
            Some(Constant::Address(target, addend)) if !is_local(target) => {
                described.relocations.push(Relocation {
                    offset,
                    symbol: symbol(target, position),
                    addend,
                });
            }
            _ => {
                return Err(Error::Compile(format!(
                    "error: the initial value of `{name}` is not known when the program loads"
                )));
            }
        }
    }
    Ok(described)
}
