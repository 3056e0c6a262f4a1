//! The engine library that was installed with this command.

use std::env;
use std::ffi::{CString, OsString, c_char};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use libloading::Library;

use crate::error::Error;

/// What only the engine can do. `options` are build options.
pub enum Task {
    Info,
    Cache {
        clear: bool,
    },
    Build {
        input: OsString,
        options: OsString,
        output: OsString,
    },
    Explain {
        input: OsString,
        options: OsString,
        listings: Listings,
    },
}

/// The code that an explanation ends with.
#[derive(Clone, Copy, Default)]
pub struct Listings {
    pub ir: bool,
    pub assembly: bool,
}

impl Listings {
    /// The value for `URSA_EXPLAIN`.
    pub fn setting(self) -> &'static str {
        match (self.ir, self.assembly) {
            (false, false) => "1",
            (true, false) => "ir",
            (false, true) => "assembly",
            (true, true) => "ir,assembly",
        }
    }
}

type Text = *const c_char;
type Info = extern "C" fn() -> bool;
type Cache = extern "C" fn(bool) -> bool;
type Build = unsafe extern "C" fn(Text, Text, Text) -> bool;
type Explain = unsafe extern "C" fn(Text, Text, bool, bool) -> bool;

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

    /// Has the engine do `task` and print the outcome. Says whether it succeeded.
    pub fn perform(&self, task: Task) -> Result<bool, Error> {
        // SAFETY: the library is of this release, so its entry points have the types above. Each
        // C string lives to the end of its call.
        unsafe {
            let library = Library::new(&self.path)?;
            Ok(match task {
                Task::Info => library.get::<Info>(b"ursaToolInfo")?(),
                Task::Cache { clear } => library.get::<Cache>(b"ursaToolCache")?(clear),
                Task::Build {
                    input,
                    options,
                    output,
                } => {
                    let [input, options, output] = [input, options, output].map(c_string);
                    let build = library.get::<Build>(b"ursaToolBuild")?;
                    build(input.as_ptr(), options.as_ptr(), output.as_ptr())
                }
                Task::Explain {
                    input,
                    options,
                    listings,
                } => {
                    let [input, options] = [input, options].map(c_string);
                    let explain = library.get::<Explain>(b"ursaToolExplain")?;
                    explain(
                        input.as_ptr(),
                        options.as_ptr(),
                        listings.ir,
                        listings.assembly,
                    )
                }
            })
        }
    }
}

fn c_string(argument: OsString) -> CString {
    CString::new(argument.into_vec()).expect("a command line holds no NUL")
}
