//! Marks of accesses, and the memory that holds them.
//!
//! Work-items are numbered on from one launch to the next, so a mark that an earlier launch has left
//! is known by its number. Shadow memory is therefore used again without being cleared, until the
//! 32 bits that a mark has for the number run out and a new era begins.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use ursa_compiler::check::Site;
use ursa_ir::Result;
use ursa_os::Mapping;

const ERA_ITEMS: u64 = 1 << 32;
const MOST_SPARE_BYTES: usize = 1 << 30;
const MOST_SPARES: usize = 256;

/// From 1, so that a slot which has never had a mark is plainly of no launch.
static NEXT_ITEM: AtomicU64 = AtomicU64::new(1);
/// Oldest first. Nothing waits for the lock, which a fork may leave held.
static SPARES: Mutex<Vec<(Purpose, Mapping)>> = Mutex::new(Vec::new());

pub fn release_spares() {
    let _unmapped_outside_the_lock = SPARES
        .try_lock()
        .ok()
        .map(|mut it| std::mem::take(&mut *it));
}

/// An access: 32 bits of its work-item, its group's clock, its site, and two flags.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub struct Mark(u64);

impl Mark {
    /// A group's clock starts at 1, and stops here.
    pub const LAST_TIME: u32 = (1 << 18) - 1;
    pub const TIME_SHIFT: u32 = 14;
    /// Stands for all sites from this one on.
    const LAST_SITE: usize = (1 << 12) - 1;

    #[inline]
    pub fn new(item: u32, time: u32, number: usize, site: &Site) -> Self {
        let flags = u64::from(site.writes) << 1 | u64::from(site.is_atomic);
        let number = number.min(Self::LAST_SITE) as u64;
        Self(u64::from(item) << 32 | u64::from(time) << Self::TIME_SHIFT | number << 2 | flags)
    }

    #[inline]
    pub fn load(slot: &AtomicU64) -> Self {
        Self(slot.load(Ordering::Acquire))
    }

    #[inline]
    pub fn store(self, slot: &AtomicU64) {
        slot.store(self.0, Ordering::Release);
    }

    /// The same access by the item that is so many lanes on.
    #[inline(always)]
    pub fn beside(self, lanes: usize) -> Self {
        Self(self.0.wrapping_add((lanes as u64) << 32))
    }

    #[inline(always)]
    pub fn item(self) -> u32 {
        (self.0 >> 32) as u32
    }

    /// 0 in memory that has never had a mark.
    #[inline(always)]
    pub fn time(self) -> u32 {
        self.0 as u32 >> Self::TIME_SHIFT
    }

    pub fn site(self) -> Option<usize> {
        Some((self.0 >> 2) as usize & Self::LAST_SITE).filter(|&site| site < Self::LAST_SITE)
    }

    #[inline(always)]
    pub fn writes(self) -> bool {
        self.0 & 2 != 0
    }

    /// Whether one of the two writes, and they are not both atomic.
    #[inline]
    pub fn conflicts_with(self, other: Self) -> bool {
        (self.0 | other.0) & 2 != 0 && self.0 & other.0 & 1 == 0
    }
}

/// The numbers of one launch's work-items.
#[derive(Clone, Copy)]
pub struct Numbering {
    era: u64,
    first: u32,
    count: u64,
}

impl Numbering {
    /// A launch that is larger than an era has one to itself, and its numbers repeat.
    pub fn reserve(items: u64) -> Self {
        let count = items.min(ERA_ITEMS);
        let start = |next: u64| match next % ERA_ITEMS + count {
            ..=ERA_ITEMS => next,
            _ => next.next_multiple_of(ERA_ITEMS),
        };
        let advance = |next| Some(start(next) + count);
        let (Ok(next) | Err(next)) =
            NEXT_ITEM.fetch_update(Ordering::Relaxed, Ordering::Relaxed, advance);
        Self {
            era: start(next) / ERA_ITEMS,
            first: start(next) as u32,
            count,
        }
    }

    /// The first number, and how many there are. In a launch that fills its era, one is left out.
    #[inline(always)]
    pub fn span(&self) -> (u32, u32) {
        (self.first, self.count.min(u32::MAX.into()) as u32)
    }

    #[inline]
    pub fn number(&self, item: u64) -> u32 {
        self.first.wrapping_add(item as u32)
    }

    /// The work-item that made the mark, if it is of this launch.
    #[inline]
    pub fn item(&self, mark: Mark) -> Option<u64> {
        let item = u64::from(mark.item().wrapping_sub(self.first));
        (mark.time() != 0 && item < self.count).then_some(item)
    }
}

/// What may use a piece of shadow memory again.
#[derive(Clone, Copy, PartialEq)]
struct Purpose {
    era: u64,
    /// Such memory is given back while its launch still runs. Its marks then mean nothing to other
    /// groups' local memory, but in global memory they would count.
    is_local: bool,
}

/// Slots for marks, none of which counts yet. Only those that are used take memory.
pub struct Shadow {
    purpose: Purpose,
    /// `None` only while this is dropped.
    memory: Option<Mapping>,
}

impl Shadow {
    pub fn new(slots: usize, is_local: bool, numbering: Numbering) -> Result<Self> {
        let (era, bytes) = (numbering.era, slots.saturating_mul(size_of::<Mark>()));
        let purpose = Purpose { era, is_local };
        let spare = SPARES.try_lock().ok().and_then(|mut spares| {
            let suits = |&n: &usize| {
                let length = spares[n].1.span().len();
                spares[n].0 == purpose && length >= bytes && length / 4 <= bytes
            };
            let found = (0..spares.len()).rev().find(suits)?;
            Some(spares.remove(found).1)
        });
        let memory =
            spare.map_or_else(|| Mapping::sparse(bytes, "the race check's records"), Ok)?;
        Ok(Self {
            purpose,
            memory: Some(memory),
        })
    }

    #[inline]
    pub fn slots(&self) -> &[AtomicU64] {
        self.memory.as_ref().map_or(&[], |memory| {
            let (start, bytes) = (memory.address() as *const AtomicU64, memory.span().len());
            // SAFETY: the mapping is aligned, began as zeros, and is only ever used as these.
            unsafe { std::slice::from_raw_parts(start, bytes / size_of::<Mark>()) }
        })
    }
}

impl Drop for Shadow {
    fn drop(&mut self) {
        if let (Some(memory), Ok(mut spares)) = (self.memory.take(), SPARES.try_lock()) {
            spares.push((self.purpose, memory));
            let mut bytes: usize = spares.iter().map(|spare| spare.1.span().len()).sum();
            while bytes > MOST_SPARE_BYTES || spares.len() > MOST_SPARES {
                bytes -= spares.remove(0).1.span().len();
            }
        }
    }
}
