//! Finds out which library called Ursa.

use std::ffi::{c_int, c_void};
use std::mem::MaybeUninit;
use std::path::Path;

use crate::boundary::c_string;

/// Enough frames to get out of the engine in a debug build.
const FRAMES: usize = 32;

/// Whether the caller is upstream's loader, which since oneAPI 2026.2 is also built into libsycl.
pub fn is_upstream_loader() -> bool {
    let caller = caller();
    caller.starts_with("libur_loader") || caller.starts_with("libsycl")
}

/// Whether the caller is a libsycl whose calls differ from our header's.
pub fn is_sycl_of_another_release() -> bool {
    let caller = caller();
    caller.starts_with("libsycl") && !caller.contains(".so.8")
}

/// The file name of the nearest caller outside Ursa.
fn caller() -> String {
    let mut frames = [std::ptr::null_mut(); FRAMES];
    // SAFETY: `frames` has room for as many addresses as we ask for.
    let depth = unsafe { libc::backtrace(frames.as_mut_ptr(), FRAMES as c_int) };
    let engine = library_at(is_upstream_loader as *const c_void);
    let libraries = frames[..depth as usize].iter().map(|&at| library_at(at));
    // A sanitiser's own frame may come first.
    let mut callers = libraries
        .skip_while(|library| *library != engine)
        .skip_while(|library| *library == engine);
    callers.next().flatten().unwrap_or_default()
}

/// The file name of the library that holds `address`.
fn library_at(address: *const c_void) -> Option<String> {
    let mut library = MaybeUninit::<libc::Dl_info>::uninit();
    // SAFETY: `dladdr` takes any address, and fills `library` when it returns non-zero.
    let path = unsafe {
        if libc::dladdr(address, library.as_mut_ptr()) == 0 {
            return None;
        }
        c_string(library.assume_init().dli_fname)?
    };
    Some(Path::new(&*path).file_name()?.to_str()?.to_owned())
}
