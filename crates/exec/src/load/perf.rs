//! Tells `perf` the names of generated code, through the file that it looks for.

use std::fs::OpenOptions;
use std::io::{self, Write};
use std::ops::Range;
use std::os::unix::fs::OpenOptionsExt;

pub fn name_code(code: Range<usize>, name: &str) -> io::Result<()> {
    let mut file = OpenOptions::new()
        .append(true)
        .create(true)
        .mode(0o600)
        // Anyone can put a link or a pipe in that folder.
        .custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK)
        .open(format!("/tmp/perf-{}.map", std::process::id()))?;
    let name = name.replace('\n', " ");
    let line = format!("{:x} {:x} {name}\n", code.start, code.len());
    ursa_os::check_file_size(file.metadata()?.len() as usize + line.len())?;
    file.write_all(line.as_bytes())
}
