//! Assembles one root's call graph into a module of IR.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use crate::binary::Id;
use crate::error::{Error, Result};
use crate::function::{self, Context, Uses, internal_name};
use crate::index::{FunctionInfo, Index, Storage};
use crate::interface::{Argument, ArgumentKind, Kernel};
use crate::ir::{Builder, Quoted, Ty, Value, emit, list};
use crate::module::Module;
use ursa_ir::intrinsics::{BLOCK_ALIGN, Intrinsic, KERNEL, Scope};
use ursa_ir::{Root, Variable};

/// A constant variable up to this size is copied into the IR, so that loads from it can fold.
const FOLDED_BYTES: usize = 1 << 14;

/// Where local variables lie in a work-group's memory.
#[derive(Clone, Default)]
pub(crate) struct LocalLayout {
    pub offsets: BTreeMap<Id, u64>,
    pub bytes: u64,
}

impl LocalLayout {
    /// Adds the local variables that these functions use.
    pub fn extended<'a>(mut self, index: &Index, uses: impl Iterator<Item = &'a Uses>) -> Self {
        for &id in uses.flat_map(|uses| &uses.addresses) {
            if let Some(global) = index.globals.get(&id)
                && matches!(global.storage, Storage::Local(_))
                && !self.offsets.contains_key(&id)
            {
                let offset = self.bytes.next_multiple_of(global.align);
                self.offsets.insert(id, offset);
                self.bytes = offset + global.size;
            }
        }
        self
    }
}

pub(crate) fn translate(module: &Module, root: Root, local_offset: u64) -> Result<String, Error> {
    let index = &module.index;
    let top = index.function(module.function_of(root))?;
    let reached = module.reachable([top.id]);
    let mut locals = module.local_layout(root, &reached);
    locals
        .offsets
        .values_mut()
        .for_each(|offset| *offset += local_offset);
    let contraction_off = matches!(root, Root::Kernel(number) if module.contraction_off[number]);
    let mut context = Context::new(index, Builder::writing(), locals, contraction_off);
    let mut addresses = BTreeSet::new();
    for &number in &reached {
        addresses.extend(function::translate(&mut context, &index.functions[number])?.addresses);
    }
    match root {
        Root::Kernel(number) => write_kernel_entry(&mut context, &module.kernels()[number], top)?,
        Root::Function(_) => write_c_entry(&mut context, top)?,
    }
    for id in addresses {
        declare_address(module, &mut context.ir, id)?;
    }
    let (mut text, mut defined) = (String::new(), FxHashSet::default());
    for &id in &context.aggregates {
        index.types.define(id, &mut defined, &mut text)?;
    }
    for declaration in &context.ir.declarations {
        text.extend([declaration, "\n"]);
    }
    Ok(text + &context.ir.text)
}

fn declare_address(module: &Module, ir: &mut Builder, id: Id) -> Result<()> {
    let Some(global) = module.index.globals.get(&id) else {
        // Declared as a function, since it may be called.
        let function = module.index.function(id)?;
        let signature = module.index.types.signature(function.type_id)?;
        let (result, parameters) = (signature.result, list(signature.parameters.iter()));
        let symbol = Quoted(function.address.as_bytes());
        ir.declare(format_args!(
            "declare {result} @{symbol}({parameters}) convergent nounwind"
        ));
        return Ok(());
    };
    match &global.storage {
        Storage::Program { .. } => {
            declare_variable(ir, &module.variables()[module.variable_numbers[&id]])
        }
        Storage::Imported(name) => {
            let (name, size) = (Quoted(name.as_bytes()), global.size);
            ir.declare(format_args!("@{name} = external global [{size} x i8]"));
        }
        Storage::BuiltIn(_) | Storage::Local(_) => {}
    }
    Ok(())
}

fn declare_variable(ir: &mut Builder, variable: &Variable) {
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
    } else if initial.len() <= FOLDED_BYTES && variable.relocations.is_empty() {
        format!("available_externally constant {ty} c{}", Quoted(initial))
    } else {
        format!("external constant {ty}")
    };
    let symbol = Quoted(symbol.as_bytes());
    ir.declare(format_args!("@{symbol} = {definition}, align {align}"));
}

