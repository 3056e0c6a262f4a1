//! The scheduler under randomised interleavings. A lost wake-up shows as a deadlock.

pub mod os;
pub mod sync;

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use shuttle::rand::{Rng, thread_rng};
use shuttle::sync::{Barrier, mpsc};

use self::sync::Mutex;
use crate::schedule::{self, Node, Order, Pool, Scope, Stage, Status, Timeline, Work, Workload};

/// Counts the runs of each unit, and checks that what it follows is done.
struct Probe {
    runs: Vec<AtomicU32>,
    follows: Vec<Arc<Probe>>,
    nanos: Option<u64>,
    /// If there is one, the probe waits for the host.
    signal: Option<Mutex<mpsc::Receiver<()>>>,
}

impl Probe {
    fn new(follows: &[&Arc<Probe>]) -> Arc<Self> {
        Arc::new(Self {
            runs: (0..thread_rng().gen_range(1..12))
                .map(|_| AtomicU32::new(0))
                .collect(),
            follows: follows.iter().copied().cloned().collect(),
            nanos: [None, Some(100), Some(32_000), Some(100_000)][thread_rng().gen_range(0..4)],
            signal: None,
        })
    }

    fn has_run(&self, times: u32) -> bool {
        self.runs.iter().all(|runs| runs.load(Relaxed) == times)
    }
}

impl Work for Arc<Probe> {
    fn workload(&self) -> Workload {
        let (units, may_wait) = (0..self.runs.len() as u64, self.signal.is_some());
        Workload {
            units,
            nanos: self.nanos,
            is_predictable: true,
            may_wait,
            ..Workload::default()
        }
    }

    fn run(&self, units: Range<u64>) -> crate::Result<()> {
        assert!(self.follows.iter().all(|earlier| earlier.has_run(1)));
        self.signal
            .iter()
            .for_each(|signal| signal.lock().recv().unwrap());
        shuttle::thread::yield_now();
        units.for_each(|unit| _ = self.runs[unit as usize].fetch_add(1, Relaxed));
        Ok(())
    }
}

/// Slots on each NUMA node. The later ones make trees of two and three levels.
const SHAPES: [&[usize]; 9] = [
    &[1],
    &[2],
    &[3],
    &[1, 1],
    &[2, 2],
    &[1, 3],
    &[6],
    &[5, 2],
    &[2, 1, 1, 1, 3],
];

fn pool(least_slots: usize) -> Arc<Pool> {
    let shape = SHAPES[thread_rng().gen_range(least_slots - 1..SHAPES.len())];
    let nodes = shape.iter().map(|&slots| (slots, os::CpuSet));
    Pool::new(nodes.collect(), thread_rng().gen_bool(0.8))
}

fn enqueue(timeline: &mut Timeline, probe: &Arc<Probe>, waits: &[&Node]) -> Arc<Node> {
    let node = timeline.append(Some(Box::new(probe.clone())), Order::default());
    waits.iter().for_each(|earlier| node.depend_on(earlier));
    node.release();
    node
}

/// Waits as a worker, or asleep where the pool cannot see it.
fn wait_somehow(node: &Node) {
    if thread_rng().gen_bool(0.5) {
        return schedule::wait(node, Scope::Node);
    }
    let (sender, receiver) = mpsc::channel();
    node.on(Stage::Ended, Box::new(move |_| sender.send(()).unwrap()));
    receiver.recv().unwrap();
}

fn check(scenario: fn()) {
    let scheduler = shuttle::scheduler::RandomScheduler::new_from_seed(1, crate::rig::scaled(150));
    let mut config = shuttle::Config::new();
    (config.stack_size, config.silence_warnings) = (256 << 10, true);
    shuttle::Runner::new(scheduler, config).run(scenario);
}

fn chains_from_two_hosts() {
    let pool = pool(1);
    let chain = move || {
        let mut timeline = Timeline::new(pool.clone(), true);
        let mut last = Probe::new(&[]);
        for _ in 0..2 {
            let node = enqueue(&mut timeline, &last, &[]);
            if thread_rng().gen_bool(0.5) {
                wait_somehow(&node);
            }
            last = Probe::new(&[&last]);
        }
        wait_somehow(&enqueue(&mut timeline, &last, &[]));
        assert!(last.has_run(1) && timeline.is_idle());
    };
    let other = shuttle::thread::spawn(chain.clone());
    chain();
    other.join().unwrap();
}

#[test]
fn chains_run_in_order_whoever_waits() {
    check(chains_from_two_hosts);
}

#[test]
fn chains_run_when_threads_fail_to_start() {
    os::SPAWNS_MAY_FAIL.set(true);
    check(chains_from_two_hosts);
}

#[test]
fn a_diamond_behind_a_user_event_runs_or_fails_as_a_whole() {
    check(|| {
        let mut timeline = Timeline::new(pool(1), false);
        let (gate, succeeds) = (Node::manual(), thread_rng().gen_bool(0.7));
        let (opener, result) = (
            gate.clone(),
            succeeds
                .then_some(())
                .ok_or(crate::Error::UserEventFailed(-1)),
        );
        let host = shuttle::thread::spawn(move || opener.end_by_hand(result));
        let sides = [Probe::new(&[]), Probe::new(&[])];
        let nodes = sides
            .each_ref()
            .map(|side| enqueue(&mut timeline, side, &[&gate]));
        let join = Probe::new(&[&sides[0], &sides[1]]);
        let last = enqueue(&mut timeline, &join, &[&nodes[0], &nodes[1]]);
        if let Some((horizon, is_new)) = timeline.horizon() {
            is_new.then(|| horizon.release());
            schedule::wait(&horizon, Scope::Timeline);
        }
        assert!(host.join().unwrap() && last.has_ended() && join.has_run(succeeds.into()));
        assert_eq!(last.status() == Status::Complete, succeeds);
    });
}

