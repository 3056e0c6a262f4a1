//! Takes note of a chunk's accesses to shared memory, before the kernel makes them.
//!
//! All that is common is inlined into one function for each kind of CPU. A debug build leaves it apart,
//! as its frame would not fit a work-item's stack.

use std::sync::atomic::{Ordering, fence};

use ursa_compiler::check::{Role, Site, Taint};

use super::bounds::{self, Pointer};
use super::chunk::{Chunk, each};
use super::history::{Cells, Row, Visit};
use super::reporter::Deed;
use super::session::{Session, Unset, Visitor};
use super::shadow::Mark;
use super::targets::Target;
use super::{ObjectKind, Written};

/// As many marks as fill the widest register.
const ROW: usize = 8;
/// Lanes that are no further apart than this cannot wrap around the address space and land inside.
const LONGEST_STRIDE: u64 = 1 << 32;

/// The one with the widest vectors that this CPU has.
pub fn visitor() -> Visitor {
    macro_rules! compiled {
        ($(#[$features:meta])?) => {{
            $(#[$features])?
            unsafe fn visit(session: &mut Session, site: usize, chunk: &Chunk) -> Unset {
                // SAFETY: the caller's promise is the same.
                unsafe { session.visit(site, *chunk, session.sites[site].bytes) }
            }
            visit
        }};
    }
    #[cfg(target_arch = "x86_64")]
    {
        use std::is_x86_feature_detected as has;
        if has!("avx2") && has!("bmi1") && has!("bmi2") && has!("lzcnt") {
            if has!("avx512vl") && has!("avx512bw") && has!("avx512dq") {
                return compiled!(#[target_feature(enable = "avx512vl,avx512bw,avx512dq,bmi1,bmi2,lzcnt")]);
            }
            return compiled!(#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt")]);
        }
    }
    compiled!()
}

/// The accesses of some lanes, which are all allowed, and all to one object.
struct Batch<'s, 'a> {
    session: &'s Session<'a>,
    number: usize,
    site: &'s Site,
    target: &'s Target<'a>,
    chunk: Chunk,
    bytes: usize,
    /// The linear local id of lane 0.
    first_lane: u32,
}

impl Session<'_> {
    /// Passes over lanes whose address is wrong: their guard reports that, and they touch nothing.
    ///
    /// # Safety
    /// The chunk's values are as long as it says, for an access of so many bytes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn visit(&mut self, number: usize, mut chunk: Chunk, bytes: usize) -> Unset {
        chunk.address = chunk.address.simplified(chunk.lanes, bytes);
        chunk.base = chunk.base.simplified(chunk.lanes, 0);
        let site = &self.sites[number];
        // Its guard reports what is wrong. This finds the object that the other lanes likely share.
        let _ = (self.targets).judge(chunk.pointer(chunk.ends()[0], bytes), number, site);
        let object = &self.targets.latest[number].object;
        let is_allowed = |lane| bounds::allows_again(object, chunk.pointer(lane, bytes), site);
        let is_even = |stride: i64| {
            stride as usize & (site.align - 1) == 0 && stride.unsigned_abs() <= LONGEST_STRIDE
        };
        let are_allowed = match chunk.address.stride().is_some_and(is_even) {
            true if chunk.base.stride() == Some(0) => chunk.ends().into_iter().all(is_allowed),
            _ => each(chunk.lanes).all(is_allowed),
        };
        // SAFETY: as the caller promises.
        unsafe {
            match are_allowed {
                true => self.visit_allowed(number, chunk, bytes),
                false => self.visit_apart(number, chunk, bytes),
            }
        }
    }

    /// # Safety
    /// As for [`visit`](Self::visit).
    #[inline(never)]
    pub unsafe fn visit_apart(&mut self, number: usize, chunk: Chunk, bytes: usize) -> Unset {
        let (site, mut all) = (&self.sites[number], Unset::default());
        for lane in each(chunk.lanes) {
            if (self.targets.judge(chunk.pointer(lane, bytes), number, site)).is_ok() {
                let lanes = 1 << lane;
                // SAFETY: as the caller promises.
                let unset = unsafe { self.visit_allowed(number, Chunk { lanes, ..chunk }, bytes) };
                all.lanes |= unset.lanes;
                all.taint = all.taint.max(unset.taint);
            }
        }
        all
    }

    /// # Safety
    /// As for [`visit`](Self::visit), and the site's latest target allows each lane's access.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn visit_allowed(&mut self, number: usize, chunk: Chunk, bytes: usize) -> Unset {
        let (site, first_lane) = (&self.sites[number], self.order.lane(chunk.item));
        let batch = Batch {
            session: self,
            number,
            site,
            target: &self.targets.latest[number],
            chunk,
            bytes,
            first_lane,
        };
        let Target {
            written,
            cells,
            rivals,
            ..
        } = batch.target;
        if site.role == Role::Spoil {
            written.inspect(|written| batch.spoil(written));
            return Unset::default();
        }
        let unset = match written {
            Some(written) if !written.is_whole() => batch.track(written),
            _ => Unset::default(),
        };
        if site.may_race && !rivals.is_empty() {
            batch.meet_rivals();
        }
        // A write that has strayed from another object may be narrower than this one's cells.
        let suits = |it: &&Cells| site.may_race && (!site.writes || site.grain >= it.grain());
        let Some(cells) = cells.as_ref().filter(suits) else {
            return unset;
        };
        match (site.is_atomic, site.writes) {
            (false, false) => batch.read(cells),
            (false, true) => batch.write(cells),
            (true, _) => {
                each(chunk.lanes).for_each(|lane| batch.record(cells, lane));
                let is_local = batch.is_local();
                self.order.atomics(first_lane, chunk.lanes, site, is_local);
            }
        }
        unset
    }
}

