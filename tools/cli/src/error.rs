//! What can go wrong, and the exit status that says so.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}; see 'ursa --help'")]
    Usage(lexopt::Error),
    #[error("cannot tell where this command is installed: {0}")]
    OwnPath(io::Error),
    #[error("{0} is missing: the command needs the rest of its tree, as 'make dist' lays it out")]
    NoEngine(PathBuf),
    #[error("loaders split paths at ',' and ':', so they cannot open {0}; move Ursa elsewhere")]
    SeparatorInPath(PathBuf),
    #[error("cannot load the engine: {0}")]
    Load(#[from] libloading::Error),
    #[error("cannot run {}: {cause}", program.display())]
    Run { program: OsString, cause: io::Error },
    #[error("cannot gather the check's findings in a temporary file: {0}")]
    Findings(io::Error),
    #[error("cannot write the report to {}: {cause}", path.display())]
    Report { path: PathBuf, cause: io::Error },
    #[error("cannot write the output: {0}")]
    Output(io::Error),
}

impl Error {
    /// Follows the shell, where it has a status for the same fault.
    pub fn exit_status(&self) -> u8 {
        match self {
            Self::Usage(_) => 2,
            Self::Run { cause, .. } if cause.kind() == io::ErrorKind::NotFound => 127,
            Self::Run { .. } => 126,
            _ => 1,
        }
    }
}
