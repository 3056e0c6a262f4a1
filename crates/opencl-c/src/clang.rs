//! Compiles OpenCL C with clang.

use std::ffi::OsString;
use std::fs;
use std::path::{Component, Path};

use crate::options::Options;
use crate::overloads;
use crate::process::{self, IDENTITY, Output};
use ursa_ir::debug::Detail;
use ursa_ir::device::Description;
use ursa_ir::{Error, Result};
use ursa_os::check_file_size;

/// Options of `clang -cc1`.
const ARGUMENTS: &[&str] = &[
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
    "-ffp-contract=on",
    "-ferror-limit",
    "50",
    "-Wno-error=incompatible-pointer-types",
    "-D__OPENCL_VERSION__=300",
];

/// Source with one of these may mean something else tomorrow, so clang's output is not kept.
const OUTSIDE_INPUTS: [&str; 5] = ["include", "import", "embed", "__DATE", "__TIME"];

/// A file that the source may `#include` by name.
#[derive(Clone, Copy, Debug)]
pub struct Header<'a> {
    pub name: &'a str,
    pub source: &'a [u8],
}

impl Header<'_> {
    fn check_name(&self) -> Result<()> {
        let inside = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        match Path::new(self.name).components().all(inside) {
            true => Ok(()),
            false => Err(Error::Compile(format!(
                "error: the header name `{}` is absolute or holds `..`",
                self.name
            ))),
        }
    }
}

/// One compilation, ready to run.
pub struct Clang<'a> {
    arguments: Vec<String>,
    source: &'a [u8],
    headers: &'a [Header<'a>],
    options: &'a Options,
    has_outside_inputs: bool,
    has_overloads: bool,
}

impl<'a> Clang<'a> {
    pub fn new(
        source: &'a [u8],
        headers: &'a [Header],
        options: &'a Options,
        device: &Description,
        has_fma: bool,
        least_detail: Detail,
    ) -> Result<Self> {
        headers.iter().try_for_each(Header::check_name)?;
        let mut arguments = arguments(options, device, has_fma, least_detail);
        let text = searchable([source, options.for_clang.concat().as_bytes()]);
        let has_outside_inputs = OUTSIDE_INPUTS.iter().any(|word| text.contains(word));
        let text = text + &searchable(headers.iter().map(|header| header.source));
        if text.contains("extern") {
            // Or an `extern inline` function would be left out, unless this unit calls it.
            arguments.push("-femit-all-decls".into());
        }
        let has_overloads = text.contains("overloadable");
        Ok(Self {
            arguments,
            source,
            headers,
            options,
            has_outside_inputs,
            has_overloads,
        })
    }

    /// All that decides the output, if that may be cached. Other releases of Ursa share the entries.
    pub fn cache_key(&self) -> Option<[Vec<u8>; 5]> {
        const FORMAT: &str = "clang's bitcode and diagnostics in postcard, with no built-in hidden";
        if self.has_outside_inputs {
            return None;
        }
        let (fixed, given) = (ARGUMENTS.join("\0"), self.arguments.join("\0"));
        Some([
            FORMAT.into(),
            IDENTITY.into(),
            fixed.into(),
            given.into(),
            self.source.into(),
        ])
    }

    pub fn run(&self) -> Result<Output> {
        let folder = (!self.headers.is_empty())
            .then(|| write_headers(self.headers))
            .transpose()?;
        let mut arguments = Vec::from_iter(ARGUMENTS.iter().map(OsString::from));
        if let Some(folder) = &folder {
            arguments.extend(["-I".into(), folder.path().into()]);
        }
        arguments.extend(self.arguments.iter().map(OsString::from));
        // Other drivers look in the current folder too.
        arguments.extend(["-I.", "-x", "cl", "-"].map(OsString::from));
        overloads::compile(self.source, self.options, self.has_overloads, |source| {
            process::compile(&arguments, source)
        })
    }
}

fn arguments(
    options: &Options,
    device: &Description,
    has_fma: bool,
    least_detail: Detail,
) -> Vec<String> {
    let standard = options.standard.unwrap_or("CL1.2");
    let has_features = !standard.starts_with("CL1.");
    let features = device.features.iter().filter(|_| has_features);
    let names: Vec<&str> = device
        .opencl_c_extensions
        .iter()
        .chain(features)
        .copied()
        .collect();
    let mut arguments = vec![
        format!("-cl-std={standard}"),
        format!("-cl-ext=-all,+{}", names.join(",+")),
    ];
    arguments.push(String::from(match standard.starts_with("CLC++") {
        // Nothing could see what they do once the program is released.
        true => "-fc++-static-destructors=none",
        // An `inline` function is defined, as on other devices, whether or not it is inlined.
        false => "-fgnu89-inline",
    }));
    // Clang defines only the names that change its language.
    arguments.extend(names.iter().map(|name| format!("-D{name}=1")));
    if device.has("__opencl_c_images") {
        arguments.push("-D__IMAGE_SUPPORT__=1".into());
    }
    if has_fma {
        arguments.extend(["-DFP_FAST_FMAF=1", "-DFP_FAST_FMA=1"].map(String::from));
    }
    let debug: &[&str] = match options.detail.max(least_detail) {
        Detail::None => &[],
        Detail::Lines => &["-debug-info-kind=line-tables-only"],
        // With its source, a binary can be debugged in another process.
        Detail::Full => &["-debug-info-kind=limited", "-gembed-source"],
    };
    arguments.extend(debug.iter().copied().map(String::from));
    arguments.extend(options.for_clang.iter().cloned());
    arguments
}

/// Text in which to look for a word, though a line may be continued in the middle of one.
fn searchable<'a>(texts: impl IntoIterator<Item = &'a [u8]>) -> String {
    let bytes = texts.into_iter().flatten();
    let kept = bytes.filter(|&&byte| byte != b'\\' && byte.is_ascii_graphic());
    kept.map(|&byte| char::from(byte)).collect()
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
        let path = folder.path().join(name);
        let parent = path.parent().map_or(Ok(()), fs::create_dir_all);
        parent
            .and_then(|()| check_file_size(source.len()))
            .and_then(|()| fs::write(path, source))
            .map_err(failure)?;
    }
    Ok(folder)
}
