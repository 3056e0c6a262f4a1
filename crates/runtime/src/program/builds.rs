//! What a program is on each of its devices.
//!
//! A sub-device that has had no build of its own runs that of the nearest device that it was cut
//! from, with its own variables.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use super::DeviceKernel;
use crate::os::without_fork;
use crate::{BinaryType, BuildStatus, CompilerError, Device, ProgramState, Result};

/// Names a device without keeping it alive.
#[derive(Clone)]
pub struct DeviceKey {
    device: Weak<Device>,
    /// Its number, if it is no part of another.
    root: Option<usize>,
}

fn root_number(device: &Device) -> Option<usize> {
    device
        .parent()
        .is_none()
        .then(|| device.properties().number)
}

impl DeviceKey {
    pub fn of(device: &Arc<Device>) -> Self {
        Self {
            device: Arc::downgrade(device),
            root: root_number(device),
        }
    }

    #[inline]
    pub fn is(&self, device: &Device) -> bool {
        std::ptr::eq(self.device.as_ptr(), device)
            || self.root.is_some() && self.root == root_number(device)
    }

    fn is_alive(&self) -> bool {
        self.device.strong_count() > 0
    }
}

pub struct Build {
    device: DeviceKey,
    pub state: Arc<ProgramState>,
    /// Kernels of one name share their code and their measured cost.
    kernels: HashMap<String, Arc<DeviceKernel>>,
}

impl Build {
    pub fn new(device: &Arc<Device>, state: ProgramState) -> Self {
        Self {
            device: DeviceKey::of(device),
            state: Arc::new(state),
            kernels: HashMap::new(),
        }
    }

    pub fn is_for(&self, device: &Device) -> bool {
        self.device.is(device)
    }

    /// Its device, unless that has been released.
    pub fn device(&self) -> Option<Arc<Device>> {
        self.device.device.upgrade()
    }

    fn has_begun(&self) -> bool {
        self.state.status() != BuildStatus::None
    }

    pub fn kernel(&mut self, name: &str) -> Result<Arc<DeviceKernel>> {
        if let Some(device_kernel) = self.kernels.get(name) {
            return Ok(device_kernel.clone());
        }
        let device_kernel = DeviceKernel::new(self.state.executable()?.kernel(name)?);
        without_fork(|| self.kernels.insert(name.to_owned(), device_kernel.clone()));
        Ok(device_kernel)
    }
}

/// Changed only inside [`without_fork`], so that a child finds a whole program.
pub struct Builds {
    /// Of the devices that the program was made or built for. Never empty.
    pub own: Vec<Build>,
    /// Of the sub-devices that have used another device's.
    inherited: Vec<Build>,
}

impl Builds {
    pub fn new(own: Vec<Build>) -> Self {
        let inherited = Vec::new();
        Self { own, inherited }
    }

    /// That of `device`, then those of the devices that it was cut from.
    pub fn above<'a>(&'a self, device: &'a Device) -> impl Iterator<Item = &'a Build> {
        let parent = |device: &&'a Device| device.parent().map(|(parent, _)| &**parent);
        std::iter::successors(Some(device), parent)
            .filter_map(|device| self.own.iter().find(|build| build.is_for(device)))
    }

    /// The one that decides what `device` runs.
    pub fn nearest<'a>(&'a self, device: &'a Device) -> Option<&'a Build> {
        self.above(device).find(|build| build.has_begun())
    }

    /// What a link for `device` takes from this program.
    pub fn binary(&self, device: &Device) -> Option<Arc<ProgramState>> {
        let has_binary = |build: &&Build| build.state.binary_type() != BinaryType::None;
        let build = self
            .above(device)
            .find(|it| it.has_begun() || has_binary(it));
        build.filter(has_binary).map(|build| build.state.clone())
    }

    /// The executable that `device` runs, whose variables are that device's alone.
    pub fn executable(&mut self, device: &Arc<Device>) -> Result<&mut Build> {
        let is_it = |build: &Build| build.is_for(device) && build.state.executable().is_ok();
        if !self.own.iter().chain(&self.inherited).any(is_it) {
            let source = self.nearest(device).ok_or(CompilerError::NotExecutable)?;
            source.state.executable()?;
            let build = Build::new(device, source.state.for_another_device()?);
            without_fork(|| {
                self.inherited.retain(|build| build.device.is_alive());
                self.inherited.push(build);
            });
        }
        let mut all = self.own.iter_mut().chain(&mut self.inherited);
        Ok(all.find(|build| is_it(build)).expect("it was just added"))
    }

    /// Gives `device` a new build, which also ends those that its sub-devices had inherited.
    pub fn replace(&mut self, device: &Arc<Device>, state: ProgramState) {
        let build = Build::new(device, state);
        match self.own.iter_mut().find(|old| old.is_for(device)) {
            Some(old) => *old = build,
            None => self.own.push(build),
        }
        self.own.retain(|build| build.device.is_alive());
        let mut inherited = std::mem::take(&mut self.inherited);
        inherited.retain(|build| {
            let part = build.device().filter(|it| it.parent().is_some());
            part.is_some_and(|part| self.nearest(&part).is_some_and(|it| !it.is_for(device)))
        });
        self.inherited = inherited;
    }
}
