//! The objects that one thread's accesses go to, each with its history if it needs one.
//!
//! An object in global memory needs none unless the kernel might write to it. That is known from
//! the sites whose bases point into it, and from those whose bases are not known.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::ops::Range;

use super::bounds::{self, Bounds, NULL_BYTES, Pointer, Refusal};
use super::history::{Cells, History, Usage};
use super::inspection::Inspection;
use super::{Level, Object, ObjectKind};
use ursa_compiler::check::{Origin, Site, Sites};
use ursa_ir::Error;

#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub object: Object,
    pub cells: Option<Cells<'a>>,
}

/// One thread's local memory, with one history for all the arrays in it.
pub struct LocalMemory {
    pub range: Range<usize>,
    pub history: OnceCell<History>,
}

pub struct Targets<'a> {
    level: Level,
    inspection: &'a Inspection,
    bounds: Bounds<'a>,
    /// The address of each base, its object, and what is done through it.
    bases: Vec<(usize, Option<Object>, Usage)>,
    of_variables: Usage,
    of_any: Usage,
    local: &'a LocalMemory,
    /// By the start and size of their objects.
    known: HashMap<(usize, usize), Target<'a>>,
    /// That of the last access that was allowed at each site.
    pub latest: Vec<Target<'a>>,
    /// Why an object has gone without its history.
    pub failure: Option<Error>,
}

impl<'a> Targets<'a> {
    pub fn new(
        level: Level,
        sites: &Sites,
        inspection: &'a Inspection,
        mut bounds: Bounds<'a>,
        bases: impl Iterator<Item = usize>,
        local: &'a LocalMemory,
    ) -> Self {
        let mut bases: Vec<_> = bases
            .map(|base| (base, bounds.owner(base), Usage::default()))
            .collect();
        let [mut of_variables, mut of_any] = [Usage::default(); 2];
        for site in sites.all.iter().filter(|_| level == Level::Full) {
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
        let nothing = Target {
            object: Object::new(ObjectKind::Private, 0, 0),
            cells: None,
        };
        Self {
            level,
            inspection,
            bounds,
            bases,
            of_variables,
            of_any,
            local,
            known: HashMap::new(),
            latest: vec![nothing; sites.all.len()],
            failure: None,
        }
    }

    /// For each base, the memory in which its accesses need no judging.
    pub fn free_ranges(&self) -> impl Iterator<Item = Range<usize>> {
        self.bases.iter().map(|&(_, owner, _)| match owner {
            Some(object) if !object.is_freed && !self.needs_history(object) => object.range(),
            _ => 0..0,
        })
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

    fn needs_history(&self, object: Object) -> bool {
        match object.kind {
            ObjectKind::Private => false,
            ObjectKind::Local => self.level == Level::Full,
            kind => self.usage(object.range(), kind).grain.is_some(),
        }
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
        let place = (object.start, object.bytes);
        if !self.known.contains_key(&place) {
            let history = self.needs_history(object).then(|| self.history(object));
            let history = history.transpose().unwrap_or_else(|error| {
                self.failure = Some(error);
                None
            });
            self.known.insert(
                place,
                Target {
                    object,
                    cells: history.map(History::cells),
                },
            );
        }
        self.latest[number] = self.known[&place];
        Ok(())
    }

    fn history(&self, object: Object) -> crate::Result<&'a History> {
        if object.kind != ObjectKind::Local {
            return self
                .inspection
                .history(object, self.usage(object.range(), object.kind));
        }
        let LocalMemory { range, history } = self.local;
        if let Some(history) = history.get() {
            return Ok(history);
        }
        let usage = self.usage(range.clone(), ObjectKind::Local);
        let new = History::new(range.clone(), usage, true, self.inspection.numbering)?;
        Ok(history.get_or_init(|| new))
    }
}
