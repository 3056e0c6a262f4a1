//! Prints each fault once, and a summary at exit.

use std::collections::BTreeSet;

use ursa_compiler::check::{Fault, FaultKind};
use ursa_compiler::readable_name;

use crate::log;
use crate::sync::Mutex;

/// The status of a process in which a fault was found.
const EXIT_STATUS: i32 = 1;

/// A kind of fault, its kernel, and its line or else its site.
type Finding = (FaultKind, String, Result<String, u32>);

pub static FINDINGS: Mutex<BTreeSet<Finding>> = Mutex::new(BTreeSet::new());

pub fn print_if_new(kernel: &str, fault: &Fault) {
    let place = fault.culprit.line.clone().ok_or(fault.culprit.site);
    if FINDINGS
        .lock()
        .insert((fault.kind, kernel.to_owned(), place))
    {
        log::print(format_args!(
            "{} in kernel {}{fault}",
            fault.kind,
            readable_name(kernel)
        ));
    }
}

pub extern "C" fn at_exit() {
    let kinds: Vec<FaultKind> = FINDINGS.lock().iter().map(|&(kind, ..)| kind).collect();
    if kinds.is_empty() {
        return log::print(format_args!("the check found no faults"));
    }
    let counts: Vec<String> = kinds
        .chunk_by(PartialEq::eq)
        .map(|same| format!("{} × {}", same.len(), same[0]))
        .collect();
    log::print(format_args!("the check found {}", counts.join(", ")));
    // SAFETY: an exit handler has no other way to change the status. C's streams are flushed first.
    unsafe {
        libc::fflush(std::ptr::null_mut());
        libc::_exit(EXIT_STATUS);
    }
}
