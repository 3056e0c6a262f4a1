//! A pool's run queue: which jobs are ready, who works on them, and whom to wake.
//!
//! A pool of N slots has N - 1 regular workers. Slot 0 belongs to the host: a caller that waits
//! takes it, and when none does, a stand-in thread fills it. So N threads work, and never N + 1.

use std::collections::VecDeque;
use std::sync::Arc;

use smallvec::SmallVec;

use super::job::Job;

pub const HOST_SLOT: usize = 0;

/// Each woken worker wakes more, so a large pool starts as a tree.
const WAKES_AT_ONCE: usize = 2;
/// A job this long repays waking the stand-in, even if the host then takes the slot.
const LONG_JOB_NANOS: u64 = 2_000_000;
/// How far down a backlog a choosy thread looks.
const SEARCH_DEPTH: usize = 64;

/// The slots whose threads to wake, once the lock is released.
pub type Wakes = SmallVec<[usize; 4]>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StandIn {
    Asleep,
    Awake,
    /// Its thread could not be started.
    Missing,
}

struct Entry {
    job: Arc<Job>,
    team: usize,
    started: bool,
}

impl Entry {
    fn vacancies(&self) -> usize {
        let vacancies = self.job.width().saturating_sub(self.team);
        if vacancies > 0 && self.job.has_unclaimed() {
            vacancies
        } else {
            0
        }
    }
}

/// A thread's place in a job's team.
pub struct Assignment {
    pub job: Arc<Job>,
    pub is_first: bool,
}

pub struct RunQueue {
    /// Oldest first.
    jobs: VecDeque<Entry>,
    /// Regular workers that are asleep or not yet started, the lowest slot last.
    asleep: Vec<usize>,
    /// Regular workers that will look at the jobs without being woken.
    pub looking: usize,
    /// Regular workers that exist or may yet be started.
    pub regulars: usize,
    pub stand_in: StandIn,
    /// Callers that have given up the host's slot to sleep.
    pub sleeping_waiters: usize,
    /// A caller is running all jobs, as no thread could be started.
    pub draining: bool,
}

impl RunQueue {
    pub fn new(slots: usize) -> Self {
        Self {
            jobs: VecDeque::new(),
            asleep: (1..slots).rev().collect(),
            looking: 0,
            regulars: slots - 1,
            stand_in: StandIn::Asleep,
            sleeping_waiters: 0,
            draining: false,
        }
    }

    pub fn add(&mut self, job: Job) {
        self.jobs.push_back(Entry {
            job: Arc::new(job),
            team: 0,
            started: false,
        });
    }

    /// Joins the oldest job that has room.
    pub fn join_any(&mut self) -> Option<Assignment> {
        self.jobs
            .iter_mut()
            .find(|entry| entry.vacancies() > 0)
            .map(assign)
    }

    /// Joins the oldest suitable job that has room. Ordered jobs get threads strictly in turn, or two
    /// could each hold threads that the other needs.
    pub fn join(&mut self, suits: impl Fn(&Job) -> bool) -> Option<Assignment> {
        let open = self.jobs.iter_mut().filter(|entry| entry.vacancies() > 0);
        let mut is_taken = false;
        let mut has_turn =
            |job: &Job| !(job.workload.is_ordered && std::mem::replace(&mut is_taken, true));
        open.take(SEARCH_DEPTH)
            .find(|entry| has_turn(&entry.job) && suits(&entry.job))
            .map(assign)
    }

    /// The last thread to leave a job that is done gets it, to finish it.
    pub fn leave(&mut self, job: Arc<Job>) -> Option<Job> {
        let index = self
            .jobs
            .iter()
            .position(|entry| Arc::ptr_eq(&entry.job, &job))?;
        drop(job);
        let entry = &mut self.jobs[index];
        entry.team -= 1;
        if entry.team > 0 || entry.job.has_unclaimed() {
            return None;
        }
        Arc::into_inner(self.jobs.remove(index)?.job)
    }

    pub fn has_vacancy(&self) -> bool {
        self.jobs.iter().any(|entry| entry.vacancies() > 0)
    }

    pub fn team(&self) -> usize {
        self.jobs.iter().map(|entry| entry.team).sum()
    }

    pub fn has_team(&self) -> bool {
        self.jobs.iter().any(|entry| entry.team > 0)
    }

    pub fn is_threadless(&self) -> bool {
        self.regulars == 0 && self.stand_in == StandIn::Missing
    }

    pub fn fall_asleep(&mut self, slot: usize) {
        self.looking -= 1;
        self.asleep
            .insert(self.asleep.partition_point(|&other| other > slot), slot);
    }

    /// Chooses the threads that the ready jobs need, and marks them as awake.
    pub fn threads_to_wake(&mut self, host_slot_is_free: bool) -> Wakes {
        let enough = self.looking + WAKES_AT_ONCE + 1;
        let mut vacancies = 0;
        for entry in &self.jobs {
            vacancies += entry.vacancies();
            if vacancies >= enough {
                break;
            }
        }
        let mut wakes = Wakes::new();
        while vacancies > self.looking && wakes.len() < WAKES_AT_ONCE {
            let Some(slot) = self.asleep.pop() else { break };
            self.looking += 1;
            wakes.push(slot);
        }
        let short_handed = vacancies > self.looking && self.asleep.is_empty();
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
        let nobody_is_coming = self.looking == 0 && !self.has_team();
        nobody_is_coming
            || self.sleeping_waiters > 0
            || self.jobs.len() > 1
            || self.jobs.iter().any(|entry| is_long(&entry.job))
    }

    pub fn summon_stand_in(&mut self) -> Option<usize> {
        (self.stand_in == StandIn::Asleep).then(|| {
            self.stand_in = StandIn::Awake;
            HOST_SLOT
        })
    }
}

fn assign(entry: &mut Entry) -> Assignment {
    entry.team += 1;
    Assignment {
        job: entry.job.clone(),
        is_first: !std::mem::replace(&mut entry.started, true),
    }
}
