//! What instrumenting a kernel leaves for its launches.

use crate::Result;
use crate::wire::{Reader, Writer};

/// Checked code finds these words after its arguments: the addresses of the arrays in which items
/// wait for their sub-group and for their group, and then a start and a size for each [`Base`].
pub struct Table {
    start: usize,
}

impl Table {
    pub fn after(args_bytes: usize) -> Self {
        Self {
            start: args_bytes.next_multiple_of(8),
        }
    }

    pub fn waiting(&self, whole_group: bool) -> usize {
        self.start + 8 * usize::from(whole_group)
    }

    pub fn bounds(&self, base: usize) -> usize {
        self.start + 16 * (1 + base)
    }
}

/// A pointer that is known before any work-item runs.
#[derive(Clone, Copy, PartialEq)]
pub enum Base {
    /// The one at this offset in the argument block.
    Argument(usize),
    /// The local memory whose offset is at this offset in the argument block.
    LocalArgument(usize),
    /// At this offset in local memory.
    LocalVariable(usize),
}

/// What the address of an access is an offset from.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Origin {
    #[default]
    Unknown,
    /// An index into [`Sites::bases`].
    Base(usize),
    /// A variable of this size.
    Private(usize),
    Variable(usize),
}

/// An access, or a barrier or collective.
#[derive(Clone, Default)]
pub struct Site {
    /// `file:line`, or nothing.
    pub line: String,
    pub origin: Origin,
    /// 0 if it is known only as the kernel runs.
    pub bytes: usize,
    /// The alignment that is checked.
    pub align: usize,
    /// A power of two that divides its address and its size.
    pub grain: usize,
    pub reads: bool,
    pub writes: bool,
    /// Or volatile.
    pub is_atomic: bool,
    /// It is atomic, and the kernel uses what it read.
    pub observes: bool,
    /// It writes one byte to all of its range.
    pub fills: bool,
    /// The base is the start of its object, so not the end of the one before.
    pub base_is_start: bool,
}

#[derive(Default)]
pub struct Sites {
    pub all: Vec<Site>,
    pub bases: Vec<Base>,
    /// Whether items are numbered group by group, or else by their global ids.
    pub counts_by_groups: bool,
    /// Whether the kernel is small enough for the fast path.
    pub may_be_vectorised: bool,
}

impl Sites {
    pub fn add_base(&mut self, base: Base) -> usize {
        let known = self.bases.iter().position(|&other| other == base);
        known.unwrap_or_else(|| {
            self.bases.push(base);
            self.bases.len() - 1
        })
    }

    pub fn encode(&self, out: &mut Writer) {
        let flags = [self.counts_by_groups, self.may_be_vectorised].map(usize::from);
        write(out, flags);
        write(out, [self.bases.len(), self.all.len()]);
        for &base in &self.bases {
            let numbers = match base {
                Base::Argument(offset) => [0, offset],
                Base::LocalArgument(offset) => [1, offset],
                Base::LocalVariable(offset) => [2, offset],
            };
            write(out, numbers);
        }
        self.all.iter().for_each(|site| site.encode(out));
    }

    pub fn decode(reader: &mut Reader) -> Result<Self> {
        let [counts_by_groups, may_be_vectorised] = read(reader)?.map(|flag| flag != 0);
        let [bases, sites] = read(reader)?;
        let base = |_| {
            Ok(match read(reader)? {
                [0, offset] => Base::Argument(offset),
                [1, offset] => Base::LocalArgument(offset),
                [_, offset] => Base::LocalVariable(offset),
            })
        };
        Ok(Self {
            bases: (0..bases).map(base).collect::<Result<_>>()?,
            all: (0..sites)
                .map(|_| Site::decode(reader))
                .collect::<Result<_>>()?,
            counts_by_groups,
            may_be_vectorised,
        })
    }
}

impl Site {
    fn encode(&self, out: &mut Writer) {
        let origin = match self.origin {
            Origin::Unknown => [0, 0],
            Origin::Base(index) => [1, index],
            Origin::Private(bytes) => [2, bytes],
            Origin::Variable(bytes) => [3, bytes],
        };
        write(out, origin);
        write(out, [self.bytes, self.align, self.grain]);
        write(out, [self.reads, self.writes, self.fills].map(usize::from));
        write(
            out,
            [self.is_atomic, self.observes, self.base_is_start].map(usize::from),
        );
        out.bytes(self.line.as_bytes());
    }

    fn decode(reader: &mut Reader) -> Result<Self> {
        let origin = match read(reader)? {
            [0, _] => Origin::Unknown,
            [1, index] => Origin::Base(index),
            [2, bytes] => Origin::Private(bytes),
            [_, bytes] => Origin::Variable(bytes),
        };
        let [bytes, align, grain] = read(reader)?;
        let [reads, writes, fills] = read(reader)?.map(|flag| flag != 0);
        let [is_atomic, observes, base_is_start] = read(reader)?.map(|flag| flag != 0);
        Ok(Self {
            line: reader.text()?.to_owned(),
            origin,
            bytes,
            align,
            grain,
            reads,
            writes,
            is_atomic,
            observes,
            fills,
            base_is_start,
        })
    }
}

fn write<const N: usize>(out: &mut Writer, numbers: [usize; N]) {
    numbers.iter().for_each(|&number| out.number(number as u64));
}

fn read<const N: usize>(reader: &mut Reader) -> Result<[usize; N]> {
    let mut numbers = [0; N];
    for number in &mut numbers {
        *number = reader.number()? as usize;
    }
    Ok(numbers)
}
