//! Standard error, without the standard library's lock, which a `fork` could leave held.

use std::fmt::Arguments;
use std::fs::File;
use std::io::Write;
use std::mem::ManuallyDrop;
use std::os::fd::FromRawFd;

/// Prints a line under Ursa's name.
pub fn print(line: Arguments) {
    write(&format!("ursa: {line}\n"));
}

pub fn write(text: &str) {
    // SAFETY: the descriptor is only borrowed, as the file is never dropped.
    let mut stderr = ManuallyDrop::new(unsafe { File::from_raw_fd(libc::STDERR_FILENO) });
    // A closed standard error is no reason to fail a call.
    let _ = stderr.write_all(text.as_bytes());
}
