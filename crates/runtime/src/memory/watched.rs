//! The memory that kernels may use, and that which they could until lately.
//!
//! Unlike the table of allocations, this keeps an entry live for as long as commands in flight
//! may use it, and has the host's own memory under buffers.

use std::collections::{BTreeMap, VecDeque};

use ursa_exec::check::{Object, ObjectKind};

use super::virtual_memory;
use crate::allocator::Block;
use crate::os::fork::Shared;
use crate::{Result, check};

/// After each allocation, so that its end is never another's start.
const GAP_BYTES: usize = 128;
/// Freed memory is held back, so that a stale pointer does not land in a new allocation.
const MOST_FREED_BYTES: usize = 256 << 20;
const MOST_FREED_BLOCKS: usize = 4096;

/// An object's start, and a number that tells apart those that share it.
type Key = (usize, u64);

static OBJECTS: Shared<Objects> = Shared::new(Objects {
    known: BTreeMap::new(),
    added: 0,
    largest: 0,
    freed: VecDeque::new(),
    freed_bytes: 0,
});

struct Objects {
    known: BTreeMap<Key, Object>,
    added: u64,
    largest: usize,
    freed: VecDeque<(Key, Block)>,
    freed_bytes: usize,
}

impl Objects {
    fn at(&self, address: usize) -> Vec<Object> {
        let near = self
            .known
            .range((address.saturating_sub(self.largest), 0)..=(address, u64::MAX));
        near.map(|(_, &object)| object)
            .filter(|object| object.holds(address, 0))
            .collect()
    }

    fn add(&mut self, object: Object) -> Key {
        self.added += 1;
        self.largest = self.largest.max(object.bytes);
        self.known.insert((object.start, self.added), object);
        (object.start, self.added)
    }

    /// Gives the blocks that are no longer held back.
    fn free(&mut self, key: Key, block: Block) -> Vec<Block> {
        self.known
            .entry(key)
            .and_modify(|object| object.is_freed = true);
        self.freed_bytes += block.size();
        self.freed.push_back((key, block));
        let mut released = Vec::new();
        while self.freed.len() > 1
            && (self.freed_bytes > MOST_FREED_BYTES || self.freed.len() > MOST_FREED_BLOCKS)
        {
            let Some((key, block)) = self.freed.pop_front() else {
                break;
            };
            self.known.remove(&key);
            self.freed_bytes -= block.size();
            released.push(block);
        }
        released
    }
}

/// The objects that hold `address`, or end at it.
pub fn objects_at(address: usize) -> Vec<Object> {
    let mut objects = OBJECTS.lock().at(address);
    let mapped = virtual_memory::mapped_around(address);
    objects.extend(mapped.map(|pages| Object::new(ObjectKind::Usm, pages.start, pages.len())));
    objects
}

/// An allocation's memory, which the checker knows of if it is enabled.
pub struct Watched {
    /// `None` only while this is dropped.
    block: Option<Block>,
    size: usize,
    key: Option<Key>,
}

impl Watched {
    pub fn new(kind: ObjectKind, size: usize, alignment: usize) -> Result<Self> {
        let is_checked = check::is_enabled();
        let block = Block::new(if is_checked { size + GAP_BYTES } else { size }, alignment)?;
        let key = is_checked.then(|| {
            OBJECTS
                .lock()
                .add(Object::new(kind, block.address().addr(), size))
        });
        Ok(Self {
            block: Some(block),
            size,
            key,
        })
    }

    pub fn address(&self) -> *mut u8 {
        self.block
            .as_ref()
            .map_or(std::ptr::null_mut(), Block::address)
    }

    pub fn size(&self) -> usize {
        self.size
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        let freed = self.key.zip(self.block.take());
        let _dropped_outside_the_lock = freed.map(|(key, block)| OBJECTS.lock().free(key, block));
    }
}

/// The host's memory, which kernels may use while a buffer lies over it.
pub struct HostRange(Option<Key>);

impl HostRange {
    pub fn new(start: *mut u8, size: usize) -> Self {
        Self(check::is_enabled().then(|| {
            OBJECTS
                .lock()
                .add(Object::new(ObjectKind::Buffer, start.addr(), size))
        }))
    }
}

impl Drop for HostRange {
    fn drop(&mut self) {
        if let Some(key) = self.0 {
            OBJECTS.lock().known.remove(&key);
        }
    }
}
