//! Loads the object files that LLVM generates, without LLVM.
//!
//! An image is one mapping: code, constants, a slot and a stub for each symbol, and then, on pages
//! of their own, any writable sections. No page is ever both writable and executable.

#[cfg_attr(target_arch = "x86_64", path = "x86_64.rs")]
#[cfg_attr(target_arch = "aarch64", path = "aarch64.rs")]
mod arch;
mod crash;
pub mod debugger;
mod executable;
mod lines;
pub mod perf;

use std::collections::HashMap;

pub use arch::fetch_afresh;
use object::elf::{SHF_ALLOC, SHF_WRITE};
use object::read::elf::{ElfFile64, ElfSection64, SectionHeader};
use object::{NativeEndian, Object, ObjectSection, ObjectSymbol};
use object::{RelocationFlags, RelocationTarget, SectionIndex};

use ursa_compiler::reference::WANTS_STOP;
use ursa_ir::{Error, Result};
use ursa_os::{Mapping, page_size};

type File<'a> = ElfFile64<'a, NativeEndian>;
type Section<'a, 'f> = ElfSection64<'a, 'f, NativeEndian>;

const SLOT_BYTES: usize = 8;
/// Well within the reach of a relative address.
const IMAGE_BYTES: u64 = 1 << 29;

/// Machine code in memory.
#[derive(Debug)]
pub struct Image {
    symbols: HashMap<String, usize>,
    /// These two end before the memory is given up.
    watch: Option<crash::Watch>,
    registration: Option<debugger::Registration>,
    memory: Mapping,
}

/// The addresses from which a relocation is worked out.
struct Reference {
    place: u64,
    symbol: u64,
    addend: i64,
    /// Where the symbol's address is stored.
    slot: u64,
    /// Where a call to the symbol goes: its stub, if it is outside the image.
    callee: u64,
}

impl Image {
    pub fn span(&self) -> std::ops::Range<usize> {
        self.memory.span()
    }

    /// Loads an object, asking `bind` for the address of each symbol that it imports.
    pub fn load(object: &[u8], mut bind: impl FnMut(&str) -> Result<usize>) -> Result<Self> {
        let file = File::parse(object).map_err(failure)?;
        let layout = Layout::of(&file)?;
        let memory = Mapping::new(layout.length + layout.align, "a kernel's code")?;
        let base = memory.address().next_multiple_of(layout.align);
        let mut symbols = HashMap::new();
        let mut addresses = vec![(0, false); layout.symbols];
        for symbol in file.symbols() {
            let name = symbol.name().map_err(failure)?;
            let section = symbol
                .section_index()
                .and_then(|index| layout.sections.get(&index));
            let address = match section {
                Some(offset) => (base + offset).wrapping_add(symbol.address() as usize),
                None if name == WANTS_STOP => debugger::wants_stop as *const () as usize,
                None if symbol.is_undefined() => bind(name)?,
                None => continue,
            };
            addresses[symbol.index().0] = (address as u64, symbol.is_undefined());
            if symbol.is_global() && !symbol.is_undefined() {
                symbols.insert(name.to_owned(), address);
            }
        }
        let bytes = layout.fill(&file, base as u64, &addresses)?;
        let start = base - memory.address();
        // SAFETY: the mapping is new.
        unsafe { memory.write(start, &bytes) };
        seal(&memory, start + layout.sealed)?;
        Ok(Self {
            symbols,
            watch: None,
            registration: None,
            memory,
        })
    }

