//! Who last wrote, and who read, each piece of memory in a launch.

use std::collections::HashMap;

use super::order::Moment;

const PAGE: usize = 1024;
const WORD: usize = 4;

/// An access, or none if its time is 0.
#[derive(Clone, Copy, Default)]
pub struct Mark {
    pub moment: Moment,
    site_and_kind: u32,
}

impl Mark {
    pub fn new(moment: Moment, site: u32, is_atomic: bool) -> Self {
        Self {
            moment,
            site_and_kind: site << 1 | u32::from(is_atomic),
        }
    }

    pub fn site(self) -> u32 {
        self.site_and_kind >> 1
    }

    pub fn is_atomic(self) -> bool {
        self.site_and_kind & 1 != 0
    }
}

#[derive(Clone, Copy, Default)]
pub struct Cell {
    pub write: Mark,
    pub read: Mark,
}

/// A page has a cell for each word until a part of a word is touched, and then one for each byte.
pub struct History {
    pages: Vec<Vec<Cell>>,
    numbers: HashMap<usize, usize>,
    /// A direct-mapped cache of `numbers`.
    recent: Box<[(usize, usize); 256]>,
}

impl Default for History {
    fn default() -> Self {
        Self {
            pages: Vec::new(),
            numbers: HashMap::new(),
            recent: Box::new([(usize::MAX, 0); _]),
        }
    }
}

impl History {
    /// Forgets all accesses, but keeps the memory.
    pub fn clear(&mut self) {
        self.pages
            .iter_mut()
            .for_each(|page| page.fill(Cell::default()));
    }

    #[inline]
    pub fn visit(&mut self, mut address: usize, bytes: usize, mut visitor: impl FnMut(&mut Cell)) {
        let end = address + bytes;
        while address < end {
            let (first, count) = (address % PAGE, (end - address).min(PAGE - address % PAGE));
            let page = self.page(address / PAGE);
            if page.len() < PAGE && !(first | count).is_multiple_of(WORD) {
                *page = page.iter().flat_map(|&cell| [cell; WORD]).collect();
            }
            let cells = if page.len() < PAGE {
                &mut page[first / WORD..][..count / WORD]
            } else {
                &mut page[first..][..count]
            };
            cells.iter_mut().for_each(&mut visitor);
            address += count;
        }
    }

    #[inline]
    fn page(&mut self, key: usize) -> &mut Vec<Cell> {
        let recent = &mut self.recent[(key ^ key >> 8 ^ key >> 16) % 256];
        if recent.0 != key {
            let number = *self.numbers.entry(key).or_insert(self.pages.len());
            if number == self.pages.len() {
                self.pages.push(vec![Cell::default(); PAGE / WORD]);
            }
            *recent = (key, number);
        }
        &mut self.pages[recent.1]
    }
}
