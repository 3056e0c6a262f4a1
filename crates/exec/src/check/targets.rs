//! The objects that one thread's accesses go to, each with what the full check keeps for it.
//!
//! An object in global memory needs no history unless the kernel might write to it. That is known
//! from the sites whose bases point into it, and from those whose bases are not known.

use std::collections::BTreeMap;
use std::ops::Range;

use ursa_compiler::check::{Origin, Role, Site, Sites};
use ursa_ir::{Error, Result};

use super::bounds::{self, Bounds, NULL_BYTES, Pointer, Refusal};
use super::history::{Cells, History, Usage};
use super::inspection::Inspection;
use super::local::LocalMemory;
use super::rivals::Trace;
use super::{Level, Object, ObjectKind, Written};

#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub object: Object,
    pub cells: Option<Cells<'a>>,
    pub written: Option<&'a Written>,
    pub rivals: &'a [Trace],
}

pub struct Targets<'a> {
    level: Level,
    inspection: &'a Inspection,
    bounds: Bounds<'a>,
    /// The address of each base, its object, and what is done through it.
    bases: Vec<(usize, Option<Object>, Usage)>,
    of_variables: Usage,
    of_any: Usage,
    pub local: &'a LocalMemory,
    /// By the start and size of their objects.
    known: BTreeMap<(usize, usize), Target<'a>>,
    /// That of the last access that was allowed at each site.
    pub latest: Vec<Target<'a>>,
    /// Why an object has gone without its history.
    pub failure: Option<Error>,
}

impl Target<'_> {
    fn bare(object: Object) -> Self {
        Self {
            object,
            cells: None,
            written: None,
            rivals: &[],
        }
    }
}

impl<'a> Targets<'a> {
    pub fn new(
        level: Level,
        sites: &Sites,
        inspection: &'a Inspection,
        mut bounds: Bounds<'a>,
        bases: &[usize],
        local: &'a LocalMemory,
    ) -> Self {
        let describe = |&base: &usize| (base, bounds.owner(base), Usage::default());
        let mut bases: Vec<_> = bases.iter().map(describe).collect();
        let [mut of_variables, mut of_any] = [Usage::default(); 2];
        let counts = |site: &&Site| match level {
            Level::Memory => true,
            Level::Full => matches!(site.role, Role::Watch | Role::Block),
        };
        for site in sites.all.iter().filter(counts) {
            let usage = match site.origin {
                Origin::Private(_) => continue,
                Origin::Variable(_) => &mut of_variables,
                Origin::Base(index) if !matches!(bases[index], (NULL_BYTES.., None, _)) => {
                    &mut bases[index].2
                }
                Origin::Base(_) | Origin::Unknown => &mut of_any,
            };
            *usage = usage.join(Usage::of(site));
        }
        let nothing = Target::bare(Object::new(ObjectKind::Private, 0, 0));
        Self {
            level,
            inspection,
            bounds,
            bases,
            of_variables,
            of_any,
            local,
            known: BTreeMap::new(),
            latest: vec![nothing; sites.all.len()],
            failure: None,
        }
    }

    /// Decides whether the host sees the reads through a base. Gives the memory in which its accesses
    /// need no judging.
    pub fn open(&mut self, base: usize) -> Range<usize> {
        let (_, owner, usage) = self.bases[base];
        let Some(object) = owner.filter(|object| !object.is_freed) else {
            self.local.wanted[base].set(true);
            return 0..0;
        };
        if object.kind != ObjectKind::Local {
            let Target {
                cells,
                written,
                rivals,
                ..
            } = self.target(object);
            self.local.wanted[base].set(cells.is_some() || written.is_some() || !rivals.is_empty());
        }
        match object.is_out_of_reach || object.is_read_only && usage.grain.is_some() {
            true => 0..0,
            false => object.range(),
        }
    }

    fn usage(&self, range: Range<usize>, kind: ObjectKind) -> Usage {
        let bases = self
            .bases
            .iter()
            .filter(|base| (range.start..=range.end).contains(&base.0));
        let variables = (kind == ObjectKind::Variable).then_some(self.of_variables);
        let usages = bases.map(|base| base.2).chain(variables);
        usages.fold(self.of_any, Usage::join)
    }

    /// Makes the access's target the latest of its site, or says what is wrong with the access.
    #[inline(always)]
    pub fn judge(&mut self, pointer: Pointer, number: usize, site: &Site) -> Result<(), Refusal> {
        match bounds::allows_again(&self.latest[number].object, pointer, site) {
            true => Ok(()),
            false => self.judge_anew(pointer, number, site),
        }
    }

    #[cold]
    fn judge_anew(&mut self, pointer: Pointer, number: usize, site: &Site) -> Result<(), Refusal> {
        let object = self.bounds.judge(pointer, site)?;
        self.latest[number] = self.target(object);
        Ok(())
    }

    fn target(&mut self, object: Object) -> Target<'a> {
        let place = (object.start, object.bytes);
        if self.level == Level::Memory || object.kind == ObjectKind::Private {
            return Target::bare(object);
        }
        if let Some(&known) = self.known.get(&place) {
            return known;
        }
        let target = self.new_target(object).unwrap_or_else(|error| {
            self.failure = Some(error);
            Target::bare(object)
        });
        *self.known.entry(place).or_insert(target)
    }

    fn new_target(&self, object: Object) -> Result<Target<'a>> {
        if object.kind != ObjectKind::Local {
            let usage = self.usage(object.range(), object.kind);
            let record = self.inspection.record(object, usage, self.bounds.host)?;
            return Ok(Target {
                object,
                cells: record.history.as_deref().map(History::cells),
                written: record.written.as_deref(),
                rivals: &record.rivals,
            });
        }
        let LocalMemory { range, history, .. } = self.local;
        if history.get().is_none() {
            let usage = self.usage(range.clone(), ObjectKind::Local);
            let new = History::new(range.clone(), usage, true, self.inspection.roll.numbering)?;
            history.get_or_init(|| new);
        }
        Ok(Target {
            cells: history.get().map(History::cells),
            written: self.local.written(&object),
            ..Target::bare(object)
        })
    }
}
