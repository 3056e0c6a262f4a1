//! Which CPUs share a NUMA node or a cache, as sysfs tells.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::{LazyLock, OnceLock};

pub static TOPOLOGY: LazyLock<Topology> =
    LazyLock::new(|| Topology::at(Path::new("/sys/devices/system")));

/// What CPUs may have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    Numa,
    L4,
    L3,
    L2,
    L1,
}

impl Domain {
    /// The largest first.
    pub const ALL: [Self; 5] = [Self::Numa, Self::L4, Self::L3, Self::L2, Self::L1];
}

/// Some CPUs, and how many threads run on them.
#[derive(Debug, PartialEq, Eq)]
pub struct Part {
    pub threads: usize,
    pub cpus: Vec<usize>,
}

/// For each CPU, the lowest of its domain.
type Leaders = BTreeMap<usize, usize>;

/// Each kind of domain is read when first needed, as caches take a few files for each core.
pub struct Topology {
    folder: PathBuf,
    leaders: [OnceLock<Leaders>; Domain::ALL.len()],
}

impl Topology {
    /// `folder` has the folders `node` and `cpu`.
    pub fn at(folder: &Path) -> Self {
        Self {
            folder: folder.into(),
            leaders: Default::default(),
        }
    }

    /// `cpus`, by domain. Those of which the system says nothing count as one.
    pub fn group(&self, domain: Domain, cpus: &[usize]) -> Vec<Vec<usize>> {
        let leaders = self.leaders[domain as usize].get_or_init(|| self.read(domain));
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for &cpu in cpus {
            groups.entry(leaders.get(&cpu)).or_default().push(cpu);
        }
        groups.into_values().collect()
    }

    /// Deals threads to the domains of `cpus` by their size. `None` unless there are several
    /// domains, and a thread for each.
    pub fn divide(&self, domain: Domain, threads: usize, cpus: &[usize]) -> Option<Vec<Part>> {
        let groups = self.group(domain, cpus);
        let (mut threads, mut left) = (threads, cpus.len());
        let mut others = Some(groups.len()).filter(|count| (2..=threads).contains(count))?;
        let deal = |cpus: Vec<usize>| {
            others -= 1;
            let share = ((threads * cpus.len() + left / 2) / left).clamp(1, threads - others);
            (threads, left) = (threads - share, left - cpus.len());
            Part {
                threads: share,
                cpus,
            }
        };
        Some(groups.into_iter().map(deal).collect())
    }

    /// The NUMA nodes to which a pool's threads keep, that of the `caller`'s CPU first.
    ///
    /// A pool with threads for less than half of its CPUs is left to the system. Other processes
    /// probably have the rest, and would all choose the same nodes.
    pub fn place_threads(
        &self,
        threads: usize,
        cpus: &[usize],
        caller: Option<usize>,
    ) -> Vec<Part> {
        let nodes = (2 * threads >= cpus.len()).then(|| self.divide(Domain::Numa, threads, cpus));
        let mut nodes = nodes.flatten().unwrap_or_else(|| {
            let cpus = cpus.to_vec();
            vec![Part { threads, cpus }]
        });
        let has_caller = |node: &Part| caller.is_some_and(|cpu| node.cpus.contains(&cpu));
        let first = nodes.iter().position(has_caller).unwrap_or(0);
        nodes.rotate_left(first);
        nodes
    }

    fn read(&self, domain: Domain) -> Leaders {
        let (kind, level) = match domain {
            Domain::Numa => ("node", None),
            Domain::L4 => ("cpu", Some("4")),
            Domain::L3 => ("cpu", Some("3")),
            Domain::L2 => ("cpu", Some("2")),
            Domain::L1 => ("cpu", Some("1")),
        };
        let (folder, mut leaders) = (self.folder.join(kind), Leaders::new());
        for number in read_list(&folder.join("online")) {
            let own = folder.join(format!("{kind}{number}"));
            let cpus = match level {
                None => read_list(&own.join("cpulist")),
                Some(_) if leaders.contains_key(&number) => continue,
                Some(level) => sharers_of_cache(&own, level),
            };
            leaders.extend(cpus.iter().map(|&cpu| (cpu, cpus[0])));
        }
        leaders
    }
}

fn sharers_of_cache(cpu: &Path, level: &str) -> Vec<usize> {
    let caches = (0..).map(|index| cpu.join(format!("cache/index{index}")));
    let mut levels = caches.map_while(|cache| Some((read_line(&cache.join("level"))?, cache)));
    let holds_data =
        |cache: &Path| read_line(&cache.join("type")).as_deref() != Some("Instruction");
    let found = levels.find(|(its, cache)| its == level && holds_data(cache));
    found.map_or_else(Vec::new, |(_, it)| read_list(&it.join("shared_cpu_list")))
}

