//! Finds clang, and runs it as a child process, without a shell.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use ursa_ir::{Error, Result};
use ursa_os::{check_file_size, memory_file};

/// LLVM reads the bitcode of its own release and of older ones, but never of a newer.
const RELEASE: &str = "22";
/// Where Debian installs it, for a process with an unusual `PATH`.
const USUAL_FOLDER: &str = "/usr/lib/llvm-22/bin";

#[derive(serde::Serialize, serde::Deserialize)]
pub struct Output {
    #[serde(with = "serde_bytes")]
    pub bitcode: Vec<u8>,
    /// Warnings.
    pub diagnostics: String,
}

/// The first clang of our release. A link is not followed: ccache goes by the name it is run as.
pub fn find() -> Result<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = std::env::split_paths(&path).chain([USUAL_FOLDER.into()]);
    let mut files = folders.map(|folder| folder.join(format!("clang-{RELEASE}")));
    let found = files.find(|file| file.is_absolute() && file.is_file());
    found.ok_or_else(|| no_compiler("is not on PATH"))
}

/// Text that changes when the compiler behind `clang` does.
pub fn identity(clang: &Path) -> Option<String> {
    let stamp = |path: &Path| {
        let file = path.metadata().ok()?;
        Some(format!(
            "{} {} {}",
            path.display(),
            file.len(),
            file.mtime()
        ))
    };
    let real = clang.canonicalize().ok()?;
    let mut magic = [0; 4];
    File::open(&real).ok()?.read_exact(&mut magic).ok()?;
    if magic == *b"\x7fELF" && real.file_name()?.to_str()?.starts_with("clang") {
        return stamp(&real);
    }
    // Only a wrapper knows what it runs. The driver shows that first in the command it would run.
    let mut command = Command::new(clang);
    command.args(["-###", "-E", "-x", "c", "-"]);
    let (_, shown) = execute(command, b"").ok()?;
    let (behind, _) = shown
        .lines()
        .find_map(|line| line.strip_prefix(" \"")?.split_once("\" \"-cc1\""))?;
    Some(format!("{} {}", stamp(&real)?, stamp(Path::new(behind))?))
}

pub fn no_compiler(fault: &str) -> Error {
    Error::NoCompiler(format!(
        "error: building OpenCL C needs clang-{RELEASE}, which {fault}. Install it, with \
         `apt install clang-{RELEASE}` on Debian or Ubuntu. SPIR-V and binaries work without it."
    ))
}

/// Gives the child's output, unless it failed, and its messages.
///
/// The child's streams are files in memory. With pipes, a child that died early would raise
/// SIGPIPE in the host, and one that the host's other children held open would never end.
pub fn execute(mut command: Command, source: &[u8]) -> io::Result<(Vec<u8>, String)> {
    let file = || memory_file(c"ursa-clang");
    let [mut input, bitcode, diagnostics] = [file()?, file()?, file()?];
    check_file_size(source.len())?;
    input.write_all(source)?;
    input.rewind()?;
    let command = command
        .stdin(input)
        .stdout(bitcode.try_clone()?)
        .stderr(diagnostics.try_clone()?);
    let succeeded = match command.spawn()?.wait() {
        Ok(status) => status.success(),
        // The host ignores SIGCHLD or reaped the child itself. Clang gives no bitcode if it fails.
        Err(cause) if cause.raw_os_error() == Some(libc::ECHILD) => true,
        Err(cause) => return Err(cause),
    };
    let printed = if succeeded {
        contents(bitcode)?
    } else {
        Vec::new()
    };
    Ok((
        printed,
        String::from_utf8_lossy(&contents(diagnostics)?).into_owned(),
    ))
}

fn contents(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}
