//! What a launch costs each thread of a large pool, counted by running the scheduler's own source
//! on a simulated machine. `--nocapture` prints the tables of docs/runtime.md.

mod machine;
mod os;
mod sync;

#[path = "../../src/error.rs"]
#[allow(dead_code, reason = "the scheduler uses few of the errors")]
mod error;
#[path = "../../src/schedule/mod.rs"]
#[allow(
    dead_code,
    unused_imports,
    reason = "some of it serves only the rest of the runtime"
)]
mod schedule;

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use error::{Error, Result};
use machine::Counts;
use schedule::{Order, Pool, Scope, Timeline, Work, Workload};
use ursa_runtime::{CompilerError, limits};

/// NUMA nodes, and the threads of each.
type Topology = (usize, usize);

const TOPOLOGIES: [Topology; 8] = [
    (1, 2),
    (1, 16),
    (2, 8),
    (1, 64),
    (4, 16),
    (1, 256),
    (2, 128),
    (8, 32),
];
const ROUNDS: u64 = 3;
/// Each thread's share is the same at every size of pool.
const UNITS_PER_THREAD: u64 = 64;
const UNIT_NANOS: u64 = 500;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Load {
    /// Launches that are each waited for. Units differ by up to a fifth.
    Even,
    /// The same, with time between them for every thread to fall asleep.
    Asleep,
    /// The units' times rise from almost nothing to twice the mean.
    Uneven,
    /// Two independent launches at a time.
    Overlapping,
}

#[derive(Default)]
struct Units {
    run: AtomicU64,
    /// Those that a thread ran although they were dealt to another node.
    remote: AtomicU64,
}

struct Launch {
    topology: Topology,
    load: Load,
    seed: u64,
    units: Arc<Units>,
}

impl Launch {
    fn count(&self) -> u64 {
        (self.topology.0 * self.topology.1) as u64 * UNITS_PER_THREAD
    }

    fn nanos(&self, unit: u64) -> u64 {
        let mean = match self.load {
            Load::Uneven => 10 + 2 * UNIT_NANOS * unit / self.count(),
            _ => UNIT_NANOS,
        };
        mean * fastrand::Rng::with_seed(self.seed << 32 | unit).u64(90..=110) / 100
    }
}

impl Work for Launch {
    fn workload(&self) -> Workload {
        Workload {
            units: 0..self.count(),
            nanos: Some(self.count() * UNIT_NANOS),
            is_predictable: true,
            ..Workload::default()
        }
    }

    fn run(&self, units: Range<u64>) -> Result<()> {
        let node_of = |unit: u64| (unit * self.topology.0 as u64 / self.count()) as usize;
        let is_remote = node_of(units.start) != os::node_of_this_thread();
        let count = units.end - units.start;
        self.units.run.fetch_add(count, Relaxed);
        (self.units.remote).fetch_add(count * u64::from(is_remote), Relaxed);
        machine::pass(units.map(|unit| self.nanos(unit)).sum());
        Ok(())
    }
}

/// For one launch.
#[derive(Debug)]
struct Cost {
    /// Locks, shared writes and shared reads: the mean over threads, and the most of any.
    mean: [f64; 3],
    most: [f64; 3],
    busiest_line: f64,
    remote_share: f64,
}

fn measure(topology: Topology, load: Load) -> Cost {
    machine::run(move || {
        let nodes = (0..topology.0).map(|node| (topology.1, os::CpuSet(node)));
        let pool = Pool::new(nodes.collect(), true);
        let (mut timeline, units) = (Timeline::new(pool.clone(), false), Arc::<Units>::default());
        let at_once = if load == Load::Overlapping { 2 } else { 1 };
        let mut round = |round: u64| {
            let start = |index| {
                let launch = Launch {
                    topology,
                    load,
                    seed: round * at_once + index,
                    units: units.clone(),
                };
                let node = timeline.append(Some(Box::new(launch)), Order::default());
                node.release();
                node
            };
            let nodes: Vec<_> = (0..at_once).map(start).collect();
            nodes.iter().for_each(|it| schedule::wait(it, Scope::Node));
            machine::pass(if load == Load::Asleep {
                1_000_000
            } else {
                2_000
            });
        };
        // The first starts the threads.
        round(0);
        machine::tally();
        units.run.store(0, Relaxed);
        units.remote.store(0, Relaxed);
        (1..=ROUNDS).for_each(round);
        let (tally, launches) = (machine::tally(), ROUNDS * at_once);
        let (run, slots) = (units.run.load(Relaxed), pool.slots as u64);
        assert_eq!(run, launches * slots * UNITS_PER_THREAD);
        let kinds: [fn(&Counts) -> u64; 3] =
            [|it| it.locks, |it| it.shared_writes, |it| it.shared_reads];
        let counts = |kind| tally.threads.iter().map(kind);
        let each = |count: u64| count as f64 / launches as f64;
        Cost {
            mean: kinds.map(|kind| each(counts(kind).sum()) / slots as f64),
            most: kinds.map(|kind| each(counts(kind).fold(0, u64::max))),
            busiest_line: each(tally.busiest_line),
            remote_share: units.remote.load(Relaxed) as f64 / run as f64,
        }
    })
}

/// Prints the costs on every topology, and holds 256 threads to twice the cost of 16.
fn costs(load: Load) -> [Cost; TOPOLOGIES.len()] {
    let costs = TOPOLOGIES.map(|topology| measure(topology, load));
    let mut table = format!(
        "{load:?}\n| Threads | Nodes | Locks | Shared writes | Shared reads | Busiest line | Remote |\n"
    );
    for ((nodes, each), cost) in TOPOLOGIES.iter().zip(&costs) {
        table += &format!("| {} | {nodes} |", nodes * each);
        for (mean, most) in cost.mean.iter().zip(cost.most) {
            table += &format!(" {mean:.1} ({most:.0}) |");
        }
        let (line, remote) = (cost.busiest_line, 100.0 * cost.remote_share);
        table += &format!(" {line:.0} | {remote:.0}% |\n");
    }
    println!("{table}");
    let on = |topology| &costs[TOPOLOGIES.iter().position(|&it| it == topology).unwrap()];
    for (small, large) in [((1, 16), (1, 256)), ((2, 8), (2, 128)), ((2, 8), (8, 32))] {
        let totals = |[locks, writes, reads]: [f64; 3]| [locks, writes, writes + reads];
        let (small, large) = (on(small), on(large));
        let mut means = totals(small.mean).into_iter().zip(totals(large.mean));
        assert!(means.all(|(small, large)| large <= 2.0 * small));
        assert!(
            large.busiest_line < 256.0,
            "every thread may write one line"
        );
    }
    costs
}

#[test]
fn an_even_launch_scales_and_keeps_to_its_nodes() {
    assert!(costs(Load::Even).iter().all(|it| it.remote_share == 0.0));
}

#[test]
fn waking_a_pool_scales() {
    costs(Load::Asleep);
}

#[test]
fn stealing_scales() {
    costs(Load::Uneven);
}

#[test]
fn overlapping_launches_scale() {
    costs(Load::Overlapping);
}
