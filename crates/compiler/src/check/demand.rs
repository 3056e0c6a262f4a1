//! Where the value of a load is needed.
//!
//! An optimiser moves a load of a variable out of its condition, as that cannot trap. The program
//! did not ask for that read, so it counts only where and when its value is used.

use std::collections::HashSet;

use ursa_llvm::{Module, Opcode, Value};

use super::flow::{self, Flow};
use super::origins::is_checked;

/// How many instructions are followed from the load, and how many blocks back from a use.
const MOST_STEPS: usize = 32;
const MOST_PLACES: usize = 4;

pub struct Demand<'m> {
    pub before: Value<'m>,
    /// A boolean, and the value that it must have.
    pub condition: Option<(Value<'m>, bool)>,
}

/// `None` if the value is needed whenever the load runs, or nothing better is known.
pub fn of<'m>(module: &Module, flow: &Flow<'m>, load: Value<'m>) -> Option<Vec<Demand<'m>>> {
    let (mut pending, mut seen, mut demands) = (vec![load], HashSet::new(), Vec::new());
    while let Some(value) = pending.pop() {
        for user in value.users() {
            let operands = Vec::from_iter(user.operands());
            let when = |condition: Value<'m>, is: bool| Demand {
                before: user,
                condition: Some((condition, is)),
            };
            match (user.opcode()?, &operands[..]) {
                (Opcode::LLVMSelect, &[test, chosen, _])
                    if test != value && test.kind().vector().is_none() =>
                {
                    demands.push(when(test, chosen == value))
                }
                (Opcode::LLVMAnd | Opcode::LLVMOr, &[a, b])
                    if user.kind().integer_bits() == Some(1) =>
                {
                    let other = if a == value { b } else { a };
                    demands.push(when(other, user.opcode() == Some(Opcode::LLVMAnd)))
                }
                (Opcode::LLVMPHI, _) => {
                    let edges = user.incoming().filter(|&(_, each)| each == value);
                    demands.extend(edges.map(|(from, _)| {
                        let (before, targets) = (flow::terminator(from), from.successors());
                        let test = flow::condition(before).filter(|it| {
                            before.opcode() == Some(Opcode::LLVMBr)
                                && it.kind().integer_bits() == Some(1)
                        });
                        let condition = test.map(|it| (it, Some(targets[0]) == user.block()));
                        Demand { before, condition }
                    }))
                }
                _ if is_arithmetic(module, user) => {
                    pending.extend(seen.insert(user).then_some(user))
                }
                _ => demands.push(Demand {
                    before: user,
                    condition: None,
                }),
            }
        }
        if seen.len() > MOST_STEPS || demands.len() > MOST_PLACES {
            return None;
        }
    }
    let is_later = |demand: &Demand<'m>| {
        (demand.condition.is_some() || demand.before.block() != load.block())
            && is_in_step(module, flow, load, demand.before)
    };
    demands.iter().all(is_later).then_some(demands)
}

fn is_arithmetic(module: &Module, instruction: Value) -> bool {
    let is_call = instruction.opcode() == Some(Opcode::LLVMCall);
    !instruction.kind().is_void()
        && module.memory_uses(instruction).is_empty()
        && (!is_call || (instruction.callee()).is_some_and(|it| it.name().starts_with("llvm.")))
}

/// Whether nothing between the two could order the item with another.
fn is_in_step<'m>(module: &Module, flow: &Flow<'m>, load: Value<'m>, user: Value<'m>) -> bool {
    let orders = |each: Value| {
        flow::meeting(each).is_some()
            || each.callee().is_some_and(is_checked)
            || module.memory_uses(each).iter().any(|it| it.synchronises)
    };
    let (mut pending, mut seen) = (
        Vec::from_iter(user.block().zip(Some(Some(user)))),
        HashSet::new(),
    );
    while let Some((block, end)) = pending.pop() {
        let earlier = Vec::from_iter(block.instructions().take_while(|&it| Some(it) != end));
        let mut between = earlier.iter().rev().take_while(|&&it| it != load);
        if seen.len() > MOST_STEPS || between.any(|&it| orders(it)) {
            return false;
        }
        if !earlier.contains(&load) {
            let new = flow.predecessors(block).filter(|&from| seen.insert(from));
            pending.extend(new.map(|from| (from, None)));
        }
    }
    true
}
