//! Runs a kernel as it is written, with its own vector types left as they are.
//!
//! A kernel that mostly moves `float8`s fills the registers already. Spreading it over lanes would
//! only add a transposition to every load and store. This is also the quickest code to make, and
//! takes any control flow.

use std::fmt::Write;

use crate::interleaved::{self, Chain, MOST_INTERLEAVED, TOGETHER};
use crate::ir::{Function, Inst, Op, Source};
use crate::prelude::{needs_kernel, primitive};
use crate::{Form, INSIDE, KERNEL, REDIRECT, RUN, Variant};
use ursa_ir::Field;
use ursa_llvm::{Module, Value};

/// The share of its work that such a kernel does on whole vectors.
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
    (variant.strategy).is_none_or(|it| it.form == Form::OwnVectors)
        && !names.iter().any(needs_us)
        && !may_be_warp
        && private_bytes.fold(0, u64::saturating_add) <= MOST_PRIVATE_BYTES
}

/// What there is to gain from running a kernel as it is written.
#[derive(Clone, Copy)]
pub struct AsWritten {
    /// Whether it mostly works on vectors.
    pub has_vectors: bool,
    pub chain: Option<Chain>,
}

impl AsWritten {
    /// If the kernel, as it was imported from `module`, needs nothing but its ids from us.
    pub fn of(module: &Module, function: &Function, variant: &Variant) -> Option<AsWritten> {
        let mut private_bytes = 0u64;
        for value in function.placed() {
            match function[value].op {
                Op::Alloca { bytes, .. } => private_bytes = private_bytes.saturating_add(bytes),
                Op::AddressSpace | Op::Barrier | Op::Group(_) | Op::Inside(_) => return None,
                Op::SubGroup(_) | Op::SubGroupBarrier | Op::Ballot => return None,
                _ => {}
            }
        }
        let is_mostly_wide = |is_work: &dyn Fn(&Inst) -> bool| {
            let work = || function.placed().filter(|&it| is_work(&function[it]));
            let wide = (work().filter(|it| function.from_wide_vectors.contains(it))).count();
            wide > 0 && wide as f32 >= LEAST_SHARE * work().count() as f32
        };
        let loads_or_rounds = |inst: &Inst| match inst.op {
            Op::Load(_) => true,
            Op::Phi(_) => false,
            _ => inst.ty.is_float(),
        };
        // Addresses take integer arithmetic too, so that counts only where it is the work.
        let computes = |inst: &Inst| {
            loads_or_rounds(inst) || matches!(inst.op, Op::Binary(..) | Op::Intrinsic(_))
        };
        (private_bytes <= MOST_PRIVATE_BYTES / u64::from(MOST_INTERLEAVED)).then(|| AsWritten {
            has_vectors: is_mostly_wide(&loads_or_rounds) || is_mostly_wide(&computes),
            chain: interleaved::find_chain(module, variant),
        })
    }
}

/// Gives the kernel its ids as parameters, and writes [`RUN`] as the two loops around calls of it.
/// The inner loop runs `items` [together](crate::interleaved) for as long as so many are left.
pub fn wrap(module: &mut Module, variant: &Variant, items: u32) -> String {
    const RESUMPTION: [&str; 2] = ["ursa.fork", "ursa.record"];
    // They only told LLVM which arguments are known.
    module.erase_stores_to_first_parameter(KERNEL);
    let names = module.undefined_functions().into_iter();
    let (mut names, sources): (Vec<_>, Vec<_>) = names
        .filter_map(|name| primitive(&name).map(|source| (name, source)))
        .unzip();
    if items > 1 {
        let [fork, record] = RESUMPTION;
        // The linker drops a declaration that nothing uses.
        let getters = format!(
            "define i32 @{fork}() {{ unreachable }}\ndefine ptr @{record}() {{ unreachable }}"
        );
        module.append(&getters).expect("they are valid");
        names.extend(RESUMPTION.map(String::from));
    }
    module.turn_calls_into_parameters(KERNEL, &names);
    RESUMPTION.iter().for_each(|name| module.discard(name));
    let kernel = module.function(KERNEL).expect("it was imported");
    kernel.make_internal();
    // Host arrays often break the promise of a vector's alignment.
    kernel.instructions().for_each(Value::forget_alignment);
    match items {
        1 => kernel.force_inlining(),
        _ => interleaved::define(module, &sources, variant, items),
    }
    loops(&sources, variant, items)
}

