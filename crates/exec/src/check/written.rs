//! Which bytes of an object have been written.

use std::alloc::{self, Layout};
use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicUsize, fence};

/// A run of unset bytes that is shorter may be padding.
const LONGEST_PADDING: usize = 16;
/// How far away the padding of the next struct is looked for.
const LARGEST_STRUCT: usize = 256;
/// How far around a suspect read a write by the host is looked for.
const NEIGHBOURHOOD: usize = 32 << 10;

/// All positions are addresses, and must be in the object.
pub struct Written {
    range: Range<usize>,
    /// Nonzero for each byte that has been written. Its pages take memory only once they are used.
    map: Box<[AtomicU8]>,
    /// All bytes below this have been written, whatever the map says.
    frontier: AtomicUsize,
    is_touched: AtomicBool,
}

impl Written {
    /// With no byte written. `None` if there are no bytes, or no memory for the map.
    pub fn new(range: Range<usize>) -> Option<Self> {
        let layout = Layout::array::<AtomicU8>(range.len()).ok();
        let layout = layout.filter(|layout| layout.size() > 0)?;
        // SAFETY: the size is not 0, zeros are valid atomics, and the box gets the same layout.
        let map = unsafe {
            let start = std::ptr::NonNull::new(alloc::alloc_zeroed(layout))?;
            Box::from_raw(std::ptr::slice_from_raw_parts_mut(
                start.as_ptr().cast(),
                range.len(),
            ))
        };
        Some(Self {
            frontier: range.start.into(),
            range,
            map,
            is_touched: false.into(),
        })
    }

    pub fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    /// Whether it is known that every byte has been written.
    #[inline(always)]
    pub fn is_whole(&self) -> bool {
        self.frontier.load(Relaxed) >= self.range.end
    }

    /// Whether no command so far could have written any of it.
    pub(super) fn is_blank(&self) -> bool {
        !self.is_touched.load(Relaxed)
    }

    pub(super) fn touch(&self) {
        self.is_touched.store(true, Relaxed);
    }

    #[inline(always)]
    fn part(&self, address: usize, bytes: usize) -> &[AtomicU8] {
        &self.map[address - self.range.start..][..bytes]
    }

    /// For a write by the host or by a copy.
    pub fn note(&self, address: usize, bytes: usize) {
        self.touch();
        match address <= self.frontier.load(Relaxed) {
            true => drop(self.frontier.fetch_max(address + bytes, Relaxed)),
            false => self.mark(address, bytes),
        }
        fence(Release);
    }

    #[inline(always)]
    pub(super) fn mark(&self, address: usize, bytes: usize) {
        let start = self.part(address, bytes).as_ptr().cast_mut();
        // SAFETY: the part is that long. Other threads set the same bytes only to the same value.
        unsafe {
            match bytes {
                // The commonest sizes need no call.
                4 => start.write_bytes(1, 4),
                8 => start.write_bytes(1, 8),
                64 => start.write_bytes(1, 64),
                _ => start.write_bytes(1, bytes),
            }
        }
        // Whoever sees the write that follows must see the mark, or would take it for the host's.
        fence(Release);
    }

    /// Only for local memory, whose frontier never passes a byte that the map lacks.
    pub(super) fn unmark(&self, address: usize, bytes: usize) {
        let start = self.part(address, bytes).as_ptr().cast_mut();
        // SAFETY: the part is that long, and one thread has it.
        unsafe { start.write_bytes(0, bytes) };
        (self.frontier).store(self.frontier.load(Relaxed).min(address), Relaxed);
    }

    /// Moves the frontier over what has been marked.
    pub(super) fn advance(&self) {
        let mut at = self.frontier.load(Relaxed);
        while self.range.end - at >= 64 {
            // SAFETY: the part is that long, and a byte that is being set may read either way.
            let bytes = unsafe {
                self.part(at, 64)
                    .as_ptr()
                    .cast::<[u64; 8]>()
                    .read_unaligned()
            };
            if bytes != [u64::MAX / 0xff; 8] {
                break;
            }
            at += 64;
        }
        let rest = self.part(at, self.range.end - at).iter();
        at += rest.take_while(|byte| byte.load(Relaxed) != 0).count();
        self.frontier.fetch_max(at, Relaxed);
    }

    /// Whether none of these bytes has been written.
    #[inline(always)]
    pub(super) fn lacks(&self, address: usize, bytes: usize) -> bool {
        let is_clear = |byte: &AtomicU8| byte.load(Relaxed) == 0;
        self.part(address, bytes).iter().all(is_clear) && address >= self.frontier.load(Relaxed)
    }

    /// Whether these unset bytes are one of several short gaps, as in an array of structs.
    pub(super) fn may_be_padding(&self, address: usize) -> bool {
        let start = address.saturating_sub(LARGEST_STRUCT).max(self.range.start);
        let near = Vec::from_iter(start..(address + LARGEST_STRUCT).min(self.range.end));
        let runs = near.chunk_by(|&a, &b| self.lacks(a, 1) == self.lacks(b, 1));
        let is_gap = |run: &&[usize]| run.len() < LONGEST_PADDING && self.lacks(run[0], 1);
        let gaps = Vec::from_iter(runs.filter(is_gap));
        gaps.len() > 1 && gaps.iter().any(|gap| gap.contains(&address))
    }

    /// Global memory starts as zeros. If any other value is found near `address` where no command
    /// has written, the host writes there directly, and all of the object counts as written.
    ///
    /// # Safety
    /// The object's memory is live.
    pub(super) unsafe fn look_for_host_writes(&self, address: usize, reach: Option<usize>) {
        let near = match reach {
            Some(bytes) => address..address + bytes,
            None => address.saturating_sub(NEIGHBOURHOOD)..address + NEIGHBOURHOOD,
        };
        let mut near = near.start.max(self.range.start)..near.end.min(self.range.end);
        // SAFETY: as the caller promises. A kernel marks a byte before it writes it.
        let is_set = |at: usize| unsafe { (at as *const u8).read_volatile() != 0 };
        let is_unmarked = |at: usize| {
            fence(Acquire);
            self.lacks(at, 1)
        };
        if near.any(|at| is_set(at) && is_unmarked(at)) {
            self.frontier.store(self.range.end, Relaxed);
        }
    }
}
