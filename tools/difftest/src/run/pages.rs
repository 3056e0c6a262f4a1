//! Memory that faults everywhere but where a kernel has business.

use std::ops::Range;

pub const PAGE: usize = 4096;

/// Address space with an inaccessible page on each side. No page is accessible until it is opened.
pub struct Pages {
    mapping: *mut u8,
    count: usize,
}

impl Pages {
    pub fn reserve(count: usize) -> Self {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: a new anonymous mapping disturbs nothing.
        let mapping = unsafe {
            libc::mmap(
                std::ptr::null_mut(),
                (count + 2) * PAGE,
                libc::PROT_NONE,
                flags,
                -1,
                0,
            )
        };
        assert_ne!(
            mapping,
            libc::MAP_FAILED,
            "no address space for {count} pages"
        );
        Self {
            mapping: mapping.cast(),
            count,
        }
    }

    pub fn start(&self) -> *mut u8 {
        self.mapping.wrapping_add(PAGE)
    }

    /// Makes some pages accessible, if they were not, and gives their bytes.
    pub fn open(&mut self, pages: Range<usize>) -> &mut [u8] {
        assert!(pages.start <= pages.end && pages.end <= self.count);
        let (start, len) = (
            self.start().wrapping_add(pages.start * PAGE),
            pages.len() * PAGE,
        );
        // SAFETY: the pages are inside the mapping, which is borrowed for as long as the slice lives.
        unsafe {
            assert_eq!(
                libc::mprotect(start.cast(), len, libc::PROT_READ | libc::PROT_WRITE),
                0
            );
            std::slice::from_raw_parts_mut(start, len)
        }
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: the mapping is this value's own, and nothing borrows it.
        unsafe { libc::munmap(self.mapping.cast(), (self.count + 2) * PAGE) };
    }
}

/// Bytes that end where an inaccessible page begins.
pub struct Fenced {
    pages: Pages,
    skipped: usize,
}

impl Fenced {
    pub fn zeroed(len: usize) -> Self {
        let mut pages = Pages::reserve(len.div_ceil(PAGE));
        let skipped = pages.open(0..pages.count).len() - len;
        Self { pages, skipped }
    }

    pub fn start(&self) -> *mut u8 {
        self.pages.start().wrapping_add(self.skipped)
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        &mut self.pages.open(0..self.pages.count)[self.skipped..]
    }
}
