//! Kernels: code, arguments, and launches of the two.

mod arguments;
mod cost;
mod launch;

use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

pub use arguments::Argument;
use arguments::Arguments;
use cost::Cost;
pub use launch::{Borrowed, Cooperative, Request};

use crate::program::DeviceKey;
use crate::sync::Mutex;
use crate::{Device, Error, KernelInfo, NdRange, OnceLock, Parameter, Program, Result};

/// How many sub-devices a kernel remembers, besides its program's devices.
const SUB_DEVICES: usize = 8;

/// What all kernels of one name share on one device.
pub struct Code {
    id: u64,
    compiled: ursa_exec::Kernel,
    cost: Cost,
}

impl Code {
    pub fn new(compiled: ursa_exec::Kernel) -> Arc<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Arc::new(Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            compiled,
            cost: Cost::default(),
        })
    }

    #[inline]
    pub fn info(&self) -> &KernelInfo {
        self.compiled.info()
    }

    pub fn takes_same_arguments(&self, other: &Self) -> bool {
        let layout = |it: &Parameter| (it.kind, it.offset, it.size);
        (self.info().args.iter().map(layout)).eq(other.info().args.iter().map(layout))
    }
}

type OnDevice = (DeviceKey, Arc<Code>);

/// A kernel with its arguments. A clone starts with the same arguments, and has its own.
pub struct Kernel {
    program: Arc<Program>,
    /// On the first device that has it.
    code: Arc<Code>,
    /// Filled as devices use it, so that their launches need not ask the program.
    known: Box<[OnceLock<OnDevice>]>,
    arguments: Mutex<Arguments>,
}

impl Kernel {
    pub fn new(program: &Arc<Program>, name: &str) -> Result<Self> {
        let code = program.attach_kernel(name)?;
        let arguments = Arguments::new(code.info());
        Ok(Self::of(program, code, arguments))
    }

    fn of(program: &Arc<Program>, code: Arc<Code>, arguments: Arguments) -> Self {
        let room = 0..program.devices().len() + SUB_DEVICES;
        Self {
            program: program.clone(),
            code,
            known: room.map(|_| OnceLock::new()).collect(),
            arguments: Mutex::new(arguments),
        }
    }

    /// What `device` runs.
    #[inline]
    pub(crate) fn code(&self, device: &Arc<Device>) -> Result<Cow<'_, Arc<Code>>> {
        let mut known = self.known.iter().map_while(OnceLock::get);
        match known.find(|(key, _)| key.is(device)) {
            Some((_, code)) => Ok(Cow::Borrowed(code)),
            None => self.find_code(device).map(Cow::Owned),
        }
    }

    #[cold]
    fn find_code(&self, device: &Arc<Device>) -> Result<Arc<Code>> {
        let code = self.program.code(device, &self.info().name)?;
        // The device may have been built for since the kernel was made.
        if !code.takes_same_arguments(&self.code) {
            return Err(Error::KernelDiffers(self.info().name.clone()));
        }
        let entry = || (DeviceKey::of(device), code.clone());
        let _ = (self.known.iter()).any(|place| place.get_or_init(entry).0.is(device));
        Ok(code)
    }

    /// What describes the kernel on `device`. Without one that can run it, that is the first that can.
    pub fn on(&self, device: Option<&Arc<Device>>) -> Cow<'_, Arc<Code>> {
        let code = device.and_then(|device| self.code(device).ok());
        code.unwrap_or(Cow::Borrowed(&self.code))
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
        self.code.info()
    }

    #[inline]
    pub fn set_argument(&self, index: usize, argument: Argument) -> Result<()> {
        self.arguments.lock().set(self.info(), index, argument)
    }

    /// The local memory of its variables, and of the local arguments set so far.
    pub fn local_bytes(&self, device: Option<&Arc<Device>>) -> u64 {
        let code = self.on(device);
        self.arguments.lock().place_local(code.info())
    }

    /// The local size that a launch of `range` would get. Arguments need not be set.
    pub fn suggested_local_size(&self, device: &Arc<Device>, range: &NdRange) -> Result<[u64; 3]> {
        let code = self.code(device)?;
        let mut arguments = self.arguments.lock();
        arguments.turn_to(&code);
        Ok(Request::new(range, device)
            .compile(&code, &mut arguments)?
            .geometry
            .local)
    }

    /// The most work-groups that a cooperative launch may have.
    pub fn max_cooperative_groups(&self, device: &Device) -> u32 {
        device.properties().compute_units
    }

    /// Sets `updates`, and readies a launch of the device's [`code`](Self::code). The arguments
    /// stay locked until it is dropped.
    pub(crate) fn launch<'a, 'k>(
        &'k self,
        code: &'k Arc<Code>,
        updates: impl IntoIterator<Item = (usize, Argument<'a>)>,
        request: Request,
    ) -> Result<Borrowed<'k>> {
        let mut arguments = self.arguments.lock();
        for (index, argument) in updates {
            arguments.set(self.info(), index, argument)?;
        }
        arguments.turn_to(code);
        Borrowed::new(code, arguments, request)
    }
}

impl Clone for Kernel {
    fn clone(&self) -> Self {
        self.program.kernel_count.fetch_add(1, Ordering::Relaxed);
        let arguments = self.arguments.lock().clone();
        Self::of(&self.program, self.code.clone(), arguments)
    }
}

impl Drop for Kernel {
    fn drop(&mut self) {
        self.program.kernel_count.fetch_sub(1, Ordering::Relaxed);
    }
}
