//! A pool of threads for one set of CPUs. Threads start when first needed and never end.

mod climb;
mod parker;
mod worker;

use std::iter::repeat_n;
use std::sync::Arc;

use climb::Climb;
use parker::Parker;

use super::job::Job;
use super::root_queue::{RootQueue, StandIn};
use super::run_queue::{Assignment, RunQueue, Stint, Wakes};
use super::tree::{HOST_SLOT, OwnCacheLine, Tree};
use crate::Error;
use crate::os::{self, CpuSet, log, thread};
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

pub struct Pool {
    pub slots: usize,
    /// Whether callers' threads may run this pool's work. Not if it must keep to certain CPUs.
    pub admits_callers: bool,
    tree: Arc<Tree>,
    root: OwnCacheLine<Mutex<RootQueue>>,
    /// Of the other crews, in the tree's order.
    lower_queues: Box<[OwnCacheLine<Mutex<RunQueue>>]>,
    /// Changes when there may be a new vacancy. Whoever is idle in the host's slot spins on it.
    news: OwnCacheLine<AtomicU32>,
    /// Written only under the root's lock.
    host_slot: OwnCacheLine<AtomicU32>,
    sequence: OwnCacheLine<AtomicU64>,
    /// The time until which threads start no batch, or 0.
    paused_until: AtomicU64,
    /// For each slot, its threads that are in a job and not held by a pause.
    at_work: Box<[OwnCacheLine<AtomicUsize>]>,
    parkers: Box<[OwnCacheLine<Parker>]>,
}

impl Pool {
    /// `nodes` has the slots and the CPUs of each NUMA node. The first has the host's slot.
    pub fn new(nodes: Vec<(usize, CpuSet)>, admits_callers: bool) -> Arc<Self> {
        let tree = Tree::new(&Vec::from_iter(nodes.iter().map(|&(slots, _)| slots)));
        let (slots, tree) = (tree.slots(), Arc::new(tree));
        let cpus = (nodes.into_iter()).flat_map(|(slots, cpus)| repeat_n(Arc::new(cpus), slots));
        let parker = |(slot, cpus)| OwnCacheLine(Parker::new(slot, cpus));
        let queue = |crew| OwnCacheLine(Mutex::new(RunQueue::new(crew)));
        let counter = |_| OwnCacheLine(AtomicUsize::new(0));
        Arc::new(Self {
            slots,
            admits_callers,
            root: OwnCacheLine(Mutex::new(RootQueue::new(&tree))),
            lower_queues: tree.crews[1..].iter().map(queue).collect(),
            news: OwnCacheLine(AtomicU32::new(0)),
            host_slot: OwnCacheLine(AtomicU32::new(Occupant::Nobody as u32)),
            sequence: OwnCacheLine(AtomicU64::new(0)),
            paused_until: AtomicU64::new(0),
            at_work: (0..slots).map(counter).collect(),
            parkers: cpus.enumerate().map(parker).collect(),
            tree: tree.clone(),
        })
    }

