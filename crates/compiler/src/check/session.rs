//! The checker's state while one thread runs a launch.

use std::collections::HashSet;

use super::bounds::Bounds;
use super::history::{History, Mark};
use super::hooks::Access;
use super::order::Order;
use super::{Fault, FaultKind, Host, Level, Object, ObjectKind, Party};
use crate::isolate::large_stack;
use crate::{Geometry, reference};

/// No access promises a better alignment.
const DECOY_ALIGN: usize = 4096;

#[derive(Clone, Copy)]
pub struct Pointer {
    pub address: usize,
    pub bytes: usize,
    /// What the address is an offset from, and the size of that if it is a variable.
    pub base: usize,
    pub base_bytes: u64,
}

/// A write that races with an earlier one, unless it turns out to store the same bytes.
struct Overwrite {
    pointer: Pointer,
    object: Object,
    before: Vec<u8>,
    marks: [Mark; 2],
}

pub struct Session<'a> {
    level: Level,
    geometry: Geometry,
    sub_group_size: usize,
    lines: &'a [String],
    host: &'a dyn Host,
    bounds: Bounds<'a>,
    order: Order,
    global: History,
    local: History,
    group: Option<u64>,
    /// For each item of the group, the site at which it waits: for its sub-group, and for the group.
    waiting: [Vec<Option<u32>>; 2],
    overwrite: Option<Overwrite>,
    reported: HashSet<(FaultKind, u32)>,
    decoy: Vec<u8>,
}

impl<'a> Session<'a> {
    pub fn new(
        level: Level,
        geometry: Geometry,
        sub_group_size: u32,
        lines: &'a [String],
        host: &'a dyn Host,
        bounds: Bounds<'a>,
    ) -> Self {
        let group_size = geometry.group_size() as u32;
        Self {
            level,
            geometry,
            sub_group_size: sub_group_size as usize,
            lines,
            host,
            bounds,
            order: Order::new(group_size, sub_group_size),
            global: History::default(),
            local: History::default(),
            group: None,
            waiting: [(); 2].map(|()| vec![None; group_size as usize]),
            overwrite: None,
            reported: HashSet::new(),
            decoy: Vec::new(),
        }
    }

    /// Catches up with the executor, and gives the running item's linear local id.
    #[inline]
    fn lane(&mut self) -> u32 {
        if self.overwrite.is_some() {
            self.settle_overwrite();
        }
        let (group, lane) = reference::running_item();
        if self.group.replace(group) != Some(group) {
            self.order.begin_group(group);
            self.local.clear();
        }
        lane
    }

    /// Whether the access may be made.
    #[inline]
    pub fn allows(&mut self, pointer: Pointer, access: Access) -> bool {
        let lane = self.lane();
        let mark = Mark::new(self.order.now(lane), access.site, access.is_atomic);
        match self.bounds.judge(pointer, access) {
            Ok(object) if self.level == Level::Memory || object.kind == ObjectKind::Private => {}
            Ok(object) => self.record(pointer, object, access, mark, lane),
            Err((kind, object)) => {
                self.report_access(kind, pointer, object, (mark, access.writes), None);
                return false;
            }
        }
        true
    }

    /// Zeroed memory for a refused access to use instead.
    pub fn decoy(&mut self, bytes: usize) -> usize {
        self.decoy
            .resize(self.decoy.len().max(bytes + DECOY_ALIGN), 0);
        let start = self.decoy.as_ptr().align_offset(DECOY_ALIGN);
        let decoy = &mut self.decoy[start..][..bytes];
        decoy.fill(0);
        decoy.as_mut_ptr() as usize
    }

    #[inline]
    fn record(&mut self, pointer: Pointer, object: Object, access: Access, mark: Mark, lane: u32) {
        let is_local = object.kind == ObjectKind::Local;
        let (history, order) = (
            if is_local {
                &mut self.local
            } else {
                &mut self.global
            },
            &self.order,
        );
        let races = |earlier: Mark| {
            !(order.precedes(earlier.moment, lane) || earlier.is_atomic() && access.is_atomic)
        };
        let (mut writer, mut reader, mut was_written) = (None, None, false);
        history.visit(pointer.address, pointer.bytes, |cell| {
            was_written |= cell.write.moment.time != 0;
            if races(cell.write) {
                writer = Some(cell.write);
            }
            if access.writes {
                if races(cell.read) {
                    reader = Some(cell.read);
                }
                // Of atomic writers that nothing orders the first is kept, as for readers below.
                if !(access.is_atomic && cell.write.is_atomic())
                    || order.precedes(cell.write.moment, lane)
                {
                    cell.write = mark;
                }
            } else if cell.read.is_atomic() || order.precedes(cell.read.moment, lane) {
                // Of two readers that nothing orders the first is kept, as the second may write next.
                cell.read = mark;
            }
        });
        if access.is_atomic {
            self.order.atomic(lane, access.observes, access.writes);
        }
        let this = (mark, access.writes);
        match (reader, writer) {
            (Some(earlier), _) => self.report_access(
                FaultKind::Race,
                pointer,
                Some(object),
                this,
                Some((earlier, false)),
            ),
            (_, Some(earlier)) if access.writes => {
                self.overwrite = Some(Overwrite {
                    pointer,
                    object,
                    before: contents(pointer).to_vec(),
                    marks: [mark, earlier],
                });
            }
            (_, Some(earlier)) => self.report_access(
                FaultKind::Race,
                pointer,
                Some(object),
                this,
                Some((earlier, true)),
            ),
            _ if is_local && !was_written && access.reads => {
                self.report_access(
                    FaultKind::Uninitialised,
                    pointer,
                    Some(object),
                    (mark, false),
                    None,
                );
            }
            _ => {}
        }
    }

