//! The stacks of work-items, carved out of scratch memory.

use std::ops::Range;

use corosensei::stack::{Stack, StackPointer};

use crate::host;
use ursa_ir::{Error, Result, limits};

/// Room under the compiled frames, for host helpers and for the process's signal handlers.
const HEADROOM_BYTES: u64 = host::STACK_BYTES as u64;
/// What a lone work-item may use for recursion, and what a whole group of them may.
const RECURSION_BYTES: u64 = 8 << 20;
const GROUP_RECURSION_BYTES: u64 = 256 << 20;
const CACHE_LINE: usize = 64;

#[derive(Clone, Copy, Debug)]
pub struct Stacks {
    pub count: usize,
    /// The size of each.
    stride: usize,
    /// What the first has besides.
    extra: usize,
    /// What all the frames take without recursion, with the headroom.
    bounded: usize,
}

/// Stacks at an address.
pub struct Placed {
    stacks: Stacks,
    start: usize,
}

pub struct ItemStack(Range<usize>);

impl Stacks {
    /// If items stop only when they wait, the first stack serves nearly all, and is as deep as a lone one.
    pub fn plan(count: u64, frame_bytes: u64, unbounded: bool, seldom_stop: bool) -> Result<Self> {
        let limit = limits::PRIVATE_BYTES;
        if frame_bytes.saturating_mul(count) > limit {
            return Err(Error::OutOfResources(format!(
                "{count} work-items at once need {frame_bytes} bytes of private memory each, \
                 and the limit is {limit} in all"
            )));
        }
        let bounded = (frame_bytes + HEADROOM_BYTES) as usize;
        let recursion = if unbounded { recursion_bytes(count) } else { 0 };
        Ok(Self {
            count: count as usize,
            // An odd number of cache lines keeps the stacks' tops in different sets of the cache.
            stride: (bounded + recursion).next_multiple_of(2 * CACHE_LINE) + CACHE_LINE,
            extra: if unbounded && seldom_stop {
                recursion_bytes(1)
            } else {
                0
            },
            bounded,
        })
    }

    pub fn overflow(&self) -> Error {
        let limit = recursion_bytes(self.count as u64).max(self.extra);
        Error::OutOfResources(format!(
            "a work-item needs too much stack for recursion or arrays: the limit is {limit} bytes"
        ))
    }

    pub fn total_bytes(&self) -> usize {
        self.extra + self.count * self.stride + CACHE_LINE
    }

    /// # Safety
    /// The [`total_bytes`](Self::total_bytes) from `address` are writable, and for the result alone.
    pub unsafe fn place(self, address: usize) -> Placed {
        Placed {
            stacks: self,
            start: address.next_multiple_of(CACHE_LINE),
        }
    }
}

fn recursion_bytes(stacks: u64) -> usize {
    RECURSION_BYTES.min(GROUP_RECURSION_BYTES / stacks) as usize
}

impl Placed {
    pub fn span(&self) -> Range<usize> {
        self.start..self.bottom(self.stacks.count)
    }

    pub fn get(&self, index: usize) -> ItemStack {
        assert!(index < self.stacks.count);
        ItemStack(self.bottom(index)..self.bottom(index + 1))
    }

    /// The address in a stack under which one more round of calls might not fit.
    pub fn floor(&self, index: usize) -> usize {
        self.bottom(index) + self.stacks.bounded
    }

    fn bottom(&self, index: usize) -> usize {
        self.start + index.min(1) * self.stacks.extra + index * self.stacks.stride
    }
}

// SAFETY: the range is aligned, writable, and either deep enough for its code or checked.
unsafe impl Stack for ItemStack {
    fn base(&self) -> StackPointer {
        StackPointer::new(self.0.end).expect("scratch memory is not at address 0")
    }

    fn limit(&self) -> StackPointer {
        StackPointer::new(self.0.start).expect("scratch memory is not at address 0")
    }
}
