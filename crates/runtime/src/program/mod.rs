//! Programs that threads share. Each device has its own binary, log and variables, but devices
//! with the same input share the work of a step.

mod builds;
mod device_kernel;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

pub(crate) use builds::DeviceKey;
use builds::{Build, Builds};
pub use device_kernel::DeviceKernel;
use ursa_exec::Settings;

use crate::allocator::{self, Address};
use crate::os::{Mutex, without_fork};
use crate::profile;
use crate::{CompilerError, Context, Device, Error, Header, ProgramState, Rect, Result, Span};

pub struct Program {
    context: Arc<Context>,
    /// Those that it was made for.
    devices: Vec<Arc<Device>>,
    builds: Mutex<Builds>,
    /// The live kernels that were made from it.
    pub(crate) kernel_count: AtomicUsize,
}

fn settings(context: &Context) -> Arc<Settings> {
    context.devices()[0].settings.clone()
}

type Outcome = (ProgramState, ursa_exec::Result<()>);

/// Gives what `work` makes of each input. It runs once for inputs that are the `same`.
fn share<T>(
    inputs: &[T],
    same: impl Fn(&T, &T) -> bool,
    work: impl Fn(&T) -> Outcome,
) -> Vec<Outcome> {
    let mut done: Vec<Outcome> = Vec::new();
    for input in inputs {
        let earlier = inputs.iter().zip(&done).find(|(it, _)| same(it, input));
        let copy = earlier.and_then(|(_, (state, result))| {
            Some((state.for_another_device().ok()?, result.clone()))
        });
        done.push(copy.unwrap_or_else(|| work(input)));
    }
    done
}

impl Program {
    pub fn from_il(context: &Arc<Context>, spirv: &[u8]) -> Result<Arc<Self>> {
        let state = allocator::making_room(|| ProgramState::from_spirv(spirv, settings(context)))?;
        Ok(Self::for_all(context, &state))
    }

    /// From OpenCL C.
    pub fn from_source(context: &Arc<Context>, source: &[u8]) -> Result<Arc<Self>> {
        let state =
            allocator::making_room(|| ProgramState::from_opencl_c(source, settings(context)))?;
        Ok(Self::for_all(context, &state))
    }

    /// Only checks a binary.
    pub fn read_binary(context: &Context, binary: &[u8]) -> Result<ProgramState> {
        Ok(allocator::making_room(|| {
            ProgramState::from_binary(binary, settings(context))
        })?)
    }

    /// For at least one device, each with its binary.
    pub fn from_binaries(
        context: &Arc<Context>,
        binaries: &[(&Arc<Device>, &[u8])],
    ) -> Result<Arc<Self>> {
        let mut states: Vec<(Arc<Device>, ProgramState)> = Vec::new();
        for &(device, binary) in binaries {
            context.check_device(device)?;
            let earlier = binaries.iter().zip(&states).find(|(it, _)| it.1 == binary);
            let earlier = earlier.map(|(_, (_, state))| Ok(state.clone()));
            let state = earlier.unwrap_or_else(|| Self::read_binary(context, binary))?;
            states.push((device.clone(), state));
        }
        Ok(Self::new(context, states))
    }

    /// Makes a program for `devices` from compiled programs and libraries. It is linked for those
    /// that `wanted` picks, except any for which no input has a binary. Even a failure gives a
    /// program, which holds the log.
    pub fn link(
        context: &Arc<Context>,
        devices: &[Arc<Device>],
        wanted: impl Fn(&Arc<Device>) -> bool,
        inputs: &[&Self],
        options: &str,
    ) -> (Arc<Self>, Result<()>) {
        let has_input = |device: &Device| inputs.iter().any(|it| it.binary_for(device).is_some());
        let has_any = devices.iter().any(|it| wanted(it) && has_input(it));
        let nothing = Arc::new(ProgramState::unlinked(&[], settings(context)));
        let jobs = devices.iter().map(|device| {
            let parts = inputs.iter().map(|input| input.binary_for(device));
            let parts: Vec<_> = parts.map(|it| it.unwrap_or(nothing.clone())).collect();
            (wanted(device) && (has_input(device) || !has_any), parts)
        });
        let outcomes = share(
            &jobs.collect::<Vec<_>>(),
            |a, b| a.0 == b.0 && a.1.iter().zip(&b.1).all(|(a, b)| a.has_same_code(b)),
            |(links, parts)| {
                let parts: Vec<_> = parts.iter().map(Arc::as_ref).collect();
                let link = || ProgramState::link(&parts, options, settings(context));
                match links {
                    true => profile::time_build("link", link),
                    false => (ProgramState::unlinked(&parts, settings(context)), Ok(())),
                }
            },
        );
        let (states, results): (Vec<_>, Vec<_>) = outcomes.into_iter().unzip();
        let program = Self::new(context, devices.iter().cloned().zip(states));
        (program, results.into_iter().try_for_each(|it| Ok(it?)))
    }

