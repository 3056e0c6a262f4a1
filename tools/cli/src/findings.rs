//! What the check finds in all the processes of a command.
//!
//! Each process appends to one file: an empty line when it starts checking, and a line for each
//! fault as it is found, so it does not matter how the process ends. A line's fields, between
//! tabs, are the kind's number, the kind's name, the fault's place, and a record in JSON:
//!
//! ```text
//! {"text": REPORT, "kernel": NAME, "lines": [FILE:LINE, FILE:LINE],
//!  "stacks": [{"deed": "launched", "frames": [{"function": NAME, "line": FILE:LINE, "module": NAME}]}]}
//! ```
//!
//! What is not known is null.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{self, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::Value;
use tempfile::NamedTempFile;
use ursa_os::settings::Variables;

pub struct Fault {
    pub kind: String,
    pub record: Value,
}

pub struct Findings(NamedTempFile);

impl Findings {
    pub fn collect_from(command: &mut Command) -> io::Result<Self> {
        let make =
            |folder: PathBuf| NamedTempFile::with_prefix_in("ursa-check-", path::absolute(folder)?);
        let file = make(env::temp_dir()).or_else(|cause| make("/dev/shm".into()).or(Err(cause)))?;
        command.env(Variables::read().check_findings.name, file.path());
        Ok(Self(file))
    }

    /// Prints the summary, if any process used Ursa. Gives each fault once.
    pub fn conclude(self) -> io::Result<Vec<Fault>> {
        let text = io::read_to_string(self.0.as_file())?;
        // This command may be one of the processes of another that is checked.
        if let Some(outer) = Variables::read().check_findings.value
            && let Ok(mut outer) = fs::File::options().append(true).open(outer)
        {
            outer.write_all(text.as_bytes())?;
        }
        let mut first = BTreeMap::new();
        for line in text.lines() {
            if let [number, kind, place, ref rest @ ..] = Vec::from_iter(line.split('\t'))[..] {
                first.entry((number, place)).or_insert_with(|| Fault {
                    kind: kind.into(),
                    record: rest.concat().parse().unwrap_or_default(),
                });
            }
        }
        let faults = Vec::from_iter(first.into_values());
        let counts: Vec<_> = faults
            .chunk_by(|a, b| a.kind == b.kind)
            .map(|same| format!("{} × {}", same.len(), same[0].kind))
            .collect();
        let found = match faults.is_empty() {
            true => "no faults".into(),
            false => counts.join(", "),
        };
        if !text.is_empty() {
            ursa_os::log::print(format_args!("the check found {found}"));
        }
        Ok(faults)
    }
}
