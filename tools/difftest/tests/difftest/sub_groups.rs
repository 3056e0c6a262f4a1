//! Required sub-group sizes.

use crate::harness::{Source, tabulate};

#[test]
fn each_required_size_holds_and_the_last_sub_group_is_partial() {
    const GROUP: i32 = 67;
    for size in [4, 8, 16, 32, 64] {
        let source = Source::opencl_c(&format!(
            "__attribute__((intel_reqd_sub_group_size({size})))
             kernel void test(global int *out) {{
                 int sum = sub_group_reduce_add((int)get_local_id(0)), before = sub_group_scan_exclusive_add(1);
                 out[get_global_id(0)] = sum * 10000 + get_sub_group_size() * 100 + before;
             }}"
        ));
        let expected = tabulate(2 * GROUP, |id| {
            let first = id % GROUP / size * size;
            let members = first..GROUP.min(first + size);
            members.clone().sum::<i32>() * 10_000 + members.len() as i32 * 100 + id % GROUP - first
        });
        for runner in source.on(["reference", "auto-generic", "8-specialised"]) {
            assert_eq!(
                runner.output::<i32>(&[2 * GROUP as u64], &[GROUP as u64], &[]),
                expected
            );
        }
    }
}
