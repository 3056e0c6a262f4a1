//! Keeps oneMKL on its code for the CPU while the device is a GPU.
//!
//! It takes any GPU for one of Intel's, and then fails for want of their machine code. It asks
//! libsycl, which keeps one answer for all its callers. So oneMKL's own imports of the two questions
//! are pointed here, and the rest of the program still sees a GPU.

use std::ffi::{CStr, CString, c_int, c_void};
use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use ursa_os::{Mutex, log, page_size, without_fork};
use ursa_runtime::{Device, DeviceKind};

use super::library::{Library, file_name};

/// `sycl::device::is_cpu` and `is_gpu`.
const ANSWERS: [(&CStr, extern "C" fn() -> bool); 2] = [
    (c"_ZNK4sycl3_V16device6is_cpuEv", yes),
    (c"_ZNK4sycl3_V16device6is_gpuEv", no),
];

extern "C" fn yes() -> bool {
    true
}

extern "C" fn no() -> bool {
    false
}

/// How many libraries the process had ever loaded, when they were last gone through.
static LOADS_SEEN: AtomicU64 = AtomicU64::new(0);

/// One of oneMKL's libraries for SYCL.
struct Found {
    path: CString,
    address: usize,
    /// The pages that became read-only once it was relocated.
    sealed: Range<usize>,
}

#[derive(Default)]
struct Search {
    loads: u64,
    found: Vec<Found>,
}

/// Call when something is made that a call of oneMKL needs, as that may have been loaded just now.
pub(super) fn keep_on_cpu(device: &Device) {
    if device.description().kind != DeviceKind::Gpu {
        return;
    }
    let mut search = Search::default();
    // The C library leaves this call's lock held in a child.
    // SAFETY: the callback takes its data for what it is.
    without_fork(|| unsafe { libc::dl_iterate_phdr(Some(note), (&raw mut search).cast()) });
    for library in &search.found {
        ursa_runtime::share_with_host();
        if let Err(cause) = library.redirect() {
            log::print(format_args!(
                "{} will take the device for one of Intel's GPUs, and may fail: {cause}",
                library.path.to_string_lossy()
            ));
        }
    }
    LOADS_SEEN.store(search.loads, Ordering::Release);
}

unsafe extern "C" fn note(
    library: *mut libc::dl_phdr_info,
    _: usize,
    search: *mut c_void,
) -> c_int {
    // SAFETY: the dynamic linker passes a description of a loaded library, and our `search`.
    unsafe {
        let (library, search) = (&*library, &mut *search.cast::<Search>());
        search.loads = library.dlpi_adds;
        if search.loads == LOADS_SEEN.load(Ordering::Acquire) {
            return 1;
        }
        if file_name(library.dlpi_name).is_some_and(|name| name.starts_with("libmkl_sycl")) {
            let segments = std::slice::from_raw_parts(library.dlpi_phdr, library.dlpi_phnum.into());
            let span = |kind| {
                let segment = segments.iter().find(|segment| segment.p_type == kind)?;
                let start = (library.dlpi_addr + segment.p_vaddr) as usize;
                Some(start..start + segment.p_memsz as usize)
            };
            let sealed = span(libc::PT_GNU_RELRO).unwrap_or_default();
            search.found.push(Found {
                path: CStr::from_ptr(library.dlpi_name).into(),
                address: span(libc::PT_LOAD).unwrap_or_default().start,
                sealed: page_of(sealed.start)..page_of(sealed.end),
            });
        }
    }
    0
}

fn page_of(address: usize) -> usize {
    address - address % page_size()
}

impl Found {
    fn redirect(&self) -> io::Result<()> {
        // This waits for a thread that is still relocating it, and keeps it loaded for good.
        // SAFETY: the path is a C string, and with RTLD_NOLOAD nothing is loaded.
        let handle =
            unsafe { libc::dlopen(self.path.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD) };
        let library = Library::at(self.address as *const c_void).filter(|_| !handle.is_null());
        for (name, slot) in library.iter().flat_map(Library::imported_functions) {
            if let Some(&(_, answer)) = ANSWERS.iter().find(|(question, _)| *question == name) {
                self.write(slot, answer as usize)?;
            }
        }
        Ok(())
    }

    fn write(&self, slot: *mut usize, function: usize) -> io::Result<()> {
        static WRITING: Mutex<()> = Mutex::new(());
        let (_alone, page) = (WRITING.lock(), page_of(slot.addr()));
        let protect = |access| {
            // SAFETY: the page is the library's, and stays readable.
            let fails = || unsafe { libc::mprotect(page as *mut _, page_size(), access) } != 0;
            match self.sealed.contains(&page) && fails() {
                true => Err(io::Error::last_os_error()),
                false => Ok(()),
            }
        };
        protect(libc::PROT_READ | libc::PROT_WRITE)?;
        // SAFETY: the slot is a word through which the library calls a function of this type.
        unsafe { slot.write_volatile(function) };
        protect(libc::PROT_READ)
    }
}
