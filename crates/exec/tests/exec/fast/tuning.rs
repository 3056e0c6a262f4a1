//! Code gets better while a kernel runs. These tests wait for that, and never time it.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use ursa_exec::{Kernel, Launch, NdRange, Settings, Strategy, Tier};

use crate::guest::in_fork;
use crate::harness::*;

const ITEMS: u64 = 4000;
/// It only turns a hang into a failure.
const MOST_ROUNDS: u32 = 2_000_000;

/// Each item counts its runs, and does uneven work that several strategies can do.
const SOURCE: &str = "kernel void k(global uint *runs, global uint *out, uint rounds) {
    uint i = get_global_id(0) - get_global_offset(0) + get_global_size(0) * get_global_id(1), x = i;
    for (uint n = 0; n < rounds; n++) for (uint k = i % 7; k > 0; k--) x = x * x + k;
    runs[i]++;
    out[i] = x;
}";

/// For a test that has a process of its own.
static COMPILED: AtomicUsize = AtomicUsize::new(0);

struct Rig {
    kernel: Kernel,
    launch: Launch,
    runs: Buffer<u32>,
    out: Buffer<u32>,
    rounds: u32,
    launches: u32,
}

impl Rig {
    fn new(settings: Settings) -> Self {
        let settings = Settings {
            on_compiled: Some(|_, _| _ = COMPILED.fetch_add(1, Relaxed)),
            ..settings
        };
        let kernel = kernel(&build_source(SOURCE, "", settings), "k");
        let range = NdRange::new(&[ITEMS], None);
        Self {
            launch: kernel.prepare(&range, &[0; 20], 0, 1).unwrap(),
            kernel,
            runs: Buffer::zeroed(ITEMS as usize),
            out: Buffer::zeroed(ITEMS as usize),
            rounds: 5,
            launches: 0,
        }
    }

    fn block(&self) -> Vec<u8> {
        let args = [self.runs.arg(), self.out.arg(), Arg::value(self.rounds)];
        pack(&self.kernel, &args).0
    }

    fn code(&self) -> (Tier, Strategy) {
        let block = self.block();
        // SAFETY: the kernel is alive.
        let batch = unsafe { self.launch.batch(&block, 0..self.launch.units) };
        batch.unwrap().strategy().unwrap()
    }

    /// Runs the one prepared launch again and again, in batches, and then checks every item.
    fn run_until(&mut self, is_done: impl Fn(&Self) -> bool) {
        let block = self.block();
        while {
            // SAFETY: the kernel is alive.
            let step = 4 * unsafe { self.launch.grain(&block) };
            for start in (0..self.launch.units).step_by(step as usize) {
                let units: Range<u64> = start..self.launch.units.min(start + step);
                run_units(&self.kernel, &self.launch, &block, units).unwrap();
            }
            self.launches += 1;
            !is_done(self)
        } {
            assert!(self.launches < MOST_ROUNDS);
        }
        assert_eq!(self.runs.to_vec(), [self.launches; ITEMS as usize]);
        assert_eq!(self.out.to_vec(), expected(ITEMS, self.rounds));
    }
}

fn expected(items: u64, rounds: u32) -> Vec<u32> {
    let steps = |i: u32| (0..rounds).flat_map(move |_| (1..=i % 7).rev());
    let value = |i| steps(i).fold(i, |x: u32, k| x.wrapping_mul(x).wrapping_add(k));
    (0..items as u32).map(value).collect()
}

fn is_tuned(rig: &Rig) -> bool {
    rig.code().0 == Tier::Tuned
}

#[test]
fn a_launch_that_was_prepared_early_takes_up_tuned_code() {
    let mut rig = Rig::new(fast());
    assert!(!is_tuned(&rig));
    rig.run_until(is_tuned);
}

#[test]
fn an_argument_that_was_compiled_in_may_change_after_all() {
    let mut rig = Rig::new(fast());
    // SAFETY: the kernel prepared the launch.
    unsafe { rig.kernel.tune(&rig.launch, &rig.block(), 0) }.unwrap();
    rig.run_until(is_tuned);
    rig.rounds = 3;
    assert!(!is_tuned(&rig));
    rig.run_until(is_tuned);
}

#[test]
fn every_item_runs_once_in_a_race_and_the_next_process_starts_tuned() {
    in_child(|| {
        let folder = tempfile::tempdir().unwrap();
        let settings = Settings {
            cache_dir: Some(folder.path().into()),
            ..fast()
        };
        let mut rig = Rig::new(settings.clone());
        // At most two are not challengers, and one does not start until the last has fought.
        rig.run_until(|_| COMPILED.load(Relaxed) >= 4);
        let mut next = Rig::new(settings);
        assert!(is_tuned(&next));
        next.run_until(|_| true);
    });
}

