//! What this process may use of the machine.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use super::thread::CpuSet;

pub struct Machine {
    pub name: String,
    pub megahertz: u32,
    /// The CPUs in the affinity mask. Never empty.
    pub cpus: Vec<usize>,
    /// How many threads can run at once, given the mask and the cgroup's quota.
    pub parallelism: usize,
    /// Physical memory, or the limit of the cgroup or of the address space if that is lower.
    pub memory_bytes: u64,
    pub cache_line_bytes: u32,
    pub last_level_cache_bytes: u64,
}

impl Machine {
    pub fn probe() -> Self {
        let mut cpus = CpuSet::of_process().cpus();
        if cpus.is_empty() {
            cpus.push(0);
        }
        let membership = std::fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
        let groups = ControlGroups {
            root: Path::new("/sys/fs/cgroup"),
            membership: &membership,
        };
        let physical = sysconf(libc::_SC_PHYS_PAGES).unwrap_or(0) * super::page_size() as u64;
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

/// Memory that the system could hand out now.
pub fn available_memory() -> Option<u64> {
    let text = std::fs::read_to_string("/proc/meminfo").ok()?;
    let line = text
        .lines()
        .find_map(|line| line.strip_prefix("MemAvailable:"))?;
    Some(line.split_whitespace().next()?.parse::<u64>().ok()? * 1024)
}

/// What `ulimit -v` sets, as batch systems do. No limit reads as the largest number.
fn address_space_limit() -> Option<u64> {
    let mut limit = libc::rlimit {
        rlim_cur: 0,
        rlim_max: 0,
    };
    // SAFETY: the call only writes `limit`.
    (unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) } == 0).then_some(limit.rlim_cur)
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

/// The limits of a process's control groups, version 1 or 2.
struct ControlGroups<'a> {
    root: &'a Path,
    /// The text of `/proc/self/cgroup`.
    membership: &'a str,
}

impl ControlGroups<'_> {
    /// The tightest quota, in CPUs, rounded up.
    fn cpu_quota(&self) -> Option<usize> {
        let quota_of = |folder: PathBuf| {
            let limit = |file, field| number(&folder.join(file), field);
            let (quota, period) = (limit("cpu.max", 0).map(|quota| (quota, limit("cpu.max", 1))))
                .or_else(|| {
                Some((limit("cpu.cfs_quota_us", 0)?, limit("cpu.cfs_period_us", 0)))
            })?;
            Some(quota.div_ceil(period?.max(1)).max(1) as usize)
        };
        self.folders("cpu").into_iter().filter_map(quota_of).min()
    }

    fn memory_limit(&self) -> Option<u64> {
        let limit_of = |folder: PathBuf| {
            number(&folder.join("memory.max"), 0)
                .or_else(|| number(&folder.join("memory.limit_in_bytes"), 0))
        };
        self.folders("memory")
            .into_iter()
            .filter_map(limit_of)
            .min()
    }

    /// The process's groups and their ancestors, whose limits bind it too.
    fn folders(&self, controller: &str) -> Vec<PathBuf> {
        let mut folders = Vec::new();
        for line in self.membership.lines() {
            let [_, controllers, path] = line.splitn(3, ':').collect::<Vec<_>>()[..] else {
                continue;
            };
            let mount = match controllers {
                "" => self.root.to_owned(),
                _ if controllers.split(',').any(|name| name == controller) => {
                    self.root.join(controller)
                }
                _ => continue,
            };
            let group = Path::new(path.trim_start_matches('/'));
            folders.extend(group.ancestors().map(|ancestor| mount.join(ancestor)));
        }
        folders
    }
}

/// A field of a file. "max" and -1, which mean no limit, give `None`.
fn number(file: &Path, field: usize) -> Option<u64> {
    std::fs::read_to_string(file)
        .ok()?
        .split_whitespace()
        .nth(field)?
        .parse()
        .ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limits(membership: &str, files: &[(&str, &str)]) -> (Option<usize>, Option<u64>) {
        let root = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = root.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        let groups = ControlGroups {
            root: root.path(),
            membership,
        };
        (groups.cpu_quota(), groups.memory_limit())
    }

    #[test]
    fn the_tightest_version_2_limit_binds() {
        let files = [
            ("job/cpu.max", "150000 100000\n"),
            ("job/step/cpu.max", "max 100000\n"),
            ("job/memory.max", "max\n"),
            ("job/step/memory.max", "4096\n"),
            ("other/cpu.max", "1000 100000\n"),
        ];
        assert_eq!(limits("0::/job/step\n", &files), (Some(2), Some(4096)));
    }

    #[test]
    fn a_version_1_container_sees_its_group_at_the_root() {
        let files = [
            ("cpu/cpu.cfs_quota_us", "300000\n"),
            ("cpu/cpu.cfs_period_us", "100000\n"),
        ];
        assert_eq!(
            limits("2:cpuset:/\n1:cpu,cpuacct:/pod/1\n", &files),
            (Some(3), None)
        );
    }

    #[test]
    fn no_quota_is_no_limit() {
        let files = [
            ("cpu/cpu.cfs_quota_us", "-1\n"),
            ("cpu/cpu.cfs_period_us", "100000\n"),
        ];
        assert_eq!(limits("1:cpu:/\nnonsense\n", &files), (None, None));
    }
}
