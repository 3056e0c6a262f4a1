//! Statements.

use super::{Access, Expr, Lock, Math, Primitive, Scalar, Type};
use serde::{Deserialize, Serialize};

pub type Block = Vec<Stmt>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Stmt {
    Assign {
        var: usize,
        value: Expr,
    },
    Store {
        pointer: Expr,
        value: Expr,
        align: u32,
    },
    /// Copies `count` pieces of `unit` bytes: as one struct value if `as_struct` and `count` is a constant.
    /// The ranges may overlap.
    Copy {
        to: Expr,
        from: Expr,
        count: Expr,
        unit: u32,
        as_struct: bool,
    },
    Atomic(Atomic),
    Locked(Box<Locked>),
    /// Stores `value` in the second `i32` of `record`, and then releases `value | 1` in the first.
    Publish {
        record: Expr,
        value: Expr,
    },
    /// Polls until an earlier group has published `record`, and gives the sum of its two words.
    Await {
        var: usize,
        record: Expr,
        poll: Access,
    },
    Primitive(Primitive),
    If {
        condition: Expr,
        then: Block,
        otherwise: Block,
    },
    Switch {
        selector: Expr,
        arms: Vec<Arm>,
        default: Block,
    },
    /// `for (; condition; step) body`.
    Loop {
        condition: Expr,
        body: Block,
        step: Block,
    },
    /// An irreducible loop: `if (skip) goto b; do { first; b: second } while (again)`.
    TwoEntryLoop {
        skip: Expr,
        first: Block,
        second: Block,
        again: Expr,
    },
    /// Labelled blocks, each of which falls into the next.
    Graph(Vec<Block>),
    /// Goes to a block of the `Graph` that is so many levels out, or to its end if it has no such
    /// block. Returns if there is no such graph.
    Goto {
        levels: usize,
        block: usize,
    },
    /// Leaves the `Loop` that is so many levels out, or returns if there is none.
    Break(usize),
    /// Goes to the step of the `Loop` that is so many levels out, or returns if there is none.
    Continue(usize),
    Return,
    /// `OpUnreachable`, or else an endless loop. No work-item may get here.
    Abort {
        endless: bool,
    },
    Barrier(Scope),
    Collective {
        var: usize,
        scope: Scope,
        op: Collective,
        args: Vec<Expr>,
    },
    Call {
        var: usize,
        function: usize,
        args: Vec<Expr>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Arm {
    pub value: u64,
    pub body: Block,
    pub falls_through: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Atomic {
    pub op: Math,
    pub pointer: Expr,
    pub value: Expr,
    /// Made as a compare-and-swap loop, not as one instruction.
    pub by_swapping: bool,
    pub relaxed: bool,
    pub old_value: OldValue,
}

/// What becomes of the value that an atomic operation found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum OldValue {
    Unused,
    /// Assigned to a variable, so no other work-item may contend for the address.
    Kept(usize),
    /// `new² - old²` is atomically added at this address. The sum telescopes, so it is the same in
    /// any order, provided that each old value was right.
    Summed(Expr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Scope {
    Group,
    SubGroup,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Collective {
    Reduce(Math),
    Inclusive(Math),
    Exclusive(Math),
    Any,
    All,
    /// Value, and where to take it from: a local id in a group, a lane in a sub-group.
    Pick,
    First,
    Elect,
    Ballot,
}

impl Collective {
    pub fn result_type(self, args: &[Expr]) -> Type {
        match self {
            Self::Elect => Scalar::Bool.into(),
            Self::Ballot => Scalar::I32.vector(4),
            _ => args[0].ty,
        }
    }
}

impl Stmt {
    /// The expressions and blocks directly inside this statement.
    pub fn parts(&mut self) -> (Vec<&mut Expr>, Vec<&mut Block>) {
        match self {
            Self::Assign { value, .. } => (vec![value], vec![]),
            Self::Store { pointer, value, .. }
            | Self::Publish {
                record: pointer,
                value,
            } => (vec![pointer, value], vec![]),
            Self::Copy {
                to, from, count, ..
            } => (vec![to, from, count], vec![]),
            Self::Atomic(Atomic {
                pointer,
                value,
                old_value,
                ..
            }) => match old_value {
                OldValue::Summed(sum) => (vec![pointer, value, sum], vec![]),
                _ => (vec![pointer, value], vec![]),
            },
            Self::Locked(locked) => (
                vec![&mut locked.record, &mut locked.value, &mut locked.sum],
                vec![&mut locked.inside, &mut locked.after],
            ),
            Self::Await { record, .. } => (vec![record], vec![]),
            Self::Primitive(Primitive {
                pointer, operands, ..
            }) => (operands.iter_mut().chain([pointer]).collect(), vec![]),
            Self::Graph(blocks) => (vec![], blocks.iter_mut().collect()),
            Self::If {
                condition,
                then,
                otherwise,
            } => (vec![condition], vec![then, otherwise]),
            Self::Switch {
                selector,
                arms,
                default,
            } => {
                let bodies = arms.iter_mut().map(|arm| &mut arm.body);
                (vec![selector], bodies.chain([default]).collect())
            }
            Self::Loop {
                condition,
                body,
                step,
            } => (vec![condition], vec![body, step]),
            Self::TwoEntryLoop {
                skip,
                first,
                second,
                again,
            } => (vec![skip, again], vec![first, second]),
            Self::Collective { args, .. } | Self::Call { args, .. } => {
                (args.iter_mut().collect(), vec![])
            }
            Self::Break(_)
            | Self::Goto { .. }
            | Self::Continue(_)
            | Self::Return
            | Self::Abort { .. }
            | Self::Barrier(_) => (vec![], vec![]),
        }
    }

    pub fn when(condition: Expr, then: Block) -> Self {
        Self::If {
            condition,
            then,
            otherwise: vec![],
        }
    }
}

/// A critical section whose outcome does not depend on the order in which work-items enter it.
///
/// Under the lock, a work-item combines `value` into the record's number with a plain load and
/// store, and runs `inside`. It unlocks, runs `after`, and then adds to `sum` as
/// [`OldValue::Summed`] does, so the number it saw is kept until then.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Locked {
    pub form: Lock,
    pub seq_cst: bool,
    /// Points to two `i32` for the lock, and then the number that it guards.
    pub record: Expr,
    pub op: Math,
    pub value: Expr,
    pub sum: Expr,
    pub inside: Block,
    pub after: Block,
}

impl Locked {
    pub const NUMBER_OFFSET: u32 = 8;
}
