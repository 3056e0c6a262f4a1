//! Runs clang as a child process, without a shell.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::os::fd::FromRawFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};
use std::process::Command;

use super::{OPENCL_C_EXTENSIONS, OPENCL_C_FEATURES};
use crate::cache::{Slot, check_file_size};
use crate::options::Options;
use crate::wire::{Reader, Writer};
use crate::{Error, Result, Settings};

/// LLVM reads the bitcode of its own release and of older ones, but never of a newer.
const RELEASE: &str = "22";
/// Where Debian installs it, for a process with an unusual `PATH`.
const USUAL_FOLDER: &str = "/usr/lib/llvm-22/bin";

/// The compiler proper is run directly, so no configuration file or variable of the driver counts.
const ARGUMENTS: &[&str] = &[
    "-cc1",
    "-triple=spir64-unknown-unknown",
    "-emit-llvm-bc",
    // Gives aliasing facts and lifetimes, and leaves optimising until ids are ours.
    "-O2",
    "-disable-llvm-passes",
    "-no-enable-noundef-analysis",
    // Or clang would fold a cast out of range to poison.
    "-fno-strict-float-cast-overflow",
    // Free for what becomes registers, where LLVM would delete a branch on an unset value.
    "-ftrivial-auto-var-init=zero",
    "-ftrivial-auto-var-init-max-size=32",
    "-discard-value-names",
    "-finclude-default-header",
    "-fdeclare-opencl-builtins",
    "-cl-kernel-arg-info",
    "-cl-uniform-work-group-size",
    "-ffp-contract=on",
    // An `inline` function is defined, as on other devices, whether or not it is inlined.
    "-fgnu89-inline",
    "-ferror-limit",
    "50",
    "-Wno-error=incompatible-pointer-types",
    "-D__OPENCL_VERSION__=300",
    "-D__IMAGE_SUPPORT__=1",
    "-o",
    "-",
];

/// Source with one of these may mean something else tomorrow, so clang's output is not kept.
const OUTSIDE_INPUTS: [&[u8]; 5] = [b"include", b"import", b"embed", b"__DATE", b"__TIME"];

/// A file that the source may `#include` by name.
#[derive(Clone, Copy, Debug)]
pub struct Header<'a> {
    pub name: &'a str,
    pub source: &'a [u8],
}

pub struct Output {
    pub bitcode: Vec<u8>,
    /// Warnings.
    pub diagnostics: String,
}

pub fn run_clang(
    source: &[u8],
    headers: &[Header],
    options: &Options,
    settings: &Settings,
) -> Result<Output> {
    let clang = find()?;
    let arguments = arguments(options, settings);
    let slot = cache_slot(&clang, &arguments, source, settings);
    let entry = slot.as_ref().and_then(Slot::read);
    if let Some(output) = entry.and_then(|entry| Output::decode(&entry).ok()) {
        return Ok(output);
    }
    let folder = (!headers.is_empty())
        .then(|| write_headers(headers))
        .transpose()?;
    let mut command = Command::new(&clang);
    command.args(ARGUMENTS);
    if let Some(folder) = &folder {
        command.arg("-I").arg(folder.path());
    }
    command.args(arguments).args(["-x", "cl", "-"]);
    let broken = |fault: &str| no_compiler(&format!("at {} {fault}", clang.display()));
    let output =
        execute(command, source).map_err(|cause| broken(&format!("does not run: {cause}")))?;
    if !output.bitcode.starts_with(b"BC") {
        return Err(match output.diagnostics.contains("error: ") {
            true => Error::Compile(output.diagnostics),
            false => broken(&format!("gave no code: {:?}", output.diagnostics)),
        });
    }
    if let Some(slot) = slot {
        slot.write(settings, &output.encode());
    }
    Ok(output)
}

/// The real path of the first clang of our release.
fn find() -> Result<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = std::env::split_paths(&path).chain([USUAL_FOLDER.into()]);
    let mut candidates = folders.filter(|folder| folder.is_absolute());
    let found =
        candidates.find_map(|folder| folder.join(format!("clang-{RELEASE}")).canonicalize().ok());
    found.ok_or_else(|| no_compiler("is not on PATH"))
}

fn no_compiler(fault: &str) -> Error {
    Error::NoCompiler(format!(
        "error: building OpenCL C needs clang-{RELEASE}, which {fault}. Install it, with \
         `apt install clang-{RELEASE}` on Debian or Ubuntu. SPIR-V and binaries work without it."
    ))
}

