//! The command line.

use std::ffi::OsString;
use std::fs;
use std::path::{self, Path, PathBuf};
use std::time::SystemTime;

use lexopt::Arg::{Long, Short, Value};
use lexopt::{Error, Parser, ValueExt};
use ursa_os::settings::MOST_GPUS;

use crate::engine::{Listings, Task};

pub const USAGE: &str = "\
Ursa runs SYCL, Unified Runtime and OpenCL kernels on the CPU.

Usage:
  ursa run [--gpu] [--devices N] [--check[=memory|leaks]] [--report FILE]
           [--profile FILE] -- COMMAND [ARGUMENT...]
      Run a program with Ursa as the only device that it sees.
      --gpu makes the device a GPU, and --devices gives N such GPUs.
      --check reports bad addresses, races and divergent barriers in its kernels;
      --check=memory leaves out races and uninitialised memory;
      --check=leaks adds the memory that is still allocated at exit.
      --report checks too, and writes the faults as SARIF.
      --profile prints its kernels by time, and writes a trace for Perfetto.
  ursa env
      Print the same settings for a shell: eval \"$(ursa env)\"
  ursa info
      Describe the device, as the URSA_* variables set it up.
  ursa build FILE [-o OUTPUT] [--options OPTIONS]
      Build a .cl or .spv file into a program binary, by default FILE with .bin.
  ursa explain [--ir] [--assembly] [--options OPTIONS] FILE
  ursa explain [--ir] [--assembly] -- COMMAND [ARGUMENT...]
      Say how each kernel of a .cl file, a .spv file or a program binary runs,
      or each kernel that a program launches.
      --ir adds its LLVM IR before vectorising, and --assembly its machine code.
  ursa cache [clear]
      Show or empty the cache of compiled kernels.
  ursa --help | --version
";

pub enum Request {
    Help,
    Version,
    Run(Launch),
    Env,
    Engine(Task),
}

pub struct Launch {
    pub program: OsString,
    pub arguments: Vec<OsString>,
    /// The `URSA_*` variables to set.
    pub settings: Vec<(&'static str, OsString)>,
    /// Where the check's faults go, as SARIF.
    pub report: Option<PathBuf>,
}

pub fn parse(mut parser: Parser) -> Result<Request, Error> {
    match parser.next()? {
        None => Ok(Request::Help),
        Some(Short('V') | Long("version")) => Ok(Request::Version),
        Some(Value(name)) => match name.string()?.as_str() {
            "help" => Ok(Request::Help),
            "run" => run(parser),
            "env" => finish(parser, Request::Env),
            "info" => finish(parser, Request::Engine(Task::Info)),
            "cache" => cache(parser),
            name @ ("build" | "explain") => file_task(parser, name),
            other => Err(format!("unknown command '{other}'").into()),
        },
        Some(other) => help_or_error(other),
    }
}

fn run(mut parser: Parser) -> Result<Request, Error> {
    let (mut settings, mut gpus, mut check, mut report) = (Vec::new(), None, None, None);
    loop {
        match parser.next()?.ok_or("run needs a command to run")? {
            Long("check") => match parser.optional_value() {
                None => check = Some("1".into()),
                Some(level) if level == "memory" || level == "leaks" => check = Some(level),
                Some(level) => {
                    return Err(
                        format!("--check takes only =memory or =leaks, not {level:?}").into(),
                    );
                }
            },
            Long("report") => report = Some(parser.value()?.into()),
            Long("gpu") => gpus = gpus.or(Some(1)),
            Long("devices") => {
                let text = parser.value()?;
                gpus = text.parse().ok().filter(|it| (1..=MOST_GPUS).contains(it));
                if gpus.is_none() {
                    let allowed = format!("a number from 1 to {MOST_GPUS}");
                    return Err(format!("--devices takes {allowed}, not {text:?}").into());
                }
            }
            // The program may change its working directory.
            Long("profile") => {
                let file = path::absolute(parser.value()?);
                let file = file.map_err(|error| format!("--profile: {error}"))?;
                settings.push(("URSA_PROFILE", file.into()));
                // Tells the traces of the command's processes from those of earlier runs.
                let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
                settings.push(("URSA_PROFILE_START", now.as_nanos().to_string().into()));
            }
            Value(program) => {
                settings.extend(gpus.map(|count| ("URSA_GPU", count.to_string().into())));
                let check = check.or(report.as_ref().map(|_| "1".into()));
                settings.extend(check.map(|level| ("URSA_CHECK", level)));
                return launch(parser, program, settings, report);
            }
            other => return help_or_error(other),
        }
    }
}

/// All that is left of the command line is the program's.
fn launch(
    mut parser: Parser,
    program: OsString,
    settings: Vec<(&'static str, OsString)>,
    report: Option<PathBuf>,
) -> Result<Request, Error> {
    Ok(Request::Run(Launch {
        program,
        arguments: parser.raw_args()?.collect(),
        settings,
        report,
    }))
}

fn cache(mut parser: Parser) -> Result<Request, Error> {
    let request = |clear| Request::Engine(Task::Cache { clear });
    match parser.next()? {
        None => Ok(request(false)),
        Some(Value(action)) if action == "clear" => finish(parser, request(true)),
        Some(other) => help_or_error(other),
    }
}

fn file_task(mut parser: Parser, name: &str) -> Result<Request, Error> {
    let builds = name == "build";
    let (mut input, mut output, mut options) = (None, None, OsString::new());
    let mut listings = Listings::default();
    loop {
        let may_run = !builds && input.is_none() && options.is_empty();
        let rest = parser.try_raw_args().filter(|_| may_run);
        if rest.is_some_and(|mut rest| rest.next_if(|word| word == "--").is_some()) {
            let program = parser
                .raw_args()?
                .next()
                .ok_or("explain needs a command after --")?;
            return launch(
                parser,
                program,
                vec![("URSA_EXPLAIN", listings.setting().into())],
                None,
            );
        }
        let Some(argument) = parser.next()? else {
            break;
        };
        match argument {
            Value(file) if input.is_none() => input = Some(file),
            Long("options") => options = parser.value()?,
            Short('o') | Long("output") if builds => output = Some(parser.value()?),
            Long("ir") if !builds => listings.ir = true,
            Long("assembly") if !builds => listings.assembly = true,
            other => return help_or_error(other),
        }
    }
    let input = input.ok_or(format!("{name} needs a file"))?;
    Ok(Request::Engine(if builds {
        let output = output.unwrap_or_else(|| Path::new(&input).with_extension("bin").into());
        if matches!([&input, &output].map(fs::canonicalize), [Ok(from), Ok(to)] if from == to) {
            return Err("the output would replace the input".into());
        }
        Task::Build {
            input,
            options,
            output,
        }
    } else {
        Task::Explain {
            input,
            options,
            listings,
        }
    }))
}

/// Gives `request`, if no argument is left.
fn finish(mut parser: Parser, request: Request) -> Result<Request, Error> {
    parser.next()?.map_or(Ok(request), help_or_error)
}

fn help_or_error(argument: lexopt::Arg) -> Result<Request, Error> {
    match argument {
        Short('h') | Long("help") => Ok(Request::Help),
        other => Err(other.unexpected()),
    }
}
