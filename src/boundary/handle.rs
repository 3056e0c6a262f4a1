//! Handles that can be validated without a lock and without reading memory that is not ours.
//!
//! A handle is the address of a slot in its type's [`Slab`]. Slabs are never freed, so a range
//! check proves that an address is a slot of the right type, and the slot's counts say whether it
//! is live. An object lives while the application holds a reference to it, or Ursa holds a [`Ref`].

use std::cell::UnsafeCell;
use std::collections::VecDeque;
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ops::Deref;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, AtomicU64, Ordering};

use ursa_os::fork::Shared;

/// Slots in a slab's first segment; each later segment doubles.
const FIRST_SEGMENT: usize = 512;
const SEGMENTS: usize = 24;
/// A released slot waits behind this many others, so that a stale handle stays detectable.
const QUARANTINE: usize = 256;

/// A slot's counts share a word: [`Ref`]s in the low half, the application's in the high half.
const INTERNAL: u64 = 1;
const PUBLIC: u64 = 1 << 32;

/// A type that applications hold by handle.
pub trait Object: Sized + Send + Sync + 'static {
    /// The opaque C type that handles point to.
    type Opaque;
    /// The API's result code.
    type Code;
    /// The code for a handle that is not a live object of this type.
    const INVALID: Self::Code;
    /// What messages call this type, such as "queue".
    const NAME: &'static str;

    /// The one `static` slab of this type.
    fn slab() -> &'static Slab<Self>;
    /// What loaders find in the first word of every handle.
    fn dispatch_table() -> *const c_void;

    /// Moves the object behind a handle. The application holds no reference to it until
    /// [`Ref::publish`].
    fn insert(self) -> Ref<Self> {
        let slot = Self::slab().vacant_slot();
        // SAFETY: a vacant slot has no `Ref`, and none can be made before the store below.
        unsafe { (*slot.value.get()).write(self) };
        slot.counts.store(INTERNAL, Ordering::Release);
        Ref(slot)
    }

    /// Makes a handle with a reference count of one.
    fn into_handle(self) -> *mut Self::Opaque {
        self.insert().publish()
    }

    /// The object behind `handle`, which may be any value at all.
    #[inline]
    fn get(handle: *mut Self::Opaque) -> Result<Ref<Self>, BadHandle<Self::Code>> {
        let add = |counts: u64| (counts != 0).then(|| counts + INTERNAL);
        update::<Self>(handle, add).map(Ref)
    }

    /// Adds one of the application's references.
    fn retain(handle: *mut Self::Opaque) -> Result<(), BadHandle<Self::Code>> {
        let add = |counts: u64| counts.checked_add(PUBLIC).filter(|_| counts != 0);
        update::<Self>(handle, add).map(drop)
    }

    /// Takes away one of the application's references. If it was the last, the object lives until
    /// the result and every other `Ref` are dropped.
    fn release(handle: *mut Self::Opaque) -> Result<Ref<Self>, BadHandle<Self::Code>> {
        let exchange = |counts: u64| Some(counts.checked_sub(PUBLIC)? + INTERNAL);
        update::<Self>(handle, exchange).map(Ref)
    }
}

/// Implements [`Object`].
macro_rules! object {
    ($type:ty, $name:expr, $opaque:ty, $invalid:ident: $code:ty, $dispatch_table:expr) => {
        impl $crate::boundary::Object for $type {
            type Opaque = $opaque;
            type Code = $code;
            const INVALID: $code = $invalid;
            const NAME: &'static str = $name;

            fn slab() -> &'static $crate::boundary::Slab<Self> {
                static SLAB: $crate::boundary::Slab<$type> = $crate::boundary::Slab::new();
                &SLAB
            }

            fn dispatch_table() -> *const std::ffi::c_void {
                $dispatch_table
            }
        }
    };
}
pub(crate) use object;

#[inline]
fn update<T: Object>(
    handle: *mut T::Opaque,
    change: impl FnMut(u64) -> Option<u64>,
) -> Result<&'static Slot<T>, BadHandle<T::Code>> {
    let slot = T::slab().find(handle.addr());
    slot.filter(|slot| {
        let counts = &slot.counts;
        counts
            .fetch_update(Ordering::AcqRel, Ordering::Relaxed, change)
            .is_ok()
    })
    .ok_or(BadHandle {
        code: T::INVALID,
        kind: T::NAME,
        address: handle.addr(),
    })
}

/// A null, released, wrongly typed or made-up handle.
#[derive(Debug, thiserror::Error)]
#[error("{}", match address {
    0 => format!("the {kind} handle is null"),
    _ => format!("{address:#x} is not a live {kind}: it was released, or never was one"),
})]
pub struct BadHandle<Code> {
    /// The expected type's [`Object::INVALID`].
    pub code: Code,
    pub kind: &'static str,
    pub address: usize,
}

#[repr(C)]
struct Slot<T> {
    dispatch_table: AtomicPtr<c_void>,
    /// Zero while the slot is vacant.
    counts: AtomicU64,
    value: UnsafeCell<MaybeUninit<T>>,
}

// SAFETY: the value is shared while the counts are above zero, and has one writer while they are
// not.
unsafe impl<T: Send + Sync> Sync for Slot<T> {}

