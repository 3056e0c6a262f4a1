//! The index space of a launch, and the rules that it must meet.

use ursa_ir::device::Description;
use ursa_ir::{Error, KernelInfo, Result};

/// The index space that a caller asks for. Entries past `dims` are ignored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NdRange {
    pub dims: u32,
    pub global: [u64; 3],
    pub offset: [u64; 3],
    /// `None` leaves the work-group size to the compiler.
    pub local: Option<[u64; 3]>,
}

/// An index space cut into work-groups. Unused dimensions have size 1 and offset 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Geometry {
    pub global: [u64; 3],
    pub offset: [u64; 3],
    /// As enqueued. Where it does not divide the global size, the last group is smaller.
    pub local: [u64; 3],
    pub groups: [u64; 3],
    pub dims: u32,
}

impl NdRange {
    /// A range with one dimension for each entry of `global`, and no offset.
    pub fn new(global: &[u64], local: Option<&[u64]>) -> Self {
        let padded = |sizes: &[u64]| std::array::from_fn(|d| sizes.get(d).copied().unwrap_or(1));
        Self {
            dims: global.len() as u32,
            global: padded(global),
            offset: [0; 3],
            local: local.map(padded),
        }
    }

    /// Checks the range against the kernel. The result has its unused dimensions filled in, and
    /// the kernel's required local size, if it has one.
    pub fn validate(&self, kernel: &KernelInfo, device: &Description) -> Result<Self> {
        if !(1..=3).contains(&self.dims) {
            return Err(Error::InvalidDimensions(self.dims));
        }
        let used = |values: [u64; 3], unused: u64| {
            std::array::from_fn(|d| {
                if d < self.dims as usize {
                    values[d]
                } else {
                    unused
                }
            })
        };
        let local = self.local.map(|local| used(local, 1));
        let range = Self {
            dims: self.dims,
            global: used(self.global, 1),
            offset: used(self.offset, 0),
            local: local.or(kernel.required_local_size),
        };
        range.check_global(device.global_size)?;
        if let Some(local) = range.local {
            range.check_local(local, kernel, device.work_group_size)?;
        }
        Ok(range)
    }

    fn check_global(&self, limit: u64) -> Result<()> {
        let items = self.global.into_iter().fold(1, u64::saturating_mul);
        if items > limit {
            let cause = format!("{:?} is more than {limit} work-items", self.global);
            return Err(Error::InvalidGlobalSize(cause));
        }
        match (0..3).find(|&d| self.offset[d].checked_add(self.global[d]).is_none()) {
            Some(dimension) => Err(Error::InvalidGlobalOffset(dimension)),
            None => Ok(()),
        }
    }

    fn check_local(&self, local: [u64; 3], kernel: &KernelInfo, limit: u64) -> Result<()> {
        let refuse = |why: String| Err(Error::InvalidLocalSize(format!("{local:?} {why}")));
        if let Some(required) = kernel.required_local_size.filter(|&size| size != local) {
            return refuse(format!("is not the {required:?} that the kernel requires"));
        }
        if local.iter().any(|&size| size > limit) {
            let cause = format!("{local:?} has a side above {limit}");
            return Err(Error::InvalidItemSize(cause));
        }
        if local.iter().product::<u64>() > kernel.max_group_size {
            return refuse(format!("is more than {} work-items", kernel.max_group_size));
        }
        if local.contains(&0) {
            return refuse("has a side of 0".into());
        }
        Ok(())
    }

    /// Fails unless all the groups of a validated range have one size.
    pub fn check_uniform(&self) -> Result<()> {
        match self.local.filter(|&local| !self.cut(local).is_uniform()) {
            None => Ok(()),
            Some(local) => Err(Error::InvalidLocalSize(format!(
                "{local:?} does not divide the global size {:?}, as it must before -cl-std=CL2.0 \
                 and with -cl-uniform-work-group-size",
                self.global
            ))),
        }
    }

    /// Cuts a validated range into groups of `local`.
    pub fn cut(&self, local: [u64; 3]) -> Geometry {
        Geometry {
            global: self.global,
            offset: self.offset,
            local,
            groups: std::array::from_fn(|d| self.global[d].div_ceil(local[d])),
            dims: self.dims,
        }
    }

    /// A local size of at most `items` work-items that divides a validated range, as long as
    /// possible along the first dimension.
    pub fn dividing_local_size(&self, mut items: u64) -> [u64; 3] {
        self.global.map(|size| {
            let mut candidates = (1..=items.min(size)).rev();
            let side = candidates
                .find(|&side| size.is_multiple_of(side))
                .unwrap_or(1);
            items /= side;
            side
        })
    }
}

impl Geometry {
    /// Whether all groups have one size.
    #[inline]
    pub fn is_uniform(&self) -> bool {
        (0..3).all(|d| self.groups[d].wrapping_mul(self.local[d]) == self.global[d])
    }

    /// The id of a group, from its number.
    pub fn group_id(&self, number: u64) -> [u64; 3] {
        let [width, height, _] = self.groups;
        [
            number % width,
            number / width % height,
            number / width / height,
        ]
    }

    /// The local size of the group with this id.
    pub fn local_size_of(&self, group: [u64; 3]) -> [u64; 3] {
        std::array::from_fn(|d| self.local[d].min(self.global[d] - group[d] * self.local[d]))
    }

    /// The work-items in a whole group.
    pub fn group_size(&self) -> u64 {
        self.local.iter().product()
    }

    pub fn items(&self) -> u64 {
        self.global.iter().product()
    }

    /// The dimensions for flat loops, innermost first. That is x, unless it is too short to fill
    /// the lanes and another is longer.
    pub(crate) fn order(&self) -> [usize; 3] {
        const SHORTEST_ROW: u64 = 8;
        let [x, y, z] = self.global;
        match () {
            () if x >= SHORTEST_ROW || x >= y.max(z) => [0, 1, 2],
            () if y >= SHORTEST_ROW || y >= z => [1, 0, 2],
            () => [2, 0, 1],
        }
    }

    /// The groups in the launch.
    pub fn group_count(&self) -> u64 {
        self.groups.into_iter().fold(1, u64::saturating_mul)
    }
}
