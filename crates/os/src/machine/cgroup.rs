//! The limits of a process's control groups, version 1 or 2.

use std::fs::read_to_string;
use std::path::{Path, PathBuf};

/// The folders of the process's groups and of their ancestors, whose limits bind it too.
pub struct ControlGroups {
    cpu: Vec<PathBuf>,
    memory: Vec<PathBuf>,
}

impl ControlGroups {
    pub fn of_process() -> Self {
        let [membership, mounts] = ["/proc/self/cgroup", "/proc/self/mountinfo"]
            .map(|file| std::fs::read(file).unwrap_or_default());
        let text = String::from_utf8_lossy;
        Self::new(&text(&membership), &text(&mounts))
    }

    fn new(membership: &str, mounts: &str) -> Self {
        let [cpu, memory] = ["cpu", "memory"].map(|name| folders(name, membership, mounts));
        Self { cpu, memory }
    }

    /// The tightest quota, in CPUs, rounded up.
    pub fn cpu_quota(&self) -> Option<usize> {
        let quota_of = |folder: &PathBuf| {
            let quota = number(folder, [("cpu.max", 0), ("cpu.cfs_quota_us", 0)])?;
            let period = number(folder, [("cpu.max", 1), ("cpu.cfs_period_us", 0)])?;
            Some(quota.div_ceil(period.max(1)).max(1) as usize)
        };
        self.cpu.iter().filter_map(quota_of).min()
    }

    pub fn memory_limit(&self) -> Option<u64> {
        self.memory.iter().filter_map(|it| memory_limit(it)).min()
    }

    /// The least that any group has left. Cached files count as left, since they make way.
    pub fn memory_left(&self) -> Option<u64> {
        let left_in = |folder: &PathBuf| {
            let limit = memory_limit(folder)?;
            let used = number(
                folder,
                [("memory.current", 0), ("memory.usage_in_bytes", 0)],
            )?;
            let stat = read_to_string(folder.join("memory.stat")).unwrap_or_default();
            let field = |name: &str| -> Option<u64> {
                let mut fields = stat.lines().filter_map(|line| line.split_once(' '));
                fields.find(|field| field.0 == name)?.1.parse().ok()
            };
            // In version 1, only the totals include the groups below.
            let cached = ["active_file", "inactive_file"]
                .map(|name| field(&format!("total_{name}")).or(field(name)));
            Some(limit.saturating_sub(used.saturating_sub(cached.iter().flatten().sum())))
        };
        self.memory.iter().filter_map(left_in).min()
    }
}

fn memory_limit(folder: &Path) -> Option<u64> {
    number(folder, [("memory.max", 0), ("memory.limit_in_bytes", 0)])
}

/// A field of either version's file. "max" and -1, which mean no limit, give `None`.
fn number(folder: &Path, places: [(&str, usize); 2]) -> Option<u64> {
    places.into_iter().find_map(|(file, field)| {
        let text = read_to_string(folder.join(file)).ok()?;
        text.split_whitespace().nth(field)?.parse().ok()
    })
}

fn folders(controller: &str, membership: &str, mounts: &str) -> Vec<PathBuf> {
    let names_it = |list: &str| list.split(',').any(|name| name == controller);
    let mut folders = Vec::new();
    for line in membership.lines() {
        let (group, version_1) = match line.splitn(3, ':').collect::<Vec<_>>()[..] {
            [_, "", group] => (Path::new(group), false),
            [_, controllers, group] if names_it(controllers) => (Path::new(group), true),
            _ => continue,
        };
        // A mount may show only a part of the hierarchy, as a container's does.
        let place_in = |mount: &str| {
            let (place, kind) = mount.split_once(" - ")?;
            let is_hierarchy = match kind.split(' ').collect::<Vec<_>>()[..] {
                ["cgroup2", ..] => !version_1,
                ["cgroup", _, options] => version_1 && names_it(options),
                _ => false,
            };
            let mut paths = is_hierarchy.then(|| place.split(' ').skip(3).map(unescape))?;
            let (root, point) = (paths.next()?, paths.next()?);
            Some((group.strip_prefix(root).ok()?, point)).filter(|(_, point)| point.exists())
        };
        let mut places: Vec<_> = mounts.lines().filter_map(place_in).collect();
        if places.is_empty() {
            let usual = Path::new("/sys/fs/cgroup").join(if version_1 { controller } else { "" });
            places.push((group.strip_prefix("/").unwrap_or(group), usual));
        }
        for (group, point) in places {
            folders.extend(group.ancestors().map(|ancestor| point.join(ancestor)));
        }
    }
    folders
}

fn unescape(path: &str) -> PathBuf {
    let codes = [
        (r"\040", " "),
        (r"\011", "\t"),
        (r"\012", "\n"),
        (r"\134", r"\"),
    ];
    let replace = |path: String, (code, plain)| path.replace(code, plain);
    codes.into_iter().fold(path.to_owned(), replace).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    type Limits = (Option<usize>, Option<u64>, Option<u64>);

    /// `root` is the part of the hierarchy that is mounted.
    fn limits(membership: &str, root: &str, kind: &str, files: &[(&str, &str)]) -> Limits {
        let point = tempfile::Builder::new().prefix("a b").tempdir().unwrap();
        for (name, text) in files {
            let path = point.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        let point = point.path().to_str().unwrap().replace(' ', r"\040");
        let mounts = format!("1 0 0:1 / / rw - ext4 disk rw\n2 1 0:2 {root} {point} rw - {kind}\n");
        let it = ControlGroups::new(membership, &mounts);
        (it.cpu_quota(), it.memory_limit(), it.memory_left())
    }

    #[test]
    fn the_tightest_version_2_limit_binds() {
        let files = [
            ("job/cpu.max", "150000 100000\n"),
            ("job/step/cpu.max", "max 100000\n"),
            ("job/memory.max", "9000\n"),
            ("job/memory.current", "8000\n"),
            ("job/memory.stat", "active_file 20\ninactive_file 3\n"),
            ("job/step/memory.max", "4096\n"),
            ("job/step/memory.current", "96\n"),
            ("other/cpu.max", "1000 100000\n"),
        ];
        assert_eq!(
            limits("0::/job/step\n", "/", "cgroup2 none rw", &files),
            (Some(2), Some(4096), Some(1023))
        );
    }

    #[test]
    fn a_version_1_container_finds_its_group_below_the_root_of_its_mount() {
        let files = [
            ("cpu.cfs_quota_us", "300000\n"),
            ("cpu.cfs_period_us", "100000\n"),
            ("1/memory.limit_in_bytes", "500\n"),
            ("1/memory.usage_in_bytes", "400\n"),
            ("1/memory.stat", "inactive_file 1\ntotal_inactive_file 7\n"),
        ];
        let membership = "2:cpuset:/\n1:cpu,memory:/pod/1\n";
        assert_eq!(
            limits(membership, "/pod", "cgroup none rw,cpu,memory", &files),
            (Some(3), Some(500), Some(107))
        );
    }

    #[test]
    fn no_quota_is_no_limit() {
        let files = [
            ("cpu.cfs_quota_us", "-1\n"),
            ("cpu.cfs_period_us", "100000\n"),
        ];
        assert_eq!(
            limits("1:cpu:/\nnonsense\n", "/", "cgroup none rw,cpu", &files),
            (None, None, None)
        );
    }
}
