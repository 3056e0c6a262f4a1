//! Debug information in the text of IR.
//!
//! A writer of IR puts a [`Mark`] where the place in the source changes, and knows no more of it.
//! [`attach`] then gives each instruction the location that is in force.

use std::collections::HashMap;
use std::fmt::{self, Display, Write};

use crate::value::Quoted;

/// The named metadata that lists `!{!VARIABLE, i64 OFFSET}` for each `DIGlobalVariableExpression`
/// whose variable is in local memory.
pub const LOCAL_VARIABLES: &str = "ursa.local_variables";

/// The named metadata of a module that is for a debugger. Its node has the folder for sources.
pub const DEBUGGED: &str = "ursa.debugged";

/// Files in such folders are the SYCL library's, not the user's.
const LIBRARY_FOLDERS: [&str; 4] = [
    "/include/sycl/",
    "/include/CL/",
    "/include/c++/",
    "/libdevice/",
];
/// Lower numbers are left to the writer's own metadata.
const FIRST_NODE: u32 = 100;

/// How much of a program's debug information is translated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    #[default]
    None,
    /// The user's own lines, which change nothing in the code.
    Lines,
    /// Also scopes, inlined calls, variables and types.
    Full,
}

/// A source that debug information names, and that is not yet on the disk.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct SourceFile {
    pub path: Vec<u8>,
    pub text: Vec<u8>,
}

pub fn is_users_file(path: &str) -> bool {
    !LIBRARY_FOLDERS.iter().any(|folder| path.contains(folder))
}

/// A numbered node of metadata.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node(u32);

impl Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "!{}", self.0)
    }
}

/// A comment, for a line of its own in a function. It holds up to the next.
#[derive(Clone, Copy)]
pub enum Mark<'a> {
    Nowhere,
    /// A file and a line. The function gets a subprogram that says no more.
    Line(&'a str, u32),
    /// The function's subprogram, which must come before any [`Location`](Self::Location).
    Subprogram(Node),
    Location(Node),
}

impl Display for Mark<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Mark::Nowhere => write!(f, ";@"),
            Mark::Line(file, line) => write!(f, ";@line {line} {}", Quoted(file)),
            Mark::Subprogram(Node(number)) => write!(f, ";@subprogram {number}"),
            Mark::Location(Node(number)) => write!(f, ";@location {number}"),
        }
    }
}

/// The nodes of one module, with its one compile unit.
#[derive(Default)]
pub struct Metadata {
    text: String,
    count: u32,
    shared: HashMap<String, Node>,
}

impl Metadata {
    pub const UNIT: Node = Node(FIRST_NODE);

    /// A node that can be named before it is [defined](Self::define).
    pub fn reserve(&mut self) -> Node {
        self.count += 1;
        Node(FIRST_NODE + self.count)
    }

    pub fn define(&mut self, node: Node, text: impl Display) {
        let _ = writeln!(self.text, "{node} = {text}");
    }

    pub fn add(&mut self, text: impl Display) -> Node {
        let node = self.reserve();
        self.define(node, text);
        node
    }

    /// As [`add`](Self::add), but the same text gives the same node.
    pub fn share(&mut self, text: String) -> Node {
        if let Some(&node) = self.shared.get(&text) {
            return node;
        }
        let node = self.add(&text);
        self.shared.insert(text, node);
        node
    }

    pub fn file(&mut self, path: &str) -> Node {
        self.quoted_file(Quoted(path))
    }

    fn quoted_file(&mut self, path: impl Display) -> Node {
        self.share(format!("!DIFile(filename: {path}, directory: \"\")"))
    }

    /// A subprogram of which only the name is known.
    pub fn bare_subprogram(&mut self, name: &str) -> Node {
        let (name, file) = (Quoted(name), self.file("<unknown>"));
        self.add(format_args!(
            "distinct !DISubprogram(name: {name}, file: {file}, type: !DISubroutineType(types: !{{}}), \
             spFlags: DISPFlagDefinition, unit: {})",
            Self::UNIT
        ))
    }