#[test]
fn a_kernel_that_has_not_run_gets_no_better_code() {
    in_child(|| {
        let rig = Rig::new(fast());
        for items in 1..2000 {
            let range = NdRange::new(&[items], None);
            rig.kernel.prepare(&range, &[0; 20], 0, 2).unwrap();
        }
        assert_eq!(COMPILED.load(Relaxed), 0);
        assert!(!is_tuned(&rig));
    });
}

#[test]
fn the_first_code_serves_other_shapes() {
    in_child(|| {
        let folder = tempfile::tempdir().unwrap();
        let rig = Rig::new(Settings {
            cache_dir: Some(folder.path().into()),
            ..fast()
        });
        let entries = || ursa_exec::cache::usage(folder.path()).unwrap().entries;
        let before = entries();
        let shapes = [
            ([1, 1], None, 0),
            ([1 << 18, 1], Some([64, 1]), 0),
            ([300, 1], Some([100, 1]), 0),
            ([2, 900], None, 0),
            ([48, 16], Some([8, 8]), 77),
        ];
        let launches = shapes.map(|(global, local, offset)| {
            let range = NdRange {
                offset: [offset, 0, 0],
                ..NdRange::new(&global, local.as_ref().map(|local| &local[..]))
            };
            rig.kernel.prepare(&range, &[0; 20], 0, 2).unwrap()
        });
        assert_eq!(entries(), before);
        for launch in launches {
            let items = launch.geometry.items();
            let [runs, out] = [(); 2].map(|()| Buffer::<u32>::zeroed(items as usize));
            let (block, _) = pack(&rig.kernel, &[runs.arg(), out.arg(), Arg::value(2)]);
            run_units(&rig.kernel, &launch, &block, 0..launch.units).unwrap();
            assert!(out.to_vec() == expected(items, 2) && runs.to_vec().iter().all(|&n| n == 1));
        }
    });
}

#[test]
fn a_light_kernel_is_compiled_at_most_twice_for_all_its_shapes() {
    let folder = tempfile::tempdir().unwrap();
    let settings = Settings {
        cache_dir: Some(folder.path().into()),
        // Only the launches' own compilations are to be counted.
        specialise: ursa_exec::Specialise::OnRequest,
        ..fast()
    };
    let kernel = kernel(&build_source(SOURCE, "", settings), "k");
    let entries = || ursa_exec::cache::usage(folder.path()).unwrap().entries;
    let counts = [1 << 18, 1 << 17, (1 << 17) + 1, 77, 4096, 100_001].map(|items| {
        let [runs, out] = [(); 2].map(|()| Buffer::<u32>::zeroed(items as usize));
        let args = [runs.arg(), out.arg(), Arg::value(2)];
        try_run(&kernel, &NdRange::new(&[items], None), &args).unwrap();
        assert!(out.to_vec() == expected(items, 2), "{items} items");
        entries()
    });
    assert_eq!(counts.map(|count| count - counts[0]), [0, 0, 1, 1, 1, 1]);
}

#[test]
fn a_stand_in_is_replaced_by_loops_that_suit_the_launch() {
    let rig = Rig::new(fast());
    let range = NdRange::new(&[2, ITEMS / 2], None);
    let prepare = || rig.kernel.prepare(&range, &rig.block(), 0, 1).unwrap();
    let mut launches = 0;
    while launches < 2 || !prepare().is_reusable {
        let launch = prepare();
        assert!(launches > 0 || !launch.is_reusable);
        run_units(&rig.kernel, &launch, &rig.block(), 0..launch.units).unwrap();
        launches += 1;
        assert!(launches < MOST_ROUNDS);
    }
    assert_eq!(rig.runs.to_vec(), [launches; ITEMS as usize]);
}

#[test]
fn a_child_forked_while_its_kernel_is_tuned_tunes_it_too() {
    in_child(|| {
        let rig = std::cell::RefCell::new(Rig::new(fast()));
        while !is_tuned(&rig.borrow()) {
            let later = rig.borrow().launches + 40;
            rig.borrow_mut().run_until(|rig| rig.launches >= later);
            let child = || {
                rig.borrow_mut().run_until(is_tuned);
                true
            };
            assert_eq!(in_fork(child), 0);
        }
    });
}
