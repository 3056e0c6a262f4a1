//! The CPUs that the process had before an OpenMP runtime bound its main thread to one place.

use std::collections::BTreeSet;
use std::ffi::{CStr, CString, c_int, c_void};

use super::CpuSet;

const BINDING_VARIABLES: [&str; 4] = [
    "OMP_PROC_BIND",
    "OMP_PLACES",
    "GOMP_CPU_AFFINITY",
    "KMP_AFFINITY",
];

type Cpus = BTreeSet<usize>;

/// `main`, the main thread's CPUs, with those that OpenMP took from it. Its runtimes keep within
/// the mask that they found, so a rank gains none of another's.
pub fn unbound(main: &[usize]) -> Vec<usize> {
    let binds = |name| {
        let value = std::env::var(name).unwrap_or_default().to_lowercase();
        !["", "false", "none", "disabled"].contains(&value.trim())
    };
    let mut cpus: Cpus = main.iter().copied().collect();
    if BINDING_VARIABLES.into_iter().any(binds) {
        let found = runtimes().filter_map(|runtime| runtime.initial_cpus(&cpus));
        cpus.extend(found.flatten().collect::<Vec<_>>());
    }
    cpus.into_iter().collect()
}

/// Python's wheels load theirs privately, under names such as `libgomp-a34b3233.so.1`.
fn runtimes() -> impl Iterator<Item = Runtime> {
    let maps = std::fs::read("/proc/self/maps").unwrap_or_default();
    let maps = String::from_utf8_lossy(&maps);
    let is_runtime = |path: &&str| {
        let name = path.rsplit('/').next().unwrap_or_default();
        let stem = name.split(['.', '-']).next().unwrap_or_default();
        ["libgomp", "libomp", "libomp5", "libiomp5"].contains(&stem)
    };
    let paths = maps.lines().filter_map(|line| line.get(line.find('/')?..));
    let paths: BTreeSet<_> = paths.filter(is_runtime).flat_map(CString::new).collect();
    paths.into_iter().filter_map(|path| {
        // SAFETY: the path is a C string, and with RTLD_NOLOAD nothing is loaded.
        let handle = unsafe { libc::dlopen(path.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD) };
        (!handle.is_null()).then(|| Runtime(handle))
    })
}

struct Runtime(*mut c_void);

type Query = extern "C" fn() -> c_int;

impl Runtime {
    /// # Safety
    /// `F` is the function's type.
    unsafe fn function<F>(&self, name: &CStr) -> Option<F> {
        // SAFETY: the handle is open, and the caller vouches for the type.
        unsafe {
            let address = libc::dlsym(self.0, name.as_ptr());
            (!address.is_null()).then(|| std::mem::transmute_copy(&address))
        }
    }

    fn initial_cpus(&self, main: &Cpus) -> Option<Cpus> {
        // SAFETY: it has this type in LLVM's and Intel's runtimes.
        match unsafe { self.function(c"kmp_set_thread_affinity_mask_initial") } {
            Some(unbind) => Some(of_llvm(unbind)),
            None => self.of_gnu(main),
        }
    }

    fn of_gnu(&self, main: &Cpus) -> Option<Cpus> {
        // SAFETY: these are the types that OpenMP gives them.
        let (processors, places, place_size, place_ids) = unsafe {
            (
                self.function::<Query>(c"omp_get_num_procs")?,
                self.function::<Query>(c"omp_get_num_places")?,
                self.function::<extern "C" fn(c_int) -> c_int>(c"omp_get_place_num_procs")?,
                self.function::<extern "C" fn(c_int, *mut c_int)>(c"omp_get_place_proc_ids")?,
            )
        };
        let place = |number| -> Cpus {
            let mut ids = vec![0; place_size(number) as usize];
            place_ids(number, ids.as_mut_ptr());
            ids.into_iter().map(|id| id as usize).collect()
        };
        // Anywhere else, it is the program that has bound the thread.
        if places() == 0 || place(0) != *main {
            return None;
        }
        let listed: Cpus = (0..places()).flat_map(place).collect();
        // Only GOMP_CPU_AFFINITY may name CPUs outside the mask, which may be another rank's.
        if listed.len() > processors() as usize {
            return None;
        }
        // The places may be a part of the mask. Of that libgomp tells only the size, which shows
        // whether it was inherited.
        let inherited = [std::os::unix::process::parent_id() as libc::pid_t, 1]
            .map(cpus_of)
            .into_iter()
            .find(|cpus| cpus.len() == processors() as usize && cpus.is_superset(&listed));
        Some(inherited.unwrap_or(listed))
    }
}

/// Any standard query would start this runtime, and bind the calling thread.
fn of_llvm(unbind: Query) -> Cpus {
    let own = CpuSet::of_thread(0);
    if unbind() == 0 {
        let initial = cpus_of(0);
        own.confine_this_thread();
        return initial;
    }
    // It does not know this thread, but its own threads show where it may go.
    let threads = std::fs::read_dir("/proc/self/task").into_iter().flatten();
    let ids = threads.filter_map(|thread| thread.ok()?.file_name().to_str()?.parse().ok());
    ids.flat_map(cpus_of).collect()
}

fn cpus_of(thread: libc::pid_t) -> Cpus {
    CpuSet::of_thread(thread).cpus().into_iter().collect()
}

impl Drop for Runtime {
    fn drop(&mut self) {
        // SAFETY: the handle is ours.
        unsafe { libc::dlclose(self.0) };
    }
}
