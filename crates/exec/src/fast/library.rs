//! The variants of one kernel that have been compiled. They stay for as long as the kernel does.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use append_only_vec::AppendOnlyVec;
use ursa_ir::Result;
use ursa_lanes::Tier;
use ursa_os::isolated;

use super::code::{Code, Key, Outcome, Preview};
use crate::range::Geometry;
use crate::source::{Source, Spare};

pub struct Library {
    pub source: Arc<Source>,
    /// Tuning has run out of memory. Each further try might leak.
    pub is_starved: AtomicBool,
    entries: AppendOnlyVec<(Key, Outcome)>,
}

impl Library {
    pub fn new(source: Arc<Source>) -> Self {
        Self {
            source,
            is_starved: AtomicBool::new(false),
            entries: AppendOnlyVec::new(),
        }
    }

    pub fn outcomes(&self) -> impl Iterator<Item = &Outcome> {
        self.entries.iter().map(|(_, outcome)| outcome)
    }

    pub fn codes(&self) -> impl Iterator<Item = &Arc<Code>> {
        self.outcomes().filter_map(Outcome::code)
    }

    pub fn find(&self, key: &Key) -> Option<&Outcome> {
        let entry = self.entries.iter().find(|(known, _)| known == key);
        entry.map(|(_, outcome)| outcome)
    }

    /// Of a variant that the compiler has declined, and that would have run this launch.
    pub fn refusal(&self, geometry: &Geometry) -> Option<&Outcome> {
        let is_refusal = |(key, outcome): &&(Key, Outcome)| {
            matches!(outcome, Outcome::Declined(_))
                && key.tier != Tier::Tuned
                && key.class.admits(geometry)
        };
        self.entries
            .iter()
            .find(is_refusal)
            .map(|(_, outcome)| outcome)
    }

    /// Whether [`get`](Self::get) has nothing to compile.
    pub fn is_at_hand(&self, key: &Key) -> bool {
        self.find(key).is_some() || self.source.is_cached(&key.label(&self.source))
    }

    /// It waits for no other thread, so two that ask at once may both compile.
    pub fn get(&self, key: &Key) -> Result<&Outcome> {
        self.get_with(key, &mut None, &|_| {})
    }

    pub fn get_with(&self, key: &Key, spare: &mut Spare, preview: Preview) -> Result<&Outcome> {
        if let Some(outcome) = self.find(key) {
            return Ok(outcome);
        }
        isolated(|| {
            let outcome = Outcome::of(key, &self.source, spare, preview)?;
            Ok(&self.entries[self.entries.push((key.clone(), outcome))].1)
        })
    }
}
