//! `ursa build` and `ursa explain`.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use ursa_exec::{Listings, Program, Settings};

use super::{Error, Result};

pub fn build(input: &Path, options: &str, output: &Path) -> Result {
    let binary = build_file(input, options, Settings::from_env()?)?.binary();
    fs::write(output, binary).map_err(Error::file("write", output))
}

pub fn explain(out: &mut dyn Write, input: &Path, options: &str, listings: Listings) -> Result {
    // Without the cache, so that the times are those of compiling.
    let settings = Settings {
        cache_dir: None,
        explain: None,
        ..Settings::from_env()?
    };
    let program = build_file(input, &format!("{options} -gline-tables-only"), settings)?;
    let executable = program.executable()?;
    for info in executable.kernels() {
        let kernel = executable.kernel(&info.name)?;
        write!(out, "{}", kernel.explanation(listings)?)?;
    }
    Ok(())
}

/// Builds the file as its extension says, and prints the log as a compiler would.
fn build_file(input: &Path, options: &str, settings: Settings) -> Result<Program> {
    let contents = fs::read(input).map_err(Error::file("read", input))?;
    let mut options = options.to_owned();
    let create = match input.extension().map(OsStr::to_ascii_lowercase) {
        Some(extension) if extension == "clcpp" => {
            options.insert_str(0, "-cl-std=CLC++2021 ");
            Program::from_opencl_c
        }
        Some(extension) if extension == "cl" => Program::from_opencl_c,
        Some(extension) if extension == "spv" => Program::from_spirv,
        _ => Program::from_binary,
    };
    let mut program = create(&contents, Arc::new(settings))?;
    let built = program.build(&options);
    let log = program.log().trim_end();
    if !log.is_empty() {
        // Nobody may be reading, which neither stops the build nor makes it a success.
        let _ = writeln!(io::stderr(), "{log}");
    }
    match built {
        Ok(()) => Ok(program),
        Err(error) if log.is_empty() => Err(error.into()),
        Err(_) => Err(Error::Build(input.into())),
    }
}