    /// Many kernels have several work-items set one flag, which is harmless on every device.
    pub fn settle_overwrite(&mut self) {
        if let Some(Overwrite {
            pointer,
            object,
            before,
            marks: [mark, earlier],
        }) = self.overwrite.take()
            && before != contents(pointer)
        {
            self.report_access(
                FaultKind::Race,
                pointer,
                Some(object),
                (mark, true),
                Some((earlier, true)),
            );
        }
    }

    pub fn arrive(&mut self, whole_group: bool, site: u32) {
        let lane = self.lane();
        self.waiting[usize::from(whole_group)][lane as usize] = Some(site);
    }

    /// The first item to leave a meeting accounts for it.
    pub fn depart(&mut self, whole_group: bool) {
        let lane = self.lane();
        let waiting = &mut self.waiting[usize::from(whole_group)];
        let Some(site) = waiting[lane as usize] else {
            return;
        };
        let size = if whole_group {
            waiting.len()
        } else {
            self.sub_group_size
        };
        let Some(team) = waiting.chunks_mut(size).nth(lane as usize / size) else {
            return;
        };
        let absent = (0..)
            .zip(team.iter().copied())
            .find(|&(_, other)| other != Some(site));
        team.iter_mut()
            .filter(|other| whole_group || **other == Some(site))
            .for_each(|other| *other = None);
        self.order.meet(whole_group, lane);
        if let Some((other_lane, other_site)) = absent.filter(|_| whole_group) {
            self.report(FaultKind::DivergentBarrier, site, |this| {
                let party = |lane, site, deed: &str| {
                    this.party(this.order.now(lane).item, site, deed.into())
                };
                let deed = if other_site.is_some() {
                    "waits at another"
                } else {
                    "has returned"
                };
                let other = party(other_lane, other_site.unwrap_or(u32::MAX), deed);
                (
                    party(lane, site, "waits at a barrier"),
                    None,
                    None,
                    Some(other),
                )
            });
        }
    }

    /// Each party is a mark, and whether it wrote.
    #[cold]
    fn report_access(
        &mut self,
        kind: FaultKind,
        pointer: Pointer,
        object: Option<Object>,
        this: (Mark, bool),
        earlier: Option<(Mark, bool)>,
    ) {
        self.report(kind, this.0.site(), |session| {
            let party = |mark: Mark, deed| session.party(mark.moment.item, mark.site(), deed);
            let deed = format!(
                "{} {} bytes",
                if this.1 { "writes" } else { "reads" },
                pointer.bytes
            );
            let other = earlier.map(|(mark, wrote)| {
                party(
                    mark,
                    if wrote { "wrote there" } else { "read there" }.into(),
                )
            });
            (party(this.0, deed), Some(pointer.address), object, other)
        });
    }

    fn report(
        &mut self,
        kind: FaultKind,
        site: u32,
        details: impl FnOnce(&Self) -> (Party, Option<usize>, Option<Object>, Option<Party>),
    ) {
        if !self.reported.insert((kind, site)) {
            return;
        }
        let (culprit, address, object, other) = details(self);
        let tell = || {
            self.host.report(&Fault {
                kind,
                culprit,
                address,
                object,
                other,
            })
        };
        // A work-item's stack is small, and the host may have a long name to demangle.
        match large_stack() {
            Ok(stack) => corosensei::on_stack(stack, tell),
            Err(_) => tell(),
        }
    }

    fn party(&self, item: u32, site: u32, deed: String) -> Party {
        let Geometry {
            local,
            groups,
            offset,
            dims,
            ..
        } = self.geometry;
        let (group, lane) = (
            u64::from(item) / self.geometry.group_size(),
            u64::from(item) % self.geometry.group_size(),
        );
        let coordinate = |linear: u64, shape: [u64; 3], d: usize| {
            linear / shape[..d].iter().product::<u64>() % shape[d]
        };
        let group_id: Vec<u64> = (0..dims as usize)
            .map(|d| coordinate(group, groups, d))
            .collect();
        let global_id = group_id
            .iter()
            .enumerate()
            .map(|(d, id)| offset[d] + id * local[d] + coordinate(lane, local, d));
        let line = self
            .lines
            .get(site as usize)
            .filter(|line| !line.is_empty())
            .cloned();
        Party {
            global_id: global_id.collect(),
            group_id,
            site,
            line,
            deed,
        }
    }
}

/// The bytes of an access that has been allowed.
fn contents<'a>(pointer: Pointer) -> &'a [u8] {
    // SAFETY: they lie in an object that lives as long as the launch, and the kernel is stopped.
    unsafe { std::slice::from_raw_parts(pointer.address as *const u8, pointer.bytes) }
}
