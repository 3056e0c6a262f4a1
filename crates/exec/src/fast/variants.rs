//! Gives each launch code to start on, and a tuner that will find it better.
//!
//! A kernel's first code serves any arguments, and most sizes of launch. A launch waits for the compiler
//! only if no code that there is can run it.

use std::sync::{Arc, Mutex, PoisonError};

use append_only_vec::AppendOnlyVec;
use ursa_compiler::Outline;
use ursa_ir::Result;
use ursa_lanes::{Scalar, Tier};
use ursa_os::isolated;

use super::class::{Class, Walk};
use super::code::{Code, Key, Outcome, Preview, Tuning};
use super::dispatch::Dispatch;
use super::grid;
use super::library::Library;
use super::tuning::{self, Tuner};
use crate::launch::{Prepared, Request};
use crate::range::Geometry;
use crate::settings::Specialise;
use crate::source::{Report, Source, Spare};

/// A launch of this many items is worth hot code to start on; a kernel with loops needs fewer.
const MANY_ITEMS: u64 = 1 << 17;
const MANY_LOOPING_ITEMS: u64 = 1 << 12;
/// A large launch of a kernel with so few instructions starts on code for its own shape. That is
/// quicker both to compile and to run, and another shape waits only briefly, and once.
const LIGHT_KERNEL: usize = 800;
/// Further classes of launch share a general one.
const MOST_CLASSES: usize = 24;

pub struct Variants {
    library: Arc<Library>,
    tuners: AppendOnlyVec<Arc<Tuner>>,
    /// Held while either grows for a launch, inside `isolated`.
    growing: Mutex<()>,
}

/// A launch, cut for one kind of loops.
struct Cut {
    geometry: Geometry,
    shaped: Class,
    general: Class,
    needs_groups: bool,
    is_large: bool,
}

impl Variants {
    pub fn new(source: Arc<Source>) -> Self {
        Self {
            library: Arc::new(Library::new(source)),
            tuners: AppendOnlyVec::new(),
            growing: Mutex::default(),
        }
    }

    /// `None` leaves the launch to the reference executor.
    pub fn prepare(
        &self,
        outline: &Outline,
        request: &Request,
        spare: &mut Spare,
    ) -> Result<Option<Prepared<Dispatch>>> {
        let cut = self.cut(outline, request);
        let first = match self.existing(&cut) {
            Some(first) => first,
            None => match self.compile_first(&cut, outline, request.args, spare)? {
                Outcome::Code(first) => first,
                Outcome::NeedsGroups => return self.prepare(outline, request, spare),
                Outcome::Declined(_) => return Ok(None),
            },
        };
        let (tuner, geometry) = (self.tuner(&cut)?, cut.geometry);
        let dispatch = Dispatch::new((tuner, first), &geometry, request)?;
        let settings = self.library.source.settings();
        if settings.specialise == Specialise::Always {
            self.tune(tuner, first, request.args, settings.rank)?;
        }
        Ok(Some(Prepared {
            units: dispatch.grid.units,
            stack_bytes: dispatch.frame_bytes as usize + crate::host::STACK_BYTES,
            is_ordered: first.waits,
            is_reusable: dispatch.grid.suits(&tuner.class),
            ..Prepared::new(geometry, dispatch)
        }))
    }

