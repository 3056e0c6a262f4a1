//! Kernels: choosing an executor for a launch, and the services that both executors share.

mod artifact;
mod explain;
mod launch;
mod traits;

use std::fmt;
use std::sync::OnceLock;

pub(crate) use artifact::Artifact;
pub use explain::{Listings, Report, readable_name};
pub use launch::Launch;
pub(crate) use launch::{Code, Request};
pub(crate) use traits::{Traits, synchronises};

use crate::llvm::Module;
use crate::load::{Image, perf};
use crate::{Error, Executable, Executor, KernelInfo, NdRange, Result, Settings};
use crate::{check, fast, limits, reference};

/// A kernel of an executable, which it keeps alive. All handles to one kernel share its code.
#[derive(Clone)]
pub struct Kernel {
    program: Executable,
    number: usize,
}

/// What has been compiled for a kernel so far.
#[derive(Default)]
pub(crate) struct KernelState {
    traits: OnceLock<Traits>,
    fast: fast::Variants,
    reference: reference::Compiled,
    pub checked: OnceLock<check::Checked>,
}

/// A variant in memory.
pub(crate) struct Loaded {
    /// `None` if the variant has only metadata.
    image: Option<Image>,
    /// See [`Object::frame_bytes`](crate::llvm::Object::frame_bytes).
    pub frame_bytes: u64,
    pub metadata: Vec<u8>,
}

impl Kernel {
    pub(crate) fn new(program: Executable, number: usize) -> Self {
        Self { program, number }
    }

    #[inline]
    pub fn info(&self) -> &KernelInfo {
        &self.program.kernels()[self.number]
    }

    pub fn executable(&self) -> &Executable {
        &self.program
    }

    /// Checks a launch, and picks its local size and its code, compiling that if need be. Once the
    /// code is there, this allocates nothing and takes no lock.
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
        self.plan(Request {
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
        self.plan(Request {
            range: *range,
            args,
            local_bytes,
            threads,
            unit_per_group: true,
        })
    }

    fn plan(&self, mut request: Request) -> Result<Launch> {
        let (info, state) = (self.info(), self.state());
        request.range = request.range.validate(info)?;
        request.local_bytes = request.local_bytes.max(info.local_bytes);
        request.threads = request.threads.max(1);
        if request.local_bytes > limits::LOCAL_BYTES {
            return Err(Error::TooMuchLocalMemory(request.local_bytes));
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
        let may_be_fast = self
            .checked()?
            .is_none_or(check::Checked::may_be_vectorised);
        let fast = match self.settings().executor {
            Executor::Fast if may_be_fast => state.fast.prepare(self, &request)?,
            _ => None,
        };
        let mut launch = fast.map_or_else(|| state.reference.prepare(self, &request), Ok)?;
        let traits = state.traits.get();
        launch.may_wait = traits.is_none_or(|traits| traits.may_wait);
        launch.has_loops = traits.is_none_or(|traits| traits.has_loops);
        Ok(launch)
    }

    /// The memory that holds the code and constants of a launch that this kernel has prepared.
    pub(crate) fn code_span(&self, launch: &Launch) -> std::ops::Range<usize> {
        match (&launch.code, self.state().fast.entry_for(launch)) {
            (Code::Fast(_), Some(entry)) => entry.code.loaded.span(),
            _ => self.state().reference.span(),
        }
    }

    pub(crate) fn settings(&self) -> &Settings {
        self.program.settings()
    }

    pub(crate) fn state(&self) -> &KernelState {
        self.program.state(self.number)
    }

    /// What the executors compile: the kernel, with any checks. Runs inside `isolated`.
    pub(crate) fn scalar_module(&self) -> Result<Module> {
        self.checked()?
            .map_or_else(|| self.translate(), check::Checked::module)
    }

    /// The kernel's call graph, linked with its built-ins and verified, in a context of its own.
    /// Only `@ursa.kernel` is external. Runs inside `isolated`.
    pub(crate) fn translate(&self) -> Result<Module> {
        let module = self
            .program
            .symbols()
            .kernel_module(self.number, &self.settings().target)?;
        self.state().traits.get_or_init(|| Traits::of(&module));
        Ok(module)
    }

    /// Known without LLVM once any variant is loaded. Runs inside `isolated`.
    pub(crate) fn traits(&self) -> Result<Traits> {
        match self.state().traits.get() {
            Some(&traits) => Ok(traits),
            None => self.translate().and_then(|_| self.traits()),
        }
    }

    /// Finds the variant `key` in the disk cache, or else calls `compile` and stores what it gives.
    /// Then loads it, and binds its variables, function addresses, host helpers and library calls.
    ///
    /// The program, its options, the kernel, the settings and Ursa's build are already part of the
    /// key. Runs inside `isolated`.
    pub(crate) fn load_variant(
        &self,
        key: &[u8],
        compile: impl FnOnce() -> Result<Artifact>,
    ) -> Result<Loaded> {
        let (traits, artifact) =
            self.program
                .cached(&self.info().name, &[b"kernel", key], || {
                    let artifact = compile()?;
                    Ok((self.traits()?, artifact))
                })?;
        self.state().traits.get_or_init(|| traits);
        let Artifact { object, metadata } = artifact;
        let image = (!object.bytes.is_empty()).then(|| self.program.load(&object.bytes));
        let image = image.transpose()?;
        if let Some(image) = image.as_ref().filter(|_| self.settings().names_code)
            && let Err(cause) = perf::name_code(image.span(), &readable_name(&self.info().name))
        {
            self.settings()
                .note(format_args!("cannot name the code for perf: {cause}"));
        }
        Ok(Loaded {
            image,
            frame_bytes: object.frame_bytes,
            metadata,
        })
    }
}

impl Loaded {
    /// The memory that holds the variant's code and constants.
    pub fn span(&self) -> std::ops::Range<usize> {
        self.image.as_ref().map_or(0..0, Image::span)
    }

    /// The address of a symbol that the variant exports. It is valid while `self` lives.
    pub fn symbol(&self, name: &str) -> Result<usize> {
        let no_code = || Error::Backend(format!("the variant has no code for `{name}`"));
        self.image.as_ref().ok_or_else(no_code)?.symbol(name)
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Kernel({})", self.info().name)
    }
}