    /// `scope` may be in another file.
    pub fn location(&mut self, scope: Node, file: Node, line: u32, call: Option<Node>) -> Node {
        let scope = self.in_file(scope, file);
        let call = call.map_or(String::new(), |call| format!(", inlinedAt: {call}"));
        self.share(format!("!DILocation(line: {line}, scope: {scope}{call})"))
    }

    fn in_file(&mut self, scope: Node, file: Node) -> Node {
        self.share(format!(
            "!DILexicalBlockFile(scope: {scope}, file: {file}, discriminator: 0)"
        ))
    }

    /// All of it, given the fields of the compile unit. Nothing, if there are no nodes.
    pub fn finish(self, unit: impl Display) -> String {
        if self.count == 0 {
            return String::new();
        }
        let (node, version) = (Self::UNIT, Node(FIRST_NODE - 1));
        format!(
            "{}{node} = distinct !DICompileUnit({unit})\n!llvm.dbg.cu = !{{{node}}}\n\
             {version} = !{{i32 2, !\"Debug Info Version\", i32 3}}\n\
             !llvm.module.flags = !{{{version}}}\n",
            self.text
        )
    }
}

/// [`attach`] for a module whose marks are only lines, and with the metadata at its end.
pub fn attach_lines(module: String) -> String {
    if !module.contains(";@") {
        return module;
    }
    let mut metadata = Metadata::default();
    attach(&module, &mut metadata)
        + &metadata.finish(
            "language: DW_LANG_C, file: !DIFile(filename: \"kernel\", directory: \"\"), \
             emissionKind: LineTablesOnly",
        )
}

/// Turns marks into locations. An instruction takes one line of text, but for a `switch`.
pub fn attach(module: &str, metadata: &mut Metadata) -> String {
    let mut out = String::with_capacity(module.len());
    let mut lines = module.lines();
    while let Some(line) = lines.next() {
        match line
            .strip_suffix('{')
            .filter(|_| line.starts_with("define "))
        {
            Some(header) => {
                let body = Vec::from_iter(lines.by_ref().take_while(|&line| line != "}"));
                attach_in_function(header, &body, metadata, &mut out);
            }
            None => out.extend([line, "\n"]),
        }
    }
    out
}

fn attach_in_function(header: &str, body: &[&str], metadata: &mut Metadata, out: &mut String) {
    let node = |number: &str| number.parse().ok().map(Node);
    let mut marks = body.iter().map(|line| line.trim_start());
    let subprogram = marks.find_map(|line| match line.split_once(' ')? {
        (";@subprogram", number) => node(number),
        (";@line", _) => Some(metadata.bare_subprogram("kernel")),
        _ => None,
    });
    let _ = match subprogram {
        Some(subprogram) => writeln!(out, "{header}!dbg {subprogram} {{"),
        None => writeln!(out, "{header}{{"),
    };
    let (mut location, mut is_in_switch) = (None, false);
    for line in body.iter().map(|line| line.trim()) {
        if let Some(mark) = line.strip_prefix(";@") {
            location = mark.split_once(' ').and_then(|mark| match mark {
                ("location", number) => node(number),
                ("line", place) => {
                    let (line, file) = place.split_once(' ')?;
                    let file = metadata.quoted_file(file);
                    Some(metadata.location(subprogram?, file, line.parse().ok()?, None))
                }
                _ => None,
            });
            continue;
        }
        *out += line;
        is_in_switch = (is_in_switch || line.starts_with("switch ")) && !line.ends_with(']');
        let is_label_or_note = line.ends_with(':') || line.starts_with(['#', ';']);
        let _ = match (location, subprogram) {
            _ if is_in_switch || is_label_or_note || line.is_empty() => Ok(()),
            // A phi stands before the marks of its block.
            _ if line.contains(" = phi ") => Ok(()),
            (Some(location), _) => write!(out, ", !dbg {location}"),
            // LLVM cannot inline a call that has no location.
            (None, Some(scope)) if line.contains("call ") => {
                write!(out, ", !dbg !DILocation(line: 0, scope: {scope})")
            }
            (None, _) => Ok(()),
        };
        out.push('\n');
    }
    *out += "}\n";
}
