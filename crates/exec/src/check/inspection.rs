//! What the threads that run one launch share.

use std::collections::hash_map::{Entry, HashMap};
use std::sync::atomic::{AtomicU8, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use super::history::{History, Usage};
use super::shadow::{Numbering, Shadow};
use super::{FaultKind, Level, Object};
use crate::launch::Prepared;
use ursa_compiler::check::Sites;
use ursa_ir::Result;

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
    pub numbering: Numbering,
    releases: Option<Shadow>,
    /// By the start and size of their objects.
    histories: Mutex<HashMap<(usize, usize), Box<History>>>,
    /// For each site, a bit for each kind of fault.
    reported: Vec<AtomicU8>,
}

impl Inspection {
    pub fn new(launch: &Prepared<()>, sites: &Sites, level: Level) -> Result<Self> {
        let (groups, size) = (launch.geometry.group_count(), launch.geometry.group_size());
        let numbering = Numbering::reserve(groups.saturating_mul(size));
        let releases =
            level == Level::Full && sites.all.iter().any(|site| site.is_atomic && site.writes);
        let releases = releases.then(|| Shadow::new(groups as usize, false, numbering));
        Ok(Self {
            numbering,
            releases: releases.transpose()?,
            histories: Mutex::default(),
            reported: sites.all.iter().map(|_| AtomicU8::new(0)).collect(),
        })
    }

    pub fn releases(&self) -> &[AtomicU64] {
        self.releases.as_ref().map_or(&[], Shadow::slots)
    }

    /// Of an object in global memory.
    pub fn history(&self, object: Object, usage: Usage) -> Result<&History> {
        let mut histories = self
            .histories
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let history = match histories.entry((object.start, object.bytes)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(Box::new(History::new(
                object.range(),
                usage,
                false,
                self.numbering,
            )?)),
        };
        // SAFETY: a history is neither changed nor dropped while `self` lives, and its box keeps it in place.
        Ok(unsafe { &*std::ptr::from_ref(&**history) })
    }

    /// True only the first time that it is asked.
    pub fn is_news(&self, kind: FaultKind, site: usize) -> bool {
        let (bits, bit) = (&self.reported[site], 1 << kind as u8);
        bits.load(Ordering::Relaxed) & bit == 0 && bits.fetch_or(bit, Ordering::Relaxed) & bit == 0
    }
}
