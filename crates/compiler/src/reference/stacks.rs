//! The stacks of work-items, carved out of scratch memory.

use std::ops::Range;

use corosensei::stack::{Stack, StackPointer};

use crate::load::page_size;
use crate::{Error, Result, host, limits};

/// Room under the compiled frames, for host helpers and for the process's signal handlers.
const HEADROOM_BYTES: u64 = host::STACK_BYTES as u64;
/// What a lone work-item may use for recursion, and what a whole group of them may.
const RECURSION_BYTES: u64 = 8 << 20;
const GROUP_RECURSION_BYTES: u64 = 256 << 20;

#[derive(Clone, Copy, Debug)]
pub struct Stacks {
    count: usize,
    /// The size of each, with its guard.
    stride: usize,
    /// A page that faults, under each stack whose depth is not known. Otherwise 0.
    guard: usize,
}

/// Stacks at an address. Their guards are armed for as long as this lives.
pub struct Placed {
    stacks: Stacks,
    start: usize,
}

pub struct ItemStack(Range<usize>);

impl Stacks {
    pub fn plan(count: u64, frame_bytes: u64, unbounded: bool) -> Result<Self> {
        let limit = limits::PRIVATE_BYTES;
        if frame_bytes.saturating_mul(count) > limit {
            return Err(Error::OutOfResources(format!(
                "{count} work-items at once need {frame_bytes} bytes of private memory each, \
                 and the limit is {limit} in all"
            )));
        }
        let bounded = (frame_bytes + HEADROOM_BYTES) as usize;
        let (stride, guard) = match unbounded {
            // An odd number of cache lines keeps the stacks' tops in different sets of the cache.
            false => (bounded.next_multiple_of(128) + 64, 0),
            true => {
                let recursion = RECURSION_BYTES.min(GROUP_RECURSION_BYTES / count) as usize;
                (
                    (bounded + recursion).next_multiple_of(page_size()) + page_size(),
                    page_size(),
                )
            }
        };
        Ok(Self {
            count: count as usize,
            stride,
            guard,
        })
    }

    fn align(&self) -> usize {
        self.guard.max(64)
    }

    pub fn total_bytes(&self) -> usize {
        self.count * self.stride + self.align()
    }

    /// # Safety
    /// The [`total_bytes`](Self::total_bytes) from `address` are writable, and for the result alone.
    pub unsafe fn place(self, address: usize) -> Placed {
        let placed = Placed {
            stacks: self,
            start: address.next_multiple_of(self.align()),
        };
        placed.protect_guards(libc::PROT_NONE);
        placed
    }
}

impl Placed {
    pub fn span(&self) -> Range<usize> {
        self.start..self.bottom(self.stacks.count)
    }

    pub fn get(&self, index: usize) -> ItemStack {
        assert!(index < self.stacks.count);
        ItemStack(self.bottom(index)..self.bottom(index + 1))
    }

    fn bottom(&self, index: usize) -> usize {
        self.start + index * self.stacks.stride
    }

    fn protect_guards(&self, access: libc::c_int) {
        for index in (0..self.stacks.count).filter(|_| self.stacks.guard > 0) {
            // SAFETY: the page is ours. If the system refuses, the stack only lacks its guard.
            unsafe { libc::mprotect(self.bottom(index) as *mut _, self.stacks.guard, access) };
        }
    }
}

impl Drop for Placed {
    fn drop(&mut self) {
        self.protect_guards(libc::PROT_READ | libc::PROT_WRITE);
    }
}

// SAFETY: the range is aligned, writable, and either deep enough for its code or guarded.
unsafe impl Stack for ItemStack {
    fn base(&self) -> StackPointer {
        StackPointer::new(self.0.end).expect("scratch memory is not at address 0")
    }

    fn limit(&self) -> StackPointer {
        StackPointer::new(self.0.start).expect("scratch memory is not at address 0")
    }
}
