//! A program's states, options, variables, function pointers and binaries.

use std::sync::{Arc, LazyLock};

use ursa_exec::{BinaryType, Error, NdRange, Program, Settings, Status, limits};
use ursa_os::settings::Variables;

use crate::harness::*;

pub static COUNTER: LazyLock<Vec<u8>> = LazyLock::new(|| assemble(include_str!("counter.spvasm")));

/// The counter, not yet built.
pub fn counter(settings: Settings) -> Program {
    Program::from_spirv(&COUNTER, Arc::new(settings)).unwrap()
}

pub fn count(program: &Program) -> i32 {
    let out = Buffer::zeroed(1);
    run(program, "count", &[1], None, &[out.arg()]);
    out.to_vec()[0]
}

#[test]
fn each_step_sets_the_status_and_the_binary_type() {
    let state = |program: &Program| {
        (
            program.status(),
            program.binary_type(),
            program.executable().is_ok(),
        )
    };
    let mut program = counter(reference());
    assert_eq!(state(&program), (Status::None, BinaryType::None, false));
    let (_, result) = Program::link(&[&program], "", Arc::default());
    assert!(matches!(result, Err(Error::InvalidOperation(_))));
    program.compile("-O2", &[]).unwrap();
    assert_eq!(
        state(&program),
        (Status::Success, BinaryType::Object, false)
    );
    assert_eq!(
        (program.options(), program.il()),
        ("-O2", Some(&COUNTER[..]))
    );
    let (mut linked, _) = Program::link(&[&program], "", Arc::default());
    assert_eq!(
        state(&linked),
        (Status::Success, BinaryType::Executable, true)
    );
    linked.build("").unwrap();
    assert_eq!(count(&linked), 101);
    assert!(program.build("-bad").is_err());
    assert_eq!(state(&program), (Status::Error, BinaryType::None, false));
}

#[test]
fn options_are_accepted_ignored_or_refused_by_name() {
    let mut program = counter(reference());
    program
        .build(r#"-cl-std=CL3.0 -cl-fast-relaxed-math -cl-opt-disable -D A -I "a b" -O3 -g -w"#)
        .unwrap();
    assert_eq!(program.log(), "");
    program.build("-cl-nv-verbose -ze-opt-level=2").unwrap();
    assert!(
        program.log().contains("`-cl-nv-verbose`") && program.log().contains("`-ze-opt-level=2`")
    );
    let refused = [
        "-fplugin=x.so",
        "-load",
        "-o",
        "-Xclang",
        "-MF",
        "@file",
        "-cl-std=CL9",
        "-create-library",
        "-D",
        "\"open",
        "#",
    ];
    for option in refused {
        assert!(
            matches!(program.build(option), Err(Error::InvalidOptions(_))),
            "{option}"
        );
        assert!(program.log().contains(option), "{}", program.log());
    }
}

#[test]
fn specialisation_constants_are_checked_when_set() {
    let mut program = counter(reference());
    assert_eq!(
        program.set_spec_constant(8, &[0; 4]),
        Err(Error::UnknownSpecConstant(8))
    );
    assert!(matches!(
        program.set_spec_constant(7, &[0; 8]),
        Err(Error::SpecConstantSize { expected: 4, .. })
    ));
    program.set_spec_constant(7, &5i32.to_le_bytes()).unwrap();
    assert_eq!(count(&built(program, "")), 105);
}

#[test]
fn the_host_kernels_and_c_callers_share_one_variable_per_program() {
    for settings in executors() {
        let [program, other] = [0; 2].map(|_| built(counter(settings.clone()), ""));
        let executable = program.executable().unwrap();
        let (total, add) = (
            executable.global("total").unwrap(),
            executable.function_pointer("add").unwrap(),
        );
        assert_eq!(
            (total.size, executable.function_pointer("add")),
            (4, Ok(add))
        );
        // SAFETY: those are the types in the module, and the program is alive.
        let after_call = unsafe {
            *(total.address as *mut i32) += 1000;
            std::mem::transmute::<usize, extern "C" fn(i32) -> i32>(add)(20)
        };
        assert_eq!(
            (after_call, count(&program), count(&other)),
            (1120, 1121, 101)
        );
        assert_eq!(
            executable.global("add"),
            Err(Error::NoSuchGlobal("add".into()))
        );
        assert_eq!(
            executable.function_pointer("total"),
            Err(Error::NoSuchFunction("total".into()))
        );
        assert!(executable.function_pointer("count").is_ok());
    }
}

/// Builds `text`, and calls its `int f(int)` through a pointer.
fn call_from_c(text: &str, argument: i32) -> i32 {
    let program = build_source(text, "-cl-std=CL3.0", Settings::default());
    let address = program.executable().unwrap().function_pointer("f").unwrap();
    // SAFETY: that is the function's type, and the program is alive.
    unsafe { std::mem::transmute::<usize, extern "C" fn(i32) -> i32>(address)(argument) }
}

#[test]
fn a_function_called_from_c_is_the_only_item_of_its_launch() {
    let text = "int f(int x) {
        barrier(CLK_LOCAL_MEM_FENCE);
        return work_group_reduce_add(x) + 10 * get_global_size(0) + 100 * get_global_id(0);
    }";
    assert_eq!(call_from_c(text, 3), 13);
}