    fn for_all(context: &Arc<Context>, state: &ProgramState) -> Arc<Self> {
        let devices = context.devices().iter();
        Self::new(context, devices.map(|it| (it.clone(), state.clone())))
    }

    /// If a device comes twice, the first counts.
    fn new(
        context: &Arc<Context>,
        states: impl IntoIterator<Item = (Arc<Device>, ProgramState)>,
    ) -> Arc<Self> {
        let (mut devices, mut builds) = (Vec::new(), Vec::<Build>::new());
        for (device, state) in states {
            if !builds.iter().any(|build| build.is_for(&device)) {
                builds.push(Build::new(&device, state));
                devices.push(device);
            }
        }
        Arc::new(Self {
            context: context.clone(),
            devices,
            builds: Mutex::new(Builds::new(builds)),
            kernel_count: AtomicUsize::new(0),
        })
    }

    pub fn context(&self) -> &Arc<Context> {
        &self.context
    }

    pub fn devices(&self) -> &[Arc<Device>] {
        &self.devices
    }

    pub fn has_kernels(&self) -> bool {
        self.kernel_count.load(Ordering::Relaxed) > 0
    }

    /// For what all devices share, such as the source: the program on the first device that has an
    /// executable, or else on the first.
    pub fn state(&self) -> Arc<ProgramState> {
        let own = &self.builds.lock().own;
        let built = own.iter().find(|build| build.state.executable().is_ok());
        built.unwrap_or(&own[0]).state.clone()
    }

    /// The status, log, options and binary for a device. They are empty if the program is not for it.
    pub fn state_on(&self, device: &Device) -> Arc<ProgramState> {
        let found = self
            .builds
            .lock()
            .above(device)
            .next()
            .map(|it| it.state.clone());
        found.unwrap_or_else(|| ProgramState::unlinked(&[], settings(&self.context)).into())
    }

    /// What a link for `device` would take from this program.
    pub fn binary_for(&self, device: &Device) -> Option<Arc<ProgramState>> {
        self.builds.lock().binary(device)
    }

    /// Takes effect at the next build or compile, on each device whose code has the constant.
    pub fn set_spec_constant(&self, id: u32, value: &[u8]) -> Result<()> {
        let own = &mut self.builds.lock().own;
        let set = |build: &mut Build| Arc::make_mut(&mut build.state).set_spec_constant(id, value);
        let result = without_fork(|| own.iter_mut().map(set).reduce(|a, b| a.or(b)));
        Ok(result.unwrap_or(Ok(()))?)
    }

    /// A copy of a built program, built again with other values of specialisation constants.
    pub(crate) fn specialise(&self, constants: &[(u32, &[u8])]) -> Result<Arc<Self>> {
        let mut binaries = Vec::new();
        for build in &self.builds.lock().own {
            let Ok(executable) = build.state.executable() else {
                continue;
            };
            if executable.global_bytes() > 0 {
                let cause = "a kernel cannot be specialised apart from its program's variables";
                return Err(Error::InvalidOperation(cause));
            }
            binaries.extend(build.device().map(|it| (it, build.state.binary())));
        }
        let binaries: Vec<_> = binaries.iter().map(|it| (&it.0, &it.1[..])).collect();
        if binaries.is_empty() {
            return Err(CompilerError::NotExecutable.into());
        }
        let copy = Self::from_binaries(&self.context, &binaries)?;
        for &(id, value) in constants {
            copy.set_spec_constant(id, value)?;
        }
        copy.build("").map(|()| copy)
    }

    /// For all its devices.
    pub fn build(&self, options: &str) -> Result<()> {
        self.build_for(&self.devices, options)
    }

    pub fn build_for(&self, devices: &[Arc<Device>], options: &str) -> Result<()> {
        self.remake("build", devices, |state| state.build(options))
    }

