//! The ways in which a work-item waits for another. The model knows only their outcome.

use super::Expr;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Lock {
    /// Repeats one access that sets the lock, until it finds that the lock was free.
    Spin(Access),
    /// Loads until the lock is free, before each exchange.
    TestFirst,
    /// Swaps in what it loaded, with the lowest bit set.
    Bit,
    Ticket,
    /// The critical section is inside the loop.
    Try,
    /// One loop takes both words in order.
    Two,
}

/// One atomic instruction on an `i32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Access {
    Load,
    Store,
    Exchange,
    /// Its operands are the value to expect, and the new one.
    CompareExchange,
    Add,
    Or,
    And,
}

/// What locks and waits are written out as. The model accepts none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Primitive {
    pub access: Access,
    /// If not, a load acquires, a store releases, and the others do both.
    pub seq_cst: bool,
    /// Gets the old value, unless this is a store.
    pub var: usize,
    pub pointer: Expr,
    pub operands: Vec<Expr>,
}
