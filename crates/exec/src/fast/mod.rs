//! The fast path, in which work-items are SIMD lanes: choosing a variant for each launch, and
//! calling its code.

mod code;
mod dispatch;
mod key;
mod variants;

pub use dispatch::Dispatch;
use ursa_compiler::Outline;
use ursa_ir::Result;
pub use variants::Variants;

use crate::launch::{Prepared, Request};
use crate::source::{Source, Spare};

impl Variants {
    /// `None` leaves the launch to the reference executor.
    pub fn prepare(
        &self,
        source: &Source,
        outline: &Outline,
        request: &Request,
        spare: &mut Spare,
    ) -> Result<Option<Prepared<Dispatch>>> {
        let (entry, geometry) = self.select(source, outline, request, spare)?;
        let Some(dispatch) = Dispatch::new(entry, &geometry, request.local_bytes)? else {
            return Ok(None);
        };
        Ok(Some(Prepared {
            units: dispatch.grid(entry.key.loops, &geometry).iter().product(),
            scratch_bytes: dispatch.scratch_bytes as usize,
            stack_bytes: entry.code.frame_bytes as usize + crate::host::STACK_BYTES,
            reuses: entry.reuses(),
            is_ordered: entry.code.waits,
            ..Prepared::new(geometry, dispatch)
        }))
    }

    /// The variant that `dispatch` runs, or without one that which says why none does.
    pub fn entry_for(&self, dispatch: Option<&Dispatch>) -> Option<&variants::Entry> {
        let is_declined =
            |entry: &variants::Entry| entry.code.function.is_none() && !entry.code.waits;
        self.entries()
            .find(|entry| dispatch.map_or(is_declined(entry), |it| it.runs(entry)))
    }
}
