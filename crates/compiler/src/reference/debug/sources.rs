//! Gives a path to each source that the module holds and that has no file, since gdb lists only files.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use ursa_ir::Quoted;
use ursa_ir::debug::{DEBUGGED, SourceFile};

use super::nodes::{Nodes, unquoted};

/// The name of a program's own source.
const MAIN_FILE: &str = "source.cl";

pub fn place(nodes: &mut Nodes) -> Vec<SourceFile> {
    let setting = nodes.parts(&format!("!{DEBUGGED}")).next();
    let folder = setting.and_then(|node| nodes.parts(node).next());
    let folder = unquoted(folder.unwrap_or_default());
    let files = nodes.all("DIFile");
    let place = |node| {
        let text = unquoted(nodes.field(node, "source")?);
        let name = unquoted(nodes.field(node, "filename")?);
        let name = match Path::new(OsStr::from_bytes(&name)) {
            path if path.is_absolute() && path.is_file() => return None,
            _ if name.starts_with(b"<") => MAIN_FILE.as_ref(),
            path => path.file_name()?,
        };
        let folder = Path::new(OsStr::from_bytes(&folder));
        let path = folder.join(&blake3::hash(&text).to_hex()[..12]).join(name);
        let path = path.as_os_str().as_bytes().to_vec();
        let file = format!("!DIFile(filename: {}, directory: \"\")", Quoted(&path));
        nodes.replace(node, file);
        Some(SourceFile { path, text })
    };
    files.into_iter().filter_map(place).collect()
}
