//! Sharing out the units of one ready command.
//!
//! Each slot owns a contiguous share, the same from launch to launch, so its data stays in that
//! core's cache. A thread takes batches from the front of its own share, and then from the back of
//! the fullest other one. An ordered job has one share, from whose front all take single units.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::node::Worklist;
use super::{Node, Timestamps, Work, Workload};
use crate::sync::{AtomicU64, AtomicUsize, Mutex, Ordering};
use crate::{Error, os};

/// Less work than this is not worth another thread.
const NANOS_PER_THREAD: u64 = 6_000;
/// Batches shrink towards the end of a share, down to this, so that threads finish together.
const SHORTEST_BATCH_NANOS: u64 = 1_500;
/// A thread looks up from its work this often.
const LONGEST_BATCH_NANOS: u64 = 100_000;

pub struct Job {
    pub node: Arc<Node>,
    pub workload: Workload,
    work: Box<dyn Work>,
    /// Units per grain. Shares count in grains, so that both ends fit one word.
    grain: u64,
    shares: Box<[Share]>,
    /// How many threads the job can use.
    width: AtomicUsize,
    busy_nanos: AtomicU64,
    error: Mutex<Option<Error>>,
}

/// The unclaimed grains of a slot: the first in the low half, the end in the high half.
struct Share {
    grains: AtomicU64,
    /// Keeps the next share off this cache line. Alignment would too, but is slow to allocate.
    _gap: [u64; 15],
}

#[derive(Clone, Copy)]
enum Side {
    Front,
    Back,
}

impl Share {
    fn pack(grains: Range<u64>) -> u64 {
        grains.end << 32 | grains.start
    }

    fn unpack(word: u64) -> Range<u64> {
        word & u64::from(u32::MAX)..word >> 32
    }

    fn left(&self) -> u64 {
        let grains = Self::unpack(self.grains.load(Ordering::Relaxed));
        grains.end - grains.start
    }

    fn claim(&self, from: Side, pace: &Pace) -> Option<Range<u64>> {
        let mut word = self.grains.load(Ordering::Relaxed);
        loop {
            let Range { start, end } = Self::unpack(word);
            if start == end {
                return None;
            }
            let count = pace.batch(end - start);
            let (claimed, rest) = match from {
                Side::Front => (start..start + count, start + count..end),
                Side::Back => (end - count..end, start..end - count),
            };
            let rest = Self::pack(rest);
            match self
                .grains
                .compare_exchange(word, rest, Ordering::Relaxed, Ordering::Relaxed)
            {
                Ok(_) => return Some(claimed),
                Err(current) => word = current,
            }
        }
    }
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
        let grain = (units.div_ceil(u32::MAX.into())).next_multiple_of(1 << workload.grain_bits);
        let grains = units.div_ceil(grain);
        let nanos = workload.nanos.filter(|_| !workload.is_ordered);
        let worthwhile = nanos.map_or(u64::MAX, |nanos| nanos / NANOS_PER_THREAD);
        let width = worthwhile.clamp(1, grains.min(slots as u64));
        let shares = if workload.is_ordered { 1 } else { width };
        let share = |slot| Share::pack(grains * slot / shares..grains * (slot + 1) / shares);
        Self {
            node,
            workload,
            work,
            grain,
            shares: (0..shares)
                .map(|slot| Share {
                    grains: AtomicU64::new(share(slot)),
                    _gap: [0; _],
                })
                .collect(),
            width: AtomicUsize::new(width as usize),
            busy_nanos: AtomicU64::new(0),
            error: Mutex::new(None),
        }
    }

    /// Once false, false for ever.
    pub fn has_unclaimed(&self) -> bool {
        self.shares.iter().any(|share| share.left() > 0)
    }

    pub fn width(&self) -> usize {
        self.width.load(Ordering::Relaxed)
    }

    /// Lets `slots` threads in, and says whether that is more than before.
    pub fn widen(&self, slots: usize) -> bool {
        self.width() < slots && self.width.swap(slots, Ordering::Relaxed) < slots
    }

    /// Whether a thread that joins can expect to be free again within a batch's time or so.
    pub fn is_easy_to_leave(&self) -> bool {
        let per_grain = self.workload.nanos.map(|nanos| nanos / self.grains());
        self.workload.is_predictable
            && !self.workload.may_wait
            && per_grain.is_some_and(|nanos| nanos <= 4 * LONGEST_BATCH_NANOS)
    }

    fn grains(&self) -> u64 {
        (self.workload.units.end - self.workload.units.start).div_ceil(self.grain)
    }

    /// Runs batches until none is left, or until `go_on`, given the time so far, says no.
    pub fn work(&self, slot: usize, mut go_on: impl FnMut(u64) -> bool) {
        let mut pace = self.first_pace();
        let (mut share, mut from) = match self.shares.get(slot) {
            Some(own) => (own, Side::Front),
            None if self.workload.is_ordered => (&self.shares[0], Side::Front),
            None => (&self.shares[slot % self.shares.len()], Side::Back),
        };
        let start = os::now();
        let mut last = start;
        loop {
            let Some(grains) = share.claim(from, &pace) else {
                let others = self.shares.iter().map(|share| (share.left(), share));
                match others.max_by_key(|&(left, _)| left) {
                    Some((1.., fullest)) => (share, from) = (fullest, Side::Back),
                    _ => break,
                }
                continue;
            };
            self.run(&grains);
            let now = os::now();
            if !self.workload.is_ordered {
                pace = Pace::after(grains.end - grains.start, now - last);
            }
            last = now;
            if !go_on(now - start) {
                break;
            }
        }
        self.busy_nanos.fetch_add(last - start, Ordering::Relaxed);
    }

    /// The estimate may be far too low, so the first batch leaves most of a share to others.
    fn first_pace(&self) -> Pace {
        let Some(nanos) = self.workload.nanos.filter(|_| !self.workload.is_ordered) else {
            return Pace { least: 1, most: 1 };
        };
        let Pace { least, most } = Pace::after(self.grains(), nanos);
        let most = most.min(self.grains().div_ceil(8 * self.shares.len() as u64));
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
        for share in &self.shares {
            share.grains.store(0, Ordering::Relaxed);
        }
    }

    /// Ends the node, after letting go of all that the work kept alive.
    pub fn finish(self) -> Worklist {
        let error = self.error.into_inner();
        if error.is_none() {
            let times = Timestamps {
                ended: os::now(),
                ..self.node.timestamps()
            };
            self.work.finished(self.busy_nanos.into_inner(), times);
        }
        drop(self.work);
        self.node.end(error.map_or(Ok(()), Err))
    }
}
