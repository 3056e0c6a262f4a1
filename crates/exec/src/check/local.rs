//! One thread's local memory, which each of its groups finds unset.

use std::cell::{Cell, OnceCell};
use std::ops::Range;

use super::history::History;
use super::{Object, Written};

pub struct LocalMemory {
    pub range: Range<usize>,
    /// One for all the arrays.
    pub history: OnceCell<History>,
    /// For each array, unless unset bytes are not looked for.
    arrays: Vec<Written>,
    /// For each base, whether checked code is to show the host its reads, even those that cannot race.
    pub wanted: Vec<Cell<bool>>,
    /// Each local base, with its array.
    bases: Vec<(usize, usize)>,
}

impl LocalMemory {
    /// `bases` has the address of each.
    pub fn new(range: Range<usize>, watched: &[Object], bases: &[usize]) -> Self {
        let arrays = Vec::from_iter(watched.iter().filter_map(|it| Written::new(it.range())));
        let array = |address| arrays.iter().position(|it| it.range().start == address);
        let local = (0..bases.len()).filter_map(|base| Some((base, array(bases[base])?)));
        Self {
            range,
            history: OnceCell::new(),
            wanted: vec![Cell::new(false); bases.len()],
            bases: local.collect(),
            arrays,
        }
    }

    pub fn written(&self, object: &Object) -> Option<&Written> {
        self.arrays.iter().find(|it| it.range() == object.range())
    }

    pub fn begin_group(&self) {
        for array in &self.arrays {
            array.unmark(array.range().start, array.range().len());
        }
        self.publish();
    }

    /// Call at a barrier. Reads of an array that has been filled need not come to the host.
    pub fn settle(&self) {
        for array in self.arrays.iter().filter(|array| !array.is_whole()) {
            array.advance();
            self.publish();
        }
    }

    pub fn publish(&self) {
        for &(base, array) in &self.bases {
            self.wanted[base].set(!self.arrays[array].is_whole());
        }
    }
}
