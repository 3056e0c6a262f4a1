//! Text tests. Each kernel is the body of an LLVM function in which these are defined already: the
//! pointers `%a`, `%b` and `%local`, the `i64`s `%n` and `%id`, the `i32`s `%m` and `%i` (the id
//! again), and `%own`, the address of the item's own `i32` in `%a`.

mod checks;
mod control;
mod emitter;
mod passes;
mod reader;
mod shapes;
mod sparse;
mod verifier;
mod waiting;
mod width;

use crate::ir::{Function, Op, Value};
use crate::passes::Lowered;
use crate::plan::Plan;
use crate::{KERNEL, LocalSize, Loops, Machine, Tier, Variant, Vectorised};

const AVX2: Machine = Machine {
    vector_bits: 256,
    vector_registers: 16,
    has_mask_registers: false,
    has_masked_memory: true,
    masks_stores_quickly: true,
    has_avx2: true,
    gathers_quickly: false,
    has_streaming_stores: true,
};

const AVX_512: Machine = Machine {
    vector_bits: 512,
    vector_registers: 32,
    has_mask_registers: true,
    gathers_quickly: true,
    ..AVX2
};

const START: &str = "entry:
    %a = load ptr, ptr %args, align 8
    %args.b = getelementptr i8, ptr %args, i64 8
    %b = load ptr, ptr %args.b, align 8
    %args.n = getelementptr i8, ptr %args, i64 16
    %n = load i64, ptr %args.n, align 8
    %args.m = getelementptr i8, ptr %args, i64 24
    %m = load i32, ptr %args.m, align 8
    %local = call ptr @ursa.local_base()
    %id = call i64 @ursa.item()
    %i = trunc i64 %id to i32
    %own = getelementptr i32, ptr %a, i64 %id";

fn module(body: &str) -> String {
    let text = format!("define void @{KERNEL}(ptr %args) {{\n{START}\n{body}\nret void\n}}");
    text.lines().flat_map(|line| [line.trim(), "\n"]).collect()
}

/// Declares the symbols that `text` only uses.
fn parse(text: &str) -> ursa_llvm::Module {
    let names = text.split('@').skip(1);
    let names = names.filter_map(|rest| rest.split([' ', '(', ')', ',', '\n']).next());
    let is_defined = |name| text.contains(&format!("define void @{name}("));
    let declarations: std::collections::BTreeSet<_> = names
        .filter(|&name| !name.starts_with("llvm.") && !is_defined(name))
        .map(|name| format!("declare void @{name}()\n"))
        .collect();
    ursa_llvm::Module::parse(String::from_iter(declarations) + text).unwrap()
}

/// Groups of 64 items, at a width of our choice.
fn variant(width: Option<u32>) -> Variant {
    Variant {
        loops: Loops::Groups(LocalSize::Known([64, 1, 1])),
        is_small: true,
        tier: Tier::Hot,
        least_items: 0,
        scalars: Vec::new(),
        sub_group_size: 16,
        largest_group: 1024,
        width,
        verifies: true,
    }
}

fn unverified(body: &str) -> Function {
    crate::import::kernel(&parse(&module(body))).unwrap()
}

fn read(body: &str) -> Function {
    let function = unverified(body);
    function.assert_valid();
    function
}

fn prepared(body: &str) -> Function {
    let mut function = read(body);
    crate::passes::prepare(&mut function).unwrap();
    function.assert_valid();
    function
}

fn lowered(body: &str, width: u32) -> Lowered {
    let lowered = crate::passes::lower(prepared(body), width).unwrap();
    lowered.function.assert_valid();
    lowered
}

fn planned(body: &str) -> Plan {
    Plan::new(prepared(body), &variant(Some(8)), &AVX2).unwrap()
}

fn vectorised(body: &str, variant: &Variant) -> Vectorised {
    crate::vectorise(&mut parse(&module(body)), variant, &AVX2).unwrap()
}

/// The operands of the last store: its address, then its values.
fn last_store(function: &Function) -> &[Value] {
    let is_store = |&value: &Value| matches!(function[value].op, Op::Store(_));
    &function[function.placed().filter(is_store).last().unwrap()].args
}

/// Asserts that `text` holds each part so many times.
#[track_caller]
fn assert_counts(text: impl ToString, parts: &[(&str, usize)]) {
    let text = text.to_string();
    for &(part, count) in parts {
        assert_eq!(text.matches(part).count(), count, "{part:?} in\n{text}");
    }
}

/// `body`, run only by the items for which `test` gives true.
fn when(test: &str, body: &str) -> String {
    format!(
        "%test = {test}
        br i1 %test, label %then, label %after
        then:
        {body}
        br label %after
        after:"
    )
}

/// `body` in a loop whose counter `%k` runs up to `bound`.
fn repeated(bound: &str, body: &str) -> String {
    format!(
        "br label %loop
        loop:
        %k = phi i64 [ 0, %entry ], [ %next, %latch ]
        {body}
        br label %latch
        latch:
        %next = add i64 %k, 1
        %more = icmp ult i64 %next, {bound}
        br i1 %more, label %loop, label %exit
        exit:"
    )
}

const STORE: &str = "store i32 1, ptr %own, align 4";
const BARRIER: &str = "call void @ursa.barrier()";