#[test]
fn work_goes_on_beside_a_job_that_waits_for_the_host() {
    check(|| {
        let mut timeline = Timeline::new(pool(2), false);
        let (sender, receiver) = mpsc::channel();
        let (runs, signal) = (vec![AtomicU32::new(0)], Some(Mutex::new(receiver)));
        let stuck = Arc::new(Probe {
            runs,
            follows: Vec::new(),
            nanos: Some(100),
            signal,
        });
        let stuck_node = enqueue(&mut timeline, &stuck, &[]);
        for _ in 0..2 {
            wait_somehow(&enqueue(&mut timeline, &Probe::new(&[]), &[]));
        }
        sender.send(()).unwrap();
        wait_somehow(&stuck_node);
        assert!(stuck.has_run(1));
    });
}

/// Units of which none ends before all of its meeting have started.
struct Meeting(u64, Arc<Barrier>);

impl Work for Meeting {
    fn workload(&self) -> Workload {
        Workload {
            units: 0..self.0,
            nanos: Some(100),
            may_wait: true,
            is_ordered: true,
            ..Workload::default()
        }
    }

    fn run(&self, units: Range<u64>) -> crate::Result<()> {
        units.for_each(|_| _ = self.1.wait());
        Ok(())
    }
}

#[test]
fn ordered_jobs_from_two_hosts_each_get_every_slot() {
    check(|| {
        let pool = pool(1);
        let host = move || {
            let mut timeline = Timeline::new(pool.clone(), true);
            for _ in 0..2 {
                let units = pool.slots.min(thread_rng().gen_range(1..12));
                let meeting = Meeting(units as u64, Arc::new(Barrier::new(units)));
                let node = timeline.append(Some(Box::new(meeting)), Order::default());
                node.release();
                wait_somehow(&node);
                assert_eq!(node.status(), Status::Complete);
            }
        };
        let other = shuttle::thread::spawn(host.clone());
        host();
        other.join().unwrap();
    });
}

#[test]
fn as_many_jobs_as_there_are_slots_run_at_once() {
    check(|| {
        let pool = pool(1);
        let mut timeline = Timeline::new(pool.clone(), false);
        for _ in 0..2 {
            let barrier = Arc::new(Barrier::new(pool.slots));
            let start = |_| {
                let meeting = Box::new(Meeting(1, barrier.clone()));
                let node = timeline.append(Some(meeting), Order::default());
                node.release();
                node
            };
            let nodes: Vec<_> = (0..pool.slots).map(start).collect();
            nodes.iter().for_each(|node| wait_somehow(node));
            assert!(timeline.is_idle());
        }
    });
}

/// Fails at one of its units.
struct Faulty(u64);

impl Work for Faulty {
    fn workload(&self) -> Workload {
        Workload {
            units: 0..16,
            ..Workload::default()
        }
    }

    fn run(&self, units: Range<u64>) -> crate::Result<()> {
        match units.contains(&self.0) {
            true => Err(crate::Error::Panicked),
            false => Ok(()),
        }
    }
}

#[test]
fn an_abandoned_job_leaves_nothing_to_the_next() {
    check(|| {
        let mut timeline = Timeline::new(pool(1), true);
        let faulty = Box::new(Faulty(thread_rng().gen_range(0..16)));
        let failed = timeline.append(Some(faulty), Order::default());
        failed.release();
        wait_somehow(&failed);
        assert_eq!(failed.status(), Status::Failed(crate::Error::Panicked));
        let probe = Probe::new(&[]);
        wait_somehow(&enqueue(&mut timeline, &probe, &[]));
        assert!(probe.has_run(1));
    });
}

#[test]
fn a_callback_that_blocks_holds_up_nothing() {
    check(|| {
        let mut timeline = Timeline::new(pool(1), true);
        let (gate, probes) = (Node::manual(), [Probe::new(&[]), Probe::new(&[])]);
        let first = enqueue(&mut timeline, &probes[0], &[&gate]);
        let second = enqueue(&mut timeline, &probes[1], &[]);
        first.on(
            Stage::Ended,
            Box::new(move |_| schedule::wait(&second, Scope::Node)),
        );
        gate.end_by_hand(Ok(()));
        schedule::wait(&first, Scope::Node);
        assert!(probes[1].has_run(1));
    });
}

#[test]
fn a_paused_pool_resumes_for_a_waiter() {
    check(|| {
        let pool = pool(1);
        let (mut timeline, probe) = (Timeline::new(pool.clone(), true), Probe::new(&[]));
        enqueue(&mut timeline, &Probe::new(&[]), &[]);
        let node = enqueue(&mut timeline, &probe, &[]);
        assert!(pool.pause(u64::MAX));
        (0..thread_rng().gen_range(0..20)).for_each(|_| shuttle::thread::yield_now());
        schedule::wait(&node, Scope::Node);
        assert!(probe.has_run(1));
    });
}