/// The storage of every object of one type.
pub struct Slab<T: 'static> {
    /// Set under the lock of `vacant`, and so never half set at a `fork`.
    segments: [OnceLock<Box<[Slot<T>]>>; SEGMENTS],
    /// The addresses of the vacant slots, the next to be used first.
    vacant: Shared<VecDeque<usize>>,
}

impl<T: Object> Slab<T> {
    pub const fn new() -> Self {
        Self {
            segments: [const { OnceLock::new() }; SEGMENTS],
            vacant: Shared::new(VecDeque::new()),
        }
    }

    /// Every object, including those that only Ursa holds.
    pub fn live(&'static self) -> impl Iterator<Item = Ref<T>> {
        let slots = self.segments.iter().map_while(OnceLock::get).flatten();
        slots.filter_map(|slot| T::get(slot.handle()).ok())
    }

    /// Every object that the application still holds a reference to.
    pub fn published(&'static self) -> impl Iterator<Item = Ref<T>> {
        self.live().filter(|object| object.reference_count() > 0)
    }

    #[inline]
    fn find(&'static self, address: usize) -> Option<&'static Slot<T>> {
        let mut segments = self.segments.iter().map_while(OnceLock::get);
        segments.find_map(|segment| {
            let offset = address.wrapping_sub(segment.as_ptr().addr());
            let slot = segment.get(offset / size_of::<Slot<T>>());
            slot.filter(|_| offset.is_multiple_of(size_of::<Slot<T>>()))
        })
    }

    fn vacant_slot(&'static self) -> &'static Slot<T> {
        let mut vacant = self.vacant.lock();
        if vacant.len() <= QUARANTINE {
            self.grow(&mut vacant);
        }
        let slot = vacant.pop_front().and_then(|address| self.find(address));
        slot.expect("the list holds this slab's slots, and has just been filled")
    }

    #[cold]
    fn grow(&'static self, vacant: &mut VecDeque<usize>) {
        let index = self.segments.iter().map_while(OnceLock::get).count();
        let new_slot = |_| Slot {
            dispatch_table: AtomicPtr::new(T::dispatch_table().cast_mut()),
            counts: AtomicU64::new(0),
            value: UnsafeCell::new(MaybeUninit::uninit()),
        };
        let new_segment = || (0..FIRST_SEGMENT << index).map(new_slot).collect();
        for slot in self.segments[index].get_or_init(new_segment).iter().rev() {
            vacant.push_front(slot.handle().addr());
        }
    }
}

impl<T: Object> Slot<T> {
    fn handle(&self) -> *mut T::Opaque {
        std::ptr::from_ref(self).cast_mut().cast()
    }
}

/// Keeps an object and its handle valid, without showing in the application's reference count.
pub struct Ref<T: Object>(&'static Slot<T>);

impl<T: Object> Ref<T> {
    /// The object's handle, with no change to its reference count.
    pub fn handle(&self) -> *mut T::Opaque {
        self.0.handle()
    }

    /// Turns this into a reference that the application holds.
    pub fn publish(self) -> *mut T::Opaque {
        let slot = std::mem::ManuallyDrop::new(self).0;
        slot.counts.fetch_add(PUBLIC - INTERNAL, Ordering::Release);
        slot.handle()
    }

    /// How many references the application holds.
    pub fn reference_count(&self) -> u32 {
        (self.0.counts.load(Ordering::Relaxed) / PUBLIC) as u32
    }
}

impl<T: Object> Deref for Ref<T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: this `Ref` keeps the counts above zero, so the value is initialised and shared.
        unsafe { (*self.0.value.get()).assume_init_ref() }
    }
}

impl<T: Object> Clone for Ref<T> {
    fn clone(&self) -> Self {
        self.0.counts.fetch_add(INTERNAL, Ordering::Relaxed);
        Self(self.0)
    }
}

impl<T: Object> PartialEq for Ref<T> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl<T: Object> Drop for Ref<T> {
    #[inline]
    fn drop(&mut self) {
        if self.0.counts.fetch_sub(INTERNAL, Ordering::AcqRel) == INTERNAL {
            // SAFETY: the counts reached zero, and nothing raises them until the slot is reused.
            unsafe { (*self.0.value.get()).assume_init_drop() };
            T::slab().vacant.lock().push_back(self.handle().addr());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::Arc;

    struct Token {
        number: Arc<usize>,
    }

    const INVALID: () = ();
    object!(Token, "token", u8, INVALID: (), std::ptr::null());

    #[test]
    fn handles_stay_distinct_and_valid_as_the_slab_grows() {
        let new = |number| {
            Token {
                number: Arc::new(number),
            }
            .into_handle()
        };
        let handles: Vec<_> = (0..8 * FIRST_SEGMENT).map(new).collect();
        for (number, &handle) in handles.iter().enumerate() {
            assert!(Token::get(handle.wrapping_add(8)).is_err());
            assert_eq!(*Token::release(handle).unwrap().number, number);
        }
    }

    #[test]
    fn an_internal_reference_outlives_the_last_release() {
        let payload = Arc::new(0);
        let kept = Token {
            number: payload.clone(),
        }
        .insert();
        let handle = kept.clone().publish();
        assert_eq!(Token::release(handle).unwrap().reference_count(), 0);
        assert!(Token::release(handle).is_err());
        assert_eq!(Arc::strong_count(&payload), 2);
        drop(kept);
        assert_eq!(Arc::strong_count(&payload), 1);
    }
}