/// Defines the function that unpacks the argument block and calls the kernel.
fn write_kernel_entry(context: &mut Context, kernel: &Kernel, top: &FunctionInfo) -> Result<()> {
    let index = context.index;
    let block = context.ir.register(Ty::PTR);
    let bytes = kernel.argument_bytes.max(1);
    context.ir.write(format_args!(
        "\ndefine void @{KERNEL}(ptr noalias readonly align {BLOCK_ALIGN} \
         dereferenceable({bytes}) {block:#}) convergent nounwind {{\nentry:\n"
    ));
    let types = &index.types.signature(top.type_id)?.parameters;
    let mut values = Vec::new();
    for ((argument, &ty), &id) in kernel.arguments.iter().zip(types).zip(&top.parameters) {
        let place = context.ir.offset(block, argument.offset);
        // A callee makes its own copy of what it takes by value.
        let in_place = index.annotations.of(id).by_value && ty == Ty::PTR;
        values.push(if in_place {
            place
        } else {
            load_argument(&mut context.ir, argument, ty, place)
        });
    }
    initialise_locals(context);
    context.ir.call(Ty::VOID, internal_name(top.id), &values);
    context.ir.write(format_args!("  ret void\n}}\n"));
    Ok(())
}

fn load_argument<'m>(ir: &mut Builder, argument: &Argument, ty: Ty, place: Value) -> Value<'m> {
    let align = 1u64 << (argument.offset | BLOCK_ALIGN).trailing_zeros();
    let mut load = |ty| emit!(ir, ty, "load {ty}, {place}, align {align}");
    match argument.kind {
        ArgumentKind::Local => {
            let offset = load(Ty::I64);
            let base = ir.intrinsic(Ty::PTR, Intrinsic::LocalBase, &[]);
            emit!(ir, ty, "getelementptr inbounds i8, {base}, {offset}")
        }
        ArgumentKind::Sampler => {
            let bits = load(Ty::I32);
            ir.cast("zext", bits, ty)
        }
        _ if ty == Ty::BOOL => {
            let byte = load(Ty::I8);
            ir.test("ne", byte, 0)
        }
        _ => load(ty),
    }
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
    let ir = &mut context.ir;
    let base = ir.intrinsic(Ty::PTR, Intrinsic::LocalBase, &[]);
    let item = ir.intrinsic(Ty::I64, Intrinsic::LocalLinearId, &[]);
    let first = ir.test("eq", item, 0);
    ir.write(format_args!("  br {first}, label %set, label %run\nset:\n"));
    for (global, offset, initial) in locals {
        let place = ir.offset(base, offset);
        match initial.bits() {
            Some(0) => ir.clear(place, global.size),
            _ => ir.store(initial.operand(), place, global.align),
        }
    }
    ir.write(format_args!("  br label %run\nrun:\n"));
    ir.intrinsic(Ty::VOID, Intrinsic::Barrier(Scope::Group), &[]);
}

/// Defines a function's outside symbol. A narrow result is extended as C expects; narrow arguments
/// are not assumed to be, so that callers need not know how.
fn write_c_entry(context: &mut Context, top: &FunctionInfo) -> Result<()> {
    let Context { index, ir, .. } = context;
    let signature = index.types.signature(top.type_id)?;
    let result = signature.result;
    let narrow = (result == Ty::BOOL || result.as_int() == result) && result.bits() < 32;
    let extension = match index.annotations.of(top.id).sign_extended {
        _ if !narrow || result.is_vector() => "",
        true => "signext ",
        false => "zeroext ",
    };
    let parameters: Vec<Value> = signature
        .parameters
        .iter()
        .map(|&ty| ir.register(ty))
        .collect();
    ir.write(format_args!(
        "\ndefine {extension}{result} @{}({}) convergent nounwind {{\nentry:\n",
        Quoted(top.symbol().as_bytes()),
        list(parameters.iter()),
    ));
    let value = ir.call(result, internal_name(top.id), &parameters);
    if result == Ty::VOID {
        ir.write(format_args!("  ret void\n}}\n"));
    } else {
        ir.write(format_args!("  ret {value}\n}}\n"));
    }
    Ok(())
}
