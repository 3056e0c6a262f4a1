//! A kernel, its arguments and a range, ready to run.

use std::ops::Range;
use std::sync::{Arc, RwLock};

use ursa_exec::GridBarrier;
use ursa_exec::check::Turn;

use super::arguments::{ArgumentBlock, Arguments, Owners};
use super::checker::{Checked, Checker};
use crate::allocator::{self, with_scratch};
use crate::cost::Signature;
use crate::os::float_mode::KernelFloatMode;
use crate::os::thread::{self, Thread};
use crate::os::{CpuSet, MutexGuard};
use crate::program::DeviceKernel;
use crate::schedule::Workload;
use crate::task::Task;
use crate::{Device, Error, NdRange, Result, profile};

pub struct Launch<A, C> {
    arguments: A,
    device_kernel: C,
    compiled: ursa_exec::Launch,
    signature: Signature,
    checked: Option<Box<Checked>>,
    /// After `arguments`, so that a destructor callback finds the kernel unlocked.
    owners: Owners,
}

/// A launch that holds its kernel's lock, so that running it at once needs no copy.
pub type Borrowed<'a> = Launch<MutexGuard<'a, Arguments>, &'a Arc<DeviceKernel>>;

/// A launch that owns all it needs.
pub type Snapshot = Launch<ArgumentBlock, Arc<DeviceKernel>>;

/// What a launch is prepared for, besides its kernel and arguments.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub range: &'a NdRange,
    pub device: &'a Arc<Device>,
    pub cooperative: bool,
}

impl<'a> Request<'a> {
    pub fn new(range: &'a NdRange, device: &'a Arc<Device>) -> Self {
        Self {
            range,
            device,
            cooperative: false,
        }
    }

    pub(super) fn compile(
        self,
        device_kernel: &DeviceKernel,
        arguments: &mut Arguments,
    ) -> Result<ursa_exec::Launch> {
        let DeviceKernel { compiled, .. } = device_kernel;
        let local_bytes = arguments.place_local(compiled.info());
        let (block, threads) = (
            arguments.block.bytes(),
            self.device.properties().compute_units as usize,
        );
        let asked = (*self.range, local_bytes, threads, self.cooperative);
        if let Some((before, launch)) = &arguments.last_launch.0
            && launch.is_reusable
            && *before == asked
        {
            return Ok(*launch);
        }
        let prepare = || match self.cooperative {
            true => compiled.prepare_cooperative(self.range, block, local_bytes, threads),
            false => compiled.prepare(self.range, block, local_bytes, threads),
        };
        // Spelt out, so that a launch is not copied on its way.
        let launch = match profile::time_compilation(&compiled.info().name, prepare) {
            Ok(launch) => launch,
            Err(failure) => allocator::retry_with_room(failure, prepare)?,
        };
        arguments.last_launch.0 = Some((asked, launch));
        Ok(launch)
    }
}

impl<'a> Borrowed<'a> {
    pub(super) fn new(
        device_kernel: &'a Arc<DeviceKernel>,
        mut arguments: MutexGuard<'a, Arguments>,
        request: Request,
    ) -> Result<Self> {
        let info = device_kernel.compiled.info();
        let owners = arguments.owners(info)?;
        let compiled = request.compile(device_kernel, &mut arguments)?;
        let (needed, limit) = (
            compiled.stack_bytes,
            thread::STACK_BYTES - 4 * thread::STACK_MARGIN,
        );
        if needed > limit {
            return Err(Error::OutOfResources(format!(
                "kernel {} needs {needed} bytes of stack, and the limit is {limit}",
                info.name
            )));
        }
        let signature = Signature::new(request.range, arguments.block.bytes(), compiled.has_loops);
        Ok(Self {
            arguments,
            device_kernel,
            compiled,
            signature,
            checked: Checked::if_enabled(request.device),
            owners,
        })
    }

    pub fn snapshot(self) -> Snapshot {
        let Self {
            arguments,
            device_kernel,
            compiled,
            signature,
            mut checked,
            owners,
        } = self;
        checked.iter_mut().for_each(|it| it.note_stack());
        Launch {
            arguments: arguments.block.clone(),
            device_kernel: device_kernel.clone(),
            compiled,
            signature,
            checked,
            owners,
        }
    }
}

/// The two holders of an argument block.
pub trait HoldsBlock {
    fn block(&self) -> &ArgumentBlock;
}

impl HoldsBlock for ArgumentBlock {
    fn block(&self) -> &ArgumentBlock {
        self
    }
}

impl HoldsBlock for MutexGuard<'_, Arguments> {
    fn block(&self) -> &ArgumentBlock {
        &self.block
    }
}

