//! Code that counts on its neighbours running beside it.

use ursa_exec::{NdRange, Settings};

use crate::harness::*;

#[test]
fn thirty_two_neighbours_hand_values_through_volatile_local_memory() {
    let source = "kernel void k(global int *io, local int *room) {
        int id = get_local_id(0), lane = id & 31;
        volatile local int *own = room + 2 * id - lane + 32;
        own[-32] = 0;
        *own = io[get_global_id(0)];
        for (int step = 1; step < 32; step *= 2) *own += own[-step];
        io[get_global_id(0)] = *own * 1000 + own[31 - lane] % 1000; }";
    for width in [None, Some(1), Some(8)] {
        let io = Buffer::from(&Vec::from_iter(0..192));
        let program = build_source(source, "", Settings { width, ..fast() });
        run(
            &program,
            "k",
            &[192],
            Some(&[96]),
            &[io.arg(), Arg::Local(2 * 96 * 4)],
        );
        let scan = |i: i32| (i & !31..=i).sum::<i32>();
        assert_eq!(
            io.to_vec(),
            Vec::from_iter((0..192).map(|i| scan(i) * 1000 + scan(i | 31) % 1000))
        );
    }
}

#[test]
fn a_unit_of_work_is_whole_groups() {
    let source = "kernel void k(global int *out, int unit) {
        out[get_global_id(0) + get_global_size(0) * (get_global_id(1) + get_global_size(1) * get_global_id(2))] += unit; }";
    let shapes = [
        ([1024, 1, 1], Some([256, 1, 1])),
        ([30_000, 1, 1], Some([100, 1, 1])),
        ([300, 1, 1], Some([100, 1, 1])),
        ([72, 12, 1], Some([8, 4, 1])),
        ([2, 96, 6], Some([2, 16, 2])),
        ([4096, 3, 1], None),
    ];
    for (global, local) in shapes {
        let kernel = kernel(&build_source(source, "", fast()), "k");
        let range = NdRange::new(&global, local.as_ref().map(|local| &local[..]));
        let out = Buffer::<u32>::zeroed(global.iter().product::<u64>() as usize);
        let launch = kernel.prepare(&range, &[0; 16], 0, 2).unwrap();
        // SAFETY: the kernel is alive.
        let grain = unsafe { launch.grain(&[0; 16]) };
        for unit in (0..launch.units).step_by(grain as usize) {
            let (block, _) = pack(&kernel, &[out.arg(), Arg::value(unit as u32 + 1)]);
            run_units(
                &kernel,
                &launch,
                &block,
                unit..launch.units.min(unit + grain),
            )
            .unwrap();
        }
        let (units, [x, y, _]) = (out.to_vec(), global);
        for (index, &unit) in (0..).zip(&units) {
            let id = [index % x, index / x % y, index / x / y];
            let [i, j, k] = std::array::from_fn(|d| id[d] - id[d] % launch.geometry.local[d]);
            assert!(
                unit > 0 && unit == units[(i + x * (j + y * k)) as usize],
                "{range:?} at {id:?}"
            );
        }
        assert!(units.first() != units.last(), "{range:?}");
    }
}
