//! Picks the code for each batch of a launch, as late as can be, and times some of them.

use std::cell::Cell;
use std::ops::Range;
use std::ptr::NonNull;

use ursa_ir::{Error, Result, limits};
use ursa_lanes::{Strategy, Tier};

use super::class::Class;
use super::code::Code;
use super::grid::Grid;
use super::tuning::{Lap, Sample, Tuner};
use crate::launch::Request;
use crate::range::Geometry;

/// Tuned code may be wider, and so spill more: this many times more, within bounds.
const FRAME_GROWTH: u64 = 4;
const SPARE_FRAME_BYTES: (u64, u64) = (32 << 10, 512 << 10);
const PLAIN_SPARE_FRAME_BYTES: u64 = 4 << 20;

/// What a launch needs in order to run, besides its geometry. Its kernel owns what it points to.
#[derive(Clone, Copy, Debug)]
pub struct Dispatch {
    tuner: NonNull<Tuner>,
    /// Code that can run it whatever the arguments.
    first: NonNull<Code>,
    pub(super) grid: Grid,
    local_bytes: u32,
    threads: u32,
    /// The largest frame that its threads have room for.
    pub(super) frame_bytes: u64,
}

// SAFETY: what it points to is only ever shared, and is `Sync`.
unsafe impl Send for Dispatch {}
// SAFETY: as above.
unsafe impl Sync for Dispatch {}

/// Some units of a launch, with their code.
pub struct Batch<'a> {
    dispatch: &'a Dispatch,
    best: &'a Code,
    /// In a duel, the challenger and the units that it runs, which are at one end.
    challenge: Option<(&'a Code, Range<u64>)>,
    /// How many batches its time stands for, if it is timed.
    weight: u32,
}

impl Dispatch {
    pub(super) fn new(
        (tuner, first): (&Tuner, &Code),
        geometry: &Geometry,
        request: &Request,
    ) -> Result<Dispatch> {
        let (state_bytes, limit) = (first.state_bytes(geometry), limits::PRIVATE_BYTES);
        if state_bytes > limit {
            return Err(Error::OutOfResources(format!(
                "the work-items that run at once need {state_bytes} bytes of private memory, \
                 and the limit is {limit}"
            )));
        }
        let spare = first.frame_bytes.saturating_mul(FRAME_GROWTH);
        let spare = match first.metadata.is_plain {
            _ if !tuner.may_improve() => 0,
            // Its frame says little about that of optimised code.
            true => PLAIN_SPARE_FRAME_BYTES,
            false => spare.clamp(SPARE_FRAME_BYTES.0, SPARE_FRAME_BYTES.1),
        };
        let may_interleave = !first.waits && !request.unit_per_group;
        Ok(Dispatch {
            tuner: tuner.into(),
            first: first.into(),
            grid: Grid::new(&first.key.class, geometry, request.threads, may_interleave),
            local_bytes: request.local_bytes as u32,
            threads: request.threads as u32,
            frame_bytes: first.frame_bytes.saturating_add(spare),
        })
    }

    /// # Safety
    /// The kernel is alive. The methods below ask the same.
    pub unsafe fn parts(&self) -> (&Tuner, &Code) {
        // SAFETY: the kernel never drops or moves either.
        unsafe { (self.tuner.as_ref(), self.first.as_ref()) }
    }

    fn can_use(&self, code: &Code, geometry: &Geometry, args: &[u8]) -> bool {
        code.takes(args)
            && self.grid.suits(&code.key.class)
            && code.frame_bytes <= self.frame_bytes
            && code.state_bytes(geometry) <= limits::PRIVATE_BYTES
    }

    /// See [`Launch::grain`](crate::Launch::grain).
    pub unsafe fn grain(&self, geometry: &Geometry, args: &[u8]) -> u64 {
        // SAFETY: as the caller promises.
        let (tuner, first) = unsafe { self.parts() };
        let can_use = |code: &&Code| self.can_use(code, geometry, args);
        let best = tuner.ladder().find(can_use).unwrap_or(first);
        let challenger = tuner.challenger().filter(can_use).unwrap_or(best);
        let needed = self.grid.grain(best.width().max(challenger.width()));
        needed.max(self.grid.free_grain.into())
    }

