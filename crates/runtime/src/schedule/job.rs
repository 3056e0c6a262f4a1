//! Sharing out the units of one ready command.
//!
//! Each slot owns a contiguous share, the same from launch to launch, so its data stays in that
//! core's cache and on its NUMA node. A thread takes batches from the front of its own share, and
//! then from the back of the nearest other one. A job that is too small to share needs only a counter.
//! So does an ordered job, whose units all threads take one by one.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::node::Worklist;
use super::shares::{Deal, Ledger, MOST_GRAINS, Shares, Side};
use super::tree::{FAN_OUT, Member};
use super::{Node, Timestamps, Work, Workload};
use crate::os::thread;
use crate::sync::{AtomicU64, AtomicUsize, Mutex, Ordering};
use crate::{Error, os};

/// Less work than this is not worth another thread.
const NANOS_PER_THREAD: u64 = 6_000;
/// Batches shrink towards the end of a share, down to this, so that threads finish together.
const SHORTEST_BATCH_NANOS: u64 = 1_500;
/// A thread looks up from its work this often.
const LONGEST_BATCH_NANOS: u64 = 100_000;
/// Before it steals from another NUMA node, a thread leaves that node's own threads this share of
/// the time that it has worked, within bounds.
const RESTRAINT_SHARE: u64 = 8;
const RESTRAINT_NANOS: (u64, u64) = (50_000, 5_000_000);

pub struct Job {
    pub node: Arc<Node>,
    pub workload: Workload,
    work: Box<dyn Work>,
    /// Units per grain. Shares count in grains.
    grain: u64,
    deal: Deal,
    /// A job that has several shares gets one when it starts.
    ledger: Option<Ledger>,
    /// The first unclaimed grain of a job that has no ledger.
    next: AtomicU64,
    /// How many threads the job can use.
    width: AtomicUsize,
    error: Mutex<Option<Error>>,
}

/// Bounds on a thread's next batch, in grains.
struct Pace {
    least: u64,
    most: u64,
}

impl Pace {
    fn after(grains: u64, nanos: u64) -> Self {
        let within = |limit: u64| (grains * limit / nanos.max(1)).max(1);
        // Cheap grains may be followed by dear ones.
        let most = within(LONGEST_BATCH_NANOS).min(grains * 8);
        Self {
            least: within(SHORTEST_BATCH_NANOS).min(most),
            most,
        }
    }

    fn batch(&self, left: u64) -> u64 {
        (left / 3).clamp(self.least, self.most).min(left)
    }
}

impl Job {
    pub fn new(node: Arc<Node>, work: Box<dyn Work>, workload: Workload, slots: usize) -> Self {
        let units = workload.units.end - workload.units.start;
        let (least_grain, nanos) = match workload.is_ordered {
            true => (1, None),
            false => (units.div_ceil(MOST_GRAINS), workload.nanos),
        };
        let grain = least_grain.next_multiple_of(1 << workload.grain_bits);
        let grains = units.div_ceil(grain);
        let worthwhile = nanos.map_or(u64::MAX, |nanos| nanos / NANOS_PER_THREAD);
        let shares = worthwhile.clamp(1, grains.min(slots as u64)) as usize;
        Self {
            node,
            workload,
            work,
            grain,
            deal: Deal {
                grains,
                shares,
                slots,
            },
            ledger: None,
            next: AtomicU64::new(0),
            width: AtomicUsize::new(shares),
            error: Mutex::new(None),
        }
    }

    /// Call before the first thread joins.
    pub fn open(&mut self, ledger: impl FnOnce() -> Ledger) {
        self.ledger = (!self.workload.is_ordered && self.deal.shares > 1).then(ledger);
    }

    /// Call after the last thread has left.
    pub fn close(&mut self) -> Option<Ledger> {
        self.ledger.take()
    }

    /// Once false, false for ever.
    pub fn has_unclaimed(&self) -> bool {
        match &self.ledger {
            Some(ledger) => ledger.has_unclaimed(),
            None => self.next.load(Ordering::Relaxed) < self.deal.grains,
        }
    }

    fn width(&self) -> usize {
        self.width.load(Ordering::Relaxed)
    }

    /// How many more threads it wants. One that can use the whole pool always wants them all, as a
    /// thread may come by another way than the one on which a seat is kept for it.
    pub fn seats_left(&self, seats_taken: usize) -> usize {
        match self.width() {
            width if width == self.deal.slots => width,
            width => width.saturating_sub(seats_taken),
        }
    }

    /// Whether any regular worker of `member` has a share.
    pub fn is_dealt_to(&self, member: &Member) -> bool {
        self.deal.owners(&member.regulars()) > 0
    }

    /// How many seats `member` takes at a time.
    pub fn seats_for(&self, member: &Member) -> usize {
        match self.width() {
            width if width == self.deal.slots => member.regulars().len(),
            ..=FAN_OUT => 1,
            _ => self.deal.owners(&member.regulars()).max(1),
        }
    }

    /// A crew may keep seats that its threads are too busy to fill. Says whether each would then
    /// hold up a whole grain.
    pub fn could_miss_a_thread(&self) -> bool {
        self.deal.shares > FAN_OUT && self.deal.shares as u64 == self.deal.grains
    }

