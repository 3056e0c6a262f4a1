//! The OpenCL C front end.

use std::sync::Arc;

use ursa_exec::{
    Access, ArgumentKind, BinaryType, Error, Header, Listings, Program, Settings, Status,
};

use crate::harness::*;

fn source(text: &str) -> Program {
    Program::from_opencl_c(text.as_bytes(), Arc::new(reference())).unwrap()
}

fn compiled(text: &str, headers: &[Header]) -> Program {
    let mut program = source(text);
    assert!(
        program.compile("-cl-std=CL3.0", headers).is_ok(),
        "{}",
        program.log()
    );
    program
}

/// What one work-item of kernel `k` writes to its only argument.
fn output(program: &Program, length: usize) -> Vec<i32> {
    let out = Buffer::zeroed(length);
    run(program, "k", &[1], None, &[out.arg()]);
    out.to_vec()
}

#[test]
fn arguments_of_every_kind_arrive() {
    let text = "typedef struct { char c; long l; } S;
        kernel void k(global long *out, char a, S s, ushort b, float3 v, local int *l,
                      constant int *c, long16 wide) {
            l[1] = c[1]; s.l += 1;
            out[0] = a; out[1] = s.c; out[2] = s.l; out[3] = b; out[4] = v.z; out[5] = l[1];
            out[6] = wide.sf;
        }";
    for settings in executors() {
        let (out, constants) = (Buffer::<i64>::zeroed(7), Buffer::from(&[0, 9]));
        let args = [
            out.arg(),
            Arg::value(-3i8),
            Arg::value([4i64, 1 << 40]),
            Arg::value(65535u16),
            Arg::value([0f32, 0., 8., 0.]),
            Arg::Local(8),
            constants.arg(),
            Arg::value([-7i64; 16]),
        ];
        run(&build_source(text, "", settings), "k", &[1], None, &args);
        assert_eq!(out.to_vec(), [-3, 4, (1 << 40) + 1, 65535, 8, 9, -7]);
    }
}

#[test]
fn arguments_and_attributes_are_described() {
    let text = "__attribute__((reqd_work_group_size(2, 3, 1), vec_type_hint(uint4)))
        __attribute__((intel_reqd_sub_group_size(8)))
        kernel void k(global const int *restrict in, write_only image2d_t image, sampler_t s) {
            local short seen[5]; seen[*in] = 1;
        }";
    let kernel = kernel(&build_source(text, "", reference()), "k");
    let info = kernel.info();
    let kinds: Vec<_> = info.args.iter().map(|arg| (arg.kind, arg.size)).collect();
    let image = ArgumentKind::Image(Access::WriteOnly);
    assert_eq!(
        kinds,
        [
            (ArgumentKind::Global, 8),
            (image, size_of::<ursa_exec::image::Descriptor>()),
            (ArgumentKind::Sampler, 4)
        ]
    );
    let first = info.args[0].declaration.as_ref().unwrap();
    assert_eq!(
        (first.name.as_str(), first.type_name.as_str()),
        ("in", "int*")
    );
    assert!(first.is_const && first.is_restrict && !first.is_volatile);
    assert_eq!(
        (info.required_local_size, info.sub_group_size),
        (Some([2, 3, 1]), 8)
    );
    assert_eq!(info.local_bytes, 10);
    assert_eq!(
        info.attributes,
        "reqd_work_group_size(2,3,1) intel_reqd_sub_group_size(8) vec_type_hint(uint4)"
    );
}

#[test]
fn division_never_traps() {
    let text = "kernel void k(global int *v) {
        int4 q = (int4)(v[0], 9, 9, v[0]) / (int4)(v[1], v[2], 3, v[2]);
        v[3] = v[0] / v[1] + v[0] % v[1] + v[0] / -1 + (uint)v[0] % (uint)v[2] + v[1] / 0 + q.x + q.y;
        v[4] = q.z; v[5] = -7 / v[1]; v[6] = v[0] / 2;
    }";
    for settings in executors() {
        let values = Buffer::from(&[i32::MIN, -1, 0, 0, 0, 0, 0]);
        run(
            &build_source(text, "-w", settings),
            "k",
            &[1],
            None,
            &[values.arg()],
        );
        assert_eq!(values.to_vec()[4..], [3, 7, i32::MIN / 2]);
    }
}