    pub fn compile_for(
        &self,
        devices: &[Arc<Device>],
        options: &str,
        headers: &[Header],
    ) -> Result<()> {
        self.remake("compile", devices, |state| state.compile(options, headers))
    }

    /// While there are kernels, only devices that cannot run them may be built for.
    fn remake(
        &self,
        step: &'static str,
        devices: &[Arc<Device>],
        action: impl Fn(&mut ProgramState) -> ursa_exec::Result<()>,
    ) -> Result<()> {
        let mut builds = self.builds.lock();
        let state_before = |device: &Arc<Device>| {
            let runs = |build: &Build| build.state.executable().is_ok();
            if self.has_kernels() && builds.nearest(device).is_some_and(runs) {
                return Err(Error::ProgramHasKernels);
            }
            let build = builds.above(device).next();
            Ok(build.ok_or(Error::DeviceNotInProgram)?.state.clone())
        };
        let states = devices
            .iter()
            .map(state_before)
            .collect::<Result<Vec<_>>>()?;
        let work = |state: &Arc<ProgramState>| {
            let mut state = ProgramState::clone(state);
            let result =
                profile::time_build(step, || allocator::making_room(|| action(&mut state)));
            (state, result)
        };
        without_fork(|| {
            let (outcomes, mut all) = (share(&states, |a, b| a.has_same_code(b), work), Ok(()));
            for (device, (state, result)) in devices.iter().zip(outcomes) {
                builds.replace(device, state);
                all = all.and(result);
            }
            Ok(all?)
        })
    }

    /// Those that any device has.
    pub fn kernel_names(&self) -> Result<Vec<String>> {
        self.state().executable()?;
        let (own, mut seen) = (&self.builds.lock().own, std::collections::HashSet::new());
        let executables = own.iter().filter_map(|build| build.state.executable().ok());
        let names = executables.flat_map(|it| it.kernels()).map(|it| &it.name);
        Ok(names.filter(|&name| seen.insert(name)).cloned().collect())
    }

    fn executable(&self, device: &Arc<Device>) -> Result<Arc<ProgramState>> {
        Ok(self.builds.lock().executable(device)?.state.clone())
    }

    /// A device's copy of a program-scope variable, by its linkage name or its host-access name.
    pub fn global(&self, device: &Arc<Device>, name: &str) -> Result<Global> {
        let state = self.executable(device)?;
        let found = state.executable()?.global(name)?;
        Ok(Global {
            address: Address(found.address as *mut u8),
            size: found.size,
            state,
        })
    }

    /// The address of a kernel or function that uses this device's variables. It is valid until
    /// the program is rebuilt, or it or the device is released.
    pub fn function_pointer(&self, device: &Arc<Device>, name: &str) -> Result<*const u8> {
        let state = self.executable(device)?;
        Ok(state.executable()?.function_pointer(name)? as *const u8)
    }

    pub(crate) fn kernel(&self, device: &Arc<Device>, name: &str) -> Result<Arc<DeviceKernel>> {
        self.builds.lock().executable(device)?.kernel(name)
    }

    /// Finds a kernel's code on some device, and counts the kernel that is about to be made of it.
    /// It has one set of arguments, so every executable must take the same.
    pub(crate) fn attach_kernel(&self, name: &str) -> Result<Arc<DeviceKernel>> {
        let mut builds = self.builds.lock();
        let built = (builds.own.iter_mut()).filter(|build| build.state.executable().is_ok());
        let mut all = built.map(|build| build.kernel(name));
        let first = all.next().ok_or(CompilerError::NotExecutable)?;
        let agree = all.all(|other| match (&first, other) {
            (Ok(first), Ok(other)) => first.takes_same_arguments(&other),
            (first, other) => first.is_err() && other.is_err(),
        });
        if !agree {
            return Err(Error::KernelDiffers(name.to_owned()));
        }
        first.inspect(|_| _ = self.kernel_count.fetch_add(1, Ordering::Relaxed))
    }
}

/// The storage of a program-scope variable.
pub struct Global {
    address: Address,
    size: usize,
    state: Arc<ProgramState>,
}

impl Global {
    pub fn address(&self) -> *mut u8 {
        self.address.0
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub fn span(&self, offset: usize, size: usize) -> Result<Span> {
        let owner = self.state.clone();
        Span::within(
            self.address(),
            self.size,
            Some(owner),
            Rect::at(offset),
            [size, 1, 1],
        )
    }
}
