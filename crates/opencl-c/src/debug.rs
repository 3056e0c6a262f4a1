//! Adapts clang's debug information, in the text of one root.

use std::collections::HashMap;

use ursa_ir::debug::LOCAL_VARIABLES;
use ursa_ir::list;

use crate::kernel::BODY_PREFIX;
use crate::pieces::spelling;

/// Far above the number of any node of a module's own.
const FIRST_NODE: u32 = 1 << 30;

/// `offsets` are those of the root's local variables, from `start`.
pub fn adapt(text: String, offsets: &HashMap<String, u64>, start: u64) -> String {
    if !text.contains("emissionKind: FullDebug") {
        return text;
    }
    let offsets: HashMap<_, _> = (offsets.iter())
        .map(|(name, offset)| (spelling(name), start + offset))
        .collect();
    let (mut out, mut entries, mut is_in_stub) = (String::new(), Vec::new(), false);
    for line in text.lines() {
        // Clang's kernel only calls its body, which would make a second frame of the same name.
        is_in_stub |= line.starts_with("define ") && is_stub(line);
        if !is_in_stub {
            out += &without_body_name(line);
        } else if !line.trim_start().starts_with("#dbg_") {
            out += &without_location(line);
        }
        out.push('\n');
        is_in_stub &= line != "}";
        if let Some(offset) = line.split_once(" = ").and_then(|it| offsets.get(it.0))
            && let Some((_, variable)) = line.rsplit_once(", !dbg ")
        {
            let node = format!("!{}", FIRST_NODE + entries.len() as u32);
            out += &format!("{node} = !{{{variable}, i64 {offset}}}\n");
            entries.push(node);
        }
    }
    out + &format!("!{LOCAL_VARIABLES} = !{{{}}}\n", list(&entries))
}

fn is_stub(header: &str) -> bool {
    header.contains(" @ursa.entry.") && header.contains(".kernel(")
}

fn without_location(line: &str) -> String {
    let Some((before, after)) = line.split_once(" !dbg !") else {
        return line.into();
    };
    let after = after.trim_start_matches(|c: char| c.is_ascii_digit());
    format!("{}{after}", before.trim_end_matches(','))
}

/// A debugger would call the kernel by that linkage name.
fn without_body_name(line: &str) -> String {
    let cut = || {
        let (before, name) = line.split_once(&format!("linkageName: \"{BODY_PREFIX}"))?;
        Some(format!("{before}{}", name.split_once("\", ")?.1))
    };
    cut().unwrap_or_else(|| line.into())
}
