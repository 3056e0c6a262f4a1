//! The function tables through which Ursa serves as an adapter.
//!
//! Each oneAPI release lays its tables out differently, and all call themselves version 0.12. But
//! upstream's loader passes every getter a pointer into one `ur_dditable_t`, starting with the
//! adapter table at its head. The second pointer's offset tells the release, and each later one
//! confirms it. Where a revision between releases has the same offsets, the loader's symbols tell
//! them apart. Any other caller gets the layout of our own header.

mod releases;

use std::ffi::c_void;
use std::mem::MaybeUninit;

use ursa_os::{Mutex, OnceLock};

use super::client;
use super::error::{Error, Result, entry};
use super::library::Library;
use super::types::*;
use releases::{Change, RELEASES};

/// A C function of any signature.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Function(*const c_void);

// SAFETY: it points to code.
unsafe impl Send for Function {}
// SAFETY: as for `Send`.
unsafe impl Sync for Function {}

#[derive(Clone, Copy)]
struct Slot {
    name: &'static str,
    function: Function,
}

macro_rules! slot {
    (reserved) => {
        slot!(unsupported)
    };
    ($function:ident) => {
        Slot {
            name: stringify!($function),
            function: Function($function as *const std::ffi::c_void),
        }
    };
}
use slot;

/// Fills slots that our header has no function for. In C the caller removes the arguments.
extern "C" fn unsupported() -> ur_result_t {
    entry(|| Err(Error::Unsupported("this experimental call")))
}

struct Table {
    name: &'static str,
    slots: Vec<Slot>,
}

/// The tables of one release, in the order of its `ur_dditable_t`.
struct Layout(Vec<Table>);

macro_rules! layout {
    ($($table:ident [$($function:ident)*])*) => {
        fn header_layout() -> Layout {
            use super::functions::*;
            Layout(vec![$(Table {
                name: stringify!($table),
                slots: vec![$(slot!($function)),*],
            }),*])
        }
    };
}
include!("layout.rs");

/// The index in [`RELEASES`] of the release that our header describes.
const HEADER_RELEASE: usize = 0;

impl Layout {
    fn of(release: usize) -> Self {
        let mut layout = header_layout();
        let changes = RELEASES[..=release].iter().flat_map(|each| each.changes);
        changes.for_each(|change| layout.apply(change));
        layout
    }

    fn apply(&mut self, change: &Change) {
        match *change {
            Change::NewTable { name, after } => {
                let (index, slots) = (self.table_index(after) + 1, Vec::new());
                self.0.insert(index, Table { name, slots });
            }
            Change::Append(table, slots) => {
                let index = self.table_index(table);
                self.0[index].slots.extend(slots);
            }
            Change::InsertBefore(name, slot) => {
                let (slots, index) = self.find_slot(name);
                slots.insert(index, slot);
            }
            Change::Replace(name, slot) => {
                let (slots, index) = self.find_slot(name);
                slots[index].function = slot.function;
            }
            Change::Remove(name) => {
                let (slots, index) = self.find_slot(name);
                slots.remove(index);
            }
        }
    }

    fn table_index(&self, name: &str) -> usize {
        let index = self.0.iter().position(|table| table.name == name);
        index.expect("a change names an existing table")
    }

    fn find_slot(&mut self, name: &str) -> (&mut Vec<Slot>, usize) {
        let found = self.0.iter_mut().find_map(|table| {
            let index = table.slots.iter().position(|slot| slot.name == name)?;
            Some((&mut table.slots, index))
        });
        found.expect("a change names an existing slot")
    }

    /// A table's offset in bytes, and its slots.
    fn table(&self, name: &str) -> Option<(usize, &[Slot])> {
        let index = self.0.iter().position(|table| table.name == name)?;
        let before: usize = self.0[..index].iter().map(|table| table.slots.len()).sum();
        Some((before * size_of::<Function>(), &self.0[index].slots))
    }
}

/// The release that the process uses, and its whole `ur_dditable_t`. Beside other adapters,
/// upstream's loader finds the latter in the first word of each handle.
struct Served {
    release: usize,
    functions: Box<[Function]>,
}

