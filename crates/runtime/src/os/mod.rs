//! What the runtime needs from Linux. The scheduler sees the system only through this module and
//! `sync`, so the model checker can replace both.

mod cgroup;
pub mod float_mode;
pub mod fork;
pub mod futex;
pub mod machine;
mod openmp;
pub mod thread;

/// Nanoseconds on the monotonic clock, which is both the host's and the device's timer.
pub fn now() -> u64 {
    let mut time = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: `time` is writable, and this clock always exists.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

pub fn page_size() -> usize {
    // SAFETY: `sysconf` has no precondition.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}
