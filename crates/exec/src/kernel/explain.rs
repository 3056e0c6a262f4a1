//! Saying how a kernel runs, for people to read.

use ursa_ir::Result;
use ursa_lanes::Variant;
use ursa_os::isolated;

use super::{Code, Kernel, Launch};
use crate::range::NdRange;
use crate::settings::{Listings, Specialise};
use crate::source::Report;

impl Kernel {
    /// Compiles the kernel to tuned code, for `range` or a typical one, and says how it runs.
    pub fn explain(&self, range: Option<&NdRange>) -> Result<Report> {
        Ok(self.outcome(&self.trial_launch(range)?)?.0)
    }

    /// The same for a typical range, as text that starts with the kernel's name.
    pub fn explanation(&self, listings: Listings) -> Result<String> {
        let (report, variant) = self.outcome(&self.trial_launch(None)?)?;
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

    /// Of the tuned code that the launch would come to, with no arguments compiled in.
    fn outcome(&self, launch: &Launch) -> Result<(Report, Option<Variant>)> {
        let (source, fast) = (&self.0.source, self.0.fast.get());
        let (Code::Fast(dispatch), Some(fast)) = (&launch.code, fast) else {
            let facts = vec![match source.outline(&mut None)?.traits.is_debugged {
                true => "It is compiled for a debugger.".into(),
                false => "The settings, or the number of its checks, ask for that.".into(),
            }];
            let refusal = fast.and_then(|fast| fast.refusal()).cloned();
            return Ok((refusal.unwrap_or(Report { width: None, facts }), None));
        };
        // SAFETY: this kernel prepared the launch.
        let (tuner, first) = unsafe { dispatch.parts() };
        let code = match source.settings().specialise {
            Specialise::Never => None,
            _ => fast.tune(tuner, first, &[], source.settings().rank)?,
        };
        let code = code.unwrap_or(first);
        Ok((code.report.clone(), Some(code.key.variant(source))))
    }
}
