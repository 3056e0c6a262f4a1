//! Loads, stores and atomics.

mod atomics;
mod contiguity;
mod future;
mod loads;
mod prefetch;
mod shuffles;
mod site;
mod stores;
mod tally;
mod windows;

pub use prefetch::Prefetcher;
pub use tally::Tally;

use super::values::Values;
use super::writer::Reg;
use crate::ir::{Op, Value};
use site::Site;

/// What the accesses of a function have in common.
pub struct Memory<'a> {
    pub prefetcher: Prefetcher<'a>,
    pub tally: Option<Tally>,
}

impl Memory<'_> {
    /// Emits an instruction that accesses memory, and gives its results.
    pub fn access(&mut self, v: &mut Values, value: Value) -> Vec<Reg> {
        let site = &Site::new(v, value);
        match v.function[value].op {
            Op::Load(_) | Op::LoadFields(..) => return loads::load(v, site, &mut self.prefetcher),
            Op::AtomicRmw(op, order) => {
                return atomics::rmw(v, site, op, order, self.tally.as_ref());
            }
            Op::CompareExchange(yes, no) => return atomics::compare_exchange(v, site, [yes, no]),
            _ => stores::store(v, site),
        }
        Vec::new()
    }
}