    /// Tells a debugger of the code, if it is for one, and has a fault in it reported, if it is given
    /// a `name`. `object` is what it was loaded from.
    pub fn announce(&mut self, object: &ursa_llvm::Object, name: Option<String>) -> Result<()> {
        if name.is_none() && object.sources.is_none() {
            return Ok(());
        }
        let file = File::parse(&*object.bytes).map_err(failure)?;
        let mut layout = Layout::of(&file)?;
        let base = self.memory.address().next_multiple_of(layout.align);
        (layout.sections.values_mut()).for_each(|offset| *offset += base);
        self.watch = name.map(|name| {
            let lines = lines::Lines::read(&file, &layout.sections);
            crash::Watch::new(self.span(), name, lines.unwrap_or_default())
        });
        let Some(sources) = &object.sources else {
            return Ok(());
        };
        if let Err(cause) = sources.iter().try_for_each(debugger::write_source) {
            ursa_os::log::print(format_args!(
                "cannot write a source for the debugger: {cause}"
            ));
        }
        // SAFETY: each symbol has a slot in the image.
        let import = |symbol| unsafe { ((base + layout.slots) as *const usize).add(symbol).read() };
        let loaded = debugger::as_loaded(&file, &layout.sections, import);
        self.registration = loaded.map(debugger::Registration::new);
        Ok(())
    }

    /// The address of a symbol that the object exports. It is valid while the image lives.
    pub fn symbol(&self, name: &str) -> Result<usize> {
        let address = self.symbols.get(name).copied();
        address.ok_or_else(|| failure(format!("it does not define `{name}`")))
    }
}

/// Offsets in an image.
#[derive(Default)]
struct Layout {
    sections: HashMap<SectionIndex, usize>,
    symbols: usize,
    slots: usize,
    stubs: usize,
    /// The end of the part that is not writable.
    sealed: usize,
    length: usize,
    align: usize,
}

impl Layout {
    fn of(file: &File) -> Result<Self> {
        let mut layout = Self {
            symbols: file.elf_symbol_table().len(),
            align: 1,
            ..Self::default()
        };
        let flags = |section: &Section| section.elf_section_header().sh_flags(NativeEndian);
        // Nothing unwinds through a kernel.
        let needed = |s: &Section| flags(s).contains(SHF_ALLOC) && s.name() != Ok(".eh_frame");
        let relocated_constants =
            |s: &Section| s.name().is_ok_and(|n| n.starts_with(".data.rel.ro"));
        let (writable, constant): (Vec<_>, Vec<_>) = (file.sections().filter(needed))
            .partition(|s| flags(s).contains(SHF_WRITE) && !relocated_constants(s));
        constant.iter().try_for_each(|each| layout.add(each))?;
        layout.slots = layout.reserve(layout.symbols * SLOT_BYTES, SLOT_BYTES);
        layout.stubs = layout.reserve(layout.symbols * arch::STUB_BYTES, SLOT_BYTES);
        layout.sealed = layout.length;
        if !writable.is_empty() {
            layout.reserve(0, page_size());
        }
        writable.iter().try_for_each(|each| layout.add(each))?;
        Ok(layout)
    }

    fn add(&mut self, section: &Section) -> Result<()> {
        let (size, align) = (section.size(), section.align().max(1));
        if size.saturating_add(align) > IMAGE_BYTES.saturating_sub(self.length as u64) {
            return Err(Error::OutOfResources(format!(
                "a kernel's code and constants pass the limit of {IMAGE_BYTES} bytes"
            )));
        }
        let offset = self.reserve(size as usize, align as usize);
        self.sections.insert(section.index(), offset);
        Ok(())
    }

    fn reserve(&mut self, bytes: usize, align: usize) -> usize {
        let offset = self.length.next_multiple_of(align);
        self.length = offset + bytes;
        self.align = self.align.max(align);
        offset
    }

