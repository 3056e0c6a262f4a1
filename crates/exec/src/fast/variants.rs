//! The variants of one kernel, and when each is worth compiling.
//!
//! A small launch starts on the general variant, which is quick to compile and serves any size; a
//! large one on a variant for its shape. Once either has run for about as long as compiling takes,
//! the shape gets a tuned variant, with the arguments that have never changed compiled in.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};

use ursa_lanes::Tier;

use super::code::Code;
use super::key::{self, Key, Known, MOST_SCALARS};
use ursa_compiler::Outline;
use ursa_ir::Result;
use ursa_os::isolated;

use crate::launch::Request;
use crate::range::Geometry;
use crate::settings::Specialise;
use crate::source::{Source, Spare};

/// A launch of this many items is worth fast code at once; a kernel with loops needs fewer.
const HOT_ITEMS: u64 = 1 << 17;
const HOT_LOOPING_ITEMS: u64 = 1 << 12;
/// How long a variant runs, on all threads together, for each tuned one that follows it. Large code
/// takes longer to compile, and so has to run longer.
const TUNING_NANOSECONDS: u64 = 12_000_000;
const TUNING_NANOSECONDS_PER_BYTE: u64 = 2_000;
/// How many launches show whether an argument keeps its value.
const TELLING_LAUNCHES: u64 = 3;
const UNSAMPLED_LAUNCHES: u64 = 256;
const SAMPLING_PERIOD: u64 = 7;
const REUSES: u32 = 15;
/// The most variants for single shapes, in each of the two upper tiers.
const MOST_SPECIALISED: u64 = 6;

#[derive(Default)]
pub struct Variants {
    /// A list that only grows, so that it is read without a lock.
    first: OnceLock<Box<Entry>>,
    compiling: Mutex<()>,
}

pub struct Entry {
    pub key: Key,
    pub code: Code,
    pub nanoseconds: AtomicU64,
    launches: AtomicU64,
    /// Better code was tried for, and could not be made.
    is_last: AtomicBool,
    history: [History; MOST_SCALARS],
    next: OnceLock<Box<Entry>>,
}

/// The value that a candidate scalar had last, and whether it ever had another. A race can only
/// change which are compiled in: their values always come from the launch's own arguments.
#[derive(Default)]
struct History {
    value: AtomicU64,
    has_changed: AtomicBool,
}

impl Variants {
    pub(super) fn select(
        &self,
        source: &Source,
        outline: &Outline,
        request: &Request,
        spare: &mut Spare,
    ) -> Result<(&Entry, Geometry)> {
        let is_flat = !outline.sees_groups
            && !request.unit_per_group
            && key::tiles_suit(request)
            && !self.entries().any(|entry| entry.code.waits);
        let geometry = key::geometry(request, source, is_flat);
        let general = Key::general(&geometry, is_flat);
        let (shaped, policy) = (general.shaped(&geometry), source.settings().specialise);
        if let Some(tuned) = self
            .entries()
            .find(|entry| entry.key.is_tuned_for(&shaped, request.args) && entry.is_fast())
        {
            return Ok((tuned, geometry));
        }
        let threshold = if outline.traits.has_loops {
            HOT_LOOPING_ITEMS
        } else {
            HOT_ITEMS
        };
        // The variant for a single item is scalar, and so the quickest of all to compile.
        let is_hot = matches!(key::items(&geometry), items if items == 1 || items >= threshold);
        let key = match policy {
            Specialise::Never => general,
            _ if self.find(&shaped).is_some() => shaped,
            Specialise::Auto if !is_hot => general,
            _ if self.count(Tier::Hot) < MOST_SPECIALISED => shaped,
            _ => Key {
                tier: Tier::Hot,
                ..general
            },
        };
        let first = self.get(source, key, spare)?;
        if is_flat && first.code.waits {
            return self.select(source, outline, request, spare);
        }
        let entry = match policy {
            Specialise::Never => first,
            _ => self.promote(source, first, shaped, request.args)?,
        };
        Ok((entry, geometry))
    }

