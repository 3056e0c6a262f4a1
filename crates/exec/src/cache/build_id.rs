//! The linker's hash of the file that holds this code. It changes with every build of Ursa, and
//! with the LLVM linked into it.

use std::ffi::{c_int, c_void};
use std::sync::OnceLock;

use object::NativeEndian;
use object::elf::{FileHeader64, NT_GNU_BUILD_ID};
use object::read::elf::NoteIterator;

/// `None` if the file was linked without a build id, in which case no machine code may be cached.
pub fn of_this_code() -> Option<&'static [u8]> {
    static ID: OnceLock<Option<Vec<u8>>> = OnceLock::new();
    let search = || {
        let mut id: Option<Vec<u8>> = None;
        // SAFETY: `visit` gets the pointer to `id` that it expects.
        unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut id).cast()) };
        id
    };
    ID.get_or_init(search).as_deref()
}

unsafe extern "C" fn visit(file: *mut libc::dl_phdr_info, _: usize, id: *mut c_void) -> c_int {
    // SAFETY: the dynamic linker describes a loaded file and its program headers.
    let (base, segments) = unsafe {
        let file = &*file;
        let segments = std::slice::from_raw_parts(file.dlpi_phdr, file.dlpi_phnum.into());
        (file.dlpi_addr, segments)
    };
    let here = (visit as *const () as u64).wrapping_sub(base);
    let of_kind = |kind| {
        segments
            .iter()
            .filter(move |segment| segment.p_type == kind)
    };
    if !of_kind(libc::PT_LOAD).any(|segment| here.wrapping_sub(segment.p_vaddr) < segment.p_memsz) {
        return 0;
    }
    let found = of_kind(libc::PT_NOTE).find_map(|segment| {
        let start = base.wrapping_add(segment.p_vaddr) as *const u8;
        // SAFETY: a note segment is mapped with its file.
        let notes = unsafe { std::slice::from_raw_parts(start, segment.p_memsz as usize) };
        find_id(notes, segment.p_align)
    });
    // SAFETY: `of_this_code` passed this type.
    unsafe { *id.cast::<Option<Vec<u8>>>() = found };
    1
}

fn find_id(notes: &[u8], align: u64) -> Option<Vec<u8>> {
    let notes = NoteIterator::<FileHeader64<NativeEndian>>::new(NativeEndian, align, notes).ok()?;
    let mut notes = notes.map_while(Result::ok);
    let note =
        notes.find(|note| note.name() == b"GNU" && note.n_type(NativeEndian) == NT_GNU_BUILD_ID)?;
    Some(note.desc().to_vec())
}
