//! Running a prepared launch, a batch of units at a time.

use std::ops::Range;

use ursa_ir::Result;
use ursa_lanes::{Strategy, Tier};

use super::Kernel;
use crate::check::{self, Host};
use crate::launch::Prepared;
use crate::{fast, reference};

pub type Launch = Prepared<Code>;

#[derive(Clone, Copy, Debug)]
pub enum Code {
    Nothing,
    Fast(fast::Dispatch),
    Reference(reference::Dispatch),
}

/// Some units of a launch, with the best code that there is for them.
pub struct Batch<'a> {
    launch: &'a Launch,
    args: &'a [u8],
    units: Range<u64>,
    fast: Option<fast::Batch<'a>>,
    /// The memory that it needs, aligned to [`ALIGNMENT`](ursa_ir::limits::ALIGNMENT). That need not
    /// be initialised, and much of it may never be touched.
    pub scratch_bytes: usize,
}

impl Launch {
    /// Whether the reference executor runs it.
    pub fn is_reference(&self) -> bool {
        matches!(self.code, Code::Reference(_))
    }

    /// A power of two at whose multiples the units may be cut. Ask when the launch starts, as it
    /// depends on the code that there is by then. Any answer stays right.
    ///
    /// # Safety
    /// The kernel that prepared the launch, or its executable, is alive.
    #[inline]
    pub unsafe fn grain(&self, args: &[u8]) -> u64 {
        match &self.code {
            // SAFETY: as the caller promises.
            Code::Fast(dispatch) => unsafe { dispatch.grain(&self.geometry, args) },
            _ if self.is_serial => self.units.next_power_of_two(),
            _ => 1,
        }
    }

    /// `args` is the argument block. It need not be the one that the launch was prepared with.
    ///
    /// # Safety
    /// The kernel is alive for as long as the batch is.
    #[inline]
    pub unsafe fn batch<'a>(&'a self, args: &'a [u8], units: Range<u64>) -> Result<Batch<'a>> {
        let (fast, scratch_bytes) = match &self.code {
            Code::Nothing => (None, 0),
            Code::Fast(dispatch) => {
                // SAFETY: as the caller promises.
                let batch = unsafe { dispatch.batch(&self.geometry, args, &units) }?;
                let bytes = batch.scratch_bytes(&self.geometry);
                (Some(batch), bytes as usize)
            }
            Code::Reference(dispatch) => (None, dispatch.scratch_bytes()),
        };
        Ok(Batch {
            launch: self,
            args,
            units,
            fast,
            scratch_bytes,
        })
    }
}

impl Batch<'_> {
    /// Of its code, unless the reference executor runs it.
    pub fn strategy(&self) -> Option<(Tier, Strategy)> {
        self.fast.as_ref().map(fast::Batch::strategy)
    }

    /// Runs in the calling thread's floating-point mode, which must trap on nothing. It fails, with
    /// the rest left undone, if recursion uses up a work-item's stack.
    ///
    /// # Safety
    /// - The argument block is whole and aligned to [`ALIGNMENT`](ursa_ir::limits::ALIGNMENT), and
    ///   all that the kernel reaches through it is valid.
    /// - `scratch` is as [`scratch_bytes`](Self::scratch_bytes) says, and no other thread uses it.
    /// - The settings ask for no checks. [`run_checked`](Self::run_checked) makes them.
    /// - The units are the launch's own.
    #[inline]
    pub unsafe fn run(&self, scratch: *mut u8) -> Result<()> {
        // SAFETY: as the caller promises.
        unsafe { self.run_on(self.args.as_ptr(), scratch) }
    }

    /// As [`run`](Self::run), but if the settings ask for checks, faults go to `host`. It fails if
    /// there is no memory for the records of the race check.
    ///
    /// # Safety
    /// The same, except that checked code may be given any pointers. `kernel` prepared the launch.
    pub unsafe fn run_checked(
        &self,
        kernel: &Kernel,
        scratch: *mut u8,
        host: &dyn Host,
    ) -> Result<()> {
        let source = &*kernel.0.source;
        // SAFETY: as the caller promises. A check passes a copy of the block.
        let run = |block| unsafe { self.run_on(block, scratch) };
        let checked = (source.outline.get()).and_then(|outline| outline.checked.as_ref());
        let Some((level, checked)) = source.settings().check.zip(checked) else {
            return run(self.args.as_ptr());
        };
        let (local_offset, code) = match &self.fast {
            Some(batch) => (ursa_lanes::MARGIN as usize, batch.span()),
            None => (0, kernel.0.reference.span()),
        };
        let piece = check::Piece {
            level,
            sites: &checked.sites,
            source,
            launch: self.launch.map(drop),
            units: self.units.end - self.units.start,
            args: &self.args[..source.info().args_bytes],
            scratch: scratch as usize + local_offset..scratch as usize + self.scratch_bytes,
            code,
        };
        piece.watch(host, run)
    }

    #[inline]
    unsafe fn run_on(&self, block: *const u8, scratch: *mut u8) -> Result<()> {
        crate::load::fetch_afresh();
        let (geometry, units) = (&self.launch.geometry, self.units.clone());
        // SAFETY: both executors ask for what the callers promise.
        let outcome = unsafe {
            match (&self.fast, &self.launch.code) {
                (Some(batch), _) => {
                    batch.run(geometry, (self.args, block), scratch, units);
                    Ok(())
                }
                (_, Code::Reference(dispatch)) => dispatch.run(geometry, block, scratch, units),
                _ => Ok(()),
            }
        };
        crate::host::resume_panic();
        outcome
    }
}
