//! Puts a function's blocks in an order that SPIR-V allows: each after those that dominate it.

use spirv::Word;
use std::collections::{BTreeSet, HashMap};

/// A block, which runs up to the start of the next.
pub struct Placed {
    pub label: Word,
    pub start: usize,
    pub successors: Vec<Word>,
}

/// A block that follows one of its predecessors also follows its dominators. Dead blocks go last.
pub fn sort(code: &mut Vec<Word>, blocks: &[Placed]) {
    let indices: HashMap<_, _> = blocks.iter().map(|block| block.label).zip(0..).collect();
    let (mut ready, mut left) = (BTreeSet::from([0]), BTreeSet::from_iter(0..blocks.len()));
    let mut sorted = Vec::new();
    while let Some(index) = ready.pop_first().or(left.first().copied()) {
        if left.remove(&index) {
            let end = blocks.get(index + 1).map_or(code.len(), |next| next.start);
            sorted.extend_from_slice(&code[blocks[index].start..end]);
            ready.extend(blocks[index].successors.iter().map(|label| indices[label]));
        }
    }
    code.splice(blocks[0].start.., sorted);
}
