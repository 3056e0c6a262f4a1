//! What the check finds in all the processes of a command.
//!
//! Each process appends to one file: an empty line when it starts checking, and a line for each
//! fault as it is found, so it does not matter how the process ends. A line's fields, between
//! tabs, are the kind's number, the kind's name, and the fault's place.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{self, PathBuf};
use std::process::Command;
use std::{env, fs};

use tempfile::NamedTempFile;
use ursa_os::settings::Variables;

pub struct Findings(NamedTempFile);

impl Findings {
    pub fn collect_from(command: &mut Command) -> io::Result<Self> {
        let make =
            |folder: PathBuf| NamedTempFile::with_prefix_in("ursa-check-", path::absolute(folder)?);
        let file = make(env::temp_dir()).or_else(|cause| make("/dev/shm".into()).or(Err(cause)))?;
        command.env(Variables::read().check_findings.name, file.path());
        Ok(Self(file))
    }

    /// Prints the summary, if any process used Ursa. Says whether there was no fault.
    pub fn conclude(self) -> io::Result<bool> {
        let text = io::read_to_string(self.0.as_file())?;
        // This command may be one of the processes of another that is checked.
        if let Some(outer) = Variables::read().check_findings.value
            && let Ok(mut outer) = fs::File::options().append(true).open(outer)
        {
            outer.write_all(text.as_bytes())?;
        }
        let faults: BTreeSet<&str> = text.lines().collect();
        let kinds: Vec<_> = (faults.iter().filter_map(|line| line.split('\t').nth(1))).collect();
        let counts: Vec<_> = kinds
            .chunk_by(PartialEq::eq)
            .map(|same| format!("{} × {}", same.len(), same[0]))
            .collect();
        let found = match kinds.is_empty() {
            true => "no faults".into(),
            false => counts.join(", "),
        };
        if !text.is_empty() {
            ursa_os::log::print(format_args!("the check found {found}"));
        }
        Ok(kinds.is_empty())
    }
}
