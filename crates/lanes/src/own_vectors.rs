//! Runs a kernel one item at a time, with its own vector types left as they are.
//!
//! A kernel that mostly moves `float8`s fills the registers already. Spreading it over lanes would
//! only add a transposition to every load and store.

use std::fmt::Write;

use crate::ir::{Function, Op};
use crate::{KERNEL, RUN, Variant, import};
use ursa_ir::Field;

/// The share of its loads and float arithmetic that such a kernel does on whole vectors.
const LEAST_SHARE: f32 = 0.75;

/// Whether the kernel, as it was read, works on vectors and needs nothing but its ids from us.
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
    // Known arguments are stores in the text, which only the reader drops.
    variant.scalars.is_empty()
        && wide > 0
        && wide as f32 >= LEAST_SHARE * all as f32
        && !function.placed().any(needs_us)
}

/// The kernel with the loop counters as parameters, and [`RUN`] as the two loops around a call of it.
pub fn wrap(module: &mut ursa_llvm::Module) -> String {
    let module = &module.to_string();
    let definition = import::split_module(module).map_or("", |(_, definition, _)| definition);
    let mut text = format!(
        "define internal void @{KERNEL}.one(ptr noalias %args, ptr %ursa.frame, ptr %ursa.local, \
         i64 %ursa.item, i64 %ursa.outer) alwaysinline {{\n"
    );
    for (number, line) in definition.lines().enumerate().skip(1) {
        let rewritten = primitive(line, number).or_else(|| unaligned(line));
        let _ = writeln!(text, "{}", rewritten.as_deref().unwrap_or(line));
    }
    let bounds = [
        load_field("%item.first", "%frame", Field::ItemFirst.index(), "%a"),
        load_field("%item.end", "%frame", Field::ItemEnd.index(), "%b"),
        load_field("%outer.first", "%frame", Field::OuterFirst.index(), "%c"),
        load_field("%outer.end", "%frame", Field::OuterEnd.index(), "%d"),
    ]
    .join("\n");
    text + &format!(
        "}}
define void @{RUN}(ptr noalias readonly %args, ptr noalias readonly %frame, ptr %local, ptr %state) nounwind {{
entry:
{bounds}
  br label %row
row:
  %outer = phi i64 [%outer.first, %entry], [%outer.next, %row.done]
  br label %one
one:
  %item = phi i64 [%item.first, %row], [%item.next, %one]
  call void @{KERNEL}.one(ptr %args, ptr %frame, ptr %local, i64 %item, i64 %outer)
  %item.next = add nuw i64 %item, 1
  %more.items = icmp ult i64 %item.next, %item.end
  br i1 %more.items, label %one, label %row.done
row.done:
  %outer.next = add nuw i64 %outer, 1
  %more.rows = icmp ult i64 %outer.next, %outer.end
  br i1 %more.rows, label %row, label %done
done:
  ret void
}}
"
    )
}

/// What replaces a line that calls one of the prelude's primitives.
fn primitive(line: &str, number: usize) -> Option<String> {
    let (result, call) = line.split_once(" = ")?;
    match call.split_once("@ursa.")?.1.split_once("()")?.0 {
        counter @ ("item" | "outer") => Some(format!("{result} = add i64 %ursa.{counter}, 0")),
        "local_base" => Some(format!(
            "{result} = getelementptr i8, ptr %ursa.local, i64 0"
        )),
        name => {
            let index = name.strip_prefix("frame.")?.parse().ok()?;
            Some(load_field(
                result,
                "%ursa.frame",
                index,
                &format!("%ursa.field.{number}"),
            ))
        }
    }
}

/// A vector load or store without its promise of alignment, which host arrays often break.
fn unaligned(line: &str) -> Option<String> {
    let is_vector_access = line.contains(" load <") || line.contains(" store <");
    let (access, _) = line.split_once(", align ").filter(|_| is_vector_access)?;
    Some(format!("{access}, align 1"))
}

fn load_field(result: &str, frame: &str, index: usize, address: &str) -> String {
    format!(
        "  {address} = getelementptr i64, ptr {frame}, i64 {index}\n  {result} = load i64, ptr {address}"
    )
}
