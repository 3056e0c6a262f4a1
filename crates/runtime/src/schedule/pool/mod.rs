//! A pool of threads for one set of CPUs. Threads start when first needed and never end.

mod worker;

use std::sync::Arc;

use super::job::Job;
use super::run_queue::{Assignment, HOST_SLOT, RunQueue, StandIn};
use crate::Error;
use crate::os::thread::{self, Thread};
use crate::os::{self, CpuSet, futex, log};
use crate::sync::{AtomicU32, AtomicU64, AtomicUsize, Mutex, MutexGuard, Ordering};

/// A job that has run this long gets every thread, whatever its estimate was.
const OVERRUN_NANOS: u64 = 30_000;
const PAUSE_POLL_NANOS: u64 = 500_000;

/// Who is in the host's slot.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Occupant {
    Nobody,
    StandIn,
    Waiter,
}

#[repr(align(128))]
struct OwnCacheLine<T>(T);

pub struct Pool {
    pub slots: usize,
    pub cpus: Arc<CpuSet>,
    /// Whether callers' threads may run this pool's work. Not if it must keep to certain CPUs.
    pub admits_callers: bool,
    pub(super) run_queue: Mutex<RunQueue>,
    /// Changes when there may be a new vacancy. Idle threads spin on it.
    news: OwnCacheLine<AtomicU32>,
    /// Written only under the run queue's lock.
    host_slot: OwnCacheLine<AtomicU32>,
    sequence: OwnCacheLine<AtomicU64>,
    /// The time until which threads start no batch, or 0.
    paused_until: AtomicU64,
    paused_threads: AtomicUsize,
    parkers: Box<[Parker]>,
}

/// A slot's thread, and what it sleeps on.
struct Parker {
    thread: Mutex<Option<Thread>>,
    alarm: AtomicU32,
}

impl Pool {
    pub fn new(slots: usize, cpus: CpuSet, admits_callers: bool) -> Arc<Self> {
        let parker = |_| Parker {
            thread: Mutex::new(None),
            alarm: AtomicU32::new(0),
        };
        Arc::new(Self {
            slots,
            cpus: Arc::new(cpus),
            admits_callers,
            run_queue: Mutex::new(RunQueue::new(slots)),
            news: OwnCacheLine(AtomicU32::new(0)),
            host_slot: OwnCacheLine(AtomicU32::new(Occupant::Nobody as u32)),
            sequence: OwnCacheLine(AtomicU64::new(0)),
            paused_until: AtomicU64::new(0),
            paused_threads: AtomicUsize::new(0),
            parkers: (0..slots).map(parker).collect(),
        })
    }

    /// Holds the threads between batches until `deadline`, or until somebody needs them. Does
    /// nothing, and says so, if somebody is waiting already.
    pub fn pause(&self, deadline: u64) -> bool {
        let run_queue = self.run_queue.lock();
        let unwatched = run_queue.sleeping_waiters == 0 && !self.host_slot_holds(Occupant::Waiter);
        if unwatched {
            self.paused_until.store(deadline, Ordering::Relaxed);
        }
        unwatched
    }

    pub fn resume(&self) {
        if self.paused_until.load(Ordering::Relaxed) != 0 {
            self.paused_until.store(0, Ordering::Relaxed);
        }
    }

    /// Whether a thread of a paused pool is still inside a batch.
    pub fn is_in_batch(&self) -> bool {
        self.run_queue.lock().team() > self.paused_threads.load(Ordering::Acquire)
    }

    fn honour_pause(&self) {
        if self.paused_until.load(Ordering::Relaxed) != 0 {
            self.paused_threads.fetch_add(1, Ordering::Release);
            while os::now() < self.paused_until.load(Ordering::Relaxed) {
                thread::nap(PAUSE_POLL_NANOS);
            }
            self.paused_threads.fetch_sub(1, Ordering::Relaxed);
        }
    }

    pub(super) fn next_sequence(&self) -> u64 {
        self.sequence.0.fetch_add(1, Ordering::Relaxed)
    }

    /// Whether a node has been enqueued since `seen` was last updated, as it now is.
    fn host_has_enqueued(&self, seen: &mut u64) -> bool {
        let sequence = self.sequence.0.load(Ordering::Relaxed);
        std::mem::replace(seen, sequence) != sequence
    }

    pub(super) fn news(&self) -> u32 {
        self.news.0.load(Ordering::Relaxed)
    }

    pub(super) fn host_slot_holds(&self, occupant: Occupant) -> bool {
        self.host_slot.0.load(Ordering::Relaxed) == occupant as u32
    }

