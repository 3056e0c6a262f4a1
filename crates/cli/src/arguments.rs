//! The command line.

use std::ffi::OsString;

use lexopt::Arg::{Long, Short, Value};
use lexopt::{Parser, ValueExt};

use crate::error::Error;

pub const USAGE: &str = "\
Ursa runs SYCL, Unified Runtime and OpenCL kernels on the CPU.

Usage:
  ursa run -- COMMAND [ARGUMENT...]
        Run a program with Ursa as the only device that it sees.
  ursa env
        Print the same settings for a shell: eval \"$(ursa env)\"
  ursa --help | --version
";

pub enum Request {
    Help,
    Version,
    Run {
        program: OsString,
        arguments: Vec<OsString>,
    },
    Env,
}

pub fn parse(mut parser: Parser) -> Result<Request, Error> {
    Ok(match parser.next()? {
        None | Some(Short('h') | Long("help")) => Request::Help,
        Some(Short('V') | Long("version")) => Request::Version,
        Some(Value(name)) => match name.string()?.as_str() {
            "help" => Request::Help,
            "run" => run(parser)?,
            "env" => finish(parser, Request::Env)?,
            other => return Err(lexopt::Error::from(format!("unknown command '{other}'")).into()),
        },
        Some(other) => return Err(other.unexpected().into()),
    })
}

fn run(mut parser: Parser) -> Result<Request, lexopt::Error> {
    match parser.next()?.ok_or("run needs a command to run")? {
        Value(program) => Ok(Request::Run {
            program,
            arguments: parser.raw_args()?.collect(),
        }),
        other => help_or_error(other),
    }
}

/// Gives `request`, if no argument is left.
fn finish(mut parser: Parser, request: Request) -> Result<Request, lexopt::Error> {
    parser.next()?.map_or(Ok(request), help_or_error)
}

fn help_or_error(argument: lexopt::Arg) -> Result<Request, lexopt::Error> {
    match argument {
        Short('h') | Long("help") => Ok(Request::Help),
        other => Err(other.unexpected()),
    }
}
