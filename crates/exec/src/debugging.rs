//! Whether kernels are compiled for a debugger.

use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;

use ursa_ir::Result;
use ursa_os::settings::Variables;

use crate::load::debugger;

#[derive(Clone, Debug)]
pub struct Debugging {
    /// Where the sources that have no file are written, so that the debugger can list them.
    pub source_folder: PathBuf,
    /// Whether all OpenCL C is built as if with `-g`.
    pub is_forced: bool,
}

impl Debugging {
    /// As `URSA_DEBUG` says, or else if a debugger is there.
    pub(crate) fn from_variables(variables: &Variables) -> Result<Option<Self>> {
        let is_forced = match variables.debug.text().as_deref() {
            None if debugger::is_listening() => false,
            None | Some("0") => return Ok(None),
            Some("1") => true,
            Some(_) => Err(variables.debug.invalid("0 or 1"))?,
        };
        // Others may write to the folder of temporary files, so they must not know the name.
        let random = RandomState::new().hash_one(());
        let source_folder = match &variables.cache_dir {
            Some(cache) => cache.join("sources"),
            None => std::env::temp_dir().join(format!("ursa-sources-{random:x}")),
        };
        Ok(Some(Self {
            source_folder,
            is_forced,
        }))
    }
}
