//! Launches whose local size does not divide their global size.

use std::array::from_fn;
use std::sync::Arc;

use ursa_exec::{Error, NdRange, Program, Settings, Specialise};

use crate::harness::{Buffer, build_source, executors_and_widths, fast, kernel, try_run};

const SOURCE: &str = "
kernel void blind(global int *visits) { visits[get_global_linear_id()] += 1; }

kernel void ids(global uint *out) {
    out += 18 * get_global_linear_id();
    for (int d = 0; d < 3; d++) {
        out[d] = get_group_id(d), out[3 + d] = get_local_id(d), out[6 + d] = get_local_size(d);
        out[9 + d] = get_enqueued_local_size(d), out[12 + d] = get_num_groups(d), out[15 + d] = get_global_size(d);
    }
}

kernel void together(global uint *out) {
    local uint seats[256];
    uint own = get_local_linear_id(), size = work_group_reduce_add(1);
    seats[own] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    out += 6 * get_global_linear_id();
    out[0] = size, out[1] = seats[size - 1 - own], out[2] = sub_group_reduce_add(1);
    out[3] = get_sub_group_size(), out[4] = get_num_sub_groups(), out[5] = get_enqueued_num_sub_groups();
}";

const RANGES: [(&[u64], &[u64]); 7] = [
    (&[96], &[32]),
    (&[1001], &[40]),
    (&[5], &[64]),
    (&[1003], &[4]),
    (&[37, 11], &[16, 4]),
    (&[3, 70], &[2, 32]),
    (&[10, 9, 7], &[5, 4, 3]),
];

/// What each kernel writes for the item with this linear id.
fn expected(name: &str, range: &NdRange, item: u64) -> Vec<u64> {
    let (global, enqueued) = (range.global, range.local.unwrap());
    let id: [u64; 3] = from_fn(|d| item / global[..d].iter().product::<u64>() % global[d]);
    let group: [u64; 3] = from_fn(|d| id[d] / enqueued[d]);
    let local: [u64; 3] = from_fn(|d| id[d] % enqueued[d]);
    let size: [u64; 3] = from_fn(|d| enqueued[d].min(global[d] - group[d] * enqueued[d]));
    let groups = from_fn(|d| global[d].div_ceil(enqueued[d]));
    let (items, whole): (u64, u64) = (size.iter().product(), enqueued.iter().product());
    let own = (local[2] * size[1] + local[1]) * size[0] + local[0];
    let lanes = (items - own / 16 * 16).min(16);
    match name {
        "blind" => vec![1],
        "ids" => [group, local, size, enqueued, groups, global].concat(),
        _ => vec![
            items,
            items - 1 - own,
            lanes,
            lanes,
            items.div_ceil(16),
            whole.div_ceil(16),
        ],
    }
}

#[test]
fn the_last_groups_are_smaller_and_know_it() {
    let tuned = Settings {
        specialise: Specialise::Always,
        ..fast()
    };
    for settings in executors_and_widths().chain([tuned]) {
        let program = build_source(SOURCE, "-cl-std=CL3.0", settings);
        for name in ["blind", "ids", "together"] {
            for (global, local) in RANGES {
                let mut range = NdRange::new(global, Some(local));
                range.offset[0] = global[0] % 2 * 7;
                let items = 0..global.iter().product();
                let mut wanted = Vec::from_iter(items.flat_map(|it| expected(name, &range, it)));
                // No item past the end runs.
                wanted.extend([0; 2048]);
                let out = Buffer::<u32>::zeroed(wanted.len());
                try_run(&kernel(&program, name), &range, &[out.arg()]).unwrap();
                let found = out.to_vec().into_iter().map(u64::from);
                assert!(
                    found.eq(wanted),
                    "{name}, {global:?} in groups of {local:?}"
                );
            }
        }
    }
}

#[test]
fn the_language_and_the_options_of_any_unit_can_forbid_it() {
    let settings = Arc::new(fast());
    let compiled = |source: &str, options: &str| {
        let mut program = Program::from_opencl_c(source.as_bytes(), settings.clone()).unwrap();
        program.compile(options, &[]).unwrap();
        program
    };
    let uniform = "-cl-std=CL3.0 -cl-uniform-work-group-size";
    for (own, other, is_allowed) in [
        ("-cl-std=CL2.0", "-cl-std=CL3.0", true),
        ("", "-cl-std=CL3.0", false),
        (uniform, "-cl-std=CL3.0", false),
        ("-cl-std=CL3.0", "-cl-std=CL1.2", false),
    ] {
        let parts = [
            compiled("kernel void k(void) {}", own),
            compiled("void f(void) {}", other),
        ];
        let (linked, _) = Program::link(&parts.each_ref(), "", settings.clone());
        let mut program = Program::from_binary(&linked.binary(), settings.clone()).unwrap();
        program.build("").unwrap();
        match try_run(
            &kernel(&program, "k"),
            &NdRange::new(&[10], Some(&[4])),
            &[],
        ) {
            Err(Error::InvalidLocalSize(_)) => assert!(!is_allowed, "{own}, {other}"),
            outcome => assert!(outcome.is_ok() && is_allowed, "{own}, {other}"),
        }
    }
}
