//! Assembles one root's call graph into a module of IR.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use ursa_builtins::lower::atomic::{Ordering, barrier};
use ursa_builtins::lower::work_item::local_linear_id;
use ursa_ir::graph::closure;
use ursa_ir::intrinsics::{Intrinsic, KERNEL, Scope};
use ursa_ir::limits::FOLDED_BYTES;
use ursa_ir::{Argument, ArgumentKind, KernelInfo, Quoted, Root, Type, Value, Variable, Writer};
use ursa_ir::{emit, list};

use super::Module;
use crate::binary::Id;
use crate::debug::{Marker, Records};
use crate::error::{Error, Result};
use crate::function::{self, Context};
use crate::index::{FunctionInfo, Storage};

pub(super) fn translate(module: &Module, root: Root, local_offset: u64) -> Result<String, Error> {
    let index = &module.index;
    let top = index.function(module.function_of(root))?;
    let reached = module.reachable([top.id]);
    let mut locals = module.local_layout(root, &reached);
    locals
        .offsets
        .values_mut()
        .for_each(|offset| *offset += local_offset);
    let contraction_off = matches!(root, Root::Kernel(number) if module.contraction_off[number]);
    let ir = Writer::default();
    let mut context = Context::new(index, &ir, locals, contraction_off);
    context.exiting = exiting(module, &reached);
    let records = module.debug_records.get_or_init(|| Records::find(index));
    context.marker = records.as_ref().map(|records| Marker::new(index, records));
    let mut addresses = BTreeSet::new();
    for &number in &reached {
        let uses = function::translate(&mut context, &index.functions[number]);
        addresses.extend(uses.map_err(Arc::unwrap_or_clone)?.addresses);
    }
    match root {
        Root::Kernel(number) => {
            write_kernel_entry(&mut context, &module.interface.kernels[number], top)?
        }
        Root::Function(_) => write_c_entry(&context, top)?,
    }
    for id in addresses {
        declare_address(module, &mut context, id)?;
    }
    let (mut text, mut defined) = (String::new(), FxHashSet::default());
    for &id in &context.aggregates {
        index.types.define(id, &mut defined, &mut text)?;
    }
    text += &ir.take();
    Ok(match context.marker {
        Some(marker) => marker.finish(text, context.locals.offsets.into_iter()),
        None => text,
    })
}

/// The functions among those `reached` that lead to an exit.
fn exiting(module: &Module, reached: &BTreeSet<usize>) -> FxHashSet<Id> {
    let all = || (reached.iter()).map(|&n| (module.index.functions[n].id, &module.uses[n]));
    let mut callers: FxHashMap<Id, Vec<Id>> = FxHashMap::default();
    for (caller, uses) in all() {
        (uses.callees.iter()).for_each(|&callee| callers.entry(callee).or_default().push(caller));
    }
    let direct = all().filter(|(_, uses)| uses.exits).map(|(id, _)| id);
    FxHashSet::from_iter(closure(direct, |id| {
        callers.get(&id).cloned().unwrap_or_default()
    }))
}

fn declare_address(module: &Module, context: &mut Context, id: Id) -> Result<()> {
    let ir = context.ir;
    let Some(global) = module.index.globals.get(&id) else {
        // Declared as a function, since it may be called.
        let function = module.index.function(id)?;
        let signature = module.index.types.signature(function.type_id)?;
        let (result, parameters) = (signature.result, list(signature.parameters.iter()));
        let symbol = Quoted(&function.address);
        ir.declare(format_args!(
            "declare {result} @{symbol}({parameters}) convergent nounwind"
        ));
        return Ok(());
    };
    match &global.storage {
        Storage::Program { .. } => declare_variable(
            ir,
            &module.interface.variables[module.variable_numbers[&id]],
            (context.marker.as_mut()).map_or(String::new(), |marker| marker.attachment(id)),
        ),
        Storage::Imported(name) => {
            let (name, size) = (Quoted(name), global.size);
            ir.declare(format_args!("@{name} = external global [{size} x i8]"));
        }
        Storage::BuiltIn(_) | Storage::Local(_) => {}
    }
    Ok(())
}

