//! The allocator behind buffers, USM and scratch memory.
//!
//! Small blocks come from the C heap. Large ones are mappings, on huge pages where they are big
//! enough, and are kept when freed so that a fresh temporary does not fault its pages in again.

use std::alloc::Layout;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::Address;
use crate::sync::Mutex;
use crate::{CompilerError, Error, Result, device, limits, os};

const SMALLEST_MAPPING: usize = 64 << 10;
const HUGE_PAGE: usize = 2 << 20;
/// Unused bytes after a small block. Kernels that run a few items past a buffer go unnoticed on
/// devices that allocate whole pages, and here they would corrupt the host's heap.
const HEAP_SLACK: usize = 256;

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

pub static CACHE: Mutex<Cache> = Mutex::new(Cache {
    mappings: VecDeque::new(),
    bytes: 0,
});

/// Uninitialised memory, aligned to at least [`limits::ALIGNMENT`].
pub struct Block {
    address: Address,
    size: usize,
    backing: Backing,
}

enum Backing {
    Heap(Layout),
    /// Goes to the cache when dropped.
    Mapping(Option<Mapping>),
    Sparse {
        _mapping: Mapping,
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
        let start = allocate(size, || map_anonymous(size, libc::MAP_NORESERVE))?;
        // SAFETY: advice about our own new mapping.
        unsafe { libc::madvise(start, size, libc::MADV_NOHUGEPAGE) };
        let address = Address(start.cast());
        let backing = Backing::Sparse {
            _mapping: Mapping {
                start: address,
                length: size,
                stagger: 0,
            },
        };
        Ok(Self {
            address,
            size,
            backing,
        })
    }

    fn on_heap(size: usize, alignment: usize) -> Option<Self> {
        let layout = Layout::from_size_align(size + HEAP_SLACK, alignment).ok()?;
        // SAFETY: the layout is not empty.
        let address = Address(unsafe { std::alloc::alloc(layout) });
        (!address.0.is_null()).then(|| Self {
            address,
            size,
            backing: Backing::Heap(layout),
        })
    }

    fn mapped(size: usize, alignment: usize) -> Option<Self> {
        let length = mapping_length(size.checked_add(alignment)?)?;
        let cached = CACHE.lock().take(length);
        let mapping = cached.or_else(|| Mapping::new(length))?;
        let start = mapping.start.0.wrapping_add(mapping.stagger);
        let address = Address(start.wrapping_add(start.align_offset(alignment)));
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
        match &mut self.backing {
            // SAFETY: `on_heap` allocated this address with this layout.
            Backing::Heap(layout) => unsafe { std::alloc::dealloc(self.address.0, *layout) },
            Backing::Sparse { .. } => {}
            Backing::Mapping(mapping) => {
                let limit = (device::machine().memory_bytes / CACHE_SHARE) as usize;
                // Unmapped here, outside the lock.
                let _evicted = mapping
                    .take()
                    .map(|mapping| CACHE.lock().keep(mapping, limit));
            }
        }
    }
}

/// Room for `size` bytes at any stagger, in one of eight sizes per doubling so that it is reused.
fn mapping_length(size: usize) -> Option<usize> {
    let length = match size.checked_add(STAGGER_ROOM)? {
        small if small <= HUGE_PAGE / 2 => small,
        _ => size.checked_add(HUGE_STAGGER_ROOM)?.max(HUGE_PAGE),
    };
    let step = (length.checked_next_power_of_two()? / 16).max(os::page_size());
    length.checked_next_multiple_of(step)
}

fn allocate<T>(size: usize, attempt: impl Fn() -> Option<T>) -> Result<T> {
    let after_trimming = || {
        trim_cache();
        attempt()
    };
    let refused = || Error::OutOfMemory(format!("the system refused {size} bytes"));
    attempt().or_else(after_trimming).ok_or_else(refused)
}

/// Calls the compiler, and again without the freed mappings if it lacks memory.
pub fn making_room<T>(
    mut attempt: impl FnMut() -> ursa_compiler::Result<T>,
) -> ursa_compiler::Result<T> {
    attempt().or_else(|failure| retry_with_room(failure, attempt))
}

/// The second half of [`making_room`].
#[cold]
pub fn retry_with_room<T>(
    failure: CompilerError,
    attempt: impl FnOnce() -> ursa_compiler::Result<T>,
) -> ursa_compiler::Result<T> {
    let CompilerError::OutOfMemory(_) = failure else {
        return Err(failure);
    };
    trim_cache();
    attempt()
}

fn map_anonymous(length: usize, flags: i32) -> Option<*mut libc::c_void> {
    let access = libc::PROT_READ | libc::PROT_WRITE;
    let flags = flags | libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
    // SAFETY: asks for new memory, at no fixed address.
    let start = unsafe { libc::mmap(std::ptr::null_mut(), length, access, flags, -1, 0) };
    (start != libc::MAP_FAILED).then_some(start)
}

struct Mapping {
    start: Address,
    length: usize,
    stagger: usize,
}

impl Mapping {
    fn new(length: usize) -> Option<Self> {
        static TURN: AtomicUsize = AtomicUsize::new(0);
        let slack = if length >= HUGE_PAGE { HUGE_PAGE } else { 0 };
        let whole = map_anonymous(length.checked_add(slack)?, 0)?;
        let mut start = whole;
        if slack > 0 {
            let head = whole.align_offset(HUGE_PAGE);
            // SAFETY: all three ranges lie in the new mapping, and only its ends are unmapped.
            unsafe {
                start = whole.byte_add(head);
                libc::munmap(whole, head);
                libc::munmap(start.byte_add(length), slack - head);
                libc::madvise(start, length, libc::MADV_HUGEPAGE);
            }
        }
        let turn = TURN.fetch_add(1, Ordering::Relaxed) % STAGGERS;
        let stagger = turn * STAGGER_STEP
            % if slack > 0 {
                HUGE_STAGGER_ROOM
            } else {
                STAGGER_ROOM
            };
        Some(Self {
            start: Address(start.cast()),
            length,
            stagger,
        })
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: the mapping is ours, and no block refers to it.
        unsafe { libc::munmap(self.start.0.cast(), self.length) };
    }
}

/// Freed mappings, the most recent last.
pub struct Cache {
    mappings: VecDeque<Mapping>,
    bytes: usize,
}

impl Cache {
    fn take(&mut self, length: usize) -> Option<Mapping> {
        let index = self
            .mappings
            .iter()
            .rposition(|mapping| mapping.length == length)?;
        self.bytes -= length;
        self.mappings.remove(index)
    }

    /// Returns what no longer fits.
    fn keep(&mut self, mapping: Mapping, limit: usize) -> Vec<Mapping> {
        self.bytes += mapping.length;
        self.mappings.push_back(mapping);
        let mut evicted = Vec::new();
        while self.bytes > limit || self.mappings.len() > CACHE_ENTRIES {
            let Some(oldest) = self.mappings.pop_front() else {
                break;
            };
            self.bytes -= oldest.length;
            evicted.push(oldest);
        }
        evicted
    }
}

/// Gives all freed mappings back to the system.
pub fn trim_cache() {
    let empty = Cache {
        mappings: VecDeque::new(),
        bytes: 0,
    };
    let _unmapped_outside_the_lock = std::mem::replace(&mut *CACHE.lock(), empty);
}
