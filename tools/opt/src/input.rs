//! Finds the kernels of a file, each as a module of LLVM IR.

use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
use regex_lite::{Captures, Regex};
use ursa_exec::{Program, Settings};
use ursa_lanes::{KERNEL, SCALAR_KERNEL, Variant};
use ursa_llvm::{Module, Target};

use crate::options::Options;

/// Each kernel's name and module.
pub fn kernels(options: &Options) -> Result<Vec<(String, String)>> {
    let path = options.file.display();
    let bytes = std::fs::read(&options.file).map_err(|why| anyhow!("cannot read {path}: {why}"))?;
    let settings = Arc::new(Settings::default());
    let kernels = match options.file.extension().and_then(|end| end.to_str()) {
        Some("cl") => scalar_ir(Program::from_opencl_c(&bytes, settings)?)?,
        Some("spv") => scalar_ir(Program::from_spirv(&bytes, settings)?)?,
        _ => split(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}'))?,
    };
    ensure!(!kernels.is_empty(), "{path} has no kernel");
    Ok(kernels)
}

/// The module as the vectoriser takes it. LLVM cleans up only what a front end has made.
pub fn parse(text: &str, variant: &Variant) -> Result<Module> {
    let mut module = Module::parse(text)?;
    module.verify()?;
    if module.function(KERNEL).is_none() {
        ursa_compiler::fast::clean_up(&mut module, variant, &Target::host())??;
    }
    Ok(module)
}

fn scalar_ir(mut program: Program) -> Result<Vec<(String, String)>> {
    program.build("")?;
    let executable = program.executable()?;
    let names = executable.kernels().iter().map(|kernel| &kernel.name);
    let module = |name: &String| Ok((name.clone(), executable.kernel(name)?.scalar_ir()?));
    names.map(module).collect()
}

/// A module that has one of the pipeline's entries is one kernel. In any other, each
/// `define void` is a kernel, and gets a module without the others. Line numbers stay as they are.
fn split(text: &str) -> Result<Vec<(String, String)>> {
    let defines = |name: &&str| {
        let name = format!("@{name}(");
        (text.lines()).any(|line| line.starts_with("define") && line.contains(&name))
    };
    if let Some(name) = [KERNEL, SCALAR_KERNEL].into_iter().find(defines) {
        return Ok(vec![(name.into(), text.into())]);
    }
    let kernel = Regex::new(r"(?ms)^define void @(\w+)\((.*?)\) \{(\s+\w+:)?(.*?^\})")?;
    let module = |name: &str| {
        let text = kernel.replace_all(text, |found: &Captures| match &found[1] == name {
            true => {
                let label = found.get(3).map_or("", |label| label.as_str());
                let (start, body) = (parameters(&found[2]), &found[4]);
                format!("define void @{KERNEL}(ptr %args) {{{label} {start}{body}")
            }
            false => found[0].matches('\n').collect(),
        });
        format!("{text}\ndeclare i64 @ursa.item()\ndeclare ptr @ursa.local_base()")
    };
    let found = kernel.captures_iter(text);
    Ok(found.map(|at| (at[1].into(), module(&at[1]))).collect())
}

/// Defines `%id` as the item's number and `%local` as local memory, and loads any other parameter
/// from the argument block, in which each has 8 bytes.
fn parameters(list: &str) -> String {
    let parameters = list.split(',').filter_map(|p| p.trim().rsplit_once(" %"));
    let define = |(index, (ty, name))| match name {
        "id" => format!("%id = call {ty} @ursa.item() "),
        "local" => format!("%local = call {ty} @ursa.local_base() "),
        _ => format!(
            "%args.{name} = getelementptr i8, ptr %args, i64 {} \
             %{name} = load {ty}, ptr %args.{name}, align 8 ",
            8 * index
        ),
    };
    parameters.enumerate().map(define).collect()
}
