//! Address ranges that are reserved first, and backed by physical memory later.

use std::collections::BTreeMap;
use std::fs::File;
use std::os::fd::{AsRawFd, FromRawFd};
use std::sync::Arc;

use crate::sync::Mutex;
use crate::{Context, Error, Result, os};

/// What may be done with a mapped range, by kernels and the host alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protection {
    None,
    ReadOnly,
    ReadWrite,
}

impl Protection {
    fn bits(self) -> i32 {
        match self {
            Self::None => libc::PROT_NONE,
            Self::ReadOnly => libc::PROT_READ,
            Self::ReadWrite => libc::PROT_READ | libc::PROT_WRITE,
        }
    }
}

/// Memory without an address. It lives on while it is mapped.
pub struct PhysicalMemory {
    file: File,
    size: usize,
}

impl PhysicalMemory {
    pub fn new(context: &Context, size: usize) -> Result<Arc<Self>> {
        check_granular("size", size)?;
        context.check_allocation_size(size)?;
        // SAFETY: the name is a C string.
        let descriptor = unsafe { libc::memfd_create(c"ursa".as_ptr(), libc::MFD_CLOEXEC) };
        if descriptor < 0 {
            return Err(refused(std::io::Error::last_os_error()));
        }
        // SAFETY: the descriptor is new, and has no other owner.
        let file = unsafe { File::from_raw_fd(descriptor) };
        file.set_len(size as u64).map_err(refused)?;
        Ok(Arc::new(Self { file, size }))
    }

    pub fn size(&self) -> usize {
        self.size
    }
}

/// The reservations by start address, each with the protection of its mapped pieces.
pub(crate) static SPACE: Mutex<BTreeMap<usize, Reservation>> = Mutex::new(BTreeMap::new());

pub(crate) struct Reservation {
    end: usize,
    /// From each address up to the next entry: the protection, or `None` if nothing is mapped.
    pieces: BTreeMap<usize, Option<Protection>>,
}

/// What addresses, sizes and offsets must be multiples of.
pub fn granularity() -> usize {
    os::page_size()
}

/// Reserves `size` bytes of addresses, at `hint` if that is free.
pub fn reserve(hint: *const u8, size: usize) -> Result<*mut u8> {
    check_granular("size", size)?;
    // SAFETY: without MAP_FIXED, nothing that exists is replaced.
    let start = unsafe { map_pages(hint.addr(), size, Protection::None, UNBACKED, -1, 0) }?;
    let pieces = BTreeMap::from([(start.addr(), None)]);
    SPACE.lock().insert(
        start.addr(),
        Reservation {
            end: start.addr() + size,
            pieces,
        },
    );
    Ok(start)
}

/// The unbroken run of accessible pages that holds `address`.
pub(crate) fn mapped_around(address: usize) -> Option<std::ops::Range<usize>> {
    let space = SPACE.lock();
    let Reservation { end, pieces } = space.range(..=address).next_back()?.1;
    let is_open = |piece: &(&usize, &Option<Protection>)| {
        piece.1.is_some_and(|access| access != Protection::None)
    };
    let (&start, _) = pieces.range(..=address).rev().take_while(is_open).last()?;
    let end = pieces
        .range(address..)
        .find(|piece| !is_open(piece))
        .map_or(*end, |(&closed, _)| closed);
    (address < end).then_some(start..end)
}

/// Gives up a whole reservation, with whatever is mapped in it.
pub fn free(start: *const u8, size: usize) -> Result<()> {
    let mut space = SPACE.lock();
    if space
        .get(&start.addr())
        .is_none_or(|found| found.end - start.addr() != size)
    {
        let cause = format!("{start:?} is not the start of a reservation of {size} bytes");
        return Err(Error::InvalidValue(cause));
    }
    space.remove(&start.addr());
    // SAFETY: the range is a reservation of ours.
    unsafe { libc::munmap(start.cast_mut().cast(), size) };
    Ok(())
}

