//! Making written pages executable, also where no page may become so, as under `PR_SET_MDWE` or
//! systemd's filter of system calls. There they are replaced by pages that were mapped that way.

use std::ffi::{c_int, c_void};
use std::io::{self, Write};
use std::os::fd::AsRawFd;

use ursa_os::{check_file_size, memory_file};

const CODE: c_int = libc::PROT_READ | libc::PROT_EXEC;

/// # Safety
/// `pages` are whole, readable and the caller's alone. After an error their contents are lost.
pub unsafe fn make_executable(pages: *mut [u8]) -> io::Result<()> {
    // SAFETY: the caller's promise.
    unsafe {
        if pages.is_empty() || libc::mprotect(pages.cast(), pages.len(), CODE) == 0 {
            return Ok(());
        }
        let (place, code) = (pages.cast(), (*pages).to_vec());
        through_second_view(place, &code).or_else(|_| through_file(place, &code))
    }
}

/// Needs no file, so no limit on files binds it.
///
/// # Safety
/// The pages at `place` may be replaced.
unsafe fn through_second_view(place: *mut c_void, code: &[u8]) -> io::Result<()> {
    let (length, flags) = (code.len(), libc::MAP_SHARED | libc::MAP_ANONYMOUS);
    // SAFETY: the caller vouches for `place`. An old size of 0 gives a new view of the same pages.
    unsafe {
        mapped(libc::mmap(
            place,
            length,
            CODE,
            flags | libc::MAP_FIXED,
            -1,
            0,
        ))?;
        let view = mapped(libc::mremap(place, 0, length, libc::MREMAP_MAYMOVE))?;
        let outcome = match libc::mprotect(view, length, libc::PROT_READ | libc::PROT_WRITE) {
            0 => Ok(view),
            _ => Err(io::Error::last_os_error()),
        };
        let outcome = outcome.map(|view| view.copy_from(code.as_ptr().cast(), length));
        libc::munmap(view, length);
        outcome
    }
}

/// For a policy that lets only files be executed.
///
/// # Safety
/// The pages at `place` may be replaced.
unsafe fn through_file(place: *mut c_void, code: &[u8]) -> io::Result<()> {
    check_file_size(code.len())?;
    let mut file = memory_file(c"ursa-code")?;
    file.write_all(code)?;
    // SAFETY: the caller vouches for `place`.
    unsafe {
        let flags = libc::MAP_PRIVATE | libc::MAP_FIXED;
        mapped(libc::mmap(
            place,
            code.len(),
            CODE,
            flags,
            file.as_raw_fd(),
            0,
        ))
        .map(drop)
    }
}

fn mapped(start: *mut c_void) -> io::Result<*mut c_void> {
    match start {
        libc::MAP_FAILED => Err(io::Error::last_os_error()),
        _ => Ok(start),
    }
}
