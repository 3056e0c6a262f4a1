//! The scheduler: a dependency graph of [`Node`]s, whose ready [`Work`] a [`Pool`] of threads runs.
//!
//! A [`Timeline`] adds the edges that a queue's order implies. A node with no blocker left becomes
//! a job, whose units the pool's threads and a waiting caller share out.
//!
//! A pool has a *slot* for each thread that may work at once. A job's units are cut into a *share*
//! for each slot, which threads take in *batches*. The slots form a [`tree`] of small *crews*, so that
//! what a job costs a thread grows only with the logarithm of their number.
//!
//! Locks nest only as timeline, then node, and as a crew, then the one above. None is held while
//! work or a callback runs.

mod job;
mod node;
mod pool;
mod root_queue;
mod run_queue;
mod shares;
mod timeline;
mod tree;
mod waiter;

use std::ops::Range;
use std::sync::Arc;

use job::Job;
pub use node::{Node, Stage, Status, Timestamps, as_callback, in_callback};
pub use pool::Pool;
pub use timeline::{Order, Timeline};
pub use waiter::{Scope, wait};

use crate::Result;

/// Where a node was enqueued.
pub struct Origin {
    pub pool: Arc<Pool>,
    pub timeline: u64,
    pub in_order: bool,
    /// Rises with each node of the pool, so no node depends on one with a higher number.
    pub sequence: u64,
}

impl Origin {
    /// Hands a ready node to its threads. Nothing else ties the graph to them.
    fn submit(&self, node: Arc<Node>, work: Box<dyn Work>, workload: Workload) {
        (self.pool).submit(Job::new(node, work, workload, self.pool.slots));
    }
}

/// Something to run, in units.
pub trait Work: Send + Sync {
    /// Asked when the work becomes ready, so that it can use the latest measurements.
    fn workload(&self) -> Workload;

    /// Called from any threads, with ranges that together cover each unit once.
    fn run(&self, units: Range<u64>) -> Result<()>;

    /// Called once, after success, with the time that `run` took on all threads together.
    fn finished(&self, _busy_nanos: u64, _times: Timestamps) {}
}

/// What the scheduler knows of some work before it runs.
#[derive(Clone, Debug, Default)]
pub struct Workload {
    pub units: Range<u64>,
    /// They are cut only at multiples of two to this power, counted from the first.
    pub grain_bits: u32,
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

impl Workload {
    /// The most pieces that it can be cut into.
    pub fn grains(&self) -> u64 {
        (self.units.end - self.units.start + (1 << self.grain_bits) - 1) >> self.grain_bits
    }
}
