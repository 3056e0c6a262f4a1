//! Ranges to launch over.

use crate::kernel::Launch;
use fastrand::Rng;

const MAX_ITEMS: u64 = 400;
const ROW_LENGTHS: [u64; 24] = [
    1, 2, 3, 4, 5, 7, 8, 8, 12, 13, 16, 16, 17, 24, 31, 32, 32, 33, 48, 64, 64, 65, 100, 128,
];

pub fn random(rng: &mut Rng, dimensions: usize, needs_local_size: bool) -> Launch {
    loop {
        let (mut local, mut global, mut offset) = ([1; 3], [1; 3], [0; 3]);
        let has_offset = rng.u32(..10) < 3;
        for dim in 0..dimensions {
            let long = dim == 0 || rng.u32(..6) == 0;
            local[dim] = if long {
                ROW_LENGTHS[rng.usize(..ROW_LENGTHS.len())]
            } else {
                rng.u64(1..5)
            };
            global[dim] = local[dim]
                * if local[dim] < 8 && dim == 0 {
                    rng.u64(1..12)
                } else {
                    rng.u64(1..4)
                };
            if has_offset {
                offset[dim] = rng.u64(..9);
            }
        }
        if has_offset && rng.bool() {
            // Ids then cross the limit of a narrower type part of the way along a row.
            offset[0] = (1u64 << [7, 8, 15, 16, 31, 31, 32, 32][rng.usize(..8)])
                .saturating_sub(rng.u64(..=global[0]));
        }
        let local = (needs_local_size || rng.bool()).then_some(local);
        let launch = Launch {
            global,
            local,
            offset,
            args: Vec::new(),
        };
        if launch.items() <= MAX_ITEMS {
            return launch;
        }
    }
}
