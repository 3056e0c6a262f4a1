//! Cuts a launch into units that any of its kernel's code can run.
//!
//! A unit is a work-group. Flat code runs its lanes across groups, so it can start and stop only at
//! multiples of its *grain*. Each row of groups is padded with empty units, so that it starts at one.
//! Groups of one item have a grain too, but only so that there are several to interleave.

use std::ops::Range;

use ursa_ir::{Field, Frame};
use ursa_lanes::{MAX_WIDTH, MOST_INTERLEAVED};

use super::class::Class;
use crate::launch::Request;
use crate::range::Geometry;

/// The local size that we choose for a kernel that can see it.
const PREFERRED_GROUP: u64 = 256;
/// The largest that we choose for one that cannot: a warp, which no launch cuts between threads.
const PREFERRED_FLAT_GROUP: u64 = 32;
/// With fewer pieces of work than this for each thread, they finish far apart.
const PIECES_PER_THREAD: u64 = 8;
/// With this many, a coarser grain costs nothing, and leaves room for wider code.
const AMPLE_PIECES_PER_THREAD: u64 = 32;
/// Groups of at most this many items are packed, if each thread then has some of the widest chunks.
const LARGEST_PACKED: u64 = 8;
const PACKED_ITEMS_PER_THREAD: u64 = 2 * MAX_WIDTH as u64;

#[derive(Clone, Copy, Debug)]
pub struct Grid {
    /// See [`Class::flat_order`].
    order: Option<[u8; 3]>,
    /// A group's side along the lanes is a multiple of two to this power.
    side_zeros: u8,
    /// The grain that suits any width.
    coarsest: u8,
    /// The coarsest grain that leaves every thread plenty to do.
    pub free_grain: u8,
    /// The units of a row, with its padding.
    stride: u64,
    pub units: u64,
}

impl Grid {
    pub fn new(class: &Class, geometry: &Geometry, threads: usize, may_interleave: bool) -> Grid {
        let order = class.flat_order();
        let along = order.map_or(0, |order| order[0]);
        let (side, columns) = (geometry.local[along], geometry.groups[along]);
        let widest = order.map_or(1, |_| groups_per_chunk(side, MAX_WIDTH));
        let mut coarsest = widest.min(columns.next_power_of_two());
        let stride = columns.next_multiple_of(coarsest);
        let groups = geometry.group_count();
        if order.is_none() && geometry.group_size() == 1 && may_interleave {
            let share = (groups / threads as u64).clamp(1, MOST_INTERLEAVED.into());
            coarsest = 1 << share.ilog2();
        }
        let ample = groups / (AMPLE_PIECES_PER_THREAD * threads as u64);
        Grid {
            order: order.map(|order| order.map(|dim| dim as u8)),
            side_zeros: side.trailing_zeros() as u8,
            coarsest: coarsest as u8,
            free_grain: 1 << ample.clamp(1, coarsest).ilog2(),
            stride,
            units: (groups / columns - 1) * stride + columns,
        }
    }

    pub fn suits(&self, class: &Class) -> bool {
        self.flat_order() == class.flat_order()
    }

    fn flat_order(&self) -> Option<[usize; 3]> {
        self.order.map(|order| order.map(usize::from))
    }

    /// For code of this width. It is a power of two.
    pub fn grain(&self, width: u32) -> u64 {
        u64::from(width >> self.side_zeros.min(31)).clamp(1, self.coarsest.into())
    }

    /// Whether code of this width can run just these units.
    pub fn is_aligned(&self, units: &Range<u64>, width: u32) -> bool {
        let end = if units.end == self.units {
            0
        } else {
            units.end
        };
        (units.start | end) & (self.grain(width) - 1) == 0
    }

    /// Describes the units in `frame`, as few pieces as can be, and calls `run` for each.
    pub fn for_each_piece(
        &self,
        geometry: &Geometry,
        mut units: Range<u64>,
        frame: &mut Frame,
        run: impl Fn(&Frame),
    ) {
        let order = self.flat_order().unwrap_or([0, 1, 2]);
        let ([columns, rows, _], stride) = (order.map(|dim| geometry.groups[dim]), self.stride);
        let [length, height, depth] = order.map(|dim| geometry.local[dim]);
        // The last group along each dimension may be cut short.
        let ends = order.map(|dim| geometry.global[dim]);
        while !units.is_empty() {
            let (left, line) = (units.end - units.start, units.start / stride);
            let (x, y, z) = (units.start % stride, line % rows, line / rows);
            let end = columns.min(x + left);
            let mut down = 1;
            if self.order.is_none() {
                frame.set(Field::Fixed(1), y);
                frame.set(Field::Fixed(2), z);
                let short = if end * length > ends[0] { end - 1 } else { end };
                for groups in [x..short, short..end]
                    .into_iter()
                    .filter(|it| !it.is_empty())
                {
                    let size = geometry.local_size_of([groups.start, y, z]);
                    (0..3).for_each(|dim| frame.set(Field::LocalSize(dim), size[dim]));
                    frame.set(Field::ItemEnd, size.iter().product());
                    frame.set(Field::OuterFirst, groups.start);
                    frame.set(Field::OuterEnd, groups.end);
                    run(frame);
                }
            } else if x < end {
                if x == 0 && left >= stride + columns {
                    down = ((left - columns) / stride + 1).min(rows - y);
                }
                frame.set(Field::ItemFirst, x * length);
                frame.set(Field::ItemEnd, ends[0].min(end * length));
                frame.set(Field::OuterFirst, y * height);
                frame.set(Field::OuterEnd, ends[1].min((y + down) * height));
                for plane in z * depth..ends[2].min((z + 1) * depth) {
                    frame.set(Field::Fixed(order[2]), plane);
                    run(frame);
                }
            }
            units.start = (line + down) * stride;
        }
    }
}

