//! Saying how a kernel runs, for people to read.

use ursa_ir::Result;
use ursa_lanes::Variant;
use ursa_os::isolated;

use super::{Code, Kernel, Launch};
use crate::range::NdRange;
use crate::settings::Listings;
use crate::source::Report;

impl Kernel {
    /// Compiles the kernel to machine code, for `range` or a typical one, and says how it runs.
    pub fn explain(&self, range: Option<&NdRange>) -> Result<Report> {
        Ok(self.outcome(&self.trial_launch(range)?).0)
    }

    /// The same for a typical range, as text that starts with the kernel's name.
    pub fn explanation(&self, listings: Listings) -> Result<String> {
        let (report, variant) = self.outcome(&self.trial_launch(None)?);
        isolated(|| {
            self.0
                .source
                .describe("", &report, variant.as_ref(), listings)
        })
    }

    /// The scalar IR that both executors start from, as text.
    pub fn scalar_ir(&self) -> Result<String> {
        isolated(|| Ok(self.0.source.scalar_ir(&mut None)?.to_string()))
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
        let dispatch = match &launch.code {
            Code::Fast(dispatch) => Some(dispatch),
            _ => None,
        };
        match self.0.fast.entry_for(dispatch) {
            Some(entry) => (
                entry.code.report.clone(),
                Some(entry.key.variant(&self.0.source)),
            ),
            None => {
                let facts = vec!["The settings, or the number of its checks, ask for that.".into()];
                (Report { width: None, facts }, None)
            }
        }
    }
}
