//! The caller's arrays, strings and opaque pointers.

use std::borrow::Cow;
use std::ffi::{CStr, c_char, c_void};

/// The caller's array, or `None` if it is null though `count` is not zero, or no array is so long.
///
/// # Safety
/// A non-null `items` points to `count` values, which stay unchanged for `'a`.
pub unsafe fn array<'a, T>(items: *const T, count: usize) -> Option<&'a [T]> {
    if count == 0 {
        return Some(&[]);
    }
    let can_exist = !items.is_null() && std::alloc::Layout::array::<T>(count).is_ok();
    // SAFETY: the caller's promise.
    can_exist.then(|| unsafe { std::slice::from_raw_parts(items, count) })
}

/// The caller's string, or `None` if it is null.
///
/// # Safety
/// A non-null `text` is NUL-terminated, and stays unchanged for `'a`.
pub unsafe fn c_string<'a>(text: *const c_char) -> Option<Cow<'a, str>> {
    // SAFETY: the caller's promise.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy())
}

/// Stores up to `capacity` of `items` in the caller's array. A null array draws no item at all.
///
/// # Safety
/// A non-null `target` has room for `capacity` values.
pub unsafe fn write_array<T>(target: *mut T, capacity: usize, items: impl IntoIterator<Item = T>) {
    if target.is_null() {
        return;
    }
    for (index, item) in items.into_iter().take(capacity).enumerate() {
        // SAFETY: `index` is below `capacity`.
        unsafe { target.add(index).write(item) };
    }
}

/// A pointer that Ursa only hands back, such as a callback's user data.
#[derive(Clone, Copy)]
pub struct Opaque(*mut c_void);

// SAFETY: Ursa never dereferences it, and both APIs allow callbacks on any thread.
unsafe impl Send for Opaque {}
// SAFETY: as for `Send`.
unsafe impl Sync for Opaque {}

impl Opaque {
    pub fn new(pointer: *mut c_void) -> Self {
        Self(pointer)
    }

    pub fn get(self) -> *mut c_void {
        self.0
    }
}
