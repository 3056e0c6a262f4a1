//! Accesses whose lanes lie at constant distances, and others that gathers can be spared.

use std::fmt::Debug;

use crate::harness::{Array, Number, Source};

const CONFIGS: [&str; 5] = [
    "reference",
    "8-specialised-old",
    "16-specialised",
    "32-specialised",
    "auto-generic",
];
/// Of `x` and `y` in a group of 8 by 8, and of its number `i`. Each is one to one, and below 300.
const INDICES: [&str; 6] = [
    "y * pitch + x",
    "(2 * y + x % 2) * 8 + x",
    "(i & ~1) * 4 + (i & 1)",
    "x * 9 + y",
    "i * 3",
    "299 - y * pitch - (x ^ 5)",
];

/// What each configuration leaves in an array of 300 must be what the reference executor does.
fn agree<T: Number + From<u8> + PartialEq + Debug>(body: &str, ty: &str) {
    let text = format!(
        "kernel void test(global {ty} *data, uint pitch, int rest) {{
             local {ty} tile[300];
             uint x = get_local_id(0), y = get_local_id(1), i = y * 8 + x;
             {body}
         }}"
    );
    let results = Source::opencl_c(&text).on(CONFIGS).map(|runner| {
        // The first has every lane active, and the others have some.
        [7, 0, 2].map(|rest| {
            let data = Array::new((0..300u32).map(|at| T::from((at * 7 % 61) as u8)));
            runner.run(&[8, 8], &[8, 8], &[data.address(), 37, rest]);
            data.to_vec()
        })
    });
    for (found, config) in results.iter().zip(CONFIGS) {
        assert_eq!(found, &results[0], "on {config}: {text}");
    }
}

#[test]
fn a_tile_is_read_and_written_only_where_its_active_lanes_are() {
    let body = |indices: &[&str]| {
        let step = |index: &&str| {
            format!(
                "if (i % 3 != rest) tile[{index}] = data[{index}] + i;
                 barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
                 if (i % 3 != rest) data[{index}] = tile[{index}] / 2;
                 barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);"
            )
        };
        indices.iter().map(step).collect::<String>()
    };
    agree::<i32>(&body(&INDICES), "int");
    agree::<u8>(&body(&INDICES[..3]), "uchar");
    agree::<f64>(&body(&INDICES[3..]), "double");
}

#[test]
fn rows_share_their_loads_in_a_product_of_tiles() {
    agree::<f32>(
        "tile[y * pitch + x] = data[y * pitch + x];
         barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
         float sum = 0;
         if (x != rest + 1)
             for (uint a = y * pitch, b = x; b < 8 * pitch; a++, b += pitch) sum += tile[a] * tile[b];
         data[299 - i] = sum;",
        "float",
    );
}

#[test]
fn counts_in_local_and_private_memory_are_updated_in_place() {
    agree::<i32>(
        "char own[16] = {0};
         for (int k = 0; k < 4; k++) tile[k * 64 + i] = 0;
         for (int k = 0; k < pitch; k++) {
             int bin = data[i + k];
             own[bin % 16]++;
             if (bin % 3 != rest) tile[bin % 4 * 64 + i] += k;
         }
         barrier(CLK_GLOBAL_MEM_FENCE);
         for (int k = 0; k < 4; k++) data[k * 64 + i] = tile[k * 64 + i] * 100 + own[(i + k) % 16];",
        "int",
    );
}

#[test]
fn lanes_are_divided_exactly_by_one_number() {
    let source = Source::opencl_c(
        "kernel void test(global int *wrong, uint d) {
             uint i = get_global_id(0), near = (0xFFFFFFFFu / d >> i / 3) * d + i % 3 - 1;
             ushort s = near, e = d | 1;
             wrong[i] = (near / d != (ulong)near / get_global_size(1) / d)
                 + ((int)near % (int)d != (long)(int)near / (long)get_global_size(1) % (int)d)
                 + ((ushort)(s / e) != (ulong)s / get_global_size(1) / e);
         }",
    );
    for runner in source.on(["16-generic", "8-generic-old"]) {
        for divisor in [1, 3, 7, 49, 65_535, 65_537, 0x7FFF_FFFF, 0xFFFF_FFFD] {
            assert_eq!(runner.output::<i32>(&[96], &[], &[divisor]), [0; 96]);
        }
    }
}
