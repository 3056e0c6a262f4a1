//! Checks and conversions that many entry points share.

use std::borrow::Cow;
use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

use super::error::{Error, Result, ensure};
use super::types::*;
use crate::boundary::{self, Info, Object, Ref};

/// The argument, or an early return with the error for a null pointer.
macro_rules! required {
    ($pointer:expr) => {
        crate::ur::arguments::Nullable::present($pointer)
            .ok_or(crate::ur::error::Error::NullPointer(stringify!($pointer)))?
    };
}

pub(super) trait Nullable {
    type Present;
    fn present(self) -> Option<Self::Present>;
}

impl<T> Nullable for Option<T> {
    type Present = T;
    fn present(self) -> Option<T> {
        self
    }
}

impl<T> Nullable for *const T {
    type Present = Self;
    fn present(self) -> Option<Self> {
        (!self.is_null()).then_some(self)
    }
}

impl<T> Nullable for *mut T {
    type Present = Self;
    fn present(self) -> Option<Self> {
        (!self.is_null()).then_some(self)
    }
}

/// Writes an output that the caller may not have asked for.
pub(super) fn write_optional<T>(output: Option<&mut MaybeUninit<T>>, value: T) {
    if let Some(output) = output {
        output.write(value);
    }
}

/// Rejects any of the bits in `mask`.
pub(super) fn check_flags(flags: u32, mask: u32) -> Result<()> {
    match flags & mask {
        0 => Ok(()),
        unknown => Err(Error::UnknownFlags(unknown)),
    }
}

pub(super) fn check_not_empty(size: usize) -> Result<()> {
    ensure(
        size != 0,
        UR_RESULT_ERROR_INVALID_SIZE,
        "a size or count is 0",
    )
}

/// # Safety
/// A non-null `items` points to `count` values that outlive the call.
pub(super) unsafe fn list<'a, T>(
    items: *const T,
    count: u32,
    name: &'static str,
) -> Result<&'a [T]> {
    // SAFETY: the caller's promise.
    unsafe { boundary::array(items, count as usize) }.ok_or(Error::NullPointer(name))
}

/// # Safety
/// A non-null `text` is a C string that outlives the call.
pub(super) unsafe fn string<'a>(text: *const c_char, name: &'static str) -> Result<Cow<'a, str>> {
    // SAFETY: the caller's promise.
    unsafe { boundary::c_string(text) }.ok_or(Error::NullPointer(name))
}

/// The objects behind an array of handles, which may be empty but not null.
///
/// # Safety
/// As for [`list`].
pub(super) unsafe fn objects<T: Object<Code = ur_result_t>>(
    handles: *const *mut T::Opaque,
    count: u32,
    name: &'static str,
) -> Result<Vec<Ref<T>>> {
    let handles = handles.present().ok_or(Error::NullPointer(name))?;
    // SAFETY: the caller's promise.
    let handles = unsafe { list(handles, count, name) }?;
    handles.iter().map(|&handle| Ok(T::get(handle)?)).collect()
}

/// The object behind a handle that may be null.
pub(super) fn optional<T: Object<Code = ur_result_t>>(
    handle: *mut T::Opaque,
) -> Result<Option<Ref<T>>> {
    Ok(handle.present().map(T::get).transpose()?)
}

pub(super) fn retain<T: Object<Code = ur_result_t>>(handle: *mut T::Opaque) -> Result<()> {
    Ok(T::retain(handle)?)
}

pub(super) fn release<T: Object<Code = ur_result_t>>(handle: *mut T::Opaque) -> Result<()> {
    Ok(T::release(handle).map(drop)?)
}

/// The struct tagged `tag` along a `pNext` chain.
///
/// # Safety
/// `next` is null or starts a valid chain, in which `tag` marks a `T`.
pub(super) unsafe fn chained<'a, T>(mut next: *const c_void, tag: u32) -> Option<&'a T> {
    // SAFETY: every link starts as `ur_base_desc_t` does.
    while let Some(link) = unsafe { next.cast::<ur_base_desc_t>().as_ref() } {
        if ur_structure_type_t::raw(link.stype) == tag {
            // SAFETY: the tag says what it is.
            return unsafe { next.cast::<T>().as_ref() };
        }
        next = link.pNext;
    }
    None
}

/// Answers a call that lists handles: how many there are, and as many as the caller has room for.
///
/// # Safety
/// A non-null `handles` has room for `capacity` handles.
pub(super) unsafe fn enumerate<H>(
    found: impl ExactSizeIterator<Item = H>,
    capacity: u32,
    handles: *mut H,
    count: Option<&mut MaybeUninit<u32>>,
) -> Result<()> {
    let cause = "an array was passed with room for 0 entries";
    ensure(
        capacity > 0 || handles.is_null(),
        UR_RESULT_ERROR_INVALID_SIZE,
        cause,
    )?;
    write_optional(count, found.len() as u32);
    // SAFETY: the caller's promise.
    unsafe { boundary::write_array(handles, capacity as usize, found) };
    Ok(())
}

/// Where the answer to a query goes.
pub(super) type Answer = Info<Error>;

impl Answer {
    /// # Safety
    /// As for [`Info::new`].
    pub(super) unsafe fn checked(
        size: usize,
        value: *mut c_void,
        size_out: *mut usize,
    ) -> Result<Self> {
        if value.is_null() && (size != 0 || size_out.is_null()) {
            return Err(Error::NullPointer("pPropValue"));
        }
        // SAFETY: the caller's promise.
        Ok(unsafe { Self::new(size, value, size_out) })
    }
}
