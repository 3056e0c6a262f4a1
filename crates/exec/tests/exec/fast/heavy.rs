//! A kernel that would take long to optimise starts with plain code, and gives the same results.

use ursa_exec::{NdRange, Settings, Specialise};

use crate::harness::*;

const ITEMS: u64 = 64;
const EXCHANGE: &str = "local uint shared[32]; shared[get_local_id(0)] = x;
    barrier(CLK_LOCAL_MEM_FENCE); x = shared[get_local_id(0) ^ 1];";

fn lines(count: u32, line: impl Fn(u32) -> String) -> String {
    (0..count).map(|n| line(n) + "\n").collect()
}

fn arithmetic(count: u32) -> String {
    lines(count, |n| format!("x = (x ^ x >> 7) * 5 + {n};"))
}

fn state_machine(states: u32) -> String {
    let state = |n| {
        let [left, right] = [(n * 7 + 3) % states, (n * 13 + 5) % states];
        format!(
            "s{n}: x = (x ^ x >> 3) * 5 + {n}; if (!--fuel) goto end;
             if (x & 8) goto s{left}; if (x & 16) goto s{right};"
        )
    };
    format!("uint fuel = 50; {} end:", lines(states, state))
}

fn nest(depth: u32) -> String {
    let level =
        |n| format!("for (uint i{n} = 0; i{n} <= (x % 61 == 0); i{n}++) {{ x = x * 5 + {n};");
    lines(depth, level) + &"}".repeat(depth as usize)
}

/// Checks the first and the tuned code against the reference executor. Gives their widths, and what
/// is said of the tuned code.
fn compare(functions: &str, body: &str) -> ([u32; 2], String) {
    let source = format!(
        "{functions} kernel void k(global uint *out) {{
           uint x = get_global_id(0); {body} out[get_global_id(0)] = x; }}"
    );
    let range = NdRange::new(&[ITEMS], Some(&[32]));
    let attempt = |settings| {
        let kernel = kernel(&build_source(&source, "-w", settings), "k");
        let out = Buffer::<u32>::zeroed(ITEMS as usize);
        let launch = try_run(&kernel, &range, &[out.arg()]).unwrap();
        let block = pack(&kernel, &[out.arg()]).0;
        // SAFETY: the kernel is alive.
        let batch = unsafe { launch.batch(&block, 0..launch.units) }.unwrap();
        let width = batch.strategy().map(|(_, strategy)| strategy.width);
        (out.to_vec(), width, kernel)
    };
    let expected = attempt(reference()).0;
    let [first, tuned] = [Specialise::Never, Specialise::Always].map(|specialise| {
        let (values, width, kernel) = attempt(Settings {
            specialise,
            ..fast()
        });
        assert_eq!(values, expected, "{specialise:?}");
        (width.expect("it is on the fast path"), kernel)
    });
    let report = tuned.1.explain(Some(&range)).unwrap().to_string();
    ([first.0, tuned.0], report)
}

#[test]
fn a_long_kernel_starts_scalar_and_is_tuned_in_lanes() {
    for start in ["", EXCHANGE] {
        let ([first, tuned], report) = compare("", &(start.to_owned() + &arithmetic(1100)));
        assert!(first == 1 && tuned > 1, "{first}, {tuned}");
        assert!(!report.contains("plain"), "{report}");
    }
}

#[test]
fn a_kernel_of_middling_length_starts_in_lanes() {
    assert!(compare("", &arithmetic(200)).0[0] > 1);
}

#[test]
fn many_calls_of_a_large_function_stay_calls() {
    let function = format!("uint f(uint x) {{ {} return x; }}", arithmetic(100));
    let (_, report) = compare(&function, &lines(300, |n| format!("x = f(x + {n});")));
    assert!(report.contains("lane by lane: 300"), "{report}");
}

#[test]
fn tangled_and_deeply_nested_loops_stay_scalar() {
    for start in ["", EXCHANGE] {
        for body in [state_machine(90), nest(40)] {
            let (widths, report) = compare("", &(start.to_owned() + &body));
            assert_eq!(widths, [1, 1]);
            assert!(report.contains("nest too deeply"), "{report}");
        }
    }
}

#[test]
fn a_barrier_among_very_deep_loops_is_left_to_the_reference_executor() {
    let body = format!("uint x = get_global_id(0); {EXCHANGE} {}", nest(70));
    let source = format!("kernel void k(global uint *out) {{ {body} *out = x; }}");
    let program = build_source(&source, "", fast());
    let report = kernel(&program, "k").explain(None).unwrap().to_string();
    assert!(report.contains("too tangled"), "{report}");
}

#[test]
fn a_long_chain_of_branches_that_diverge_one_by_one_is_right() {
    let link =
        |n| format!("if (y & 1) {{ out[id] = {n}; y = size + {n} / 2; }} else y = size * {n} + 1;");
    let start = "uint id = x, y = x, size = get_global_size(0);";
    compare(
        "",
        &format!("{start} {} x = y + 256 * out[id];", lines(45, link)),
    );
}
