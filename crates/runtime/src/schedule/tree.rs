//! The shape of a pool: its slots, in a tree of *crews*.
//!
//! A crew has a few *members*, each a slot or a smaller crew. What threads write while they share a
//! job is kept for each crew, so a cache line has only a few writers however large the pool is. The
//! slots of a NUMA node are neighbours, and make up one member.

use std::iter::successors;
use std::ops::Range;

/// The most members of a crew.
pub const FAN_OUT: usize = 4;
/// The crew of all slots.
pub const ROOT: usize = 0;
/// The slot of a caller that waits, or of the thread that stands in for one.
pub const HOST_SLOT: usize = 0;

/// Keeps a value off its neighbours' cache lines, which some CPUs fetch in pairs.
#[repr(align(128))]
pub struct OwnCacheLine<T>(pub T);

pub struct Tree {
    pub crews: Vec<Crew>,
    /// Of each slot.
    places: Vec<Place>,
}

pub struct Crew {
    pub members: Vec<Member>,
    /// Its own place, unless it is the root.
    pub above: Option<Place>,
    /// Whether its members are on different NUMA nodes.
    pub spans_nodes: bool,
}

pub struct Member {
    pub slots: Range<usize>,
    /// `None` for a single slot.
    pub crew: Option<usize>,
}

/// A member of a crew.
#[derive(Clone, Copy)]
pub struct Place {
    pub crew: usize,
    pub member: usize,
}

impl Tree {
    /// `nodes` has the number of slots on each NUMA node. None is 0.
    pub fn new(nodes: &[usize]) -> Self {
        let mut tree = Self {
            crews: Vec::new(),
            places: Vec::new(),
        };
        tree.add_crew(nodes, None);
        tree
    }

    fn add_crew(&mut self, nodes: &[usize], above: Option<Place>) -> usize {
        let crew = self.crews.len();
        self.crews.push(Crew {
            members: Vec::new(),
            above,
            spans_nodes: nodes.len() > 1,
        });
        let parts: Vec<Vec<usize>> = match *nodes {
            [slots] => cut(slots).map(|part| vec![part.len()]).collect(),
            _ => cut(nodes.len()).map(|part| nodes[part].to_vec()).collect(),
        };
        for (member, part) in parts.iter().enumerate() {
            let (place, first) = (Place { crew, member }, self.slots());
            let below = (part[..] != [1]).then(|| self.add_crew(part, Some(place)));
            if below.is_none() {
                self.places.push(place);
            }
            let slots = first..self.slots();
            self.crews[crew].members.push(Member { slots, crew: below });
        }
        crew
    }

    pub fn slots(&self) -> usize {
        self.places.len()
    }

    pub fn place(&self, slot: usize) -> Place {
        self.places[slot]
    }

    pub fn member(&self, place: Place) -> &Member {
        &self.crews[place.crew].members[place.member]
    }

    /// `place`, and those of the crews that hold it, up to the root.
    pub fn upwards(&self, place: Place) -> impl Iterator<Item = Place> {
        successors(Some(place), |place| self.crews[place.crew].above)
    }
}

impl Member {
    /// Its slots that have a thread of the pool's at all times.
    pub fn regulars(&self) -> Range<usize> {
        self.slots.start.max(HOST_SLOT + 1)..self.slots.end
    }
}

/// Even parts of `count` things, as few as give the lowest tree.
fn cut(count: usize) -> impl Iterator<Item = Range<usize>> {
    let largest = FAN_OUT.pow((count - 1).max(1).ilog(FAN_OUT));
    let parts = count.div_ceil(largest);
    (0..parts).map(move |part| count * part / parts..count * (part + 1) / parts)
}