/// Backs reserved addresses with `memory`, from `offset` on.
pub fn map(
    start: *const u8,
    size: usize,
    memory: &PhysicalMemory,
    offset: usize,
    protection: Protection,
) -> Result<()> {
    check_granular("offset", offset)?;
    if offset > memory.size || size > memory.size - offset {
        return Err(Error::OutOfBounds(format!(
            "{size} bytes at offset {offset} do not fit in {} of physical memory",
            memory.size
        )));
    }
    let (flags, file) = (libc::MAP_SHARED | libc::MAP_FIXED, memory.file.as_raw_fd());
    change(start, size, Some(protection), |_| {
        // SAFETY: `change` has checked that the range is reserved.
        unsafe { map_pages(start.addr(), size, protection, flags, file, offset) }.map(drop)
    })
}

/// Leaves the addresses reserved.
pub fn unmap(start: *const u8, size: usize) -> Result<()> {
    let flags = UNBACKED | libc::MAP_FIXED;
    change(start, size, None, |_| {
        // SAFETY: `change` has checked that the range is reserved.
        unsafe { map_pages(start.addr(), size, Protection::None, flags, -1, 0) }.map(drop)
    })
}

pub fn protect(start: *const u8, size: usize, protection: Protection) -> Result<()> {
    change(start, size, Some(protection), |reservation| {
        let mut inside = reservation.pieces.range(start.addr()..start.addr() + size);
        if reservation.at(start.addr()).is_none() || inside.any(|(_, piece)| piece.is_none()) {
            return Err(Error::NotMapped(start.addr()));
        }
        // SAFETY: `change` has checked that the range is reserved.
        match unsafe { libc::mprotect(start.cast_mut().cast(), size, protection.bits()) } {
            0 => Ok(()),
            _ => Err(refused(std::io::Error::last_os_error())),
        }
    })
}

/// The protection at a reserved address; [`Protection::None`] where nothing is mapped.
pub fn protection(address: *const u8) -> Result<Protection> {
    let mut space = SPACE.lock();
    Ok(holding(&mut space, address, 1)?
        .at(address.addr())
        .unwrap_or(Protection::None))
}

impl Reservation {
    fn at(&self, address: usize) -> Option<Protection> {
        self.pieces
            .range(..=address)
            .next_back()
            .and_then(|(_, &piece)| piece)
    }
}

/// Applies a system call to a reserved range, and records its new state.
fn change(
    start: *const u8,
    size: usize,
    state: Option<Protection>,
    call: impl FnOnce(&Reservation) -> Result<()>,
) -> Result<()> {
    check_granular("address", start.addr())?;
    check_granular("size", size)?;
    let mut space = SPACE.lock();
    let reservation = holding(&mut space, start, size)?;
    call(reservation)?;
    let (start, end) = (start.addr(), start.addr() + size);
    let after = reservation.at(end);
    reservation
        .pieces
        .extract_if(start..end, |_, _| true)
        .for_each(drop);
    reservation.pieces.extend([(end, after), (start, state)]);
    Ok(())
}

fn holding(
    space: &mut BTreeMap<usize, Reservation>,
    start: *const u8,
    size: usize,
) -> Result<&mut Reservation> {
    let nearest = space
        .range_mut(..=start.addr())
        .next_back()
        .map(|(_, found)| found);
    let holds =
        |found: &&mut Reservation| (1..=found.end.saturating_sub(start.addr())).contains(&size);
    nearest.filter(holds).ok_or_else(|| {
        Error::InvalidValue(format!(
            "{size} bytes at {start:?} are not within one reservation"
        ))
    })
}

const UNBACKED: i32 = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;

/// # Safety
/// With `MAP_FIXED`, the range lies in a reservation.
unsafe fn map_pages(
    address: usize,
    size: usize,
    protection: Protection,
    flags: i32,
    file: i32,
    offset: usize,
) -> Result<*mut u8> {
    let address = std::ptr::without_provenance_mut(address);
    // SAFETY: the caller vouches for what is replaced.
    match unsafe { libc::mmap(address, size, protection.bits(), flags, file, offset as i64) } {
        libc::MAP_FAILED => Err(refused(std::io::Error::last_os_error())),
        start => Ok(start.cast()),
    }
}

fn check_granular(what: &str, value: usize) -> Result<()> {
    let page = granularity();
    let cause = || Error::InvalidSize(format!("the {what} {value} is not a multiple of {page}"));
    value.is_multiple_of(page).then_some(()).ok_or_else(cause)
}

fn refused(cause: std::io::Error) -> Error {
    Error::OutOfMemory(format!("the system refused virtual memory: {cause}"))
}
