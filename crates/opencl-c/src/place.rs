//! Where `ursa-clang` is: beside the file that holds this code.

use std::ffi::{CStr, OsStr, c_int, c_void};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{self, PathBuf};

use ursa_os::OnceLock;

/// The loader's name for the library. It is not set in a program that has Ursa linked in.
static LIBRARY: OnceLock<PathBuf> = OnceLock::new();

pub fn of_clang() -> io::Result<PathBuf> {
    let own = LIBRARY.get().cloned();
    let own = own.map_or_else(std::env::current_exe, Ok)?;
    // The library may have been opened through a link, or have been removed since.
    let mut folder = own.canonicalize().unwrap_or(own);
    folder.pop();
    // Cargo keeps tests one level down.
    if folder.ends_with("deps") {
        folder.pop();
    }
    Ok(folder.join(env!("CLANG_PROGRAM")))
}

/// Done as the library is loaded, since its name may be relative to a folder that the host leaves.
#[used]
#[unsafe(link_section = ".init_array")]
static ON_LOAD: extern "C" fn() = note_library;

extern "C" fn note_library() {
    // SAFETY: `visit` needs no state.
    unsafe { libc::dl_iterate_phdr(Some(visit), std::ptr::null_mut()) };
}

unsafe extern "C" fn visit(file: *mut libc::dl_phdr_info, _: usize, _: *mut c_void) -> c_int {
    // SAFETY: the dynamic linker describes a loaded file, with its name and program headers.
    let (base, name, segments) = unsafe {
        let file = &*file;
        let segments = std::slice::from_raw_parts(file.dlpi_phdr, file.dlpi_phnum.into());
        (file.dlpi_addr, CStr::from_ptr(file.dlpi_name), segments)
    };
    let here = (visit as *const () as u64).wrapping_sub(base);
    let is_ours = segments.iter().any(|segment| {
        segment.p_type == libc::PT_LOAD && here.wrapping_sub(segment.p_vaddr) < segment.p_memsz
    });
    if is_ours && let Ok(library) = path::absolute(OsStr::from_bytes(name.to_bytes())) {
        LIBRARY.get_or_init(|| library);
    }
    is_ours.into()
}
