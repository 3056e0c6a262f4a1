//! Nothing that a kernel computes raises a signal.

use crate::harness::{Array, Source};
use ursa_exec::Error;

fn handler_of(signal: libc::c_int) -> libc::sighandler_t {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        action.sa_sigaction
    }
}

#[test]
fn division_by_zero_and_its_overflow_raise_no_signal() {
    for (ty, min) in [("int", i32::MIN.into()), ("long", i64::MIN)] {
        let pairs = [
            (7, 0),
            (min, -1),
            (-9, 2),
            (0, 0),
            (100, 7),
            (min, 0),
            (5, -1),
        ]
        .repeat(3);
        let source = Source::opencl_c(&format!(
            "kernel void test(global long *out, global long *pairs, int guarded, long uniform) {{
                 int id = get_global_id(0);
                 {ty} a = pairs[2 * id], b = pairs[2 * id + 1];
                 if (!guarded || b != 0) out[id] = a / b * 100 + a % b;
                 if (b == 0) pairs[2 * id] = (u{ty})a / (u{ty})b + (u{ty})a % (u{ty})uniform + id / ({ty})uniform;
             }}"
        ));
        for (runner, guarded) in source
            .everywhere()
            .iter()
            .flat_map(|runner| [(runner, 0), (runner, 1)])
        {
            let input = Array::new(pairs.iter().flat_map(|&(a, b)| [a, b]));
            let found =
                runner.output::<i64>(&[pairs.len() as u64], &[], &[input.address(), guarded, 0]);
            for (&(a, b), found) in pairs.iter().zip(found) {
                match b {
                    0 => assert!(guarded == 0 || found == 0),
                    _ => assert!(a == min || found == a / b * 100 + a % b),
                }
            }
        }
    }
    assert_eq!(handler_of(libc::SIGFPE), libc::SIG_DFL);
}

#[test]
fn a_missing_function_fails_the_build_by_name() {
    let outcome = Source::try_opencl_c(
        "int absent(int); kernel void test(global int *out) { *out = absent(1); }",
    );
    assert!(matches!(outcome.err(), Some(Error::Link(log)) if log.contains("absent")));
}
