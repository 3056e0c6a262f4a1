//! The arguments and rules that copies and fills share, whatever memory they act on.

use std::ffi::c_void;

use opencl_sys::*;
use ursa_runtime::{self as runtime, Command, Rect, Span};

use super::error::{Error, Result, require};
use crate::boundary::array;

/// The size of OpenCL C's largest type, which bounds patterns and alignments.
pub const LARGEST_TYPE_BYTES: usize = 128;

pub fn host(address: *const c_void) -> Result<*const u8> {
    require(
        !address.is_null(),
        CL_INVALID_VALUE,
        "the host pointer is null",
    )?;
    Ok(address.cast())
}

/// The host's end of a read or a write. The two calls differ only in whether it is `const`.
pub trait HostPointer: Copy {
    /// What the host does to the memory object, as a map flag.
    const INTENT: cl_map_flags;

    fn address(self) -> Result<*const u8>;

    fn choose<T>(read: T, write: T) -> T {
        if Self::INTENT == CL_MAP_READ {
            read
        } else {
            write
        }
    }

    fn copy(in_object: Span, on_host: Span) -> Result<Command> {
        Ok(match Self::INTENT {
            CL_MAP_READ => Command::copy(on_host, in_object),
            _ => Command::copy(in_object, on_host),
        }?)
    }
}

impl HostPointer for *mut c_void {
    const INTENT: cl_map_flags = CL_MAP_READ;

    fn address(self) -> Result<*const u8> {
        host(self)
    }
}

impl HostPointer for *const c_void {
    const INTENT: cl_map_flags = CL_MAP_WRITE;

    fn address(self) -> Result<*const u8> {
        host(self)
    }
}

/// # Safety
/// `values` is null or holds three values.
pub unsafe fn triple(name: &str, values: *const usize) -> Result<[usize; 3]> {
    // SAFETY: the caller's promise.
    unsafe { values.cast::<[usize; 3]>().as_ref() }
        .copied()
        .ok_or_else(|| Error::null(name))
}

/// # Safety
/// As for [`triple`].
pub unsafe fn region_of(values: *const usize) -> Result<[usize; 3]> {
    // SAFETY: the caller's promise.
    let region = unsafe { triple("region", values) }?;
    require(
        !region.contains(&0),
        CL_INVALID_VALUE,
        "a side of the region is 0",
    )?;
    Ok(region)
}

/// # Safety
/// As for [`triple`].
pub unsafe fn rect(origin: *const usize, row_pitch: usize, slice_pitch: usize) -> Result<Rect> {
    // SAFETY: the caller's promise.
    let origin = unsafe { triple("origin", origin) }?;
    Ok(Rect {
        origin,
        row_pitch,
        slice_pitch,
    })
}

/// A copy whose two sides must not overlap.
pub fn copy_apart(target: Span, source: Span) -> Result<Command> {
    if target.overlaps(&source) {
        return Err(runtime::Error::Overlap.into());
    }
    Ok(Command::copy(target, source)?)
}

/// A fill of `target`, whose `position` must be a multiple of the pattern's size.
///
/// # Safety
/// `pattern` is null or holds `size` bytes.
pub unsafe fn fill(
    target: Span,
    position: usize,
    pattern: *const c_void,
    size: usize,
) -> Result<Command> {
    let is_type_size = size.is_power_of_two() && size <= LARGEST_TYPE_BYTES;
    require(
        is_type_size,
        CL_INVALID_VALUE,
        "a pattern's size is a power of two, up to 128",
    )?;
    let is_aligned = position.is_multiple_of(size);
    require(
        is_aligned,
        CL_INVALID_VALUE,
        "the fill starts at no multiple of the pattern's size",
    )?;
    // SAFETY: the caller's promise.
    let pattern = unsafe { array(pattern.cast(), size) }.ok_or_else(|| Error::null("pattern"))?;
    Ok(Command::fill(target, pattern)?)
}

/// A copy between addresses: of SVM, of USM, or of any other host memory.
///
/// # Safety
/// As for [`Span::host`].
pub unsafe fn copy_at(target: *mut c_void, source: *const c_void, size: usize) -> Result<Command> {
    // SAFETY: the caller's promise.
    unsafe {
        copy_apart(
            Span::host(host(target)?, size)?,
            Span::host(host(source)?, size)?,
        )
    }
}

/// # Safety
/// As for [`copy_at`] and [`fill`].
pub unsafe fn fill_at(
    target: *mut c_void,
    size: usize,
    pattern: *const c_void,
    pattern_size: usize,
) -> Result<Command> {
    // SAFETY: the caller's promise.
    unsafe {
        let span = Span::host(host(target)?, size)?;
        fill(span, target.addr(), pattern, pattern_size)
    }
}
