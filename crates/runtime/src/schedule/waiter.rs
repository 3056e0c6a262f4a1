//! Waiting for a node, by working towards it.

use std::sync::Arc;

use super::Node;
use super::job::Job;
use super::node::{Origin, in_callback};
use super::pool::{Occupant, Pool};
use super::roster::{HOST_SEAT, Roster, Shift};
use crate::os::thread;

/// How long a waiter with nothing to do keeps its seat, while others finish what it waits for.
const SPIN_NANOS: u64 = 1_000_000;
/// How long one without the seat spins, since many jobs are shorter than a sleep.
const SEATLESS_SPIN_NANOS: u64 = 20_000;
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
/// needs no seat, takes any job, and is content once the node has ended.
fn wait_in_callback(node: &Node, waiter: Option<Waiter>) {
    while !node.has_ended() {
        let shift = waiter.as_ref().and_then(|waiter| {
            let mut roster = waiter.origin.pool.roster.lock();
            let fits = |job: &Job| thread::stack_fits(job.shape.stack_bytes);
            let shift = waiter.choose(&mut roster).or_else(|| roster.join(fits))?;
            Some((&waiter.origin.pool, shift))
        });
        match shift {
            Some((pool, shift)) => pool.serve(shift, HOST_SEAT, |_| !node.has_ended()),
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
        let mut roster = pool.roster.lock();
        if pool.admits_callers && !pool.host_seat_holds(Occupant::Waiter) {
            pool.give_host_seat(&mut roster, Occupant::Waiter);
            drop(roster);
            self.help(pool);
            roster = pool.roster.lock();
            pool.give_host_seat(&mut roster, Occupant::Nobody);
        } else if pool.admits_callers {
            drop(roster);
            thread::spin_until(SEATLESS_SPIN_NANOS, || self.node.has_settled());
            roster = pool.roster.lock();
        }
        if self.node.has_settled() {
            return pool.staff(roster);
        }
        roster.sleeping_waiters += 1;
        pool.staff(roster);
        self.node.sleep_until_settled();
        pool.roster.lock().sleeping_waiters -= 1;
    }

    /// Returns when the node has settled, or when the stand-in could use the seat better.
    fn help(&self, pool: &Arc<Pool>) {
        while !self.node.has_settled() {
            let news = pool.news();
            let mut roster = pool.roster.lock();
            if let Some(shift) = self.choose(&mut roster) {
                drop(roster);
                pool.serve(shift, HOST_SEAT, |_| !self.node.has_ended());
                continue;
            }
            if roster.has_vacancy() {
                return;
            }
            drop(roster);
            if !thread::spin_until(SPIN_NANOS, || {
                self.node.has_settled() || pool.news() != news
            }) {
                return;
            }
        }
    }

    /// Prefers what the wait surely needs. Anything else must not be able to hold the caller up.
    fn choose(&self, roster: &mut Roster) -> Option<Shift> {
        let fits = |job: &Job| thread::stack_fits(job.shape.stack_bytes);
        roster
            .join(|job| self.needs(job) && fits(job))
            .or_else(|| roster.join(|job| job.is_easy_to_leave() && fits(job)))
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
