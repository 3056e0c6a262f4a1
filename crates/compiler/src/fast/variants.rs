//! The variants of one kernel, and when each is worth compiling.
//!
//! A small launch runs the general variant, which is quick to compile and serves any size. A large
//! one, or any once the general variant has run for as long as compiling takes, gets a variant for
//! its shape. Arguments that have kept their values through a few launches are then compiled in.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};

use ursa_lanes::Scalar;

use super::code::Code;
use super::key::{self, Key, MOST_SCALARS};
use crate::isolate::isolated;
use crate::kernel::{Artifact, Request};
use crate::llvm::Module;
use crate::{Geometry, Kernel, Result, Specialise};

/// A launch of this many items is worth fast code at once; a kernel with loops needs fewer.
const HOT_ITEMS: u64 = 1 << 17;
const HOT_LOOPING_ITEMS: u64 = 1 << 12;
/// How long the general variant runs for each shape that is then compiled.
const SHAPE_NANOSECONDS: u64 = 8_000_000;
/// How long a variant runs before arguments are compiled into it.
const SCALAR_NANOSECONDS: u64 = 2_000_000;
/// For how many launches in a row an argument keeps its value before it is compiled in.
const STABLE_LAUNCHES: u64 = 3;
const MOST_SHAPES: usize = 8;
const MOST_WITH_SCALARS: usize = 4;

#[derive(Default)]
pub struct Variants {
    outline: OnceLock<Outline>,
    /// A list that only grows, so that it is read without a lock.
    first: OnceLock<Box<Entry>>,
    compiling: Mutex<()>,
    history: [History; MOST_SCALARS],
}

pub struct Entry {
    pub key: Key,
    pub code: Code,
    pub nanoseconds: AtomicU64,
    next: OnceLock<Box<Entry>>,
}

/// What must be known of a kernel before a variant can be chosen.
#[derive(Clone, Copy)]
struct Outline {
    sees_groups: bool,
    has_loops: bool,
}

/// The value that a candidate scalar had last, and for how many launches. Races only delay or
/// hasten a variant, whose key always comes from the launch's own arguments.
#[derive(Default)]
struct History {
    value: AtomicU64,
    launches: AtomicU64,
}

/// A module that was translated for the outline, and that the first variant can use.
type Spare = Option<Module>;

impl Variants {
    pub(super) fn select(&self, kernel: &Kernel, request: &Request) -> Result<(&Entry, Geometry)> {
        match self.outline.get() {
            Some(&outline) => self.select_by(outline, kernel, request, &mut None),
            None => isolated(|| {
                let mut spare = None;
                let outline = Outline::load(kernel, &mut spare)?;
                self.select_by(
                    *self.outline.get_or_init(|| outline),
                    kernel,
                    request,
                    &mut spare,
                )
            }),
        }
    }

    fn select_by(
        &self,
        outline: Outline,
        kernel: &Kernel,
        request: &Request,
        spare: &mut Spare,
    ) -> Result<(&Entry, Geometry)> {
        let is_flat = !outline.sees_groups && !request.unit_per_group;
        let geometry = key::geometry(request, kernel, is_flat);
        let (general, policy) = (
            Key::general(&geometry, is_flat),
            kernel.settings().specialise,
        );
        let shaped = general.shaped(&geometry);
        let shapes = || {
            self.entries()
                .filter(|e| e.key.is_hot && !e.has_scalars())
                .count()
        };
        let is_hot = || {
            let threshold = if outline.has_loops {
                HOT_LOOPING_ITEMS
            } else {
                HOT_ITEMS
            };
            // The variant for a single item is scalar, and so the quickest of all to compile.
            let is_worth_it =
                matches!(key::items(&geometry), items if items == 1 || items >= threshold);
            let due = SHAPE_NANOSECONDS * (shapes().min(MOST_SHAPES) as u64 + 1);
            is_worth_it
                || self
                    .find(&general)
                    .is_some_and(|entry| entry.has_run_for(due))
        };
        let key = match policy {
            Specialise::Never => general,
            _ if self.find(&shaped).is_some() => shaped,
            Specialise::Auto if !is_hot() => general,
            _ if shapes() < MOST_SHAPES => shaped,
            _ => general.hot(),
        };
        let entry = self.get(kernel, key, &[], spare)?;
        if !key.is_hot || entry.code.scalars.is_empty() {
            return Ok((entry, geometry));
        }
        Ok((self.with_scalars(kernel, entry, request.args)?, geometry))
    }

