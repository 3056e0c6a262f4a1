//! The source line of each address of loaded code, from its object's DWARF line table.

use std::collections::HashMap;

use gimli::{AttributeValue, DebugLine, DebugLineOffset, EndianSlice, NativeEndian};
use object::{Object, ObjectSection, ObjectSymbol, RelocationTarget, SectionIndex};

use super::File;

#[derive(Default)]
pub struct Lines {
    files: Vec<String>,
    /// In order. Each holds up to the next.
    rows: Vec<Row>,
}

struct Row {
    address: usize,
    file: u32,
    /// 0 if there is none.
    line: u32,
}

impl Lines {
    /// `None` if there is no table. Code that is not for a debugger has at most one, of version 4.
    pub(super) fn read(object: &File, sections: &HashMap<SectionIndex, usize>) -> Option<Self> {
        let section = object.section_by_name(".debug_line")?;
        let mut bytes = section.data().ok()?.to_vec();
        for (offset, relocation) in section.relocations() {
            let RelocationTarget::Symbol(symbol) = relocation.target() else {
                return None;
            };
            let symbol = object.symbol_by_index(symbol).ok()?;
            let start = *sections.get(&symbol.section_index()?)? as u64 + symbol.address();
            let address = start.wrapping_add_signed(relocation.addend());
            super::put(bytes.get_mut(offset as usize..)?, address.to_le_bytes())?;
        }
        let table = DebugLine::new(&bytes, NativeEndian);
        let program = table.program(DebugLineOffset(0), 8, None, None).ok()?;
        let header = program.header();
        let path = |file: &gimli::FileEntry<_>| match file.directory(header) {
            Some(folder) => format!("{}/{}", text(folder), text(file.path_name())),
            None => text(file.path_name()),
        };
        let files = header.file_names().iter().map(path).collect();
        let (mut steps, mut rows) = (program.rows(), Vec::new());
        while let Some((_, row)) = steps.next_row().ok()? {
            let line = row.line().filter(|_| !row.end_sequence());
            rows.push(Row {
                address: row.address() as usize,
                file: (row.file_index() as u32).wrapping_sub(1),
                line: line.map_or(0, |line| line.get() as u32),
            });
        }
        // One function may begin where another ends.
        rows.sort_by_key(|row| (row.address, row.line != 0));
        rows.dedup_by_key(|row| (row.file, row.line));
        Some(Self { files, rows })
    }

    /// The file and the line. This does not allocate.
    pub fn at(&self, address: usize) -> Option<(&str, u32)> {
        let after = self.rows.partition_point(|row| row.address <= address);
        let row = self.rows[..after].last().filter(|row| row.line > 0)?;
        Some((self.files.get(row.file as usize)?, row.line))
    }
}

fn text(value: AttributeValue<EndianSlice<NativeEndian>>) -> String {
    match value {
        AttributeValue::String(text) => text.to_string_lossy().into_owned(),
        _ => String::new(),
    }
}
