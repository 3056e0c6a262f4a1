//! What an executor is asked for, and what it gives back.

use crate::range::{Geometry, NdRange};

/// A checked launch, as an executor gets it.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    /// Valid, not empty, with size 1 and offset 0 in unused dimensions. The local size is there if
    /// the caller gave one or the kernel requires one.
    pub range: NdRange,
    /// At least the kernel's argument block. Not aligned.
    pub args: &'a [u8],
    /// Of the kernel's variables and its arguments together.
    pub local_bytes: u64,
    pub threads: usize,
    /// Each unit must be exactly one work-group.
    pub unit_per_group: bool,
}

/// Work that any threads may share. It borrows nothing, but its code belongs to the kernel.
#[derive(Clone, Copy, Debug)]
pub struct Prepared<C> {
    /// The range, with the local size that was given or chosen.
    pub geometry: Geometry,
    /// The number of pieces of work. Each is a work-group, or empty.
    pub units: u64,
    /// The stack that a running thread must have left.
    pub stack_bytes: usize,
    /// The kernel might spin until another thread, or the host, writes to memory.
    pub may_wait: bool,
    /// A group may wait for another. The units are then groups, which must start in order, one at
    /// a time, and on every thread.
    pub is_ordered: bool,
    /// The kernel has a loop or recursion, so its time may depend on its arguments.
    pub has_loops: bool,
    /// One thread runs all of it, in order, so that a debugger follows one work-item at a time.
    pub(crate) is_serial: bool,
    /// It is as good as any for later launches of the same range and local memory.
    pub is_reusable: bool,
    pub(crate) code: C,
}

impl<C> Prepared<C> {
    /// A launch with no units. An executor fills in the work, and the kernel adds its traits.
    pub(crate) fn new(geometry: Geometry, code: C) -> Self {
        Self {
            geometry,
            units: 0,
            stack_bytes: 0,
            may_wait: false,
            is_ordered: false,
            has_loops: false,
            is_serial: false,
            is_reusable: false,
            code,
        }
    }

    pub(crate) fn map<D>(self, change: impl FnOnce(C) -> D) -> Prepared<D> {
        let Self {
            geometry,
            units,
            stack_bytes,
            may_wait,
            is_ordered,
            has_loops,
            is_serial,
            is_reusable,
            code,
        } = self;
        Prepared {
            geometry,
            units,
            stack_bytes,
            may_wait,
            is_ordered,
            has_loops,
            is_serial,
            is_reusable,
            code: change(code),
        }
    }
}