fn read_line(file: &Path) -> Option<String> {
    Some(std::fs::read_to_string(file).ok()?.trim().to_owned())
}

/// Of a file such as `0-3,8`.
fn read_list(file: &Path) -> Vec<usize> {
    let range = |text: &str| {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        Some(first.parse::<usize>().ok()?..=last.parse().ok()?)
    };
    let text = read_line(file).unwrap_or_default();
    text.split(',').filter_map(range).flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two sockets of four cores, whose second threads are numbered from 8. Pairs of cores share
    /// an L3 cache, and a third node has only memory.
    fn two_sockets() -> (tempfile::TempDir, Topology) {
        let folder = tempfile::tempdir().unwrap();
        let write = |file: &str, text: &str| {
            let path = folder.path().join(file);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, format!("{text}\n")).unwrap();
        };
        write("node/online", "0-1,4");
        write("node/node0/cpulist", "0-3,8-11");
        write("node/node1/cpulist", "4-7,12-15");
        write("node/node4/cpulist", "");
        write("cpu/online", "0-15");
        for cpu in 0..16 {
            let (core, pair) = (cpu % 8, cpu % 8 / 2 * 2);
            let siblings = format!("{core},{}", core + 8);
            let neighbours = format!("{pair}-{},{}-{}", pair + 1, pair + 8, pair + 9);
            let caches = [
                ("1", "Instruction", "0-15"),
                ("1", "Data", &siblings),
                ("2", "Unified", &siblings),
                ("3", "Unified", &neighbours),
            ];
            for (index, (level, kind, cpus)) in caches.into_iter().enumerate() {
                for (file, text) in [("level", level), ("type", kind), ("shared_cpu_list", cpus)] {
                    write(&format!("cpu/cpu{cpu}/cache/index{index}/{file}"), text);
                }
            }
        }
        let topology = Topology::at(folder.path());
        (folder, topology)
    }

    fn threads(parts: &[Part]) -> Vec<usize> {
        parts.iter().map(|part| part.threads).collect()
    }

    #[test]
    fn cpus_are_grouped_by_what_they_share() {
        let ((_folder, topology), all) = (two_sockets(), Vec::from_iter(0..16));
        let counts = Domain::ALL.map(|domain| topology.group(domain, &all).len());
        assert_eq!(counts, [2, 1, 4, 8, 8]);
        assert_eq!(topology.group(Domain::L3, &all)[1], [2, 3, 10, 11]);
        assert_eq!(
            topology.group(Domain::Numa, &[3, 4, 8, 12]),
            [[3, 8], [4, 12]]
        );
    }

    #[test]
    fn every_domain_gets_a_thread_and_the_larger_ones_more() {
        let ((_folder, topology), cpus) = (two_sockets(), [0, 1, 2, 3, 4, 8, 9, 10]);
        let dealt = |domain, count| topology.divide(domain, count, &cpus).map(|it| threads(&it));
        assert_eq!(dealt(Domain::Numa, 8).unwrap(), [7, 1]);
        assert_eq!(dealt(Domain::Numa, 2).unwrap(), [1, 1]);
        assert_eq!(dealt(Domain::L3, 16).unwrap(), [8, 6, 2]);
        assert_eq!((dealt(Domain::L3, 2), dealt(Domain::L4, 8)), (None, None));
    }

    #[test]
    fn only_a_pool_that_fills_the_machine_keeps_to_nodes() {
        let ((_folder, topology), all) = (two_sockets(), Vec::from_iter(0..16));
        let placed = topology.place_threads(16, &all, Some(13));
        assert_eq!((threads(&placed), placed[0].cpus[0]), (vec![8, 8], 4));
        assert_eq!(threads(&topology.place_threads(8, &all, None)), [4, 4]);
        let (threads, cpus) = (7, all.clone());
        assert_eq!(
            topology.place_threads(7, &all, None),
            [Part { threads, cpus }]
        );
    }

    #[test]
    fn a_machine_without_sysfs_is_one_domain() {
        let topology = Topology::at(Path::new("/nonexistent"));
        assert_eq!(threads(&topology.place_threads(2, &[0, 1], Some(0))), [2]);
        assert_eq!(topology.divide(Domain::L2, 2, &[0, 1]), None);
    }
}
