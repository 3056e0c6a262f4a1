//! Who has written, and who has read, each piece of an object in a launch.
//!
//! A cell has the mark of the last plain write. If the object is read too, it has two more marks for
//! reads and atomics, so that whoever writes next differs from at least one of two unordered readers.
//! All threads share the cells and take no lock, so two accesses at the same instant may miss each
//! other; they never give a false report.
//!
//! Most accesses find only marks that are [calm](Calm), which is told for a row of cells at once.
//! The rest are looked at one by one.

use std::array::from_fn;
use std::ops::Range;
use std::sync::atomic::AtomicU64;

use ursa_compiler::check::Site;
use ursa_ir::Result;
use ursa_lanes::MAX_WIDTH;

use super::bounds::Pointer;
use super::calm::Calm;
use super::chunk::each;
use super::order::{Order, Relation};
use super::shadow::{Mark, Numbering, Shadow};

const LARGEST_GRAIN: usize = 16;
/// Spare cells at each end, under the lanes of a row that take no part.
const MARGIN: usize = MAX_WIDTH as usize;

/// What a kernel may do to an object.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    /// The least grain of its writes, if there are any. No write covers only part of such a cell.
    pub grain: Option<usize>,
    /// It has reads that may race, or atomics.
    pub is_shared: bool,
}

impl Usage {
    pub fn of(site: &Site) -> Self {
        Self {
            grain: site.writes.then_some(site.grain),
            is_shared: site.reads && site.may_race || site.is_atomic,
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
    first: usize,
    count: usize,
    is_shared: bool,
    shadow: Shadow,
}

/// A history, in the form that is quickest to use.
#[derive(Clone, Copy)]
pub struct Cells<'a> {
    shift: u32,
    first: usize,
    written: &'a [AtomicU64],
    /// `None` if the object is only written.
    shared: Option<[&'a [AtomicU64]; 2]>,
}

/// An access, as its cells see it.
#[derive(Clone, Copy)]
pub struct Visit<'a, F> {
    pub order: &'a Order<'a>,
    pub mark: Mark,
    pub lane: u32,
    pub is_local: bool,
    /// Is given each earlier access that races with it.
    pub on_race: F,
}

/// The plain accesses of `N` neighbouring lanes to as many evenly spaced cells.
#[derive(Clone, Copy)]
pub struct Row<const N: usize> {
    pub cell: usize,
    /// From each lane's cell to the next's. It is not 0, and may wrap.
    pub step: usize,
    /// That of the first lane.
    pub mark: Mark,
    /// A bit for each lane that takes part.
    pub lanes: u64,
}

impl History {
    pub fn new(
        range: Range<usize>,
        usage: Usage,
        is_local: bool,
        numbering: Numbering,
    ) -> Result<Self> {
        let shift = usage.grain.unwrap_or(usize::MAX).min(LARGEST_GRAIN).ilog2();
        let first = (range.start >> shift).wrapping_sub(MARGIN);
        let count = ((range.end >> shift).wrapping_sub(first) + 1 + MARGIN).next_multiple_of(8);
        let slots = count * if usage.is_shared { 3 } else { 1 };
        Ok(Self {
            shift,
            first,
            count,
            is_shared: usage.is_shared,
            shadow: Shadow::new(slots, is_local, numbering)?,
        })
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.shadow.slots())
    }

    pub fn cells(&self) -> Cells<'_> {
        let plane = |number: usize| &self.shadow.slots()[number * self.count..][..self.count];
        Cells {
            shift: self.shift,
            first: self.first,
            written: plane(0),
            shared: self.is_shared.then(|| [plane(1), plane(2)]),
        }
    }
}

impl<const N: usize> Row<N> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn cell_of(&self, lane: usize) -> usize {
        self.cell.wrapping_add(lane.wrapping_mul(self.step))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn load(&self, plane: &[AtomicU64]) -> [Mark; N] {
        if self.step != 1 {
            // A lane that takes no part may lie far outside.
            let cell = |lane: usize| self.cell_of(lane) * (self.lanes >> lane & 1) as usize;
            return from_fn(
                #[inline(always)]
                |lane| Mark::load(&plane[cell(lane)]),
            );
        }
        let slots = plane[self.cell..][..N].as_ptr();
        // SAFETY: there are so many slots, and any bits are a mark. This is a vector load, in which
        // each aligned word is read whole, whatever another thread stores meanwhile.
        unsafe { slots.cast::<[Mark; N]>().read() }
    }

