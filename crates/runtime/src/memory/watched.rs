//! The memory that kernels may use, and that which they could until lately.
//!
//! Unlike the table of allocations, this keeps an entry live for as long as commands in flight
//! may use it, and has the host's own memory under buffers.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use ursa_exec::check::{Object, ObjectKind, Written};

use super::virtual_memory;
use crate::allocator::{self, Block};
use crate::check::Stack;
use crate::os::fork::{self, Shared};
use crate::{Result, check, os};

/// After each allocation, so that its end is never another's start.
const GAP_BYTES: usize = 128;
/// Freed memory is held back, so that a stale pointer does not land in a new allocation.
const MOST_FREED_BYTES: usize = 256 << 20;
const MOST_FREED_BLOCKS: usize = 4096;

/// An object's start, and its serial number.
type Key = (usize, u64);

static OBJECTS: Shared<Objects> = Shared::new(Objects {
    known: BTreeMap::new(),
    stacks: BTreeMap::new(),
    unfreed: BTreeMap::new(),
    unset: BTreeMap::new(),
    added: 0,
    largest: 0,
    freed: VecDeque::new(),
    freed_bytes: 0,
});

struct Objects {
    known: BTreeMap<Key, Object>,
    /// Where each was made.
    stacks: BTreeMap<Key, Stack>,
    /// Those that the program has yet to free, each with the generation of the process that made it.
    unfreed: BTreeMap<Key, u32>,
    /// By their starts, those that only commands write, until all their bytes have been written.
    unset: BTreeMap<usize, Arc<Written>>,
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
        let near = near.map(|(_, &object)| object);
        let mut objects = Vec::from_iter(near.filter(|object| object.holds(address, 0)));
        // Several buffers may lie over the same memory of the host.
        if objects.iter().any(|object| !object.is_read_only) {
            objects.iter_mut().for_each(|it| it.is_read_only = false);
        }
        objects
    }

    fn add(&mut self, mut object: Object, stack: Stack) -> Key {
        self.added += 1;
        object.serial = self.added;
        self.largest = self.largest.max(object.bytes);
        let key = (object.start, self.added);
        self.known.insert(key, object);
        self.stacks.insert(key, stack);
        self.unfreed.insert(key, fork::generation());
        key
    }

    fn forget(&mut self, key: Key) {
        self.known.remove(&key);
        self.stacks.remove(&key);
        self.unfreed.remove(&key);
    }

    /// Gives the blocks that are no longer held back.
    fn free(&mut self, key: Key, block: Block) -> Vec<Block> {
        self.known
            .entry(key)
            .and_modify(|object| object.is_freed = true);
        self.unset.remove(&key.0);
        self.unfreed.remove(&key);
        self.freed_bytes += block.size();
        self.freed.push_back((key, block));
        let mut released = Vec::new();
        while self.freed.len() > 1
            && (self.freed_bytes > MOST_FREED_BYTES || self.freed.len() > MOST_FREED_BLOCKS)
        {
            let Some((key, block)) = self.freed.pop_front() else {
                break;
            };
            self.forget(key);
            self.freed_bytes -= block.size();
            released.push(block);
        }
        released
    }
}

#[cold]
fn add(object: Object) -> Key {
    let stack = Stack::here();
    OBJECTS.lock().add(object, stack)
}

/// Where the object was made.
pub fn stack(object: &Object) -> Option<Stack> {
    OBJECTS
        .lock()
        .stacks
        .get(&(object.start, object.serial))
        .cloned()
}

/// Where this process made the objects that are still live, and their sizes: all of them, or those
/// with these starts. None is given twice.
pub fn take_unfreed(starts: Option<BTreeSet<usize>>) -> Vec<(Stack, usize)> {
    let Objects {
        known,
        stacks,
        unfreed,
        ..
    } = &mut *OBJECTS.lock();
    let is_meant = |key: &Key, generation: &mut u32| {
        *generation == fork::generation() && starts.as_ref().is_none_or(|it| it.contains(&key.0))
    };
    let keys = unfreed.extract_if(.., is_meant);
    keys.map(|(key, _)| (stacks[&key].clone(), known[&key].bytes))
        .collect()
}

