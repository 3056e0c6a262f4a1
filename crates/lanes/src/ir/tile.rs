//! Where the lanes of an access lie, if each is a constant distance from one of a few addresses.

use std::ops::Range;

#[derive(Clone, Debug)]
pub struct Tile {
    /// For each lane, its row and its distance in bytes from that row's address.
    pub places: Vec<(usize, i64)>,
    pub rows: usize,
}

/// Neighbouring elements of one row, which one register can hold.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    pub row: usize,
    /// In bytes from the row's address.
    pub start: i64,
    /// In elements, a power of two.
    pub length: u32,
    /// Whether it ends past the last element that any lane of its row accesses.
    pub overhangs: bool,
}

/// Bytes between two that are accessed, and no further apart than this, are mapped too.
const PAGE: i64 = 4096;

impl Tile {
    pub fn strided(stride: i64, width: u32) -> Tile {
        let places = (0..width).map(|lane| (0, stride.wrapping_mul(lane.into())));
        Tile {
            places: places.collect(),
            rows: 1,
        }
    }

    /// The distances of the lanes of a row.
    fn row(&self, row: usize) -> impl Iterator<Item = i64> + '_ {
        let own = self.places.iter().filter(move |place| place.0 == row);
        own.map(|place| place.1)
    }

    /// From the first lane of a row to its last, in the order of memory.
    pub fn extent(&self, row: usize) -> Range<i64> {
        self.row(row).min().unwrap_or(0)..self.row(row).max().unwrap_or(0)
    }

    /// Windows of at most `register` bytes that hold each lane's `count` elements of `size` bytes,
    /// if they are so few that moving them whole beats going lane by lane.
    pub fn windows(&self, size: u32, count: u32, register: u32) -> Option<Vec<Window>> {
        let (size, mut windows) = (i64::from(size), Vec::new());
        for row in 0..self.rows {
            let Range { start: low, end } = self.extent(row);
            if end.checked_sub(low)? > PAGE || self.row(row).any(|at| (at - low) % size != 0) {
                return None;
            }
            let fields = |at| (0..count).map(move |field| at + size * i64::from(field));
            let mut elements: Vec<_> = self.row(row).flat_map(fields).collect();
            elements.sort_unstable();
            let (mut free, end, mut rest) = (low, end + size * i64::from(count), &elements[..]);
            while let Some(&first) = rest.first() {
                let held = rest.partition_point(|&at| at < first + i64::from(register));
                let length = (((rest[held - 1] - first) / size + 1) as u32).next_power_of_two();
                let bytes = size * i64::from(length);
                let start = first.min(end - bytes).max(free);
                (free, rest) = (start + bytes, &rest[held..]);
                windows.push(Window {
                    row,
                    start,
                    length,
                    overhangs: free > end,
                });
            }
        }
        (windows.len() * (count as usize + 1) <= self.places.len()).then_some(windows)
    }
}

impl Window {
    /// Which of its elements lies at this place, if any does.
    pub fn position(&self, (row, offset): (usize, i64), size: u32) -> Option<u32> {
        let position = u32::try_from(offset - self.start).ok()? / size;
        (row == self.row && position < self.length).then_some(position)
    }
}
