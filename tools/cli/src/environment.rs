//! The variables that make Ursa the only device that a program sees.

use std::env;
use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::process::Command;

use ursa_os::settings::Variables;

use crate::engine::Engine;
use crate::error::Error;
use crate::vendors;

/// Intel's OpenMP runtime looks only for a GPU, through Level Zero, unless these say otherwise.
fn openmp_defaults(is_gpu: bool) -> [(&'static str, &'static str); 2] {
    let kind = if is_gpu { "gpu" } else { "cpu" };
    [
        ("LIBOMPTARGET_PLUGIN", "opencl"),
        ("LIBOMPTARGET_DEVICETYPE", kind),
    ]
}

/// Each variable's new value, or `None` if it is removed.
fn changes(engine: &Engine, is_gpu: bool) -> Result<Vec<(&'static str, Option<OsString>)>, Error> {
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
    let is_gpu = is_gpu || Variables::read().gpu.choice().is_some();
    let unset =
        (openmp_defaults(is_gpu).into_iter()).filter(|(name, _)| env::var_os(name).is_none());
    changes.extend(unset.map(|(name, value)| (name, Some(value.into()))));
    Ok(changes)
}

/// `is_gpu` says that the command line asks for GPUs.
pub fn apply(engine: &Engine, is_gpu: bool, command: &mut Command) -> Result<(), Error> {
    for (name, value) in changes(engine, is_gpu)? {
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
    for (name, value) in changes(engine, false)? {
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
