//! What the work-group function is told about the piece of a launch that it runs.

/// A word of the [`Frame`]. Those with an index have one for each dimension.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Field {
    /// The bounds of the inner loop. The first must be a multiple of the width.
    ItemFirst,
    ItemEnd,
    /// The bounds of the outer loop. Neither loop may be empty.
    OuterFirst,
    OuterEnd,
    WorkDim,
    /// The distances from the start of local memory to its end, and to the end of the state.
    LocalBytes,
    ScratchBytes,
    /// The coordinate of the group or item, in a dimension that no loop runs along.
    Fixed(usize),
    /// Of the groups that this call runs.
    LocalSize(usize),
    NumGroups(usize),
    GlobalSize(usize),
    GlobalOffset(usize),
    EnqueuedLocalSize(usize),
}

const SINGLES: [Field; 7] = [
    Field::ItemFirst,
    Field::ItemEnd,
    Field::OuterFirst,
    Field::OuterEnd,
    Field::WorkDim,
    Field::LocalBytes,
    Field::ScratchBytes,
];
const TRIPLES: [fn(usize) -> Field; 6] = [
    Field::Fixed,
    Field::LocalSize,
    Field::NumGroups,
    Field::GlobalSize,
    Field::GlobalOffset,
    Field::EnqueuedLocalSize,
];
const WORDS: usize = SINGLES.len() + 3 * TRIPLES.len();

impl Field {
    #[inline]
    pub fn index(self) -> usize {
        match self {
            Field::ItemFirst => 0,
            Field::ItemEnd => 1,
            Field::OuterFirst => 2,
            Field::OuterEnd => 3,
            Field::WorkDim => 4,
            Field::LocalBytes => 5,
            Field::ScratchBytes => 6,
            Field::Fixed(dim) => 7 + dim,
            Field::LocalSize(dim) => 10 + dim,
            Field::NumGroups(dim) => 13 + dim,
            Field::GlobalSize(dim) => 16 + dim,
            Field::GlobalOffset(dim) => 19 + dim,
            Field::EnqueuedLocalSize(dim) => 22 + dim,
        }
    }

    pub fn at(index: usize) -> Option<Field> {
        let triples = TRIPLES.into_iter().flat_map(|field| (0..3).map(field));
        SINGLES
            .into_iter()
            .chain(triples)
            .find(|field| field.index() == index)
    }
}

#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Frame([u64; WORDS]);

impl Frame {
    pub fn get(&self, field: Field) -> u64 {
        self.0[field.index()]
    }

    #[inline]
    pub fn set(&mut self, field: Field, value: u64) {
        self.0[field.index()] = value;
    }
}
