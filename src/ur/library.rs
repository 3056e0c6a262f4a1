//! What a loaded library is called, and which symbols it has.

use std::collections::HashSet;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::mem::MaybeUninit;
use std::path::Path;

use crate::boundary::c_string;

const RTLD_DL_LINKMAP: c_int = 2;
const DT_NULL: usize = 0;
const DT_STRTAB: usize = 5;
const DT_STRSZ: usize = 10;

/// The start of C's `link_map`.
#[repr(C)]
struct LinkMap {
    base: usize,
    path: *const c_char,
    /// Tags and values.
    dynamic: *const [usize; 2],
}

/// A library that is on the calling thread's stack, and so stays loaded.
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
        // SAFETY: the library is loaded, and its dynamic section ends with DT_NULL and describes
        // its table of names. The dynamic linker adds the base to that address on most hosts.
        let table = unsafe {
            let LinkMap { base, dynamic, .. } = *self.map;
            let value = |tag| {
                let entries = (0..).map(|index| *dynamic.add(index));
                let mut entries = entries.take_while(|entry| entry[0] != DT_NULL);
                entries.find(|entry| entry[0] == tag).map(|entry| entry[1])
            };
            let table = value(DT_STRTAB).zip(value(DT_STRSZ));
            table.map_or(&[][..], |(start, size)| {
                let start = if start < base { base + start } else { start };
                std::slice::from_raw_parts(start as *const u8, size)
            })
        };
        let names: HashSet<_> = table.split(|&byte| byte == 0).collect();
        move |name| names.contains(name.as_bytes())
    }
}

/// # Safety
/// `path` is null or a C string.
pub(super) unsafe fn file_name(path: *const c_char) -> Option<String> {
    // SAFETY: the caller's promise.
    let path = unsafe { c_string(path) }?;
    Some(Path::new(&*path).file_name()?.to_str()?.to_owned())
}
