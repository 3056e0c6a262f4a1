//! Sharing out the units of one ready command.
//!
//! Each seat owns a contiguous share, the same from launch to launch, so its data stays in that
//! core's cache. A thread takes chunks from the front of its own share, and then from the back of
//! the fullest other one. An ordered job has one share, from whose front all take single units.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::node::Aftermath;
use super::{Node, Shape, Timestamps, Work};
use crate::sync::{AtomicU64, AtomicUsize, Mutex, Ordering};
use crate::{Error, os};

/// Less work than this is not worth another thread.
const NANOS_PER_THREAD: u64 = 6_000;
/// Chunks shrink towards the end of a share, down to this, so that threads finish together.
const SHORTEST_CHUNK_NANOS: u64 = 1_500;
/// A thread looks up from its work this often.
const LONGEST_CHUNK_NANOS: u64 = 100_000;

pub struct Job {
    pub node: Arc<Node>,
    pub shape: Shape,
    work: Box<dyn Work>,
    /// Units per block. Shares count in blocks, so that both ends fit one word.
    block: u64,
    shares: Box<[Share]>,
    /// How many threads the job can use.
    width: AtomicUsize,
    busy_nanos: AtomicU64,
    error: Mutex<Option<Error>>,
}

/// The unclaimed blocks of a seat: the first in the low half, the end in the high half.
struct Share {
    blocks: AtomicU64,
    /// Keeps the next share off this cache line. Alignment would too, but is slow to allocate.
    _gap: [u64; 15],
}

#[derive(Clone, Copy)]
enum End {
    Front,
    Back,
}

impl Share {
    fn pack(blocks: Range<u64>) -> u64 {
        blocks.end << 32 | blocks.start
    }

    fn unpack(word: u64) -> Range<u64> {
        word & u64::from(u32::MAX)..word >> 32
    }

    fn left(&self) -> u64 {
        let blocks = Self::unpack(self.blocks.load(Ordering::Relaxed));
        blocks.end - blocks.start
    }

    fn claim(&self, from: End, pace: &Pace) -> Option<Range<u64>> {
        let mut word = self.blocks.load(Ordering::Relaxed);
        loop {
            let Range { start, end } = Self::unpack(word);
            if start == end {
                return None;
            }
            let count = pace.chunk(end - start);
            let (claimed, rest) = match from {
                End::Front => (start..start + count, start + count..end),
                End::Back => (end - count..end, start..end - count),
            };
            let rest = Self::pack(rest);
            match self
                .blocks
                .compare_exchange(word, rest, Ordering::Relaxed, Ordering::Relaxed)
            {
                Ok(_) => return Some(claimed),
                Err(current) => word = current,
            }
        }
    }
}

/// Bounds on a thread's next chunk, in blocks.
struct Pace {
    least: u64,
    most: u64,
}

impl Pace {
    fn after(blocks: u64, nanos: u64) -> Self {
        let within = |limit: u64| (blocks * limit / nanos.max(1)).max(1);
        // Cheap blocks may be followed by dear ones.
        let most = within(LONGEST_CHUNK_NANOS).min(blocks * 8);
        Self {
            least: within(SHORTEST_CHUNK_NANOS).min(most),
            most,
        }
    }

    fn chunk(&self, left: u64) -> u64 {
        (left / 3).clamp(self.least, self.most).min(left)
    }
}

impl Job {
    pub fn new(node: Arc<Node>, work: Box<dyn Work>, shape: Shape, seats: usize) -> Self {
        let units = shape.units.end - shape.units.start;
        let block = units.div_ceil(u32::MAX.into());
        let blocks = units.div_ceil(block);
        let nanos = shape.nanos.filter(|_| !shape.is_ordered);
        let worthwhile = nanos.map_or(u64::MAX, |nanos| nanos / NANOS_PER_THREAD);
        let width = worthwhile.clamp(1, blocks.min(seats as u64));
        let shares = if shape.is_ordered { 1 } else { width };
        let share = |seat| Share::pack(blocks * seat / shares..blocks * (seat + 1) / shares);
        Self {
            node,
            shape,
            work,
            block,
            shares: (0..shares)
                .map(|seat| Share {
                    blocks: AtomicU64::new(share(seat)),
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

    /// Lets `seats` threads in, and says whether that is more than before.
    pub fn widen(&self, seats: usize) -> bool {
        self.width() < seats && self.width.swap(seats, Ordering::Relaxed) < seats
    }

    /// Whether a thread that joins can expect to be free again within a chunk's time or so.
    pub fn is_easy_to_leave(&self) -> bool {
        let per_block = self.shape.nanos.map(|nanos| nanos / self.blocks());
        self.shape.is_predictable
            && !self.shape.may_wait
            && per_block.is_some_and(|nanos| nanos <= 4 * LONGEST_CHUNK_NANOS)
    }

    fn blocks(&self) -> u64 {
        (self.shape.units.end - self.shape.units.start).div_ceil(self.block)
    }

    /// Runs chunks until none is left, or until `go_on`, given the time so far, says no.
    pub fn work(&self, seat: usize, mut go_on: impl FnMut(u64) -> bool) {
        let mut pace = self.first_pace();
        let (mut share, mut from) = match self.shares.get(seat) {
            Some(own) => (own, End::Front),
            None if self.shape.is_ordered => (&self.shares[0], End::Front),
            None => (&self.shares[seat % self.shares.len()], End::Back),
        };
        let start = os::now();
        let mut last = start;
        loop {
            let Some(blocks) = share.claim(from, &pace) else {
                let others = self.shares.iter().map(|share| (share.left(), share));
                match others.max_by_key(|&(left, _)| left) {
                    Some((1.., fullest)) => (share, from) = (fullest, End::Back),
                    _ => break,
                }
                continue;
            };
            self.run(&blocks);
            let now = os::now();
            if !self.shape.is_ordered {
                pace = Pace::after(blocks.end - blocks.start, now - last);
            }
            last = now;
            if !go_on(now - start) {
                break;
            }
        }
        self.busy_nanos.fetch_add(last - start, Ordering::Relaxed);
    }

    /// The estimate may be far too low, so the first chunk leaves most of a share to others.
    fn first_pace(&self) -> Pace {
        let Some(nanos) = self.shape.nanos.filter(|_| !self.shape.is_ordered) else {
            return Pace { least: 1, most: 1 };
        };
        let Pace { least, most } = Pace::after(self.blocks(), nanos);
        let most = most.min(self.blocks().div_ceil(8 * self.shares.len() as u64));
        Pace {
            least: least.min(most),
            most,
        }
    }

    fn run(&self, blocks: &Range<u64>) {
        let Range { start, end } = self.shape.units;
        let unit = |block: u64| {
            block
                .saturating_mul(self.block)
                .saturating_add(start)
                .min(end)
        };
        let run = AssertUnwindSafe(|| self.work.run(unit(blocks.start)..unit(blocks.end)));
        if let Err(error) = catch_unwind(run).unwrap_or(Err(Error::Panicked)) {
            self.abandon(error);
        }
    }

    /// Fails the job, and withdraws what is unclaimed.
    pub fn abandon(&self, error: Error) {
        self.error.lock().get_or_insert(error);
        for share in &self.shares {
            share.blocks.store(0, Ordering::Relaxed);
        }
    }

    /// Ends the node, after letting go of all that the work kept alive.
    pub fn finish(self) -> Aftermath {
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
