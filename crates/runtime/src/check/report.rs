//! One finding, in words and as a record for `ursa run`.

use std::fmt::{self, Display};

use serde_json::{Value, json};
use ursa_exec::check::{Fault, FaultKind, Object};
use ursa_exec::readable_name;

use super::stack::{Frame, Stack};

pub struct Report {
    /// All that is said before the stacks.
    text: String,
    kernel: Option<String>,
    /// The `file:line` of each work-item that is named.
    lines: [Option<String>; 2],
    /// Each with what was done there.
    stacks: Vec<(&'static str, Vec<Frame>)>,
}

impl Report {
    pub fn of_fault(kernel: &str, fault: &Fault) -> Self {
        let kernel = readable_name(kernel).to_string();
        let other = fault.other.as_ref().and_then(|other| other.line.clone());
        Self {
            text: format!("{} in kernel {kernel}{fault}", fault.kind),
            kernel: Some(kernel),
            lines: [fault.culprit.line.clone(), other],
            stacks: Vec::new(),
        }
    }

    pub fn of_leak(count: usize, bytes: usize, when: &str) -> Self {
        let (kind, plural) = (FaultKind::Leak, if count == 1 { "" } else { "s" });
        Self::outside_kernels(format!(
            "{kind} of {bytes} bytes in {count} allocation{plural}, not freed {when}"
        ))
    }

    pub fn of_host_access(address: usize, object: &Object) -> Self {
        let (kind, offset) = (FaultKind::HostAccess, address - object.start);
        Self::outside_kernels(format!(
            "{kind}\n  address {address:#x} is at offset {offset} of {object}"
        ))
    }

    fn outside_kernels(text: String) -> Self {
        Self {
            text,
            kernel: None,
            lines: [None, None],
            stacks: Vec::new(),
        }
    }

    pub fn with_stack(mut self, deed: &'static str, stack: Option<&Stack>) -> Self {
        let frames = stack.map(Stack::frames).filter(|it| !it.is_empty());
        self.stacks.extend(frames.map(|frames| (deed, frames)));
        self
    }

    /// `ursa run`'s `findings.rs` has the format.
    pub fn record(&self) -> Value {
        let frame = |frame: &Frame| {
            let line = (frame.source.as_ref()).map(|(file, line)| format!("{file}:{line}"));
            json!({ "function": frame.function, "line": line, "module": frame.module })
        };
        let stack = |(deed, frames): &(_, Vec<Frame>)| json!({ "deed": deed, "frames": Vec::from_iter(frames.iter().map(frame)) });
        json!({
            "text": self.text,
            "kernel": self.kernel,
            "lines": self.lines,
            "stacks": Vec::from_iter(self.stacks.iter().map(stack)),
        })
    }
}

impl Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.text)?;
        for (deed, frames) in &self.stacks {
            write!(out, "\n  {deed} by")?;
            frames.iter().try_for_each(|it| write!(out, "\n    {it}"))?;
        }
        Ok(())
    }
}
