//! Bounds-checked views of memory, which copies and fills act on.

use super::Owner;
use super::allocation::Allocation;
use crate::allocator::Address;
use crate::{Error, Result};

/// A size in bytes, rows and slices.
pub type Extent = [usize; 3];

/// Where a rectangle lies in linear memory. The default is packed rows at the start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rect {
    /// In bytes, rows and slices.
    pub origin: [usize; 3],
    /// 0 stands for the extent's width.
    pub row_pitch: usize,
    /// 0 stands for the extent's rows times the row pitch.
    pub slice_pitch: usize,
}

impl Rect {
    /// Packed rows, `offset` bytes in.
    pub fn at(offset: usize) -> Self {
        Self {
            origin: [offset, 0, 0],
            ..Self::default()
        }
    }
}

/// Rows of bytes, in memory that the span keeps alive unless it is the host's own.
#[derive(Clone)]
pub struct Span {
    start: Address,
    extent: Extent,
    row_pitch: usize,
    slice_pitch: usize,
    _owner: Option<Owner>,
}

impl Span {
    /// `size` bytes of USM, which are bounds-checked, or of any other host memory.
    ///
    /// # Safety
    /// Memory that is not USM must stay valid for each command that uses the span, until it ends.
    pub unsafe fn host(address: *const u8, size: usize) -> Result<Self> {
        // SAFETY: the caller's promise is the same.
        unsafe { Self::host_rect(address, Rect::default(), [size, 1, 1]) }
    }

    /// # Safety
    /// As for [`Span::host`].
    pub unsafe fn host_rect(address: *const u8, rect: Rect, extent: Extent) -> Result<Self> {
        let allocation = Allocation::containing(address);
        let end = (allocation.as_ref()).map_or(usize::MAX, |it| it.address().addr() + it.size());
        let owner = allocation.map(|allocation| allocation as Owner);
        Self::within(
            address.cast_mut(),
            end - address.addr(),
            owner,
            rect,
            extent,
        )
    }

    /// A rectangle of the `size` bytes at `base`.
    pub(crate) fn within(
        base: *mut u8,
        size: usize,
        owner: Option<Owner>,
        rect: Rect,
        extent: Extent,
    ) -> Result<Self> {
        let (row_pitch, slice_pitch) = pitches(rect, extent)?;
        let offset_of = |[x, y, z]: [usize; 3]| {
            x.checked_add(y.checked_mul(row_pitch)?)?
                .checked_add(z.checked_mul(slice_pitch)?)
        };
        let [width, rows, slices] = extent;
        let reach = match extent.contains(&0) {
            true => Some(0),
            false => offset_of([width, rows - 1, slices - 1]),
        };
        match offset_of(rect.origin).zip(reach) {
            Some((first, reach)) if first <= size && reach <= size - first => {
                let start = Address(base.wrapping_add(first));
                Ok(Self {
                    start,
                    extent,
                    row_pitch,
                    slice_pitch,
                    _owner: owner,
                })
            }
            Some((first, reach)) => Err(Error::OutOfBounds(format!(
                "{reach} bytes at offset {first} do not fit in the {size} that are there"
            ))),
            None => Err(Error::OutOfBounds(format!(
                "the region {extent:?} at {:?} reaches past the address space",
                rect.origin
            ))),
        }
    }

    /// The first byte.
    pub fn address(&self) -> *mut u8 {
        self.start.0
    }

    pub fn extent(&self) -> Extent {
        self.extent
    }

    /// The bytes in the rows, without the gaps between them.
    pub fn bytes(&self) -> usize {
        self.extent.into_iter().fold(1, usize::saturating_mul)
    }

    pub(super) fn row_count(&self) -> usize {
        match self.extent {
            [0, ..] => 0,
            [_, rows, slices] => rows * slices,
        }
    }

    /// The start of a row, counted through all slices.
    pub(super) fn row(&self, index: usize) -> *mut u8 {
        let (slice, row) = (index / self.extent[1], index % self.extent[1]);
        self.start
            .0
            .wrapping_add(slice * self.slice_pitch + row * self.row_pitch)
    }

    pub(super) fn is_packed(&self) -> bool {
        let [width, rows, slices] = self.extent;
        (rows <= 1 || self.row_pitch == width)
            && (slices <= 1 || self.slice_pitch == width.saturating_mul(rows))
    }

    /// A packed span as one row.
    pub(super) fn flatten(&mut self) {
        self.extent = [self.bytes(), 1, 1];
    }

    /// Whether any byte is in both spans.
    pub fn overlaps(&self, other: &Self) -> bool {
        if self.bytes() == 0 || other.bytes() == 0 {
            return false;
        }
        let end = |span: &Self, row| span.row(row).addr() + span.extent[0];
        let last = |span: &Self| end(span, span.row_count() - 1);
        if last(self) <= other.address().addr() || last(other) <= self.address().addr() {
            return false;
        }
        // Rows rise in address, so the two lists merge.
        let (mut mine, mut theirs) = (0, 0);
        while mine < self.row_count() && theirs < other.row_count() {
            if end(self, mine) <= other.row(theirs).addr() {
                mine += 1;
            } else if end(other, theirs) <= self.row(mine).addr() {
                theirs += 1;
            } else {
                return true;
            }
        }
        false
    }
}

/// The rectangle's pitches with defaults filled in. They keep rows and slices apart.
fn pitches(rect: Rect, [width, rows, slices]: Extent) -> Result<(usize, usize)> {
    let row_pitch = if rect.row_pitch == 0 {
        width
    } else {
        rect.row_pitch
    };
    if row_pitch < width {
        let cause = format!("the row pitch {row_pitch} is less than the row's {width} bytes");
        return Err(Error::InvalidSize(cause));
    }
    let slice = row_pitch.saturating_mul(rows);
    let slice_pitch = if rect.slice_pitch == 0 {
        slice
    } else {
        rect.slice_pitch
    };
    if slices > 1 && slice_pitch < slice {
        let cause = format!("the slice pitch {slice_pitch} is less than a slice's {slice} bytes");
        return Err(Error::InvalidSize(cause));
    }
    Ok((row_pitch, slice_pitch))
}