#[test]
fn a_quotient_and_its_remainder_take_one_division() {
    let divisions = |expression: &str| {
        let text = format!(
            "kernel void k(global int *v, int n) {{ v += get_global_id(0); *v = {expression}; }}"
        );
        let settings = Settings {
            width: Some(8),
            ..fast()
        };
        let listings = Listings {
            assembly: true,
            ..Listings::default()
        };
        let kernel = kernel(&build_source(&text, "", settings), "k");
        let code = kernel.explanation(listings).unwrap();
        code.lines()
            .filter(|line| line.starts_with('\t') && line.contains("div"))
            .count()
    };
    let alone = divisions("*v / n");
    assert!(alone > 0 && divisions("*v / n + *v % n") == alone);
}

#[test]
fn types_beyond_the_language_are_passed_and_divided() {
    let text = "typedef int int1 __attribute__((ext_vector_type(1)));
        typedef int int5 __attribute__((ext_vector_type(5)));
        kernel void k(global int *v, int1 one, __bf16 unused, sampler_t s, _BitInt(100) minus_one) {
            v[1] = (one / (int1)(v[0])).x + ((int5)(8) % (int5)(v[0])).s4;
            v[2] = 6 / minus_one + (unsigned _BitInt(7))5 / (unsigned _BitInt(7))v[0];
            if (v[0]) printf(\"%d %d %d %d\", one, unused, s, minus_one);
        }";
    for settings in executors() {
        let values = Buffer::from(&[0; 3]);
        let (one, unused, sampler) = (Arg::value(1), Arg::value(0u16), Arg::value(0));
        let args = [values.arg(), one, unused, sampler, Arg::value(-1i128)];
        run(&build_source(text, "-w", settings), "k", &[1], None, &args);
        assert_eq!(values.to_vec(), [0, 1, -1]);
    }
}

#[test]
fn variables_start_with_their_initial_values() {
    let text = r#"typedef struct { char tag; float4 v; global int *p; constant char *name; } S;
        global int numbers[4] = { 1, 2, 3, 4 };
        static global S s = { 7, (float4)(0.5f, 1, 2, 3), &numbers[2], "addrspace(3) spir_func" };
        constant double table[2] = { 10, 20 };
        global half zero;
        kernel void k(global int *out) {
            static global int calls = 100;
            out[0] = s.tag; out[1] = s.v.w; out[2] = (*s.p)++; out[3] = s.name[10];
            out[4] = table[out[4] + 1]; out[5] = ++calls;
        }"#;
    let text = format!("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n{text}");
    for settings in executors() {
        let program = build_source(&text, "-cl-std=CL3.0", settings);
        assert_eq!(output(&program, 6), [7, 3, 3, '3' as i32, 20, 101]);
        assert_eq!(output(&program, 6), [7, 3, 4, '3' as i32, 20, 102]);
        assert_eq!(
            program
                .executable()
                .unwrap()
                .global("numbers")
                .unwrap()
                .size,
            16
        );
    }
}

#[test]
fn pointers_may_start_as_null_or_as_a_number() {
    let text = "global int *unset, *pair[2] = { 0, (global int *)8 + 1 };
        local int *none = NULL;
        int *number = (int *)16;
        kernel void k(global int *out) {
            out[0] = !unset + !none + !pair[0]; out[1] = (long)pair[1]; out[2] = (long)number;
        }";
    let program = build_source(text, "-cl-std=CL3.0", reference());
    assert_eq!(output(&program, 3), [3, 12, 16]);
}

#[test]
fn addresses_of_local_variables_work_in_constants() {
    let text = "kernel void k(global int *out) {
        local char pad[3]; local int a[4], b;
        local int *both[] = { &a[2], &b };
        pad[0] = 1; *both[0] = 5; *both[1] = 6;
        out[0] = a[2]; out[1] = b; out[2] = (ulong)&a[3] - (ulong)a; out[3] = (ulong)a % 4;
    }";
    for settings in executors() {
        assert_eq!(output(&build_source(text, "", settings), 4), [5, 6, 12, 0]);
    }
}

