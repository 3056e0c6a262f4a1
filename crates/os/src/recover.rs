//! Lets work fail when memory runs out, though Rust and LLVM would abort.
//!
//! Neither can unwind from a failed allocation. So the work runs on a stack of its own, which is
//! dropped as it is, and all that the work held leaks. Under `ulimit -v` it is stopped when it
//! has taken about half of what was free, so that other threads and later work still find memory.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr::null;

use corosensei::{Coroutine, CoroutineResult, Yielder};

use crate::isolate::stack_with_room;
use crate::machine::address_space_left;
use crate::mapping::OutOfMemory;

/// Work does not start with less, and ordinary kernels need no more.
const LEAST_ROOM: usize = 16 << 20;
/// The address space is measured each time that the work has asked for so much.
const LOOK_INTERVAL: u64 = 1 << 20;

/// Why work gave no result.
#[derive(Debug)]
pub enum Stopped {
    /// It never started, so nothing has leaked.
    NoRoom(OutOfMemory),
    OutOfMemory,
    Fatal(String),
}

struct Work {
    exit: *const Yielder<(), Stopped>,
    /// What `ulimit -v` left at its start.
    room: Option<u64>,
    /// The bytes of all its allocations, freed or not.
    asked: Cell<u64>,
}

thread_local! {
    static CURRENT: Cell<*const Work> = const { Cell::new(null()) };
}

/// Runs `work`, which [`stop`] or a lack of memory may end. Calls may nest, and the outermost fails.
///
/// # Safety
/// The frames of `work` may vanish at any allocation, without being unwound. No other thread may
/// borrow from them, and what they were changing must not be used again.
pub unsafe fn recoverable<T>(work: impl FnOnce() -> T) -> Result<T, Stopped> {
    if !CURRENT.get().is_null() {
        return Ok(work());
    }
    let stack = stack_with_room(LEAST_ROOM).map_err(Stopped::NoRoom)?;
    let body = |exit: &Yielder<(), Stopped>, ()| {
        let (room, asked) = (address_space_left(), Cell::new(0));
        with_current(&Work { exit, room, asked }, work)
    };
    // SAFETY: the coroutine ends in this function, so it outlives nothing that `work` borrows.
    let mut coroutine = unsafe { Coroutine::with_stack_unchecked(stack, body) };
    match coroutine.resume(()) {
        CoroutineResult::Return(value) => Ok(value),
        CoroutineResult::Yield(reason) => {
            // SAFETY: as the caller promises.
            unsafe { coroutine.force_reset() };
            Err(reason)
        }
    }
}

/// Runs a part of [`recoverable`] work that must not be left half done.
pub fn uninterrupted<T>(part: impl FnOnce() -> T) -> T {
    with_current(null(), part)
}

fn with_current<T>(work: *const Work, run: impl FnOnce() -> T) -> T {
    struct Restore(*const Work);
    impl Drop for Restore {
        fn drop(&mut self) {
            CURRENT.set(self.0);
        }
    }
    let _restore = Restore(CURRENT.replace(work));
    run()
}

/// Ends this thread's [`recoverable`] work. It returns only if there is none.
#[cold]
pub fn stop(reason: Stopped) {
    // SAFETY: `CURRENT` is set only while its coroutine runs.
    unsafe {
        if let Some(work) = CURRENT.replace(null()).as_ref() {
            (*work.exit).suspend(reason);
        }
    }
}

/// Calls `allocate` for so many bytes. In [`recoverable`] work the result is never null.
#[inline]
pub fn metered(bytes: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    // SAFETY: `CURRENT` is set only while its coroutine runs.
    if let Some(work) = unsafe { CURRENT.get().as_ref() }
        && let Some(room) = work.room
    {
        work.charge(bytes as u64, room);
    }
    let memory = allocate();
    if memory.is_null() {
        stop(Stopped::OutOfMemory);
    }
    memory
}

impl Work {
    fn charge(&self, bytes: u64, room: u64) {
        let asked = self.asked.get().saturating_add(bytes);
        if self.asked.replace(asked) / LOOK_INTERVAL == asked / LOOK_INTERVAL {
            return;
        }
        // Work that has asked for little is not to blame for what other threads have taken.
        let margin = (room / 2).min(asked.saturating_mul(4));
        let left = uninterrupted(address_space_left);
        if left.is_some_and(|left| left < margin.saturating_add(bytes)) {
            stop(Stopped::OutOfMemory);
        }
    }
}

/// The system's allocator, [`metered`]. A library's global allocator is private to it.
pub struct Allocator;

// SAFETY: each call goes to the system's allocator. One that is stopped never returns or unwinds.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as the caller promises.
        metered(layout.size(), || unsafe { System.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as the caller promises.
        metered(layout.size(), || unsafe { System.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, old: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
        let growth = bytes.saturating_sub(layout.size());
        // SAFETY: as the caller promises.
        metered(growth, || unsafe { System.realloc(old, layout, bytes) })
    }

    #[inline]
    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: as the caller promises.
        unsafe { System.dealloc(memory, layout) }
    }
}