    pub(super) fn give_host_slot(&self, _locked: &mut RunQueue, occupant: Occupant) {
        self.host_slot.0.store(occupant as u32, Ordering::Relaxed);
    }

    pub(super) fn submit(self: &Arc<Self>, job: Job) {
        let mut run_queue = self.run_queue.lock();
        run_queue.add(job);
        self.announce(run_queue);
    }

    /// Tells spinning threads of a new vacancy, and wakes others if those are too few.
    pub(super) fn announce(self: &Arc<Self>, run_queue: MutexGuard<RunQueue>) {
        self.wake_threads(run_queue);
        self.news.0.fetch_add(1, Ordering::Relaxed);
    }

    /// Releases the lock, and wakes the threads that the ready jobs need.
    pub(super) fn wake_threads(self: &Arc<Self>, mut run_queue: MutexGuard<RunQueue>) {
        if run_queue.is_threadless() {
            return self.drain(run_queue);
        }
        let wakes = run_queue.threads_to_wake(self.host_slot_holds(Occupant::Nobody));
        drop(run_queue);
        for slot in wakes {
            self.wake(slot);
        }
    }

    fn wake(self: &Arc<Self>, slot: usize) {
        let parker = &self.parkers[slot];
        let mut thread = parker.thread.lock();
        if let Some(thread) = &*thread {
            if slot != HOST_SLOT {
                thread.steer_away();
            }
            parker.alarm.store(1, Ordering::Release);
            return futex::wake_one(&parker.alarm);
        }
        let pool = self.clone();
        match Thread::spawn(format!("ursa-{slot}"), &self.cpus, move || {
            worker::run(&pool, slot)
        }) {
            Ok(started) => *thread = Some(started),
            Err(cause) => {
                drop(thread);
                log::write(
                    log::Level::Warning,
                    format_args!("cannot start a worker: {cause}"),
                );
                self.do_without(slot);
            }
        }
    }

    fn do_without(self: &Arc<Self>, slot: usize) {
        let mut run_queue = self.run_queue.lock();
        if slot == HOST_SLOT {
            run_queue.stand_in = StandIn::Missing;
        } else {
            run_queue.looking -= 1;
            run_queue.regulars -= 1;
        }
        self.wake_threads(run_queue);
    }

    /// Blocks the thread of `slot`, which the run queue has marked as asleep, until it is woken.
    fn sleep(&self, slot: usize) {
        let alarm = &self.parkers[slot].alarm;
        while alarm.swap(0, Ordering::Acquire) == 0 {
            futex::wait(alarm, 0);
        }
    }

    /// Runs every ready job on the calling thread.
    fn drain<'a>(self: &'a Arc<Self>, mut run_queue: MutexGuard<'a, RunQueue>) {
        if std::mem::replace(&mut run_queue.draining, true) {
            return;
        }
        while let Some(assignment) = run_queue.join_any() {
            drop(run_queue);
            let needed = assignment.job.workload.stack_bytes;
            if !thread::stack_fits(needed) {
                assignment.job.abandon(Error::NoThread(format!(
                    "the calling thread lacks the {needed} bytes of stack to stand in for one"
                )));
            }
            self.serve(assignment, HOST_SLOT, |_| true);
            run_queue = self.run_queue.lock();
        }
        run_queue.draining = false;
    }

    /// Works on a job for as long as `go_on` agrees, and finishes it if nobody else remains.
    pub(super) fn serve(
        self: &Arc<Self>,
        assignment: Assignment,
        slot: usize,
        go_on: impl FnMut(u64) -> bool,
    ) {
        let job = self.work(assignment, slot, go_on);
        let mut run_queue = self.run_queue.lock();
        let unfinished = job.has_unclaimed();
        match run_queue.leave(job) {
            Some(done) => {
                drop(run_queue);
                done.finish().run_callbacks();
            }
            None if unfinished => self.announce(run_queue),
            None => {}
        }
    }

    /// The working part of `serve`. The caller still has to leave the job.
    fn work(
        self: &Arc<Self>,
        Assignment { job, is_first }: Assignment,
        slot: usize,
        mut go_on: impl FnMut(u64) -> bool,
    ) -> Arc<Job> {
        self.honour_pause();
        if is_first {
            job.node.start().run_callbacks();
        }
        job.work(slot, |nanos| {
            if nanos > OVERRUN_NANOS && job.widen(self.slots) && job.has_unclaimed() {
                self.announce(self.run_queue.lock());
            }
            self.honour_pause();
            go_on(nanos)
        });
        job
    }
}
