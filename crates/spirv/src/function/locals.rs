//! Where local variables lie in a work-group's memory.

use std::collections::BTreeMap;

use super::Uses;
use crate::binary::Id;
use crate::index::{Index, Storage};

#[derive(Clone, Default)]
pub(crate) struct LocalLayout {
    pub offsets: BTreeMap<Id, u64>,
    pub bytes: u64,
}

impl LocalLayout {
    /// Adds the local variables that these functions use.
    pub fn extended<'a>(mut self, index: &Index, uses: impl Iterator<Item = &'a Uses>) -> Self {
        for &id in uses.flat_map(|uses| &uses.addresses) {
            if let Some(global) = index.globals.get(&id)
                && matches!(global.storage, Storage::Local(_))
                && !self.offsets.contains_key(&id)
            {
                let offset = self.bytes.next_multiple_of(global.align);
                self.offsets.insert(id, offset);
                self.bytes = offset + global.size;
            }
        }
        self
    }
}
