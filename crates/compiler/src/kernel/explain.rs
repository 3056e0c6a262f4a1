//! Saying how a kernel runs, for people to read.

use std::fmt::{self, Write};

use ursa_lanes::Variant;

use crate::isolate::isolated;
use crate::{Kernel, Launch, NdRange, Result, fast};

/// How a kernel runs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// The work-items that run at once in SIMD lanes, or `None` on the reference executor.
    pub width: Option<u32>,
    /// What the compiler did or could not do, a sentence each.
    pub facts: Vec<String>,
}

/// The code that an explanation ends with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Listings {
    /// LLVM IR, before vectorising.
    pub ir: bool,
    /// Only the fast path gives it.
    pub assembly: bool,
}

impl Kernel {
    /// Compiles the kernel to machine code, for `range` or a typical one, and says how it runs.
    pub fn explain(&self, range: Option<&NdRange>) -> Result<Report> {
        Ok(self.outcome(&self.trial_launch(range)?).0)
    }

    /// The same for a typical range, as text that starts with the kernel's name.
    pub fn explanation(&self, listings: Listings) -> Result<String> {
        let (report, variant) = self.outcome(&self.trial_launch(None)?);
        isolated(|| self.describe("", &report, variant.as_ref(), listings))
    }

    /// The scalar IR that both executors start from, as text.
    pub fn scalar_ir(&self) -> Result<String> {
        isolated(|| Ok(self.scalar_module()?.to_string()))
    }

    /// Explains code that has just been loaded, if the settings ask for that. Runs inside `isolated`.
    pub(crate) fn announce(&self, report: &Report, variant: &Variant) -> Result<()> {
        if let Some(listings) = self.settings().explain {
            let text = self.describe(&format!(" ({variant})"), report, Some(variant), listings)?;
            crate::print(format_args!("{}", text.trim_end()));
        }
        Ok(())
    }

    fn trial_launch(&self, range: Option<&NdRange>) -> Result<Launch> {
        let info = self.info();
        let typical = match info.required_local_size {
            Some(local) => NdRange::new(&local.map(|side| side.saturating_mul(64)), None),
            None => NdRange::new(&[1 << 20], None),
        };
        self.prepare(range.unwrap_or(&typical), &vec![0; info.args_bytes], 0, 1)
    }

    fn outcome(&self, launch: &Launch) -> (Report, Option<Variant>) {
        match self.state().fast.entry_for(launch) {
            Some(entry) => (entry.code.report.clone(), Some(entry.key.variant(self))),
            None => {
                let facts = vec!["The settings, or the number of its checks, ask for that.".into()];
                (Report { width: None, facts }, None)
            }
        }
    }

    fn describe(
        &self,
        purpose: &str,
        report: &Report,
        variant: Option<&Variant>,
        listings: Listings,
    ) -> Result<String> {
        let mut text = format!("{}{purpose}: {report}", readable_name(&self.info().name));
        if listings.ir {
            let _ = writeln!(text, "\n{}", self.scalar_ir()?);
        }
        if let Some(variant) = variant.filter(|_| listings.assembly && report.width.is_some()) {
            let _ = writeln!(text, "\n{}", fast::assembly(self, variant)?);
        }
        Ok(text)
    }
}

/// A SYCL kernel is named after its type's `typeinfo name`.
pub fn readable_name(name: &str) -> String {
    let demangled = cpp_demangle::Symbol::new(name)
        .ok()
        .filter(|_| name.starts_with("_Z"));
    let demangled = demangled.and_then(|symbol| symbol.demangle().ok());
    demangled
        .as_deref()
        .unwrap_or(name)
        .trim_start_matches("typeinfo name for ")
        .to_owned()
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.width {
            None => writeln!(
                formatter,
                "runs on the reference executor, one work-item at a time"
            )?,
            Some(1) => writeln!(formatter, "runs as scalar code")?,
            Some(width) => writeln!(formatter, "runs vectorised, {width} work-items at a time")?,
        }
        self.facts
            .iter()
            .try_for_each(|fact| writeln!(formatter, "  {fact}"))
    }
}
