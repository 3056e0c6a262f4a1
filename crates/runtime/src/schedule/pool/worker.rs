//! The lives of a pool's threads.

use std::sync::Arc;

use super::{Occupant, Pool};
use crate::os::thread;
use crate::schedule::run_queue::{Assignment, HOST_SLOT, RunQueue, StandIn};
use crate::sync::MutexGuard;

/// How long an idle thread looks out for more work before it sleeps.
const SPIN_NANOS: u64 = 200_000;
/// How long the host may leave its slot empty before the stand-in takes it.
const HOST_GRACE_NANOS: u64 = 100_000;
/// How often that time is renewed for a host that keeps enqueueing.
const MOST_GRACES: u32 = 16;

pub fn run(pool: &Arc<Pool>, slot: usize) {
    loop {
        match slot {
            HOST_SLOT => stand_in(pool),
            _ => Regular {
                pool,
                slot,
                nanos_without_host: 0,
                sequence_seen: 0,
            }
            .work_until_idle(),
        }
        pool.sleep(slot);
        pool.cpus.confine_this_thread();
    }
}

struct Regular<'a> {
    pool: &'a Arc<Pool>,
    slot: usize,
    nanos_without_host: u64,
    sequence_seen: u64,
}

impl<'a> Regular<'a> {
    /// Starts out marked as looking, and ends marked as asleep.
    fn work_until_idle(&mut self) {
        let pool = self.pool;
        let mut patient = true;
        loop {
            let news = pool.news();
            let mut run_queue = pool.run_queue.lock();
            if let Some(assignment) = run_queue.join_any() {
                self.stop_looking(run_queue);
                self.serve(assignment);
                patient = true;
            } else if patient {
                drop(run_queue);
                patient = thread::spin_until(SPIN_NANOS, || pool.news() != news);
            } else {
                return run_queue.fall_asleep(self.slot);
            }
        }
    }

    fn stop_looking(&self, mut run_queue: MutexGuard<'a, RunQueue>) {
        run_queue.looking -= 1;
        self.pool.wake_threads(run_queue);
    }

    /// Counts as looking while it finishes the job, so that a successor wakes nobody needlessly.
    fn serve(&mut self, assignment: Assignment) {
        let pool = self.pool;
        let mut before = 0;
        let job = pool.work(assignment, self.slot, |nanos| {
            self.watch_host_slot(nanos - std::mem::replace(&mut before, nanos));
            true
        });
        let mut run_queue = pool.run_queue.lock();
        run_queue.looking += 1;
        let done = run_queue.leave(job);
        drop(run_queue);
        let Some(worklist) = done.map(|job| job.finish()) else {
            return;
        };
        if worklist.has_callbacks() {
            self.stop_looking(pool.run_queue.lock());
            worklist.run_callbacks();
            pool.run_queue.lock().looking += 1;
        }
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
            let mut run_queue = self.pool.run_queue.lock();
            let summoned = run_queue
                .has_vacancy()
                .then(|| run_queue.summon_stand_in())
                .flatten();
            drop(run_queue);
            if let Some(slot) = summoned {
                self.pool.wake(slot);
            }
        }
    }
}

/// A host that is still enqueueing needs its CPU, and would stall a batch that it interrupted.
fn give_host_time(pool: &Pool) {
    let run_queue = pool.run_queue.lock();
    let naps = match (
        pool.admits_callers && run_queue.sleeping_waiters == 0,
        run_queue.regulars,
    ) {
        (false, _) => 0,
        (true, 0) => 1,
        (true, _) => MOST_GRACES,
    };
    drop(run_queue);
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
        let mut run_queue = pool.run_queue.lock();
        let displaced = || pool.host_slot_holds(Occupant::Waiter);
        if displaced() {
            run_queue.stand_in = StandIn::Asleep;
            return;
        }
        if let Some(assignment) = run_queue.join_any() {
            pool.give_host_slot(&mut run_queue, Occupant::StandIn);
            pool.wake_threads(run_queue);
            pool.serve(assignment, HOST_SLOT, |_| !displaced());
            patient = true;
        } else if patient && (run_queue.has_team() || !pool.admits_callers) {
            // On the host's CPU, only while a running job may have a successor.
            drop(run_queue);
            patient = thread::spin_until(SPIN_NANOS, || pool.news() != news || displaced());
        } else {
            pool.give_host_slot(&mut run_queue, Occupant::Nobody);
            run_queue.stand_in = StandIn::Asleep;
            return;
        }
    }
}
