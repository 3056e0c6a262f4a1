//! The runtime as a guest in the host's process.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use ursa_os::log::{self, Level};
use ursa_runtime::{Argument, Command, Error, Status};

use crate::rig::{IN_ORDER, Rig, Start, affine, eventually, in_own_process, items, kernel};

const ITEMS: usize = 50_000;

fn check_launches(rig: &Rig) {
    let data = rig.words(&[1; ITEMS]);
    let kernel = affine(data, 3, 1);
    rig.queue
        .start(&kernel, &items(ITEMS), &[])
        .unwrap()
        .wait()
        .unwrap();
    let unattended = rig.queue.start(&kernel, &items(ITEMS), &[]).unwrap();
    eventually(|| unattended.status() == Status::Complete);
    assert!(data.to_vec() == [13; ITEMS]);
    rig.context.free(data.pointer()).unwrap();
}

fn in_forked_child(body: impl FnOnce()) {
    // SAFETY: the child runs only the body, under an alarm, and leaves by `_exit`.
    unsafe {
        let child = libc::fork();
        if child == 0 {
            libc::alarm(100);
            libc::_exit(catch_unwind(AssertUnwindSafe(body)).is_err().into());
        }
        let mut status = -1;
        assert_eq!((libc::waitpid(child, &mut status, 0), status), (child, 0));
    }
}

#[test]
fn a_forked_child_runs_kernels_before_and_after_first_use() {
    in_own_process(&[], || {
        let rig = Rig::new(2);
        kernel("nothing", &[]);
        in_forked_child(|| check_launches(&rig));
        check_launches(&rig);
        in_forked_child(|| {
            check_launches(&rig);
            in_forked_child(|| check_launches(&Rig::new(2)));
        });
        check_launches(&rig);
    });
}

#[test]
fn commands_in_flight_at_a_fork_fail_in_the_child_only() {
    in_own_process(&[], || {
        let rig = Rig::new(2);
        let (flags, event) = rig.start_spinning();
        in_forked_child(|| {
            assert_eq!(event.wait(), Err(Error::LostInFork));
            assert_eq!(
                (rig.queue.finish(), rig.queue.finish()),
                (Err(Error::LostInFork), Ok(()))
            );
            check_launches(&rig);
        });
        flags.set(0, 1);
        assert_eq!(event.wait(), Ok(()));
    });
}

#[test]
fn a_child_can_use_what_another_thread_was_launching() {
    in_own_process(&[], || {
        let (rig, stop) = (Rig::new(2), AtomicBool::new(false));
        let data = rig.words(&[0; 64]);
        let kernel = affine(data, 1, 1);
        let launch = || {
            rig.queue
                .start(&kernel, &items(64), &[])
                .unwrap()
                .wait()
                .unwrap()
        };
        (0..100).for_each(|_| launch());
        std::thread::scope(|scope| {
            scope.spawn(|| {
                while !stop.load(Ordering::Relaxed) {
                    launch();
                    rig.context.free(rig.allocate(100_000)).unwrap();
                }
            });
            let forks = catch_unwind(AssertUnwindSafe(|| {
                for _ in 0..crate::rig::scaled(20) {
                    in_forked_child(|| {
                        let before = data.get(0);
                        launch();
                        rig.context.free(rig.allocate(100_000)).unwrap();
                        assert_eq!(data.get(0), before + 1);
                    });
                }
            }));
            stop.store(true, Ordering::Relaxed);
            forks.unwrap();
        });
    });
}

#[test]
fn a_process_exits_under_a_kernel_that_never_ends() {
    let output = in_own_process(&[], || {
        let rig = Rig::new(2);
        assert_eq!(rig.start_spinning().1.status(), Status::Running);
    });
    assert_eq!(output.stderr, b"");
}

#[test]
fn kernels_stop_before_the_hosts_exit_handlers_which_may_still_launch() {
    static RIG: OnceLock<(Rig, crate::rig::Words)> = OnceLock::new();
    extern "C" fn late_handler() {
        let (rig, data) = RIG.get().unwrap();
        let before = data.to_vec();
        std::thread::sleep(std::time::Duration::from_millis(20));
        assert!(data.to_vec() == before);
        rig.queue.finish().unwrap();
        assert!(data.to_vec() == [100; ITEMS]);
        check_launches(rig);
        println!("handled");
    }
    let output = in_own_process(&[], || {
        // SAFETY: the handler is a plain function.
        unsafe { libc::atexit(late_handler) };
        let rig = Rig::new(2);
        let data = rig.words(&[0; ITEMS]);
        let (rig, _) = RIG.get_or_init(|| (rig, data));
        let kernel = affine(data, 1, 1);
        (0..100).for_each(|_| drop(rig.queue.start(&kernel, &items(ITEMS), &[]).unwrap()));
    });
    assert!(output.stdout.ends_with(b"handled\n"));
}

fn limit_address_space(bytes: u64) {
    let limit = libc::rlimit {
        rlim_cur: bytes,
        rlim_max: bytes,
    };
    // SAFETY: only lowers a limit.
    assert_eq!(unsafe { libc::setrlimit(libc::RLIMIT_AS, &limit) }, 0);
}

#[test]
fn the_device_has_no_more_memory_than_the_process_may_map() {
    in_own_process(&[], || {
        limit_address_space(1 << 30);
        assert_eq!(Rig::new(1).device.properties().memory_bytes, 1 << 30);
    });
}

