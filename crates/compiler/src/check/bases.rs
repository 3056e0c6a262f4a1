//! Finds the pointer that an address is an offset from.

use std::collections::HashSet;

use ursa_llvm::Value;

/// How many values are looked at in search of one base.
const MOST_TRACED: usize = 256;

/// The one pointer that `address` is an offset from on every path, or else the nearest choice.
pub fn base_of(address: Value) -> Value {
    let (mut pending, mut seen, mut roots) = (vec![address], HashSet::new(), Vec::new());
    while let Some(value) = pending.pop_if(|_| seen.len() < MOST_TRACED) {
        if seen.insert(value) {
            match value
                .offset_from()
                .map(|from| vec![from])
                .or_else(|| value.choices())
            {
                Some(sources) => pending.extend(sources),
                None => roots.push(value),
            }
        }
    }
    match roots[..] {
        [root] if pending.is_empty() => root,
        _ => std::iter::successors(Some(address), |value| value.offset_from())
            .take(MOST_TRACED)
            .last()
            .unwrap_or(address),
    }
}
