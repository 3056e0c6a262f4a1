//! The host's CPU as a device, or as several that stand in for GPUs, and parts of it as sub-devices.

use std::sync::Arc;

use ursa_exec::Settings;

use crate::os::machine::{self, Domain, MACHINE, Part, TOPOLOGY};
use crate::os::settings::Variables;
use crate::os::{LazyLock, log, without_fork};
use crate::schedule::Pool;
use crate::{CompilerError, Description, DeviceKind, Error, Result, limits, pools};

/// What varies from machine to machine. The rest is in the [`Description`].
#[derive(Clone, Debug)]
pub struct DeviceProperties {
    pub name: String,
    /// The threads that run kernels at once.
    pub compute_units: u32,
    /// 0 if the system does not say.
    pub megahertz: u32,
    /// The width of the vector registers that kernels use.
    pub vector_bits: u32,
    pub memory_bytes: u64,
    pub max_allocation_bytes: u64,
    pub cache_line_bytes: u32,
    pub cache_bytes: u64,
    /// Whether kernels may use any memory of the process. On a GPU or in checked mode they may not.
    pub reaches_host_memory: bool,
    /// Whether its memory is held apart from the host's, as that of a checked GPU is.
    pub is_discrete: bool,
    /// Which of the root devices it is, or is a part of.
    pub number: usize,
    /// Stable for the same part of the same model of CPU.
    pub uuid: [u8; 16],
}

/// How to divide a device.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Partition {
    /// As many parts of this many compute units as fit.
    Equally(u32),
    ByCounts(Vec<u32>),
    /// A part for each NUMA node or cache. `None` asks for the first of [`Device::domains`].
    ByDomain(Option<Domain>),
}

pub struct Device {
    properties: DeviceProperties,
    parent: Option<(Arc<Device>, Partition)>,
    /// The CPUs that its threads may use.
    cpus: Vec<usize>,
    pub(crate) settings: Arc<Settings>,
}

/// The CPU's own name would send programs down their paths for its maker's GPUs.
const GPU_NAME: &str = "Ursa GPU";

static ROOTS: LazyLock<Result<Vec<Arc<Device>>>> = LazyLock::new(|| {
    without_fork(from_environment).inspect_err(|error| log::print(format_args!("{error}")))
});

fn from_environment() -> Result<Vec<Arc<Device>>> {
    let settings = Settings {
        on_compiled: Some(crate::profile::record_background_compilation),
        ..Settings::from_env()?
    };
    let variables = Variables::read();
    let count = variables.gpus().map_err(CompilerError::from)?.max(1);
    let variable = variables.threads;
    let threads = match variable.text().map(|text| text.parse()) {
        None => None,
        Some(Ok(threads @ 1..=limits::THREADS)) => Some(threads),
        Some(_) => {
            let allowed = format!("a number from 1 to {}", limits::THREADS);
            return Err(CompilerError::from(variable.invalid(allowed)).into());
        }
    };
    let settings = Arc::new(settings);
    let root = |number| Device::one_of(count, number, settings.clone(), threads);
    Ok((0..count).map(root).collect())
}

