//! A module's text, cut into its definitions, so that any one can be read with only what it uses.
//!
//! Bitcode cannot do that: LLVM reads all of its declarations, constants and metadata first.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};
use ursa_ir::{Error, Result};

/// Functions, variables, types, groups of attributes and metadata, by their names with the sigil.
#[derive(Default, Serialize, Deserialize)]
pub struct Pieces {
    by_name: HashMap<String, Piece>,
    /// It describes the module as a whole.
    named_metadata: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Piece {
    /// The parser needs types before their uses, and unnamed globals in order.
    position: usize,
    #[serde(with = "serde_bytes")]
    compressed: Vec<u8>,
}

impl Pieces {
    /// Adds the definitions of `text`, but for those that `is_dropped`.
    pub fn add(&mut self, mut text: &str, is_dropped: impl Fn(&str) -> bool) {
        while !text.is_empty() {
            let end = if text.starts_with("define ") {
                "\n}\n"
            } else {
                "\n"
            };
            let piece;
            (piece, text) = text.split_at(text.find(end).map_or(text.len(), |at| at + end.len()));
            let Some(name) = defined_name(piece).filter(|_| !is_dropped(piece)) else {
                continue;
            };
            if name.starts_with('!') && name[1..].parse::<u64>().is_err() {
                self.named_metadata.push(name.to_owned());
            }
            let mut compressed = lz4_flex::block::compress_prepend_size(piece.as_bytes());
            compressed.shrink_to_fit();
            let position = self.by_name.len();
            self.by_name.insert(
                name.to_owned(),
                Piece {
                    position,
                    compressed,
                },
            );
        }
    }

    pub fn has(&self, symbol: &str) -> bool {
        self.by_name.contains_key(&spelling(symbol))
    }

    /// The text of a module with these functions, and all that they use.
    pub fn gather(&self, symbols: &[&str]) -> Result<String> {
        let roots = symbols.iter().map(|symbol| spelling(symbol));
        let roots = roots.chain(self.named_metadata.iter().cloned());
        let mut pending: Vec<_> = roots.filter_map(|name| self.by_name.get(&name)).collect();
        let mut texts = BTreeMap::new();
        while let Some(piece) = pending.pop() {
            if let Entry::Vacant(place) = texts.entry(piece.position) {
                let text = piece.text()?;
                pending.extend(names(&text).filter_map(|name| self.by_name.get(name)));
                place.insert(text);
            }
        }
        Ok(texts.into_values().collect())
    }
}

impl Piece {
    fn text(&self) -> Result<String> {
        let bytes = lz4_flex::block::decompress_size_prepended(&self.compressed).ok();
        let text = bytes.and_then(|bytes| String::from_utf8(bytes).ok());
        text.ok_or_else(|| Error::InvalidBinary("a cache entry holds damaged code".into()))
    }
}

fn defined_name(piece: &str) -> Option<&str> {
    match piece.split_once(' ')?.0 {
        "define" | "declare" => names(piece).find(|name| name.starts_with('@')),
        word if word == "attributes" || word.starts_with(['@', '%', '!']) => names(piece).next(),
        _ => None,
    }
}

/// All words and strings that follow a sigil, with it. Some are only registers.
fn names(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        loop {
            let is_start = |byte| matches!(byte, b'@' | b'%' | b'#' | b'!' | b'"');
            text = &text[text.bytes().position(is_start)?..];
            // A quote inside a string is written as an escape.
            let length = match text.as_bytes() {
                [b'"', ..] => text[1..].find('"')? + 2,
                [_, b'"', ..] => text[2..].find('"')? + 3,
                _ => text[1..].bytes().take_while(|&byte| is_plain(byte)).count() + 1,
            };
            let token;
            (token, text) = text.split_at(length);
            if !token.starts_with('"') {
                return Some(token);
            }
        }
    })
}

fn is_plain(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_' | b'-')
}

/// How LLVM prints the name of a global.
pub fn spelling(symbol: &str) -> String {
    if symbol.bytes().all(is_plain) && !symbol.starts_with(|c: char| c.is_ascii_digit()) {
        return format!("@{symbol}");
    }
    let escape = |byte| match byte {
        b'\\' => r"\\".into(),
        b' '..=b'~' if byte != b'"' => char::from(byte).to_string(),
        _ => format!("\\{byte:02X}"),
    };
    format!("@\"{}\"", symbol.bytes().map(escape).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_root_gets_only_what_it_leads_to_in_order() {
        let lines = [
            (true, "%pair = type { %inner, i8 }\n"),
            (true, "%inner = type { i8 }\n"),
            (false, "%spare = type { i8 }\n"),
            (true, "@\"a b\" = constant [6 x i8] c\"@spare\"\n"),
            (false, "define void @spare() #1 {\n  call void @root()\n}\n"),
            (
                true,
                "define %pair @root() #0 {\n  call void @g(ptr @\"a b\"), !dbg !1\n}\n",
            ),
            (true, "declare void @g(ptr)\n"),
            (true, "attributes #0 = { cold }\n"),
            (false, "attributes #1 = { hot }\n"),
            (true, "!llvm.module.flags = !{!0}\n"),
            (true, "!0 = !{!\"!2\"}\n"),
            (true, "!1 = !{!1}\n"),
            (false, "!2 = !{}\n"),
        ];
        let mut pieces = Pieces::default();
        pieces.add(&lines.map(|(_, line)| line).concat(), |_| false);
        let used = lines.map(|(is_used, line)| if is_used { line } else { "" });
        assert_eq!(pieces.gather(&["root"]), Ok(used.concat()));
    }
}
