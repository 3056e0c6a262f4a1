//! Waiting for a node, by working towards it.

use std::sync::Arc;

use super::job::Job;
use super::node::in_callback;
use super::pool::{Occupant, Pool};
use super::run_queue::{Assignment, HOST_SLOT, RunQueue};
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
            let mut run_queue = waiter.origin.pool.run_queue.lock();
            let fits = |job: &Job| thread::stack_fits(job.workload.stack_bytes);
            let assignment = waiter
                .choose(&mut run_queue)
                .or_else(|| run_queue.join(fits))?;
            Some((&waiter.origin.pool, assignment))
        });
        match assignment {
            Some((pool, assignment)) => pool.serve(assignment, HOST_SLOT, |_| !node.has_ended()),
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
        let mut run_queue = pool.run_queue.lock();
        if pool.admits_callers && !pool.host_slot_holds(Occupant::Waiter) {
            pool.give_host_slot(&mut run_queue, Occupant::Waiter);
            drop(run_queue);
            self.help(pool);
            run_queue = pool.run_queue.lock();
            pool.give_host_slot(&mut run_queue, Occupant::Nobody);
        } else if pool.admits_callers {
            drop(run_queue);
            thread::spin_until(SLOTLESS_SPIN_NANOS, || self.node.has_settled());
            run_queue = pool.run_queue.lock();
        }
        if self.node.has_settled() {
            return pool.wake_threads(run_queue);
        }
        run_queue.sleeping_waiters += 1;
        pool.wake_threads(run_queue);
        self.node.sleep_until_settled();
        pool.run_queue.lock().sleeping_waiters -= 1;
    }

    /// Returns when the node has settled, or when the stand-in could use the slot better.
    fn help(&self, pool: &Arc<Pool>) {
        while !self.node.has_settled() {
            let news = pool.news();
            let mut run_queue = pool.run_queue.lock();
            if let Some(assignment) = self.choose(&mut run_queue) {
                drop(run_queue);
                pool.serve(assignment, HOST_SLOT, |_| !self.node.has_ended());
                continue;
            }
            if run_queue.has_vacancy() {
                return;
            }
            drop(run_queue);
            if !thread::spin_until(SPIN_NANOS, || {
                self.node.has_settled() || pool.news() != news
            }) {
                return;
            }
        }
    }

    /// Prefers what the wait surely needs. Anything else must not be able to hold the caller up.
    fn choose(&self, run_queue: &mut RunQueue) -> Option<Assignment> {
        let fits = |job: &Job| thread::stack_fits(job.workload.stack_bytes);
        run_queue
            .join(|job| self.needs(job) && fits(job))
            .or_else(|| run_queue.join(|job| job.is_easy_to_leave() && fits(job)))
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
