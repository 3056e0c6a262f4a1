//! The variables that make Ursa the only device that a program sees.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::process::Command;

use crate::engine::Engine;
use crate::error::Error;

/// Filters written for other devices would hide the only one left.
const REMOVED: [&str; 2] = ["ONEAPI_DEVICE_SELECTOR", "SYCL_DEVICE_FILTER"];

fn assignments(engine: &Engine) -> Result<[(&'static str, &OsStr); 4], Error> {
    let library = engine.path().as_os_str();
    if library.as_bytes().iter().any(|byte| b",:".contains(byte)) {
        return Err(Error::SeparatorInPath(library.into()));
    }
    Ok([
        ("UR_ADAPTERS_FORCE_LOAD", library),
        // The list that comes with Intel's compiler hides every CPU runtime but Intel's.
        ("SYCL_DEVICE_ALLOWLIST", OsStr::new("")),
        // ocl-icd takes a library here. Khronos's loader finds no folder, and so no other driver.
        ("OCL_ICD_VENDORS", library),
        ("OCL_ICD_FILENAMES", library),
    ])
}

pub fn apply(engine: &Engine, command: &mut Command) -> Result<(), Error> {
    command.envs(assignments(engine)?);
    for name in REMOVED {
        command.env_remove(name);
    }
    Ok(())
}

/// The same changes, as commands of a POSIX shell.
pub fn shell_script(engine: &Engine) -> Result<Vec<u8>, Error> {
    let mut script = Vec::new();
    for (name, value) in assignments(engine)? {
        let pieces: Vec<_> = value.as_bytes().split(|&byte| byte == b'\'').collect();
        script.extend(format!("export {name}='").bytes());
        script.extend(pieces.join(&br"'\''"[..]));
        script.extend(b"'\n");
    }
    script.extend(format!("unset {}\n", REMOVED.join(" ")).bytes());
    Ok(script)
}