impl<A: HoldsBlock, C: AsRef<DeviceKernel>> Task for Launch<A, C> {
    fn name(&self) -> &str {
        &self.device_kernel.as_ref().compiled.info().name
    }

    fn workload(&self) -> Workload {
        let estimate = self.device_kernel.as_ref().cost.estimate(self.signature);
        // SAFETY: the launch keeps its kernel alive.
        let grain = unsafe { self.compiled.grain(self.arguments.block().bytes()) };
        Workload {
            units: 0..self.compiled.units,
            grain_bits: grain.trailing_zeros(),
            nanos: estimate.map(|estimate| estimate.nanos),
            is_predictable: estimate.is_some_and(|estimate| estimate.is_reliable),
            stack_bytes: self.compiled.stack_bytes,
            may_wait: self.compiled.may_wait,
            is_ordered: self.compiled.is_ordered,
        }
    }

    fn may_surprise(&self) -> bool {
        self.compiled.has_loops
    }

    fn run(&self, units: Range<u64>) -> Result<()> {
        let (block, kernel) = (
            self.arguments.block(),
            &self.device_kernel.as_ref().compiled,
        );
        // SAFETY: the launch keeps its kernel alive.
        let batch = unsafe { self.compiled.batch(block.bytes(), units) }?;
        with_scratch(batch.scratch_bytes, |scratch| {
            let _mode = KernelFloatMode::enter();
            // SAFETY: the block is aligned, and its memory objects are
            // alive; the scratch memory is this thread's; the scheduler checked the stack; and
            // whoever made the launch vouched for the memory that it reaches.
            unsafe {
                let Some(launch) = &self.checked else {
                    return Ok(batch.run(scratch)?);
                };
                let _access = crate::check::pages::Access::new();
                let host = Checker {
                    kernel: self.name(),
                    local_arguments: &block.local,
                    launch,
                    held: Default::default(),
                };
                Ok(batch.run_checked(kernel, scratch, &host)?)
            }
        })
    }

    fn set_turn(&self, turn: Option<Turn>) {
        self.checked
            .iter()
            .for_each(|checked| checked.set_turn(turn));
    }

    fn measured(&self, nanos: u64) {
        self.device_kernel
            .as_ref()
            .cost
            .record(self.signature, nanos);
    }
}

/// A launch whose groups may wait for one another. Each gets a thread of its own, outside the
/// pool, so that two such launches cannot each hold half of the pool for ever.
pub struct Cooperative {
    launch: Arc<Snapshot>,
    cpus: Arc<CpuSet>,
}

impl Cooperative {
    pub fn new(launch: Snapshot, device: &Device) -> Result<Self> {
        let (groups, limit) = (
            launch.compiled.geometry.group_count(),
            device.properties().compute_units,
        );
        if groups > limit.into() {
            return Err(Error::OutOfResources(format!(
                "a cooperative launch may have {limit} work-groups, not {groups}"
            )));
        }
        Ok(Self {
            launch: Arc::new(launch),
            cpus: Arc::new(CpuSet::for_threads(device.cpus())),
        })
    }
}

impl Task for Cooperative {
    fn name(&self) -> &str {
        self.launch.name()
    }

    fn workload(&self) -> Workload {
        Workload {
            units: 0..1,
            may_wait: true,
            ..Workload::default()
        }
    }

    fn run(&self, _: Range<u64>) -> Result<()> {
        // No group starts unless all can.
        let all_started = Arc::new(RwLock::new(false));
        let mut gate = all_started.write().map_err(|_| Error::Panicked)?;
        let barrier = Arc::new(GridBarrier::new(self.launch.compiled.units));
        let start = |unit: u64| {
            let barrier = barrier.clone();
            let (launch, all_started) = (self.launch.clone(), all_started.clone());
            let group = move || match all_started.read().is_ok_and(|started| *started) {
                true => barrier.attend(|| launch.run(unit..unit + 1)),
                false => Ok(()),
            };
            Thread::spawn("ursa-group".into(), &self.cpus, group).map_err(|cause| {
                Error::NoThread(format!(
                    "a cooperative launch needs one for each group: {cause}"
                ))
            })
        };
        let threads = self
            .launch
            .workload()
            .units
            .map(start)
            .collect::<Result<Vec<_>>>()?;
        *gate = true;
        drop(gate);
        let results = threads
            .into_iter()
            .map(|thread| thread.join().unwrap_or(Err(Error::Panicked)));
        results.reduce(Result::and).unwrap_or(Ok(()))
    }
}
