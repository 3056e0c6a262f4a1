//! The facts about a launch that code may be compiled for.

use ursa_lanes::{Ids, LocalSize, Loops, MAX_WIDTH};

use crate::range::Geometry;

/// The sizes of launch that are told apart, for deciding whether its output fits the caches.
const SIZES: [u64; 4] = [16 << 20, 4 << 20, 2 << 20, 1 << 20];

/// What a kernel's loops run over.
#[derive(Clone, Copy, PartialEq)]
pub enum Walk {
    Groups,
    Flat,
    /// Flat, with the groups' ids worked out from the items'.
    Packed,
}

impl Walk {
    fn packed(self, geometry: &Geometry) -> Option<[u32; 3]> {
        (self == Walk::Packed).then(|| geometry.local.map(|side| side as u32))
    }
}

/// The launches that share their code.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Class {
    pub loops: Loops,
    pub ids: Ids,
    pub least_items: u64,
}

impl Class {
    /// The class of any size of launch, and of group unless those are packed, with as many dimensions as this one.
    pub fn general(geometry: &Geometry, walk: Walk) -> Class {
        let loops = match geometry.dims {
            _ if walk != Walk::Groups => Loops::Flat {
                order: geometry.order(),
                multiple: 1,
                longest: MAX_WIDTH,
                packed: walk.packed(geometry),
            },
            1 => Loops::Groups(LocalSize::Row),
            _ => Loops::Groups(LocalSize::Any),
        };
        Class {
            loops,
            ids: narrowest(&[Ids::Offset], geometry),
            least_items: 0,
        }
    }

    /// The class of a kernel's first code. It is general, except that groups of one row stay so, and
    /// groups of several rows keep their size: programs seldom vary that, and code for any size takes
    /// up to three times as long both to compile and to run. So do groups of one item, which have no
    /// use for lanes.
    pub fn first(geometry: &Geometry, walk: Walk, is_size_required: bool) -> Class {
        let general = Class::general(geometry, walk);
        Class {
            loops: match (walk, geometry.local) {
                (Walk::Groups, [(2..), 1, 1]) if !is_size_required => Loops::Groups(LocalSize::Row),
                (Walk::Groups, _) => Class::shaped(geometry, walk).loops,
                _ => general.loops,
            },
            least_items: least_items(geometry),
            ..general
        }
    }

    /// All that is worth knowing about this launch.
    pub fn shaped(geometry: &Geometry, walk: Walk) -> Class {
        let order = geometry.order();
        let length = geometry.global[order[0]];
        let loops = match walk {
            Walk::Flat | Walk::Packed => Loops::Flat {
                order,
                multiple: 1 << length.trailing_zeros().min(MAX_WIDTH.ilog2()),
                longest: length.min(MAX_WIDTH.into()).next_power_of_two() as u32,
                packed: walk.packed(geometry),
            },
            Walk::Groups => Loops::Groups(match geometry.local {
                size if geometry.is_uniform() => LocalSize::Known(size.map(|side| side as u32)),
                [_, 1, 1] => LocalSize::Row,
                _ => LocalSize::Any,
            }),
        };
        Class {
            loops,
            ids: narrowest(&[Ids::Small, Ids::Offset], geometry),
            least_items: least_items(geometry),
        }
    }

    /// Whether code for this class is right for the launch, however slow.
    pub fn admits(&self, geometry: &Geometry) -> bool {
        let has_only =
            |size: [u32; 3]| geometry.local == size.map(u64::from) && geometry.is_uniform();
        let loops_fit = match self.loops {
            Loops::Groups(LocalSize::Any) => true,
            Loops::Groups(LocalSize::Row) => geometry.local[1..] == [1, 1],
            Loops::Groups(LocalSize::Known(size)) => has_only(size),
            Loops::Flat {
                order,
                multiple,
                longest,
                packed,
            } => {
                let length = geometry.global[order[0]];
                length.is_multiple_of(multiple.into())
                    && (longest == MAX_WIDTH || length <= longest.into())
                    && packed.is_none_or(has_only)
            }
        };
        loops_fit && self.ids.admits(geometry.global, geometry.offset)
    }

    pub fn walk(&self) -> Walk {
        match self.loops {
            Loops::Groups(_) => Walk::Groups,
            Loops::Flat { packed: None, .. } => Walk::Flat,
            Loops::Flat { .. } => Walk::Packed,
        }
    }

    /// The order of the dimensions, if the loops are flat. Code can take over a launch only from
    /// code that agrees in this.
    pub fn flat_order(&self) -> Option<[usize; 3]> {
        match self.loops {
            Loops::Flat { order, .. } => Some(order),
            Loops::Groups(_) => None,
        }
    }
}

fn least_items(geometry: &Geometry) -> u64 {
    let least = SIZES.into_iter().find(|&least| geometry.items() >= least);
    least.unwrap_or(0)
}

fn narrowest(choices: &[Ids], geometry: &Geometry) -> Ids {
    let mut choices = choices.iter().copied();
    let fitting = choices.find(|ids| ids.admits(geometry.global, geometry.offset));
    fitting.unwrap_or(Ids::Any)
}
