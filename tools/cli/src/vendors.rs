//! A folder of OpenCL drivers that holds only Ursa.
//!
//! A folder is the one thing that all loaders take. An installed one will not do: it may list
//! other drivers, and it cannot be in a wheel or follow a moved tree, since it holds whole paths.

use std::ffi::OsString;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use tempfile::NamedTempFile;

/// The user's folder for `engine`, made if need be. `None` if the user has nowhere to write.
pub fn folder(engine: &Path) -> Option<PathBuf> {
    let absolute = |value: OsString| Some(PathBuf::from(value)).filter(|path| path.is_absolute());
    let variable = |name| env::var_os(name).and_then(absolute);
    let state = variable("XDG_STATE_HOME").or(variable("HOME").map(|h| h.join(".local/state")))?;
    let folder = (state.join("ursa/vendors")).join(engine.parent()?.strip_prefix("/").ok()?);
    let line = [engine.as_os_str().as_bytes(), b"\n"].concat();
    let file = folder.join("ursa.icd");
    if !fs::read(&file).is_ok_and(|found| found == line) {
        write_whole(&folder, &file, &line).ok()?;
    }
    Some(folder)
}

/// Ranks start together, and none may read another's half-written file.
fn write_whole(folder: &Path, file: &Path, content: &[u8]) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let mut draft = NamedTempFile::new_in(folder)?;
    draft.write_all(content)?;
    draft.persist(file)?;
    Ok(())
}
