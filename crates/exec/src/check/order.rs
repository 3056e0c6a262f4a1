//! Whether an earlier access of a launch is sure to come before the present one.
//!
//! A group runs on one thread, and has a clock that ticks at each barrier, collective and atomic
//! write. Atomics are judged generously, so that locks and "last group done" counters raise no false
//! alarm: a work-item that has used the result of any atomic read counts as having heard of all
//! that a group did before its last atomic write.

use std::sync::atomic::{AtomicU64, Ordering, fence};

use super::calm::Calm;
use super::chunk::each;
use super::shadow::{Mark, Numbering};
use ursa_compiler::check::Site;

#[derive(Clone, Copy, PartialEq)]
pub enum Relation {
    /// The mark is not of this launch, or is in local memory and of another group.
    Absent,
    Before,
    Unordered,
}

/// One thread's view, of the group that it is running.
pub struct Order<'a> {
    numbering: Numbering,
    /// For each group, a mark with the time after its last atomic write to global memory. Empty if
    /// the kernel makes none.
    releases: &'a [AtomicU64],
    group_size: u32,
    sub_group_size: u32,
    first_item: u64,
    first_number: u32,
    group: usize,
    time: u32,
    group_met: u32,
    sub_group_met: Vec<u32>,
    /// For each item, the time after the group's last atomic write before its own last atomic read.
    /// 0 if it has made none.
    heard_of: Vec<u32>,
    last_write: u32,
    /// Whether any item has used an atomic read, and one of global memory.
    has_listened: bool,
    has_listened_afar: bool,
}

impl<'a> Order<'a> {
    pub fn new(
        numbering: Numbering,
        releases: &'a [AtomicU64],
        group_size: u32,
        sub_group_size: u32,
    ) -> Self {
        Self {
            numbering,
            releases,
            group_size,
            sub_group_size,
            // No launch comes this far, so the first item begins a group.
            first_item: 1 << 63,
            first_number: 0,
            group: 0,
            time: 0,
            group_met: 0,
            sub_group_met: vec![0; group_size.div_ceil(sub_group_size) as usize],
            heard_of: vec![0; group_size as usize],
            last_write: 0,
            has_listened: false,
            has_listened_afar: false,
        }
    }

    /// Catches up with the executor, and gives the item's linear local id.
    #[inline(always)]
    pub fn lane(&mut self, item: u64) -> u32 {
        match item.wrapping_sub(self.first_item) {
            lane if lane < self.group_size.into() => lane as u32,
            _ => self.begin_group(item),
        }
    }

    #[cold]
    fn begin_group(&mut self, item: u64) -> u32 {
        let size = u64::from(self.group_size);
        let first = item - item % size;
        (self.first_item, self.first_number) = (first, self.numbering.number(first));
        self.group = (item / size) as usize;
        (self.time, self.group_met, self.last_write) = (1, 1, 1);
        self.sub_group_met.fill(0);
        if std::mem::take(&mut self.has_listened) {
            self.heard_of.fill(0);
        }
        self.has_listened_afar = false;
        (item - first) as u32
    }

    fn tick(&mut self) -> u32 {
        self.time = Mark::LAST_TIME.min(self.time + 1);
        if self.time == Mark::LAST_TIME {
            // The clock has run out, so nothing more can be told within the group.
            self.group_met = u32::MAX;
        }
        self.time
    }

    #[inline(always)]
    pub fn mark(&self, lane: u32, number: usize, site: &Site) -> Mark {
        Mark::new(
            self.first_number.wrapping_add(lane),
            self.time,
            number,
            site,
        )
    }

    /// The whole group has met, or else the sub-group of `lane`.
    pub fn meet(&mut self, whole_group: bool, lane: u32) {
        let (time, sub_group) = (self.tick(), (lane / self.sub_group_size) as usize);
        let (met, size) = match whole_group {
            true => (&mut self.group_met, self.group_size),
            false => (&mut self.sub_group_met[sub_group], self.sub_group_size),
        };
        *met = time.max(*met);
        let mut teams = self.heard_of.chunks_mut(size as usize);
        if let Some(team) = teams
            .nth((lane / size) as usize)
            .filter(|_| self.has_listened)
        {
            team.fill(team.iter().copied().max().unwrap_or(0));
        }
    }

    /// The lanes of a chunk, which starts at `first`, have each made an atomic access.
    #[inline(never)]
    pub fn atomics(&mut self, first: u32, lanes: u64, site: &Site, is_local: bool) {
        if site.writes {
            self.last_write = self.tick();
            if let Some(release) = self.releases.get(self.group).filter(|_| !is_local) {
                self.mark(first, 0, site).store(release);
                // The kernel's atomic may be relaxed, and whoever sees it must find the mark.
                fence(Ordering::Release);
            }
        }
        if site.observes {
            each(lanes).for_each(|lane| self.heard_of[first as usize + lane] = self.last_write);
            self.has_listened = true;
            self.has_listened_afar |= !is_local;
        }
    }

    #[inline(always)]
    pub fn calm(&self, is_local: bool) -> Calm {
        let group = (self.first_number, self.group_size);
        Calm {
            group,
            launch: if is_local {
                group
            } else {
                self.numbering.span()
            },
            group_met: self.group_met,
        }
    }

    #[inline(always)]
    pub fn relation(&self, earlier: Mark, lane: u32, is_local: bool) -> Relation {
        let (other, time) = (
            earlier.item().wrapping_sub(self.first_number),
            earlier.time(),
        );
        let is_before = if other < self.group_size && time != 0 {
            time < self.group_met
                || other == lane
                || time < self.time && self.has_met(other, time, lane)
        } else {
            match self.numbering.item(earlier) {
                Some(item) if !is_local => {
                    self.has_listened_afar && self.has_heard(item, time, lane)
                }
                _ => return Relation::Absent,
            }
        };
        if is_before {
            Relation::Before
        } else {
            Relation::Unordered
        }
    }

    /// Whether `lane` has met `other` of its group since `time`, short of a barrier for all.
    #[inline(never)]
    fn has_met(&self, other: u32, time: u32, lane: u32) -> bool {
        let sub_group = lane / self.sub_group_size;
        time < self.heard_of[lane as usize]
            || time < self.sub_group_met[sub_group as usize]
                && other / self.sub_group_size == sub_group
    }

    /// Of what an item of another group did at `time`.
    #[inline(never)]
    fn has_heard(&self, item: u64, time: u32, lane: u32) -> bool {
        let group = (item / u64::from(self.group_size)) as usize;
        fence(Ordering::Acquire);
        let release = self.releases.get(group).map(Mark::load);
        let release = release.filter(|&release| self.numbering.item(release).is_some());
        self.heard_of[lane as usize] != 0
            && release.is_some_and(|release| release.time() > time.min(Mark::LAST_TIME - 1))
    }
}
