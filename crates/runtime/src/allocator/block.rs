//! Small blocks come from the C heap. Large ones are mappings, on huge pages where they are big
//! enough, and are kept for a while when freed so that a fresh temporary does not fault its pages
//! in again.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::Address;
use super::heap::HeapBlock;
use super::{Tick, current_tick, reclaim_soon};
use crate::os::fork::Shared;
use crate::os::machine::MACHINE;
use crate::{Error, Result, limits, os};

const SMALLEST_MAPPING: usize = 64 << 10;
const HUGE_PAGE: usize = 2 << 20;
/// A huge page that would be partly unused is taken if that adds no more than this share to a block.
const HUGE_WASTE_SHARE: usize = 16;
/// Programs count on small new memory being zeros. Clearing more would slow every large temporary.
/// The odd page is for what checked mode adds.
const ZEROED_BYTES: usize = (256 << 10) + 4096;

/// Arrays that all start on a page boundary compete for the same cache sets, and make loads wait
/// on unrelated stores. So mappings take turns among offsets that differ within a page and, on
/// huge pages, above it too.
const STAGGERS: usize = 16;
const STAGGER_STEP: usize = 4096 + 5 * 256;
const STAGGER_ROOM: usize = 4096;
const HUGE_STAGGER_ROOM: usize = STAGGERS * STAGGER_STEP;

/// The cache holds at most this share of the machine's memory, in at most so many mappings.
const CACHE_SHARE: u64 = 4;
const CACHE_ENTRIES: usize = 256;

/// A forked child lets go of its copy, as it has no thread that would.
static CACHE: Shared<Cache> = Shared::with_reset(Cache::EMPTY, || *CACHE.lock() = Cache::EMPTY);

/// Memory that is aligned to at least [`limits::ALIGNMENT`]. Up to 256 KiB, it starts as zeros.
pub struct Block {
    address: Address,
    size: usize,
    backing: Backing,
}

enum Backing {
    Heap {
        _block: HeapBlock,
    },
    /// Goes to the cache when dropped.
    Mapping(Option<Mapping>),
    Sparse {
        _pages: os::Mapping,
    },
}

impl Block {
    /// `alignment` is a power of two, or 0 for the default.
    pub fn new(size: usize, alignment: usize) -> Result<Self> {
        let alignment = alignment.max(limits::ALIGNMENT);
        let attempt = || match size {
            0..SMALLEST_MAPPING => Self::on_heap(size, alignment),
            _ => Self::mapped(size, alignment),
        };
        allocate(size, attempt)
    }

    /// Memory of which little may ever be touched, so it is kept off huge pages.
    pub fn sparse(size: usize) -> Result<Self> {
        if size < SMALLEST_MAPPING {
            return Self::new(size, 0);
        }
        let pages = allocate(size, || os::Mapping::sparse(size, "").ok())?;
        pages.advise_huge(0);
        let address = Address(pages.address() as *mut u8);
        let backing = Backing::Sparse { _pages: pages };
        Ok(Self {
            address,
            size,
            backing,
        })
    }

    fn on_heap(size: usize, alignment: usize) -> Option<Self> {
        HeapBlock::zeroed(size, alignment).map(|block| Self {
            address: block.address,
            size,
            backing: Backing::Heap { _block: block },
        })
    }

    fn mapped(size: usize, alignment: usize) -> Option<Self> {
        let needed = size.checked_add(alignment)?;
        let length = mapping_length(needed)?;
        let cached = CACHE.lock().take(length);
        let is_dirty = cached.is_some();
        let mapping = cached.or_else(|| Mapping::new(length, needed))?;
        let start = (mapping.pages.address() + mapping.stagger) as *mut u8;
        let address = Address(start.wrapping_add(start.align_offset(alignment)));
        if is_dirty && size <= ZEROED_BYTES {
            // SAFETY: the mapping has room for the block, and no other user.
            unsafe { address.0.write_bytes(0, size) };
        }
        Some(Self {
            address,
            size,
            backing: Backing::Mapping(Some(mapping)),
        })
    }

    #[inline]
    pub fn address(&self) -> *mut u8 {
        self.address.0
    }

