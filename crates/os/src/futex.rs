//! Sleeping on a word. Unlike a parking table, it keeps no state that `fork` could tear.

use std::sync::atomic::AtomicU32;

/// Sleeps while `word` holds `expected`. May return for no reason.
pub fn wait(word: &AtomicU32, expected: u32) {
    call(word, libc::FUTEX_WAIT, expected);
}

pub fn wake_one(word: &AtomicU32) {
    call(word, libc::FUTEX_WAKE, 1);
}

pub fn wake_all(word: &AtomicU32) {
    call(word, libc::FUTEX_WAKE, i32::MAX as u32);
}

fn call(word: &AtomicU32, operation: i32, value: u32) {
    let operation = operation | libc::FUTEX_PRIVATE_FLAG;
    let no_timeout = std::ptr::null::<libc::timespec>();
    // SAFETY: the kernel only reads the word, which is alive.
    unsafe { libc::syscall(libc::SYS_futex, word.as_ptr(), operation, value, no_timeout) };
}
