//! The limit on the size of files.

use std::io;

/// Writing past `ulimit -f` raises a signal that would end the host.
pub fn check_file_size(bytes: usize) -> io::Result<()> {
    let mut limit = libc::rlimit {
        rlim_cur: libc::RLIM_INFINITY,
        rlim_max: libc::RLIM_INFINITY,
    };
    // SAFETY: the call only writes `limit`.
    unsafe { libc::getrlimit(libc::RLIMIT_FSIZE, &mut limit) };
    match bytes as u64 <= limit.rlim_cur {
        true => Ok(()),
        false => Err(io::ErrorKind::FileTooLarge.into()),
    }
}
