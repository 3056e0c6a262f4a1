//! The engine library that was installed with this command.

use std::env;
use std::path::{Path, PathBuf};

use crate::error::Error;

pub struct Engine {
    path: PathBuf,
}

impl Engine {
    /// Finds the library from the command's own place, so that an installed tree can be moved.
    pub fn locate() -> Result<Self, Error> {
        let mut path = env::current_exe().map_err(Error::OwnPath)?;
        path.pop();
        path.set_file_name("lib/libursa.so.0");
        if path.is_file() {
            Ok(Self { path })
        } else {
            Err(Error::NoEngine(path))
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}
