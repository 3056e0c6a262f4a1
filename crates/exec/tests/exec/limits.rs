//! Each limit on a program or a launch refuses by name, in little memory.

use std::sync::Arc;

use ursa_exec::device::{self, Description};
use ursa_exec::{NdRange, Program, Result, Settings, limits};

use crate::harness::*;

/// Builds `source`, and runs its kernel `k` with an output buffer.
fn attempt(source: &str, range: NdRange, settings: &Settings) -> Result<()> {
    let mut program = Program::from_opencl_c(source.as_bytes(), Arc::new(settings.clone()))?;
    program.build("-cl-std=CL2.0")?;
    let out = Buffer::<i64>::zeroed(64);
    try_run(&kernel(&program, "k"), &range, &[out.arg()]).map(drop)
}

fn with_body(body: &str) -> String {
    format!("kernel void k(global long *out) {{ {body} }}")
}

fn group(size: u64) -> NdRange {
    NdRange::new(&[size], Some(&[size]))
}

#[track_caller]
fn assert_names(outcome: Result<()>, what: &str, limit: u64) {
    let error = outcome.unwrap_err().to_string();
    let is_named = error.contains(what) && error.contains(&limit.to_string());
    assert!(is_named, "{error}");
}

#[test]
fn what_is_too_large_for_a_program_is_refused() {
    confined(|| {
        let huge = vec![0; limits::PROGRAM_BYTES + 1];
        for load in [
            Program::from_spirv,
            Program::from_opencl_c,
            Program::from_binary,
        ] {
            let outcome = load(&huge, Arc::default()).map(drop);
            assert_names(outcome, "program", limits::PROGRAM_BYTES as u64);
        }
        let build = |source: &str| attempt(source, group(1), &reference());
        let variable = "global char huge[1L << 36];".to_owned() + &with_body("*out = huge[*out];");
        assert_names(build(&variable), "huge", limits::GLOBAL_VARIABLE_BYTES);
        let arguments = "typedef struct { char all[1 << 30]; } Huge; kernel void k(Huge huge) {}";
        assert_names(build(arguments), "arguments", limits::ARGUMENT_BYTES as u64);
    });
}

#[test]
fn what_is_too_large_for_a_launch_is_refused() {
    let with_array = |declaration: &str| {
        with_body(&format!(
            "volatile {declaration}; all[out[1]] = 1; barrier(0); *out = all[out[2]];"
        ))
    };
    confined(|| {
        for settings in &executors() {
            let run = |declaration, size| attempt(&with_array(declaration), group(size), settings);
            let outcome = run("local char all[1L << 36]", 1);
            assert_names(outcome, "local memory", limits::LOCAL_BYTES);
            for (array, size) in [("char all[1L << 36]", 1), ("char all[1 << 20]", 2048)] {
                assert_names(run(array, size), "private memory", limits::PRIVATE_BYTES);
            }
        }
        let run = |range| attempt(&with_body(""), range, &Settings::default());
        let square = NdRange::new(&[128, 128], Some(&[128, 128]));
        assert_names(run(square), "work-group", limits::WORK_GROUP_SIZE);
        let cube = NdRange::new(&[1 << 21; 3], None);
        assert_names(run(cube), "global size", limits::GLOBAL_SIZE);
    });
}

#[test]
fn a_kernel_that_inlining_would_blow_up_goes_to_the_reference_executor() {
    let doubling = |n| {
        format!(
            "long f{}(long x) {{ return x > 0 ? f{n}(f{n}(x)) : 7; }}\n",
            n + 1
        )
    };
    let source = "long f0(long x) { return x + get_local_id(0); }\n".to_owned()
        + &(0..70).map(doubling).collect::<String>()
        + &with_body("*out = f70(*out);");
    confined(|| {
        let program = build_source(&source, "", Settings::default());
        let out = Buffer::<i64>::zeroed(1);
        assert!(run(&program, "k", &[1], None, &[out.arg()]).is_reference());
        assert_eq!(out.to_vec(), [7]);
        let report = kernel(&program, "k").explain(None).unwrap().to_string();
        assert!(report.contains("too large"), "{report}");
    });
}

#[test]
fn runaway_recursion_fails_its_launch() {
    let source = |wait: &str| {
        format!(
            "long down(long n) {{
                volatile long here[100];
                here[0] = n;
                if (n == 3) {wait};
                return n == 0 ? 0 : down(n - 1) + here[0];
            }}"
        ) + &with_body("out[get_local_id(0)] = down(get_local_id(0) == 5 ? -1 : 9);")
    };
    confined(|| {
        for settings in &executors() {
            for (wait, size, limit) in [("", 64, 8 << 20), ("barrier(0)", 64, 4 << 20)] {
                let source = source(wait);
                assert_names(attempt(&source, group(size), settings), "recursion", limit);
                attempt(&source, group(4), settings).unwrap();
            }
        }
    });
}

#[test]
fn an_array_that_is_sized_at_run_time_must_fit_the_stack() {
    let source = |bytes: &str| {
        with_body(&format!(
            "volatile char *all = __builtin_alloca({bytes} + *out); all[*out] = 1;"
        ))
    };
    for settings in &executors() {
        attempt(&source("(1 << 20)"), group(1), settings).unwrap();
        for bytes in ["(9 << 20)", "-16L"] {
            let outcome = attempt(&source(bytes), group(1), settings);
            assert_names(outcome, "stack", 8 << 20);
        }
    }
}

#[test]
fn programs_get_the_limits_and_macros_of_their_device() {
    static SMALL: Description = Description {
        work_group_size: 32,
        global_size: 1000,
        local_bytes: 100,
        global_variable_bytes: 200,
        sub_group_sizes: &[8],
        default_sub_group_size: 8,
        opencl_c_extensions: &["cl_khr_subgroups"],
        ..device::CPU
    };
    for mut settings in executors() {
        settings.device = &SMALL;
        let run = |source: &str, range| attempt(source, range, &settings);
        assert_names(run(&with_body(""), group(33)), "work-item size", 32);
        let many = NdRange::new(&[1001], None);
        assert_names(run(&with_body(""), many), "global size", 1000);
        let local = with_body("volatile local long some[16]; some[*out] = 1;");
        assert_names(run(&local, group(1)), "local memory", 100);
        let variable = "global char big[201]; kernel void k(global long *out) { big[*out] = 1; }";
        assert_names(run(variable, group(1)), "big", 200);
        let wide = format!(
            "__attribute__((intel_reqd_sub_group_size(16))) {}",
            with_body("")
        );
        assert_names(run(&wide, group(16)), "sub-groups", 8);

        let source =
            with_body("*out = get_max_sub_group_size();") + "\n#ifdef cl_khr_fp16\n#error\n#endif";
        let program = build_source(&source, "-cl-std=CL2.0", settings);
        let (kernel, out) = (kernel(&program, "k"), Buffer::<i64>::zeroed(1));
        try_run(&kernel, &group(32), &[out.arg()]).unwrap();
        assert_eq!((out.to_vec()[0], kernel.info().max_group_size), (8, 32));
    }
}