#[test]
fn names_of_the_c_library_are_the_programs_own() {
    let text = "void memcpy(global int *out) { *out += 1; }
        typedef struct { int v[300]; } Big;
        kernel void k(global int *out) { *(global Big *)(out + 300) = *(global Big *)out; memcpy(out); }";
    let out = output(&build_source(text, "", reference()), 600);
    assert_eq!((out[0], out[300]), (1, 0));
}

#[test]
fn the_log_has_the_users_line_numbers() {
    let mut program =
        source("\u{feff}// größe\r\nkernel void k(global int *out) {\r\n  *out = missing;\r\n}");
    assert!(matches!(program.build(""), Err(Error::Compile(_))));
    assert_eq!(program.status(), Status::Error);
    assert!(
        program
            .log()
            .contains(":3:10: error: use of undeclared identifier 'missing'"),
        "{}",
        program.log()
    );
    program.build("-D missing=4").unwrap();
    assert_eq!((output(&program, 1), program.log()), (vec![4], ""));
}

#[test]
fn warnings_reach_the_log_and_can_be_errors() {
    let mut program = source("#warning careful\nkernel void k() {}");
    program.build("").unwrap();
    assert!(program.log().contains("careful"));
    assert!(program.build("-Werror").is_err());
    assert_eq!(program.executable().err(), Some(Error::NotExecutable));
}

#[test]
fn inline_assembly_and_missing_functions_fail_the_build() {
    let mut program = source("kernel void k() { __asm__(\"nop\"); }");
    assert!(program.build("").is_err() && program.log().contains("`k` has inline assembly"));
    let mut program = source("int absent(int); kernel void k(global int *p) { *p = absent(1); }");
    assert_eq!(
        program.build(""),
        Err(Error::Link("error: undefined function `absent`\n".into()))
    );
}

#[test]
fn items_that_wait_have_room_to_align_their_frames() {
    let text = "kernel void k(global int *out) {
        volatile int x[16384] __attribute__((aligned(65536)));
        x[0] = x[16383] = get_local_id(0);
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_local_id(0)] = x[0] + x[16383] + (size_t)x % 65536;
    }";
    let (program, out) = (
        build_source(text, "", reference()),
        Buffer::<i32>::zeroed(16),
    );
    run(&program, "k", &[16], Some(&[16]), &[out.arg()]);
    assert!(out.to_vec().into_iter().eq((0..32).step_by(2)));
}

#[test]
fn include_paths_may_hold_spaces_and_their_files_may_change() {
    let (folder, cache) = (
        tempfile::Builder::new().prefix("a b").tempdir().unwrap(),
        tempfile::tempdir().unwrap(),
    );
    let text = "#include \"value.h\"\nkernel void k(global int *out) { *out = VALUE + MORE; }";
    let options = format!("-I \"{}\" -DMORE=\"(1 + 2)\"", folder.path().display());
    for value in [10, 20] {
        std::fs::write(
            folder.path().join("value.h"),
            format!("#define VALUE {value}"),
        )
        .unwrap();
        let mut settings = reference();
        settings.cache_dir = Some(cache.path().into());
        assert_eq!(
            output(&build_source(text, &options, settings), 1),
            [value + 3]
        );
    }
}

