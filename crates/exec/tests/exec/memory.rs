//! Running out of memory fails a compilation, and the process goes on.

use std::fmt::Write;

use ursa_exec::{Error, NdRange, Program, Result, Settings};
use ursa_os::machine::address_space_left;
use ursa_os::recover::{Stopped, recoverable};

use crate::harness::*;

/// The compiler's two stacks.
const STACKS: u64 = 64 << 20;

fn limit_address_space(bytes: u64) {
    let limit = libc::rlimit {
        rlim_cur: bytes,
        rlim_max: libc::RLIM_INFINITY,
    };
    // SAFETY: the limit outlives the call.
    assert_eq!(unsafe { libc::setrlimit(libc::RLIMIT_AS, &limit) }, 0);
}

fn leave_address_space(bytes: u64) {
    const PLENTY: u64 = 1 << 46;
    limit_address_space(PLENTY);
    limit_address_space(PLENTY - address_space_left().unwrap() + bytes);
}

/// A test's thread has a heap with much room in reserve, which no limit would count.
fn with_little_heap(test: impl FnOnce()) {
    match rerun() {
        None => test(),
        Some(mut command) => {
            let output = command.env("MALLOC_ARENA_MAX", "1").output().unwrap();
            assert!(output.status.success(), "{output:?}");
        }
    }
}

/// `large` has 10,000 steps once all is inlined.
fn program(settings: Settings) -> Program {
    let mut source = String::from("uint f0(uint x) { return (x ^ x >> 7) * 5 + 1; }\n");
    for level in 1..=4 {
        let calls = format!("x = f{}(x);", level - 1).repeat(10);
        let id = "x += get_local_id(0);";
        writeln!(source, "uint f{level}(uint x) {{ {id} {calls} return x; }}").unwrap();
    }
    source += "kernel void large(global uint *io) { io[get_global_id(0)] = f4(*io); }
        kernel void small(global uint *io) { io[get_global_id(0)] = f0(get_global_id(0)); }";
    build_source(&source, "", settings)
}

fn launch(program: &Program, name: &str) -> Result<u32> {
    let io = Buffer::<u32>::zeroed(64);
    let range = NdRange::new(&[64], None);
    try_run(&kernel(program, name), &range, &[io.arg()]).map(|_| io.to_vec()[3])
}

#[test]
fn a_kernel_that_does_not_fit_fails_and_leaves_room_for_a_small_one() {
    with_little_heap(|| {
        let width = Some(16);
        let program = program(Settings { width, ..fast() });
        leave_address_space(STACKS + (40 << 20));
        // The later attempts must not use up what the first has left.
        for _ in 0..20 {
            let outcome = launch(&program, "large");
            assert!(matches!(outcome, Err(Error::OutOfMemory(_))), "{outcome:?}");
        }
        assert_eq!(launch(&program, "small"), Ok(16));
    });
}

#[test]
fn a_kernel_keeps_its_code_if_better_does_not_fit() {
    with_little_heap(|| {
        let program = program(fast());
        let (small, block) = (kernel(&program, "small"), [0; 8]);
        let prepared = small.prepare(&NdRange::new(&[64], None), &block, 0, 1);
        leave_address_space(STACKS);
        // SAFETY: the kernel prepared the launch.
        let outcome = unsafe { small.tune(&prepared.unwrap(), &block, 0) };
        assert!(matches!(outcome, Err(Error::OutOfMemory(_))), "{outcome:?}");
        assert_eq!(launch(&program, "small"), Ok(16));
    });
}

#[test]
fn a_build_that_does_not_fit_fails_and_succeeds_with_more_room() {
    with_little_heap(|| {
        let body = "x = x * x + 1;".repeat(100);
        let functions = (0..500).map(|n| format!("void f{n}(int x) {{ {body} }}"));
        let source = functions.collect::<String>() + "kernel void k() {}";
        let mut program = Program::from_opencl_c(source.as_bytes(), fast().into()).unwrap();
        // Clang would inherit the limit.
        let binary = built(program, "").binary();
        program = Program::from_binary(&binary, fast().into()).unwrap();
        leave_address_space(STACKS + (17 << 20));
        // The first build has left free memory in the heap.
        let hoard: Vec<_> = (0..)
            .map(|_| vec![0u8; 4096])
            .take_while(|_| address_space_left() >= Some(STACKS + (17 << 20)))
            .collect();
        let outcome = program.build("");
        assert!(matches!(outcome, Err(Error::OutOfMemory(_))), "{outcome:?}");
        assert!(program.log().contains("so large"), "{}", program.log());
        drop(hoard);
        leave_address_space(1 << 30);
        assert_eq!(program.build(""), Ok(()));
    });
}

#[test]
fn a_failed_allocation_of_rusts_ends_only_the_work() {
    let work = || std::hint::black_box(Vec::<u8>::with_capacity(1 << 60)).len();
    // SAFETY: the work shares nothing.
    let outcome = unsafe { recoverable(work) };
    assert!(matches!(outcome, Err(Stopped::OutOfMemory)));
}