static SERVED: OnceLock<Served> = OnceLock::new();
/// The address of the `ur_dditable_t` that upstream's loader is filling.
static LOADER_TABLES: Mutex<usize> = Mutex::new(0);

/// Settles the process on `release`, unless it has one already.
fn serve(release: usize) -> &'static Served {
    SERVED.get_or_init(|| {
        let slots = Layout::of(release).0.into_iter().flat_map(|t| t.slots);
        let functions = slots.map(|slot| slot.function).collect();
        Served { release, functions }
    })
}

pub(super) fn dispatch_table() -> *const c_void {
    serve(HEADER_RELEASE).functions.as_ptr().cast()
}

/// The layout of the upstream loader that keeps its table `name` at `address`.
fn recognise(loader: &Library, name: &str, address: usize) -> Option<Layout> {
    if name == "Adapter" {
        *LOADER_TABLES.lock() = address;
        return Some(header_layout());
    }
    let offset = address.checked_sub(*LOADER_TABLES.lock())?;
    let (release, layout) = (0..RELEASES.len())
        .filter(|&release| SERVED.get().is_none_or(|served| served.release == release))
        .map(|release| (release, Layout::of(release)))
        .find(|(_, layout)| layout.table(name).is_some_and(|(at, _)| at == offset))?;
    if (RELEASES[release].is_lookalike)(loader) {
        return None;
    }
    serve(release);
    Some(layout)
}

fn refuse() -> Error {
    let known: Vec<_> = RELEASES.iter().map(|release| release.name).collect();
    let error = Error::UnknownRelease(known.join(", "));
    client::refuse(format_args!("{error}"));
    error
}

/// # Safety
/// A non-null `table` has room for the table `name` of the caller's release.
unsafe fn fill(
    name: &'static str,
    version: MaybeUninit<ur_api_version_t>,
    table: *mut Function,
) -> Result<()> {
    if table.is_null() {
        return Err(Error::NullPointer("pDdiTable"));
    }
    let version = ur_api_version_t::raw(version);
    let is_current = version == UR_API_VERSION_0_12.bits();
    let layout = if let Some(loader) = client::upstream_loader() {
        let layout = is_current.then(|| recognise(&loader, name, table.addr()));
        layout.flatten().ok_or_else(refuse)?
    } else if is_current {
        header_layout()
    } else {
        return Err(Error::UnknownVersion(version));
    };
    let (_, slots) = layout
        .table(name)
        .ok_or(Error::Unsupported("a table of a later release"))?;
    for (index, slot) in slots.iter().enumerate() {
        // SAFETY: the caller's table has this layout's slots.
        unsafe { table.add(index).write(slot.function) };
    }
    Ok(())
}

macro_rules! getters {
    ($($table:ident)*) => {$(
        const _: () = {
            #[unsafe(export_name = concat!("urGet", stringify!($table), "ProcAddrTable"))]
            unsafe extern "C" fn urGetProcAddrTable(
                version: MaybeUninit<ur_api_version_t>,
                pDdiTable: *mut Function,
            ) -> ur_result_t {
                // SAFETY: the caller passes the table that the getter is named for.
                entry(|| unsafe { fill(stringify!($table), version, pDdiTable) })
            }
        };
    )*};
}

getters! {
    Adapter Platform Context Event EventExp Program ProgramExp Kernel Queue QueueExp Sampler Mem
    PhysicalMem Enqueue EnqueueExp USM USMExp BindlessImagesExp CommandBufferExp GraphExp IPCExp
    MemoryExportExp UsmP2PExp VirtualMem Device DeviceExp
}

/// Refuses a libsycl that has linked our loader, unless it is of our header's release.
pub(super) fn check_linked_sycl() {
    if client::is_sycl_of_another_release() {
        client::refuse(format_args!(
            "our libur_loader.so.0 serves oneAPI {} only, so this program gets no device: \
             leave its own loader in place, and start it with `ursa run --`",
            RELEASES[HEADER_RELEASE].name
        ));
    }
}
