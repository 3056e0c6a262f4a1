//! Whether kernels are checked, and what was found: each fault once, and a summary at exit.

pub mod pages;
mod report;
mod stack;
pub mod turns;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::File;
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};

use ursa_exec::check::FaultKind;

pub use report::Report;
pub use stack::Stack;

use crate::os::fork::Shared;
use crate::os::settings::Variables;
use crate::os::{LazyLock, log};

/// The status of a process in which a fault was found.
const EXIT_STATUS: i32 = 1;

/// A kind of fault, its kernel, and its line or else its site.
pub type Finding = (FaultKind, String, Result<String, u32>);

static ENABLED: AtomicBool = AtomicBool::new(false);
/// Each with its line for the command.
static FINDINGS: Shared<BTreeMap<Finding, String>> =
    Shared::with_reset(BTreeMap::new(), || FINDINGS.lock().clear());

/// Where `ursa run` gathers the faults of all its processes; its `findings.rs` has the format.
static GATHERED: LazyLock<Option<OsString>> =
    LazyLock::new(|| Variables::read().check_findings.value);

/// Says whether the line was taken. The file is opened each time, as the host may close any
/// descriptor.
fn tell_command(line: &str) -> bool {
    GATHERED.as_ref().is_some_and(|path| {
        let file = File::options().append(true).open(path);
        file.and_then(|mut file| file.write_all(line.as_bytes()))
            .is_ok()
    })
}

fn line((kind, kernel, place): &Finding, report: &Report) -> String {
    let record = report.record();
    format!(
        "{:02}\t{kind}\t{kernel:?} {place:?}\t{record}\n",
        *kind as u8
    )
}

/// Whether some device checks its kernels. All memory is then tracked.
#[inline]
pub fn is_enabled() -> bool {
    ENABLED.load(Ordering::Relaxed)
}

pub fn enable() {
    if !ENABLED.swap(true, Ordering::Relaxed) {
        tell_command("\n");
    }
}

/// Whether memory that is still allocated at exit is a fault.
pub fn wants_leaks() -> bool {
    is_enabled() && Variables::read().check.text().as_deref() == Some("leaks")
}

pub fn print_if_new(finding: Finding, report: impl FnOnce() -> Report) {
    if FINDINGS.lock().contains_key(&finding) {
        return;
    }
    // This takes long, and locks of its own.
    let report = report();
    let line = line(&finding, &report);
    if FINDINGS.lock().insert(finding, line.clone()).is_none() {
        tell_command(&line);
        log::print(format_args!("{report}"));
    }
}

/// Sums up, and fails the process if it had a fault. Call as the last exit handler.
pub fn conclude() {
    if !is_enabled() {
        return;
    }
    let findings = std::mem::take(&mut *FINDINGS.lock());
    // Again, in case the process was short of descriptors. The command counts a line once.
    if !tell_command(&findings.values().cloned().collect::<String>()) {
        let kinds: Vec<FaultKind> = findings.keys().map(|&(kind, ..)| kind).collect();
        let counts: Vec<String> = kinds
            .chunk_by(PartialEq::eq)
            .map(|same| format!("{} × {}", same.len(), same[0]))
            .collect();
        match counts.is_empty() {
            true => log::print(format_args!("the check found no faults")),
            false => log::print(format_args!("the check found {}", counts.join(", "))),
        }
    }
    if !findings.is_empty() {
        // SAFETY: called from an exit handler, glibc goes on with any handlers that are left,
        // flushes the streams, and ends with the later status.
        unsafe { libc::exit(EXIT_STATUS) };
    }
}
