//! Finds a function that has no linkage name by its name in the source.

use super::symbols::Linked;
use crate::front::Format;

const MAGIC: u32 = 0x0723_0203;
const HEADER_WORDS: usize = 5;
const OP_NAME: u32 = 5;

impl Linked {
    /// The number of the first function whose address is taken and whose `OpName` is `name`.
    pub fn function_named(&self, name: &str) -> Option<usize> {
        let modules = (self.units.iter()).filter(|unit| unit.input.format == Format::Spirv);
        let mut symbols = modules.flat_map(|unit| {
            let ids = ids_named(&unit.input.code, name).into_iter();
            ids.map(|id| format!("ursa.unit{}.function{id}", unit.position))
        });
        symbols.find_map(|symbol| self.functions.number(&symbol))
    }
}

/// The module's framing has been checked.
fn ids_named(module: &[u8], name: &str) -> Vec<u32> {
    let read = match module.starts_with(&MAGIC.to_le_bytes()) {
        true => u32::from_le_bytes,
        false => u32::from_be_bytes,
    };
    let words: Vec<u32> = module.as_chunks().0.iter().copied().map(read).collect();
    let (mut rest, mut ids) = (&words[HEADER_WORDS..], Vec::new());
    while let Some(&first) = rest.first() {
        let instruction;
        (instruction, rest) = rest.split_at(first as usize >> 16);
        if let (OP_NAME, [_, id, text @ ..]) = (first & 0xffff, instruction) {
            let bytes = text.iter().flat_map(|word| word.to_le_bytes());
            ids.extend((bytes.take_while(|&byte| byte != 0).eq(name.bytes())).then_some(id));
        }
    }
    ids
}
