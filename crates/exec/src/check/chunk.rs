//! The lanes of one call of the host, and their operands.

use ursa_ir::intrinsics::LISTED;

use super::bounds::Pointer;

/// A word for each lane: `first + lane * stride`, or if the stride is [`LISTED`], what the array at
/// `first` holds.
#[derive(Clone, Copy)]
pub struct Spread {
    first: usize,
    stride: i64,
}

#[derive(Clone, Copy)]
pub struct Chunk {
    /// A bit for each lane that takes part. There is at least one.
    pub lanes: u64,
    /// That of lane 0. The others follow, in the same group.
    pub item: u64,
    pub address: Spread,
    pub base: Spread,
    /// Null, or the bytes that will be written: one byte, for a fill.
    pub value: Spread,
}

/// The numbers of the bits that are set, from the lowest.
#[inline(always)]
pub fn each(mut lanes: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (lanes != 0).then(|| lanes.trailing_zeros() as usize);
        lanes &= lanes.wrapping_sub(1);
        lane
    })
}

impl Spread {
    /// # Safety
    /// An array has a word for each lane that is asked about, for as long as this is used.
    #[inline(always)]
    pub unsafe fn new(first: usize, stride: i64) -> Self {
        Self { first, stride }
    }

    #[inline(always)]
    pub fn uniform(first: usize) -> Self {
        Self { first, stride: 0 }
    }

    #[inline(always)]
    pub fn stride(self) -> Option<i64> {
        (self.stride != LISTED).then_some(self.stride)
    }

    #[inline(always)]
    pub fn at(self, lane: usize) -> usize {
        match self.stride {
            // SAFETY: whoever made this has promised it.
            LISTED => unsafe { *(self.first as *const usize).add(lane) },
            stride => (self.first).wrapping_add(lane.wrapping_mul(stride as usize)),
        }
    }

    /// The same words, with this stride if they turn out to have it.
    #[inline(always)]
    pub fn simplified(self, lanes: u64, stride: usize) -> Self {
        if self.stride != LISTED {
            return self;
        }
        let origin = |lane: usize| self.at(lane).wrapping_sub(lane * stride);
        let (first, stride) = (origin(lanes.trailing_zeros() as usize), stride as i64);
        match each(lanes).all(|lane| origin(lane) == first) {
            true => Self { first, stride },
            false => self,
        }
    }
}

impl Chunk {
    /// The first lane that takes part, and the last.
    #[inline(always)]
    pub fn ends(&self) -> [usize; 2] {
        [self.lanes.trailing_zeros(), 63 - self.lanes.leading_zeros()].map(|lane| lane as usize)
    }

    /// Whether no lane between those two is left out.
    #[inline(always)]
    pub fn is_dense(&self) -> bool {
        let lanes = self.lanes >> self.lanes.trailing_zeros();
        lanes & lanes.wrapping_add(1) == 0
    }

    #[inline(always)]
    pub fn pointer(&self, lane: usize, bytes: usize) -> Pointer {
        Pointer {
            address: self.address.at(lane),
            bytes,
            base: self.base.at(lane),
        }
    }
}
