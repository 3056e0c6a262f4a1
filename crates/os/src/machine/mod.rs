//! What this process may use of the machine.

mod cgroup;
mod topology;

use std::fs::File;
use std::io::{BufRead, BufReader};

use cgroup::ControlGroups;
pub use topology::{Domain, Part, TOPOLOGY, Topology};

use crate::{CpuSet, LazyLock, page_size};

/// As it was when first asked for.
pub static MACHINE: LazyLock<Machine> = LazyLock::new(Machine::probe);

pub struct Machine {
    pub name: String,
    pub megahertz: u32,
    /// The CPUs in the affinity mask, as it was before OpenMP narrowed it. Never empty.
    pub cpus: Vec<usize>,
    /// How many threads can run at once, given the mask and the cgroup's quota.
    pub parallelism: usize,
    /// Physical memory, or the limit of the cgroup or of the address space if that is lower.
    pub memory_bytes: u64,
    pub cache_line_bytes: u32,
    pub last_level_cache_bytes: u64,
}

impl Machine {
    fn probe() -> Self {
        let mut cpus = CpuSet::at_start();
        if cpus.is_empty() {
            cpus.push(0);
        }
        let groups = ControlGroups::of_process();
        let physical = sysconf(libc::_SC_PHYS_PAGES).unwrap_or(0) * page_size() as u64;
        let first_cpu = first_cpu_description();
        let field = |name: &str| {
            let mut fields = first_cpu.iter().filter_map(|line| line.split_once(':'));
            fields
                .find(|(key, _)| key.trim() == name)
                .map(|(_, value)| value.trim())
        };
        let whole_megahertz =
            field("cpu MHz").and_then(|text| text.split('.').next()?.parse().ok());
        Self {
            name: field("model name")
                .unwrap_or(std::env::consts::ARCH)
                .to_owned(),
            megahertz: whole_megahertz.unwrap_or(0),
            parallelism: groups
                .cpu_quota()
                .map_or(cpus.len(), |quota| quota.min(cpus.len())),
            last_level_cache_bytes: last_level_cache_bytes(cpus[0]).unwrap_or(0),
            cpus,
            memory_bytes: [groups.memory_limit(), address_space_limit()]
                .into_iter()
                .flatten()
                .fold(physical, u64::min),
            cache_line_bytes: sysconf(libc::_SC_LEVEL1_DCACHE_LINESIZE).unwrap_or(64) as u32,
        }
    }
}

/// Memory that the process could get now: the least that the machine, the cgroups and the address
/// space have left.
pub fn available_memory() -> Option<u64> {
    let left = [
        proc_bytes("/proc/meminfo", "MemAvailable:"),
        ControlGroups::of_process().memory_left(),
        address_space_left(),
    ];
    left.into_iter().flatten().min()
}

/// What `ulimit -v` leaves, if it is set.
pub fn address_space_left() -> Option<u64> {
    let limit = address_space_limit()?;
    Some(limit.saturating_sub(proc_bytes("/proc/self/status", "VmSize:")?))
}

fn proc_bytes(file: &str, field: &str) -> Option<u64> {
    let text = std::fs::read_to_string(file).ok()?;
    let line = text.lines().find_map(|line| line.strip_prefix(field))?;
    Some(line.split_whitespace().next()?.parse::<u64>().ok()? * 1024)
}

/// What `ulimit -v` sets, as batch systems do.
fn address_space_limit() -> Option<u64> {
    let mut limit = libc::rlimit {
        rlim_cur: 0,
        rlim_max: 0,
    };
    // SAFETY: the call only writes `limit`.
    let is_known = unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) } == 0;
    (is_known && limit.rlim_cur != libc::RLIM_INFINITY).then_some(limit.rlim_cur)
}

fn sysconf(name: i32) -> Option<u64> {
    // SAFETY: `sysconf` has no precondition.
    u64::try_from(unsafe { libc::sysconf(name) })
        .ok()
        .filter(|&value| value > 0)
}

/// What one CPU can reach. `sysconf` may add up the caches of a whole socket.
fn last_level_cache_bytes(cpu: usize) -> Option<u64> {
    let bytes = |index| {
        let file = format!("/sys/devices/system/cpu/cpu{cpu}/cache/index{index}/size");
        let text = std::fs::read_to_string(file).ok()?;
        Some(text.trim_end().strip_suffix('K')?.parse::<u64>().ok()? * 1024)
    };
    (0..).map_while(bytes).max()
}

/// Reading on to the other CPUs takes milliseconds on a large machine.
fn first_cpu_description() -> Vec<String> {
    let lines = File::open("/proc/cpuinfo").map(|file| BufReader::new(file).lines());
    let lines = lines.into_iter().flatten().map_while(Result::ok);
    lines.take_while(|line| !line.is_empty()).collect()
}
