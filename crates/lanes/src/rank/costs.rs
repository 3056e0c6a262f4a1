//! What each kind of work costs on a CPU, in rough cycles.

use crate::Machine;
use crate::analysis::shape::Shape;
use crate::ir::{Op, Value};
use crate::passes::Lowered;

/// What a lone item waits for a load that it needs in order to find the next.
pub const CHASE: f32 = 15.0;
/// What each lane pays to read on in an array of its own. An item alone has the cache's help there,
/// and often that of vectors along its loop.
pub const WALK: f32 = 3.0;

/// The cost for one item alone, and for a whole chunk.
pub fn of(kernel: &Lowered, machine: &Machine, value: Value, is_masked: bool) -> (f32, f32) {
    let (inst, lanes) = (&kernel.function[value], kernel.width as f32);
    let (parts, fields) = (
        inst.ty.bits().div_ceil(32).max(1) as f32,
        inst.fields() as f32,
    );
    let moves = 2.0 * fields + if is_masked { 4.0 } else { 0.0 };
    let is_varying = kernel.shapes[value] == Shape::Varying;
    let address = || kernel.shapes[inst.args[0]];
    if let Some(windows) = windows(kernel, value) {
        return (0.5 * fields, windows as f32 * fields);
    }
    match &inst.op {
        _ if has_instruction(kernel, machine, value) => (0.5, 0.7 * lanes + moves),
        // Beyond eight lanes, moving them in and out of registers takes longer in step.
        Op::Load(_) | Op::LoadFields(..) | Op::Store(_) if is_irregular(kernel, value) => {
            (0.5 * fields, lanes + moves * (lanes / 8.0).max(1.0))
        }
        _ if fields > 1.0 => (0.5 * fields, 2.0 * fields),
        Op::Load(_) | Op::Store(_) => (0.5, 0.5 * parts),
        Op::AtomicRmw(..) if address().is_uniform() => (10.0, 20.0),
        Op::AtomicRmw(..) => (2.0, 2.0 * lanes),
        Op::Call(_) | Op::CompareExchange(..) => (2.0, 2.5 * lanes),
        Op::Inside(_) if address() == Shape::Varying => (1.0, 0.75 * lanes),
        Op::Inside(_) => (1.0, 2.0),
        Op::PtrAdd | Op::Indexed(_) | Op::Tiled(_) | Op::Pick(_) | Op::Extract(_) | Op::Freeze => {
            (0.0, 0.0)
        }
        op if op.is_slow() && is_varying => (5.0, 6.0 * parts),
        _ if inst.ty.is_float() => (0.5, 0.5 * parts),
        _ if is_varying => (0.3, 0.4 * parts),
        _ => (0.25, 0.25),
    }
}

/// How many vector instructions it takes.
pub fn size(kernel: &Lowered, value: Value) -> u32 {
    match kernel.shapes[value] {
        _ if is_irregular(kernel, value) => 3 * kernel.width,
        Shape::Varying => kernel.function[value].ty.bits().div_ceil(32).max(1),
        Shape::Linear(_) => 0,
    }
}

/// Whether it is an access whose lanes are not close together.
pub fn is_irregular(kernel: &Lowered, value: Value) -> bool {
    let inst = &kernel.function[value];
    let size = i64::from(kernel.function.accessed_type(value).bytes());
    let is_close = |stride| (-size..=4 * size).contains(&stride);
    inst.op.accesses_memory()
        && !kernel.shapes[inst.args[0]].stride().is_some_and(is_close)
        && windows(kernel, value).is_none()
}

/// How many pieces it is moved in, if it is an access to a tile whose lanes are close together.
fn windows(kernel: &Lowered, value: Value) -> Option<usize> {
    let (function, inst) = (&kernel.function, &kernel.function[value]);
    let address = inst.op.accesses_memory().then(|| inst.args[0])?;
    let Op::Tiled(tile) = &function[address].op else {
        return None;
    };
    let size = function.accessed_type(value).bytes();
    let register = (4 * kernel.width).clamp(size.max(16), 64);
    Some(tile.windows(size, inst.fields(), register)?.len())
}

/// Whether it is a gather or a scatter that one instruction makes.
pub fn has_instruction(kernel: &Lowered, machine: &Machine, value: Value) -> bool {
    let inst = &kernel.function[value];
    machine.gathers_quickly
        && matches!(inst.op, Op::Load(_) | Op::LoadFields(..) | Op::Store(_))
        && inst.fields() == 1
        && matches!(kernel.function.accessed_type(value).bytes(), 4 | 8)
        && is_irregular(kernel, value)
}
