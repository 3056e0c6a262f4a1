//! The checker's state while one thread runs a piece of a launch.

use std::cell::Cell;

use ursa_compiler::check::{Origin, Role, Site, Taint};

use super::bounds::Pointer;
use super::chunk::{Chunk, each};
use super::order::Order;
use super::reporter::{Deed, Reporter};
use super::targets::Targets;
use super::{FaultKind, Object, ObjectKind};

/// No access promises a better alignment.
const DECOY_ALIGN: usize = 4096;

/// The lanes that read unset bytes, and their taint.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Unset {
    pub lanes: u64,
    pub taint: u32,
}

/// [`Session::visit`], compiled for some CPU.
pub type Visitor = unsafe fn(&mut Session, usize, &Chunk) -> Unset;

pub struct Session<'a> {
    pub sites: &'a [Site],
    pub reporter: Reporter<'a>,
    pub targets: Targets<'a>,
    pub order: Order<'a>,
    pub visitor: Visitor,
    /// The kernel's arguments, and the table after them.
    pub arguments: *const u8,
    /// For each item of the group, 0 or one more than the site at which it waits: for its
    /// sub-group, and for the group. The kernel writes them.
    pub waiting: [&'a [Cell<u32>]; 2],
    /// For each site, the start of the object that it last used, and at how many offsets there an
    /// access may start. The kernel reads them.
    pub allowed: &'a [Cell<[usize; 2]>],
    pub sub_group_size: usize,
    pub decoy: Vec<u8>,
    /// For each site, whether it has read unset bytes, and whether its first were [grave](Taint::GRAVE).
    pub suspected: &'a [Cell<bool>],
    pub grave: &'a [Cell<bool>],
}

impl Session<'_> {
    /// Whether the access may be made. If not, that is reported.
    #[inline(always)]
    pub fn allows(&mut self, pointer: Pointer, number: usize, item: u64) -> bool {
        let (site, verdict) = (
            number,
            self.targets.judge(pointer, number, &self.sites[number]),
        );
        let deed = Deed {
            item,
            site,
            pointer,
        };
        let object = self.targets.latest[number].object;
        match verdict {
            Err((kind, object)) => self.reporter.access(kind, deed, object),
            Ok(()) if object.is_out_of_reach => {
                (self.reporter).access(FaultKind::Peer, deed, Some(object))
            }
            Ok(()) if object.is_read_only && self.sites[number].writes => {
                (self.reporter).access(FaultKind::ReadOnly, deed, Some(object))
            }
            Ok(()) => self.allowed[number].set([object.start, object.bytes + 1 - pointer.bytes]),
        }
        verdict.is_ok()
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

    /// Plays the site's role for a chunk.
    ///
    /// # Safety
    /// The chunk is as instrumenting makes it for that site.
    #[inline(always)]
    pub unsafe fn watch(&mut self, site: usize, chunk: &Chunk) -> Unset {
        match self.sites[site].role {
            // SAFETY: as the caller promises, and the visitor suits this CPU.
            Role::Watch | Role::Spoil => return unsafe { (self.visitor)(self, site, chunk) },
            Role::Use => self.report_use(site, chunk),
            Role::Start => self.targets.local.begin_group(),
            Role::Meeting { whole_group } => self.meet(whole_group, chunk),
            Role::SureBarrier => {
                let lane = self.order.lane(chunk.item);
                self.order.meet(true, lane);
                self.targets.local.settle();
            }
            Role::Signal => {
                let first = self.order.lane(chunk.item);
                self.order
                    .atomics(first, chunk.lanes, &self.sites[site], false);
            }
            Role::Guard | Role::Block | Role::Source => unreachable!("it is not watched"),
        }
        Unset::default()
    }

    #[cold]
    fn report_use(&self, site: usize, chunk: &Chunk) {
        let [lane, _] = chunk.ends();
        let source = Taint(chunk.address.at(lane) as u32).site();
        let object = match self.sites[source].origin {
            Origin::Private(bytes) => Object::new(ObjectKind::Private, 0, bytes),
            _ => self.targets.latest[source].object,
        };
        (self.reporter).unset_value(chunk.item + lane as u64, site, source, object);
    }

    /// The first item to leave a barrier or a collective accounts for it.
    #[inline(never)]
    fn meet(&mut self, whole_group: bool, chunk: &Chunk) {
        let waiting = self.waiting[usize::from(whole_group)];
        let (first, mut left) = (self.order.lane(chunk.item) as usize, chunk.lanes);
        while let Some(lane) = each(left).find(|lane| waiting[first + lane].get() != 0) {
            let (seat, ticket) = (first + lane, waiting[first + lane].get());
            self.order.meet(whole_group, seat as u32);
            if whole_group {
                // Without an early exit, this is vectorised.
                if (waiting.iter()).fold(0, |odd, seat| odd | seat.get() ^ ticket) != 0 {
                    self.report_divergence(chunk.item - first as u64);
                }
                waiting.iter().for_each(|seat| seat.set(0));
                return self.targets.local.settle();
            }
            let start = seat & !(self.sub_group_size - 1);
            let team = &waiting[start..waiting.len().min(start + self.sub_group_size)];
            for seat in team {
                seat.set(if seat.get() == ticket { 0 } else { seat.get() });
            }
            left &= u64::MAX.unbounded_shl((start + team.len() - first) as u32);
        }
    }

    #[cold]
    fn report_divergence(&self, first_item: u64) {
        let site = |seat: &Cell<u32>| (seat.get() as usize).checked_sub(1);
        // A group at the edge of a non-uniform launch leaves its last seats empty.
        let geometry = &self.reporter.inspection.roll.geometry;
        let group = geometry.group_id(first_item / geometry.group_size());
        let end = first_item + geometry.local_size_of(group).iter().product::<u64>();
        let mut items = (first_item..end).zip(self.waiting[1].iter().map(site));
        if let Some((item, Some(site))) = items.clone().find(|(_, site)| site.is_some())
            && let Some((other, elsewhere)) = items.find(|&(_, other)| other != Some(site))
        {
            self.reporter.barrier(item, site, other, elsewhere);
        }
    }
}
