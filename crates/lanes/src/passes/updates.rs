//! Joins a gather, an operation and a scatter to the same addresses, as in `counts[bin] += 1`, into
//! one update of local or private memory. That takes one instruction for each lane.
//!
//! No other thread sees such memory, so the emitter makes the update with a plain load and store.
//! The result differs only if two items share an address, which is a race.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::address::Sum;
use crate::analysis::roots::Roots;
use crate::analysis::shape::{Shape, Shapes};
use crate::ir::{Binary, FloatOp, Function, Op, Ordering, Rewrite, RmwOp, Value};

pub fn join(function: &mut Function, shapes: &Shapes) {
    let (roots, uses) = (Roots::new(function), function.use_counts());
    let mut updates = FxHashMap::default();
    for block in &function.blocks {
        // Those whose memory has not changed since.
        let mut loads = FxHashSet::default();
        for &value in &block.body {
            let inst = &function[value];
            let is_scattered = || {
                let address = inst.args[0];
                shapes[address] == Shape::Varying
                    && !matches!(function[address].op, Op::Tiled(_))
                    && roots.is_scratch(function, address)
            };
            match inst.op {
                Op::Load(access) if access.is_plain() && uses[value] == 1 && is_scattered() => {
                    loads.insert(value);
                }
                Op::Store(access) if access.is_plain() && inst.fields() == 1 => {
                    let reads_there = |old| loads.contains(&old) && coincide(function, old, value);
                    let found = update(function, inst.args[1], reads_there);
                    updates.extend(
                        found
                            .filter(|_| uses[inst.args[1]] == 1)
                            .map(|it| (value, it)),
                    );
                }
                _ => {}
            }
            if inst.op.has_effect() {
                loads.clear();
            }
        }
    }
    function.rewrite(|builder, store| {
        let Some(&(op, operand)) = updates.get(&store) else {
            return Rewrite::Keep;
        };
        let (args, ty) = (
            [builder.function[store].args[0], operand],
            builder.ty(operand),
        );
        builder.push(Op::AtomicRmw(op, Ordering::Relaxed), ty, &args);
        Rewrite::Remove
    });
}

/// The operation and the other operand, if `new` is made from a value that `is_old` accepts.
fn update(
    function: &Function,
    new: Value,
    is_old: impl Fn(Value) -> bool,
) -> Option<(RmwOp, Value)> {
    let op = match function[new].op {
        Op::Binary(Binary::Add, _) => RmwOp::Add,
        Op::Binary(Binary::Or, _) => RmwOp::Or,
        Op::Binary(Binary::Xor, _) => RmwOp::Xor,
        Op::Float(FloatOp::Add, _) => RmwOp::FAdd,
        _ => return None,
    };
    let [left, right] = function[new].args[..] else {
        return None;
    };
    let mut orders = [(left, right), (right, left)].into_iter();
    orders.find_map(|(old, operand)| is_old(old).then_some((op, operand)))
}

fn coincide(function: &Function, load: Value, store: Value) -> bool {
    let [a, b] = [load, store].map(|it| Sum::of(function, function[it].args[0], &|_| true));
    a.is_beside(&b) && a.constant == b.constant
}