    /// Gives these lanes' cells their marks.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn store(&self, plane: &[AtomicU64], lanes: u64) {
        if self.step != 1 || lanes != (1 << N) - 1 {
            return each(lanes)
                .for_each(|lane| self.mark.beside(lane).store(&plane[self.cell_of(lane)]));
        }
        let slots = &plane[self.cell..][..N];
        let marks: [Mark; N] = from_fn(|lane| self.mark.beside(lane));
        // SAFETY: as for the load.
        unsafe { slots.as_ptr().cast_mut().cast::<[Mark; N]>().write(marks) }
    }

    /// The lanes that take part, and of which the test holds.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn those(&self, test: impl Fn(usize) -> bool) -> u64 {
        let mut bits = 0u8;
        for lane in 0..N {
            bits |= u8::from(test(lane)) << lane;
        }
        u64::from(bits) & self.lanes
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn troubled(&self, marks: &[Mark; N], calm: &Calm) -> u64 {
        #[cfg(target_arch = "x86_64")]
        if let ([low, high], []) = marks.as_chunks() {
            let high = calm.fails(high, self.mark.beside(4));
            return (calm.fails(low, self.mark) | high << 4) & self.lanes;
        }
        self.those(
            #[inline(always)]
            |lane| !calm.holds(marks[lane], self.mark.beside(lane)),
        )
    }
}

impl Cells<'_> {
    pub fn grain(&self) -> usize {
        1 << self.shift
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn index(&self, address: usize) -> usize {
        (address >> self.shift).wrapping_sub(self.first)
    }

    /// The indices of the cells that an access touches.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn under(&self, pointer: Pointer) -> Range<usize> {
        self.index(pointer.address)..self.index(pointer.address + pointer.bytes - 1) + 1
    }

    /// Whether a row of writes finds nothing to look at.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn admit_writes<const N: usize>(&self, row: Row<N>, calm: &Calm) -> bool {
        let mut troubled = row.troubled(&row.load(self.written), calm);
        if let Some([one, two]) = self.shared {
            troubled |= row.troubled(&row.load(one), calm) | row.troubled(&row.load(two), calm);
        }
        troubled == 0
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn overwrite<const N: usize>(&self, row: Row<N>) {
        row.store(self.written, row.lanes);
    }

    /// Marks a row of reads, as [`share`](Self::share) would, unless it finds something to look at.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn take_reads<const N: usize>(&self, row: Row<N>, calm: &Calm) -> bool {
        if row.troubled(&row.load(self.written), calm) != 0 {
            return false;
        }
        let Some([one, two]) = self.shared else {
            return true;
        };
        let (a, b) = (row.load(one), row.load(two));
        let (first, second) = (row.troubled(&a, calm), row.troubled(&b, calm));
        if first | second != 0 {
            let writes =
                row.those(|n| a[n].writes()) & first | row.those(|n| b[n].writes()) & second;
            if writes != 0 {
                return false;
            }
            let is_spare = |n: usize| calm.can_spare(a[n], b[n]);
            row.store(two, first & (!second | row.those(is_spare)));
        }
        row.store(one, row.lanes & !first);
        true
    }

    /// All the marks of a cell.
    pub fn marks(&self, cell: usize) -> impl Iterator<Item = Mark> {
        let planes = std::iter::once(self.written).chain(self.shared.into_iter().flatten());
        planes.map(move |plane| Mark::load(&plane[cell]))
    }

    /// Looks at a cell for a plain write, and does not change it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn examine(&self, cell: usize, visit: &Visit<impl Fn(Mark)>) {
        visit.look(&self.written[cell]);
        if let Some([one, two]) = self.shared {
            visit.look(&one[cell]);
            visit.look(&two[cell]);
        }
    }

    /// Looks at a cell for a read or an atomic operation, and marks it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn share(&self, cell: usize, visit: &Visit<impl Fn(Mark)>, calm: &Calm) {
        let (written, mark) = (&self.written[cell], visit.mark);
        let was_written = visit.look(written).1 != Relation::Absent;
        if let Some([one, two]) = self.shared {
            let (one, two) = (&one[cell], &two[cell]);
            let [(a, first), (b, second)] = [visit.look(one), visit.look(two)];
            if mark.writes() && !was_written {
                mark.store(written);
            } else if first != Relation::Unordered {
                mark.store(one);
            } else if second != Relation::Unordered || calm.can_spare(a, b) {
                mark.store(two);
            }
        }
    }
}

impl<F: Fn(Mark)> Visit<'_, F> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn look(&self, slot: &AtomicU64) -> (Mark, Relation) {
        let earlier = Mark::load(slot);
        let relation = self.order.relation(earlier, self.lane, self.is_local);
        if relation == Relation::Unordered && earlier.conflicts_with(self.mark) {
            (self.on_race)(earlier);
        }
        (earlier, relation)
    }
}
