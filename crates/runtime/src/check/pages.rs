//! Holds a checked GPU's device memory apart from the host.
//!
//! Its pages are sealed whenever the host learns that commands have ended, and opened for the next
//! one to run. So an access by the host faults, unless some command is running.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::os::fork::Shared;

/// Each costs two system calls for each wait of the host's.
const MOST_GUARDED: usize = 256;

static IS_IN_USE: AtomicBool = AtomicBool::new(false);
static PAGES: Shared<Pages> = Shared::new(Pages {
    lengths: BTreeMap::new(),
    guarded: VecDeque::new(),
    is_sealed: false,
    running: 0,
});

struct Pages {
    /// Of every allocation, by its start. A fault may be heard of after its pages were let go.
    lengths: BTreeMap<usize, usize>,
    /// The starts of the newest, but for those that the host has touched.
    guarded: VecDeque<usize>,
    is_sealed: bool,
    /// How many pieces of commands are under way.
    running: usize,
}

impl Pages {
    fn protect(&self, start: usize, is_sealed: bool) {
        let access = match is_sealed {
            true => libc::PROT_NONE,
            false => libc::PROT_READ | libc::PROT_WRITE,
        };
        // SAFETY: the pages are one live allocation's alone, and no command runs while they are sealed.
        unsafe { libc::mprotect(start as *mut _, self.lengths[&start], access) };
    }

    fn set_sealed(&mut self, is_sealed: bool) {
        if std::mem::replace(&mut self.is_sealed, is_sealed) != is_sealed {
            (self.guarded.iter()).for_each(|&start| self.protect(start, is_sealed));
        }
    }

    fn let_go(&mut self, start: usize) {
        self.guarded.retain(|&it| it != start);
        self.protect(start, false);
    }
}

/// Device memory, which the host must not touch for as long as this lives.
pub struct Guarded(usize);

impl Guarded {
    /// # Safety
    /// These are whole pages of one allocation, which outlives this.
    pub unsafe fn new(start: *mut u8, length: usize) -> Self {
        IS_IN_USE.store(true, Relaxed);
        let (mut pages, start) = (PAGES.lock(), start.addr());
        if pages.guarded.len() == MOST_GUARDED {
            let oldest = pages.guarded[0];
            pages.let_go(oldest);
        }
        pages.lengths.insert(start, length);
        pages.guarded.push_back(start);
        pages.protect(start, pages.is_sealed);
        drop(pages);
        seal();
        Self(start)
    }
}

impl Drop for Guarded {
    fn drop(&mut self) {
        let mut pages = PAGES.lock();
        pages.let_go(self.0);
        pages.lengths.remove(&self.0);
    }
}

/// Device memory can be used for as long as this lives.
pub struct Access(());

impl Access {
    #[inline]
    pub fn new() -> Option<Self> {
        IS_IN_USE.load(Relaxed).then(|| {
            let mut pages = PAGES.lock();
            pages.running += 1;
            pages.set_sealed(false);
            Self(())
        })
    }
}

impl Drop for Access {
    fn drop(&mut self) {
        PAGES.lock().running -= 1;
    }
}

pub fn seal() {
    if IS_IN_USE.load(Relaxed) {
        let mut pages = PAGES.lock();
        if pages.running == 0 {
            pages.set_sealed(true);
        }
    }
}

/// Lets the host use device memory from now on, for a library that does a device's work there.
pub fn share_with_host() {
    std::mem::forget(Access::new());
}

/// If `address` is in device memory, lets the host use that allocation, and gives its start.
pub fn expose(address: usize) -> Option<usize> {
    let mut pages = PAGES.lock();
    let (&start, &length) = pages.lengths.range(..=address).next_back()?;
    (address - start < length).then(|| {
        pages.let_go(start);
        start
    })
}
