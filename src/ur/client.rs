//! Finds out who is calling, where the answer has to depend on that.

use std::ffi::{CStr, CString, OsStr, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use ursa_os::{log, without_fork};

use super::error::Result;
use super::library::{Library, file_name};

/// Enough frames to get out of the engine in a debug build.
const FRAMES: usize = 32;

/// What the libsycl of other releases imports, and that of 2025.3 does not.
const OTHER_RELEASES: &str = include_str!("../stub/other-releases.txt");

static REFUSED: AtomicBool = AtomicBool::new(false);

/// Offers a client of an unknown release nothing from now on, and says why, once.
pub(super) fn refuse(cause: std::fmt::Arguments) {
    if !REFUSED.swap(true, Ordering::Relaxed) {
        log::print(cause);
    }
}

pub(super) fn is_refused() -> bool {
    REFUSED.load(Ordering::Relaxed)
}

/// Also `libsycl-preview`, and a copy that a wheel has renamed.
fn is_sycl(name: &str) -> bool {
    (name.starts_with("libsycl.so") || name.starts_with("libsycl-"))
        && !name.starts_with("libsycl-jit")
}

/// The caller, if it is upstream's loader, which since oneAPI 2026.2 is also built into libsycl.
pub(super) fn upstream_loader() -> Option<Library> {
    caller().filter(|caller| caller.name.starts_with("libur_loader") || is_sycl(&caller.name))
}

/// Whether the caller is a libsycl whose calls differ from our header's.
pub(super) fn is_sycl_of_another_release() -> bool {
    // Earlier releases have the same file name, but no `sycl::queue::khr_empty`. So have the
    // revisions up to the next release, which import calls that are new.
    let is_2025_3 = |sycl: &Library| {
        let mut foreign = OTHER_RELEASES.lines().filter(|line| line.starts_with("ur"));
        sycl.name.contains(".so.8")
            && sycl.symbol(c"_ZNK4sycl3_V15queue9khr_emptyEv").is_some()
            && !foreign.any(sycl.mentions())
    };
    caller().is_some_and(|caller| is_sycl(&caller.name) && !is_2025_3(&caller))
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
            let is_sycl = file_name(path).is_some_and(|name| is_sycl(&name));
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

/// The library of the nearest caller outside Ursa.
fn caller() -> Option<Library> {
    let mut frames = [std::ptr::null_mut(); FRAMES];
    // SAFETY: `frames` has room for as many addresses as we ask for.
    let depth = unsafe { libc::backtrace(frames.as_mut_ptr(), FRAMES as c_int) };
    let engine = Library::at(caller as *const c_void);
    let libraries = frames[..depth as usize].iter().map(|&at| Library::at(at));
    // A sanitiser's own frame may come first.
    let mut callers = libraries
        .skip_while(|library| *library != engine)
        .skip_while(|library| *library == engine);
    callers.next().flatten()
}
