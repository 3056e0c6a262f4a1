//! The lives of a pool's threads.

use std::sync::Arc;

use super::pool::{Occupant, Pool};
use super::roster::{HOST_SEAT, Roster, Shift, StandIn};
use crate::os::thread;
use crate::sync::MutexGuard;

/// How long an idle thread looks out for more work before it sleeps.
const SPIN_NANOS: u64 = 200_000;
/// How long the host may leave its seat empty before the stand-in takes it.
const HOST_GRACE_NANOS: u64 = 100_000;
/// How often that time is renewed for a host that keeps enqueueing.
const MOST_GRACES: u32 = 16;

pub fn run(pool: &Arc<Pool>, seat: usize) {
    loop {
        match seat {
            HOST_SEAT => stand_in(pool),
            _ => Regular {
                pool,
                seat,
                nanos_without_host: 0,
                sequence_seen: 0,
            }
            .work_until_idle(),
        }
        pool.sleep(seat);
        pool.cpus.confine_this_thread();
    }
}

struct Regular<'a> {
    pool: &'a Arc<Pool>,
    seat: usize,
    nanos_without_host: u64,
    sequence_seen: u64,
}

impl<'a> Regular<'a> {
    /// Starts out booked as looking, and ends booked as asleep.
    fn work_until_idle(&mut self) {
        let pool = self.pool;
        let mut patient = true;
        loop {
            let news = pool.news();
            let mut roster = pool.roster.lock();
            if let Some(shift) = roster.join_any() {
                self.stop_looking(roster);
                self.serve(shift);
                patient = true;
            } else if patient {
                drop(roster);
                patient = thread::spin_until(SPIN_NANOS, || pool.news() != news);
            } else {
                return roster.fall_asleep(self.seat);
            }
        }
    }

    fn stop_looking(&self, mut roster: MutexGuard<'a, Roster>) {
        roster.looking -= 1;
        self.pool.staff(roster);
    }

    /// Counts as looking while it finishes the job, so that a successor wakes nobody needlessly.
    fn serve(&mut self, shift: Shift) {
        let pool = self.pool;
        let mut before = 0;
        let job = pool.work(shift, self.seat, |nanos| {
            self.watch_host_seat(nanos - std::mem::replace(&mut before, nanos));
            true
        });
        let mut roster = pool.roster.lock();
        roster.looking += 1;
        let done = roster.leave(job);
        drop(roster);
        let Some(aftermath) = done.map(|job| job.finish()) else {
            return;
        };
        if aftermath.has_callbacks() {
            self.stop_looking(pool.roster.lock());
            aftermath.run_callbacks();
            pool.roster.lock().looking += 1;
        }
    }

    fn watch_host_seat(&mut self, worked_nanos: u64) {
        if !self.pool.host_seat_holds(Occupant::Nobody) {
            self.nanos_without_host = 0;
            return;
        }
        self.nanos_without_host += worked_nanos;
        if self.nanos_without_host > HOST_GRACE_NANOS {
            self.nanos_without_host = 0;
            if self.pool.host_has_enqueued(&mut self.sequence_seen) {
                return;
            }
            let mut roster = self.pool.roster.lock();
            let summoned = roster
                .has_vacancy()
                .then(|| roster.summon_stand_in())
                .flatten();
            drop(roster);
            if let Some(seat) = summoned {
                self.pool.wake(seat);
            }
        }
    }
}

/// A host that is still enqueueing needs its CPU, and would stall a chunk that it interrupted.
fn give_host_time(pool: &Pool) {
    let roster = pool.roster.lock();
    let naps = match (
        pool.admits_callers && roster.sleeping_waiters == 0,
        roster.regulars,
    ) {
        (false, _) => 0,
        (true, 0) => 1,
        (true, _) => MOST_GRACES,
    };
    drop(roster);
    let mut seen = 0;
    for _ in 0..naps {
        if !pool.host_has_enqueued(&mut seen) {
            break;
        }
        thread::nap(HOST_GRACE_NANOS);
    }
}

/// Fills the host's seat until a waiter claims it or the work runs out. Ends booked as asleep.
fn stand_in(pool: &Arc<Pool>) {
    give_host_time(pool);
    let mut patient = false;
    loop {
        let news = pool.news();
        let mut roster = pool.roster.lock();
        let displaced = || pool.host_seat_holds(Occupant::Waiter);
        if displaced() {
            roster.stand_in = StandIn::Asleep;
            return;
        }
        if let Some(shift) = roster.join_any() {
            pool.give_host_seat(&mut roster, Occupant::StandIn);
            pool.staff(roster);
            pool.serve(shift, HOST_SEAT, |_| !displaced());
            patient = true;
        } else if patient && (roster.has_crew() || !pool.admits_callers) {
            // On the host's CPU, only while a running job may have a successor.
            drop(roster);
            patient = thread::spin_until(SPIN_NANOS, || pool.news() != news || displaced());
        } else {
            pool.give_host_seat(&mut roster, Occupant::Nobody);
            roster.stand_in = StandIn::Asleep;
            return;
        }
    }
}
