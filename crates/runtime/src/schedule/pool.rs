//! A pool of threads for one set of CPUs. Threads start when first needed and never end.

use std::sync::Arc;

use super::job::Job;
use super::roster::{HOST_SEAT, Roster, Shift, StandIn};
use super::worker;
use crate::os::thread::{self, CpuSet, Thread};
use crate::os::{self, futex};
use crate::sync::{AtomicU32, AtomicU64, AtomicUsize, Mutex, MutexGuard, Ordering};
use crate::{Error, log};

/// A job that has run this long gets every thread, whatever its estimate was.
const OVERRUN_NANOS: u64 = 30_000;
const PAUSE_POLL_NANOS: u64 = 500_000;

/// Who is in the host's seat.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Occupant {
    Nobody,
    StandIn,
    Waiter,
}

#[repr(align(128))]
struct OwnCacheLine<T>(T);

pub struct Pool {
    pub seats: usize,
    pub cpus: Arc<CpuSet>,
    /// Whether callers' threads may run this pool's work. Not if it must keep to certain CPUs.
    pub admits_callers: bool,
    pub(super) roster: Mutex<Roster>,
    /// Changes when there may be a new vacancy. Idle threads spin on it.
    news: OwnCacheLine<AtomicU32>,
    /// Written only under the roster's lock.
    host_seat: OwnCacheLine<AtomicU32>,
    sequence: OwnCacheLine<AtomicU64>,
    /// The time until which threads start no chunk, or 0.
    paused_until: AtomicU64,
    paused_threads: AtomicUsize,
    berths: Box<[Berth]>,
}

/// Where a seat's thread sleeps.
struct Berth {
    thread: Mutex<Option<Thread>>,
    alarm: AtomicU32,
}

impl Pool {
    pub fn new(seats: usize, cpus: CpuSet, admits_callers: bool) -> Arc<Self> {
        let berth = |_| Berth {
            thread: Mutex::new(None),
            alarm: AtomicU32::new(0),
        };
        Arc::new(Self {
            seats,
            cpus: Arc::new(cpus),
            admits_callers,
            roster: Mutex::new(Roster::new(seats)),
            news: OwnCacheLine(AtomicU32::new(0)),
            host_seat: OwnCacheLine(AtomicU32::new(Occupant::Nobody as u32)),
            sequence: OwnCacheLine(AtomicU64::new(0)),
            paused_until: AtomicU64::new(0),
            paused_threads: AtomicUsize::new(0),
            berths: (0..seats).map(berth).collect(),
        })
    }

