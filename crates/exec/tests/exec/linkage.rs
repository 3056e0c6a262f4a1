//! Which definition a link takes, and which missing ones it needs.

use std::sync::Arc;

use ursa_exec::{Error, Program, Result, Settings};

use crate::harness::*;

const KERNEL: &str = "int f(int); kernel void k(global int *io) { *io = f(*io); }";
const TRIPLE: &str = "int f(int x) { return 3 * x; }";

/// Links OpenCL C, or SPIR-V if it starts with `Op`, and gives what `k` makes of 5.
fn link(units: &[&str], settings: Settings) -> Result<i32> {
    let settings = Arc::new(settings);
    let as_library = |text: &&str| {
        let mut program = match text.starts_with("Op") {
            true => Program::from_spirv(&assemble(text), settings.clone()).unwrap(),
            false => Program::from_opencl_c(text.as_bytes(), settings.clone()).unwrap(),
        };
        program.compile("-cl-std=CL3.0", &[]).unwrap();
        Program::link(&[&program], "-create-library", settings.clone()).0
    };
    let libraries: Vec<_> = units.iter().map(as_library).collect();
    let (program, result) = Program::link(&Vec::from_iter(&libraries), "", settings);
    result?;
    let io = Buffer::from(&[5]);
    run(&program, "k", &[1], None, &[io.arg()]);
    Ok(io.to_vec()[0])
}

/// Both orders give 15, on both executors.
fn assert_triples(a: &str, b: &str) {
    for settings in executors() {
        for units in [[a, b], [b, a]] {
            assert_eq!(link(&units, settings.clone()), Ok(15), "{units:?}");
        }
    }
}

/// A module in which `k` calls its own `f`, which calls `g`. `f` has this linkage, and `g` no body.
fn spirv(linkage: &str) -> String {
    format!(
        r#"OpCapability Addresses
        OpCapability Kernel
        OpCapability Linkage
        OpExtension "SPV_KHR_linkonce_odr"
        OpMemoryModel Physical64 OpenCL
        OpEntryPoint Kernel %k "k"
        OpDecorate %f LinkageAttributes "f" {linkage}
        OpDecorate %g LinkageAttributes "g" Import
        %void = OpTypeVoid
        %int = OpTypeInt 32 0
        %pointer = OpTypePointer CrossWorkgroup %int
        %Kernel = OpTypeFunction %void %pointer
        %Unary = OpTypeFunction %int %int
        %g = OpFunction %int None %Unary
        %y = OpFunctionParameter %int
        OpFunctionEnd
        %f = OpFunction %int None %Unary
        %x = OpFunctionParameter %int
        %body = OpLabel
        %result = OpFunctionCall %int %g %x
        OpReturnValue %result
        OpFunctionEnd
        %k = OpFunction %void None %Kernel
        %io = OpFunctionParameter %pointer
        %entry = OpLabel
        %old = OpLoad %int %io
        %new = OpFunctionCall %int %f %old
        OpStore %io %new
        OpReturn
        OpFunctionEnd"#
    )
}

#[test]
fn many_imports_that_call_back_and_forth_are_all_found() {
    let unit = |parity: u32| -> String {
        let step = |n| {
            format!(
                "int g{0}(int); int g{n}(int x) {{ return g{0}(x) + 1; }}",
                n + 1
            )
        };
        (0..10).filter(|n| n % 2 == parity).map(step).collect()
    };
    let first = unit(0) + KERNEL + "int g10(int x) { return x; }";
    assert_triples(
        &first,
        &(unit(1) + "int g0(int); int f(int x) { return g0(x); }"),
    );
}

#[test]
fn a_name_that_needs_quotes_is_found() {
    for name in ["a$b", "é", "9 @x \\\" \\\\"] {
        let declaration = format!("int f(int) __asm__(\"{name}\");");
        assert_triples(&(declaration.clone() + KERNEL), &(declaration + TRIPLE));
    }
}

#[test]
fn a_weak_definition_gives_way_in_its_own_unit_too() {
    let weak = format!("__attribute__((weak)) int f(int x) {{ return 0; }} {KERNEL}");
    assert_triples(&weak, TRIPLE);
    assert_triples(&weak, &format!("inline {TRIPLE}"));
    assert_triples(&spirv("LinkOnceODR"), TRIPLE);
    let default = "__attribute__((weak)) kernel void k(global int *io) {}";
    assert_triples(default, &format!("{TRIPLE} {KERNEL}"));
    for space in ["constant", "global"] {
        let reader = "int f(int x) { return n[x - 5] * x; }";
        let weak = format!("__attribute__((weak)) {space} int n[1] = {{ 7 }}; {reader} {KERNEL}");
        assert_triples(&weak, &format!("{space} int n[1] = {{ 3 }};"));
    }
    let other = format!("__attribute__((weak)) {TRIPLE}");
    assert_eq!(link(&[&other, &weak], fast()), Ok(15));
    assert_eq!(link(&[&weak, &other], fast()), Ok(0));
    let mismatch = link(&[&weak, "float f(float x) { return x; }"], fast());
    assert!(matches!(mismatch, Err(Error::Link(log)) if log.contains("`f` is used as")));
}

#[test]
fn an_inline_function_is_exported_unless_it_is_static() {
    assert_triples(KERNEL, &format!("inline {TRIPLE}"));
    assert_triples(KERNEL, &format!("extern inline {TRIPLE}"));
    assert_triples(
        &format!("extern inline {TRIPLE} {KERNEL}"),
        &format!("extern inline {TRIPLE}"),
    );
    assert_triples(
        &format!("static inline {TRIPLE} {KERNEL}"),
        "int f(int x) { return 0; }",
    );
}

#[test]
fn a_name_must_be_defined_only_if_a_kernel_reaches_it() {
    let absent = "int g(int); extern global int n;";
    for unit in [
        format!("int unused(int x) {{ return g(n); }} {TRIPLE}"),
        "int f(int x) { int debug = 0; return debug ? g(n) : 3 * x; }".into(),
        "int h(int x, int on) { return on ? g(n) : x; } int f(int x) { return h(x, 0) * h(3, 0); }"
            .into(),
    ] {
        assert_triples(KERNEL, &format!("{absent} {unit}"));
    }
    let reached = format!("{absent} int f(int x) {{ return x > 9 ? g(n) : x; }}");
    let log = "error: undefined function `g`\nerror: undefined variable `n`\n";
    assert_eq!(
        link(&[KERNEL, &reached], fast()),
        Err(Error::Link(log.into()))
    );
    let log = "error: undefined function `g`\n";
    assert_eq!(
        link(&[&spirv("Export")], fast()),
        Err(Error::Link(log.into()))
    );
}
