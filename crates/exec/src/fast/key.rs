//! The facts about a launch that a variant may be compiled for.

use ursa_lanes::{LocalSize, Loops, MAX_WIDTH, Scalar, Tier, Variant};

use crate::launch::Request;
use crate::range::Geometry;
use crate::source::Source;

/// The most arguments that one variant is specialised on.
pub const MOST_SCALARS: usize = 8;
/// The sizes of launch that are told apart, for deciding whether its output fits the caches.
const SIZE_CLASSES: [u64; 4] = [16 << 20, 4 << 20, 2 << 20, 1 << 20];
/// The local size that we choose for a kernel that can see it.
const PREFERRED_GROUP: u64 = 256;
/// The largest that we choose for one that cannot: a warp, which no launch cuts between threads.
const PREFERRED_FLAT_GROUP: u64 = 32;
/// With fewer units of work than this for each thread, they finish far apart.
const UNITS_PER_THREAD: u64 = 8;
/// Rows that are shorter than this are not worth running lanes along.
const SHORTEST_ROW: u64 = 8;

/// Arguments, with their values.
pub type Known = [Option<(Scalar, u64)>; MOST_SCALARS];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Key {
    pub loops: Loops,
    pub is_small: bool,
    pub tier: Tier,
    pub least_items: u64,
    pub scalars: Known,
}

impl Key {
    /// The key of the code that is quick to compile, and that serves most launches of the kernel.
    pub fn general(geometry: &Geometry, is_flat: bool) -> Key {
        let loops = match geometry.local {
            _ if is_flat => Loops::Flat {
                order: order(geometry),
                multiple: 1,
                longest: MAX_WIDTH,
            },
            [_, 1, 1] => Loops::Groups(LocalSize::Row),
            _ => Loops::Groups(LocalSize::Any),
        };
        let is_small =
            geometry.offset == [0; 3] && geometry.global.iter().all(|&size| size < 1 << 31);
        Key {
            loops,
            is_small,
            tier: Tier::Quick,
            least_items: 0,
            scalars: [None; MOST_SCALARS],
        }
    }

    /// Whether this is a tuned key for a launch whose [shaped](Self::shaped) key is `shaped`.
    pub fn is_tuned_for(&self, shaped: &Key, args: &[u8]) -> bool {
        let shape = |key: &Key| (key.loops, key.is_small, key.least_items);
        let mut known = self.scalars.iter().flatten();
        self.tier == Tier::Tuned
            && shape(self) == shape(shaped)
            && known.all(|&(scalar, value)| read(args, scalar) == Some(value))
    }

    /// The key of fast code for this shape of launch.
    pub fn shaped(self, geometry: &Geometry) -> Key {
        let loops = match self.loops {
            Loops::Groups(_) => {
                Loops::Groups(LocalSize::Known(geometry.local.map(|side| side as u32)))
            }
            Loops::Flat { order, .. } => {
                let length = geometry.global[order[0]];
                let multiple = 1 << length.trailing_zeros().min(MAX_WIDTH.ilog2());
                let longest = length.min(MAX_WIDTH.into()).next_power_of_two() as u32;
                Loops::Flat {
                    order,
                    multiple,
                    longest,
                }
            }
        };
        let least_items = SIZE_CLASSES
            .into_iter()
            .find(|&least| items(geometry) >= least)
            .unwrap_or(0);
        Key {
            loops,
            least_items,
            tier: Tier::Hot,
            ..self
        }
    }

    pub fn variant(&self, source: &Source) -> Variant {
        Variant {
            loops: self.loops,
            is_small: self.is_small,
            tier: self.tier,
            least_items: self.least_items,
            scalars: self.scalars.into_iter().flatten().collect(),
            sub_group_size: source.info().sub_group_size,
            largest_group: source.settings().device.work_group_size as u32,
            width: source.settings().width,
            strategy: None,
            verifies: source.settings().verifies,
        }
    }
}

pub fn read(args: &[u8], scalar: Scalar) -> Option<u64> {
    let bytes = args
        .get(scalar.offset as usize..)?
        .get(..scalar.bytes as usize)?;
    Some(
        bytes
            .iter()
            .rev()
            .fold(0, |value, &byte| value << 8 | u64::from(byte)),
    )
}

pub fn items(geometry: &Geometry) -> u64 {
    geometry.global.iter().product()
}

/// The lanes run along x, unless it is too short to fill them and another dimension is longer.
fn order(geometry: &Geometry) -> [usize; 3] {
    let [x, y, z] = geometry.global;
    match () {
        () if x >= SHORTEST_ROW || x >= y.max(z) => [0, 1, 2],
        () if y >= SHORTEST_ROW || y >= z => [1, 0, 2],
        () => [2, 0, 1],
    }
}

/// The least common multiple of a group's side and a width, which is a power of two.
pub fn tile_length(side: u64, width: u64) -> u64 {
    side << width.trailing_zeros().saturating_sub(side.trailing_zeros())
}

/// Whether a flat launch has enough units, although each must be whole groups and whole chunks.
pub fn tiles_suit(request: &Request) -> bool {
    let Some(local) = request
        .range
        .local
        .filter(|local| !local.iter().all(|side| side.is_power_of_two()))
    else {
        return true;
    };
    let geometry = request.range.cut(local);
    let side = local[order(&geometry)[0]];
    let length = tile_length(side, MAX_WIDTH.into());
    let tiles = geometry.group_count() / (length / side);
    length <= side.max(MAX_WIDTH.into())
        || request.threads == 1
        || tiles >= UNITS_PER_THREAD * request.threads as u64
}

/// The range with its local size, which is ours to choose if the caller gave none.
pub fn geometry(request: &Request, source: &Source, is_flat: bool) -> Geometry {
    let range = &request.range;
    range.cut(range.local.unwrap_or_else(|| {
        let share = range.global.iter().product::<u64>() / request.threads as u64;
        let at_most = |share: u64, preferred: u64| {
            share
                .min(preferred)
                .min(source.info().max_group_size)
                .max(1)
        };
        if is_flat {
            let largest = at_most(share / UNITS_PER_THREAD, PREFERRED_FLAT_GROUP);
            return [
                1 << range.global[0].trailing_zeros().min(largest.ilog2()),
                1,
                1,
            ];
        }
        range.dividing_local_size(at_most(share, PREFERRED_GROUP))
    }))
}