impl Device {
    /// The process's devices, set up from the `URSA_*` variables. There is at least one. A bad
    /// setting is an error, which is also printed, once.
    pub fn roots() -> Result<&'static [Arc<Self>]> {
        ROOTS.as_deref().map_err(Error::clone)
    }

    /// The first of those.
    pub fn root() -> Result<&'static Arc<Self>> {
        Ok(&Self::roots()?[0])
    }

    /// A whole device that ignores the environment. By default it has a thread for each CPU that
    /// the affinity mask and the cgroup's quota allow.
    pub fn with_settings(settings: Settings, threads: Option<usize>) -> Arc<Self> {
        Self::one_of(1, 0, Arc::new(settings), threads)
    }

    /// Each has all the CPUs, and its share of the memory.
    fn one_of(
        count: usize,
        number: usize,
        settings: Arc<Settings>,
        threads: Option<usize>,
    ) -> Arc<Self> {
        let machine = &*MACHINE;
        let (is_gpu, memory_bytes) = (
            settings.device.kind == DeviceKind::Gpu,
            machine.memory_bytes / count as u64,
        );
        if settings.is_checked() {
            crate::check::enable();
        }
        let threads = threads
            .unwrap_or(machine.parallelism)
            .clamp(1, limits::THREADS);
        let properties = DeviceProperties {
            name: if is_gpu { GPU_NAME } else { &machine.name }.into(),
            compute_units: threads as u32,
            megahertz: machine.megahertz,
            vector_bits: settings.target.vector_bits(),
            memory_bytes,
            max_allocation_bytes: memory_bytes.min(machine.memory_bytes / 2),
            cache_line_bytes: machine.cache_line_bytes,
            cache_bytes: machine.last_level_cache_bytes,
            reaches_host_memory: !is_gpu && !settings.is_checked(),
            is_discrete: is_gpu && settings.is_checked(),
            number,
            uuid: uuid(
                machine.name.as_bytes(),
                is_gpu.then_some(number as u32).as_slice(),
            ),
        };
        let cpus = machine.cpus.clone();
        Arc::new(Self {
            properties,
            parent: None,
            cpus,
            settings,
        })
    }

    pub fn description(&self) -> &'static Description {
        self.settings.device
    }

    pub fn properties(&self) -> &DeviceProperties {
        &self.properties
    }

    /// The device that this one was cut from, and how.
    pub fn parent(&self) -> Option<(&Arc<Self>, &Partition)> {
        self.parent
            .as_ref()
            .map(|(parent, partition)| (parent, partition))
    }

    /// Whether this is `whole`, or was cut from it in any number of steps.
    pub fn is_part_of(&self, whole: &Self) -> bool {
        std::ptr::eq(self, whole) || self.parent().is_some_and(|(up, _)| up.is_part_of(whole))
    }

    /// The CPUs that run this device's commands.
    pub fn cpus(&self) -> &[usize] {
        &self.cpus
    }

    /// The memory that could be allocated now.
    pub fn free_memory_bytes(&self) -> u64 {
        let available = machine::available_memory().unwrap_or(u64::MAX);
        available.min(self.properties.memory_bytes)
    }

    /// The kinds of domain by which it can be partitioned, the largest first.
    pub fn domains(&self) -> impl Iterator<Item = Domain> {
        (Domain::ALL.into_iter()).filter(|&domain| self.parts_in(domain).is_some())
    }

    fn parts_in(&self, domain: Domain) -> Option<Vec<Part>> {
        TOPOLOGY.divide(domain, self.properties.compute_units as usize, &self.cpus)
    }

    /// Cuts the device into sub-devices, each of which keeps to its own share of the CPUs.
    pub fn partition(self: &Arc<Self>, mut partition: Partition) -> Result<Vec<Arc<Self>>> {
        if partition == Partition::ByDomain(None) {
            partition = Partition::ByDomain(self.domains().next());
        }
        let mut first_unit = 0;
        let cut = |part: Part| {
            let units = part.threads as u32;
            first_unit += units;
            Arc::new(Self {
                properties: DeviceProperties {
                    compute_units: units,
                    uuid: uuid(&self.properties.uuid, &[first_unit - units, units]),
                    ..self.properties.clone()
                },
                parent: Some((self.clone(), partition.clone())),
                cpus: part.cpus,
                settings: self.settings.clone(),
            })
        };
        Ok(self.parts(&partition)?.into_iter().map(cut).collect())
    }

    fn parts(&self, partition: &Partition) -> Result<Vec<Part>> {
        let units = self.properties.compute_units;
        match *partition {
            Partition::Equally(0) => Err(Error::InvalidValue(
                "a sub-device needs at least one compute unit".into(),
            )),
            Partition::Equally(each) if each > units => Err(Error::PartitionFailed(format!(
                "it has {units} compute units, not {each}"
            ))),
            Partition::Equally(each) => Ok(self.parts_of(&vec![each; (units / each) as usize])),
            Partition::ByCounts(ref counts) => {
                let total: u64 = counts.iter().copied().map(u64::from).sum();
                if total == 0 || total > units.into() || counts.contains(&0) {
                    return Err(Error::InvalidPartitionCount(format!(
                        "{counts:?} must be positive and add up to at most {units} compute units"
                    )));
                }
                Ok(self.parts_of(counts))
            }
            Partition::ByDomain(domain) => domain.and_then(|it| self.parts_in(it)).ok_or_else(|| {
                Error::InvalidValue(format!(
                    "the device's CPUs do not lie in several such affinity domains, with one of \
                     its {units} compute units for each"
                ))
            }),
        }
    }

    /// Parts with these numbers of units. They take the CPUs a NUMA node at a time.
    fn parts_of(&self, sizes: &[u32]) -> Vec<Part> {
        let all = TOPOLOGY.group(Domain::Numa, &self.cpus).concat();
        // Under a quota there are more CPUs than units, and with URSA_THREADS there may be fewer.
        let cpu_of = |unit: usize| unit * all.len() / self.properties.compute_units as usize;
        let mut end = 0;
        let part = |&size: &u32| {
            let (first, threads) = (cpu_of(end), size as usize);
            end += threads;
            let mut cpus = all[first..cpu_of(end).max(first + 1)].to_vec();
            cpus.sort_unstable();
            Part { threads, cpus }
        };
        sizes.iter().map(part).collect()
    }

    pub(crate) fn check_allocation_size(&self, size: usize) -> Result<()> {
        let limit = self.properties.max_allocation_bytes;
        let fits = (1..=limit).contains(&(size as u64));
        fits.then_some(())
            .ok_or(Error::AllocationSize { size, limit })
    }

    pub(crate) fn pool(&self) -> Arc<Pool> {
        let has_every_cpu = self.cpus == MACHINE.cpus;
        pools::get(
            self.properties.number,
            self.properties.compute_units as usize,
            &self.cpus,
            has_every_cpu,
        )
    }
}

fn uuid(whole: &[u8], part: &[u32]) -> [u8; 16] {
    let mut hasher = blake3::Hasher::new();
    hasher.update(whole);
    for number in part {
        hasher.update(&number.to_le_bytes());
    }
    let mut uuid = [0; 16];
    hasher.finalize_xof().fill(&mut uuid);
    uuid
}
