//! Predicting a launch's time from the earlier launches of its kernel.

use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rustc_hash::FxHasher;

use crate::NdRange;

const REMEMBERED: usize = 16;
/// Differences this small decide nothing.
const NOISE_NANOS: u64 = 200;
/// No floating point here: the caller may have traps enabled.
const FRACTION_BITS: u32 = 16;

/// What decides a launch's time, as far as it can be seen from outside.
#[derive(Clone, Copy)]
pub struct Signature {
    /// Of the range and, if the kernel has loops, the arguments. Never 0.
    hash: u32,
    items: u64,
    has_loops: bool,
}

impl Signature {
    pub fn new(range: &NdRange, arguments: &[u8], has_loops: bool) -> Self {
        let sizes = range.global.into_iter().take(range.dims as usize);
        let mut hasher = FxHasher::default();
        sizes.clone().for_each(|size| size.hash(&mut hasher));
        if has_loops {
            (range.offset, range.local, arguments).hash(&mut hasher);
        }
        let hash = hasher.finish();
        let hash = ((hash >> 32 ^ hash) as u32).max(1);
        Self {
            hash,
            items: sizes.fold(1, u64::saturating_mul).max(1),
            has_loops,
        }
    }
}

/// The time that one thread would take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Estimate {
    pub nanos: u64,
    /// False if an argument or the range has changed in a way that could change a trip count.
    pub is_reliable: bool,
}

#[derive(Default)]
pub struct Cost {
    /// Recent launches: a signature's hash above its nanoseconds.
    exact: [AtomicU64; REMEMBERED],
    /// Of the latest launch, in fixed point; 0 until there is one.
    nanos_per_item: AtomicU64,
}

impl Cost {
    pub fn estimate(&self, signature: Signature) -> Option<Estimate> {
        if let Some(nanos) = self.recall(signature) {
            return Some(Estimate {
                nanos,
                is_reliable: true,
            });
        }
        let per_item = self.nanos_per_item.load(Relaxed);
        let nanos = (u128::from(per_item) * u128::from(signature.items)) >> FRACTION_BITS;
        let nanos = nanos.try_into().unwrap_or(u64::MAX);
        (per_item > 0).then_some(Estimate {
            nanos,
            is_reliable: !signature.has_loops,
        })
    }

    pub fn record(&self, signature: Signature, measured: u64) {
        let before = self.recall(signature);
        // Not writing keeps the cache line shared among the threads that launch this kernel.
        if before.is_some_and(|before| before.abs_diff(measured) <= before / 4 + NOISE_NANOS) {
            return;
        }
        let nanos = match before {
            // A trip count may come from memory, so a slow launch is forgotten only by degrees.
            Some(before) if signature.has_loops => measured.max(before / 2),
            // Without loops, one slow launch was interrupted, or met cold memory.
            Some(before) => measured.min(2 * before + NOISE_NANOS),
            None => measured,
        };
        let per_item = nanos.saturating_mul(1 << FRACTION_BITS) / signature.items;
        let nanos = nanos.min(u32::MAX.into());
        self.entry(signature)
            .store(u64::from(signature.hash) << 32 | nanos, Relaxed);
        self.nanos_per_item.store(per_item.max(1), Relaxed);
    }

    fn entry(&self, signature: Signature) -> &AtomicU64 {
        &self.exact[signature.hash as usize % REMEMBERED]
    }

    fn recall(&self, signature: Signature) -> Option<u64> {
        let word = self.entry(signature).load(Relaxed);
        (word >> 32 == u64::from(signature.hash)).then_some(word & u64::from(u32::MAX))
    }
}
