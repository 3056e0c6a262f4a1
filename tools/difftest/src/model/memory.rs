//! The model's memory, which remembers who last touched each byte and so finds every race.

use super::Undefined;
use crate::kernel::{Math, Region, Space};
use std::collections::BTreeMap;

const LINE: i64 = 64;
/// Keeps a buffer cheap to map.
const MAX_LINES: usize = 1500;
const MAX_GLOBAL_OFFSET: i128 = 1 << 41;
/// How far outside an array a pointer may go. C allows less, but programs do it.
const STRAY_BYTES: i128 = 64;
const OFFSET_BITS: u32 = 48;
const OFFSET_BIAS: i64 = 1 << (OFFSET_BITS - 1);
/// In an `Actor`, stands for more than one.
const SEVERAL: u16 = u16::MAX;

/// A work-item at some point between barriers, or several that nothing orders.
#[derive(Clone, Copy)]
pub struct Actor {
    pub group: u16,
    pub barriers: u16,
    pub sub_group: u16,
    pub sub_group_barriers: u16,
    pub item: u16,
}

impl Actor {
    fn happens_before(self, now: Self) -> bool {
        self.group == now.group
            && (self.item == now.item
                || self.barriers < now.barriers
                || (self.sub_group == now.sub_group
                    && self.sub_group_barriers < now.sub_group_barriers))
    }

    /// An actor that comes before another only if both `earlier` and `self` do.
    fn joined(self, earlier: Option<Self>) -> Self {
        let Some(earlier) = earlier.filter(|earlier| !earlier.happens_before(self)) else {
            return self;
        };
        let common = |a, b| if a == b { a } else { SEVERAL };
        Self {
            group: common(self.group, earlier.group),
            sub_group: common(self.sub_group, earlier.sub_group),
            item: SEVERAL,
            ..self
        }
    }
}

/// How a byte is written. Unordered writes are allowed where their order cannot matter: plain
/// stores of one value, or one commutative atomic operation of one size.
#[derive(Clone, Copy, PartialEq)]
pub enum Write {
    Plain,
    Atomic(Math, u8),
    /// Later groups may wait for it.
    Published,
}

#[derive(Clone, Copy, Default)]
struct Cell {
    value: Option<u8>,
    readers: Option<Actor>,
    writers: Option<(Actor, Write)>,
    /// The writers before the current kind of write began, which each later one must follow too.
    earlier_writers: Option<Actor>,
}

impl Cell {
    fn read(&mut self, actor: Actor) -> Result<(), Undefined> {
        if self
            .writers
            .is_some_and(|(writers, _)| !writers.happens_before(actor))
        {
            return Err(Undefined::Race);
        }
        self.readers = Some(actor.joined(self.readers));
        Ok(())
    }

    fn write(&mut self, actor: Actor, how: Write, value: u8) -> Result<(), Undefined> {
        // A group that waits is not among the readers, so nothing may follow what it waits for.
        if matches!(self.writers, Some((_, Write::Published))) {
            return Err(Undefined::Race);
        }
        let writers = self.writers.map(|(writers, _)| writers);
        let commutes = self.writers.is_some_and(|(_, last)| last == how)
            && (matches!(how, Write::Atomic(..)) || self.value == Some(value));
        if !commutes {
            self.earlier_writers = writers;
        }
        let mut rivals = self.readers.iter().chain(&self.earlier_writers);
        if rivals.any(|rival| !rival.happens_before(actor)) {
            return Err(Undefined::Race);
        }
        self.writers = Some((actor.joined(writers), how));
        self.value = Some(value);
        Ok(())
    }
}

/// A byte of a global buffer that a launch reads or writes.
#[derive(Clone, Copy)]
pub struct TouchedByte {
    pub offset: i64,
    pub before: u8,
    pub after: u8,
}

pub struct Memory<'a> {
    regions: &'a [Region],
    /// Under fast-math, two stores that are alike here may differ in a real run.
    knows_values: bool,
    lines: Vec<BTreeMap<i64, Box<[Cell; LINE as usize]>>>,
}

pub fn pointer(region: usize, offset: i64) -> u64 {
    ((region as u64) << OFFSET_BITS) | (offset + OFFSET_BIAS) as u64
}

pub fn in_one_region(a: u64, b: u64) -> bool {
    split(a).0 == split(b).0
}

fn split(pointer: u64) -> (usize, i64) {
    let biased = pointer & ((1 << OFFSET_BITS) - 1);
    (
        (pointer >> OFFSET_BITS) as usize,
        biased as i64 - OFFSET_BIAS,
    )
}

fn initial_byte(region: &Region, offset: i64) -> u8 {
    let size = i64::from(region.element.bytes());
    (region.initial_element(offset.div_euclid(size)) >> (8 * offset.rem_euclid(size))) as u8
}

impl<'a> Memory<'a> {
    pub fn new(regions: &'a [Region], knows_values: bool) -> Self {
        Self {
            regions,
            knows_values,
            lines: vec![BTreeMap::new(); regions.len()],
        }
    }