    /// Puts to use the strategy of this rank, counted round and round, with `args` compiled in.
    pub fn tune<'a>(
        &self,
        tuner: &'a Tuner,
        first: &Code,
        args: &[u8],
        rank: usize,
    ) -> Result<Option<&'a Code>> {
        let mut tuning = Tuning {
            scalars: tuning::values(&first.metadata.scalars, args),
            strategy: None,
        };
        if rank > 0 {
            let source = &self.library.source;
            let variant = Key::tuned(tuner.class, &tuning).variant(source);
            let all = isolated(|| source.candidates(&variant))?;
            tuning.strategy = all.into_iter().cycle().nth(rank);
        }
        tuner.tune_now(&tuning)
    }

    /// Why the kernel has no code, if the compiler has declined it.
    pub fn refusal(&self) -> Option<&Report> {
        self.library.outcomes().find_map(|outcome| match outcome {
            Outcome::Declined(report) => Some(report),
            _ => None,
        })
    }

    fn cut(&self, outline: &Outline, request: &Request) -> Cut {
        let waits = |outcome: &Outcome| match outcome {
            Outcome::Code(code) => code.waits,
            other => matches!(other, Outcome::NeedsGroups),
        };
        let needs_groups = outline.sees_groups && !outline.packs_groups
            || request.unit_per_group
            || self.library.outcomes().any(waits);
        let walk = match outline.sees_groups {
            _ if needs_groups || !grid::suits_flat_code(request) => Walk::Groups,
            false => Walk::Flat,
            true if grid::suits_packing(request) => Walk::Packed,
            true => Walk::Groups,
        };
        let largest = self.library.source.info().max_group_size;
        let geometry = grid::geometry(request, largest, walk != Walk::Groups);
        let many = match outline.traits.has_loops {
            true => MANY_LOOPING_ITEMS,
            false => MANY_ITEMS,
        };
        Cut {
            geometry,
            shaped: Class::shaped(&geometry, walk),
            general: Class::general(&geometry, walk),
            needs_groups,
            is_large: geometry.items() >= many
                || self.library.source.settings().specialise == Specialise::OnRequest,
        }
    }

    /// Code that can run the launch with any arguments. Loops that do not suit it can serve only a
    /// small launch, as no better code could take over from them.
    fn existing(&self, cut: &Cut) -> Option<&Arc<Code>> {
        let can_run = |code: &&Arc<Code>| {
            let Key { class, tier, .. } = &code.key;
            *tier != Tier::Tuned
                && class.admits(&cut.geometry)
                && (class.flat_order().is_none() || !cut.needs_groups)
        };
        let usable = || self.library.codes().filter(can_run);
        let suits = |code: &&Arc<Code>| code.key.class.flat_order() == cut.shaped.flat_order();
        let stand_in = || usable().next().filter(|_| !cut.is_large);
        usable().find(suits).or_else(stand_in)
    }

    fn compile_first(
        &self,
        cut: &Cut,
        outline: &Outline,
        args: &[u8],
        spare: &mut Spare,
    ) -> Result<&Outcome> {
        let (source, geometry) = (&self.library.source, &cut.geometry);
        let specialise = source.settings().specialise;
        let shaped = Key::first(cut.shaped, Tier::Hot);
        // The code for a single item is scalar, and so the quickest of all to compile.
        if geometry.items() == 1 && specialise != Specialise::Never {
            return self.compile(&shaped, spare, &|_| {});
        }
        // A guess that has been wrong once is not made again.
        let is_first = !(self.library.outcomes()).any(|it| !matches!(it, Outcome::NeedsGroups));
        let class = match is_first && specialise != Specialise::Never {
            true if cut.is_large && outline.instructions <= LIGHT_KERNEL => cut.shaped,
            true => Class::first(
                geometry,
                cut.general.walk(),
                source.info().required_local_size.is_some(),
            ),
            false => cut.general,
        };
        let tier = if cut.is_large { Tier::Hot } else { Tier::Quick };
        let eager = (is_first && cut.is_large)
            .then(|| self.tuner(cut))
            .transpose()?;
        let head_start = |scalars: &[Scalar]| _ = eager.inspect(|it| it.head_start(scalars, args));
        let compile = || self.compile(&Key::first(class, tier), spare, &head_start);
        match self.library.refusal(geometry).map_or_else(compile, Ok)? {
            // What is known of a shape may remove the obstacle.
            Outcome::Declined(_)
                if (cut.is_large || specialise == Specialise::Always)
                    && (self.library.find(&shaped).is_some()
                        || self.library.outcomes().count() < MOST_CLASSES) =>
            {
                self.compile(&shaped, spare, &|_| {})
            }
            outcome => Ok(outcome),
        }
    }

    fn compile(&self, key: &Key, spare: &mut Spare, preview: Preview) -> Result<&Outcome> {
        match self.library.find(key) {
            Some(outcome) => Ok(outcome),
            None => self.grow(|| self.library.get_with(key, spare, preview)),
        }
    }

    fn tuner(&self, cut: &Cut) -> Result<&Tuner> {
        let of = |class: Class| self.tuners.iter().find(|tuner| tuner.class == class);
        let is_full = || self.tuners.len() >= MOST_CLASSES;
        let find = || of(cut.shaped).or_else(|| of(cut.general).filter(|_| is_full()));
        let add = || {
            let class = if is_full() { cut.general } else { cut.shaped };
            &self.tuners[self.tuners.push(Tuner::new(&self.library, class))]
        };
        match find() {
            Some(tuner) => Ok(tuner),
            None => Ok(self.grow(|| Ok(find().unwrap_or_else(add)))?),
        }
    }

    fn grow<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        isolated(|| {
            let _alone = self.growing.lock().unwrap_or_else(PoisonError::into_inner);
            work()
        })
    }
}
