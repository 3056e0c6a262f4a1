//! Gives each private variable a first value that stands for "unset", and that is still known as
//! such once the variable is in registers.

use ursa_llvm::{Module, Type, Value};

use crate::bases::base_of;

/// Of the functions whose result is such a value. Each takes the variable's size, and whether all of
/// its bytes are meant to hold something.
pub const MARKER_PREFIX: &str = "ursa.unset.";
/// Each work-item would spend too long on marking a larger variable.
const LARGEST: u64 = 16 << 10;
/// A variable of up to this size also starts as zeros, as it does with no check.
const LARGEST_CLEARED: i64 = 32;

pub fn is_marker(value: Value) -> bool {
    (value.callee()).is_some_and(|it| it.name().starts_with(MARKER_PREFIX))
}

/// The size of a marker's variable, and whether that has no padding.
pub fn described_by(marker: Value) -> (usize, bool) {
    let mut numbers = marker.arguments().map(|it| it.integer().unwrap_or(0));
    let bytes = numbers.next().unwrap_or(0);
    (bytes as usize, numbers.next() != Some(0))
}

pub fn mark_variables(module: &Module, function: Value) {
    for instruction in function.instructions().collect::<Vec<_>>() {
        let begins = |it: Value| it.name().starts_with("llvm.lifetime.start");
        let variable = match instruction.callee() {
            _ if instruction.is_alloca() => Some(instruction),
            Some(callee) if begins(callee) => instruction.arguments().last(),
            _ if instruction.is_automatic_initialisation() => {
                let written = module.memory_uses(instruction).pop();
                written.map(|used| base_of(used.address))
            }
            _ => None,
        };
        if let Some(variable) = variable.filter(|it| it.is_alloca()) {
            mark(module, variable, instruction);
        }
    }
}

fn mark<'m>(module: &'m Module, variable: Value<'m>, after: Value<'m>) -> Option<()> {
    let bytes = module.object_bytes(variable).filter(|&it| it <= LARGEST)?;
    // LLVM's inliner takes only a run of `alloca`s at a time for part of the frame.
    let mut later = std::iter::successors(after.next_instruction(), |it| it.next_instruction());
    let (next, kind) = (later.find(|it| !it.is_alloca())?, variable.element_type());
    let (build, align) = (next.builder(), variable.alignment() as u32);
    let facts = [bytes, is_dense(module, kind).into()].map(|it| build.int(64, it));
    let marker = |kind: Type| next.call_before(&format!("{MARKER_PREFIX}{kind}"), kind, &facts);
    let is_aggregate = kind.member_count().is_some() && kind.vector().is_none();
    match is_aggregate || bytes != module.element_bytes(variable) {
        true => build.fill(variable, marker(build.integer_type(8)), bytes, align),
        false => build.store(marker(kind), variable, align),
    }
    Some(())
}

/// Whether it is a scalar or an array of them. An array of bytes may stand for any type.
pub fn is_dense(module: &Module, kind: Type) -> bool {
    let element = |it| module.layout().member(it, 0).map(|(_, element)| element);
    let mut levels = std::iter::successors(Some(kind), |&it| element(it));
    levels.all(|it| {
        !it.is_struct() && it.vector().is_none() && (it == kind || it.integer_bits() != Some(8))
    })
}

/// Turns the markers into zeros. Their calls are left, unused.
pub fn clear_markers(function: Value) {
    for marker in function.instructions().filter(|&it| is_marker(it)) {
        let build = marker.builder();
        for fill in marker.users().filter(|it| it.filler() == Some(marker)) {
            if fill.operands().nth(2).and_then(Value::integer) > Some(LARGEST_CLEARED) {
                fill.set_operand(2, build.int(64, 0));
            }
        }
        marker.replace_with_zero();
    }
}
