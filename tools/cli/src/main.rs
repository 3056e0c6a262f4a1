//! The `ursa` command.
//!
//! It holds no compiler or runtime, so that the engine is on disk once. It points other programs
//! at the engine library, or calls that library itself.

mod arguments;
mod child;
mod engine;
mod environment;
mod error;
mod findings;
mod sarif;
mod vendors;

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

use arguments::{Launch, Request};
use engine::Engine;
use error::Error;
use findings::Findings;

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

/// Replaces this process, so that signals and the exit status are the program's own. Only a
/// check needs this process to stay, to sum up for all those of the command.
fn run(launch: Launch) -> Result<ExitCode, Error> {
    let Launch {
        program,
        arguments,
        settings,
        report,
    } = launch;
    let mut command = Command::new(&program);
    let sets = |variable| settings.iter().any(|&(name, _)| name == variable);
    let (is_gpu, is_checked) = (sets("URSA_GPU"), sets("URSA_CHECK"));
    environment::apply(&Engine::locate()?, is_gpu, &mut command)?;
    if std::env::var_os("URSA_CRASH_HINT").is_none() {
        command.env("URSA_CRASH_HINT", "1");
    }
    // So that a refusal comes with its cause.
    let log = ursa_os::settings::Variables::read().log;
    command.env(log.name, log.value.unwrap_or("error".into()));
    command.envs(settings).args(arguments);
    let cannot_run = |cause| Error::Run { program, cause };
    if !is_checked {
        return Err(cannot_run(command.exec()));
    }
    // Made first, so that a bad path does not cost the run.
    let cannot_write = |cause| Error::Report {
        path: report.clone().unwrap_or_default(),
        cause,
    };
    let file = report
        .as_ref()
        .map(File::create)
        .transpose()
        .map_err(cannot_write)?;
    let findings = Findings::collect_from(&mut command).map_err(Error::Findings)?;
    let status = child::run(command).map_err(cannot_run)?;
    let faults = findings.conclude().map_err(Error::Findings)?;
    if let Some(mut file) = file {
        let log = format!("{:#}\n", sarif::log(&faults));
        file.write_all(log.as_bytes()).map_err(cannot_write)?;
    }
    match faults.is_empty() {
        false if status.success() => Ok(ExitCode::FAILURE),
        _ => Ok(child::end_as(status)),
    }
}

fn print(text: &[u8]) -> Result<ExitCode, Error> {
    io::stdout().write_all(text).map_err(Error::Output)?;
    Ok(ExitCode::SUCCESS)
}