#[test]
fn forced_inlining_does_not_grow_without_bound() {
    let level = |inner: u32| {
        let body = format!("return x & 1 ? f{inner}(x / 2) + 1 : f{inner}(x / 4);");
        format!(
            "__attribute__((always_inline)) int f{}(int x) {{ {body} }}",
            inner + 1
        )
    };
    let levels: String = (0..40).map(level).collect();
    let text = format!("int f0(int x) {{ return 0; }} {levels} int f(int x) {{ return f40(x); }}");
    assert_eq!(call_from_c(&text, 0xfff), 12);
}

#[test]
fn a_kernel_outlives_its_program() {
    let kernel = kernel(&built(counter(reference()), ""), "count");
    let out = Buffer::<i32>::zeroed(1);
    try_run(&kernel, &NdRange::new(&[3], None), &[out.arg()]).unwrap();
    assert_eq!(out.to_vec(), [103]);
}

#[test]
fn a_binary_keeps_the_specialisation_and_loads_for_any_cpu() {
    let mut program = counter(Settings::default());
    program.set_spec_constant(7, &9i32.to_le_bytes()).unwrap();
    let binary = built(program, "-cl-mad-enable").binary();
    let loaded = Program::from_binary(&binary, Arc::new(oldest_cpu())).unwrap();
    assert_eq!(
        (loaded.status(), loaded.binary_type()),
        (Status::None, BinaryType::Executable)
    );
    let loaded = built(loaded, "");
    assert_eq!((count(&loaded), loaded.binary()), (109, binary));
}

pub fn oldest_cpu() -> Settings {
    let level = if cfg!(target_arch = "x86_64") {
        "x86-64"
    } else {
        "generic"
    };
    Settings::from_variables(Variables::with(|name| {
        (name == "URSA_CPU").then(|| level.into())
    }))
    .unwrap()
}

/// One sample of each format that was ever released. Each is the counter, with a step of 9, linked
/// with OpenCL C's `int add(int); kernel void twice(global int *out) { *out = 2 * add(5); }`.
#[test]
fn binaries_of_every_format_still_run() {
    let samples: &[&[u8]] = &[include_bytes!("binaries/format-1.bin")];
    for sample in samples {
        let loaded = Program::from_binary(sample, Arc::default()).unwrap();
        assert!(loaded.binary() == *sample, "it is saved with other bytes");
        let program = built(Program::from_binary(sample, Arc::default()).unwrap(), "");
        let out = Buffer::<i32>::zeroed(1);
        run(&program, "twice", &[1], None, &[out.arg()]);
        assert_eq!((out.to_vec()[0], count(&program)), (210, 114));
    }
}

