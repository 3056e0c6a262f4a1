//! The variables of a module from clang: those that need storage, and those in local memory.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::{Deserialize, Serialize};
use ursa_ir::{Relocation, Variable};

use crate::kernel::LOCAL_SPACE;
use ursa_ir::graph::closure;
use ursa_ir::intrinsics::Intrinsic;
use ursa_ir::{Error, Result, limits};
use ursa_llvm::{Constant, Layout, Module, Opcode, Value, Visibility};

/// The places of local variables in a group's memory, by name.
#[derive(Default, Serialize, Deserialize)]
pub struct Locals {
    pub offsets: HashMap<String, u64>,
    pub bytes: u64,
    /// How far the first may have to move up, for one that is aligned beyond the memory itself.
    slack: u64,
}

impl Locals {
    /// Gives the function from whose result the places count, after `offset` bytes of others, and
    /// `text` with that function.
    pub fn with_base(&self, text: String, offset: u64) -> (String, String) {
        const ALIGNED: &str = "ursa.aligned_local_base";
        let base = Intrinsic::LocalBase.to_string();
        if self.slack == 0 {
            return (text, base);
        }
        let (back, slack) = (offset.wrapping_neg() as i64, self.slack);
        let aligned = format!(
            "define internal ptr @{ALIGNED}() nounwind alwaysinline {{
  %base = call ptr @{base}()
  %address = ptrtoint ptr %base to i64
  %distance = sub i64 {back}, %address
  %padding = and i64 %distance, {slack}
  %aligned = getelementptr i8, ptr %base, i64 %padding
  ret ptr %aligned
}}
"
        );
        (text + &aligned, ALIGNED.into())
    }
}

/// The part of a module's graph of references that leads to local variables.
pub struct LocalUses<'m> {
    layout: Layout<'m>,
    positions: HashMap<Value<'m>, usize>,
    references: HashMap<Value<'m>, HashSet<Value<'m>>>,
}

impl<'m> LocalUses<'m> {
    pub fn of(module: &'m Module) -> Self {
        let locals = || module.variables().filter(|&variable| is_local(variable));
        let mut references = HashMap::<_, HashSet<_>>::new();
        for used in closure(locals(), Value::referrers) {
            for referrer in used.referrers() {
                references.entry(referrer).or_default().insert(used);
            }
        }
        Self {
            layout: module.layout(),
            positions: locals().zip(0..).collect(),
            references,
        }
    }

    pub fn reached_from(&self, root: Value<'m>) -> Locals {
        let next =
            |value| Vec::from_iter(self.references.get(&value).into_iter().flatten().copied());
        let place = |value| Some((self.positions.get(&value)?, value));
        let reached: BTreeMap<_, _> = closure([root], next)
            .into_iter()
            .filter_map(place)
            .collect();
        let mut locals = Locals::default();
        for variable in reached.into_values() {
            let offset = locals.bytes.next_multiple_of(variable.alignment());
            locals.offsets.insert(variable.name(), offset);
            let size = self.layout.size(variable.content_kind());
            // Past the limit the launch is refused, so the exact figure may be lost.
            locals.bytes = (offset + size).min(1 << 62);
            let excess = variable
                .alignment()
                .saturating_sub(limits::ALIGNMENT as u64);
            locals.slack = locals.slack.max(excess);
        }
        locals.bytes += locals.slack;
        locals
    }
}

fn is_local(variable: Value) -> bool {
    variable.kind().address_space() == Some(LOCAL_SPACE)
}

/// Describes the [`stored`] variables.
pub fn describe(module: &Module, position: usize) -> Result<Vec<Variable>> {
    let describe = |variable| describe_one(variable, module.layout(), position);
    stored(module).into_iter().map(describe).collect()
}

/// Leaves the storage of the [`stored`] variables to the loader.
pub fn import_stored(module: &Module, position: usize) {
    for variable in stored(module) {
        let symbol = symbol(variable, position);
        variable.set_name(&symbol);
        match is_large(module, variable) {
            true => variable.give_way_to(&symbol),
            false => variable.make_imported(),
        }
    }
}

fn is_large(module: &Module, variable: Value) -> bool {
    module.layout().size(variable.content_kind()) > limits::FOLDED_BYTES
}

/// The variables that the program holds once: those that can change, those that other units can
/// name, all that these point to, and large tables of numbers. Other constants are copied into
/// each kernel.
fn stored(module: &Module) -> Vec<Value<'_>> {
    let defined = || {
        module
            .variables()
            .filter(|&v| !v.is_declaration() && !is_local(v) && !v.name().starts_with("llvm."))
    };
    let holds_numbers = |variable: Value| {
        let parts = closure(variable.references(), Value::references);
        !parts.iter().any(|part| part.kind().is_pointer())
    };
    let shared = |&v: &Value| {
        !v.is_constant_variable()
            || v.visibility() != Visibility::Private
            || is_large(module, v) && holds_numbers(v)
    };
    let stored = closure(defined().filter(shared), Value::references);
    defined()
        .filter(|variable| stored.contains(variable))
        .collect()
}

fn symbol(variable: Value, position: usize) -> String {
    match variable.visibility() {
        Visibility::Private => format!("ursa.unit{position}.{}", variable.name()),
        _ => variable.name(),
    }
}

fn is_address_of_function(value: Value) -> bool {
    let is_cast = value.opcode() == Some(Opcode::LLVMAddrSpaceCast);
    value.is_function() || is_cast && value.operands().any(Value::is_function)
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
            // Only a block holds one, and clang calls its function by name.
            None if is_address_of_function(value) => {}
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