impl Batch<'_, '_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn is_local(&self) -> bool {
        self.target.object.kind == ObjectKind::Local
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pointer(&self, lane: usize) -> Pointer {
        self.chunk.pointer(lane, self.bytes)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn mark(&self, lane: usize) -> Mark {
        (self.session.order).mark(self.first_lane + lane as u32, self.number, self.site)
    }

    fn deed(&self, lane: usize) -> Deed {
        Deed {
            item: self.chunk.item + lane as u64,
            site: self.number,
            pointer: self.pointer(lane),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn is_contiguous(&self) -> bool {
        self.chunk.address.stride() == Some(self.bytes as i64)
    }

    /// The first address and the length of all the accesses, if they leave no gap.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn span(&self) -> Option<(usize, usize)> {
        let [first, last] = self.chunk.ends();
        (self.is_contiguous() && self.chunk.is_dense()).then(|| {
            (
                self.chunk.address.at(first),
                (last + 1 - first) * self.bytes,
            )
        })
    }

    /// Finds the lanes that read unset bytes, and marks those that are written.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn track(&self, written: &Written) -> Unset {
        let (Chunk { lanes, address, .. }, mut unset) = (self.chunk, Unset::default());
        if self.site.gives_taint || self.site.updates {
            let lacks = |lane| u64::from(written.lacks(address.at(lane), self.bytes));
            let lacking = match address.stride() {
                Some(0) => lacks(0) * lanes,
                _ => each(lanes).fold(0, |bits, lane| bits | lacks(lane) << lane),
            };
            if lacking != 0 {
                unset = self.weigh(written, lacking);
            }
        }
        if self.site.writes {
            match self.span() {
                Some((start, bytes)) => written.mark(start, bytes),
                None => each(lanes).for_each(|lane| written.mark(address.at(lane), self.bytes)),
            }
        }
        unset
    }

    #[inline(never)]
    fn weigh(&self, written: &Written, lanes: u64) -> Unset {
        let first = lanes.trailing_zeros() as usize;
        let address = self.chunk.address.at(first);
        let is_new = !self.session.suspected[self.number].replace(true);
        if !self.is_local() {
            // SAFETY: the accesses are allowed.
            let look = |at, reach| unsafe { written.look_for_host_writes(at, reach) };
            each(lanes).for_each(|lane| look(self.chunk.address.at(lane), Some(self.bytes)));
            if is_new {
                look(address, None);
            }
            if written.is_whole() {
                return Unset::default();
            }
        }
        if is_new {
            let is_grave = match self.is_local() {
                true => !written.may_be_padding(address),
                false => written.is_blank(),
            };
            self.session.grave[self.number].set(is_grave);
        }
        if self.site.updates {
            (self.session.reporter).unset_operand(self.deed(first), self.target.object);
        }
        let taint = Taint::new(self.number, self.session.grave[self.number].get());
        Unset {
            lanes,
            taint: taint.0,
        }
    }

    #[cold]
    fn spoil(&self, written: &Written) {
        each(self.chunk.lanes).for_each(|it| written.unmark(self.chunk.address.at(it), self.bytes));
        self.session.targets.local.publish();
    }

    /// Calls `take` for the rows that cover the chunk, if its lanes have whole cells of their own,
    /// evenly spaced.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn rows(&self, cells: &Cells, mut take: impl FnMut(usize, Row<ROW>)) -> bool {
        let (Chunk { address, lanes, .. }, grain) = (self.chunk, cells.grain());
        let are_apart = |stride: &i64| stride.unsigned_abs() as usize >= self.bytes;
        let Some(stride) = address.stride().filter(are_apart) else {
            return false;
        };
        if (stride as usize | self.bytes | address.at(0)) & (grain - 1) != 0 {
            return false;
        }
        let ([first, last], mark) = (self.chunk.ends(), self.mark(0));
        let step = (stride >> grain.trailing_zeros()) as usize;
        for lane in (first / ROW..last / ROW + 1).map(|row| row * ROW) {
            // Only the address of a lane that takes part is sure not to have wrapped.
            let start = cells
                .index(address.at(first))
                .wrapping_add(lane.wrapping_sub(first).wrapping_mul(step));
            for part in 0..self.bytes >> grain.trailing_zeros() {
                let row = Row {
                    cell: start.wrapping_add(part),
                    step,
                    mark: mark.beside(lane),
                    lanes: lanes >> lane & ((1 << ROW) - 1),
                };
                take(lane, row);
            }
        }
        true
    }