/// The sample is SPIR-V for `kernel void k(global float *v) { v[0] = v[0] != v[0]; }`, built with
/// `-DA='1 "' -DB=a\ b '-cl-mad-enable' # -cl-finite-math-only`.
#[test]
fn a_binary_keeps_what_its_options_meant() {
    let finds_nan = |binary: &[u8]| {
        let program = built(Program::from_binary(binary, Arc::new(fast())).unwrap(), "");
        let value = Buffer::from(&[f32::NAN]);
        run(&program, "k", &[1], None, &[value.arg()]);
        (value.to_vec() == [1.0], program.binary())
    };
    let (found, again) = finds_nan(include_bytes!("binaries/format-1-quoted.bin"));
    assert!(found && finds_nan(&again).0);

    let binary = built(counter(reference()), r#"-I today's -DA='\' -DB="\" a"\"#).binary();
    let loaded = built(Program::from_binary(&binary, Arc::default()).unwrap(), "");
    assert_eq!((count(&loaded), loaded.binary()), (101, binary));
}

#[test]
fn every_damaged_or_shortened_binary_is_refused() {
    let (binary, settings) = (
        built(counter(reference()), "").binary(),
        Arc::<Settings>::default(),
    );
    let refusal = |bytes: &[u8]| match Program::from_binary(bytes, settings.clone()) {
        Err(Error::InvalidBinary(cause)) => cause,
        _ => panic!("a damaged binary was accepted"),
    };
    for index in 0..binary.len() {
        let mut damaged = binary.clone();
        damaged[index] ^= 2;
        let expected = match index {
            ..8 => "not made by Ursa",
            8..16 => "its format is",
            _ => "checksum",
        };
        assert!(refusal(&damaged).contains(expected));
        refusal(&binary[..index]);
    }
}

#[test]
fn each_fault_of_a_range_has_its_own_error() {
    let text = "kernel void any(local int *l) {}
        __attribute__((reqd_work_group_size(4, 2, 1))) kernel void fixed() {}";
    let program = build_source(text, "", reference());
    let any = |range: NdRange| try_run(&kernel(&program, "any"), &range, &[Arg::Local(4)]);
    let fixed = |range: NdRange| try_run(&kernel(&program, "fixed"), &range, &[]);
    let range = NdRange::new;
    assert_eq!(
        any(range(&[], None)).err(),
        Some(Error::InvalidDimensions(0))
    );
    assert!(matches!(
        any(range(&[1 << 40, 1 << 40], None)),
        Err(Error::InvalidGlobalSize(_))
    ));
    let past_the_end = NdRange {
        offset: [0, u64::MAX, 0],
        ..range(&[1, 1], None)
    };
    assert_eq!(any(past_the_end).err(), Some(Error::InvalidGlobalOffset(1)));
    assert!(matches!(
        any(range(&[1 << 14], Some(&[1 << 14]))),
        Err(Error::InvalidItemSize(_))
    ));
    for (global, local) in [
        ([10, 1], [4, 1]),
        ([4, 1], [0, 1]),
        ([128, 128], [128, 128]),
    ] {
        assert!(matches!(
            any(range(&global, Some(&local))),
            Err(Error::InvalidLocalSize(_))
        ));
    }
    assert!(matches!(
        fixed(range(&[8, 8], Some(&[2, 4]))),
        Err(Error::InvalidLocalSize(_))
    ));
    assert_eq!(
        fixed(range(&[8, 8], None)).unwrap().geometry.local,
        [4, 2, 1]
    );
    assert_eq!(any(range(&[0], None)).unwrap().units, 0);
    let too_much = [Arg::Local(limits::LOCAL_BYTES + 1)];
    let result = try_run(&kernel(&program, "any"), &range(&[1], None), &too_much);
    assert_eq!(
        result.err(),
        Some(Error::TooMuchLocalMemory {
            needed: limits::LOCAL_BYTES + 1,
            limit: limits::LOCAL_BYTES
        })
    );
}

#[test]
fn bad_settings_are_refused_by_name() {
    for (name, value) in [
        ("URSA_CPU", "z80"),
        ("URSA_WIDTH", "3"),
        ("URSA_WIDTH", "128"),
        ("URSA_CHECK", "races"),
        ("URSA_EXPLAIN", "ir,"),
    ] {
        let variables = Variables::with(|asked| (asked == name).then(|| value.into()));
        let error = Settings::from_variables(variables).unwrap_err();
        assert!(
            error.to_string().starts_with(&format!("{name}={value} ")),
            "{error}"
        );
    }
}
