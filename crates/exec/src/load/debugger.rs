//! Shows code to a debugger, through the JIT interface that gdb defines and lldb shares.
//!
//! The debugger keeps a breakpoint in one function, and when that is called it reads a list of
//! object files out of this process's memory.

use std::cell::Cell;
use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs::{self, DirBuilder};
use std::io::{self, Write};
use std::mem::offset_of;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;
use std::ptr::null_mut;

use object::elf::{SHN_ABS, SectionHeader64, Sym64};
use object::read::elf::{FileHeader, SectionHeader};
use object::{NativeEndian, Object, ObjectSymbol, SectionIndex};
use ursa_compiler::VARIABLE_PREFIX;
use ursa_ir::debug::SourceFile;
use ursa_os::fork::Shared;

use super::File;

const REGISTER: u32 = 1;
const UNREGISTER: u32 = 2;

#[repr(C)]
struct Descriptor {
    version: u32,
    action: u32,
    relevant: *mut Entry,
    first: *mut Entry,
}

#[repr(C)]
struct Entry {
    next: *mut Entry,
    previous: *mut Entry,
    object: *const u8,
    size: u64,
}

/// Exported, because gdb finds it only so.
#[unsafe(no_mangle)]
static mut __jit_debug_descriptor: Descriptor = Descriptor {
    version: 1,
    action: 0,
    relevant: null_mut(),
    first: null_mut(),
};
static CHANGING: Shared<()> = Shared::new(());

/// Its one instruction is known, so that a breakpoint on it can be seen.
#[unsafe(naked)]
#[unsafe(no_mangle)]
extern "C" fn __jit_debug_register_code() {
    std::arch::naked_asm!("ret")
}

/// The first byte of that instruction.
const RETURN: u8 = if cfg!(target_arch = "x86_64") {
    0xc3
} else {
    0xc0
};

/// Whether a debugger is there that wants to know of generated code. A tracer such as `strace` does not.
pub fn is_listening() -> bool {
    // SAFETY: code can be read.
    unsafe { (__jit_debug_register_code as *const u8).read_volatile() != RETURN }
}

thread_local!(static WANTS_STOP: Cell<bool> = const { Cell::new(false) });

/// Has the debugged kernel that called the host trap as soon as that call returns.
pub fn stop_in_kernel() {
    WANTS_STOP.set(is_listening());
}

/// See [`WANTS_STOP`](ursa_compiler::reference::WANTS_STOP).
pub extern "C" fn wants_stop() -> u32 {
    WANTS_STOP.take().into()
}

/// The debugger knows the code for as long as this lives.
#[derive(Debug)]
pub struct Registration {
    entry: *mut Entry,
    _object: Vec<u8>,
}

// SAFETY: the entry is used only under the lock.
unsafe impl Send for Registration {}
// SAFETY: a reference gives nothing.
unsafe impl Sync for Registration {}

impl Registration {
    pub(super) fn new(object: Vec<u8>) -> Self {
        let entry = Box::into_raw(Box::new(Entry {
            next: null_mut(),
            previous: null_mut(),
            object: object.as_ptr(),
            size: object.len() as u64,
        }));
        let _alone = CHANGING.lock();
        // SAFETY: the lock guards the list, all of whose entries are live.
        unsafe {
            (*entry).next = __jit_debug_descriptor.first;
            if let Some(next) = (*entry).next.as_mut() {
                next.previous = entry;
            }
            __jit_debug_descriptor.first = entry;
            announce(REGISTER, entry);
        }
        Self {
            entry,
            _object: object,
        }
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        let _alone = CHANGING.lock();
        // SAFETY: the lock guards the list, and nothing names the entry once it has left that.
        unsafe {
            let Entry { next, previous, .. } = *self.entry;
            match previous.as_mut() {
                Some(previous) => previous.next = next,
                None => __jit_debug_descriptor.first = next,
            }
            if let Some(next) = next.as_mut() {
                next.previous = previous;
            }
            announce(UNREGISTER, self.entry);
            drop(Box::from_raw(self.entry));
        }
    }
}

/// # Safety
/// The caller holds the lock.
unsafe fn announce(action: u32, entry: *mut Entry) {
    // SAFETY: as the caller promises.
    unsafe {
        __jit_debug_descriptor.action = action;
        __jit_debug_descriptor.relevant = entry;
    }
    __jit_debug_register_code();
}

/// A copy of an object that says where its sections and the program's variables are. With that, the
/// debugger relocates the debug information itself. `import` gives the address of a symbol.
pub(super) fn as_loaded(
    file: &File,
    sections: &HashMap<SectionIndex, usize>,
    import: impl Fn(usize) -> usize,
) -> Option<Vec<u8>> {
    type Header = SectionHeader64<NativeEndian>;
    type Symbol = Sym64<NativeEndian>;
    let mut bytes = file.data().to_vec();
    let headers = file.elf_header().e_shoff(NativeEndian) as usize;
    for (index, address) in sections {
        let place = headers + index.0 * size_of::<Header>() + offset_of!(Header, sh_addr);
        super::put(bytes.get_mut(place..)?, address.to_le_bytes())?;
    }
    let table = (file.elf_section_table()).section(file.elf_symbol_table().section());
    let table = table.ok()?.sh_offset(NativeEndian) as usize;
    let is_variable = |name: &str| name.starts_with(VARIABLE_PREFIX);
    for symbol in file.symbols().filter(|it| it.name().is_ok_and(is_variable)) {
        let index = symbol.index().0;
        let entry = bytes.get_mut(table + index * size_of::<Symbol>()..)?;
        let (section, value) = (offset_of!(Symbol, st_shndx), offset_of!(Symbol, st_value));
        super::put(entry.get_mut(section..)?, SHN_ABS.0.to_le_bytes())?;
        super::put(entry.get_mut(value..)?, import(index).to_le_bytes())?;
    }
    Some(bytes)
}

/// Writes a source that has no file, so that the debugger can list it. Its path holds its hash.
pub(super) fn write_source(SourceFile { path, text }: &SourceFile) -> io::Result<()> {
    let path = Path::new(OsStr::from_bytes(path));
    if fs::read(path).is_ok_and(|there| there == *text) {
        return Ok(());
    }
    ursa_os::check_file_size(text.len())?;
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(text)?;
    Ok(file.persist(path).map(drop)?)
}
