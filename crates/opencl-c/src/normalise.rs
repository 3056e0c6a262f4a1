//! Rewrites spir64 IR as scalar IR: one address space, C's calling convention, plain types for
//! OpenCL's opaque ones, one result for what LLVM leaves undefined, and an entry for each kernel. Local variables stay
//! globals here, since each kernel lays out its own.

use ursa_builtins::lower::division::{DIVISOR_PREFIX, QUOTIENT_PREFIX};
use ursa_ir::Writer;
use ursa_ir::intrinsics::Intrinsic;
use ursa_llvm::{Module, Target, Value};

use crate::kernel::{self, SAMPLER_TYPE};
use crate::pieces::Pieces;
use crate::{assembly, printf, types, variables};

/// Edits `module`, and cuts up its text. What is gathered from that must still be [`respelt`].
pub fn normalise(module: &Module, position: usize, target: &Target) -> Pieces {
    variables::import_stored(module, position);
    (module.functions().chain(module.variables())).for_each(Value::leave_comdat);
    for instruction in module.functions().flat_map(Value::instructions) {
        guard_division(instruction);
        instruction.guard_component();
        instruction.define_for_all_operands();
        if let Some(name) = conversion(instruction) {
            instruction.replace_with_call(&name, &Vec::from_iter(instruction.operands().take(1)));
        }
        // LLVM folds this call as if fused, which the CPU must then match.
        let may_fuse = instruction
            .callee()
            .is_some_and(|f| f.name().starts_with("llvm.fmuladd."));
        if may_fuse && (!target.has_fma() || instruction.kind().scalar().float_bits() == Some(16)) {
            instruction.unfuse();
        }
    }
    let ir = Writer::default();
    ir.declare_intrinsic(Intrinsic::LocalBase);
    printf::redirect_calls(module, &ir);
    assembly::replace_calls(module, &ir);
    let kernels = module
        .functions()
        .filter(|f| f.is_spir_kernel() && !f.is_declaration());
    for (index, kernel) in kernels.enumerate() {
        kernel::define_entry(&ir, module, kernel, index);
    }
    let mut pieces = Pieces::default();
    pieces.add(&module.to_string(), is_dropped);
    pieces.add(&ir.finish(), is_dropped);
    pieces
}

/// The rest of the work, which is left until a root needs the text.
pub fn respelt(text: &str) -> String {
    text.lines().map(|line| rewrite(line) + "\n").collect()
}

/// Puts the built-in guard around a division that might trap. Any other instruction is left alone.
fn guard_division(division: Value) -> Option<()> {
    let ([signed, is_quotient], b) = (division.divides()?, division.operands().last()?);
    if b.integer().is_none_or(|divisor| divisor <= 0) {
        let suffix = types::plain(b.kind())?.with_sign(signed).signed_suffix();
        let safe = division.call_before(&format!("{DIVISOR_PREFIX}{suffix}"), b.kind(), &[b]);
        division.set_operand(1, safe);
        if signed && is_quotient {
            division.replace_with_call(&format!("{QUOTIENT_PREFIX}{suffix}"), &[division, b]);
        }
    }
    Some(())
}

/// The built-in function for a cast of floats to integers.
fn conversion(cast: Value) -> Option<String> {
    let signed = cast.truncates_float()?;
    let from = types::plain(cast.operands().next()?.kind())?;
    let to = types::plain(cast.kind())?.with_sign(signed);
    Some(ursa_builtins::conversion_name("", to, from)).filter(|name| ursa_builtins::defines(name))
}

/// The parser declares LLVM's intrinsics itself, under the names that their new types need. Its
/// special variables only list what a native linker should keep.
fn is_dropped(line: &str) -> bool {
    let declares = |prefix: &str| {
        line.split_once('@')
            .is_some_and(|(_, name)| name.starts_with(prefix))
    };
    line.starts_with("@llvm.")
        || line.starts_with("declare ")
            && ["llvm.", printf::PREFIX, assembly::PREFIX]
                .into_iter()
                .any(declares)
}

/// Words that go, or stand for others, wherever they are not part of a name or a string.
const REPLACEMENTS: &[(&str, &str)] = &[
    ("addrspacecast", "bitcast"),
    // With these three, code would expect a variable to lie within its own image.
    ("dso_local", ""),
    ("hidden", ""),
    ("protected", ""),
    ("spir_func", ""),
    ("spir_kernel", ""),
    ("optnone", ""),
    // Clang says so of every function, even of one that does recurse.
    ("norecurse", ""),
    // What clang makes of `1 / 0`, for one.
    ("poison", "zeroinitializer"),
    ("undef", "zeroinitializer"),
];

fn rewrite(mut line: &str) -> String {
    // Poison there only pads a vector, and nothing else in it changes.
    if line.contains(" = shufflevector <") && !line.contains('(') {
        return line.to_owned();
    }
    let mut out = String::with_capacity(line.len());
    while !line.is_empty() {
        let (length, text) = next_token(line);
        out += text;
        line = &line[length..];
    }
    // A redirected call of printf is no longer variadic.
    out.replace(
        &format!("(ptr , ...) @{}", printf::PREFIX),
        &format!("@{}", printf::PREFIX),
    )
}

/// The length of the token that `line` starts with, and what takes its place.
fn next_token(line: &str) -> (usize, &str) {
    let through = |start: usize, end: char| {
        line[start..]
            .find(end)
            .map_or(line.len(), |at| start + at + 1)
    };
    let in_word = |c: char| c.is_ascii_alphanumeric() || "%@!$._-".contains(c);
    let word = &line[..line.find(|c| !in_word(c)).unwrap_or(line.len())];
    let kept = |length: usize| (length, &line[..length]);
    match (word, line[word.len()..].chars().next()) {
        // A quote inside a string is written as an escape.
        ("", Some('"')) => kept(through(1, '"')),
        ("", Some(other)) => kept(other.len_utf8()),
        ("addrspace", Some('(')) => (through(0, ')'), ""),
        ("target", Some('(')) if line.starts_with(SAMPLER_TYPE) => (SAMPLER_TYPE.len(), "i32"),
        ("target", Some('(')) => (through(0, ')'), "ptr"),
        // Programs do assign a struct to one that overlaps it.
        _ if word.starts_with("@llvm.memcpy.") => (word.len(), "@llvm.memmove"),
        // A label.
        (_, Some(':')) => kept(word.len()),
        _ => {
            let replacement = REPLACEMENTS.iter().find(|(old, _)| *old == word);
            (word.len(), replacement.map_or(word, |(_, new)| new))
        }
    }
}
