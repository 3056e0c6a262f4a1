//! The copies and fills that queues and command buffers both take.

use std::ffi::c_void;

use ursa_runtime::{self as runtime, Allocation, Command, Extent, Rect, Span};

use super::arguments::{check_flags, check_not_empty};
use super::buffer::Memory;
use super::client::waived_for_sycl;
use super::error::{Result, ensure};
use super::types::*;
use crate::boundary::{Object, array};

const BAD_SIZE: ur_result_t = UR_RESULT_ERROR_INVALID_SIZE;

/// One end of a transfer.
#[derive(Clone, Copy)]
pub(super) struct Place {
    memory: Base,
    rect: Rect,
}

#[derive(Clone, Copy)]
enum Base {
    Buffer(ur_mem_handle_t),
    Host(*const u8),
}

impl Place {
    pub fn buffer(handle: ur_mem_handle_t, offset: usize) -> Self {
        Self {
            memory: Base::Buffer(handle),
            rect: Rect::at(offset),
        }
    }

    /// USM, or other memory of the host's.
    ///
    /// # Safety
    /// Unless it is USM, whatever a transfer reaches from `address` is valid until that has ended.
    pub unsafe fn host(address: *const c_void) -> Self {
        Self {
            memory: Base::Host(address.cast()),
            rect: Rect::default(),
        }
    }

    /// A pitch of 0 means packed.
    pub fn rect(self, origin: ur_rect_offset_t, row_pitch: usize, slice_pitch: usize) -> Self {
        let origin = origin.coordinates();
        Self {
            rect: Rect {
                origin,
                row_pitch,
                slice_pitch,
            },
            ..self
        }
    }

    /// `count` rows that start `pitch` bytes apart.
    pub fn rows(self, pitch: usize, count: usize) -> Result<Self> {
        check_not_empty(pitch)?;
        if let Base::Host(address) = self.memory {
            let size = Allocation::containing(address).map_or(usize::MAX, |it| it.size());
            let cause = "the pitch times the height exceeds the allocation";
            waived_for_sycl(ensure(pitch.saturating_mul(count) <= size, BAD_SIZE, cause))?;
        }
        Ok(Self {
            rect: Rect {
                row_pitch: pitch,
                ..self.rect
            },
            ..self
        })
    }

    fn span(self, extent: Extent) -> Result<Span> {
        let span = match self.memory {
            Base::Buffer(handle) => Memory::get(handle)?.buffer()?.rect(self.rect, extent),
            // SAFETY: the promise was made to `Place::host`.
            Base::Host(address) => unsafe { Span::host_rect(address, self.rect, extent) },
        }?;
        let Rect {
            row_pitch,
            slice_pitch,
            ..
        } = self.rect;
        let row_pitch = row_pitch.max(extent[0]);
        let has_room = slice_pitch >= row_pitch.saturating_mul(extent[1]);
        let is_whole = slice_pitch == 0 || has_room && slice_pitch.is_multiple_of(row_pitch);
        ensure(
            is_whole,
            BAD_SIZE,
            "a slice pitch is a whole number of rows, and holds the region's",
        )?;
        Ok(span)
    }
}

impl ur_rect_offset_t {
    pub(super) fn coordinates(self) -> [usize; 3] {
        [self.x, self.y, self.z].map(|coordinate| coordinate as usize)
    }
}

impl ur_rect_region_t {
    pub(super) fn extent(self) -> Extent {
        [self.width, self.height, self.depth].map(|size| size as usize)
    }
}

pub(super) fn copy(target: Place, source: Place, size: usize) -> Result<Command> {
    copy_spans(target.span([size, 1, 1])?, source.span([size, 1, 1])?, size)
}

pub(super) fn copy_rect(target: Place, source: Place, extent: Extent) -> Result<Command> {
    let (target, source) = (target.span(extent)?, source.span(extent)?);
    if target.overlaps(&source) && target.address() != source.address() {
        return Err(runtime::Error::Overlap.into());
    }
    let size = target.bytes();
    copy_spans(target, source, size)
}

fn copy_spans(target: Span, source: Span, size: usize) -> Result<Command> {
    check_not_empty(size)?;
    Ok(Command::copy(target, source)?)
}

/// # Safety
/// A non-null `pPattern` has `size` bytes, which outlive the call.
pub(super) unsafe fn pattern<'a>(pPattern: *const c_void, size: usize) -> Result<&'a [u8]> {
    // SAFETY: the caller's promise.
    Ok(unsafe { array(required!(pPattern).cast(), size) }.unwrap_or_default())
}

/// What buffers and rectangles ask of a pattern, and plain USM does not.
pub(super) fn check_power_of_two(pattern: &[u8]) -> Result<()> {
    ensure(
        pattern.len().is_power_of_two(),
        BAD_SIZE,
        "the pattern's size is not a power of two",
    )
}

pub(super) fn fill(target: Place, extent: Extent, pattern: &[u8]) -> Result<Command> {
    let target = target.span(extent)?;
    check_not_empty(target.bytes())?;
    Ok(Command::fill(target, pattern)?)
}

pub(super) fn fill_buffer(
    buffer: ur_mem_handle_t,
    offset: usize,
    size: usize,
    pattern: &[u8],
) -> Result<Command> {
    let command = fill(Place::buffer(buffer, offset), [size, 1, 1], pattern)?;
    check_power_of_two(pattern)?;
    let is_aligned = offset.is_multiple_of(pattern.len());
    ensure(
        is_aligned,
        BAD_SIZE,
        "the offset is not a multiple of the pattern's size",
    )?;
    Ok(command)
}

/// A prefetch or advice. Memory never moves, so all there is to do is check the arguments.
pub(super) fn hint(pMem: *const c_void, size: usize, flags: u32, mask: u32) -> Result<Command> {
    let check = || {
        let address = required!(pMem);
        check_flags(flags, mask)?;
        check_not_empty(size)?;
        // SAFETY: the span is never used.
        Ok(unsafe { Span::host(address.cast(), size) }.map(drop)?)
    };
    waived_for_sycl(check()).map(|()| Command::nothing())
}
