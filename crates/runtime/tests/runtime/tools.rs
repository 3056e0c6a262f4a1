//! Checking, explaining and naming kernels, as the settings ask, on several threads.

use ursa_runtime::{Argument, Device, Kernel, NdRange, Program, Settings};

use crate::rig::{Rig, Start, in_own_process};

const GROUPS: u32 = 64;
const GROUP: u32 = 32;
const SOURCE: &str = "
// The group that finishes last adds up the sums of all.
kernel void sum(global uint *total, global uint *sums, global uint *done) {
    local uint is_last;
    uint own = work_group_reduce_add((uint)get_global_id(0)), groups = get_num_groups(0);
    if (get_local_id(0) == 0) {
        sums[get_group_id(0)] = own;
        is_last = atomic_inc(done) == groups - 1;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (is_last && get_local_id(0) == 0) {
        for (uint group = 0; group < groups; group++) *total += sums[group];
        *done = 0;
    }
}

// Its first item is slow, so that other threads take the later groups.
kernel void ends(global uint *out, global uint *busy, global uint *unused) {
    size_t id = get_global_id(0);
    for (int round = 0; id == 0 && round < 100000; round++) atomic_load((global atomic_uint *)busy);
    if (id == 0 || id == get_global_size(0) - 1) *out = id;
}";

/// Launches the kernel so many times, and gives the first word of its first argument.
fn run(name: &str, launches: u32) -> u32 {
    let rig = Rig::on(Device::with_settings(
        Settings::from_env().unwrap(),
        Some(4),
    ));
    let program = Program::from_source(&rig.context, SOURCE.as_bytes()).unwrap();
    program.build("-cl-std=CL3.0 -w").unwrap();
    let kernel = Kernel::new(&program, name).unwrap();
    let arrays = [1, GROUPS as usize, 1].map(|words| rig.words(&vec![0; words]));
    for (index, array) in arrays.iter().enumerate() {
        kernel
            .set_argument(index, Argument::Pointer(array.pointer()))
            .unwrap();
    }
    let range = NdRange::new(&[(GROUPS * GROUP).into()], Some(&[GROUP.into()]));
    for _ in 0..launches {
        rig.queue
            .start(&kernel, &range, &[])
            .unwrap()
            .wait()
            .unwrap();
    }
    let result = arrays[0].get(0);
    for array in arrays {
        rig.context.free(array.pointer()).unwrap();
    }
    result
}

fn standard_error(variable: (&str, &str), body: impl FnOnce()) -> String {
    String::from_utf8(in_own_process(&[variable, ("URSA_CACHE_DIR", "")], body).stderr).unwrap()
}

#[test]
fn groups_that_an_atomic_orders_are_clean_launch_after_launch() {
    let errors = standard_error(("URSA_CHECK", "1"), || {
        assert_eq!(run("sum", 200), 200 * (0..GROUPS * GROUP).sum::<u32>());
    });
    assert_eq!(errors, "ursa: the check found no faults\n");
}

#[test]
fn a_race_between_threads_is_reported_once() {
    let errors = standard_error(("URSA_CHECK", "1"), || {
        run("ends", 3);
        // SAFETY: it only leaves out the exit handler, which would make the status 1.
        unsafe { libc::_exit(0) }
    });
    let lines: Vec<_> = errors.lines().map(str::trim).collect();
    let expected = [
        "ursa: data race in kernel ends",
        "work-item [2047] of group [63] writes 4 bytes at <stdin>:21",
        "work-item [0] of group [0] wrote there at <stdin>:21",
    ];
    assert_eq!(lines[..expected.len()], expected);
    assert_eq!(errors.matches("ursa: ").count(), 1, "{errors}");
}

#[test]
fn a_run_explains_each_variant_once() {
    let errors = standard_error(("URSA_EXPLAIN", "assembly"), || _ = run("sum", 2));
    assert!(errors.starts_with("ursa: sum (quick): runs "), "{errors}");
    assert_eq!(errors.matches("\nursa.run:").count(), 1, "{errors}");
}

#[test]
fn a_profiled_run_names_its_code_for_perf() {
    standard_error(("URSA_PROFILE", "/dev/null"), || {
        run("sum", 1);
        let path = format!("/tmp/perf-{}.map", std::process::id());
        let map = std::fs::read_to_string(&path).unwrap();
        std::fs::remove_file(path).unwrap();
        assert!(map.ends_with(" sum\n"), "{map}");
    });
}
