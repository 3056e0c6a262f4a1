use ursa_exec::{Kernel, NdRange, Settings, Specialise};

use crate::harness::*;

const SOURCE: &str = "
    kernel void flat(global uint *out, uint n) {
        out[get_global_id(0) - get_global_offset(0)] = get_global_id(0) % n;
    }
    kernel void grouped(global uint *out, uint n) {
        out[get_global_id(0)] = get_local_id(0) % n + 100 * get_local_size(0);
    }";

/// A kernel that gets a tuned variant for each new launch, until it has reached the caps.
fn eager(name: &str) -> Kernel {
    let settings = Settings {
        specialise: Specialise::Always,
        ..fast()
    };
    kernel(&build_source(SOURCE, "", settings), name)
}

/// Also checks that nothing is written past the range.
fn check(kernel: &Kernel, range: &NdRange, n: u32, expected: impl Fn(u64) -> u64) {
    let items = range.global[0];
    let out = Buffer::<u32>::zeroed(items as usize + 64);
    let launch = try_run(kernel, range, &[out.arg(), Arg::value(n)]).unwrap();
    assert!(!launch.is_reference());
    let expected: Vec<_> = (0..items)
        .map(|i| expected(i) as u32)
        .chain([0; 64])
        .collect();
    assert_eq!(out.to_vec(), expected, "{range:?}, n = {n}");
}

#[test]
fn a_variant_serves_only_the_arguments_and_ranges_that_it_assumes() {
    let kernel = eager("flat");
    let launches = [
        (128, 0, 7),
        (128, 0, 9),
        (127, 0, 7),
        (2, 0, 7),
        (1, 0, 7),
        (128, 5 << 30, 7),
        (128, 0, 7),
    ];
    for (items, offset, n) in launches {
        let range = NdRange {
            offset: [offset, 0, 0],
            ..NdRange::new(&[items], None)
        };
        check(&kernel, &range, n, |i| (i + offset) % u64::from(n));
    }
}

#[test]
fn launches_past_the_caps_share_a_general_variant() {
    let kernel = eager("grouped");
    for local in (1..=26).chain([3, 40]) {
        let range = NdRange::new(&[3 * local], Some(&[local]));
        check(&kernel, &range, 5, |i| i % local % 5 + 100 * local);
    }
}

#[test]
fn threads_that_race_for_variants_each_get_their_own_arguments() {
    let kernel = &eager("flat");
    std::thread::scope(|scope| {
        for n in 2..6 {
            let range = NdRange::new(&[64], None);
            scope.spawn(move || {
                (0..20).for_each(|_| check(kernel, &range, n, |i| i % u64::from(n)))
            });
        }
    });
}
