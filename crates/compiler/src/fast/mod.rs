//! The fast path, in which work-items are SIMD lanes.

use std::ops::Range;

use crate::kernel::{Code, Request};
use crate::{Geometry, Kernel, Launch, Report, Result};

/// The variants of one kernel.
#[derive(Default)]
pub struct Variants {}

/// What a launch needs in order to run, besides its geometry.
#[derive(Clone, Copy, Debug)]
pub enum Plan {}

impl Variants {
    /// `None` leaves the launch to the reference executor. Anything that compiles or takes a lock
    /// belongs inside [`isolated`](crate::isolate::isolated).
    pub fn prepare(&self, _kernel: &Kernel, _request: &Request) -> Result<Option<Launch>> {
        let _ = Code::Fast;
        Ok(None)
    }

    /// Says how a launch that was just prepared runs, or why it was declined.
    pub fn report(&self, _launch: &Launch) -> Report {
        Report::default()
    }
}

impl Plan {
    /// # Safety
    /// As for [`Launch::run`].
    pub unsafe fn run(&self, _: &Geometry, _args: *const u8, _scratch: *mut u8, _: Range<u64>) {
        match *self {}
    }
}