    /// Forgets local and private memory.
    pub fn end_group(&mut self) {
        for (region, lines) in self.regions.iter().zip(&mut self.lines) {
            if region.space != Space::Global {
                lines.clear();
            }
        }
    }

    /// Moves a pointer, which has to stay in or near its region.
    pub fn advance(&self, from: u64, bytes: i128) -> Result<u64, Undefined> {
        let (index, offset) = split(from);
        let (region, offset) = (&self.regions[index], i128::from(offset) + bytes);
        let inside = match region.space {
            Space::Global => offset.abs() < MAX_GLOBAL_OFFSET,
            _ => (-STRAY_BYTES..=i128::from(region.bytes) + STRAY_BYTES).contains(&offset),
        };
        if inside {
            Ok(pointer(index, offset as i64))
        } else {
            Err(Undefined::Address)
        }
    }

    pub fn check_alignment(&self, at: u64, align: u32) -> Result<(), Undefined> {
        let (index, offset) = split(at);
        let aligned = align <= self.regions[index].align && offset % i64::from(align) == 0;
        if aligned {
            Ok(())
        } else {
            Err(Undefined::Address)
        }
    }

    pub fn read(&mut self, actor: Actor, at: u64, bytes: u32) -> Result<u64, Undefined> {
        self.visit(actor, at, bytes, |cell, _| cell.read(actor))?
            .ok_or(Undefined::Uninitialised)
    }

    /// The first half of an atomic operation, whose write is what gets checked.
    pub fn peek(&mut self, actor: Actor, at: u64, bytes: u32) -> Result<u64, Undefined> {
        self.visit(actor, at, bytes, |_, _| Ok(()))?
            .ok_or(Undefined::Uninitialised)
    }

    /// Eight bytes that an earlier group has published. Groups start in order, so it will get there.
    pub fn read_published(&mut self, actor: Actor, at: u64) -> Result<u64, Undefined> {
        self.visit(actor, at, 8, |cell, _| match cell.writers {
            Some((writer, Write::Published)) if writer.group < actor.group => Ok(()),
            _ => Err(Undefined::Deadlock),
        })?
        .ok_or(Undefined::Uninitialised)
    }

    pub fn write(
        &mut self,
        actor: Actor,
        how: Write,
        at: u64,
        bytes: u32,
        bits: u64,
    ) -> Result<(), Undefined> {
        if self.regions[split(at).0].space == Space::Constant {
            return Err(Undefined::Address);
        }
        let knows_values = self.knows_values;
        self.visit(actor, at, bytes, |cell, shift| {
            cell.value = cell.value.filter(|_| knows_values);
            cell.write(actor, how, (bits >> shift) as u8)
        })?;
        Ok(())
    }

    /// Applies `action` to each byte of a scalar, with its bit position, and gives the scalar.
    fn visit(
        &mut self,
        actor: Actor,
        at: u64,
        bytes: u32,
        mut action: impl FnMut(&mut Cell, usize) -> Result<(), Undefined>,
    ) -> Result<Option<u64>, Undefined> {
        self.check_alignment(at, bytes)?;
        let (index, offset) = split(at);
        let (region, lines) = (&self.regions[index], &mut self.lines[index]);
        let last = i64::from(region.bytes) - i64::from(bytes);
        if region.space != Space::Global && !(0..=last).contains(&offset) {
            return Err(Undefined::Address);
        }
        let place = match region.space {
            Space::Private => {
                offset + i64::from(actor.item) * i64::from(region.bytes.next_multiple_of(8))
            }
            _ => offset,
        };
        if lines.len() > MAX_LINES {
            return Err(Undefined::TooCostly);
        }
        let line = lines
            .entry(place.div_euclid(LINE))
            .or_insert_with(|| Box::new([Cell::default(); LINE as usize]));
        let mut bits = Some(0);
        for (byte, cell) in line[place.rem_euclid(LINE) as usize..][..bytes as usize]
            .iter_mut()
            .enumerate()
        {
            if cell.value.is_none() && matches!(region.space, Space::Global | Space::Constant) {
                cell.value = Some(initial_byte(region, offset + byte as i64));
            }
            action(cell, 8 * byte)?;
            bits = bits
                .zip(cell.value)
                .map(|(bits, value)| bits | (u64::from(value) << (8 * byte)));
        }
        Ok(bits)
    }

    /// For each region, the bytes that were touched, in order.
    pub fn touched(&self) -> Vec<Vec<TouchedByte>> {
        let regions = self.regions.iter().zip(&self.lines);
        regions
            .map(|(region, lines)| {
                let cells = lines
                    .iter()
                    .flat_map(|(line, cells)| (line * LINE..).zip(cells.iter()));
                cells
                    .filter_map(|(offset, cell)| {
                        let after = cell.value?;
                        Some(TouchedByte {
                            offset,
                            before: initial_byte(region, offset),
                            after,
                        })
                    })
                    .collect()
            })
            .collect()
    }
}
