//! What a loaded library is called, and which symbols it has.

use std::collections::HashSet;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::mem::MaybeUninit;
use std::path::Path;

use crate::boundary::c_string;

const RTLD_DL_LINKMAP: c_int = 2;
const DT_NULL: usize = 0;
const DT_PLTRELSZ: usize = 2;
const DT_STRTAB: usize = 5;
const DT_SYMTAB: usize = 6;
const DT_STRSZ: usize = 10;
const DT_JMPREL: usize = 23;

/// The start of C's `link_map`.
#[repr(C)]
struct LinkMap {
    base: usize,
    path: *const c_char,
    /// Tags and values.
    dynamic: *const [usize; 2],
}

/// A library that stays loaded, as one on the calling thread's stack does.
#[derive(PartialEq)]
pub(super) struct Library {
    pub name: String,
    map: *const LinkMap,
}

impl Library {
    pub fn at(address: *const c_void) -> Option<Self> {
        let (mut info, mut map) = (MaybeUninit::<libc::Dl_info>::uninit(), std::ptr::null_mut());
        // SAFETY: `dladdr1` takes any address, and fills both when it returns non-zero.
        let name = unsafe {
            let is_found =
                libc::dladdr1(address, info.as_mut_ptr(), &mut map, RTLD_DL_LINKMAP) != 0;
            is_found.then(|| file_name(info.assume_init().dli_fname))??
        };
        Some(Self {
            name,
            map: map.cast(),
        })
    }

    /// The address of a symbol that it exports.
    pub fn symbol(&self, name: &CStr) -> Option<usize> {
        // SAFETY: the library is loaded, and with RTLD_NOLOAD nothing is loaded or unloaded.
        let address = unsafe {
            let handle = libc::dlopen((*self.map).path, libc::RTLD_LAZY | libc::RTLD_NOLOAD);
            if handle.is_null() {
                return None;
            }
            let address = libc::dlsym(handle, name.as_ptr());
            libc::dlclose(handle);
            address
        };
        (!address.is_null()).then_some(address.addr())
    }

    /// Tells whether it imports or exports a name.
    pub fn mentions(&self) -> impl Fn(&str) -> bool {
        // SAFETY: that is a table of bytes.
        let table = unsafe { self.table::<u8>(DT_STRTAB, DT_STRSZ) };
        let names: HashSet<_> = table.split(|&byte| byte == 0).collect();
        move |name| names.contains(name.as_bytes())
    }

    /// The functions that it calls through its linkage table, each with the word that has its address.
    pub fn imported_functions(&self) -> impl Iterator<Item = (&CStr, *mut usize)> {
        // SAFETY: on 64-bit hosts these relocations have addends.
        let relocations = unsafe { self.table::<libc::Elf64_Rela>(DT_JMPREL, DT_PLTRELSZ) };
        let tables = self.address(DT_SYMTAB).zip(self.address(DT_STRTAB));
        relocations.iter().filter_map(move |relocation| {
            let ((symbols, names), index) = (tables?, (relocation.r_info >> 32) as usize);
            // SAFETY: a relocation names a symbol of the table, and a symbol a C string.
            let name = unsafe {
                let symbol = &*(symbols as *const libc::Elf64_Sym).add(index);
                CStr::from_ptr((names + symbol.st_name as usize) as *const c_char)
            };
            Some((name, (self.base() + relocation.r_offset as usize) as *mut _))
        })
    }

    fn base(&self) -> usize {
        // SAFETY: the library is loaded.
        unsafe { (*self.map).base }
    }

    /// An entry of the dynamic section.
    fn value(&self, tag: usize) -> Option<usize> {
        // SAFETY: the library is loaded, and its dynamic section ends with DT_NULL.
        let entries = (0..).map(|index| unsafe { *(*self.map).dynamic.add(index) });
        let mut entries = entries.take_while(|entry| entry[0] != DT_NULL);
        entries.find(|entry| entry[0] == tag).map(|entry| entry[1])
    }

    /// The dynamic linker has added the base to it on most hosts.
    fn address(&self, tag: usize) -> Option<usize> {
        let (value, base) = (self.value(tag)?, self.base());
        Some(if value < base { base + value } else { value })
    }

    /// # Safety
    /// The tags give the address and the bytes of an array of `T`.
    unsafe fn table<T>(&self, start: usize, bytes: usize) -> &[T] {
        let table = self.address(start).zip(self.value(bytes));
        // SAFETY: the caller's promise.
        table.map_or(&[], |(start, bytes)| unsafe {
            std::slice::from_raw_parts(start as *const T, bytes / size_of::<T>())
        })
    }
}

/// # Safety
/// `path` is null or a C string.
pub(super) unsafe fn file_name(path: *const c_char) -> Option<String> {
    // SAFETY: the caller's promise.
    let path = unsafe { c_string(path) }?;
    Some(Path::new(&*path).file_name()?.to_str()?.to_owned())
}
