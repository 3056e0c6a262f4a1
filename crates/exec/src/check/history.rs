//! Who has written, and who has read, each piece of an object in a launch.
//!
//! A cell has the mark of the last plain write. If the object is read too, it has two more marks for
//! reads and atomics, so that whoever writes next differs from at least one of two unordered readers.
//! All threads share the cells and take no lock, so two accesses at the same instant may miss each
//! other; they never give a false report.

use std::ops::Range;
use std::sync::atomic::AtomicU64;

use super::bounds::Pointer;
use super::order::{Order, Relation};
use super::shadow::{Mark, Numbering, Shadow};
use ursa_compiler::check::Site;
use ursa_ir::Result;

const LARGEST_GRAIN: usize = 16;

/// What a kernel may do to an object.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    /// The least grain of its writes, if there are any. No write covers only part of such a cell.
    pub grain: Option<usize>,
    /// It has reads or atomics.
    pub is_shared: bool,
}

impl Usage {
    pub fn of(site: &Site) -> Self {
        Self {
            grain: site.writes.then_some(site.grain),
            is_shared: site.reads || site.is_atomic,
        }
    }

    pub fn join(self, other: Self) -> Self {
        Self {
            grain: self.grain.into_iter().chain(other.grain).min(),
            is_shared: self.is_shared || other.is_shared,
        }
    }
}

pub struct History {
    /// Cells are `1 << shift` bytes, and aligned.
    shift: u32,
    numbers: Range<usize>,
    is_shared: bool,
    is_local: bool,
    shadow: Shadow,
}

/// A history, in the form that is quickest to use.
#[derive(Clone, Copy)]
pub struct Cells<'a> {
    shift: u32,
    first: usize,
    written: &'a [AtomicU64],
    /// Empty if the object is only written.
    shared: &'a [[AtomicU64; 2]],
    pub is_local: bool,
}

/// An access, as its cells see it.
#[derive(Clone, Copy)]
pub struct Visit<'a, F> {
    pub order: &'a Order<'a>,
    pub mark: Mark,
    pub lane: u32,
    /// Is given each earlier access that races with it.
    pub on_race: F,
}

impl History {
    pub fn new(
        range: Range<usize>,
        usage: Usage,
        is_local: bool,
        numbering: Numbering,
    ) -> Result<Self> {
        let shift = usage.grain.unwrap_or(usize::MAX).min(LARGEST_GRAIN).ilog2();
        let numbers = range.start >> shift..(range.end >> shift) + 1;
        let slots = numbers.len() * if usage.is_shared { 3 } else { 1 };
        Ok(Self {
            shift,
            numbers,
            is_shared: usage.is_shared,
            is_local,
            shadow: Shadow::new(slots, is_local, numbering)?,
        })
    }

    pub fn cells(&self) -> Cells<'_> {
        let (written, rest) = self.shadow.slots().split_at(self.numbers.len());
        Cells {
            shift: self.shift,
            first: self.numbers.start,
            written,
            shared: if self.is_shared {
                rest.as_chunks().0
            } else {
                &[]
            },
            is_local: self.is_local,
        }
    }
}

impl Cells<'_> {
    /// The indices of the cells that an access touches.
    #[inline(always)]
    pub fn under(&self, pointer: Pointer) -> Range<usize> {
        let index = |address: usize| (address >> self.shift) - self.first;
        index(pointer.address)..index(pointer.address + pointer.bytes - 1) + 1
    }

    /// Looks at a cell for a plain write, and does not change it.
    #[inline(always)]
    pub fn examine(&self, cell: usize, visit: &Visit<impl Fn(Mark)>) {
        self.look(&self.written[cell], visit);
        if let Some([one, two]) = self.shared.get(cell) {
            self.look(one, visit);
            self.look(two, visit);
        }
    }

    #[inline(always)]
    pub fn overwrite(&self, cell: usize, mark: Mark) {
        mark.store(&self.written[cell]);
    }

    /// Looks at a cell for a read or an atomic operation, and marks it. Says whether it was written.
    #[inline(always)]
    pub fn share(&self, cell: usize, visit: &Visit<impl Fn(Mark)>) -> bool {
        let (written, &Visit { order, mark, .. }) = (&self.written[cell], visit);
        let was_written = self.look(written, visit).1 != Relation::Absent;
        if let Some([one, two]) = self.shared.get(cell) {
            let [(a, first), (b, second)] = [self.look(one, visit), self.look(two, visit)];
            if mark.writes() && !was_written {
                mark.store(written);
            } else if first != Relation::Unordered {
                mark.store(one);
            } else if second != Relation::Unordered
                // One barrier would order both of those, but not this one.
                || !order.is_of_this_group(a) && order.are_near(a, b)
            {
                mark.store(two);
            }
        }
        was_written
    }

    #[inline(always)]
    fn look(&self, slot: &AtomicU64, visit: &Visit<impl Fn(Mark)>) -> (Mark, Relation) {
        let earlier = Mark::load(slot);
        let relation = visit.order.relation(earlier, visit.lane, self.is_local);
        if relation == Relation::Unordered && earlier.conflicts_with(visit.mark) {
            (visit.on_race)(earlier);
        }
        (earlier, relation)
    }
}