fn loops(sources: &[Source], variant: &Variant, items: u32) -> String {
    let mut start = String::new();
    for source in sources {
        if let Source::Frame(field) = source {
            load(&mut start, &format!("%field.{}", field.index()), *field);
        }
    }
    let mut bounds = [
        [Field::ItemFirst, Field::ItemEnd],
        [Field::OuterFirst, Field::OuterEnd],
    ];
    let mut inner = Source::Item;
    if interleaved::is_own(Source::Outer, variant) {
        bounds.reverse();
        inner = Source::Outer;
    }
    let names = ["%first", "%end", "%first.row", "%end.row"];
    for (name, field) in names.into_iter().zip(bounds.concat()) {
        load(&mut start, name, field);
    }
    let arguments = |counter: &str, items: u32| {
        let copies = sources.iter().flat_map(|&source| {
            let is_own = interleaved::is_own(source, variant);
            (0..if is_own { items } else { 1 }).map(move |copy| (source, copy))
        });
        String::from_iter(copies.map(|(source, copy)| match source {
            Source::Frame(field) => format!(", i64 %field.{}", field.index()),
            Source::Local if copy == 0 => ", ptr %local".into(),
            Source::Local => format!(", ptr %local.{copy}"),
            _ if source != inner => ", i64 %row".into(),
            _ if copy == 0 => format!(", i64 {counter}"),
            _ => format!(", i64 {counter}.{copy}"),
        }))
    };
    let (mut together, mut from, mut first, mut resumption) =
        ("br label %one".to_owned(), "%rows", "%first", "");
    if items > 1 {
        load(&mut start, "%all.local", Field::LocalBytes);
        let _ = writeln!(start, "  %own.local = udiv i64 %all.local, {items}");
        let mut ids = String::new();
        for copy in 1..items {
            let _ = writeln!(ids, "  %lead.{copy} = add nuw i64 %lead, {copy}");
            let _ = writeln!(
                start,
                "  %skipped.{copy} = mul i64 %own.local, {copy}
  %local.{copy} = getelementptr i8, ptr %local, i64 %skipped.{copy}"
            );
        }
        let arguments = arguments("%lead", items);
        together = format!(
            "br label %count
count:
  %lead = phi i64 [%first, %rows], [%lead.next, %several]
  %left = sub nuw i64 %end, %lead
  %enough = icmp uge i64 %left, {items}
  br i1 %enough, label %several, label %rest
several:
{ids}  call void @{TOGETHER}(ptr %args{arguments})
  %lead.next = add nuw i64 %lead, {items}
  br label %count
rest:
  %none = icmp eq i64 %left, 0
  br i1 %none, label %row.done, label %one"
        );
        (from, first, resumption) = ("%rest", "%lead", ", i32 0, ptr null");
    }
    let arguments = arguments("%item", 1);
    format!(
        "define void @{RUN}(ptr noalias readonly %args, ptr noalias readonly %frame, ptr %local, ptr %state) nounwind {{
entry:
{start}  br label %rows
rows:
  %row = phi i64 [%first.row, %entry], [%row.next, %row.done]
  {together}
one:
  %item = phi i64 [{first}, {from}], [%item.next, %one]
  call void @{KERNEL}(ptr %args{arguments}{resumption})
  %item.next = add nuw i64 %item, 1
  %more.items = icmp ult i64 %item.next, %end
  br i1 %more.items, label %one, label %row.done
row.done:
  %row.next = add nuw i64 %row, 1
  %more.rows = icmp ult i64 %row.next, %end.row
  br i1 %more.rows, label %rows, label %done
done:
  ret void
}}
"
    )
}

fn load(text: &mut String, name: &str, field: Field) {
    let index = field.index();
    let _ = writeln!(
        text,
        "  {name}.at = getelementptr i64, ptr %frame, i64 {index}\n  {name} = load i64, ptr {name}.at"
    );
}
