//! The checker's state while one thread runs a piece of a launch.

use std::cell::Cell;

use super::FaultKind;
use super::bounds::Pointer;
use super::history::Visit;
use super::order::Order;
use super::reporter::{Deed, Reporter};
use super::shadow::Mark;
use super::targets::{Target, Targets};
use ursa_compiler::check::Site;

/// No access promises a better alignment.
const DECOY_ALIGN: usize = 4096;

pub struct Session<'a> {
    pub sites: &'a [Site],
    pub reporter: Reporter<'a>,
    pub targets: Targets<'a>,
    pub order: Order<'a>,
    /// The kernel's arguments, and the table after them.
    pub arguments: *const u8,
    /// For each item of the group, 0 or one more than the site at which it waits: for its
    /// sub-group, and for the group. The kernel writes them.
    pub waiting: [&'a [Cell<u32>]; 2],
    pub sub_group_size: usize,
    pub decoy: Vec<u8>,
}

impl<'a> Session<'a> {
    /// Whether the access may be made.
    ///
    /// # Safety
    /// `value` is null, or has the bytes that the access will write: one byte, for a fill.
    #[inline(always)]
    pub unsafe fn allows(
        &mut self,
        pointer: Pointer,
        number: usize,
        item: u64,
        value: *const u8,
    ) -> bool {
        let site = &self.sites[number];
        if let Err((kind, object)) = self.targets.judge(pointer, number, site) {
            self.reporter.access(
                kind,
                Deed {
                    item,
                    site: number,
                    pointer,
                },
                object,
            );
            return false;
        }
        if self.targets.latest[number].cells.is_some() {
            let lane = self.order.lane(item);
            // SAFETY: the access is in bounds, and the caller vouches for the value.
            unsafe {
                self.record(
                    Deed {
                        item,
                        site: number,
                        pointer,
                    },
                    lane,
                    value,
                )
            };
        }
        true
    }

    /// Zeroed memory for a refused access to use instead.
    #[cold]
    pub fn decoy(&mut self, bytes: usize) -> usize {
        self.decoy
            .resize(self.decoy.len().max(bytes + DECOY_ALIGN), 0);
        let start = self.decoy.as_ptr().align_offset(DECOY_ALIGN);
        let decoy = &mut self.decoy[start..][..bytes];
        decoy.fill(0);
        decoy.as_mut_ptr() as usize
    }

    /// # Safety
    /// As for [`allows`](Self::allows), of an access that is allowed.
    #[inline(always)]
    unsafe fn record(&mut self, deed: Deed, lane: u32, value: *const u8) {
        let (site, order) = (&self.sites[deed.site], &self.order);
        let Target {
            object,
            cells: Some(cells),
        } = &self.targets.latest[deed.site]
        else {
            return;
        };
        let (mark, under) = (order.mark(lane, deed.site, site), cells.under(deed.pointer));
        // SAFETY: as the caller promises.
        let on_race = |earlier| unsafe { self.judge_race(deed, earlier, value) };
        let visit = Visit {
            order,
            mark,
            lane,
            on_race,
        };
        if site.writes && !site.is_atomic {
            for cell in under.clone() {
                cells.examine(cell, &visit);
            }
            // Whoever sees the mark has to see the value too, though other lanes and threads may
            // look before the kernel has stored it.
            if !value.is_null() {
                // SAFETY: as the caller promises.
                unsafe { write(deed.pointer, value, site) };
            }
            return under.for_each(|cell| cells.overwrite(cell, mark));
        }
        let mut was_written = false;
        for cell in under {
            was_written |= cells.share(cell, &visit);
        }
        if !was_written && cells.is_local && site.reads {
            self.reporter
                .access(FaultKind::Uninitialised, deed, Some(*object));
        }
        if site.is_atomic {
            self.order.atomic(lane, site, cells.is_local);
        }
    }

    /// Many kernels have several work-items set one flag, which is harmless on every device.
    ///
    /// # Safety
    /// As for [`record`](Self::record).
    #[cold]
    unsafe fn judge_race(&self, deed: Deed, earlier: Mark, value: *const u8) {
        let (memory, step) = (
            deed.pointer.address as *const u8,
            usize::from(!self.sites[deed.site].fills),
        );
        // SAFETY: both are that long. Other threads may be writing, as the kernel lets them.
        let is_same = |at| unsafe { memory.add(at).read_volatile() == *value.add(at * step) };
        if !(earlier.writes() && !value.is_null() && (0..deed.pointer.bytes).all(is_same)) {
            self.reporter
                .race(deed, earlier, self.targets.latest[deed.site].object);
        }
    }

    /// The first item to leave a barrier or a collective accounts for it.
    pub fn meet(&mut self, whole_group: bool, item: u64) {
        let (lane, waiting) = (
            self.order.lane(item),
            self.waiting[usize::from(whole_group)],
        );
        let ticket = waiting[lane as usize].get();
        if ticket == 0 {
            return;
        }
        self.order.meet(whole_group, lane);
        if whole_group {
            // Without an early exit, this is vectorised.
            if waiting
                .iter()
                .fold(0, |odd, seat| odd | seat.get() ^ ticket)
                != 0
            {
                self.report_divergence(item - u64::from(lane));
            }
            return waiting.iter().for_each(|seat| seat.set(0));
        }
        let mut teams = waiting.chunks(self.sub_group_size);
        let team = teams
            .nth(lane as usize / self.sub_group_size)
            .unwrap_or_default();
        let met = team.iter().filter(|seat| seat.get() == ticket);
        met.for_each(|seat| seat.set(0));
    }

    #[cold]
    fn report_divergence(&self, first_item: u64) {
        let site = |seat: &Cell<u32>| (seat.get() as usize).checked_sub(1);
        let mut items = (first_item..).zip(self.waiting[1].iter().map(site));
        if let Some((item, Some(site))) = items.clone().find(|(_, site)| site.is_some())
            && let Some((other, elsewhere)) = items.find(|&(_, other)| other != Some(site))
        {
            self.reporter.barrier(item, site, other, elsewhere);
        }
    }
}

/// # Safety
/// As for [`Session::record`], with a value.
#[inline(always)]
unsafe fn write(pointer: Pointer, value: *const u8, site: &Site) {
    let memory = pointer.address as *mut u8;
    // SAFETY: both are that long.
    unsafe {
        match pointer.bytes {
            bytes if site.fills => memory.write_bytes(*value, bytes),
            // The commonest sizes need no call.
            4 => memory.copy_from(value, 4),
            8 => memory.copy_from(value, 8),
            bytes => memory.copy_from(value, bytes),
        }
    }
}
