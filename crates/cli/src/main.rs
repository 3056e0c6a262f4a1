//! The `ursa` command.
//!
//! It holds no compiler or runtime, so that the engine is on disk once. It points other programs
//! at the engine library, or calls that library itself.

mod arguments;
mod engine;
mod environment;
mod error;

use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

use arguments::Request;
use engine::Engine;
use error::Error;

fn main() -> ExitCode {
    match arguments::parse(lexopt::Parser::from_env()).and_then(serve) {
        Ok(()) => ExitCode::SUCCESS,
        Err(Error::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("ursa: {error}");
            ExitCode::from(error.exit_status())
        }
    }
}

fn serve(request: Request) -> Result<(), Error> {
    match request {
        Request::Help => print(arguments::USAGE.as_bytes()),
        Request::Version => print(concat!("ursa ", env!("CARGO_PKG_VERSION"), "\n").as_bytes()),
        Request::Run { program, arguments } => run(program, &arguments),
        Request::Env => print(&environment::shell_script(&Engine::locate()?)?),
    }
}

/// Replaces this process, so that signals and the exit status are the program's own.
fn run(program: OsString, arguments: &[OsString]) -> Result<(), Error> {
    let mut command = Command::new(&program);
    environment::apply(&Engine::locate()?, &mut command)?;
    let cause = command.args(arguments).exec();
    Err(Error::Run { program, cause })
}

fn print(text: &[u8]) -> Result<(), Error> {
    io::stdout().write_all(text).map_err(Error::Output)
}
