//! The lives of a pool's threads.

use std::sync::Arc;

use super::climb::Climb;
use super::{Occupant, Pool};
use crate::os::thread;
use crate::schedule::job::Job;
use crate::schedule::root_queue::StandIn;
use crate::schedule::run_queue::{Assignment, Stint};
use crate::schedule::tree::HOST_SLOT;

/// How long an idle thread looks out for more work before it sleeps.
const SPIN_NANOS: u64 = 200_000;
/// How long the host may leave its slot empty before the stand-in takes it.
const HOST_GRACE_NANOS: u64 = 100_000;
/// How often that time is renewed for a host that keeps enqueueing.
const MOST_GRACES: u32 = 16;

pub fn run(pool: &Arc<Pool>, slot: usize) {
    let parker = &pool.parkers[slot].0;
    let mut regular = Regular {
        pool,
        slot,
        nanos_without_host: 0,
        sequence_seen: 0,
    };
    loop {
        if slot == HOST_SLOT {
            stand_in(pool);
            parker.wait(0);
        } else {
            regular.work_until_idle();
            parker.wait(SPIN_NANOS);
        }
    }
}

struct Regular<'a> {
    pool: &'a Arc<Pool>,
    slot: usize,
    nanos_without_host: u64,
    sequence_seen: u64,
}

impl<'a> Regular<'a> {
    /// Ends marked as idle.
    fn work_until_idle(&mut self) {
        let mut climb = self.climb();
        loop {
            let found = climb.seek();
            self.pool.wake(climb.end(found.is_none()));
            let Some((assignment, is_from_root)) = found else {
                return;
            };
            let stint = self.work(assignment, is_from_root);
            climb = self.climb();
            if let Some((job, busy_nanos)) = climb.leave(stint) {
                climb = self.finish(climb, job, busy_nanos);
            }
        }
    }

    fn climb(&self) -> Climb<'a> {
        Climb::new(self.pool, self.slot)
    }

    /// Only the few threads that got their seats at the root watch the host's slot.
    fn work(&mut self, assignment: Assignment, watches: bool) -> Stint {
        let (pool, mut before) = (self.pool, 0);
        pool.work(assignment, self.slot, |nanos| {
            if watches {
                self.watch_host_slot(nanos - std::mem::replace(&mut before, nanos));
            }
            true
        })
    }

    /// Counts as coming while it finishes the job, so that a successor wakes nobody needlessly.
    fn finish(&self, mut climb: Climb<'a>, job: Job, busy_nanos: u64) -> Climb<'a> {
        climb.root().finishing += 1;
        self.pool.wake(climb.end(false));
        let worklist = job.finish(busy_nanos);
        let mut climb = self.climb();
        climb.root().finishing -= 1;
        if !worklist.has_callbacks() {
            return climb;
        }
        self.pool.wake(climb.end(false));
        worklist.run_callbacks();
        self.climb()
    }

    fn watch_host_slot(&mut self, worked_nanos: u64) {
        if !self.pool.host_slot_holds(Occupant::Nobody) {
            self.nanos_without_host = 0;
            return;
        }
        self.nanos_without_host += worked_nanos;
        if self.nanos_without_host > HOST_GRACE_NANOS {
            self.nanos_without_host = 0;
            if self.pool.host_has_enqueued(&mut self.sequence_seen) {
                return;
            }
            let mut root = self.pool.lock_root();
            let summoned = root.has_vacancy().then(|| root.summon_stand_in()).flatten();
            drop(root);
            self.pool.wake(summoned.into_iter().collect());
        }
    }
}

/// A host that is still enqueueing needs its CPU, and would stall a batch that it interrupted.
fn give_host_time(pool: &Pool) {
    let root = pool.lock_root();
    let naps = match (
        pool.admits_callers && root.sleeping_waiters == 0,
        root.regulars,
    ) {
        (false, _) => 0,
        (true, 0) => 1,
        (true, _) => MOST_GRACES,
    };
    drop(root);
    let mut seen = 0;
    for _ in 0..naps {
        if !pool.host_has_enqueued(&mut seen) {
            break;
        }
        thread::nap(HOST_GRACE_NANOS);
    }
}

/// Fills the host's slot until a waiter claims it or the work runs out. Ends marked as asleep.
fn stand_in(pool: &Arc<Pool>) {
    give_host_time(pool);
    let mut patient = false;
    loop {
        let news = pool.news();
        let mut root = pool.lock_root();
        let displaced = || pool.host_slot_holds(Occupant::Waiter);
        if displaced() {
            root.stand_in = StandIn::Asleep;
            return;
        }
        if let Some(assignment) = root.join_any(None) {
            pool.give_host_slot(&mut root, Occupant::StandIn);
            pool.wake_threads(root);
            pool.serve(assignment, |_| !displaced());
            patient = true;
        } else if patient && (root.queue.has_team() || !pool.admits_callers) {
            // On the host's CPU, only while a running job may have a successor.
            drop(root);
            patient = thread::spin_until(SPIN_NANOS, || pool.news() != news || displaced());
        } else {
            pool.give_host_slot(&mut root, Occupant::Nobody);
            root.stand_in = StandIn::Asleep;
            return;
        }
    }
}