fn declare_variable(ir: &Writer, variable: &Variable, attachment: String) {
    let Variable {
        symbol,
        size,
        align,
        initial,
        ..
    } = variable;
    let ty = format!("[{size} x i8]");
    let definition = if !variable.constant {
        format!("external global {ty}")
    } else if initial.is_empty() {
        format!("available_externally constant {ty} zeroinitializer")
    } else if initial.len() as u64 <= FOLDED_BYTES && variable.relocations.is_empty() {
        format!("available_externally constant {ty} c{}", Quoted(initial))
    } else {
        format!("external constant {ty}")
    };
    let symbol = Quoted(symbol);
    ir.declare(format_args!(
        "@{symbol} = {definition}, align {align}{attachment}"
    ));
}

/// Defines the function that unpacks the argument block and calls the kernel.
fn write_kernel_entry(
    context: &mut Context,
    kernel: &KernelInfo,
    top: &FunctionInfo,
) -> Result<()> {
    let Context { index, ir, .. } = *context;
    let types = &index.types.signature(top.type_id)?.parameters;
    kernel.define_entry(ir, KERNEL, |block| {
        let load = |(argument, &ty): (&Argument, &Type)| match argument.kind {
            // A callee makes its own copy of what it takes by value.
            ArgumentKind::Value if ty == Type::POINTER => argument.place(ir, block).0,
            ArgumentKind::Sampler => ir.cast(argument.load(ir, block, Type::UINT), Type::ULONG),
            _ => argument.load(ir, block, ty),
        };
        let values: Vec<_> = kernel.args.iter().zip(types).map(load).collect();
        initialise_locals(context);
        context.enter(Type::VOID, top.id, &values);
    });
    Ok(())
}

/// Has the group's first work-item set the local variables that have initialisers.
fn initialise_locals(context: &mut Context) {
    let globals = &context.index.globals;
    let initialised = |(id, &offset)| match &globals[id].storage {
        Storage::Local(initial) => Some((&globals[id], offset, initial.as_ref()?)),
        _ => None,
    };
    let locals: Vec<_> = context
        .locals
        .offsets
        .iter()
        .filter_map(initialised)
        .collect();
    if locals.is_empty() {
        return;
    }
    for (.., initial) in &locals {
        context.mention(initial.ty);
    }
    let ir = context.ir;
    let set = || {
        let base = ir.intrinsic(Intrinsic::LocalBase, &[]);
        for (global, offset, initial) in locals {
            let (place, align) = (ir.offset(base, Value::ulong(offset)), global.align);
            match initial.bits() {
                Some(0) => ir.clear(place, global.size),
                _ => {
                    _ = emit!(
                        ir,
                        Type::VOID,
                        "store {}, {place}, align {align}",
                        initial.operand()
                    )
                }
            }
        }
        Value::VOID
    };
    ir.branch(ir.compare_with("eq", local_linear_id(ir), 0), set, || {
        Value::VOID
    });
    barrier(ir, Scope::Group, Ordering::Relaxed, Value::FALSE);
}

/// Defines a function's outside symbol. Narrow arguments are not assumed to be extended, so that
/// callers need not know how.
fn write_c_entry(context: &Context, top: &FunctionInfo) -> Result<()> {
    let Context { index, ir, .. } = context;
    let signature = index.types.signature(top.type_id)?;
    let result = (signature.result).with_sign(index.annotations.of(top.id).sign_extended);
    let call = |arguments: &[Value]| context.enter(result, top.id, arguments);
    ir.define(
        "",
        Quoted(top.symbol()),
        &signature.parameters,
        "convergent nounwind",
        call,
    );
    Ok(())
}
