//! The fast path, in which work-items are SIMD lanes. `ursa_lanes` does the vectorising; this
//! module runs LLVM before and after it, chooses a variant for each launch, and calls the code.

mod code;
mod inlining;
mod key;
mod pipeline;
mod plan;
mod variants;

pub use code::assembly;
pub use plan::Plan;
pub use variants::Variants;

use crate::kernel::{Code, Request};
use crate::{Kernel, Launch, Result};

impl Variants {
    /// `None` leaves the launch to the reference executor.
    pub fn prepare(&self, kernel: &Kernel, request: &Request) -> Result<Option<Launch>> {
        let (entry, geometry) = self.select(kernel, request)?;
        let Some(plan) = Plan::new(entry, &geometry, request.local_bytes)? else {
            return Ok(None);
        };
        Ok(Some(Launch {
            units: plan.grid(entry.key.loops, &geometry).iter().product(),
            scratch_bytes: plan.scratch_bytes as usize,
            stack_bytes: entry.code.frame_bytes as usize + crate::host::STACK_BYTES,
            reuses: entry.reuses(),
            is_ordered: entry.code.waits,
            ..Launch::new(geometry, Code::Fast(plan))
        }))
    }

    /// The variant that runs a launch that this kernel has prepared, or that says why none does.
    pub fn entry_for(&self, launch: &Launch) -> Option<&variants::Entry> {
        match &launch.code {
            Code::Fast(plan) => self.entries().find(|entry| plan.runs(entry)),
            _ => self
                .entries()
                .find(|entry| entry.code.function.is_none() && !entry.code.waits),
        }
    }
}
