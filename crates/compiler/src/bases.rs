//! Finds the pointers that an address is an offset from.

use std::collections::HashSet;

use ursa_llvm::Value;

/// How many values are looked at in search of the bases of one address.
const MOST_TRACED: usize = 256;

/// One for each path that leads to `address`, unless there are too many.
pub fn bases_of(address: Value) -> Option<Vec<Value>> {
    let (mut pending, mut seen, mut bases) = (vec![address], HashSet::new(), Vec::new());
    while let Some(value) = pending.pop_if(|_| seen.len() < MOST_TRACED) {
        if seen.insert(value) {
            match value
                .offset_from()
                .map(|from| vec![from])
                .or_else(|| value.choices())
            {
                Some(sources) => pending.extend(sources),
                None => bases.push(value),
            }
        }
    }
    pending.is_empty().then_some(bases)
}

/// The one pointer that `address` is an offset from on every path, or else the nearest choice.
pub fn base_of(address: Value) -> Value {
    match bases_of(address).as_deref() {
        Some(&[base]) => base,
        _ => std::iter::successors(Some(address), |value| value.offset_from())
            .take(MOST_TRACED)
            .last()
            .unwrap_or(address),
    }
}