    pub unsafe fn batch(
        &self,
        geometry: &Geometry,
        args: &[u8],
        units: &Range<u64>,
    ) -> Result<Batch<'_>> {
        // SAFETY: as the caller promises.
        let (tuner, first) = unsafe { self.parts() };
        let is_aligned = |code: &&Code| self.grid.is_aligned(units, code.width());
        let fits = |code: &&Code| is_aligned(code) && self.can_use(code, geometry, args);
        let best = (tuner.ladder().find(fits)).or(Some(first).filter(is_aligned));
        let best = best.ok_or(Error::InvalidOperation("a batch must be whole grains"))?;
        let (period, dice) = (tuner.period(), roll());
        let weight = if dice & period.wrapping_sub(1) == 0 {
            period
        } else {
            0
        };
        let challenger = tuner.challenger().filter(|code| weight > 0 && fits(code));
        let challenge = challenger.and_then(|code| {
            let grain = self.grid.grain(best.width().max(code.width()));
            let middle = units.start + (units.end - units.start).div_ceil(grain) / 2 * grain;
            // A batch of one grain goes to either side whole.
            let share = match dice >> 31 {
                0 => units.start..middle,
                _ => middle..units.end,
            };
            (!share.is_empty()).then_some((code, share))
        });
        Ok(Batch {
            dispatch: self,
            best,
            challenge,
            weight,
        })
    }
}

impl Batch<'_> {
    pub fn strategy(&self) -> (Tier, Strategy) {
        (self.best.key.tier, self.best.metadata.strategy)
    }

    pub fn scratch_bytes(&self, geometry: &Geometry) -> u64 {
        let bytes = |code: &Code| code.scratch_bytes(geometry, self.dispatch.local_bytes.into());
        let challenger = self.challenge.as_ref().map_or(0, |(code, _)| bytes(code));
        bytes(self.best).max(challenger)
    }

    /// The memory that holds the code and its constants. Checked code is in no duels.
    pub fn span(&self) -> Range<usize> {
        self.best.span()
    }

    /// `args` is what it was made for, and `block` what the code is given.
    ///
    /// # Safety
    /// As for [`Batch::run`](crate::Batch::run), with the geometry and units that it was made for.
    pub unsafe fn run(
        &self,
        geometry: &Geometry,
        (args, block): (&[u8], *const u8),
        scratch: *mut u8,
        units: Range<u64>,
    ) {
        let dispatch = self.dispatch;
        let launch = (geometry, &dispatch.grid, dispatch.local_bytes.into());
        // SAFETY: `Dispatch::batch` chose the code for these units and arguments.
        let run = |code: &Code, units| unsafe { code.run(launch, block, scratch, units) };
        if self.weight == 0 {
            return run(self.best, units);
        }
        let lap = |code, units: Range<u64>| {
            let (count, start) = (units.end - units.start, ursa_os::now());
            run(code, units);
            let (nanos, items) = (ursa_os::now() - start, count * geometry.group_size());
            (count > 0).then_some(Lap { nanos, items })
        };
        let laps = match self.challenge.clone() {
            None => [lap(self.best, units.clone()), None],
            Some((code, share)) if share.start == units.start => {
                let challenger = lap(code, share.clone());
                [lap(self.best, share.end..units.end), challenger]
            }
            Some((code, share)) => [lap(self.best, units.start..share.start), lap(code, share)],
        };
        // SAFETY: the caller keeps the kernel alive.
        let (tuner, first) = unsafe { dispatch.parts() };
        let lacks = (!dispatch.grid.suits(&tuner.class))
            .then(|| Class::general(geometry, tuner.class.walk()));
        tuner.observe(Sample {
            first,
            best: self.best,
            lacks,
            challenger: self.challenge.as_ref().map(|&(code, _)| code),
            laps,
            args,
            is_start: units.start == 0,
            weight: self.weight,
            threads: dispatch.threads,
        });
    }
}

/// Random bits. A counter would fall into step with a program's own loops.
fn roll() -> u32 {
    thread_local!(static SEED: Cell<u64> = const { Cell::new(0) });
    let next = |seed: u64| {
        seed.wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407)
    };
    SEED.with(|seed| {
        seed.set(next(seed.get()));
        (seed.get() >> 32) as u32
    })
}
