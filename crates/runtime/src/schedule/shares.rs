//! The unclaimed grains of a job, by slot, and finding the nearest that are left.
//!
//! Each crew has a mask of the members that still have some, so a search is a walk up the tree and
//! down again. A bit is cleared after its grains are gone, by whoever notices first.

use std::ops::Range;
use std::sync::Arc;

use super::tree::{Member, OwnCacheLine, Place, ROOT, Tree};
use crate::sync::{AtomicU64, Ordering::Relaxed};

/// Both ends of a share fit one word, beside a tag.
const GRAIN_BITS: u32 = 24;
pub const MOST_GRAINS: u64 = (1 << GRAIN_BITS) - 1;
const TAG_SHIFT: u32 = 2 * GRAIN_BITS;

/// How grains are dealt to slots. Fewer shares than slots are spread evenly, so a part of the range
/// goes to the same NUMA node whatever their number.
#[derive(Clone, Copy)]
pub struct Deal {
    pub grains: u64,
    pub shares: usize,
    pub slots: usize,
}

impl Deal {
    fn shares_before(&self, slot: usize) -> usize {
        match self.shares == self.slots {
            true => slot,
            false => (slot * self.shares).div_ceil(self.slots),
        }
    }

    /// How many of `slots` have a share.
    pub fn owners(&self, slots: &Range<usize>) -> usize {
        self.shares_before(slots.end) - self.shares_before(slots.start)
    }

    fn share(&self, slot: usize) -> Range<u64> {
        let before = |slot| self.grains * self.shares_before(slot) as u64 / self.shares as u64;
        before(slot)..before(slot + 1)
    }
}

/// A word for each slot and each crew. Jobs use it in turn, and a word with an earlier job's tag
/// stands for what was dealt. So no thread has to write them all.
pub struct Ledger {
    tree: Arc<Tree>,
    tag: u16,
    /// The first unclaimed grain, with the end above it.
    shares: Box<[OwnCacheLine<AtomicU64>]>,
    masks: Box<[OwnCacheLine<AtomicU64>]>,
}

impl Ledger {
    pub fn new(tree: &Arc<Tree>) -> Self {
        let words = |count| (0..count).map(|_| OwnCacheLine(AtomicU64::new(0)));
        Self {
            tree: tree.clone(),
            tag: 1,
            shares: words(tree.slots()).collect(),
            masks: words(tree.crews.len()).collect(),
        }
    }

    /// Makes it ready for another job, unless its tags are used up.
    pub fn renew(mut self) -> Option<Self> {
        self.tag = self.tag.checked_add(1)?;
        Some(self)
    }

    fn tagged(&self, value: u64) -> u64 {
        u64::from(self.tag) << TAG_SHIFT | value
    }

    /// What a word holds, if this job has written it.
    fn untagged(&self, word: u64) -> Option<u64> {
        Some(word ^ self.tagged(0)).filter(|value| value >> TAG_SHIFT == 0)
    }

    /// Once false, false for ever.
    pub fn has_unclaimed(&self) -> bool {
        self.masks[ROOT].0.load(Relaxed) != self.tagged(0)
    }

    pub fn withdraw_all(&self) {
        self.masks[ROOT].0.store(self.tagged(0), Relaxed);
    }
}

#[derive(Clone, Copy)]
pub enum Side {
    Front,
    Back,
}

/// A share that had grains left a moment ago.
pub struct Victim {
    pub slot: usize,
    /// It is on another NUMA node than the thief.
    pub is_remote: bool,
}

/// A ledger, as one job reads it. The words order no memory: the locks that a thread takes to join
/// and to leave a job do that.
pub struct Shares<'a> {
    pub ledger: &'a Ledger,
    pub deal: &'a Deal,
}

impl Shares<'_> {
    /// Takes as many grains from a share as `count` says, given how many it has.
    pub fn claim(&self, slot: usize, from: Side, count: impl Fn(u64) -> u64) -> Option<Range<u64>> {
        let (ledger, share) = (self.ledger, &self.ledger.shares[slot].0);
        let mut word = share.load(Relaxed);
        loop {
            let Range { start, end } = match ledger.untagged(word) {
                Some(ends) => ends & MOST_GRAINS..ends >> GRAIN_BITS,
                None => self.deal.share(slot),
            };
            if start == end {
                self.strike_off(ledger.tree.place(slot));
                return None;
            }
            let count = count(end - start);
            let (claimed, rest) = match from {
                Side::Front => (start..start + count, start + count..end),
                Side::Back => (end - count..end, start..end - count),
            };
            let new = ledger.tagged(rest.end << GRAIN_BITS | rest.start);
            if let Err(current) = share.compare_exchange(word, new, Relaxed, Relaxed) {
                word = current;
                continue;
            }
            if rest.is_empty() {
                self.strike_off(ledger.tree.place(slot));
            }
            return Some(claimed);
        }
    }

    fn mask(&self, crew: usize, word: u64) -> u64 {
        self.ledger.untagged(word).unwrap_or_else(|| {
            let has_share = |member: &Member| u64::from(self.deal.owners(&member.slots) > 0);
            let members = self.ledger.tree.crews[crew].members.iter();
            members.rfold(0, |mask, member| mask << 1 | has_share(member))
        })
    }

    /// The members of a crew that may have grains left.
    fn stocked(&self, crew: usize) -> u64 {
        self.mask(crew, self.ledger.masks[crew].0.load(Relaxed))
    }

    /// Notes that a member has nothing left, nor the crews in which it was the last to have any.
    fn strike_off(&self, place: Place) {
        for Place { crew, member } in self.ledger.tree.upwards(place) {
            let clear = |word| {
                let mask = self.mask(crew, word);
                (mask >> member & 1 == 1).then(|| self.ledger.tagged(mask ^ 1 << member))
            };
            match (self.ledger.masks[crew].0).fetch_update(Relaxed, Relaxed, clear) {
                Ok(before) if self.mask(crew, before) == 1 << member => {}
                _ => return,
            }
        }
    }

    /// A share in the smallest crew around `thief` that has grains left.
    pub fn nearest(&self, thief: usize) -> Option<Victim> {
        let tree = &*self.ledger.tree;
        while self.ledger.has_unclaimed() {
            let mut around = tree.upwards(tree.place(thief)).map(|place| place.crew);
            let crew = around.find(|&crew| self.stocked(crew) != 0)?;
            if let Some(slot) = self.descend(crew, thief) {
                let is_remote = tree.crews[crew].spans_nodes;
                return Some(Victim { slot, is_remote });
            }
        }
        None
    }

    /// The digits of `choice` pick the way down, so that neighbouring thieves part ways.
    fn descend(&self, mut crew: usize, mut choice: usize) -> Option<usize> {
        let tree = &*self.ledger.tree;
        loop {
            let mask = self.stocked(crew);
            let count = mask.count_ones() as usize;
            let mut stocked = (0..tree.crews[crew].members.len()).filter(|at| mask >> at & 1 == 1);
            let Some(member) = choice.checked_rem(count).and_then(|nth| stocked.nth(nth)) else {
                // The thread that emptied it may have lost its CPU before it could say so.
                self.strike_off(tree.crews[crew].above?);
                return None;
            };
            let member = tree.member(Place { crew, member });
            match member.crew {
                Some(below) => (crew, choice) = (below, choice / count),
                None => return Some(member.slots.start),
            }
        }
    }
}