    /// One row for each cell under a lane.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn singles(&self, cells: &Cells, lane: usize) -> impl Iterator<Item = Row<1>> + use<> {
        let (mark, lanes) = (self.mark(lane), 1);
        (cells.under(self.pointer(lane))).map(move |cell| Row {
            cell,
            step: 1,
            mark,
            lanes,
        })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(&self, cells: &Cells) {
        let (calm, mut left) = (self.session.order.calm(self.is_local()), 0);
        let are_rows = self.rows(
            cells,
            #[inline(always)]
            |lane, row| {
                if !cells.take_reads(row, &calm) {
                    left |= row.lanes << lane;
                }
            },
        );
        if self.chunk.address.stride() == Some(0) {
            // A cell has room for only two readers.
            let [first, last] = self.chunk.ends();
            left = 1 << first | 1 << last;
        } else if !are_rows {
            left = self.chunk.lanes;
        }
        for lane in each(left) {
            for row in self.singles(cells, lane) {
                if !cells.take_reads(row, &calm) {
                    self.record_apart(cells, lane);
                    break;
                }
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write(&self, cells: &Cells) {
        let (calm, mut are_calm) = (self.session.order.calm(self.is_local()), true);
        let are_rows = self.rows(
            cells,
            #[inline(always)]
            |_, row| are_calm &= cells.admit_writes(row, &calm),
        );
        if are_rows && are_calm {
            let has_values = self.chunk.value.stride() == self.chunk.address.stride();
            match self.span().filter(|_| has_values && !self.site.fills) {
                Some((start, bytes)) => self.put(start, self.chunk.ends()[0], bytes),
                None => each(self.chunk.lanes).for_each(|lane| self.put_own(lane)),
            }
            self.rows(
                cells,
                #[inline(always)]
                |_, row| cells.overwrite(row),
            );
            return;
        }
        for lane in each(self.chunk.lanes) {
            let mut are_calm = true;
            for row in self.singles(cells, lane) {
                are_calm &= cells.admit_writes(row, &calm);
            }
            if !are_calm {
                self.record_apart(cells, lane);
            }
            self.put_own(lane);
            for row in self.singles(cells, lane) {
                cells.overwrite(row);
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn put_own(&self, lane: usize) {
        self.put(self.chunk.address.at(lane), lane, self.bytes);
    }

    /// Makes a write ahead of the kernel, with the values from `lane` on. Whoever sees its mark has
    /// to see its value too.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn put(&self, address: usize, lane: usize, bytes: usize) {
        let (memory, value) = (address as *mut u8, self.chunk.value.at(lane) as *const u8);
        // SAFETY: the access is allowed, and whoever gave the chunk has vouched for its values.
        unsafe {
            match bytes {
                _ if value.is_null() => {}
                _ if self.site.fills => memory.write_bytes(*value, bytes),
                // The commonest sizes need no call.
                4 => memory.copy_from(value, 4),
                8 => memory.copy_from(value, 8),
                64 => memory.copy_from(value, 64),
                _ => memory.copy_from(value, bytes),
            }
        }
        fence(Ordering::Release);
    }

    #[inline(never)]
    fn record_apart(&self, cells: &Cells, lane: usize) {
        self.record(cells, lane);
    }

    /// Holds one lane's access against each mark that it finds. All but a plain write leave theirs.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn record(&self, cells: &Cells, lane: usize) {
        let (order, is_local) = (&self.session.order, self.is_local());
        let visit = Visit {
            order,
            mark: self.mark(lane),
            lane: self.first_lane + lane as u32,
            is_local,
            on_race: |earlier| self.race(lane, earlier),
        };
        for cell in cells.under(self.pointer(lane)) {
            match self.site.writes && !self.site.is_atomic {
                true => cells.examine(cell, &visit),
                false => cells.share(cell, &visit, &order.calm(is_local)),
            }
        }
    }

    #[cold]
    fn race(&self, lane: usize, earlier: Mark) {
        if !self.is_harmless(lane, earlier) {
            (self.session.reporter).race(self.deed(lane), earlier, self.target.object);
        }
    }

    /// Many kernels have several work-items set one flag, which is harmless on every device.
    fn is_harmless(&self, lane: usize, earlier: Mark) -> bool {
        let [memory, value] =
            [self.chunk.address, self.chunk.value].map(|it| it.at(lane) as *const u8);
        let step = usize::from(!self.site.fills);
        // SAFETY: both are that long. Other threads may be writing, as the kernel lets them.
        let is_same = |at| unsafe { memory.add(at).read_volatile() == *value.add(at * step) };
        earlier.writes() && !value.is_null() && (0..self.bytes).all(is_same)
    }

    /// Holds each lane's access against the marks of launches that are not ordered with this one.
    #[inline(never)]
    fn meet_rivals(&self) {
        for rival in self.target.rivals {
            let cells = rival.history.cells();
            // A read may have been of another part of its cell.
            let overlaps = |mark: &Mark| mark.writes() || self.site.grain >= cells.grain();
            for lane in each(self.chunk.lanes) {
                let marks = cells
                    .under(self.pointer(lane))
                    .flat_map(|cell| cells.marks(cell));
                let races = |&mark: &Mark| {
                    rival.launch.numbering.item(mark).is_some()
                        && mark.conflicts_with(self.mark(lane))
                        && !self.is_harmless(lane, mark)
                };
                if let Some(mark) = marks.filter(overlaps).find(races) {
                    let (reporter, object) = (&self.session.reporter, self.target.object);
                    return reporter.launch_race(self.deed(lane), rival, mark, object);
                }
            }
        }
    }
}
