//! Kernels, which choose an executor for each launch.

mod explain;
mod run;

use std::fmt;
use std::sync::{Arc, OnceLock};

use run::Code;
pub use run::{Batch, Launch};
use ursa_ir::{Error, KernelInfo, Result};
use ursa_os::isolated;

use crate::instance::Instance;
use crate::launch::Request;
use crate::range::NdRange;
use crate::settings::Executor;
use crate::source::{Source, Spare};
use crate::{fast, reference};

/// A kernel of an executable, whose variables it keeps alive. Clones share its code.
#[derive(Clone)]
pub struct Kernel(Arc<State>);

struct State {
    source: Arc<Source>,
    /// Made inside `isolated`, for the first launch.
    fast: OnceLock<Box<fast::Variants>>,
    reference: reference::Compiled,
}

impl Kernel {
    pub(crate) fn new(instance: Arc<Instance>, number: usize) -> Self {
        Self(Arc::new(State {
            source: Arc::new(Source::new(instance, number)),
            fast: Default::default(),
            reference: Default::default(),
        }))
    }

    #[inline]
    pub fn info(&self) -> &KernelInfo {
        self.0.source.info()
    }

    /// Checks a launch and picks its local size, and compiles if the kernel has no code that can run
    /// it. For a familiar launch this allocates nothing and takes no lock.
    ///
    /// `args` is the argument block. `local_bytes` is the group's local memory: the kernel's own,
    /// and after it that of the local arguments. `threads` is how many threads may share the work.
    pub fn prepare(
        &self,
        range: &NdRange,
        args: &[u8],
        local_bytes: u64,
        threads: usize,
    ) -> Result<Launch> {
        self.check_and_choose(Request {
            range: *range,
            args,
            local_bytes,
            threads,
            unit_per_group: false,
        })
    }

    /// As [`prepare`](Self::prepare), but each unit is one work-group, so that a caller can run
    /// them all at once.
    pub fn prepare_cooperative(
        &self,
        range: &NdRange,
        args: &[u8],
        local_bytes: u64,
        threads: usize,
    ) -> Result<Launch> {
        self.check_and_choose(Request {
            range: *range,
            args,
            local_bytes,
            threads,
            unit_per_group: true,
        })
    }

    /// Has the batches of `launch` use the strategy of this rank from now on, counted round and
    /// round, with `args` compiled in. It is how tests change code in the middle of a launch.
    ///
    /// # Safety
    /// This kernel prepared the launch.
    pub unsafe fn tune(&self, launch: &Launch, args: &[u8], rank: usize) -> Result<()> {
        if let (Code::Fast(dispatch), Some(fast)) = (&launch.code, self.0.fast.get()) {
            // SAFETY: the kernel is alive.
            let (tuner, first) = unsafe { dispatch.parts() };
            fast.tune(tuner, first, args, rank)?;
        }
        Ok(())
    }

    fn check_and_choose(&self, mut request: Request) -> Result<Launch> {
        let (info, device) = (self.info(), self.0.source.settings().device);
        request.range = request.range.validate(info, device)?;
        if self.0.source.needs_uniform_groups() {
            request.range.check_uniform()?;
        }
        request.local_bytes = request.local_bytes.max(info.local_bytes);
        request.threads = request.threads.max(1);
        let (needed, limit) = (request.local_bytes, device.local_bytes);
        if needed > limit {
            return Err(Error::TooMuchLocalMemory { needed, limit });
        }
        if request.args.len() < info.args_bytes {
            return Err(Error::InvalidOperation(
                "the argument block is too short for the kernel",
            ));
        }
        if request.range.global.contains(&0) {
            let geometry = request.range.cut(request.range.local.unwrap_or([1; 3]));
            return Ok(Launch::new(geometry, Code::Nothing));
        }
        // Checked code finds other things after its arguments.
        request.args = &request.args[..info.args_bytes];
        match self.0.fast.get() {
            Some(_) => self.choose(&request, &mut None),
            None => isolated(|| self.choose(&request, &mut None)),
        }
    }

    fn choose(&self, request: &Request, spare: &mut Spare) -> Result<Launch> {
        let State {
            source,
            fast,
            reference,
        } = &*self.0;
        let outline = source.outline(spare)?;
        let fast = fast.get_or_init(|| Box::new(fast::Variants::new(source.clone())));
        let has_few_checks =
            (outline.checked.as_ref()).is_none_or(|checked| checked.sites.may_be_vectorised);
        let fast = match source.settings().executor {
            Executor::Fast if has_few_checks && !outline.traits.is_debugged => {
                fast.prepare(outline, request, spare)?
            }
            _ => None,
        };
        let mut launch = match fast {
            Some(launch) => launch.map(Code::Fast),
            None => reference
                .prepare(source, outline.traits, request, spare)?
                .map(Code::Reference),
        };
        (launch.may_wait, launch.has_loops) = (outline.traits.may_wait, outline.traits.has_loops);
        launch.is_serial = outline.traits.is_debugged && !launch.may_wait;
        Ok(launch)
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Kernel({})", self.info().name)
    }
}
