//! Waiting for a node, by working towards it.

use std::sync::Arc;

use super::job::Job;
use super::node::in_callback;
use super::pool::{Occupant, Pool};
use super::root_queue::RootQueue;
use super::run_queue::Assignment;
use super::{Node, Origin};
use crate::os::thread;

/// How long a waiter with nothing to do keeps its slot, while others finish what it waits for.
const SPIN_NANOS: u64 = 1_000_000;
/// How long one without the slot spins, since many jobs are shorter than a sleep.
const SLOTLESS_SPIN_NANOS: u64 = 20_000;
/// How often a waiter inside a callback looks for work.
const POLL_NANOS: u64 = 50_000;

/// What a caller waits for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Node,
    /// The node, and all that came before it on its timeline.
    Timeline,
}

/// Returns once `node` has ended and its callbacks have returned.
pub fn wait(node: &Node, scope: Scope) {
    if node.has_settled() {
        return;
    }
    let waiter = node.origin.as_ref().map(|origin| Waiter {
        node,
        origin,
        scope,
    });
    if let Some(waiter) = &waiter {
        waiter.origin.pool.resume();
    }
    match waiter {
        _ if in_callback() => wait_in_callback(node, waiter),
        Some(waiter) => waiter.wait(),
        None => node.sleep_until_settled(),
    }
}

/// The caller may be the pool's only thread, or the one that runs the node's own callbacks. So it
/// needs no slot, takes any job, and is content once the node has ended.
fn wait_in_callback(node: &Node, waiter: Option<Waiter>) {
    while !node.has_ended() {
        let assignment = waiter.as_ref().and_then(|waiter| {
            let mut root = waiter.origin.pool.lock_root();
            let fits = |job: &Job| thread::stack_fits(job.workload.stack_bytes);
            let assignment = waiter.choose(&mut root).or_else(|| root.join(fits))?;
            Some((&waiter.origin.pool, assignment))
        });
        match assignment {
            Some((pool, assignment)) => pool.serve(assignment, |_| !node.has_ended()),
            None => thread::nap(POLL_NANOS),
        }
    }
}

struct Waiter<'a> {
    node: &'a Node,
    origin: &'a Origin,
    scope: Scope,
}

impl Waiter<'_> {
    fn wait(&self) {
        let pool = &self.origin.pool;
        let mut root = pool.lock_root();
        if pool.admits_callers && !pool.host_slot_holds(Occupant::Waiter) {
            pool.give_host_slot(&mut root, Occupant::Waiter);
            drop(root);
            self.help(pool);
            root = pool.lock_root();
            pool.give_host_slot(&mut root, Occupant::Nobody);
        } else if pool.admits_callers {
            drop(root);
            thread::spin_until(SLOTLESS_SPIN_NANOS, || self.node.has_settled());
            root = pool.lock_root();
        }
        if self.node.has_settled() {
            return pool.wake_threads(root);
        }
        root.sleeping_waiters += 1;
        pool.wake_threads(root);
        self.node.sleep_until_settled();
        pool.lock_root().sleeping_waiters -= 1;
    }

    /// Returns when the node has settled, or when the stand-in could use the slot better.
    fn help(&self, pool: &Arc<Pool>) {
        while !self.node.has_settled() {
            let news = pool.news();
            let mut root = pool.lock_root();
            if let Some(assignment) = self.choose(&mut root) {
                drop(root);
                pool.serve(assignment, |_| !self.node.has_ended());
                continue;
            }
            if root.has_vacancy() {
                return;
            }
            drop(root);
            if !thread::spin_until(SPIN_NANOS, || {
                self.node.has_settled() || pool.news() != news
            }) {
                return;
            }
        }
    }

    /// Prefers what the wait surely needs. Anything else must not be able to hold the caller up.
    fn choose(&self, root: &mut RootQueue) -> Option<Assignment> {
        let fits = |job: &Job| thread::stack_fits(job.workload.stack_bytes);
        root.join(|job| self.needs(job) && fits(job))
            .or_else(|| root.join(|job| job.is_easy_to_leave() && fits(job)))
    }

    fn needs(&self, job: &Job) -> bool {
        let awaited = self.origin;
        let covers_earlier = awaited.in_order || self.scope == Scope::Timeline;
        job.node.origin.as_ref().is_some_and(|other| {
            other.sequence == awaited.sequence
                || covers_earlier
                    && other.timeline == awaited.timeline
                    && other.sequence < awaited.sequence
        })
    }
}
