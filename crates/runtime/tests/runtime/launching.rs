//! Which thread runs a launch, and what that costs.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use ursa_runtime::{Command, Queue, Status};

use crate::rig::{
    IN_ORDER, Rig, Start, Words, affine, eventually, in_own_process, items, kernel, launch_command,
    scaled,
};

struct Counting;

thread_local!(static ALLOCATIONS: Cell<u64> = const { Cell::new(0) });

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promise is the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, address: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise is the same.
        unsafe { System.dealloc(address, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn a_short_launch_comes_to_run_at_once_and_allocate_nothing() {
    let rig = Rig::new(2);
    let data = rig.words(&[0]);
    let (kernel, mut launches) = (affine(data, 1, 0), 0_u32);
    eventually(|| {
        launches += 1;
        let before = ALLOCATIONS.get();
        // A kernel without loops stays short whatever its arguments.
        kernel
            .set_argument(2, ursa_runtime::Argument::Value(&launches.to_ne_bytes()))
            .unwrap();
        let event = rig.queue.start(&kernel, &items(1), &[]).unwrap();
        let ran_at_once = event.status() == Status::Complete;
        event.wait().unwrap();
        ran_at_once && ALLOCATIONS.get() == before
    });
    assert_eq!(data.get(0), (1..=launches).sum::<u32>());
}

#[test]
fn a_kernel_that_could_wait_for_the_host_never_runs_in_its_enqueue() {
    for threads in [1, 2] {
        let rig = Rig::new(threads);
        let open = rig.words(&[1, 0]);
        let kernel = kernel("await_flag", &[open.argument()]);
        (0..50).for_each(|_| rig.run(launch_command(&kernel, &items(1), &rig.device)));
        open.set(0, 0);
        let event = rig.queue.start(&kernel, &items(1), &[]).unwrap();
        eventually(|| event.status() == Status::Running);
        open.set(0, 1);
        event.wait().unwrap();
    }
}

#[test]
fn other_queues_go_on_beside_a_kernel_that_waits_for_the_host() {
    in_own_process(&[], || {
        let rig = Rig::new(2);
        let (flags, spinning) = rig.start_spinning();
        let (other, data) = (rig.another_queue(IN_ORDER), rig.words(&[1; 50_000]));
        let launch = || {
            other
                .start(&affine(data, 2, 0), &items(50_000), &[])
                .unwrap()
        };
        launch().wait().unwrap();
        let unattended = launch();
        eventually(|| unattended.status() == Status::Complete);
        flags.set(0, 1);
        spinning.wait().unwrap();
        assert!(data.to_vec() == [4; 50_000]);
    });
}

#[test]
fn groups_that_wait_start_in_order_and_on_every_unit() {
    let rig = Rig::new(2);
    let other = rig.another_queue(IN_ORDER);
    for round in 0..scaled(40) {
        let [first, second, sums] = [1, 1, 24].map(|count| rig.words(&vec![0; count]));
        let launch = |queue: &Queue, name, words: Words, groups| {
            let range = ursa_runtime::NdRange::new(&[groups], Some(&[1]));
            queue
                .start(&kernel(name, &[words.argument()]), &range, &[])
                .unwrap()
        };
        let events = [
            launch(&other, "meet", first, 2),
            launch(&rig.queue, "meet", second, 2),
            launch(&rig.queue, "chain", sums, 24),
        ];
        for event in events.iter().rev() {
            match round % 2 {
                0 => event.wait().unwrap(),
                _ => eventually(|| event.status() == Status::Complete),
            }
        }
        assert_eq!(sums.to_vec(), Vec::from_iter(1..=24));
    }
}

#[test]
fn a_launch_that_turns_out_long_runs_every_item_once() {
    let rig = Rig::new(3);
    let (data, rounds) = (rig.words(&[0; 8]), rig.words(&[0]));
    let kernel = kernel("churn", &[data.argument(), rounds.argument()]);
    let range = ursa_runtime::NdRange::new(&[8], Some(&[1]));
    let mut expected = 0_u32;
    for count in [[0; 40].as_slice(), &[100_000]].concat().repeat(3) {
        rounds.set(0, count);
        rig.queue
            .start(&kernel, &range, &[])
            .unwrap()
            .wait()
            .unwrap();
        (0..count).for_each(|_| expected = expected.wrapping_mul(1664525).wrapping_add(1013904223));
    }
    assert_eq!(data.to_vec(), [expected; 8]);
}

#[test]
fn a_pool_starts_on_demand_and_then_sleeps() {
    /// Each of the runtime's threads: its state and its counts of context switches.
    fn workers() -> Vec<Vec<String>> {
        let tasks = std::fs::read_dir("/proc/self/task").unwrap();
        let statuses =
            tasks.map(|task| std::fs::read_to_string(task.unwrap().path().join("status")).unwrap());
        let telling = |line: &&str| line.starts_with("State") || line.contains("ctxt_switches");
        let ours = statuses.filter(|status| status.starts_with("Name:\tursa-"));
        ours.map(|status| status.lines().filter(telling).map(str::to_owned).collect())
            .collect()
    }
    in_own_process(&[], || {
        let rig = Rig::new(3);
        rig.run(Command::fill(rig.words(&[0]).span(), &[1]));
        assert!(workers().is_empty());
        rig.run(Command::fill(rig.words(&vec![0; 1 << 20]).span(), &[1]));
        eventually(|| {
            let before = workers();
            std::thread::sleep(std::time::Duration::from_millis(100));
            let asleep = before.iter().all(|worker| worker[0].contains("sleeping"));
            (1..=3).contains(&before.len()) && asleep && workers() == before
        });
    });
}
