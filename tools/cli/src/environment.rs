//! The variables that make Ursa the only device that a program sees.

use std::env;
use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::process::Command;

use crate::engine::Engine;
use crate::error::Error;
use crate::vendors;

/// Intel's OpenMP runtime looks only for a GPU, through Level Zero, unless these say otherwise.
const OPENMP_DEFAULTS: [(&str, &str); 2] = [
    ("LIBOMPTARGET_PLUGIN", "opencl"),
    ("LIBOMPTARGET_DEVICETYPE", "cpu"),
];

/// Each variable's new value, or `None` if it is removed.
fn changes(engine: &Engine) -> Result<Vec<(&'static str, Option<OsString>)>, Error> {
    let library = engine.path().as_os_str();
    if library.as_bytes().iter().any(|byte| b",:".contains(byte)) {
        return Err(Error::SeparatorInPath(library.into()));
    }
    let (vendors, filenames) = match vendors::folder(engine.path()) {
        Some(folder) => (folder.into(), None),
        // ocl-icd takes a library for the first, and Khronos's loader for the second. Newer
        // versions of ocl-icd take both, and list Ursa twice.
        None => (library.into(), Some(library.into())),
    };
    let mut changes = vec![
        ("UR_ADAPTERS_FORCE_LOAD", Some(library.into())),
        // The list that comes with Intel's compiler hides every CPU runtime but Intel's.
        ("SYCL_DEVICE_ALLOWLIST", Some(OsString::new())),
        ("OCL_ICD_VENDORS", Some(vendors)),
        ("OCL_ICD_FILENAMES", filenames),
        // Filters written for other devices would hide the only one left.
        ("ONEAPI_DEVICE_SELECTOR", None),
        ("SYCL_DEVICE_FILTER", None),
    ];
    let unset = (OPENMP_DEFAULTS.into_iter()).filter(|(name, _)| env::var_os(name).is_none());
    changes.extend(unset.map(|(name, value)| (name, Some(value.into()))));
    Ok(changes)
}

pub fn apply(engine: &Engine, command: &mut Command) -> Result<(), Error> {
    for (name, value) in changes(engine)? {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    Ok(())
}

/// The same changes, as commands of a POSIX shell.
pub fn shell_script(engine: &Engine) -> Result<Vec<u8>, Error> {
    let mut script = Vec::new();
    for (name, value) in changes(engine)? {
        let Some(value) = value else {
            script.extend(format!("unset {name}\n").bytes());
            continue;
        };
        let pieces: Vec<_> = value.as_bytes().split(|&byte| byte == b'\'').collect();
        script.extend(format!("export {name}='").bytes());
        script.extend(pieces.join(&br"'\''"[..]));
        script.extend(b"'\n");
    }
    Ok(script)
}
