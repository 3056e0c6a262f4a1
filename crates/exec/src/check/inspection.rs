//! What the threads that run one launch share.

use std::collections::btree_map::{BTreeMap, Entry};
use std::sync::atomic::{AtomicU16, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use ursa_compiler::check::Sites;
use ursa_ir::Result;

use super::history::{History, Usage};
use super::rivals::{self, Trace, Turn};
use super::roll::Roll;
use super::shadow::{Numbering, Shadow};
use super::{FaultKind, Host, Level, Object, Written};
use crate::launch::Prepared;

/// Belongs to a prepared launch, which may be run many times but not twice at once.
#[derive(Default)]
pub struct Inspector {
    /// The run under way, and how many of its units have yet to start.
    current: Mutex<Option<(Arc<Inspection>, u64)>>,
}

impl Inspector {
    /// The inspection of the run that so many units are part of.
    pub(super) fn join(
        &self,
        launch: &Prepared<()>,
        units: u64,
        begin: impl FnOnce() -> Result<Inspection>,
    ) -> Result<Arc<Inspection>> {
        let mut current = self.current.lock().unwrap_or_else(PoisonError::into_inner);
        let (inspection, left) = match current.take() {
            Some(current) => current,
            None => (Arc::new(begin()?), launch.units),
        };
        *current = (left > units).then(|| (inspection.clone(), left - units));
        Ok(inspection)
    }
}

pub struct Inspection {
    pub roll: Arc<Roll>,
    /// `None` if the launch is not held against others.
    turn: Option<Turn>,
    has_unchecked_calls: bool,
    releases: Option<Shadow>,
    /// By the start and size of their objects.
    records: Mutex<BTreeMap<(usize, usize), Box<Record>>>,
    /// For each site, a bit for each kind of fault.
    reported: Vec<AtomicU16>,
}

/// What the full check keeps for an object in global memory.
pub struct Record {
    /// `None` unless the kernel may write to it.
    pub history: Option<Arc<History>>,
    pub written: Option<Arc<Written>>,
    pub rivals: Vec<Trace>,
}

impl Inspection {
    pub fn new(
        launch: &Prepared<()>,
        kernel: &str,
        sites: &Sites,
        level: Level,
        host: &dyn Host,
    ) -> Result<Self> {
        let (groups, size) = (launch.geometry.group_count(), launch.geometry.group_size());
        let numbering = Numbering::reserve(groups.saturating_mul(size));
        let releases =
            level == Level::Full && sites.all.iter().any(|site| site.is_atomic && site.writes);
        let releases = releases.then(|| Shadow::new(groups as usize, false, numbering));
        // Kernels may order themselves, or signal the host, through atomics.
        let listens = sites
            .all
            .iter()
            .any(|it| it.is_atomic && !sites.is_local(it.origin));
        Ok(Self {
            roll: Arc::new(Roll {
                kernel: kernel.to_owned(),
                geometry: launch.geometry,
                numbering,
                counts_by_groups: sites.counts_by_groups,
                lines: sites.lines().clone(),
            }),
            turn: host.turn().filter(|_| !listens),
            has_unchecked_calls: sites.has_unchecked_calls,
            releases: releases.transpose()?,
            records: Mutex::default(),
            reported: sites.all.iter().map(|_| AtomicU16::new(0)).collect(),
        })
    }

    pub fn releases(&self) -> &[AtomicU64] {
        self.releases.as_ref().map_or(&[], Shadow::slots)
    }

    pub fn record(&self, object: Object, usage: Usage, host: &dyn Host) -> Result<&Record> {
        let mut records = self.records.lock().unwrap_or_else(PoisonError::into_inner);
        let record = match records.entry((object.start, object.bytes)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(Box::new(self.open(object, usage, host)?)),
        };
        // SAFETY: a record is neither changed nor dropped while `self` lives, and its box keeps it in place.
        Ok(unsafe { &*std::ptr::from_ref(&**record) })
    }

    fn open(&self, object: Object, usage: Usage, host: &dyn Host) -> Result<Record> {
        let (writes, turn) = (
            usage.grain.is_some(),
            self.turn.filter(|_| object.serial != 0),
        );
        // First, as that frees the records which this launch can use again.
        let rivals = turn.map(|turn| rivals::of(object.serial, &turn, writes));
        let new = || History::new(object.range(), usage, false, self.roll.numbering).map(Arc::new);
        let history = writes.then(new).transpose()?;
        if let Some((turn, history)) = turn.zip(history.clone()) {
            let (object, launch) = (object.serial, self.roll.clone());
            rivals::keep(Trace {
                object,
                turn,
                launch,
                history,
            });
        }
        let written = host.written(&object);
        if let Some(written) = &written {
            match self.has_unchecked_calls {
                true => written.note(written.range().start, written.range().len()),
                false => written.advance(),
            }
            if writes {
                written.touch();
            }
        }
        Ok(Record {
            history,
            written: written.filter(|written| !written.is_whole()),
            rivals: rivals.unwrap_or_default(),
        })
    }

    /// True only the first time that it is asked.
    pub fn is_news(&self, kind: FaultKind, site: usize) -> bool {
        let (bits, bit) = (&self.reported[site], 1 << kind as u8);
        bits.load(Ordering::Relaxed) & bit == 0 && bits.fetch_or(bit, Ordering::Relaxed) & bit == 0
    }
}