    /// Holds the threads between chunks until `deadline`, or until somebody needs them. Does
    /// nothing, and says so, if somebody is waiting already.
    pub fn pause(&self, deadline: u64) -> bool {
        let roster = self.roster.lock();
        let unwatched = roster.sleeping_waiters == 0 && !self.host_seat_holds(Occupant::Waiter);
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

    /// Whether a thread of a paused pool is still inside a chunk.
    pub fn is_in_chunk(&self) -> bool {
        self.roster.lock().crew() > self.paused_threads.load(Ordering::Acquire)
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
    pub(super) fn host_has_enqueued(&self, seen: &mut u64) -> bool {
        let sequence = self.sequence.0.load(Ordering::Relaxed);
        std::mem::replace(seen, sequence) != sequence
    }

    pub(super) fn news(&self) -> u32 {
        self.news.0.load(Ordering::Relaxed)
    }

    pub(super) fn host_seat_holds(&self, occupant: Occupant) -> bool {
        self.host_seat.0.load(Ordering::Relaxed) == occupant as u32
    }

    pub(super) fn give_host_seat(&self, _locked: &mut Roster, occupant: Occupant) {
        self.host_seat.0.store(occupant as u32, Ordering::Relaxed);
    }

    pub(super) fn submit(self: &Arc<Self>, job: Job) {
        let mut roster = self.roster.lock();
        roster.add(job);
        self.announce(roster);
    }

    /// Tells spinning threads of a new vacancy, and wakes others if those are too few.
    pub(super) fn announce(self: &Arc<Self>, roster: MutexGuard<Roster>) {
        self.staff(roster);
        self.news.0.fetch_add(1, Ordering::Relaxed);
    }

    /// Releases the lock, and wakes the threads that the ready jobs need.
    pub(super) fn staff(self: &Arc<Self>, mut roster: MutexGuard<Roster>) {
        if roster.is_threadless() {
            return self.drain(roster);
        }
        let wakes = roster.staff(self.host_seat_holds(Occupant::Nobody));
        drop(roster);
        for seat in wakes {
            self.wake(seat);
        }
    }

    pub(super) fn wake(self: &Arc<Self>, seat: usize) {
        let berth = &self.berths[seat];
        let mut thread = berth.thread.lock();
        if let Some(thread) = &*thread {
            if seat != HOST_SEAT {
                thread.steer_away();
            }
            berth.alarm.store(1, Ordering::Release);
            return futex::wake_one(&berth.alarm);
        }
        let pool = self.clone();
        match Thread::spawn(format!("ursa-{seat}"), &self.cpus, move || {
            worker::run(&pool, seat)
        }) {
            Ok(started) => *thread = Some(started),
            Err(cause) => {
                drop(thread);
                log::write(
                    log::Level::Warning,
                    format_args!("cannot start a worker: {cause}"),
                );
                self.do_without(seat);
            }
        }
    }

    fn do_without(self: &Arc<Self>, seat: usize) {
        let mut roster = self.roster.lock();
        if seat == HOST_SEAT {
            roster.stand_in = StandIn::Missing;
        } else {
            roster.looking -= 1;
            roster.regulars -= 1;
        }
        self.staff(roster);
    }

    /// Blocks the thread of `seat`, which the roster has booked as asleep, until it is woken.
    pub(super) fn sleep(&self, seat: usize) {
        let alarm = &self.berths[seat].alarm;
        while alarm.swap(0, Ordering::Acquire) == 0 {
            futex::wait(alarm, 0);
        }
    }

    /// Runs every ready job on the calling thread.
    fn drain<'a>(self: &'a Arc<Self>, mut roster: MutexGuard<'a, Roster>) {
        if std::mem::replace(&mut roster.draining, true) {
            return;
        }
        while let Some(shift) = roster.join_any() {
            drop(roster);
            let needed = shift.job.shape.stack_bytes;
            if !thread::stack_fits(needed) {
                shift.job.abandon(Error::NoThread(format!(
                    "the calling thread lacks the {needed} bytes of stack to stand in for one"
                )));
            }
            self.serve(shift, HOST_SEAT, |_| true);
            roster = self.roster.lock();
        }
        roster.draining = false;
    }

    /// Works on a job for as long as `go_on` agrees, and finishes it if nobody else remains.
    pub(super) fn serve(
        self: &Arc<Self>,
        shift: Shift,
        seat: usize,
        go_on: impl FnMut(u64) -> bool,
    ) {
        let job = self.work(shift, seat, go_on);
        let mut roster = self.roster.lock();
        let unfinished = job.has_unclaimed();
        match roster.leave(job) {
            Some(done) => {
                drop(roster);
                done.finish().run_callbacks();
            }
            None if unfinished => self.announce(roster),
            None => {}
        }
    }

    /// The working part of `serve`. The caller still has to leave the job.
    pub(super) fn work(
        self: &Arc<Self>,
        Shift { job, is_first }: Shift,
        seat: usize,
        mut go_on: impl FnMut(u64) -> bool,
    ) -> Arc<Job> {
        self.honour_pause();
        if is_first {
            job.node.start().run_callbacks();
        }
        job.work(seat, |nanos| {
            if nanos > OVERRUN_NANOS && job.widen(self.seats) && job.has_unclaimed() {
                self.announce(self.roster.lock());
            }
            self.honour_pause();
            go_on(nanos)
        });
        job
    }
}
