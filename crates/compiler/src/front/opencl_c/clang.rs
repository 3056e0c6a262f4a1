//! Compiles OpenCL C with clang, and caches the result.

use std::fs;
use std::path::{Component, Path};
use std::process::Command;

use super::process::{execute, find, identity, no_compiler};
use super::{OPENCL_C_EXTENSIONS, OPENCL_C_FEATURES, overloads};
use crate::cache::{Slot, check_file_size};
use crate::options::Options;
use crate::wire::{Reader, Writer};
use crate::{Error, Result, Settings};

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
const OUTSIDE_INPUTS: [&str; 5] = ["include", "import", "embed", "__DATE", "__TIME"];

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
    let mut arguments = arguments(options, settings);
    let text = searchable([source, options.for_clang.concat().as_bytes()]);
    let has_outside_inputs = OUTSIDE_INPUTS.iter().any(|word| text.contains(word));
    let text = text + &searchable(headers.iter().map(|header| header.source));
    if text.contains("extern") {
        // Or an `extern inline` function would be left out, unless this unit calls it.
        arguments.push("-femit-all-decls".into());
    }
    let is_kept = !has_outside_inputs && settings.cache_dir.is_some();
    let slot = is_kept
        .then(|| cache_slot(&clang, &arguments, source, settings))
        .flatten();
    let entry = slot.as_ref().and_then(Slot::read);
    if let Some(output) = entry.and_then(|entry| Output::decode(&entry).ok()) {
        return Ok(output);
    }
    let folder = (!headers.is_empty())
        .then(|| write_headers(headers))
        .transpose()?;
    let compile = |source: &[u8]| {
        let mut command = Command::new(&clang);
        command.args(ARGUMENTS);
        if let Some(folder) = &folder {
            command.arg("-I").arg(folder.path());
        }
        command.args(&arguments).args(["-x", "cl", "-"]);
        let broken = |fault: &str| no_compiler(&format!("at {} {fault}", clang.display()));
        let (bitcode, diagnostics) =
            execute(command, source).map_err(|cause| broken(&format!("does not run: {cause}")))?;
        match bitcode.starts_with(b"BC") {
            true => Ok(Output {
                bitcode,
                diagnostics,
            }),
            false if diagnostics.contains("error: ") => Err(Error::Compile(diagnostics)),
            false => Err(broken(&format!("gave no code: {diagnostics:?}"))),
        }
    };
    let output = overloads::compile(source, options, text.contains("overloadable"), compile)?;
    if let Some(slot) = slot {
        slot.write(settings, &output.encode());
    }
    Ok(output)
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

/// Text in which to look for a word, though a line may be continued in the middle of one.
fn searchable<'a>(texts: impl IntoIterator<Item = &'a [u8]>) -> String {
    let bytes = texts.into_iter().flatten();
    let kept = bytes.filter(|&&byte| byte != b'\\' && byte.is_ascii_graphic());
    kept.map(|&byte| char::from(byte)).collect()
}

fn cache_slot(
    clang: &Path,
    arguments: &[String],
    source: &[u8],
    settings: &Settings,
) -> Option<Slot> {
    let arguments = arguments.join("\0");
    let identity = identity(clang)?;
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

impl Output {
    /// Names the encoding in the cache, which other releases of Ursa share.
    const FORMAT: &str = "clang's bitcode and diagnostics, with no built-in hidden";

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
