//! Small blocks, from the C heap.

use std::alloc::Layout;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use super::Address;
use super::{Tick, current_tick, reclaim_soon};

/// Unused bytes after a block. Kernels that run a few items past a buffer go unnoticed on devices
/// that allocate whole pages, and here they would corrupt the host's heap.
const SLACK: usize = 256;
/// The heap keeps freed pages that lie below a live one. Past this many bytes it is told not to.
const MOST_FREED_BYTES: usize = 8 << 20;

static LIVE_BYTES: AtomicUsize = AtomicUsize::new(0);
/// The most that were live since the heap was last trimmed, and when nearly that many last were.
static PEAK_BYTES: AtomicUsize = AtomicUsize::new(0);
static PEAK_TICK: AtomicU64 = AtomicU64::new(0);

pub struct HeapBlock {
    pub address: Address,
    layout: Layout,
}

impl HeapBlock {
    pub fn zeroed(size: usize, alignment: usize) -> Option<Self> {
        let layout = Layout::from_size_align(size + SLACK, alignment).ok()?;
        // SAFETY: the layout is not empty.
        let address = Address(unsafe { std::alloc::alloc_zeroed(layout) });
        (!address.0.is_null()).then(|| {
            let live = LIVE_BYTES.fetch_add(layout.size(), Relaxed) + layout.size();
            if live > PEAK_BYTES.load(Relaxed) {
                PEAK_BYTES.fetch_max(live, Relaxed);
            }
            Self { address, layout }
        })
    }
}

impl Drop for HeapBlock {
    fn drop(&mut self) {
        // SAFETY: `zeroed` allocated this address with this layout.
        unsafe { std::alloc::dealloc(self.address.0, self.layout) };
        let before = LIVE_BYTES.fetch_sub(self.layout.size(), Relaxed);
        if !is_far_below_peak(before) {
            PEAK_TICK.store(current_tick(), Relaxed);
        }
        if is_far_below_peak(before - self.layout.size()) {
            reclaim_soon();
        }
    }
}

fn is_far_below_peak(live: usize) -> bool {
    live + MOST_FREED_BYTES < PEAK_BYTES.load(Relaxed)
}

/// Trims the heap if much was freed before `tick`, and says whether that is still to be done.
pub(super) fn release_before(tick: Tick) -> bool {
    let live = LIVE_BYTES.load(Relaxed);
    if is_far_below_peak(live) && PEAK_TICK.load(Relaxed) < tick {
        PEAK_BYTES.store(live, Relaxed);
        // SAFETY: no precondition.
        unsafe { libc::malloc_trim(0) };
    }
    is_far_below_peak(live)
}