#[test]
fn units_with_headers_link_through_a_library() {
    let shared = b"inline int twice(int x) { return 2 * x; } extern global int total; int add(int);
        kernel void other(global int *);";
    let headers = [Header {
        name: "lib/shared.h",
        source: shared,
    }];
    let main = compiled(
        "#include <lib/shared.h>
        static global int own = 1;
        kernel void k(global int *out) {
            local int mine; mine = 8;
            out[0] = add(twice(own)); out[1] = total; other(out + 2); out[3] = mine;
        }",
        &headers,
    );
    let helper = compiled(
        "#include \"lib/shared.h\"
        global int total = 40; static global int own = 100;
        int add(int x) { total += twice(x); return own; }
        kernel void other(global int *out) { volatile local int theirs; theirs = 9; *out = theirs; }",
        &headers,
    );
    let (library, result) = Program::link(&[&helper], "-create-library", Arc::new(reference()));
    assert_eq!(
        (result, library.binary_type()),
        (Ok(()), BinaryType::Library)
    );
    let library = Program::from_binary(&library.binary(), Arc::new(reference())).unwrap();
    let (program, result) = Program::link(&[&main, &library], "", Arc::new(reference()));
    assert_eq!(result, Ok(()));
    assert_eq!(output(&program, 4), [100, 44, 9, 8]);
    let (twice, result) = Program::link(&[&main, &helper, &library], "", Arc::new(reference()));
    assert!(result.is_err() && twice.log().contains("`add` is defined more than once"));
}

#[test]
fn a_header_cannot_be_written_outside_its_folder() {
    let mut program = source("kernel void k() {}");
    assert!(
        program
            .compile(
                "",
                &[Header {
                    name: "../a.h",
                    source: b""
                }]
            )
            .is_err()
    );
    assert!(program.log().contains("`../a.h`"));
}

#[test]
fn every_standard_option_and_version_builds() {
    let all = "-cl-denorms-are-zero -cl-fast-relaxed-math -cl-finite-math-only -cl-mad-enable \
        -cl-fp32-correctly-rounded-divide-sqrt -cl-no-signed-zeros -cl-single-precision-constant \
        -cl-uniform-work-group-size -cl-unsafe-math-optimizations -cl-kernel-arg-info \
        -cl-no-subgroup-ifp -cl-opt-disable -cl-strict-aliasing -g -Werror -DGONE -U GONE";
    let text = "#if defined GONE || !defined __FAST_RELAXED_MATH__ || !defined cl_khr_fp64
        #error wrong macros
        #endif
        kernel void k(global int *out) { out[0] = __OPENCL_C_VERSION__; out[1] = sizeof 1.0; }";
    let versions = [
        ("", 120),
        ("CL1.0", 100),
        ("CL1.1", 110),
        ("CL2.0", 200),
        ("CL3.0", 300),
    ];
    for (name, version) in versions {
        let standard = if name.is_empty() { "" } else { "-cl-std=" };
        let program = build_source(text, &format!("{all} {standard}{name}"), reference());
        assert_eq!(output(&program, 2), [version, 4]);
    }
}

#[test]
fn a_source_that_crashes_clang_or_ends_its_stack_fails_its_build() {
    let too_deep = format!(
        "kernel void k(global int *p) {{ *p = {}1; }}",
        "!".repeat(1 << 20)
    );
    for text in ["#pragma clang __debug crash", &too_deep] {
        let mut program = source(text);
        assert!(matches!(program.build(""), Err(Error::Compile(_))));
        assert!(program.log().contains("clang stopped"), "{}", program.log());
    }
}

#[test]
fn attributes_for_native_linkers_and_optimisers_change_nothing() {
    let text = r#"__attribute__((used, annotate("a"), optnone, noinline)) static int one(void) { return 1; }
        __attribute__((weak, visibility("hidden"))) int two(void) { return 2; }
        __attribute__((used, visibility("hidden"))) constant int table[] = { 3, 4 };
        kernel void k(global int *out) { *out = one() + two() + table[*out]; }"#;
    for settings in executors() {
        assert_eq!(output(&build_source(text, "-w", settings), 1), [6]);
    }
}