    /// The best variant that adds known arguments to `plain`, or `plain` itself.
    fn with_scalars<'a>(
        &'a self,
        kernel: &Kernel,
        plain: &'a Entry,
        args: &[u8],
    ) -> Result<&'a Entry> {
        let candidates = &plain.code.scalars;
        let values: [_; MOST_SCALARS] = std::array::from_fn(|i| read(args, candidates.get(i)?));
        let serves = |entry: &&Entry| {
            let mut pairs = entry.key.scalars.iter().zip(&values);
            entry.has_scalars()
                && Key {
                    scalars: plain.key.scalars,
                    ..entry.key
                } == plain.key
                && pairs.all(|(known, value)| known.is_none() || known == value)
        };
        if let Some(entry) = self.entries().find(serves) {
            return Ok(entry);
        }
        let is_forced = kernel.settings().specialise == Specialise::Always;
        let stable =
            |i: usize| values[i].filter(|&value| self.history[i].holds(value) || is_forced);
        let key = Key {
            scalars: std::array::from_fn(stable),
            ..plain.key
        };
        let has_room =
            || self.entries().filter(|entry| entry.has_scalars()).count() < MOST_WITH_SCALARS;
        if (is_forced || plain.has_run_for(SCALAR_NANOSECONDS)) && has_room() {
            return self.get(kernel, key, candidates, &mut None);
        }
        Ok(plain)
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = &Entry> {
        std::iter::successors(self.first.get(), |entry| entry.next.get()).map(Box::as_ref)
    }

    fn find(&self, key: &Key) -> Option<&Entry> {
        self.entries().find(|entry| entry.key == *key)
    }

    fn get(
        &self,
        kernel: &Kernel,
        key: Key,
        candidates: &[Scalar],
        spare: &mut Spare,
    ) -> Result<&Entry> {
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
            let scalar = || spare.take().map_or_else(|| kernel.scalar_module(), Ok);
            let code = Code::load(kernel, &key.variant(kernel, candidates), scalar)?;
            let entry = Entry {
                key,
                code,
                nanoseconds: 0.into(),
                next: OnceLock::new(),
            };
            let end = self.entries().last().map_or(&self.first, |last| &last.next);
            Ok(end.get_or_init(|| Box::new(entry)))
        })
    }
}

impl Entry {
    fn has_scalars(&self) -> bool {
        self.key.scalars.iter().any(Option::is_some)
    }

    fn has_run_for(&self, nanoseconds: u64) -> bool {
        self.nanoseconds.load(Relaxed) >= nanoseconds
    }

    /// Whether more running time could still lead to another variant.
    pub fn is_timed(&self) -> bool {
        let may_learn_scalars = !self.has_scalars() && !self.code.scalars.is_empty();
        match self.key.is_hot {
            true => may_learn_scalars && !self.has_run_for(SCALAR_NANOSECONDS),
            false => !self.has_run_for(SHAPE_NANOSECONDS * (MOST_SHAPES as u64 + 1)),
        }
    }
}

impl History {
    /// Records a launch, and says whether the value is stable.
    fn holds(&self, value: u64) -> bool {
        let is_same = self.value.load(Relaxed) == value;
        let launches = if is_same {
            self.launches.load(Relaxed) + 1
        } else {
            1
        };
        self.value.store(value, Relaxed);
        self.launches.store(launches, Relaxed);
        launches >= STABLE_LAUNCHES
    }
}

impl Outline {
    fn load(kernel: &Kernel, spare: &mut Spare) -> Result<Outline> {
        let loaded = kernel.load_variant(b"outline", || {
            let module = spare.insert(kernel.scalar_module()?);
            let mut used = module.functions().filter(|function| function.is_used());
            let sees_groups = used.any(|function| ursa_lanes::reveals_groups(&function.name()));
            Ok(Artifact {
                metadata: vec![sees_groups.into()],
                ..Artifact::default()
            })
        })?;
        Ok(Outline {
            sees_groups: loaded.metadata != [0],
            has_loops: kernel.traits()?.has_loops,
        })
    }
}

fn read(args: &[u8], scalar: &Scalar) -> Option<u64> {
    let bytes = args
        .get(scalar.offset as usize..)?
        .get(..scalar.bytes as usize)?;
    Some(
        bytes
            .iter()
            .rev()
            .fold(0, |value, &byte| value << 8 | u64::from(byte)),
    )
}
