//! The compiler as a guest in a process that forks, has small stacks, or traps on floats.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use ursa_exec::{Error, Settings};
use ursa_llvm::{Effort, Module, Target};

use crate::harness::*;
use crate::programs::{count, counter};

#[test]
fn a_child_forked_during_compiles_can_compile() {
    in_child(|| {
        let (stop, shared) = (AtomicBool::new(false), built(counter(reference()), ""));
        let compile = || count(&built(counter(Settings::default()), ""));
        thread::scope(|scope| {
            scope.spawn(|| {
                while !stop.load(Ordering::Relaxed) {
                    assert_eq!(compile(), 101);
                }
            });
            let statuses = [0; 8].map(|_| in_fork(|| compile() == 101 && count(&shared) == 101));
            stop.store(true, Ordering::Relaxed);
            assert_eq!(statuses, [0; 8]);
        });
    });
}

/// The wait status of a forked child that runs `check`.
pub fn in_fork(check: impl Fn() -> bool) -> i32 {
    let mut status = -1;
    // SAFETY: the child only runs the check and exits; the alarm ends it if it hangs.
    unsafe {
        match libc::fork() {
            0 => {
                libc::alarm(120);
                libc::_exit(i32::from(!check()))
            }
            child => libc::waitpid(child, &mut status, 0),
        }
    };
    status
}

#[test]
fn a_thread_with_a_small_stack_can_build_and_launch() {
    let nested = (0..100).fold("*out".to_owned(), |inner, n| {
        format!("(*out > {n} ? {inner} + 1 : {n})")
    });
    let text = format!("kernel void k(global int *out) {{ *out = {nested}; }}");
    let work = move || {
        executors().map(|settings| {
            let out = Buffer::from(&[500]);
            run(
                &build_source(&text, "", settings),
                "k",
                &[1],
                None,
                &[out.arg()],
            );
            out.to_vec()[0]
        })
    };
    let small = thread::Builder::new().stack_size(64 << 10);
    assert_eq!(small.spawn(work).unwrap().join().unwrap(), [600; 2]);
}

#[cfg(target_arch = "x86_64")]
#[test]
fn the_callers_floating_point_mode_neither_matters_nor_changes() {
    unsafe extern "C" {
        fn feenableexcept(exceptions: i32) -> i32;
        fn fedisableexcept(exceptions: i32) -> i32;
    }
    const ALL_EXCEPTIONS: i32 = 0x3d;
    let text = "kernel void k(global float *out) { float two = 2; *out = __builtin_sqrtf(two); }";
    let program = ursa_exec::Program::from_opencl_c(text.as_bytes(), Default::default());
    let program = program.unwrap();
    // SAFETY: the mode is this thread's own, and it does no arithmetic until that is restored.
    unsafe { feenableexcept(ALL_EXCEPTIONS) };
    let program = built(program, "");
    let report = kernel(&program, "k").explain(None);
    // SAFETY: as above.
    assert_eq!(unsafe { fedisableexcept(ALL_EXCEPTIONS) }, ALL_EXCEPTIONS);
    assert!(report.is_ok());
    let out = Buffer::<f32>::zeroed(1);
    run(&program, "k", &[1], None, &[out.arg()]);
    assert_eq!(out.to_vec(), [std::f32::consts::SQRT_2]);
}

#[test]
fn threads_that_race_to_compile_one_kernel_all_run_it() {
    let program = build_source(
        "kernel void k(global int *out, int n) { *out = 2 * n; }",
        "",
        Settings::default(),
    );
    thread::scope(|scope| {
        for n in 0..8 {
            let program = &program;
            scope.spawn(move || {
                let out = Buffer::<i32>::zeroed(1);
                run(program, "k", &[1], None, &[out.arg(), Arg::value(n)]);
                assert_eq!(out.to_vec(), [2 * n]);
            });
        }
    });
}

#[test]
fn released_programs_give_their_code_back() {
    let executable_bytes = || -> u64 {
        let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
        let ranges = maps
            .lines()
            .filter_map(|line| line.split_once(" r-xp")?.0.split_once('-'));
        let address = |text| u64::from_str_radix(text, 16).unwrap();
        ranges
            .map(|(start, end)| address(end) - address(start))
            .sum()
    };
    in_child(|| {
        let before = executable_bytes();
        for _ in 0..5 * scale() {
            let program = built(counter(Settings::default()), "");
            program
                .executable()
                .unwrap()
                .function_pointer("add")
                .unwrap();
            assert!(count(&program) == 101 && executable_bytes() > before);
        }
        assert_eq!(executable_bytes(), before);
    });
}

#[test]
fn errors_inside_llvm_fail_the_call_and_not_the_process() {
    let emit = |ir: &str| Module::parse(ir)?.emit_object(&Target::host(), Effort::Default);
    let unselectable =
        "define i32 @f() { %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()\n ret i32 %id }";
    for ir in ["define nonsense", unselectable, unselectable] {
        assert!(matches!(emit(ir), Err(Error::Backend(_))), "{ir}");
    }
    let mut module = Module::parse("define void @f() { ret void }").unwrap();
    assert!(module.run_passes(&Target::host(), "no-such-pass").is_err());
    assert!(module.link_ir("define void @f() { ret void }").is_err());
    let object = emit(
        "define void @f(ptr %p) { %a = alloca [5000 x i8]\n store ptr %a, ptr %p\n ret void }",
    );
    assert!((5000..6000).contains(&object.unwrap().frame_bytes));
}

/// Exit handlers of the host may run after the destructors of LLVM's statics, as this one does.
#[test]
fn a_program_can_be_built_while_the_process_exits() {
    static ARMED: AtomicBool = AtomicBool::new(false);
    #[used]
    #[unsafe(link_section = ".fini_array")]
    static AT_THE_VERY_END: extern "C" fn() = compile_again;
    extern "C" fn arm() {
        ARMED.store(true, Ordering::Relaxed);
    }
    extern "C" fn compile_again() {
        if ARMED.load(Ordering::Relaxed) {
            let counts = executors().map(|settings| count(&built(counter(settings), "")));
            println!("counted {counts:?} at exit");
        }
    }
    let printed = in_child(|| {
        assert_eq!(count(&built(counter(Settings::default()), "")), 101);
        // SAFETY: the handler is a plain function.
        assert_eq!(unsafe { libc::atexit(arm) }, 0);
    });
    assert!(printed.is_none_or(|printed| printed.contains("counted [101, 101] at exit")));
}
