//! What checked mode finds, and how it is put into words.

use std::fmt::{self, Display};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum FaultKind {
    OutOfBounds,
    UseAfterFree,
    Null,
    Misaligned,
    /// Memory that the device was never given.
    HostPointer,
    /// Memory of another discrete GPU, without peer access.
    Peer,
    ReadOnly,
    Race,
    LaunchRace,
    UnsetPrivate,
    UnsetLocal,
    UnsetGlobal,
    DivergentBarrier,
    /// The runtime finds these, outside any kernel.
    HostAccess,
    Leak,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObjectKind {
    Usm,
    Buffer,
    Local,
    Private,
    /// At program scope, or constant.
    Variable,
}

/// A piece of memory with bounds of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Object {
    pub kind: ObjectKind,
    /// 0 for a private variable that has no address.
    pub start: usize,
    pub bytes: usize,
    pub is_freed: bool,
    /// To kernels.
    pub is_read_only: bool,
    /// The discrete GPU whose own memory it is, and whether that is no peer of the launch's.
    pub device: Option<u8>,
    pub is_out_of_reach: bool,
    /// Tells apart all the runtime's allocations. 0 for any other object.
    pub serial: u64,
}

/// A work-item at a place in the kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Party {
    /// One for each dimension of the launch, as is `group_id`.
    pub global_id: Vec<u64>,
    pub group_id: Vec<u64>,
    /// Tells apart the places of one kernel.
    pub site: u32,
    /// `file:line`, if the program says.
    pub line: Option<String>,
    /// Such as "writes 4 bytes".
    pub deed: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub kind: FaultKind,
    pub culprit: Party,
    pub address: Option<usize>,
    pub object: Option<Object>,
    /// The other access of a race, the read of an unset value, or a work-item that is not at the
    /// barrier.
    pub other: Option<Party>,
    /// The launch that `other` is of, if it is not this one.
    pub rival: Option<Rival>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rival {
    /// As the program names it.
    pub kernel: String,
    /// The number of its [`Turn`](super::Turn).
    pub turn: u64,
}

impl Object {
    pub fn new(kind: ObjectKind, start: usize, bytes: usize) -> Self {
        Self {
            kind,
            start,
            bytes,
            is_freed: false,
            is_read_only: false,
            device: None,
            is_out_of_reach: false,
            serial: 0,
        }
    }

    pub fn range(&self) -> std::ops::Range<usize> {
        self.start..self.start + self.bytes
    }

    /// With no bytes, the address just past the end counts too.
    #[inline(always)]
    pub fn holds(&self, address: usize, bytes: usize) -> bool {
        let offset = address.wrapping_sub(self.start);
        offset <= self.bytes && bytes <= self.bytes - offset
    }
}

impl Display for FaultKind {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::OutOfBounds => "out-of-bounds access",
            Self::UseAfterFree => "use after free",
            Self::Null => "null pointer",
            Self::Misaligned => "misaligned access",
            Self::HostPointer => "pointer to plain host memory",
            Self::Peer => "pointer to another device's memory",
            Self::HostAccess => "host access to device memory",
            Self::Race => "data race",
            Self::ReadOnly => "write to a read-only buffer",
            Self::LaunchRace => "race between launches",
            Self::UnsetPrivate => "uninitialised private memory",
            Self::UnsetLocal => "uninitialised local memory",
            Self::UnsetGlobal => "uninitialised global memory",
            Self::Leak => "memory leak",
            Self::DivergentBarrier => "divergent barrier",
        })
    }
}

impl Display for Object {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let name = match self.kind {
            ObjectKind::Usm => "USM allocation",
            ObjectKind::Buffer => "buffer",
            ObjectKind::Local => "local array",
            ObjectKind::Private => "private variable",
            ObjectKind::Variable => "program-scope variable",
        };
        write!(
            out,
            "a {}{name} of {} bytes",
            if self.is_freed { "freed " } else { "" },
            self.bytes
        )
    }
}

impl Display for Party {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(
            out,
            "work-item {:?} of group {:?} {}",
            self.global_id, self.group_id, self.deed
        )?;
        self.line
            .iter()
            .try_for_each(|line| write!(out, " at {line}"))
    }
}

/// The details, as indented lines that each start with a line break.
impl Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "\n  {}", self.culprit)?;
        self.other
            .iter()
            .try_for_each(|other| write!(out, "\n  {other}"))?;
        if let Some(Rival { kernel, .. }) = &self.rival {
            let kernel = crate::readable_name(kernel);
            write!(
                out,
                "\n  that was in kernel {kernel}, which no event orders with this one"
            )?;
        }
        match (self.address, self.object) {
            // Such a variable may be in registers, or be interleaved with those of other items.
            (Some(offset), Some(object)) if object.start == 0 => {
                write!(out, "\n  that is at offset {} of {object}", offset as isize)
            }
            (Some(address), Some(object)) => {
                let offset = address.wrapping_sub(object.start) as isize;
                write!(
                    out,
                    "\n  address {address:#x} is at offset {offset} of {object}"
                )
            }
            (Some(address), None) => write!(out, "\n  address {address:#x} is in no allocation"),
            (None, Some(object)) => write!(out, "\n  the value is from {object}"),
            (None, None) => Ok(()),
        }
    }
}
