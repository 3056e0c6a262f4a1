//! Runs a kernel one item at a time, with its own vector types left as they are.
//!
//! A kernel that mostly moves `float8`s fills the registers already. Spreading it over lanes would
//! only add a transposition to every load and store. This is also the quickest code to make, and
//! takes any control flow.

use std::fmt::Write;

use crate::ir::{Function, Op, Source};
use crate::prelude::{needs_kernel, primitive};
use crate::{Form, INSIDE, KERNEL, REDIRECT, RUN, Variant};
use ursa_ir::Field;
use ursa_llvm::{Module, Value};

/// The share of its loads and float arithmetic that such a kernel does on whole vectors.
const LEAST_SHARE: f32 = 0.75;

/// Private variables are on the stack in this form.
const MOST_PRIVATE_BYTES: u64 = 256 << 10;

/// Whether a kernel that has not been imported is sure to need nothing but its ids from us. That it
/// never waits for another item is for the caller to know.
pub fn can_run_alone(module: &Module, variant: &Variant) -> bool {
    let used = module
        .functions()
        .filter(|it| it.is_declaration() && it.is_used());
    let names = Vec::from_iter(used.map(Value::name));
    let needs_us = |name: &String| {
        needs_kernel(name) && primitive(name).is_none() || [INSIDE, REDIRECT].contains(&&**name)
    };
    let instructions = || module.functions().flat_map(Value::instructions);
    let has_local = names
        .iter()
        .any(|name| primitive(name) == Some(Source::Local));
    let may_be_warp = has_local && instructions().any(Value::is_volatile);
    let private_bytes = instructions().filter(|it| it.is_alloca()).map(|variable| {
        let count = variable.operands().next().and_then(Value::integer);
        let size = module.layout().size(variable.element_type());
        size.saturating_mul(count.map_or(u64::MAX, i64::cast_unsigned))
    });
    variant.scalars.is_empty()
        && variant
            .strategy
            .is_none_or(|it| it.form == Form::OwnVectors)
        && !names.iter().any(needs_us)
        && !may_be_warp
        && private_bytes.fold(0, u64::saturating_add) <= MOST_PRIVATE_BYTES
}

/// Whether the kernel, as it was imported, works on vectors and needs nothing but its ids from us.
pub fn is_candidate(function: &Function, variant: &Variant) -> bool {
    let needs_us = |value| {
        matches!(
            function[value].op,
            Op::Alloca { .. }
                | Op::AddressSpace
                | Op::Barrier
                | Op::Group(_)
                | Op::SubGroup(_)
                | Op::SubGroupBarrier
                | Op::Ballot
                | Op::Inside(_)
        )
    };
    let work = function.placed().filter(|&value| {
        let inst = &function[value];
        matches!(inst.op, Op::Load(_)) || (inst.ty.is_float() && !matches!(inst.op, Op::Phi(_)))
    });
    let (all, wide) = work.fold((0, 0), |(all, wide), value| {
        (
            all + 1,
            wide + u32::from(function.from_wide_vectors.contains(&value)),
        )
    });
    // Known arguments are stores in the module, which only the importer drops.
    variant.scalars.is_empty()
        && wide > 0
        && wide as f32 >= LEAST_SHARE * all as f32
        && !function.placed().any(needs_us)
}

/// Gives the kernel its ids as parameters, and writes [`RUN`] as the two loops around a call of it.
pub fn wrap(module: &mut Module) -> String {
    let names = module.undefined_functions().into_iter();
    let (names, sources): (Vec<_>, Vec<_>) = names
        .filter_map(|name| primitive(&name).map(|source| (name, source)))
        .unzip();
    module.turn_calls_into_parameters(KERNEL, &names);
    let kernel = module.function(KERNEL).expect("it was imported");
    kernel.make_internal();
    kernel.force_inlining();
    // Host arrays often break the promise of a vector's alignment.
    kernel.instructions().for_each(Value::forget_alignment);
    let mut loads = String::new();
    let mut load = |field: Field| {
        let (name, index) = (format!("%field.{}", loads.lines().count()), field.index());
        let _ = writeln!(
            loads,
            "  {name}.at = getelementptr i64, ptr %frame, i64 {index}"
        );
        let _ = writeln!(loads, "  {name} = load i64, ptr {name}.at");
        name
    };
    let [first_item, item_end] = [Field::ItemFirst, Field::ItemEnd].map(&mut load);
    let [first_outer, outer_end] = [Field::OuterFirst, Field::OuterEnd].map(&mut load);
    let argument = |source| match source {
        Source::Item => ", i64 %item".to_owned(),
        Source::Outer => ", i64 %outer".to_owned(),
        Source::Frame(field) => format!(", i64 {}", load(field)),
        _ => ", ptr %local".to_owned(),
    };
    let arguments: String = sources.into_iter().map(argument).collect();
    format!(
        "define void @{RUN}(ptr noalias readonly %args, ptr noalias readonly %frame, ptr %local, ptr %state) nounwind {{
entry:
{loads}  br label %row
row:
  %outer = phi i64 [{first_outer}, %entry], [%outer.next, %row.done]
  br label %one
one:
  %item = phi i64 [{first_item}, %row], [%item.next, %one]
  call void @{KERNEL}(ptr %args{arguments})
  %item.next = add nuw i64 %item, 1
  %more.items = icmp ult i64 %item.next, {item_end}
  br i1 %more.items, label %one, label %row.done
row.done:
  %outer.next = add nuw i64 %outer, 1
  %more.rows = icmp ult i64 %outer.next, {outer_end}
  br i1 %more.rows, label %row, label %done
done:
  ret void
}}
"
    )
}