fn arguments(options: &Options, settings: &Settings) -> Vec<String> {
    let standard = options.standard.unwrap_or("CL1.2");
    let features = OPENCL_C_FEATURES.iter().filter(|_| standard >= "CL2.0");
    let names: Vec<&str> = OPENCL_C_EXTENSIONS
        .iter()
        .chain(features)
        .copied()
        .collect();
    let mut arguments = vec![
        format!("-cl-std={standard}"),
        format!("-cl-ext=-all,+{}", names.join(",+")),
    ];
    // Clang defines only the names that change its language.
    arguments.extend(names.iter().map(|name| format!("-D{name}=1")));

    if settings.target.has_fma() {
        arguments.extend(["-DFP_FAST_FMAF=1", "-DFP_FAST_FMA=1"].map(String::from));
    }
    if settings.is_checked() {
        arguments.push("-debug-info-kind=line-tables-only".into());
    }
    arguments.extend(options.for_clang.iter().cloned());
    arguments
}

fn cache_slot(
    clang: &Path,
    arguments: &[String],
    source: &[u8],
    settings: &Settings,
) -> Option<Slot> {
    let arguments = arguments.join("\0");
    // A line may be continued in the middle of a word.
    let spliced = source.iter().chain(arguments.as_bytes()).copied();
    let text: Vec<u8> = spliced
        .filter(|byte| *byte != b'\\' && !byte.is_ascii_whitespace())
        .collect();
    if OUTSIDE_INPUTS
        .iter()
        .any(|word| text.windows(word.len()).any(|window| window == *word))
    {
        return None;
    }
    let file = clang.metadata().ok()?;
    let identity = format!("{} {} {}", clang.display(), file.len(), file.mtime());
    let fixed = ARGUMENTS.join("\0");
    let [format, identity, fixed, arguments] =
        [Output::FORMAT, &identity, &fixed, &arguments].map(str::as_bytes);
    Slot::for_any_build(settings, &[format, identity, fixed, arguments, source])
}

fn write_headers(headers: &[Header]) -> Result<tempfile::TempDir> {
    let failure = |cause| {
        Error::Compile(format!(
            "error: cannot write the program's headers: {cause}"
        ))
    };
    let folder = tempfile::tempdir().map_err(failure)?;
    // Of two headers with one name, the first counts.
    for Header { name, source } in headers.iter().rev() {
        let inside = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        if !Path::new(name).components().all(inside) {
            return Err(Error::Compile(format!(
                "error: the header name `{name}` is absolute or holds `..`"
            )));
        }
        let path = folder.path().join(name);
        let parent = path.parent().map_or(Ok(()), fs::create_dir_all);
        parent
            .and_then(|()| check_file_size(source.len()))
            .and_then(|()| fs::write(path, source))
            .map_err(failure)?;
    }
    Ok(folder)
}

/// The child's streams are files in memory. With pipes, a child that died early would raise
/// SIGPIPE in the host, and one that the host's other children held open would never end.
fn execute(mut command: Command, source: &[u8]) -> io::Result<Output> {
    let [mut input, bitcode, diagnostics] = [memory_file()?, memory_file()?, memory_file()?];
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
    Ok(Output {
        bitcode: if succeeded {
            contents(bitcode)?
        } else {
            Vec::new()
        },
        diagnostics: String::from_utf8_lossy(&contents(diagnostics)?).into_owned(),
    })
}

fn memory_file() -> io::Result<File> {
    // SAFETY: the name is a C string, and a new descriptor has no other owner.
    unsafe {
        match libc::memfd_create(c"ursa-clang".as_ptr(), libc::MFD_CLOEXEC) {
            -1 => Err(io::Error::last_os_error()),
            descriptor => Ok(File::from_raw_fd(descriptor)),
        }
    }
}

fn contents(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

impl Output {
    /// Names the encoding in the cache, which other releases of Ursa share.
    const FORMAT: &str = "clang's bitcode and diagnostics";

    fn encode(&self) -> Vec<u8> {
        let mut out = Writer::default();
        out.bytes(&self.bitcode);
        out.bytes(self.diagnostics.as_bytes());
        out.0
    }

    fn decode(entry: &[u8]) -> Result<Self> {
        let mut reader = Reader(entry);
        Ok(Self {
            bitcode: reader.bytes()?.to_vec(),
            diagnostics: reader.text()?.to_owned(),
        })
    }
}
