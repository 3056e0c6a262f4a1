//! What OpenCL C leaves undefined has one result, on each executor and in each variant.

use crate::harness::*;

/// Checks what `body` leaves in `r`. There `zero` is 0, but not known to be, and `i` is the id.
fn check(body: &str, expected: impl Fn(i32) -> Vec<i64>) {
    let count = expected(0).len();
    let text = format!(
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void k(global long (*out)[{count}], global int *zeros) {{
            int i = get_global_id(0), zero = zeros[i]; global long *r = out[i]; {body}
        }}"
    );
    for settings in executors() {
        let program = build_source(&text, "-w", settings);
        for (items, group) in [(1, 1), (67, 1), (1 << 17, 64)] {
            let out = Buffer::<i64>::zeroed(items * count);
            let zeros = Buffer::<i32>::zeroed(items);
            let args = [out.arg(), zeros.arg()];
            run(&program, "k", &[items as u64], Some(&[group]), &args);
            for (item, results) in (0..).zip(out.to_vec().chunks(count)) {
                assert_eq!(results, expected(item), "item {item} of {items}: {body}");
            }
        }
    }
}

#[test]
fn a_float_out_of_range_converts_as_in_x86_code() {
    let cases = [
        ("(uchar)(300.0f X)", 44),
        ("(ushort)(-3.0 X)", 65533),
        ("(char)(half)(200.0f X)", -56),
        ("(int)(NAN X)", i32::MIN.into()),
        ("(int)(3e9 X)", i32::MIN.into()),
        ("(uint)(-1.0f X)", u32::MAX.into()),
        ("(uint)(4e9f X)", 4_000_000_000),
        ("(long)(1e30f X)", i64::MIN),
        ("(ulong)(-2.0 X)", -2),
        ("convert_uchar_rtp(299.5f X)", 44),
        ("convert_ushort3_rte((double3)(-3 X)).z", 65533),
        (
            "__builtin_convertvector((float4)(300 + zero), uchar4).y",
            44,
        ),
    ];
    for addend in ["", "+ zero"] {
        let lines = cases.map(|(value, _)| format!("*r++ = {};", value.replace('X', addend)));
        check(&lines.concat(), |_| cases.map(|(_, value)| value).to_vec());
    }
}

#[test]
fn nothing_else_is_poison() {
    let body = "int unset; int4 v = (int4)(5, 6, 7, 8);
        if (unset) r[0] = 1; else r[0] = 2;
        if (1 / 0) r[1] = 1; else r[1] = 2;
        r[2] = v[zero + 9];
        r[3] = __builtin_clz(zero) + __builtin_ctz(zero);
        r[4] = __builtin_abs(INT_MIN + zero) < 0;
        r[5] = 1 << (zero + 33);";
    check(body, |_| vec![2, 2, 5, 64, 1, 2]);
}

#[test]
fn a_copy_may_overlap_its_source() {
    let body = "typedef struct { int v[30]; } Row;
        int a[32];
        for (int n = 0; n < 32; n++) a[n] = n + i;
        *(Row *)(a + 1) = *(Row *)a;
        r[0] = a[zero + 30];
        __builtin_memcpy(a + 2, a, 120);
        r[1] = a[zero + 31];
        __builtin_memcpy(a, a + 3, 100 + zero);
        r[2] = a[zero + 20];";
    check(body, |i| [29, 28, 20].map(|n| (n + i).into()).to_vec());
}

#[test]
fn signed_hashes_wrap() {
    let body = "int seed = i * 1664525 + 1013904223, hash = i;
        for (int n = 0; n < 9; n++) hash = hash * 31 + 97;
        r[0] = seed; r[1] = seed < 0; r[2] = hash % 1000; r[3] = i * i >> 4; r[4] = i + 2147483000;";
    check(body, |i| {
        let step = |x: i32, factor, addend| x.wrapping_mul(factor).wrapping_add(addend);
        let (seed, hash) = (
            step(i, 1664525, 1013904223),
            (0..9).fold(i, |x, _| step(x, 31, 97)),
        );
        let values = [
            seed,
            (seed < 0).into(),
            hash % 1000,
            step(i, i, 0) >> 4,
            step(i, 1, 2147483000),
        ];
        values.map(i64::from).to_vec()
    });
}
