//! Address ranges that are reserved first, and backed by physical memory later.

use std::collections::BTreeMap;
use std::fs::File;
use std::os::fd::AsRawFd;
use std::sync::Arc;

use crate::allocator::Address;
use crate::os::fork::Shared;
use crate::{Device, Error, Result, os};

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
    pages: Pages,
    size: usize,
}

enum Pages {
    /// A shared mapping that only serves to make other views of it. No limit on files binds it.
    Shared(Address),
    /// Valgrind and some emulators cannot make such views.
    File(File),
}

impl PhysicalMemory {
    pub fn new(device: &Device, size: usize) -> Result<Arc<Self>> {
        check_granular("size", size)?;
        device.check_allocation_size(size)?;
        let flags = libc::MAP_SHARED | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: without MAP_FIXED, nothing that exists is replaced.
        let start = unsafe { map_pages(0, size, flags) }?.cast();
        // SAFETY: both mappings are new. With an old size of 0, the first stays as it is.
        let pages = unsafe {
            match libc::mremap(start, 0, granularity(), libc::MREMAP_MAYMOVE) {
                libc::MAP_FAILED => {
                    libc::munmap(start, size);
                    Pages::File(memory_file(size).map_err(refused_with)?)
                }
                view => {
                    libc::munmap(view, granularity());
                    Pages::Shared(Address(start.cast()))
                }
            }
        };
        Ok(Arc::new(Self { pages, size }))
    }

    pub fn size(&self) -> usize {
        self.size
    }

    /// # Safety
    /// The range lies in a reservation, and within this memory from `offset` on.
    unsafe fn show_at(&self, start: usize, size: usize, offset: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        let view = unsafe {
            match &self.pages {
                Pages::Shared(pages) => {
                    let flags = libc::MREMAP_MAYMOVE | libc::MREMAP_FIXED;
                    libc::mremap(pages.0.add(offset).cast(), 0, size, flags, start)
                }
                Pages::File(file) => {
                    let (flags, file) = (libc::MAP_SHARED | libc::MAP_FIXED, file.as_raw_fd());
                    libc::mmap(
                        start as _,
                        size,
                        libc::PROT_NONE,
                        flags,
                        file,
                        offset as i64,
                    )
                }
            }
        };
        (view != libc::MAP_FAILED).then_some(()).ok_or_else(refused)
    }
}

impl Drop for PhysicalMemory {
    fn drop(&mut self) {
        if let Pages::Shared(start) = self.pages {
            // SAFETY: the mapping is ours, and nothing reads it.
            unsafe { libc::munmap(start.0.cast(), self.size) };
        }
    }
}

fn memory_file(size: usize) -> std::io::Result<File> {
    os::check_file_size(size)?;
    let file = os::memory_file(c"ursa")?;
    file.set_len(size as u64).map(|()| file)
}

/// The reservations by start address, each with the protection of its mapped pieces.
static SPACE: Shared<BTreeMap<usize, Reservation>> = Shared::new(BTreeMap::new());

struct Reservation {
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
    let start = unsafe { map_pages(hint.addr(), size, UNBACKED) }?;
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
    // SAFETY: `change` has checked that the range is reserved.
    change(start, size, Some(protection), |_| unsafe {
        (memory.show_at(start.addr(), size, offset))
            .and_then(|()| protect_pages(start.addr(), size, protection))
            // A failed call may have left a hole in the reservation.
            .inspect_err(|_| _ = map_pages(start.addr(), size, UNBACKED | libc::MAP_FIXED))
    })
}

/// Leaves the addresses reserved.
pub fn unmap(start: *const u8, size: usize) -> Result<()> {
    let flags = UNBACKED | libc::MAP_FIXED;
    change(start, size, None, |_| {
        // SAFETY: `change` has checked that the range is reserved.
        unsafe { map_pages(start.addr(), size, flags) }.map(drop)
    })
}

pub fn protect(start: *const u8, size: usize, protection: Protection) -> Result<()> {
    change(start, size, Some(protection), |reservation| {
        let mut inside = reservation.pieces.range(start.addr()..start.addr() + size);
        if reservation.at(start.addr()).is_none() || inside.any(|(_, piece)| piece.is_none()) {
            return Err(Error::NotMapped(start.addr()));
        }
        // SAFETY: `change` has checked that the range is reserved.
        unsafe { protect_pages(start.addr(), size, protection) }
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

/// Maps pages that cannot be accessed.
///
/// # Safety
/// With `MAP_FIXED`, the range lies in a reservation.
unsafe fn map_pages(address: usize, size: usize, flags: i32) -> Result<*mut u8> {
    let address = std::ptr::without_provenance_mut(address);
    // SAFETY: the caller vouches for what is replaced.
    match unsafe { libc::mmap(address, size, libc::PROT_NONE, flags, -1, 0) } {
        libc::MAP_FAILED => Err(refused()),
        start => Ok(start.cast()),
    }
}

/// # Safety
/// The range lies in a reservation.
unsafe fn protect_pages(start: usize, size: usize, protection: Protection) -> Result<()> {
    // SAFETY: the caller's promise.
    match unsafe { libc::mprotect(start as _, size, protection.bits()) } {
        0 => Ok(()),
        _ => Err(refused()),
    }
}

fn check_granular(what: &str, value: usize) -> Result<()> {
    let page = granularity();
    let cause = || Error::InvalidSize(format!("the {what} {value} is not a multiple of {page}"));
    value.is_multiple_of(page).then_some(()).ok_or_else(cause)
}

fn refused() -> Error {
    refused_with(std::io::Error::last_os_error())
}

fn refused_with(cause: std::io::Error) -> Error {
    Error::OutOfMemory(format!("the system refused virtual memory: {cause}"))
}
