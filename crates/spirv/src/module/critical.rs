//! Finds the functions that may enter one of OpenMP's critical sections.
//!
//! Intel's compilers let one item take the lock for its sub-group, whose items then take turns with
//! no barrier in between. That is right only if they run in lockstep, which SPIR-V does not
//! promise, or if each is a sub-group by itself.

use rustc_hash::{FxHashMap, FxHashSet};
use ursa_ir::graph::closure;

use crate::binary::Id;
use crate::function::Uses;
use crate::index::Index;

/// How OpenMP's ABI begins the name of a critical section's lock.
const LOCK_PREFIX: &str = ".gomp_critical_user_";

/// `uses` are those of the index's functions.
pub(super) fn entrants(index: &Index, uses: &[Uses]) -> FxHashSet<Id> {
    let is_lock = |&id: &Id| {
        let export = index.annotations.of(id).export();
        let name = export.as_ref().map(|it| it.name.as_str());
        (name.or(index.annotations.name(id))).is_some_and(|name| name.starts_with(LOCK_PREFIX))
    };
    let mut seeds: Vec<Id> = index.globals.keys().copied().filter(is_lock).collect();
    if seeds.is_empty() {
        return FxHashSet::default();
    }
    let mut users: FxHashMap<Id, Vec<Id>> = FxHashMap::default();
    for (function, uses) in index.functions.iter().zip(uses) {
        (uses.all()).for_each(|needed| users.entry(needed).or_default().push(function.id));
        seeds.extend(uses.calls_indirectly.then_some(function.id));
    }
    let users_of = |id: Id| users.get(&id).cloned().unwrap_or_default();
    closure(seeds, users_of).into_iter().collect()
}