/// The objects that hold `address`, or end at it.
pub fn objects_at(address: usize) -> Vec<Object> {
    let mut objects = OBJECTS.lock().at(address);
    let mapped = virtual_memory::mapped_around(address);
    objects.extend(mapped.map(|pages| Object::new(ObjectKind::Usm, pages.start, pages.len())));
    objects
}

/// Which bytes of the object have been written, unless all may have been.
pub fn written(object: &Object) -> Option<Arc<Written>> {
    let mut objects = OBJECTS.lock();
    let written = objects.unset.get(&object.start)?.clone();
    if written.is_whole() {
        objects.unset.remove(&object.start);
    }
    (written.range() == object.range()).then_some(written)
}

/// Has the checker take a new allocation to be unset until commands write to it. It is cleared, so that
/// a write by the host shows too.
///
/// # Safety
/// These are the bytes of a [`Watched`], which nothing else uses yet.
pub unsafe fn begin_unset(start: *mut u8, size: usize) {
    let range = check::is_enabled().then(|| start.addr()..start.addr() + size);
    let Some(written) = range.and_then(Written::new) else {
        return;
    };
    let head = start.align_offset(os::page_size()).min(size);
    let tail = (size - head) % os::page_size();
    // SAFETY: as the caller promises. The whole pages in between read as zeros once discarded.
    unsafe {
        allocator::discard(start, size);
        start.write_bytes(0, head);
        start.add(size - tail).write_bytes(0, tail);
    }
    OBJECTS.lock().unset.insert(start.addr(), Arc::new(written));
}

/// Says that these bytes are written, or may be from now on, by something other than a kernel.
#[inline]
pub fn note_written(start: *const u8, size: usize) {
    if !check::is_enabled() {
        return;
    }
    let (start, objects) = (start.addr(), OBJECTS.lock());
    let nearest = objects.unset.range(..=start).next_back();
    let written = nearest.map(|(_, written)| written.clone());
    drop(objects);
    if let Some(written) = written.filter(|it| it.range().contains(&start)) {
        written.note(start, size.min(written.range().end - start));
    }
}

/// Kernels must not write to the newest object that starts here.
pub fn forbid_writes(start: *const u8) {
    if check::is_enabled() {
        let (mut objects, start) = (OBJECTS.lock(), start.addr());
        let mut here = objects.known.range_mut((start, 0)..=(start, u64::MAX));
        if let Some((_, object)) = here.next_back() {
            object.is_read_only = true;
        }
    }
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
        let key = is_checked.then(|| add(Object::new(kind, block.address().addr(), size)));
        Ok(Self {
            block: Some(block),
            size,
            key,
        })
    }

    /// Memory of the discrete GPU of this number, in pages of its own.
    pub fn in_pages(device: usize, size: usize, alignment: usize) -> Result<Self> {
        let block = Block::new(pages_for(size), alignment.max(os::page_size()))?;
        let key = add(Object {
            device: Some(device as u8),
            ..Object::new(ObjectKind::Usm, block.address().addr(), size)
        });
        Ok(Self {
            block: Some(block),
            size,
            key: Some(key),
        })
    }

    /// The bytes of those pages.
    pub fn room(&self) -> usize {
        pages_for(self.size)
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

fn pages_for(size: usize) -> usize {
    (size + GAP_BYTES).next_multiple_of(os::page_size())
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
        note_written(start, size);
        Self(check::is_enabled().then(|| add(Object::new(ObjectKind::Buffer, start.addr(), size))))
    }
}

impl Drop for HostRange {
    fn drop(&mut self) {
        if let Some(key) = self.0 {
            OBJECTS.lock().forget(key);
        }
    }
}
