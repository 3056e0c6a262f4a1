//! A global buffer, laid out from the model's footprint.
//!
//! Only the pages that the launch touches exist, so a buffer can span all of a 32-bit index, and
//! one that only inactive lanes point into has no pages at all. One end of the footprint lies at
//! the edge of a page. The untouched bytes of the other pages are canaries.

use super::Failure;
use super::pages::{PAGE, Pages};
use crate::model::TouchedByte;
use ursa_exec::check::{Object, ObjectKind};

const PAGE_BYTES: i64 = PAGE as i64;

pub struct Buffer<'a> {
    pub region: usize,
    touched: &'a [TouchedByte],
    pages: Pages,
    /// The offset that lies at the start of `pages`.
    origin: i64,
}

const CANARIES: [u8; PAGE] = {
    let (mut bytes, mut at) = ([0; PAGE], 0);
    while at < PAGE {
        bytes[at] = (at * 37 + at / 256 + 0xa5) as u8;
        at += 1;
    }
    bytes
};

impl<'a> Buffer<'a> {
    pub fn new(region: usize, touched: &'a [TouchedByte], align: u32, fence_start: bool) -> Self {
        let round_down = |offset: i64| offset - offset.rem_euclid(align.into());
        let start = touched.first().map_or(0, |byte| round_down(byte.offset));
        let end = touched
            .last()
            .map_or(0, |byte| round_down(byte.offset) + i64::from(align));
        let count = ((end - start) as usize).div_ceil(PAGE);
        let origin = if fence_start {
            start
        } else {
            end - count as i64 * PAGE_BYTES
        };
        // Checked mode is told that the buffer reaches offset 0, so nothing else may lie in between.
        let below = (origin.max(0) as usize).div_ceil(PAGE);
        let origin = origin - below as i64 * PAGE_BYTES;
        let count = ((end.max(0) - origin) as usize).div_ceil(PAGE);
        let mut buffer = Self {
            region,
            touched,
            pages: Pages::reserve(count),
            origin,
        };
        for (page, bytes) in buffer.contents(|byte| byte.before) {
            buffer.pages.open(page..page + 1).copy_from_slice(&bytes);
        }
        buffer
    }

    /// What the kernel is given: the address of offset 0, which need not exist.
    pub fn address(&self) -> u64 {
        (self.pages.start() as u64).wrapping_add_signed(-self.origin)
    }

    /// For checked mode: the touched bytes and offset 0, with all that lies between.
    pub fn as_object(&self) -> Object {
        let offsets = || {
            self.touched
                .iter()
                .flat_map(|byte| [byte.offset, byte.offset + 1])
        };
        let (start, end) = (offsets().fold(0, i64::min), offsets().fold(0, i64::max));
        Object::new(
            ObjectKind::Buffer,
            self.address().wrapping_add_signed(start) as usize,
            (end - start) as usize,
        )
    }

    /// Each page that exists, holding `value` for its touched bytes.
    fn contents(&self, value: fn(&TouchedByte) -> u8) -> Vec<(usize, [u8; PAGE])> {
        let place = |byte: &TouchedByte| (byte.offset - self.origin) as usize;
        let page = |touched: &[TouchedByte]| {
            let mut bytes = CANARIES;
            // Differ between buffers, or a stray copy of one canary over another would not show.
            bytes.rotate_left(self.region + 1);
            touched
                .iter()
                .for_each(|byte| bytes[place(byte) % PAGE] = value(byte));
            (place(&touched[0]) / PAGE, bytes)
        };
        self.touched
            .chunk_by(|a, b| place(a) / PAGE == place(b) / PAGE)
            .map(page)
            .collect()
    }

    /// The touched bytes, each with what it now holds as its final value.
    pub fn touched_as_it_is(&mut self) -> Vec<TouchedByte> {
        let place = |byte: &TouchedByte| (byte.offset - self.origin) as usize;
        let mut touched = self.touched.to_vec();
        for bytes in touched.chunk_by_mut(|a, b| place(a) / PAGE == place(b) / PAGE) {
            let page = place(&bytes[0]) / PAGE;
            let found = self.pages.open(page..page + 1);
            (bytes.iter_mut()).for_each(|byte| byte.after = found[place(byte) % PAGE]);
        }
        touched
    }

    pub fn compare_with_model(&mut self) -> Result<(), Failure> {
        for (page, expected) in self.contents(|byte| byte.after) {
            let found = self.pages.open(page..page + 1);
            if *found == expected {
                continue;
            }
            let at = found
                .iter()
                .zip(expected)
                .take_while(|&(&found, expected)| found == expected)
                .count()
                & !7;
            let shown = at..PAGE.min(at + 16);
            return Err(Failure::WrongBytes {
                region: self.region,
                offset: self.origin + (page * PAGE + at) as i64,
                expected: expected[shown.clone()].to_vec(),
                found: found[shown].to_vec(),
            });
        }
        Ok(())
    }
}
