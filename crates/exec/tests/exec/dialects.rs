//! What other drivers take beyond plain OpenCL C: C++, blocks, empty assembly and the like.

use ursa_exec::{Error, Program};

use crate::harness::*;

/// Builds `before` and a kernel of `body`, which must turn 5 into `expected` on every executor.
#[track_caller]
fn gives(expected: i32, before: &str, body: &str, options: &str) {
    let text = format!("{before}\nkernel void k(global int *io) {{ {body} }}");
    for settings in executors() {
        let (program, io) = (build_source(&text, options, settings), Buffer::from(&[5]));
        run(&program, "k", &[1], None, &[io.arg()]);
        assert_eq!(io.to_vec(), [expected], "{body}");
    }
}

fn log_of_failure(text: &str, options: &str) -> String {
    let mut program = Program::from_opencl_c(text.as_bytes(), reference().into()).unwrap();
    let outcome = program.build(options);
    assert!(matches!(outcome, Err(Error::Compile(_))), "{outcome:?}");
    program.log().into()
}

#[test]
fn cxx_has_templates_classes_and_lambdas_in_each_version() {
    let before = "namespace n { template <class T> T triple(T x) { return 3 * x; } }
        struct Adder { int &to; int by; ~Adder() { to += by; } };
        inline int next() { static int count = 100; return ++count; }";
    let body = "int x = n::triple(*io); { Adder adder{x, 2}; }
        auto twice = [&](int y) { return 2 * y + x; };
        next(); *io = twice(max(1, (int)sqrt(4.0f))) + next();";
    for version in ["CLC++", "clc++1.0", "CLC++2021"] {
        gives(123, before, body, &format!("-Werror -cl-std={version}"));
    }
}

#[test]
fn program_scope_objects_are_constructed_once_and_in_order() {
    let before = "struct Squares {
            int of[8];
            Squares(int from) { for (int n = 0; n < 8; n++) of[n] = from + pown((float)n, 2); }
            ~Squares() { of[0] = 0; }
        };
        int calls; int count() { return ++calls; }
        Squares first(count()), second(first.of[3] + count());
        template <int N> struct Of { static int value; };
        template <int N> int Of<N>::value = N * mul24(10, 10);";
    let body = "*io = second.of[*io] + Of<2>::value + 1000 * calls;";
    gives(2237, before, body, "-cl-std=CLC++2021");
}

#[test]
fn blocks_are_called_from_any_scope() {
    let triple = "int (^const triple)(int) = ^(int x) { return 3 * x; };";
    gives(15, triple, "*io = triple(*io);", "-cl-std=CL2.0");
    let captures = "int by = *io; int (^times)(int) = ^(int x) { return by * triple(x); };
        *io = times(2) + ^{ return 1; }();";
    gives(31, triple, captures, "-cl-std=CL2.0");
}

#[test]
fn empty_assembly_passes_its_operands_on() {
    let body = r#"int a = *io, b; float c = 2; global int *p = io;
        __asm__ volatile("" ::: "memory");
        __asm__("" : "+r"(a));
        __asm__ volatile(" # nothing" : "=r"(b), "+r"(c), "+r"(p) : "0"(7), "r"(a));
        __asm__ volatile("" : "+m"(a));
        *p = a * b * c;"#;
    gives(70, "", body, "");
    let jumps = r#"kernel void k() { __asm__ goto("jmp %l0" :::: out); out:; }"#;
    assert!(log_of_failure(jumps, "").contains("`k` has inline assembly"));
}

#[test]
fn only_the_pragma_of_an_absent_extension_warns() {
    let pragma = |name| format!("#pragma OPENCL EXTENSION {name} : enable\n");
    let listed = reference().device.opencl_c_extensions.iter().copied();
    let all: String = listed.map(pragma).collect();
    for version in ["CL1.2", "CL3.0"] {
        gives(5, &all, "", &format!("-Werror -cl-std={version}"));
    }
    let absent = all + &pragma("cl_absent");
    assert!(log_of_failure(&absent, "-Werror").contains("'cl_absent'"));
}

#[test]
fn a_local_variable_has_the_alignment_that_it_asks_for() {
    let body = "local char a[3]; local int b[4] __attribute__((aligned(256)));
        local int c[2] __attribute__((aligned(8192)));
        a[*io % 3] = 1; b[*io % 4] = 2; c[*io % 2] = 3;
        barrier(CLK_LOCAL_MEM_FENCE);
        volatile size_t at_b = (size_t)b, at_c = (size_t)c;
        *io = a[2] + b[1] + c[1] + at_b % 256 + at_c % 8192;";
    gives(6, "", body, "");
}
