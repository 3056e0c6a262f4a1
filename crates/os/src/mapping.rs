//! Pages of memory that a program owns, and gives back when it is released.

use std::io;
use std::ops::Range;
use std::ptr::null_mut;

/// What the memory was for, and why there was none.
#[derive(Debug)]
pub struct OutOfMemory(pub String);

/// Zeroed, page-aligned memory. It starts out readable and writable.
#[derive(Debug)]
pub struct Mapping {
    address: usize,
    length: usize,
}

pub fn page_size() -> usize {
    // SAFETY: no precondition.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

impl Mapping {
    pub fn new(length: usize, purpose: &str) -> Result<Self, OutOfMemory> {
        Self::with_flags(length, 0, purpose)
    }

    /// For memory of which little may ever be touched.
    pub fn sparse(length: usize, purpose: &str) -> Result<Self, OutOfMemory> {
        Self::with_flags(length, libc::MAP_NORESERVE, purpose)
    }

    /// Starts at a multiple of `alignment`, which is itself a multiple of the page size.
    pub fn aligned(length: usize, alignment: usize, purpose: &str) -> Result<Self, OutOfMemory> {
        let mut whole = Self::new(length.saturating_add(alignment), purpose)?;
        let Range { start, end } = whole.span();
        whole.address = start.next_multiple_of(alignment);
        whole.length = length.next_multiple_of(page_size());
        for spare in [start..whole.address, whole.span().end..end] {
            // SAFETY: these are the ends of the new mapping.
            unsafe { libc::munmap(spare.start as *mut _, spare.len()) };
        }
        Ok(whole)
    }

    /// Asks for huge pages for the first `bytes`, and against them for the rest.
    pub fn advise_huge(&self, bytes: usize) {
        let (start, bytes) = (self.address, bytes.min(self.length));
        // SAFETY: advice changes no contents, and both ranges lie in the mapping.
        unsafe {
            libc::madvise(start as *mut _, bytes, libc::MADV_HUGEPAGE);
            libc::madvise(
                (start + bytes) as *mut _,
                self.length - bytes,
                libc::MADV_NOHUGEPAGE,
            );
        }
    }

    fn with_flags(length: usize, flags: libc::c_int, purpose: &str) -> Result<Self, OutOfMemory> {
        let length = length.max(1);
        let access = libc::PROT_READ | libc::PROT_WRITE;
        let flags = flags | libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        // SAFETY: a new anonymous mapping touches nothing that exists.
        match unsafe { libc::mmap(null_mut(), length, access, flags, -1, 0) } {
            libc::MAP_FAILED => Err(OutOfMemory(format!(
                "{purpose}: {}",
                io::Error::last_os_error()
            ))),
            start => Ok(Self {
                address: start as usize,
                length,
            }),
        }
    }

    pub fn address(&self) -> usize {
        self.address
    }

    pub fn span(&self) -> Range<usize> {
        self.address..self.address + self.length
    }

    /// Copies `bytes` to `offset`.
    ///
    /// # Safety
    /// That part is not sealed, and nothing else uses it meanwhile.
    pub unsafe fn write(&self, offset: usize, bytes: &[u8]) {
        assert!(offset <= self.length && bytes.len() <= self.length - offset);
        // SAFETY: the range is inside the mapping, and the caller vouches for the rest.
        unsafe { ((self.address + offset) as *mut u8).copy_from(bytes.as_ptr(), bytes.len()) };
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: this is the mapping's only owner.
        unsafe { libc::munmap(self.address as *mut _, self.length) };
    }
}
