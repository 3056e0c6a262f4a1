//! The `ursa` command.
//!
//! It holds no compiler or runtime, so that the engine is on disk once. It points other programs
//! at the engine library, or calls that library itself.

mod arguments;
mod engine;
mod environment;
mod error;
mod vendors;

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

use arguments::{Launch, Request};
use engine::Engine;
use error::Error;

fn main() -> ExitCode {
    let request = arguments::parse(lexopt::Parser::from_env());
    match request.map_err(Error::Usage).and_then(serve) {
        Ok(status) => status,
        Err(Error::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(error) => {
            let _ = writeln!(io::stderr(), "ursa: {error}");
            ExitCode::from(error.exit_status())
        }
    }
}

fn serve(request: Request) -> Result<ExitCode, Error> {
    match request {
        Request::Help => print(arguments::USAGE.as_bytes()),
        Request::Version => print(concat!("ursa ", env!("CARGO_PKG_VERSION"), "\n").as_bytes()),
        Request::Run(launch) => run(launch),
        Request::Env => print(&environment::shell_script(&Engine::locate()?)?),
        Request::Engine(task) => match Engine::locate()?.perform(task)? {
            true => Ok(ExitCode::SUCCESS),
            false => Ok(ExitCode::FAILURE),
        },
    }
}

/// Replaces this process, so that signals and the exit status are the program's own.
fn run(launch: Launch) -> Result<ExitCode, Error> {
    let Launch {
        program,
        arguments,
        settings,
    } = launch;
    let mut command = Command::new(&program);
    environment::apply(&Engine::locate()?, &mut command)?;
    command.envs(settings);
    let cause = command.args(arguments).exec();
    Err(Error::Run { program, cause })
}

fn print(text: &[u8]) -> Result<ExitCode, Error> {
    io::stdout().write_all(text).map_err(Error::Output)?;
    Ok(ExitCode::SUCCESS)
}
