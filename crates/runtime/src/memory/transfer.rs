//! Copies and fills, cut into units that threads share.

use std::ops::Range;

use smallvec::SmallVec;

use super::span::Span;
use super::{streaming, watched};
use crate::os::machine::MACHINE;
use crate::schedule::Workload;
use crate::task::Task;
use crate::{Error, Result, check};

const UNIT_BYTES: usize = 16 << 10;
/// A cautious rate for one core, and the cost of starting a row.
const BYTES_PER_NANO: usize = 8;
const NANOS_PER_ROW: usize = 5;
/// A fill doubles what it has written up to this much, which then stays in the nearest cache.
const FILL_SOURCE_BYTES: usize = 8 << 10;
/// Shorter rows have too many partial cache lines to gain by streaming.
const STREAMED_ROW_BYTES: usize = 4096;

#[derive(Clone)]
pub struct Transfer {
    destination: Span,
    source: Source,
}

#[derive(Clone)]
enum Source {
    Span(Span),
    /// Overlaps the destination, so it is copied as one unit.
    Overlapping(Span),
    /// Repeated through the rows as if they had no gaps.
    Pattern(SmallVec<[u8; 32]>),
}

impl Transfer {
    pub fn copy(mut destination: Span, mut source: Span) -> Result<Self> {
        let (to, from) = (destination.extent(), source.extent());
        if to != from {
            let cause = format!("cannot copy a region of {from:?} to one of {to:?}");
            return Err(Error::InvalidSize(cause));
        }
        if destination.is_packed() && source.is_packed() {
            destination.flatten();
            source.flatten();
        }
        let source = match (destination.overlaps(&source), source.row_count()) {
            (false, _) => Source::Span(source),
            (true, 1) => Source::Overlapping(source),
            (true, _) => return Err(Error::Overlap),
        };
        Ok(Self {
            destination,
            source,
        })
    }

    pub fn fill(mut destination: Span, pattern: &[u8]) -> Result<Self> {
        let (bytes, length) = (destination.bytes(), pattern.len());
        if bytes.checked_rem(length) != Some(0) {
            let cause = format!("{bytes} bytes are not a whole number of patterns of {length}");
            return Err(Error::InvalidSize(cause));
        }
        if destination.is_packed() {
            destination.flatten();
        }
        let uniform = pattern.iter().all(|&byte| byte == pattern[0]);
        let pattern = if uniform { &pattern[..1] } else { pattern };
        Ok(Self {
            destination,
            source: Source::Pattern(pattern.into()),
        })
    }

    fn bytes(&self) -> usize {
        self.destination.bytes()
    }

    fn streams(&self) -> bool {
        let cache_bytes = MACHINE.last_level_cache_bytes as usize;
        self.destination.extent()[0] >= STREAMED_ROW_BYTES
            && (1..=self.bytes()).contains(&cache_bytes)
    }

    fn unit_bytes(&self) -> usize {
        match self.source {
            Source::Overlapping(_) => self.bytes().max(1),
            _ => UNIT_BYTES,
        }
    }
}

impl Task for Transfer {
    fn name(&self) -> &str {
        match self.source {
            Source::Pattern(_) => "[fill]",
            _ => "[copy]",
        }
    }

    fn workload(&self) -> Workload {
        let rows = self.destination.row_count();
        Workload {
            units: 0..self.bytes().div_ceil(self.unit_bytes()) as u64,
            nanos: Some(
                (self.bytes() / BYTES_PER_NANO + rows.saturating_mul(NANOS_PER_ROW)) as u64,
            ),
            is_predictable: true,
            ..Workload::default()
        }
    }

    fn run(&self, units: Range<u64>) -> Result<()> {
        let (width, streams) = (self.destination.extent()[0], self.streams());
        let _access = check::pages::Access::new();
        if units.start == 0 && check::is_enabled() {
            let rows = (0..self.destination.row_count()).map(|row| self.destination.row(row));
            rows.for_each(|row| watched::note_written(row, width));
        }
        let mut position = units.start as usize * self.unit_bytes();
        let end = (units.end as usize)
            .saturating_mul(self.unit_bytes())
            .min(self.bytes());
        while position < end {
            let (row, column) = (position / width, position % width);
            let length = (width - column).min(end - position);
            let to = self.destination.row(row).wrapping_add(column);
            // SAFETY: the bytes lie in a row of the spans, which are valid until the command ends.
            unsafe {
                match &self.source {
                    Source::Span(from) if streams => {
                        streaming::copy(to, from.row(row).add(column), length);
                    }
                    Source::Span(from) | Source::Overlapping(from) => {
                        to.copy_from(from.row(row).add(column), length);
                    }
                    Source::Pattern(pattern) => {
                        fill(to, length, pattern, position % pattern.len(), streams)
                    }
                }
            }
            position += length;
        }
        if streams {
            streaming::finish();
        }
        Ok(())
    }
}

/// Writes `length` bytes of the repeated pattern, starting `phase` bytes into it.
///
/// # Safety
/// `to` is valid for `length` bytes.
unsafe fn fill(to: *mut u8, length: usize, pattern: &[u8], phase: usize, streams: bool) {
    // SAFETY: every write ends within `length`, and every read is of bytes written before.
    unsafe {
        if let ([byte], false) = (pattern, streams) {
            return to.write_bytes(*byte, length);
        }
        let mut written = 0;
        for part in [&pattern[phase..], &pattern[..phase]] {
            let count = part.len().min(length - written);
            to.add(written)
                .copy_from_nonoverlapping(part.as_ptr(), count);
            written += count;
        }
        let mut source = written;
        while written < length {
            let count = source.min(length - written);
            match streams && written > FILL_SOURCE_BYTES {
                true => streaming::copy(to.add(written), to, count),
                false => to.add(written).copy_from_nonoverlapping(to, count),
            }
            written += count;
            if written <= FILL_SOURCE_BYTES {
                source = written;
            }
        }
    }
}