    /// A tuned variant for the launch if `first` has earned one, else `first`.
    fn promote<'a>(
        &'a self,
        source: &Source,
        first: &'a Entry,
        shaped: Key,
        args: &[u8],
    ) -> Result<&'a Entry> {
        if !first.can_improve() {
            return Ok(first);
        }
        let (launches, scalars) = first.record(args);
        let tuned = self.count(Tier::Tuned);
        let is_due = launches >= TELLING_LAUNCHES && first.has_earned(tuned + 1);
        let is_forced = source.settings().specialise == Specialise::Always;
        if !is_due && !is_forced {
            return Ok(first);
        }
        let is_different =
            first.key != shaped || first.code.can_be_tuned || scalars.iter().any(Option::is_some);
        let key = match tuned {
            _ if !is_different => return Ok(first),
            ..MOST_SPECIALISED => Key {
                tier: Tier::Tuned,
                scalars,
                ..shaped
            },
            _ => Key {
                tier: Tier::Hot,
                ..first.key
            },
        };
        // A launch that has working code does not fail, or slow down, for want of better.
        match self.get(source, key, &mut None) {
            Ok(better) if better.is_fast() => return Ok(better),
            Ok(_) => {}
            Err(error) if is_forced => return Err(error),
            Err(error) => {
                let name = &source.info().name;
                ursa_os::log::note(format_args!("{name} is not tuned: {error}"));
            }
        }
        first.is_last.store(true, Relaxed);
        Ok(first)
    }

    fn count(&self, tier: Tier) -> u64 {
        self.entries()
            .filter(|entry| entry.key.tier == tier)
            .count() as u64
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = &Entry> {
        std::iter::successors(self.first.get(), |entry| entry.next.get()).map(Box::as_ref)
    }

    fn find(&self, key: &Key) -> Option<&Entry> {
        self.entries().find(|entry| entry.key == *key)
    }

    fn get(&self, source: &Source, key: Key, spare: &mut Spare) -> Result<&Entry> {
        if let Some(entry) = self.find(&key) {
            return Ok(entry);
        }
        isolated(|| {
            let _alone = self
                .compiling
                .lock()
                .unwrap_or_else(PoisonError::into_inner);
            if let Some(entry) = self.find(&key) {
                return Ok(entry);
            }
            let code = Code::load(source, &key.variant(source), spare)?;
            let entry = Entry {
                key,
                code,
                nanoseconds: 0.into(),
                launches: 0.into(),
                is_last: false.into(),
                history: Default::default(),
                next: OnceLock::new(),
            };
            let end = self.entries().last().map_or(&self.first, |last| &last.next);
            Ok(end.get_or_init(|| Box::new(entry)))
        })
    }
}

impl Entry {
    fn is_fast(&self) -> bool {
        self.code.function.is_some()
    }

    fn can_improve(&self) -> bool {
        match self.key.tier {
            _ if !self.is_fast() || self.is_last.load(Relaxed) => false,
            Tier::Quick => true,
            Tier::Hot => self.code.can_be_tuned || !self.code.scalars.is_empty(),
            Tier::Tuned => false,
        }
    }

    /// See [`Launch::reuses`](crate::Launch::reuses). The first launches are all looked at, so that
    /// tuning comes on time.
    pub fn reuses(&self) -> u32 {
        let is_settled = !self.can_improve() || self.launches.load(Relaxed) > UNSAMPLED_LAUNCHES;
        let takes_any_arguments = self.key.scalars.iter().all(Option::is_none);
        if is_settled && takes_any_arguments {
            REUSES
        } else {
            0
        }
    }

    /// Whether it has run for long enough to pay for this many tuned variants.
    fn has_earned(&self, variants: u64) -> bool {
        let price = TUNING_NANOSECONDS.max(self.code.bytes * TUNING_NANOSECONDS_PER_BYTE);
        self.nanoseconds.load(Relaxed) >= price * variants
    }

    /// For how many launches the current one's time counts; none once more running time cannot
    /// lead to another variant. Many launches are sampled, as a tiny one is quicker than the clock.
    pub fn timing_weight(&self) -> Option<u64> {
        let launches = self.launches.load(Relaxed);
        let weight = if launches > UNSAMPLED_LAUNCHES {
            SAMPLING_PERIOD
        } else {
            1
        };
        let is_wanted = || self.can_improve() && !self.has_earned(MOST_SPECIALISED + 1);
        (launches.is_multiple_of(weight) && is_wanted()).then_some(weight)
    }

    /// Counts a launch, and gives the candidate scalars that have had one value in all of them.
    fn record(&self, args: &[u8]) -> (u64, Known) {
        let earlier = self.launches.fetch_add(1, Relaxed);
        let known = std::array::from_fn(|index| {
            let (scalar, history) = (*self.code.scalars.get(index)?, &self.history[index]);
            let value = key::read(args, scalar)?;
            if history.value.load(Relaxed) != value {
                history.value.store(value, Relaxed);
                history.has_changed.store(earlier > 0, Relaxed);
            }
            (!history.has_changed.load(Relaxed)).then_some((scalar, value))
        });
        (earlier + 1, known)
    }
}
