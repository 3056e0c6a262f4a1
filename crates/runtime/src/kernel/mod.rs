//! Kernels: code, arguments, and launches of the two.

mod arguments;
mod cost;
mod launch;

use std::sync::Arc;
use std::sync::atomic::Ordering;

pub use arguments::Argument;
use arguments::Arguments;
use cost::Cost;
pub use launch::{Borrowed, Cooperative, Request};

use crate::sync::Mutex;
use crate::{Device, KernelInfo, NdRange, Program, Result};

/// What all kernels of one name in one executable share.
pub struct Code {
    compiled: ursa_compiler::Kernel,
    cost: Cost,
}

impl Code {
    pub fn new(compiled: ursa_compiler::Kernel) -> Arc<Self> {
        Arc::new(Self {
            compiled,
            cost: Cost::default(),
        })
    }
}

/// A kernel with its arguments. A clone starts with the same arguments, and has its own.
pub struct Kernel {
    program: Arc<Program>,
    code: Arc<Code>,
    arguments: Mutex<Arguments>,
}

impl Kernel {
    pub fn new(program: &Arc<Program>, name: &str) -> Result<Self> {
        let code = program.attach_kernel(name)?;
        let arguments = Mutex::new(Arguments::new(code.compiled.info()));
        Ok(Self {
            program: program.clone(),
            code,
            arguments,
        })
    }

    /// The same kernel with the same arguments, from a build of its own with these values of
    /// specialisation constants.
    pub fn specialise(&self, constants: &[(u32, &[u8])]) -> Result<Self> {
        let kernel = Self::new(&self.program.specialise(constants)?, &self.info().name)?;
        if kernel.info().args == self.info().args {
            *kernel.arguments.lock() = self.arguments.lock().clone();
        }
        Ok(kernel)
    }

    pub fn program(&self) -> &Arc<Program> {
        &self.program
    }

    #[inline]
    pub fn info(&self) -> &KernelInfo {
        self.code.compiled.info()
    }

    #[inline]
    pub fn set_argument(&self, index: usize, argument: Argument) -> Result<()> {
        self.arguments.lock().set(self.info(), index, argument)
    }

    /// The local memory of its variables, and of the local arguments set so far.
    pub fn local_bytes(&self) -> u64 {
        self.arguments.lock().place_local(self.info())
    }

    /// The local size that a launch of `range` would get. Arguments need not be set.
    pub fn suggested_local_size(&self, device: &Device, range: &NdRange) -> Result<[u64; 3]> {
        let mut arguments = self.arguments.lock();
        Ok(Request::new(range, device)
            .compile(&self.code, &mut arguments)?
            .geometry
            .local)
    }

    /// The most work-groups that a cooperative launch may have.
    pub fn max_cooperative_groups(&self, device: &Device) -> u32 {
        device.properties().compute_units
    }

    /// Sets `updates`, and readies a launch. The arguments stay locked until it is dropped.
    pub(crate) fn launch<'a>(
        &self,
        updates: impl IntoIterator<Item = (usize, Argument<'a>)>,
        request: Request,
    ) -> Result<Borrowed<'_>> {
        let mut arguments = self.arguments.lock();
        for (index, argument) in updates {
            arguments.set(self.info(), index, argument)?;
        }
        Borrowed::new(&self.code, arguments, request)
    }
}

impl Clone for Kernel {
    fn clone(&self) -> Self {
        self.program.kernel_count.fetch_add(1, Ordering::Relaxed);
        let arguments = Mutex::new(self.arguments.lock().clone());
        Self {
            program: self.program.clone(),
            code: self.code.clone(),
            arguments,
        }
    }
}

impl Drop for Kernel {
    fn drop(&mut self) {
        self.program.kernel_count.fetch_sub(1, Ordering::Relaxed);
    }
}
