//! The clock that kernels can read.

use crate::harness::{Buffer, build_source, executors, run};

#[test]
fn it_goes_forward_from_launch_to_launch_in_both_forms() {
    let source = "kernel void k(global ulong *out) {
        out[0] = clock_read_device();
        uint2 halves = clock_read_hilo_work_group();
        out[1] = upsample(halves.y, halves.x);
        out[2] = clock_read_sub_group();
    }";
    for settings in executors() {
        let program = build_source(source, "-cl-std=CL3.0", settings);
        let [first, second] = [(); 2].map(|()| {
            let out = Buffer::<u64>::zeroed(3);
            run(&program, "k", &[1], None, &[out.arg()]);
            out.to_vec()
        });
        assert!(first.is_sorted() && second.is_sorted() && first[2] < second[0]);
    }
}
