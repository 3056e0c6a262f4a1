//! The scheduler: a dependency graph of [`Node`]s, whose ready [`Work`] a [`Pool`] of threads runs.
//!
//! A [`Timeline`] adds the edges that a queue's order implies. A node with no blocker left becomes
//! a job, whose units the pool's threads and a waiting caller share out.
//!
//! Locks nest only as timeline, then node. None is held while work or a callback runs.

mod job;
mod node;
mod pool;
mod roster;
mod timeline;
mod waiter;
mod worker;

use std::ops::Range;

pub use node::{Node, Stage, Status, Timestamps, as_callback, in_callback};
pub use pool::Pool;
pub use timeline::{Order, Timeline};
pub use waiter::{Scope, wait};

use crate::Result;

/// Something to run, in units.
pub trait Work: Send + Sync {
    /// Asked when the work becomes ready, so that it can use the latest measurements.
    fn shape(&self) -> Shape;

    /// Called from any threads, with ranges that together cover each unit once.
    fn run(&self, units: Range<u64>) -> Result<()>;

    /// Called once, after success, with the time that `run` took on all threads together.
    fn finished(&self, _busy_nanos: u64, _times: Timestamps) {}
}

#[derive(Clone, Debug, Default)]
pub struct Shape {
    pub units: Range<u64>,
    /// The best guess at how long one thread would take.
    pub nanos: Option<u64>,
    /// The guess comes from a run of the same work, or of work that cannot differ much.
    pub is_predictable: bool,
    pub stack_bytes: usize,
    /// It could wait for the host to act, so no caller runs it unless that caller waits for it.
    pub may_wait: bool,
    /// Units may wait for each other, so they start in order, one at a time, and on every thread.
    pub is_ordered: bool,
}
