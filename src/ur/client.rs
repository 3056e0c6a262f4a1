//! Finds out who is calling, where the answer has to depend on that.

use std::ffi::{CStr, CString, OsStr, c_char, c_int, c_void};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use ursa_runtime::without_fork;

use super::error::Result;
use crate::boundary::c_string;

/// Enough frames to get out of the engine in a debug build.
const FRAMES: usize = 32;

/// Whether the caller is upstream's loader, which since oneAPI 2026.2 is also built into libsycl.
pub(super) fn is_upstream_loader() -> bool {
    let caller = caller();
    caller.starts_with("libur_loader") || caller.starts_with("libsycl")
}

/// Whether the caller is a libsycl whose calls differ from our header's.
pub(super) fn is_sycl_of_another_release() -> bool {
    caller().starts_with("libsycl") && !has_sycl_2025_3()
}

fn has_sycl_2025_3() -> bool {
    // Earlier releases have the same file name, but no `sycl::queue::khr_empty`.
    let (library, symbol) = (c"libsycl.so.8", c"_ZNK4sycl3_V15queue9khr_emptyEv");
    // SAFETY: the names are C strings, and with RTLD_NOLOAD nothing is loaded or unloaded.
    unsafe {
        let handle = libc::dlopen(library.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD);
        if handle.is_null() {
            return false;
        }
        let is_found = !libc::dlsym(handle, symbol.as_ptr()).is_null();
        libc::dlclose(handle);
        is_found
    }
}

/// Whether any libsycl is in the process.
pub(super) fn has_sycl() -> bool {
    sycl_path().is_some()
}

fn sycl_path() -> Option<PathBuf> {
    unsafe extern "C" fn note_sycl(
        library: *mut libc::dl_phdr_info,
        _: usize,
        found: *mut c_void,
    ) -> c_int {
        // SAFETY: the dynamic linker passes a description of a loaded library, and our `found`.
        unsafe {
            let path = (*library).dlpi_name;
            let is_sycl = file_name(path).is_some_and(|name| name.starts_with("libsycl.so"));
            if is_sycl {
                let path = OsStr::from_bytes(CStr::from_ptr(path).to_bytes());
                *found.cast::<Option<PathBuf>>() = Some(path.into());
            }
            is_sycl.into()
        }
    }
    let mut found: Option<PathBuf> = None;
    // The C library leaves this call's lock held in a child.
    // SAFETY: the callback takes its data for what it is.
    without_fork(|| unsafe { libc::dl_iterate_phdr(Some(note_sycl), (&raw mut found).cast()) });
    found
}

/// libsycl retains native handles with OpenCL functions that it looks up through upstream's OpenCL
/// adapter, and throws unless that is in the process. Where Ursa is the only adapter, nothing else
/// loads it. It is only loaded, never initialised.
pub(super) fn expose_opencl_to_sycl() {
    static DONE: AtomicBool = AtomicBool::new(false);
    if !DONE.load(Ordering::Acquire)
        && let Some(sycl) = sycl_path()
    {
        // A release without the file has the adapter built in.
        load(&sycl.with_file_name("libur_adapter_opencl.so.0"), 0);
        DONE.store(true, Ordering::Release);
    }
}

/// dpctl takes the OpenCL backend to mean that OpenCL's loader is in the process, as it is with
/// upstream's adapter. It looks once, before it asks for any native handle, and loads nothing itself.
pub(super) fn bring_opencl_loader_for_sycl() {
    static DONE: AtomicBool = AtomicBool::new(false);
    if !DONE.load(Ordering::Acquire)
        && let Some(sycl) = sycl_path()
    {
        let name = Path::new("libOpenCL.so.1");
        let _ =
            load(name, libc::RTLD_NOLOAD) || load(&sycl.with_file_name(name), 0) || load(name, 0);
        DONE.store(true, Ordering::Release);
    }
}

/// Keeps a library in the process for good, and says whether it is there.
fn load(library: &Path, flags: c_int) -> bool {
    CString::new(library.as_os_str().as_bytes()).is_ok_and(|library| {
        // SAFETY: the name is a C string, and the library one that libsycl would load too.
        !unsafe { libc::dlopen(library.as_ptr(), flags | libc::RTLD_LAZY | libc::RTLD_LOCAL) }
            .is_null()
    })
}

/// For a rule of the API that protects nothing, and that libsycl does not keep: SYCL allows what
/// the rule forbids, and upstream's adapters let it pass.
pub(super) fn waived_for_sycl(check: Result<()>) -> Result<()> {
    check.or_else(|error| if has_sycl() { Ok(()) } else { Err(error) })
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
    unsafe {
        let is_found = libc::dladdr(address, library.as_mut_ptr()) != 0;
        is_found.then(|| file_name(library.assume_init().dli_fname))?
    }
}

/// # Safety
/// `path` is null or a C string.
unsafe fn file_name(path: *const c_char) -> Option<String> {
    // SAFETY: the caller's promise.
    let path = unsafe { c_string(path) }?;
    Some(Path::new(&*path).file_name()?.to_str()?.to_owned())
}
