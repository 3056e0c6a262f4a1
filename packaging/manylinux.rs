//! For build scripts: links against glibc 2.28, whatever the machine has.

use std::path::{Path, PathBuf};
use std::process::Command;

/// What a program needs. A shared library of the system may use more of glibc than we offer.
pub const LINK_OPTION: &str = "-Wl,--wrap=__libc_start_main,--allow-shlib-undefined";

pub fn linker() -> std::ffi::OsString {
    std::env::var_os("RUSTC_LINKER").unwrap_or("cc".into())
}

/// Gives the folder that the linker must search first. `root` is the workspace's.
pub fn prepare(root: &str) -> PathBuf {
    let source = Path::new(root).join("packaging/manylinux");
    println!("cargo::rerun-if-changed={}", source.display());
    let folder = Path::new(&std::env::var_os("OUT_DIR").unwrap()).join("manylinux");
    let mut prepare = Command::new(source.join("prepare"));
    let status = prepare.arg(&folder).env("CC", linker()).status();
    assert!(status.is_ok_and(|it| it.success()), "{prepare:?} failed");
    folder
}
