//! Builds `ursa-clang` from `clang/main.cpp` and clang's static libraries.
//!
//! The library looks for it beside itself, so it goes to the folder of the profile. Cargo has no
//! stable way for a library to depend on a program.

#[path = "../../packaging/manylinux.rs"]
mod manylinux;

use std::error::Error;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;
use std::{env, fmt::Write};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const PROGRAM: &str = "ursa-clang";
const SOURCE: &str = "clang/main.cpp";
const ROOT: &str = "../..";
const MANYLINUX: &str = "../../packaging/manylinux";

/// Where the embedded headers seem to be.
const HEADER_FOLDER: &str = "/<clang>/include";
/// How their names start: OpenCL's, and those of freestanding C.
const HEADERS: [&str; 7] = [
    "opencl-c", "std", "__std", "float.h", "__float_", "limits.h", "iso646.h",
];

const CLANG_LIBRARIES: &str = "CodeGen Frontend Options Parse Serialization Sema APINotes Edit \
    AnalysisLifetimeSafety Analysis ASTMatchers AST Support Lex Basic";
const LLVM_COMPONENTS: &str = "bitwriter coverage frontenddriver frontendhlsl frontendopenmp \
    option plugins windowsdriver";

fn main() -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let tools = Path::new(&env::var("LLVM_SYS_221_PREFIX")?).join("bin");
    let clang = || Command::new(tools.join("clang"));
    let config = |words: &str| run(Command::new(tools.join("llvm-config")).args(words.split(' ')));

    let headers = headers(run(clang().arg("-print-file-name=include"))?.as_ref())?;
    let libraries = format!("--link-static --libfiles {LLVM_COMPONENTS}");
    let (folder, of_llvm) = (config("--libdir")?, config(&libraries)?);
    let archives: Vec<PathBuf> = (CLANG_LIBRARIES.split(' '))
        .map(|name| format!("{folder}/libclang{name}.a").into())
        .chain(of_llvm.split(' ').map(PathBuf::from))
        .collect();
    let identity = identity(&headers, &archives)?;

    let profile = out.ancestors().nth(3).ok_or("OUT_DIR is too shallow")?;
    let (program, stamp) = (profile.join(PROGRAM), profile.join(".ursa-clang-identity"));
    for input in [SOURCE, MANYLINUX, &program.to_string_lossy()] {
        println!("cargo::rerun-if-changed={input}");
    }
    println!("cargo::rerun-if-env-changed=LLVM_SYS_221_PREFIX");
    println!("cargo::rustc-env=CLANG_PROGRAM={PROGRAM}");
    println!("cargo::rustc-env=CLANG_IDENTITY={identity}");
    println!("cargo::rustc-env=CLANG_HEADER_FOLDER={HEADER_FOLDER}");
    // Clippy, for one, runs this script again for the same profile.
    if program.exists() && fs::read_to_string(&stamp).is_ok_and(|found| found == identity) {
        return Ok(());
    }

    fs::write(out.join("embedded.inc"), embed(&headers, &identity)?)?;
    let (object, linked) = (out.join("main.o"), out.join(PROGRAM));
    run(clang()
        .arg(format!("--target={}", env::var("TARGET")?))
        .args([
            "-std=c++17",
            "-fPIC",
            "-fno-exceptions",
            "-fno-rtti",
            "-DNDEBUG",
        ])
        .args(["-Wall", "-isystem", &config("--includedir")?, "-c", SOURCE])
        .args([Path::new("-I"), &out, Path::new("-o"), &object]))?;

    let system = manylinux::prepare(ROOT);
    run(Command::new(manylinux::linker())
        // At a fixed address it has nothing to relocate.
        .args(["-no-pie", "-s", "-Wl,--gc-sections,--as-needed,-z,now"])
        .arg(manylinux::LINK_OPTION)
        .args([Path::new("-L"), &system, Path::new("-o"), &linked, &object])
        .arg("-Wl,--start-group")
        .args(&archives)
        .args(["-Wl,--end-group", "-lz", "-lzstd", "-lstdc++", "-lm"]))?;

    // Cargo would take a new date for a change, and run this script again.
    File::open(&linked)?.set_modified(SystemTime::UNIX_EPOCH)?;
    fs::write(&stamp, "")?;
    fs::rename(linked, program)?;
    Ok(fs::write(stamp, identity)?)
}

fn run(command: &mut Command) -> Result<String> {
    let name = command.get_program().display().to_string();
    let output = command.output().map_err(|e| format!("{name}: {e}"))?;
    eprint!("{}", String::from_utf8_lossy(&output.stderr));
    match output.status.success() {
        true => Ok(String::from_utf8(output.stdout)?.trim_end().into()),
        false => Err(format!("{name} failed").into()),
    }
}

fn files(folder: &Path) -> Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = paths.collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

fn name(file: &Path) -> String {
    file.file_name().unwrap_or_default().display().to_string()
}

fn headers(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut headers = files(folder)?;
    headers.retain(|file| HEADERS.iter().any(|start| name(file).starts_with(start)));
    Ok(headers)
}

/// A hash of all that the program is made from.
fn identity(headers: &[PathBuf], archives: &[PathBuf]) -> Result<String> {
    let mut hasher = DefaultHasher::new();
    let own = [
        files(MANYLINUX.as_ref())?,
        vec![SOURCE.into(), "build.rs".into()],
    ]
    .concat();
    for file in own.iter().chain(headers) {
        fs::read(file)?.hash(&mut hasher);
    }
    for archive in archives {
        let lacks = |_| format!("{archive:?} is missing: run scripts/install-packages build");
        let file = archive.metadata().map_err(lacks)?;
        (archive, file.len(), file.modified()?).hash(&mut hasher);
    }
    Ok(format!("{:016x}", hasher.finish()))
}

/// The C++ that `main.cpp` includes.
fn embed(headers: &[PathBuf], identity: &str) -> Result<String> {
    let mut text =
        format!("#define IDENTITY {identity:?}\n#define HEADER_FOLDER {HEADER_FOLDER:?}\n");
    let mut table = String::new();
    for (n, file) in headers.iter().enumerate() {
        let data = format!(
            ".pushsection .rodata; start{n}: .incbin {file:?}; end{n}: .byte 0; .popsection"
        );
        writeln!(
            text,
            "asm({data:?});\nextern \"C\" const char start{n}[], end{n}[];"
        )?;
        writeln!(table, "{{{:?}, start{n}, end{n}}},", name(file))?;
    }
    Ok(format!("{text}const Header headers[] = {{\n{table}}};\n"))
}
