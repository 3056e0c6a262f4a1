//! Finds all that cannot be used, because it needs something that has a fault.

use rustc_hash::FxHashMap;

use crate::binary::Id;
use crate::error::{Fault, Result};
use crate::index::Index;
use crate::limits;

/// The faults of functions and variables, by id.
pub(super) struct Faults {
    of: FxHashMap<Id, Fault>,
    /// Those that have yet to be passed on, in the order in which they were found.
    fresh: Vec<Id>,
    pub first: Option<Fault>,
    cause_bytes: u64,
}

impl Faults {
    pub fn new(index: &Index) -> Self {
        Self {
            of: index.refused.clone(),
            fresh: Vec::new(),
            first: index.first_refusal.clone(),
            cause_bytes: 0,
        }
    }

    pub fn get(&self, id: Id) -> Option<&Fault> {
        self.of.get(&id)
    }

    pub fn all(&self) -> impl Iterator<Item = (Id, Fault)> + use<> {
        self.of.clone().into_iter()
    }

    pub fn add(&mut self, id: Id, fault: Fault) {
        if !self.of.contains_key(&id) {
            self.first.get_or_insert_with(|| fault.clone());
            self.of.insert(id, fault);
            self.fresh.push(id);
        }
    }

    /// Passes each fault on along `uses`, which are pairs of a user and what it needs.
    pub fn spread(&mut self, uses: impl Iterator<Item = (Id, Id)>) {
        if self.fresh.is_empty() {
            return;
        }
        let mut users: FxHashMap<Id, Vec<Id>> = FxHashMap::default();
        uses.for_each(|(user, needed)| users.entry(needed).or_default().push(user));
        while let Some(id) = self.fresh.pop() {
            for user in users.remove(&id).unwrap_or_default() {
                self.add(user, self.of[&id].clone());
            }
        }
    }

    /// A fault in words, which are counted.
    pub fn cause(&mut self, fault: &Fault) -> Result<String> {
        let cause = fault.to_string();
        limits::REFUSAL_BYTES.spend(&mut self.cause_bytes, cause.len() as u64)?;
        Ok(cause)
    }
}
