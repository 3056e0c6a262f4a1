//! Whether kernels are checked, and what was found: each fault once, and a summary at exit.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::File;
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};

use ursa_exec::check::{Fault, FaultKind};
use ursa_exec::readable_name;

use crate::os::fork::Shared;
use crate::os::settings::Variables;
use crate::os::{LazyLock, log};

/// The status of a process in which a fault was found.
const EXIT_STATUS: i32 = 1;

/// A kind of fault, its kernel, and its line or else its site.
type Finding = (FaultKind, String, Result<String, u32>);

static ENABLED: AtomicBool = AtomicBool::new(false);
static FINDINGS: Shared<BTreeSet<Finding>> =
    Shared::with_reset(BTreeSet::new(), || FINDINGS.lock().clear());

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

fn line((kind, kernel, place): &Finding) -> String {
    format!("{:02}\t{kind}\t{kernel:?} {place:?}\n", *kind as u8)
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

pub fn print_if_new(kernel: &str, fault: &Fault) {
    let place = fault.culprit.line.clone().ok_or(fault.culprit.site);
    let finding = (fault.kind, kernel.to_owned(), place);
    if FINDINGS.lock().insert(finding.clone()) {
        tell_command(&line(&finding));
        log::print(format_args!(
            "{} in kernel {}{fault}",
            fault.kind,
            readable_name(kernel)
        ));
    }
}

/// Sums up, and fails the process if it had a fault. Call as the last exit handler.
pub fn conclude() {
    if !is_enabled() {
        return;
    }
    let findings = std::mem::take(&mut *FINDINGS.lock());
    // Again, in case the process was short of descriptors. The command counts a line once.
    if !tell_command(&findings.iter().map(line).collect::<String>()) {
        let kinds: Vec<FaultKind> = findings.iter().map(|&(kind, ..)| kind).collect();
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