    /// Lets every thread in, and says whether that is more than before.
    pub fn widen(&self) -> bool {
        let slots = self.deal.slots;
        self.width() < slots
            && self.has_unclaimed()
            && self.width.swap(slots, Ordering::Relaxed) < slots
    }

    /// Whether a thread that joins can expect to be free again within a batch's time or so.
    pub fn is_easy_to_leave(&self) -> bool {
        let per_grain = self.workload.nanos.map(|nanos| nanos / self.deal.grains);
        self.workload.is_predictable
            && !self.workload.may_wait
            && per_grain.is_some_and(|nanos| nanos <= 4 * LONGEST_BATCH_NANOS)
    }

    /// Runs batches until none is left, or until `go_on`, given the time so far, says no. Returns
    /// the time that they took.
    pub fn work(&self, slot: usize, go_on: impl FnMut(u64) -> bool) -> u64 {
        let deal = &self.deal;
        match &self.ledger {
            Some(ledger) => self.work_on_shares(&Shares { ledger, deal }, slot, go_on),
            None => self.work_in_order(go_on),
        }
    }

    fn work_in_order(&self, mut go_on: impl FnMut(u64) -> bool) -> u64 {
        let (mut pace, grains) = (self.first_pace(), self.deal.grains);
        let (start, mut nanos) = (os::now(), 0);
        // Other threads may have taken more, but this saves a look at the counter.
        let mut left = grains;
        while left > 0 {
            let count = pace.batch(left);
            let first = self.next.fetch_add(count, Ordering::Relaxed);
            if first >= grains {
                break;
            }
            let end = grains.min(first + count);
            self.run(&(first..end));
            let before = std::mem::replace(&mut nanos, os::now() - start);
            if !self.workload.is_ordered {
                pace = Pace::after(end - first, nanos - before);
            }
            if !go_on(nanos) {
                break;
            }
            left = grains - end;
        }
        nanos
    }

    fn work_on_shares(
        &self,
        shares: &Shares,
        slot: usize,
        mut go_on: impl FnMut(u64) -> bool,
    ) -> u64 {
        let mut pace = self.first_pace();
        let (mut share, mut from) = (slot, Side::Front);
        // In a narrower job, a node may have been dealt a share and no seat.
        let mut keeps_to_node = self.deal.shares == self.deal.slots;
        let (mut last, mut nanos) = (os::now(), 0);
        while self.has_unclaimed() {
            let Some(grains) = shares.claim(share, from, |left| pace.batch(left)) else {
                let Some(victim) = shares.nearest(slot) else {
                    break;
                };
                if victim.is_remote && std::mem::take(&mut keeps_to_node) {
                    if !self.leave_to_others(nanos, &mut go_on) {
                        break;
                    }
                    last = os::now();
                } else {
                    (share, from) = (victim.slot, Side::Back);
                }
                continue;
            };
            self.run(&grains);
            let now = os::now();
            pace = Pace::after(grains.end - grains.start, now - last);
            (nanos, last) = (nanos + now - last, now);
            if !go_on(nanos) {
                break;
            }
        }
        nanos
    }

    /// Gives other nodes time to do their own shares, so that an even launch touches each page from
    /// one node. Says whether there is still reason to help them.
    #[cold]
    fn leave_to_others(&self, worked: u64, mut go_on: impl FnMut(u64) -> bool) -> bool {
        let (step, most) = RESTRAINT_NANOS;
        let steps = (worked / RESTRAINT_SHARE).clamp(step, most) / step;
        (0..steps).all(|_| !thread::spin_until(step, || !self.has_unclaimed()) && go_on(worked))
    }

    /// The estimate may be far too low, so the first batch leaves most of a share to others.
    fn first_pace(&self) -> Pace {
        let Some(nanos) = self.workload.nanos.filter(|_| !self.workload.is_ordered) else {
            return Pace { least: 1, most: 1 };
        };
        let Deal { grains, shares, .. } = self.deal;
        let Pace { least, most } = Pace::after(grains, nanos);
        let most = most.min(grains.div_ceil(8 * shares as u64));
        Pace {
            least: least.min(most),
            most,
        }
    }

    fn run(&self, grains: &Range<u64>) {
        let Range { start, end } = self.workload.units;
        let unit = |grain: u64| {
            grain
                .saturating_mul(self.grain)
                .saturating_add(start)
                .min(end)
        };
        let run = AssertUnwindSafe(|| self.work.run(unit(grains.start)..unit(grains.end)));
        if let Err(error) = catch_unwind(run).unwrap_or(Err(Error::Panicked)) {
            self.abandon(error);
        }
    }

    /// Fails the job, and withdraws what is unclaimed.
    pub fn abandon(&self, error: Error) {
        self.error.lock().get_or_insert(error);
        match &self.ledger {
            Some(ledger) => ledger.withdraw_all(),
            None => self.next.store(self.deal.grains, Ordering::Relaxed),
        }
    }

    /// Ends the node, after letting go of all that the work kept alive.
    pub fn finish(self, busy_nanos: u64) -> Worklist {
        let error = self.error.into_inner();
        if error.is_none() {
            let times = Timestamps {
                ended: os::now(),
                ..self.node.timestamps()
            };
            self.work.finished(busy_nanos, times);
        }
        drop(self.work);
        self.node.end(error.map_or(Ok(()), Err))
    }
}
