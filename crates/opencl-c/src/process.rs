//! Runs `ursa-clang`, which is built from `clang/main.cpp`, as a child process.

use std::ffi::OsString;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::process::{Command, ExitStatus};

use ursa_ir::{Error, Result};
use ursa_os::recover::uninterrupted;
use ursa_os::{check_file_size, memory_file};

use crate::place;

/// Changes with clang, its headers and our use of them. A child of another identity refuses to run.
pub const IDENTITY: &str = env!("CLANG_IDENTITY");
const REFUSAL: &str = "it belongs to another build";

/// What the host is loaded with, such as a sanitiser or another C library, is not for the child.
const LOADER_VARIABLES: [&str; 3] = ["LD_AUDIT", "LD_LIBRARY_PATH", "LD_PRELOAD"];

#[derive(serde::Serialize, serde::Deserialize)]
pub struct Output {
    #[serde(with = "serde_bytes")]
    pub bitcode: Vec<u8>,
    /// Warnings.
    pub diagnostics: String,
}

/// Compiles `source` with the options of `clang -cc1`.
pub fn compile(arguments: &[OsString], source: &[u8]) -> Result<Output> {
    let unusable = |name: &dyn Display, cause: &dyn Display| {
        Error::NoCompiler(format!(
            "error: cannot run {name}: {cause}\nIt compiles OpenCL C, and is installed beside \
             libursa.so.0. SPIR-V and binaries work without it."
        ))
    };
    let program = place::of_clang().map_err(|cause| unusable(&"ursa-clang", &cause))?;
    let mut command = Command::new(&program);
    command.arg(IDENTITY).args(arguments);
    for name in LOADER_VARIABLES {
        command.env_remove(name);
    }
    let (status, output) = uninterrupted(|| execute(command, source))
        .map_err(|cause| unusable(&program.display(), &cause))?;
    let log = &output.diagnostics;
    match status {
        _ if log.starts_with(REFUSAL) => Err(unusable(&program.display(), &log.trim_end())),
        Some(status) if status.code().is_none() => Err(crash(log, &format!(" ({status})"))),
        _ if output.bitcode.starts_with(b"BC") && status.is_none_or(|it| it.success()) => {
            Ok(output)
        }
        _ if log.contains("error: ") => Err(Error::Compile(output.diagnostics)),
        _ => Err(crash(log, "")),
    }
}

fn crash(log: &str, how: &str) -> Error {
    Error::Compile(format!(
        "{log}error: clang stopped{how}. The source may nest too deeply, need more memory than \
         there is, or have met a fault in clang"
    ))
}

/// Gives no status if the host ignores SIGCHLD, or reaped the child itself.
///
/// The child's streams are files in memory. With pipes, a child that died early would raise
/// SIGPIPE in the host, and one that the host's other children held open would never end.
fn execute(mut command: Command, source: &[u8]) -> io::Result<(Option<ExitStatus>, Output)> {
    let file = || memory_file(c"ursa-clang");
    let [mut input, bitcode, diagnostics] = [file()?, file()?, file()?];
    check_file_size(source.len())?;
    input.write_all(source)?;
    input.rewind()?;
    let command = command
        .stdin(input)
        .stdout(bitcode.try_clone()?)
        .stderr(diagnostics.try_clone()?);
    let status = match command.spawn()?.wait() {
        Err(cause) if cause.raw_os_error() == Some(libc::ECHILD) => None,
        status => Some(status?),
    };
    let output = Output {
        bitcode: contents(bitcode)?,
        diagnostics: String::from_utf8_lossy(&contents(diagnostics)?).into_owned(),
    };
    Ok((status, output))
}

fn contents(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}
