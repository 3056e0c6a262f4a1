//! The run queue of a pool's root, which has every ready job, and what concerns the host's slot.
//!
//! A pool of N slots has N - 1 regular workers. Slot 0 belongs to the host: a caller that waits
//! takes it, and when none does, a stand-in thread fills it. So N threads work, and never N + 1.
//! Those two belong to no lower crew, and come straight here.

use std::sync::Arc;

use super::job::Job;
use super::run_queue::{Assignment, RunQueue, Seat, Stint, Wakes};
use super::shares::Ledger;
use super::tree::{HOST_SLOT, Member, ROOT, Tree};
use crate::sync;

/// A job this long repays waking the stand-in, even if the host then takes the slot.
const LONG_JOB_NANOS: u64 = 2_000_000;
/// How far down a backlog a choosy thread looks.
const SEARCH_DEPTH: usize = 64;
const MOST_SPARE_LEDGERS: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StandIn {
    Asleep,
    Awake,
    /// Its thread could not be started.
    Missing,
}

pub struct RootQueue {
    pub queue: RunQueue,
    tree: Arc<Tree>,
    spare_ledgers: Vec<Ledger>,
    /// Regular workers that are finishing a job, and will then come here without being woken.
    pub finishing: usize,
    /// Regular workers that exist or may yet be started.
    pub regulars: usize,
    pub stand_in: StandIn,
    /// Callers that have given up the host's slot to sleep.
    pub sleeping_waiters: usize,
    /// A caller is running all jobs, as no thread could be started.
    pub draining: bool,
}

impl RootQueue {
    pub fn new(tree: &Arc<Tree>) -> Self {
        Self {
            queue: RunQueue::new(&tree.crews[ROOT]),
            tree: tree.clone(),
            spare_ledgers: Vec::new(),
            finishing: 0,
            regulars: tree.slots() - 1,
            stand_in: StandIn::Asleep,
            sleeping_waiters: 0,
            draining: false,
        }
    }

    pub fn add(&mut self, job: Job) {
        if job.could_miss_a_thread() && (job.workload.is_ordered || self.queue.jobs().len() > 0) {
            job.widen();
        }
        self.queue.add(job);
    }

    /// Joins the oldest job that has room, for a member of the root or else for one thread.
    pub fn join_any(&mut self, member: Option<&Member>) -> Option<Assignment> {
        let index = self.queue.oldest_open()?;
        Some(self.assign(index, member))
    }

    /// Joins the oldest suitable job that has room. Ordered jobs get threads strictly in turn, or two
    /// could each hold threads that the other needs.
    pub fn join(&mut self, suits: impl Fn(&Job) -> bool) -> Option<Assignment> {
        let mut is_taken = false;
        let mut has_turn =
            |job: &Job| !(job.workload.is_ordered && std::mem::replace(&mut is_taken, true));
        let (index, _) =
            (self.queue.open().take(SEARCH_DEPTH)).find(|&(_, job)| has_turn(job) && suits(job))?;
        Some(self.assign(index, None))
    }

    fn assign(&mut self, index: usize, member: Option<&Member>) -> Assignment {
        if let Some(job) = self.queue.unstarted(index) {
            job.open(|| (self.spare_ledgers.pop()).unwrap_or_else(|| Ledger::new(&self.tree)));
        }
        self.queue.assign(index, member)
    }

    /// The last to leave a job that is done gets it, to finish it, with the time of all its threads.
    pub fn leave(&mut self, stint: Stint) -> Option<(Job, u64)> {
        let Stint { seat, nanos } = self.queue.leave(stint)?;
        let Seat::AtRoot(job) = seat else {
            return None;
        };
        let mut job = sync::Arc::into_inner(job)?;
        if self.spare_ledgers.len() < MOST_SPARE_LEDGERS {
            (self.spare_ledgers).extend(job.close().and_then(Ledger::renew));
        }
        Some((job, nanos))
    }

    pub fn has_vacancy(&self) -> bool {
        self.queue.oldest_open().is_some()
    }

    pub fn is_threadless(&self) -> bool {
        self.regulars == 0 && self.stand_in == StandIn::Missing
    }

    /// Chooses the threads that the ready jobs need, and marks them as awake.
    pub fn threads_to_wake(&mut self, host_slot_is_free: bool) -> Wakes {
        let mut wakes = Wakes::new();
        let short_handed = (self.queue).call(&self.tree.crews[ROOT], self.finishing, &mut wakes);
        if short_handed && host_slot_is_free && self.cannot_count_on_host() {
            wakes.extend(self.summon_stand_in());
        }
        wakes
    }

    /// A lone short job is usually waited for at once. If not, its team calls the stand-in later.
    fn cannot_count_on_host(&self) -> bool {
        let is_long = |job: &Job| {
            job.workload.is_ordered
                || job
                    .workload
                    .nanos
                    .is_none_or(|nanos| nanos >= LONG_JOB_NANOS)
        };
        let nobody_is_coming = self.queue.coming() + self.finishing == 0 && !self.queue.has_team();
        nobody_is_coming
            || self.sleeping_waiters > 0
            || self.queue.jobs().len() > 1
            || self.queue.jobs().any(is_long)
    }

    pub fn summon_stand_in(&mut self) -> Option<u16> {
        (self.stand_in == StandIn::Asleep).then(|| {
            self.stand_in = StandIn::Awake;
            HOST_SLOT as u16
        })
    }
}
