//! Compiles `library/` to LLVM IR and cuts it into one self-contained text per function.
//! Also lists the names of OpenCL C's functions.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::error::Error;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

/// A 64-bit target with no ABI lowering and no features, so that the IR suits any CPU.
const CLANG_FLAGS: &str = "--target=spir64 -std=c++20 -ffreestanding -fno-exceptions -fno-rtti \
    -O2 -ffp-contract=off -fno-math-errno -fno-vectorize -fno-slp-vectorize -fno-strict-aliasing \
    -Xclang -no-enable-noundef-analysis -mllvm -inline-threshold=100000 \
    -Wall -Wextra -S -emit-llvm -o -";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=library");
    println!("cargo::rerun-if-env-changed=LLVM_SYS_221_PREFIX");
    let module = clang(CLANG_FLAGS, "library/exports.cpp")?;
    let table: Vec<_> = split(&module).into_iter().collect();
    let folder = env::var("OUT_DIR")?;
    fs::write(Path::new(&folder).join("library.rs"), format!("&{table:?}"))?;
    let header = clang("", "-print-file-name=include/opencl-c.h")?;
    let names = function_names(&fs::read_to_string(header.trim_end())?).join(" ");
    Ok(fs::write(Path::new(&folder).join("names.txt"), names)?)
}

/// The words that a header's code has before a parenthesis.
fn function_names(header: &str) -> Vec<&str> {
    let lines = header.lines();
    let code = lines.filter(|line| !line.trim_start().starts_with(['#', '/', '*']));
    let names: BTreeSet<_> = code
        .filter_map(|line| line.split_once('(')?.0.trim_end().rsplit([' ', '*']).next())
        .filter(|name| name.starts_with(|c: char| c.is_ascii_lowercase()))
        .collect();
    names.into_iter().collect()
}

fn clang(flags: &str, last: &str) -> Result<String, Box<dyn Error>> {
    let clang = Path::new(&env::var("LLVM_SYS_221_PREFIX")?).join("bin/clang");
    let output = Command::new(&clang)
        .args(flags.split_whitespace())
        .arg(last)
        .output()
        .map_err(|error| format!("cannot run {} (package clang-22): {error}", clang.display()))?;
    if !output.status.success() || !output.stderr.is_empty() {
        eprintln!("{}", String::from_utf8_lossy(&output.stderr));
    }
    if !output.status.success() {
        return Err("clang could not compile the built-in library".into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

/// The text of each function and constant by name, free of numbered attributes and metadata.
fn split(module: &str) -> BTreeMap<&str, String> {
    let attributes: HashMap<_, _> = module
        .lines()
        .filter_map(|line| line.strip_prefix("attributes ")?.split_once(" = { "))
        .collect();
    let metadata: HashMap<_, _> = module
        .lines()
        .filter(|line| line.starts_with('!'))
        .filter_map(|line| line.split_once(" = "))
        .collect();
    let mut definitions = BTreeMap::new();
    let mut lines = module.lines();
    while let Some(line) = lines.next() {
        if line.starts_with('@') {
            definitions.insert(symbol(line), format!("{line}\n"));
        } else if line.starts_with("define ") {
            let body = lines.by_ref().take_while(|line| *line != "}");
            let body: String = body.map(|line| instruction(line, &metadata)).collect();
            let header = header(line, &attributes);
            definitions.insert(symbol(line), format!("{header} {{\n{body}}}\n"));
        }
    }
    definitions
}

fn symbol(line: &str) -> &str {
    line.split('@')
        .nth(1)
        .and_then(|rest| rest.split(['(', ' ']).next())
        .expect("a global name")
}

fn header(line: &str, attributes: &HashMap<&str, &str>) -> String {
    let (signature, group) = line.split_at(line.rfind('#').expect("an attribute group"));
    let group = attributes[group.split(' ').next().unwrap_or(group)];
    // Quoted attributes describe the target and come last.
    let portable = group.split(['"', '}']).next().unwrap_or(group).trim_end();
    let inlining = if portable.contains("noinline") {
        ""
    } else {
        " alwaysinline"
    };
    let signature = without_words(
        signature,
        &["define", "dso_local", "internal", "linkonce_odr"],
    );
    format!("define linkonce_odr {signature} {portable}{inlining}")
}

/// Keeps branch weights, which mark the rare paths, and drops other attachments.
fn instruction(line: &str, metadata: &HashMap<&str, &str>) -> String {
    let code = line.split(';').next().unwrap_or(line);
    let mut parts = code.split(", !");
    let mut text = without_words(parts.next().unwrap_or(code), &["tail"]);
    if let Some(weights) = parts.find_map(|part| part.strip_prefix("prof ")) {
        text = format!("{text}, !prof {}", metadata[weights.trim()]);
    }
    if text.is_empty() { text } else { text + "\n" }
}

/// Drops `unwanted`, calling conventions and attribute group numbers.
fn without_words(text: &str, unwanted: &[&str]) -> String {
    let dropped = |word: &str| {
        unwanted.contains(&word) || ["spir_func", "fastcc"].contains(&word) || word.starts_with('#')
    };
    text.split_whitespace()
        .filter(|word| !dropped(word))
        .collect::<Vec<_>>()
        .join(" ")
}