/// The fewest groups of this side that make whole chunks.
fn groups_per_chunk(side: u64, width: u32) -> u64 {
    1 << width.ilog2().saturating_sub(side.trailing_zeros())
}

/// Whether flat code leaves enough pieces, although each must be whole groups and whole chunks.
pub fn suits_flat_code(request: &Request) -> bool {
    let is_odd = |local: &[u64; 3]| !local.iter().all(|side| side.is_power_of_two());
    let Some(local) = request.range.local.filter(is_odd) else {
        return true;
    };
    let geometry = request.range.cut(local);
    let side = local[geometry.order()[0]];
    let grain = groups_per_chunk(side, MAX_WIDTH);
    side * grain <= side.max(MAX_WIDTH.into())
        || request.threads == 1
        || geometry.group_count() / grain >= PIECES_PER_THREAD * request.threads as u64
}

/// Whether groups that share nothing are too small for lanes of their own, and many.
pub fn suits_packing(request: &Request) -> bool {
    let items = request.range.global.iter().product::<u64>();
    let is_small = |local: [u64; 3]| {
        local.iter().product::<u64>() <= LARGEST_PACKED && request.range.cut(local).is_uniform()
    };
    request.range.local.is_some_and(is_small)
        && items >= PACKED_ITEMS_PER_THREAD * request.threads as u64
}

/// The range with its local size, which is ours to choose if the caller gave none.
pub fn geometry(request: &Request, largest_group: u64, is_flat: bool) -> Geometry {
    let range = &request.range;
    range.cut(range.local.unwrap_or_else(|| {
        let share = range.global.iter().product::<u64>() / request.threads as u64;
        let at_most = |share: u64, preferred: u64| share.min(preferred).min(largest_group).max(1);
        if is_flat {
            let largest = at_most(share / PIECES_PER_THREAD, PREFERRED_FLAT_GROUP);
            let side = 1 << range.global[0].trailing_zeros().min(largest.ilog2());
            return [side, 1, 1];
        }
        range.dividing_local_size(at_most(share, PREFERRED_GROUP))
    }))
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;
    use crate::fast::class::Walk;
    use crate::range::NdRange;

    #[test]
    fn any_cuts_at_the_grain_cover_each_item_once_in_whole_chunks() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let local = [random.u64(1..13), random.u64(1..3), random.u64(1..3)];
            let groups = [random.u64(1..90), random.u64(1..12), random.u64(1..3)];
            let global: Vec<_> = (0..3)
                .map(|dim| local[dim] * groups[dim] - random.u64(..local[dim]))
                .collect();
            let geometry = NdRange::new(&global, None).cut(local);
            let grid = Grid::new(&Class::general(&geometry, Walk::Flat), &geometry, 2, true);
            let (order, width) = (geometry.order(), 1 << random.u32(..7));
            let [length, height, _] = order.map(|dim| global[dim]);
            let runs = RefCell::new(vec![0; geometry.items() as usize]);
            let mut start = 0;
            while start < grid.units {
                let grains = random.u64(1..=1 << random.clone().u32(..9));
                let units = start..grid.units.min(start + grains * grid.grain(width));
                assert!(grid.is_aligned(&units, width));
                start = units.end;
                grid.for_each_piece(&geometry, units, &mut Frame::default(), |frame| {
                    let items = frame.get(Field::ItemFirst)..frame.get(Field::ItemEnd);
                    assert!(items.start.is_multiple_of(width.into()));
                    assert!(items.end.is_multiple_of(width.into()) || items.end == length);
                    for row in frame.get(Field::OuterFirst)..frame.get(Field::OuterEnd) {
                        let first = (frame.get(Field::Fixed(order[2])) * height + row) * length;
                        for item in items.clone() {
                            runs.borrow_mut()[(first + item) as usize] += 1;
                        }
                    }
                });
            }
            assert!(runs.borrow().iter().all(|&runs| runs == 1), "{geometry:?}");
        }
    }
}
