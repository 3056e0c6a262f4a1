//! Each thread's local and private memory, which it keeps from one launch to the next.

use std::cell::Cell;
use std::sync::{Arc, Weak};

use super::block::Block;
use super::{Tick, current_tick, reclaim_soon};
use crate::os::Mutex;
use crate::os::fork::Shared;
use crate::{Result, check};

/// Up to this size a thread keeps its memory for life, and needs no lock to use it.
const SMALL_BYTES: usize = 512 << 10;
/// Memory that is larger than a launch needs by more than this is replaced.
const MOST_SPARE_BYTES: usize = 32 << 20;

/// A thread's large memory, and when it was last used. Locked while it is in use.
type Shelf = Mutex<Option<(Block, Tick)>>;

/// A forked child lets go of its copies, as it has no thread that would.
static SHELVES: Shared<Vec<Weak<Shelf>>> =
    Shared::with_reset(Vec::new(), || _ = release_before(Tick::MAX));

thread_local! {
    static SMALL: Cell<Option<Block>> = const { Cell::new(None) };
    static LARGE: Arc<Shelf> = new_shelf();
}

/// Calls `run` with `bytes` of memory that no other thread uses.
#[inline]
pub fn with_scratch(bytes: usize, run: impl FnOnce(*mut u8) -> Result<()>) -> Result<()> {
    if bytes > SMALL_BYTES || check::is_enabled() {
        return with_large(bytes, run);
    }
    // An ending thread's locals may already be gone.
    let scratch = fitting(SMALL.try_with(Cell::take).ok().flatten(), bytes)?;
    let outcome = run(scratch.address());
    let _ = SMALL.try_with(|kept| kept.set(Some(scratch)));
    outcome
}

#[inline(never)]
fn with_large(bytes: usize, run: impl FnOnce(*mut u8) -> Result<()>) -> Result<()> {
    let shelf = LARGE.try_with(Arc::clone).unwrap_or_default();
    let mut kept = shelf.lock();
    let scratch = fitting(kept.take().map(|(block, _)| block), bytes)?;
    let outcome = run(scratch.address());
    *kept = Some((scratch, current_tick()));
    drop(kept);
    reclaim_soon();
    outcome
}

#[inline]
fn fitting(kept: Option<Block>, bytes: usize) -> Result<Block> {
    kept.filter(|kept| kept.size().wrapping_sub(bytes) <= MOST_SPARE_BYTES)
        .map_or_else(|| Block::sparse(bytes), Ok)
}

fn new_shelf() -> Arc<Shelf> {
    let (shelf, mut shelves) = (Arc::default(), SHELVES.lock());
    shelves.retain(|shelf| shelf.strong_count() > 0);
    shelves.push(Arc::downgrade(&shelf));
    shelf
}

/// Frees what was last used before `tick`, and says whether any other lies idle.
pub(super) fn release_before(tick: Tick) -> bool {
    let shelves: Vec<_> = SHELVES.lock().iter().filter_map(Weak::upgrade).collect();
    let mut is_any_left = false;
    // A thread that is using its memory calls `reclaim_soon` afterwards.
    for mut kept in shelves.iter().filter_map(|shelf| shelf.try_lock()) {
        kept.take_if(|(_, used)| *used < tick);
        is_any_left |= kept.is_some();
    }
    is_any_left
}
