//! Running a prepared launch.

use std::ops::Range;

use ursa_ir::Result;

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

impl Launch {
    /// Whether the reference executor runs it.
    pub fn is_reference(&self) -> bool {
        matches!(self.code, Code::Reference(_))
    }

    /// Where local memory starts in the scratch memory.
    fn local_offset(&self) -> usize {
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
    /// - `args` is aligned to [`ALIGNMENT`](ursa_ir::limits::ALIGNMENT) and holds the bytes that were
    ///   given to `prepare`, and all that the kernel reaches through them is valid.
    /// - `scratch` is as [`scratch_bytes`](Self::scratch_bytes) says, and no other thread uses it.
    /// - The settings ask for no checks. [`Kernel::run_checked`](crate::Kernel::run_checked) makes them.
    /// - `units` lies within `0..self.units`.
    pub unsafe fn run(&self, args: *const u8, scratch: *mut u8, units: Range<u64>) -> Result<()> {
        crate::load::fetch_afresh();
        // SAFETY: both executors ask for what the caller promises.
        let outcome = unsafe {
            match &self.code {
                Code::Nothing => Ok(()),
                Code::Fast(dispatch) => {
                    dispatch.run(&self.geometry, args, scratch, units);
                    Ok(())
                }
                Code::Reference(dispatch) => dispatch.run(&self.geometry, args, scratch, units),
            }
        };
        crate::host::resume_panic();
        outcome
    }
}

impl Kernel {
    /// As [`Launch::run`], but if the settings ask for checks, faults go to `host`. It fails if
    /// there is no memory for the records of the race check.
    ///
    /// # Safety
    /// As for [`Launch::run`] of a launch of this kernel, except that checked code may be given any
    /// pointers.
    pub unsafe fn run_checked(
        &self,
        launch: &Launch,
        args: *const u8,
        scratch: *mut u8,
        units: Range<u64>,
        host: &dyn Host,
    ) -> Result<()> {
        let source = &self.0.source;
        // SAFETY: as the caller promises. A check passes a copy of the block.
        let run = |args| unsafe { launch.run(args, scratch, units.clone()) };
        let checked = source
            .outline
            .get()
            .and_then(|outline| outline.checked.as_ref());
        let Some((level, checked)) = source.settings().check.zip(checked) else {
            return run(args);
        };
        let piece = check::Piece {
            level,
            sites: &checked.sites,
            source,
            launch: launch.map(drop),
            units: units.end - units.start,
            // SAFETY: the caller vouches for the block.
            args: unsafe { std::slice::from_raw_parts(args, source.info().args_bytes) },
            scratch: scratch as usize + launch.local_offset()
                ..scratch as usize + launch.scratch_bytes,
            code: match &launch.code {
                Code::Fast(dispatch) => self
                    .0
                    .fast
                    .entry_for(Some(dispatch))
                    .map_or(0..0, |entry| entry.code.span()),
                _ => self.0.reference.span(),
            },
        };
        piece.watch(host, run)
    }
}
