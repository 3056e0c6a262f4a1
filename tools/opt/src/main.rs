//! Runs passes, analyses or the emitter on one file. `docs/testing.md` describes it.

#![forbid(unsafe_code)]

mod input;
mod options;

use std::collections::HashMap;
use std::io::Write;
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use regex_lite::{Captures, Regex};
use ursa_lanes::{KERNEL, inspect, vectorise};

use options::Options;

fn main() -> ExitCode {
    let outcome = ursa_os::isolated(|| Ok::<_, ursa_exec::Error>(print_kernels()));
    let outcome = outcome.unwrap_or_else(|error| Err(error.into()));
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {}", error.to_string().trim_end());
        ExitCode::FAILURE
    })
}

/// A kernel that fails does not stop the others.
fn print_kernels() -> Result<ExitCode> {
    let Some(options) = &Options::parse()? else {
        write!(std::io::stdout(), "{}", options::help())?;
        return Ok(ExitCode::SUCCESS);
    };
    let is_shown = |line: &&str| options.only.as_ref().is_none_or(|only| only.is_match(line));
    let mut status = ExitCode::SUCCESS;
    for (name, module) in input::kernels(options)? {
        let text = match run(&module, options) {
            Ok(text) => Vec::from_iter(text.lines().filter(is_shown)).join("\n"),
            Err(error) => {
                status = ExitCode::FAILURE;
                format!("error: {error}")
            }
        };
        let text = match text.trim_end() {
            lines if lines.contains('\n') => format!("@{name}:\n{lines}"),
            line => format!("@{name}: {}", line.trim_start()),
        };
        writeln!(std::io::stdout(), "{}", renumbered(text.trim_end()))?;
    }
    Ok(status)
}

fn run(module: &str, options: &Options) -> Result<String> {
    let (variant, machine) = (&options.variant, &options.machine);
    let mut module = input::parse(module, variant)?;
    let Some(output) = options.output else {
        return inspect::run(&module, &options.steps, variant, machine).map_err(|why| anyhow!(why));
    };
    let code = vectorise(&mut module, variant, machine)?;
    module.append(&code.text)?;
    module.verify()?;
    let (width, all) = (code.metadata.strategy.width, code.metadata.candidates);
    Ok(match output {
        "summary" => format!("width {width} ({:?})", code.reason),
        "strategies" => Vec::from_iter(all.iter().map(|it| it.beside(all[0]))).join("; "),
        // A kernel that keeps its own vectors is called, not rewritten.
        _ if module.function(KERNEL).is_some_and(|it| it.is_used()) => module.to_string(),
        _ => code.text,
    })
}

/// Numbers values in the order in which they are shown, so that a change elsewhere in the kernel
/// leaves the text as it was.
fn renumbered(text: &str) -> String {
    let mut numbers = HashMap::new();
    let values = Regex::new(r"(%t|[ \[]v)(\d+)\b").expect("the pattern is valid");
    let text = values.replace_all(text, |value: &Captures| {
        let next = numbers.len();
        let number = numbers.entry(value[2].to_owned()).or_insert(next);
        format!("{}{number}", &value[1])
    });
    text.into_owned()
}
