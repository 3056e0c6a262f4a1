//! What is reported as the process ends.

use crate::memory::leaks;
use crate::{check, profile};

/// Runs among the libraries' destructors, which come after the host's exit handlers. A handler
/// that is registered now runs after all of both, so it sees the kernels that they launch.
#[used]
#[unsafe(link_section = ".fini_array")]
static ON_UNLOAD: extern "C" fn() = report_last;

extern "C" fn report_last() {
    extern "C" fn report() {
        profile::report();
        leaks::report_at_exit();
        check::conclude();
    }
    // SAFETY: the handler lives as long as the process, since the library is never unloaded.
    unsafe { libc::atexit(report) };
}
