//! A launch that is ready to run.

use std::ops::Range;

use crate::{Geometry, NdRange, Result, fast, reference};

/// A checked launch, as an executor gets it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Request<'a> {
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
pub struct Launch {
    /// The range, with the local size that was given or chosen.
    pub geometry: Geometry,
    /// The number of pieces of work. Each is one or more whole work-groups.
    pub units: u64,
    /// The memory that each running thread needs, aligned to [`ALIGNMENT`](crate::limits::ALIGNMENT).
    /// It need not be initialised, and much of it may never be touched.
    pub scratch_bytes: usize,
    /// The stack that a running thread must have left.
    pub stack_bytes: usize,
    /// The kernel might spin until another thread, or the host, writes to memory.
    pub may_wait: bool,
    /// A group may wait for another. The units are then groups, which must start in order, one at
    /// a time, and on every thread.
    pub is_ordered: bool,
    /// The kernel has a loop or recursion, so its time may depend on its arguments.
    pub has_loops: bool,
    /// How many more launches of the same range and local memory may use this one, whatever their
    /// arguments, before the kernel wants to choose again.
    pub reuses: u32,
    pub(crate) code: Code,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Code {
    Nothing,
    Fast(fast::Plan),
    Reference(reference::Plan),
}

impl Launch {
    /// A launch with no units. An executor fills in the work, and the kernel adds its traits.
    pub(crate) fn new(geometry: Geometry, code: Code) -> Self {
        Self {
            geometry,
            units: 0,
            scratch_bytes: 0,
            stack_bytes: 0,
            may_wait: false,
            is_ordered: false,
            has_loops: false,
            reuses: 0,
            code,
        }
    }

    /// Whether the reference executor runs it.
    pub fn is_reference(&self) -> bool {
        matches!(self.code, Code::Reference(_))
    }

    /// Where local memory starts in the scratch memory.
    pub(crate) fn local_offset(&self) -> usize {
        match self.code {
            Code::Fast(_) => ursa_lanes::MARGIN as usize,
            _ => 0,
        }
    }

    /// Runs some of the units, in the calling thread's floating-point mode. It fails, with the
    /// rest left undone, if recursion uses up a work-item's stack.
    ///
    /// # Safety
    /// - The kernel that prepared the launch, or its executable, is alive.
    /// - `args` is aligned to [`ALIGNMENT`](crate::limits::ALIGNMENT) and holds the bytes that were
    ///   given to `prepare`, and all that the kernel reaches through them is valid.
    /// - `scratch` is as [`scratch_bytes`](Self::scratch_bytes) says, and no other thread uses it.
    /// - The settings ask for no checks. [`Kernel::run_checked`](crate::Kernel::run_checked) makes them.
    /// - `units` lies within `0..self.units`.
    pub unsafe fn run(&self, args: *const u8, scratch: *mut u8, units: Range<u64>) -> Result<()> {
        crate::load::fetch_afresh();
        // SAFETY: both executors ask for what the caller promises.
        unsafe {
            match &self.code {
                Code::Nothing => {}
                Code::Fast(plan) => plan.run(&self.geometry, args, scratch, units),
                Code::Reference(plan) => return plan.run(&self.geometry, args, scratch, units),
            }
        }
        Ok(())
    }
}
