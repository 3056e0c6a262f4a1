//! The vectoriser, tested through `ursa-opt`. `docs/testing.md` describes the files.

mod files;
mod generated;

use std::path::Path;
use std::process::Command;

/// What the driver prints, and its exit status unless that is 0. A crash fails the test.
fn opt(arguments: &[impl AsRef<std::ffi::OsStr>], file: &Path) -> String {
    // The file is named from its own folder, so that no message holds the path of this checkout.
    let output = Command::new(env!("CARGO_BIN_EXE_ursa-opt"))
        .current_dir(file.parent().unwrap())
        .args(arguments)
        .arg(file.file_name().unwrap())
        .output()
        .unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    match output.status.code() {
        Some(0) => text,
        Some(1) => text + "[exit status 1]\n",
        _ => panic!("{}: {}\n{text}", file.display(), output.status),
    }
}