#[test]
fn only_white_space_and_double_quotes_split_options() {
    let text = "kernel void k(global int *out) { *out = X; }";
    for (options, value) in [
        ("-D X='0'", 48),
        (r"-DX='\n'", 10),
        (r"-DX='\\'", 92),
        ("-DX='#'", 35),
        (r#"-DX=1" + "2"#, 3),
        (r#""-DX=sizeof \"a b\"""#, 4),
        ("\u{feff}-DX=Y+Z\t-DY=1\r\n-DZ=4\r\n", 5),
        ("-I today's -I $(x) -I -o -DX=6", 6),
    ] {
        let program = build_source(text, options, reference());
        assert_eq!(output(&program, 1), [value], "{options}");
    }
}

#[test]
fn a_programs_own_function_is_one_more_overload_of_a_built_in() {
    let folder = tempfile::tempdir().unwrap();
    let header = "\u{feff}#define OWN __attribute__((overloadable))\r\n";
    std::fs::write(folder.path().join("own.h"), header).unwrap();
    let options = format!("-Werror -D x=real -D p -I {}", folder.path().display());
    let mad = "int mad(int a, int b, int c) { return 100; }";
    let both = "mad(x, x, x) + mad(1, 1, 1)";
    for (own, value, expected) in [
        (format!("__attribute__((overloadable)) {mad}"), both, 108),
        (format!("#include <own.h>\r\nstatic OWN {mad}"), both, 108),
        (mad.into(), both, 108),
        (format!("typedef int step; {mad}"), "(step)mad(x, x, x)", 8),
        ("int min(int a, int b) { return 7; }".into(), "min(1, 2)", 7),
        (
            "int __attribute__((overloadable)) max(int, int);".into(),
            "2 * max(x, 1.0f)",
            5,
        ),
        (
            "int dot(int2 a, int2 b) { return 0; }".into(),
            "dot((float2)x, (float2)2)",
            10,
        ),
    ] {
        let text = format!(
            "\u{feff}{own} kernel void k(global int *out) {{
                float x = 2.5f; out[0] = {value}; out[1] = __LINE__; }}"
        );
        let program = build_source(&text, &options, reference());
        let line = own.lines().count() as i32 + 1;
        assert_eq!(output(&program, 2), [expected, line], "{own}");
    }
}

#[test]
fn headers_come_from_clang_itself_and_from_the_current_folder() {
    let Some(mut command) = rerun() else {
        let text = "#include <stddef.h>\n#include <own.h>
            typedef struct { int a, b; } Pair;
            kernel void k(global int *out) { *out = OWN + offsetof(Pair, b); }";
        let mut settings = reference();
        settings.cache_dir = Some("cache".into());
        return println!("{:?}", output(&build_source(text, "", settings), 1));
    };
    let folder = tempfile::tempdir().unwrap();
    let write = |name, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    write("opencl-c-base.h", "#error not clang's own");
    command.current_dir(&folder).env("PATH", "");
    for own in [10, 20] {
        write("own.h", &format!("#define OWN {own}"));
        let printed = command.output().unwrap().stdout;
        assert!(String::from_utf8_lossy(&printed).contains(&format!("[{}]", own + 4)));
    }
}

#[test]
fn a_large_table_is_no_part_of_a_kernels_code() {
    let numbers: String = (0..10_000).map(|n| format!("{},", 3 * n)).collect();
    let source = format!(
        "constant int shared[] = {{{numbers}}}; static constant int own[] = {{1, {numbers}}};
        kernel void k(global int *io) {{ *io = shared[*io] + own[9999]; }}"
    );
    for settings in executors() {
        let (program, io) = (build_source(&source, "", settings), Buffer::from(&[7]));
        run(&program, "k", &[1], None, &[io.arg()]);
        assert_eq!(io.to_vec(), [3 * 7 + 3 * 9998]);
        assert!(kernel(&program, "k").scalar_ir().unwrap().len() < numbers.len() / 4);
    }
}
