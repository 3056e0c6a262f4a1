//! Traces each address back to the pointer that it is an offset from.
//!
//! An access is judged against the object that its pointer was derived from, not the one that it
//! lands in. So everything is inlined first, and variables are put into registers. Nothing else is
//! optimised: LLVM would delete the very accesses that are wrong.

use std::collections::{HashMap, HashSet};

use ursa_ir::intrinsics::{Intrinsic, KERNEL};

use super::helpers::HELPER_PREFIX;
use super::sites::{Base, Origin, Sites};
use super::{components, unset};
use crate::bases::base_of;
use crate::config::Level;
use ursa_ir::Result;
use ursa_llvm::{MemoryUse, Module, Operand, Target, Value};

/// A kernel that would have more instructions keeps its calls.
const MOST_INLINED: u64 = 500_000;

pub fn helper<'m>(module: &'m Module, name: &str) -> Value<'m> {
    let function = module.function(&format!("{HELPER_PREFIX}{name}"));
    function.expect("the helpers are linked in")
}

/// The functions that are checked: all but the helpers, the maths library, and the rare paths of
/// other built-ins.
pub fn checked_functions(module: &Module) -> impl Iterator<Item = Value<'_>> {
    module.functions().filter(|&function| is_checked(function))
}

pub fn is_checked(function: Value) -> bool {
    let is_rare = function.has_flag("cold") && function.has_flag("memory");
    !(function.is_declaration()
        || is_rare
        || is_maths(function)
        || function.name().starts_with(HELPER_PREFIX))
}

/// A function of the built-in library whose result depends on its operands alone.
pub fn is_maths(function: Value) -> bool {
    function.has_flag("memory")
        && function.name().starts_with("ursa.ocl.")
        && !function.parameters().any(|it| it.kind().is_pointer())
}

/// Brings the module into the form in which bases show. Says whether it was inlined.
pub fn expose(
    module: &mut Module,
    level: Level,
    sites: &mut Sites,
    target: &Target,
) -> Result<bool> {
    mark_local_objects(module, sites);
    if level == Level::Full {
        checked_functions(module).for_each(|function| unset::mark_variables(module, function));
    }
    keep_maths_out(module, true);
    let is_inlined = inlined_size(module) <= MOST_INLINED;
    for function in checked_functions(module) {
        function.set_flag("optnone", false);
        if is_inlined && function.name() != KERNEL {
            function.force_inlining();
        }
    }
    module.run_passes(target, "function(mem2reg),always-inline,function(mem2reg)")?;
    checked_functions(module).for_each(|function| components::narrow_stores(module, function));
    pin_doubtful_variables(module);
    module.run_passes(target, "function(sroa<preserve-cfg>)")?;
    Ok(is_inlined)
}

/// Until the checks are in, a maths function is one step from its operands to its result.
pub fn keep_maths_out(module: &Module, stays_out: bool) {
    let is_inlined = |function: &Value| is_maths(*function) && !function.has_flag("noinline");
    for function in module.functions().filter(is_inlined) {
        function.set_flag("alwaysinline", !stays_out);
    }
}

pub fn calls(value: Value, name: &str) -> bool {
    value.callee().is_some_and(|callee| callee.name() == name)
}

/// Makes each local variable and argument a base of its own.
fn mark_local_objects(module: &Module, sites: &mut Sites) {
    let local_base = Intrinsic::LocalBase.to_string();
    let instructions = checked_functions(module).flat_map(Value::instructions);
    let objects = instructions.filter(|each| {
        each.offset_from()
            .is_some_and(|from| calls(from, &local_base))
    });
    for object in objects.collect::<Vec<_>>() {
        let base = object
            .operands()
            .last()
            .and_then(|offset| match offset.integer() {
                Some(offset) => Some(Base::LocalVariable(offset as usize)),
                None => argument_offset(module, offset).map(Base::LocalArgument),
            });
        if let Some(base) = base {
            let index = Operand::Number(sites.add_base(base) as u64);
            object.pass_through(helper(module, "local_object"), index);
        }
    }
}

/// Keeps whole the private variables that an access might miss. LLVM would drop that access.
fn pin_doubtful_variables(module: &Module) {
    let instructions = checked_functions(module).flat_map(Value::instructions);
    let uses = instructions.flat_map(|each| module.memory_uses(each));
    let doubtful = uses.filter(|used| !is_plainly_inside(module, used));
    let bases = doubtful.map(|used| base_of(used.address));
    let mut pinned = HashSet::new();
    for base in bases.filter(|base| base.is_alloca()).collect::<Vec<_>>() {
        if let Some(next) = base.next_instruction().filter(|_| pinned.insert(base)) {
            next.insert_call_with(helper(module, "pin"), &[Operand::Value(base)]);
        }
    }
}

/// Whether the access is at a constant place inside a variable, or in the argument block.
pub fn is_plainly_inside(module: &Module, used: &MemoryUse) -> bool {
    let (root, offset) = module.layout().split_address(used.address);
    let end = u64::try_from(offset).ok().zip(used.bytes);
    let end = end.and_then(|(offset, bytes)| offset.checked_add(bytes));
    let fits = end.is_some_and(|end| module.object_bytes(root) >= Some(end));
    fits && offset % i64::from(used.align) == 0 || Some(root) == arguments(module)
}

pub fn arguments(module: &Module) -> Option<Value<'_>> {
    module.function(KERNEL)?.parameters().next()
}

/// Where in the argument block `value` was read from.
fn argument_offset(module: &Module, value: Value) -> Option<usize> {
    let (root, offset) = module.layout().split_address(value.uncast().loaded_from()?);
    (Some(root) == arguments(module)).then_some(offset as usize)
}

pub fn origin_of(module: &Module, sites: &mut Sites, base: Value) -> Origin {
    if let Some(bytes) = module.object_bytes(base) {
        return match base.is_alloca() {
            true => Origin::Private(bytes as usize),
            false => Origin::Variable(bytes as usize),
        };
    }
    let index = match base.callee() == Some(helper(module, "local_object")) {
        true => (base.operands().nth(1).and_then(Value::integer)).map(|index| index as usize),
        false => argument_offset(module, base).map(|at| sites.add_base(Base::Argument(at))),
    };
    index.map_or(Origin::Unknown, Origin::Base)
}

fn inlined_size(module: &Module) -> u64 {
    fn size<'m>(function: Value<'m>, known: &mut HashMap<Value<'m>, u64>) -> u64 {
        if let Some(&size) = known.get(&function) {
            return size;
        }
        // A recursive call stays a call.
        known.insert(function, 0);
        let own = function.instructions().count() as u64;
        let total = function
            .callees()
            .into_iter()
            .fold(own, |sum, callee| sum.saturating_add(size(callee, known)));
        known.insert(function, total);
        total
    }
    module
        .function(KERNEL)
        .map_or(0, |kernel| size(kernel, &mut HashMap::new()))
}