    #[inline]
    pub fn size(&self) -> usize {
        self.size
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        if let Backing::Mapping(mapping) = &mut self.backing
            && let Some(mapping) = mapping.take()
        {
            let limit = (MACHINE.memory_bytes / CACHE_SHARE) as usize;
            let _unmapped_outside_the_lock = CACHE.lock().keep(mapping, limit);
            reclaim_soon();
        }
    }
}

/// Room for `size` bytes at any stagger, in one of eight sizes per doubling so that it is reused.
fn mapping_length(size: usize) -> Option<usize> {
    let length = match size.checked_add(STAGGER_ROOM)? {
        small if small <= HUGE_PAGE - HUGE_PAGE / 16 => small,
        _ => size.checked_add(HUGE_STAGGER_ROOM)?,
    };
    let step = (length.checked_next_power_of_two()? / 16).max(os::page_size());
    length.checked_next_multiple_of(step)
}

fn allocate<T>(size: usize, attempt: impl Fn() -> Option<T>) -> Result<T> {
    let after_trimming = || {
        super::reclaim_all();
        attempt()
    };
    let refused = || Error::OutOfMemory(format!("the system refused {size} bytes"));
    attempt().or_else(after_trimming).ok_or_else(refused)
}

struct Mapping {
    pages: os::Mapping,
    stagger: usize,
}

impl Mapping {
    /// Of `length`, the first block will use `needed` bytes.
    fn new(length: usize, needed: usize) -> Option<Self> {
        static TURN: AtomicUsize = AtomicUsize::new(0);
        let offset = TURN.fetch_add(1, Ordering::Relaxed) % STAGGERS * STAGGER_STEP;
        if length < HUGE_PAGE {
            let (pages, stagger) = (os::Mapping::new(length, "").ok()?, offset % STAGGER_ROOM);
            return Some(Self { pages, stagger });
        }
        let pages = os::Mapping::aligned(length, HUGE_PAGE, "").ok()?;
        let worthwhile = (offset + needed + needed / HUGE_WASTE_SHARE) / HUGE_PAGE * HUGE_PAGE;
        // Advice on a part splits the mapping, and a process may have only so many.
        pages.advise_huge(match worthwhile + HUGE_PAGE > length {
            true => length,
            false => worthwhile,
        });
        Some(Self {
            pages,
            stagger: offset,
        })
    }

    fn length(&self) -> usize {
        self.pages.span().len()
    }
}

/// Mappings and when they were freed, the most recent last.
struct Cache {
    mappings: VecDeque<(Mapping, Tick)>,
    bytes: usize,
}

impl Cache {
    const EMPTY: Self = Self {
        mappings: VecDeque::new(),
        bytes: 0,
    };

    fn take(&mut self, length: usize) -> Option<Mapping> {
        let index = self
            .mappings
            .iter()
            .rposition(|(mapping, _)| mapping.length() == length)?;
        self.remove(index)
    }

    fn remove(&mut self, index: usize) -> Option<Mapping> {
        let (mapping, _) = self.mappings.remove(index)?;
        self.bytes -= mapping.length();
        Some(mapping)
    }

    /// Returns what no longer fits.
    fn keep(&mut self, mapping: Mapping, limit: usize) -> Vec<Mapping> {
        self.bytes += mapping.length();
        self.mappings.push_back((mapping, current_tick()));
        self.evict_while(|cache| cache.bytes > limit || cache.mappings.len() > CACHE_ENTRIES)
    }

    fn evict_while(&mut self, is_due: impl Fn(&Self) -> bool) -> Vec<Mapping> {
        std::iter::from_fn(|| is_due(self).then(|| self.remove(0))?).collect()
    }
}

/// Unmaps what was freed before `tick`, and says whether any other is kept.
pub(super) fn release_before(tick: Tick) -> bool {
    let is_due = |cache: &Cache| cache.mappings.front().is_some_and(|oldest| oldest.1 < tick);
    let _unmapped_outside_the_lock = CACHE.lock().evict_while(is_due);
    CACHE.lock().bytes > 0
}

/// Gives the system the whole pages of a range, which stays mapped.
///
/// # Safety
/// The range lies in a block whose contents nobody needs.
pub unsafe fn discard(start: *mut u8, size: usize) {
    let page = os::page_size();
    let head = start.align_offset(page);
    let length = size.saturating_sub(head) / page * page;
    if length > 0 {
        // SAFETY: the caller's promise.
        unsafe { libc::madvise(start.add(head).cast(), length, libc::MADV_DONTNEED) };
    }
}