    /// The image's contents, given each symbol's address and whether it is imported.
    fn fill(&self, file: &File, base: u64, addresses: &[(u64, bool)]) -> Result<Vec<u8>> {
        let mut bytes = vec![0; self.length];
        let slot = |symbol: usize| self.slots + symbol * SLOT_BYTES;
        let stub = |symbol: usize| self.stubs + symbol * arch::STUB_BYTES;
        for (symbol, (address, _)) in addresses.iter().enumerate() {
            put(&mut bytes[slot(symbol)..], address.to_le_bytes());
            let code = stub_code(base + stub(symbol) as u64, base + slot(symbol) as u64)?;
            put(&mut bytes[stub(symbol)..], code);
        }
        for (&index, &start) in &self.sections {
            let section = file.section_by_index(index).map_err(failure)?;
            let data = section.data().map_err(failure)?;
            bytes[start..][..data.len()].copy_from_slice(data);
            for (offset, relocation) in section.relocations() {
                let refused = || failure(format!("cannot apply {relocation:?}"));
                let (RelocationFlags::Elf { r_type }, RelocationTarget::Symbol(index)) =
                    (relocation.flags(), relocation.target())
                else {
                    return Err(refused());
                };
                let &(symbol, imported) = addresses.get(index.0).ok_or_else(refused)?;
                let place = start.checked_add(offset as usize).ok_or_else(refused)?;
                let reference = Reference {
                    place: base.wrapping_add(place as u64),
                    symbol,
                    addend: relocation.addend(),
                    slot: base + slot(index.0) as u64,
                    callee: if imported {
                        base + stub(index.0) as u64
                    } else {
                        symbol
                    },
                };
                let place = bytes.get_mut(place..).ok_or_else(refused)?;
                arch::relocate(r_type, place, &reference).ok_or_else(refused)?;
            }
        }
        Ok(bytes)
    }
}

/// Code addresses that are fixed before the code behind them exists.
#[derive(Debug)]
pub struct JumpTable {
    memory: Mapping,
    slots: usize,
}

impl JumpTable {
    pub fn new(entries: usize) -> Result<Self> {
        let slots = (entries * arch::STUB_BYTES).next_multiple_of(page_size());
        let memory = Mapping::new(slots + entries * SLOT_BYTES, "function pointers")?;
        let table = Self { memory, slots };
        for entry in 0..entries {
            let slot = table.memory.address() + slots + entry * SLOT_BYTES;
            let code = stub_code(table.address(entry) as u64, slot as u64)?;
            // SAFETY: the mapping is new.
            unsafe { table.memory.write(entry * arch::STUB_BYTES, &code) };
        }
        seal(&table.memory, slots)?;
        Ok(table)
    }

    pub fn address(&self, entry: usize) -> usize {
        self.memory.address() + entry * arch::STUB_BYTES
    }

    /// Points an entry, which nobody has called yet, at its code.
    pub fn aim(&mut self, entry: usize, target: usize) {
        // SAFETY: slots are not sealed, and this one is not in use yet.
        unsafe {
            self.memory
                .write(self.slots + entry * SLOT_BYTES, &target.to_le_bytes())
        };
    }
}

fn stub_code(address: u64, slot: u64) -> Result<[u8; arch::STUB_BYTES]> {
    arch::stub(address, slot).ok_or_else(|| failure("it has too many symbols"))
}

fn put<const N: usize>(place: &mut [u8], bytes: [u8; N]) -> Option<()> {
    place.first_chunk_mut().map(|chunk| *chunk = bytes)
}

fn failure(cause: impl std::fmt::Display) -> Error {
    Error::Backend(format!("the object code does not load: {cause}"))
}

/// Makes the pages that hold the first `length` bytes executable, and no longer writable.
fn seal(memory: &Mapping, length: usize) -> Result<()> {
    assert!(length <= memory.span().len());
    let start = memory.address() as *mut u8;
    let pages = std::ptr::slice_from_raw_parts_mut(start, length.next_multiple_of(page_size()));
    // SAFETY: the pages are the mapping's, which nothing uses before it is sealed.
    unsafe { executable::make_executable(pages) }.map_err(|cause| match cause.kind() {
        std::io::ErrorKind::OutOfMemory => Error::OutOfMemory(format!("executable code: {cause}")),
        _ => Error::OutOfResources(format!("the system allows no executable code: {cause}")),
    })?;
    arch::flush_instructions(memory.address(), length);
    Ok(())
}