#[test]
fn commands_run_on_the_caller_when_no_thread_can_start() {
    let output = in_own_process(&[("URSA_LOG", "warning")], || {
        let rig = Rig::new(3);
        let words = rig.words(&[0; ITEMS]);
        let statm = std::fs::read_to_string("/proc/self/statm").unwrap();
        let pages: u64 = statm.split(' ').next().unwrap().parse().unwrap();
        let bytes = pages * ursa_runtime::virtual_memory::granularity() as u64 + (8 << 20);
        // Below what a worker's stack needs.
        limit_address_space(bytes);
        for byte in 1..4 {
            let event = rig
                .queue
                .enqueue(Command::fill(words.span(), &[byte]).unwrap(), &[])
                .unwrap();
            assert_eq!(
                (event.status(), words.get(ITEMS - 1)),
                (Status::Complete, u32::from_ne_bytes([byte; 4]))
            );
        }
        let too_much = ursa_runtime::AllocationRequest {
            size: 64 << 20,
            ..Default::default()
        };
        assert!(matches!(
            rig.context.allocate(too_much),
            Err(Error::OutOfMemory(_))
        ));
    });
    assert!(String::from_utf8_lossy(&output.stderr).contains("ursa: cannot start a worker"));
}

#[test]
fn a_thread_with_a_small_stack_can_launch_a_kernel_with_a_large_one() {
    let rig = Rig::new(2);
    let data = rig.words(&[1]);
    let kernel = kernel("deep", &[data.argument()]);
    let launch = || {
        (0..5).for_each(|_| {
            rig.queue
                .start(&kernel, &items(1), &[])
                .unwrap()
                .wait()
                .unwrap()
        })
    };
    std::thread::scope(|scope| {
        std::thread::Builder::new()
            .stack_size(64 << 10)
            .spawn_scoped(scope, launch)
            .unwrap();
    });
    assert_eq!(data.get(0), 243);
}

#[cfg(target_arch = "x86_64")]
#[test]
fn kernels_ignore_and_preserve_the_hosts_floating_point_mode() {
    fn swap_mode(new: u32) -> u32 {
        let mut old = 0_u32;
        // SAFETY: the test does no floating-point arithmetic of its own meanwhile.
        unsafe { std::arch::asm!("stmxcsr [{}]", "ldmxcsr [{}]", in(reg) &mut old, in(reg) &new) };
        old
    }
    // Flush to zero, subnormals are zero, round towards zero, and trap on invalid and on x / 0.
    const HOSTILE: u32 = 0x8000 | 0x40 | 0x6000 | 0x1d00;
    in_own_process(&[], || {
        let operands = [f32::from_bits(8), 2.0, 1.0, 3.0, 1.0, 0.0].map(f32::to_bits);
        let quotients =
            [f32::from_bits(4), 2.0, 1.0 / 3.0, 3.0, f32::INFINITY, 0.0].map(f32::to_bits);
        let normal = swap_mode(HOSTILE);
        let rig = Rig::new(2);
        for copies in [1, 1, 1, 1, 5000] {
            let values = rig.words(&operands.repeat(copies));
            let kernel = kernel("divide", &[values.argument()]);
            rig.queue
                .start(&kernel, &items(3 * copies), &[])
                .unwrap()
                .wait()
                .unwrap();
            assert!(values.to_vec() == quotients.repeat(copies));
        }
        // The idle lanes of the last chunk divide 0 by 0.
        let halves =
            |value: f64| [value.to_bits() as u32, (value.to_bits() >> 32) as u32].repeat(13);
        let [a, b] = [6.0, 3.0].map(|value| rig.words(&halves(value)));
        let kernel = kernel("divide_doubles", &[a.argument(), b.argument()]);
        let launched = rig.queue.start(&kernel, &items(13), &[]);
        launched.unwrap().wait().unwrap();
        assert_eq!(a.to_vec(), halves(2.0));
        assert_eq!(swap_mode(normal), HOSTILE);
    });
}

#[test]
fn a_profile_has_a_table_and_a_track_for_each_queue() {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let path = folder.path().join("trace.json");
    let output = in_own_process(&[("URSA_PROFILE", path.to_str().unwrap())], || {
        std::fs::remove_dir(folder.path()).unwrap();
        let rig = Rig::new(2);
        let (other, data) = (rig.another_queue(IN_ORDER), rig.words(&[0]));
        let kernel = kernel(
            "mix_in",
            &[data.argument(), Argument::Pointer(data.pointer())],
        );
        (0..7).for_each(|_| {
            other
                .start(&kernel, &items(1), &[])
                .unwrap()
                .wait()
                .unwrap()
        });
        rig.read(data.span());
    });
    let table = String::from_utf8(output.stderr).unwrap();
    let row = table
        .lines()
        .find(|line| line.ends_with("  mix_in"))
        .unwrap();
    assert_eq!(row.split_whitespace().nth(2), Some("7"), "{table}");
    let trace: serde_json::Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    let tracks = |name: &str| -> Vec<u64> {
        let spans = trace["traceEvents"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|span| span["name"] == name);
        spans.map(|span| span["tid"].as_u64().unwrap()).collect()
    };
    assert_eq!((tracks("[build]"), tracks("[copy]")), (vec![0], vec![1]));
    assert_eq!(
        tracks("mix_in").iter().filter(|&&track| track == 2).count(),
        7
    );
}

#[test]
fn the_sink_and_standard_error_have_their_own_levels() {
    let output = in_own_process(&[("URSA_LOG", "error")], || {
        let heard = Arc::new(Mutex::new(Vec::new()));
        let record = heard.clone();
        log::set_sink(Some(Arc::new(move |_, text| {
            record.lock().unwrap().push(text.to_owned())
        })));
        log::set_level(Level::Info);
        for level in [Level::Error, Level::Info, Level::Debug] {
            log::write(level, format_args!("{level:?}"));
        }
        assert_eq!(*heard.lock().unwrap(), ["Error", "Info"]);
    });
    assert_eq!(output.stderr, b"ursa: Error\n");
}
