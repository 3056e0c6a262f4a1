//! Kernels with their arguments, and launches of them.

mod arguments;
mod checker;
mod launch;

use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::Ordering;

pub use arguments::Argument;
use arguments::Arguments;
pub use launch::{Borrowed, Cooperative, Request, Snapshot};

use crate::os::{Mutex, OnceLock};
use crate::program::{DeviceKernel, DeviceKey};
use crate::{Device, Error, KernelInfo, NdRange, Program, Result};

/// How many sub-devices a kernel remembers, besides its program's devices.
const SUB_DEVICES: usize = 8;

type OnDevice = (DeviceKey, Arc<DeviceKernel>);

/// A kernel with its arguments. A clone starts with the same arguments, and has its own.
pub struct Kernel {
    program: Arc<Program>,
    /// On the first device that has it.
    device_kernel: Arc<DeviceKernel>,
    /// Filled as devices use it, so that their launches need not ask the program.
    known: Box<[OnceLock<OnDevice>]>,
    arguments: Mutex<Arguments>,
}

impl Kernel {
    pub fn new(program: &Arc<Program>, name: &str) -> Result<Self> {
        let device_kernel = program.attach_kernel(name)?;
        let arguments = Arguments::new(device_kernel.info());
        Ok(Self::of(program, device_kernel, arguments))
    }

    fn of(program: &Arc<Program>, device_kernel: Arc<DeviceKernel>, arguments: Arguments) -> Self {
        let room = 0..program.devices().len() + SUB_DEVICES;
        Self {
            program: program.clone(),
            device_kernel,
            known: room.map(|_| OnceLock::new()).collect(),
            arguments: Mutex::new(arguments),
        }
    }

    /// What `device` runs.
    #[inline]
    pub(crate) fn for_device(&self, device: &Arc<Device>) -> Result<Cow<'_, Arc<DeviceKernel>>> {
        let mut known = self.known.iter().map_while(OnceLock::get);
        match known.find(|(key, _)| key.is(device)) {
            Some((_, device_kernel)) => Ok(Cow::Borrowed(device_kernel)),
            None => self.find(device).map(Cow::Owned),
        }
    }

    #[cold]
    fn find(&self, device: &Arc<Device>) -> Result<Arc<DeviceKernel>> {
        let device_kernel = self.program.kernel(device, &self.info().name)?;
        // The device may have been built for since the kernel was made.
        if !device_kernel.takes_same_arguments(&self.device_kernel) {
            return Err(Error::KernelDiffers(self.info().name.clone()));
        }
        let entry = || (DeviceKey::of(device), device_kernel.clone());
        let _ = (self.known.iter()).any(|place| place.get_or_init(entry).0.is(device));
        Ok(device_kernel)
    }

    /// What describes the kernel on `device`. If that cannot run it, it is the first that can.
    pub fn on(&self, device: &Arc<Device>) -> Cow<'_, Arc<DeviceKernel>> {
        let device_kernel = self.for_device(device);
        device_kernel.unwrap_or(Cow::Borrowed(&self.device_kernel))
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
        self.device_kernel.info()
    }

    #[inline]
    pub fn set_argument(&self, index: usize, argument: Argument) -> Result<()> {
        self.arguments.lock().set(self.info(), index, argument)
    }

    /// Fails as a launch would if an argument is not set.
    pub fn check_arguments(&self) -> Result<()> {
        let owners = self.arguments.lock().owners(self.info());
        owners.map(drop)
    }

    /// The local memory of its variables, and of the local arguments set so far.
    pub fn local_bytes(&self, device: &Arc<Device>) -> u64 {
        let device_kernel = self.on(device);
        self.arguments.lock().place_local(device_kernel.info())
    }

    /// The local size that a launch of `range` would get. Arguments need not be set.
    pub fn suggested_local_size(&self, device: &Arc<Device>, range: &NdRange) -> Result<[u64; 3]> {
        let device_kernel = self.for_device(device)?;
        let mut arguments = self.arguments.lock();
        arguments.turn_to(&device_kernel);
        Ok(Request::new(range, device)
            .compile(&device_kernel, &mut arguments)?
            .geometry
            .local)
    }

    /// A launch with the present arguments, which owns all it needs.
    pub(crate) fn snapshot(&self, request: Request) -> Result<Snapshot> {
        let device_kernel = self.for_device(request.device)?;
        Ok(self.launch(&device_kernel, [], request)?.snapshot())
    }

    /// Sets `updates`, and readies a launch of the device's [kernel](Self::for_device). The arguments
    /// stay locked until it is dropped.
    pub(crate) fn launch<'a, 'k>(
        &'k self,
        device_kernel: &'k Arc<DeviceKernel>,
        updates: impl IntoIterator<Item = (usize, Argument<'a>)>,
        request: Request,
    ) -> Result<Borrowed<'k>> {
        let mut arguments = self.arguments.lock();
        for (index, argument) in updates {
            arguments.set(self.info(), index, argument)?;
        }
        arguments.turn_to(device_kernel);
        Borrowed::new(device_kernel, arguments, request)
    }
}

impl Clone for Kernel {
    fn clone(&self) -> Self {
        self.program.kernel_count.fetch_add(1, Ordering::Relaxed);
        let arguments = self.arguments.lock().clone();
        Self::of(&self.program, self.device_kernel.clone(), arguments)
    }
}

impl Drop for Kernel {
    fn drop(&mut self) {
        self.program.kernel_count.fetch_sub(1, Ordering::Relaxed);
    }
}
