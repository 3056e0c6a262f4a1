//! The integer arguments that are worth compiling into a kernel: strides, divisors and trip counts.

use super::cfg::Cfg;
use super::shape::Shapes;
use crate::ir::{Binary, Function, Op, Source, Type, Value};
use crate::variant::Scalar;

pub fn worth_specialising(function: &Function, cfg: &Cfg, shapes: &Shapes) -> Vec<Scalar> {
    let mut work = Vec::new();
    for node in cfg.nodes() {
        let is_exit = cfg.header[node].is_some_and(|header| cfg.leaves(node, header));
        let bound = cfg.condition(function, node).filter(|_| is_exit);
        work.extend(bound.filter(|&condition| shapes[condition].is_uniform()));
        for &value in &cfg.block(function, node).body {
            let inst = &function[value];
            let is_strided = |&arg: &Value| shapes[arg].stride().is_some_and(|it| it != 0);
            match inst.op {
                Op::Binary(binary, _) if binary.divides() => work.push(inst.args[1]),
                Op::Binary(Binary::Mul, _) if inst.args.iter().any(is_strided) => {
                    work.extend(inst.args.iter().filter(|&arg| !is_strided(arg)));
                }
                // The pitch of a tile: with it known, its rows need no registers.
                Op::Binary(Binary::Mul, _) if function.has_barriers() => work.extend(&inst.args),
                _ => {}
            }
        }
    }
    let mut seen = function.per_value(false);
    let mut scalars = Vec::new();
    while let Some(value) = work.pop() {
        let inst = &function[value];
        match (&inst.op, inst.ty) {
            _ if std::mem::replace(&mut seen[value], true) => {}
            (&Op::Source(Source::Argument(offset)), Type::Int(bits @ (8 | 16 | 32 | 64))) => {
                scalars.push(Scalar {
                    offset: offset as u32,
                    bytes: bits / 8,
                });
            }
            (Op::Phi(_), _) if shapes[value].is_uniform() => work.extend(&inst.args),
            (op, Type::Int(_)) if op.is_pure() && shapes[value].is_uniform() => {
                work.extend(&inst.args)
            }
            _ => {}
        }
    }
    scalars.sort();
    scalars
}
