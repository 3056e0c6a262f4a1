//! The edges of buffers, and private arrays.

use crate::harness::{Array, Source, tabulate};
use ursa_exec::{Error, NdRange};

#[test]
fn a_bound_written_with_a_negated_id_masks_the_same_lanes() {
    let results = ["-1 * lid + n >= 0", "n >= lid"].map(|guard| {
        let source = Source::opencl_c(&format!(
            "kernel void test(global float *out, global float *in, int n) {{
                 int lid = get_local_id(0);
                 if ({guard}) out[lid] = cos(in[lid]);
             }}"
        ));
        let input = Array::new([0.5f32, 1.0, 2.0, 3.0]);
        source
            .everywhere()
            .map(|runner| runner.output::<f32>(&[16], &[16], &[input.address(), 3]))
    });
    assert_eq!(results[0], results[1]);
    for found in &results[0] {
        assert_eq!(found[4..], [0.0; 12]);
        assert!(
            found
                .iter()
                .zip([0.5f32, 1.0, 2.0, 3.0])
                .all(|(y, x)| (y - x.cos()).abs() < 1e-6),
            "{found:?}"
        );
    }
}

#[test]
fn the_last_triple_before_an_unmapped_page_is_loaded_and_stored() {
    let source = Source::opencl_c(
        "kernel void test(global float *out, global float *in) {
             vstore3(vload3(get_global_id(0), in).zyx, get_global_id(0), out);
         }",
    );
    for runner in source.everywhere() {
        for triples in [1, 13, 32] {
            let (input, output) = (
                Array::new(tabulate(3 * triples, |at| at as f32)),
                Array::<f32>::zeroed(3 * triples as usize),
            );
            runner.run(&[triples as u64], &[], &[output.address(), input.address()]);
            assert_eq!(
                output.to_vec(),
                tabulate(3 * triples, |at| (at + 2 - 2 * (at % 3)) as f32)
            );
        }
    }
}

#[test]
fn a_masked_lane_touches_no_memory() {
    let source = Source::opencl_c(
        "kernel void test(global int *data, global int *nowhere, int n) {
             int id = get_global_id(0);
             if (id < n) data[id] += data[n + 2 * id + 1];
             if (id < -n) { nowhere[id] = nowhere[0] + nowhere[id * id]; nowhere[1] = 1; atomic_inc(nowhere); }
         }",
    );
    for runner in source.everywhere() {
        let data = Array::new(0..39);
        runner.run(&[64], &[32], &[data.address(), 0, 13]);
        assert_eq!(
            data.to_vec(),
            tabulate(39, |at| if at < 13 { 3 * at + 14 } else { at })
        );
    }
}

#[test]
fn private_arrays_of_odd_size_keep_their_alignment() {
    let source = Source::opencl_c(
        "kernel void test(global long *out, global uchar *in, int n) {
             uchar bytes[255];
             long16 wide[2];
             int id = get_global_id(0);
             for (int i = 0; i < n; i++) bytes[i] = in[i] + id;
             wide[id & 1] = id;
             barrier(CLK_LOCAL_MEM_FENCE);
             uchar3 triple = vload3(84 - id, bytes);
             volatile size_t address = (size_t)&wide[id & 1];
             out[id] = address % 128 * 1000000 + wide[id & 1].sf * 1000 + triple.x + triple.y + triple.z;
         }",
    );
    let expected = tabulate(10, |id| {
        i64::from(id * 1000 + (0..3).map(|at| 3 * (84 - id) + at + id).sum::<i32>())
    });
    for runner in source.everywhere() {
        assert_eq!(
            runner.output::<i64>(&[10], &[5], &[Array::new(0..255u8).address(), 255]),
            expected
        );
    }
}

#[test]
fn state_across_a_barrier_needs_no_more_stack_than_the_launch_says() {
    /// For the test's own frames.
    const SPARE_STACK: usize = 64 << 10;
    const GROUP: u64 = 2048;
    let source = Source::opencl_c(
        "kernel void test(global int *data) {
             int kept[64], id = get_global_id(0), size = get_global_size(0);
             #pragma unroll
             for (int i = 0; i < 64; i++) kept[i] = data[i * size + id];
             barrier(CLK_GLOBAL_MEM_FENCE);
             #pragma unroll
             for (int i = 0; i < 64; i++) data[(63 - i) * size + size - 1 - id] = kept[i];
         }",
    );
    let len = 64 * GROUP as i32;
    for runner in source.on(["reference", "auto-generic"]) {
        let data = Array::new(0..len);
        let (range, args) = (NdRange::new(&[GROUP], Some(&[GROUP])), [data.address()]);
        let needed = runner
            .kernel
            .prepare(&range, &args[0].to_le_bytes(), 0, 1)
            .unwrap()
            .stack_bytes;
        assert!(needed < 256 << 10, "{needed} bytes of stack");
        let thread = std::thread::Builder::new().stack_size(needed + SPARE_STACK);
        thread
            .spawn(move || runner.run(&[GROUP], &[GROUP], &args))
            .unwrap()
            .join()
            .unwrap();
        assert!(data.to_vec().into_iter().eq((0..len).rev()));
    }
}

fn kernel_with_private_ints(count: u64) -> Source {
    Source::opencl_c(&format!(
        "kernel void test(global int *out, int step) {{
             int big[{count}], id = get_global_id(0);
             for (int i = 0; i < 4; i++) big[{count} - 1 - i * step] = id + i;
             barrier(CLK_LOCAL_MEM_FENCE);
             out[id] = big[{count} - 1 - id % 4 * step];
         }}"
    ))
}

#[test]
fn a_private_array_larger_than_any_stack_runs() {
    for runner in kernel_with_private_ints(3 << 20).on(["reference", "1-generic", "auto-generic"]) {
        assert_eq!(
            runner.output::<i32>(&[16], &[8], &[1_000_000]),
            tabulate(16, |id| id + id % 4)
        );
    }
}

#[test]
fn private_arrays_beyond_the_limit_give_out_of_resources() {
    for runner in kernel_with_private_ints(1 << 26).on(["reference", "auto-generic"]) {
        let outcome = runner.try_run(&[1024], &[1024], &[Array::<i32>::zeroed(1024).address(), 1]);
        assert!(
            matches!(outcome, Err(Error::OutOfResources(_))),
            "{outcome:?}"
        );
    }
}

#[test]
fn loaded_indices_keep_their_values_when_their_array_changes() {
    let source = Source::opencl_c(
        "kernel void test(global int *out, global uchar *bytes, global int *links) {
             local int counts[64];
             size_t id = get_local_id(0);
             counts[id] = 0;
             barrier(CLK_LOCAL_MEM_FENCE);
             atomic_inc(&counts[bytes[id]]);
             barrier(CLK_LOCAL_MEM_FENCE);
             out[id] = counts[links[id]];
             int link = links[id + 64];
             links[id + 64] = 0;
             out[id + 64] = counts[link];
         }",
    );
    for runner in source.everywhere() {
        // Bins 0 to 3 count 13 items each, and bin 4 counts 12.
        let bytes = Array::new(tabulate(64, |at| (at % 5) as u8));
        let links = Array::new(tabulate(128, |at| at % 7));
        let output = Array::<i32>::zeroed(128);
        let args = [output.address(), bytes.address(), links.address()];
        runner.run(&[64], &[64], &args);
        let counts = [13, 13, 13, 13, 12, 0, 0];
        assert_eq!(output.to_vec(), tabulate(128, |at| counts[at as usize % 7]));
    }
}