    pub(super) fn lock_root(&self) -> MutexGuard<'_, RootQueue> {
        self.root.0.lock()
    }

    /// Holds the threads between batches until `deadline`, or until somebody needs them. Does
    /// nothing, and says so, if somebody is waiting already.
    pub fn pause(&self, deadline: u64) -> bool {
        let root = self.lock_root();
        let unwatched = root.sleeping_waiters == 0 && !self.host_slot_holds(Occupant::Waiter);
        if unwatched {
            // Either a thread that sets to work sees this, or `is_in_batch` sees the thread.
            self.paused_until.store(deadline, Ordering::SeqCst);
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
        (self.at_work.iter()).any(|threads| threads.0.load(Ordering::SeqCst) > 0)
    }

    fn honour_pause(&self, at_work: &AtomicUsize) {
        let deadline = || self.paused_until.load(Ordering::SeqCst);
        let is_paused = || matches!(deadline(), until @ 1.. if os::now() < until);
        while is_paused() {
            at_work.fetch_sub(1, Ordering::Release);
            while is_paused() {
                thread::nap(PAUSE_POLL_NANOS);
            }
            at_work.fetch_add(1, Ordering::SeqCst);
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

    pub(super) fn give_host_slot(&self, _locked: &mut RootQueue, occupant: Occupant) {
        self.host_slot.0.store(occupant as u32, Ordering::Relaxed);
    }

    pub(super) fn submit(self: &Arc<Self>, job: Job) {
        let mut root = self.lock_root();
        root.add(job);
        self.announce(root);
    }

    /// Wakes threads for a new vacancy, and tells the one in the host's slot.
    pub(super) fn announce(self: &Arc<Self>, root: MutexGuard<RootQueue>) {
        self.wake_threads(root);
        self.news.0.fetch_add(1, Ordering::Relaxed);
    }

    /// Releases the lock, and wakes the threads that the ready jobs need.
    pub(super) fn wake_threads(self: &Arc<Self>, mut root: MutexGuard<RootQueue>) {
        if root.is_threadless() {
            return self.drain(root);
        }
        let wakes = root.threads_to_wake(self.host_slot_holds(Occupant::Nobody));
        drop(root);
        self.wake(wakes);
    }

    /// Wakes these threads, and others in place of any that cannot be started.
    fn wake(self: &Arc<Self>, mut wakes: Wakes) {
        let (mut done, mut has_failed) = (0, false);
        while let Some(slot) = wakes.get(done).map(|&slot| usize::from(slot)) {
            done += 1;
            let body = || {
                let pool = self.clone();
                move || worker::run(&pool, slot)
            };
            if let Err(cause) = self.parkers[slot].0.call(body) {
                log::write(
                    log::Level::Warning,
                    format_args!("cannot start a worker: {cause}"),
                );
                has_failed = true;
                wakes.extend(self.do_without(slot));
            }
        }
        if has_failed {
            self.wake_threads(self.lock_root());
        }
    }

    #[cold]
    fn do_without(&self, slot: usize) -> Wakes {
        if slot == HOST_SLOT {
            self.lock_root().stand_in = StandIn::Missing;
            return Wakes::new();
        }
        let mut climb = Climb::new(self, slot);
        climb.root().regulars -= 1;
        climb.end(false)
    }

    /// Runs every ready job on the calling thread.
    fn drain<'a>(self: &'a Arc<Self>, mut root: MutexGuard<'a, RootQueue>) {
        if std::mem::replace(&mut root.draining, true) {
            return;
        }
        while let Some(assignment) = root.join_any(None) {
            drop(root);
            let job = assignment.seat.job();
            let needed = job.workload.stack_bytes;
            if !thread::stack_fits(needed) {
                job.abandon(Error::NoThread(format!(
                    "the calling thread lacks the {needed} bytes of stack to stand in for one"
                )));
            }
            self.serve(assignment, |_| true);
            root = self.lock_root();
        }
        root.draining = false;
    }

    /// Works on a job in the host's slot for as long as `go_on` agrees, and finishes it if nobody
    /// else remains.
    pub(super) fn serve(self: &Arc<Self>, assignment: Assignment, go_on: impl FnMut(u64) -> bool) {
        let stint = self.work(assignment, HOST_SLOT, go_on);
        let mut root = self.lock_root();
        let unfinished = stint.seat.job().has_unclaimed();
        match root.leave(stint) {
            Some((done, busy_nanos)) => {
                drop(root);
                done.finish(busy_nanos).run_callbacks();
            }
            None if unfinished => self.announce(root),
            None => {}
        }
    }

    /// The working part of `serve`, in any slot. The caller still has to leave the job.
    fn work(
        self: &Arc<Self>,
        Assignment { seat, is_first, .. }: Assignment,
        slot: usize,
        mut go_on: impl FnMut(u64) -> bool,
    ) -> Stint {
        let (job, at_work) = (seat.job(), &self.at_work[slot].0);
        at_work.fetch_add(1, Ordering::SeqCst);
        self.honour_pause(at_work);
        if is_first {
            job.node.start().run_callbacks();
        }
        let nanos = job.work(slot, |nanos| {
            if nanos > OVERRUN_NANOS && job.widen() {
                self.announce(self.lock_root());
            }
            self.honour_pause(at_work);
            go_on(nanos)
        });
        at_work.fetch_sub(1, Ordering::Release);
        Stint { seat, nanos }
    }
}
