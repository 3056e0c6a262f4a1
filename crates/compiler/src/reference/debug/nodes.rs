//! The metadata in a module's printed text. A node goes by its name there, such as `!12`.

use std::collections::HashMap;
use std::fmt::{self, Display};

pub struct Nodes<'t> {
    printed: HashMap<&'t str, &'t str>,
    numbered: Vec<&'t str>,
    replaced: HashMap<&'t str, String>,
    added: Vec<String>,
}

impl<'t> Nodes<'t> {
    pub fn new(module: &'t str) -> Self {
        let lines = || module.lines().filter(|line| line.starts_with('!'));
        let numbered = lines().filter(|line| Self::is_numbered(line));
        Self {
            printed: lines().filter_map(|it| it.split_once(" = ")).collect(),
            numbered: numbered.filter_map(|it| it.split(' ').next()).collect(),
            replaced: HashMap::new(),
            added: Vec::new(),
        }
    }

    /// Whether a line of the module is one of those that this prints again.
    pub fn is_numbered(line: &str) -> bool {
        matches!(line.as_bytes(), [b'!', b'0'..=b'9', ..])
    }

    /// Whether the node is of a kind such as `DIFile`.
    pub fn is(&self, node: &str, kind: &str) -> bool {
        let text = self.printed.get(node).copied().unwrap_or_default();
        let text = text.trim_start_matches("distinct ").trim_start_matches('!');
        text.strip_prefix(kind)
            .is_some_and(|it| it.starts_with('('))
    }

    pub fn all(&self, kind: &str) -> Vec<&'t str> {
        let numbered = self.numbered.iter().copied();
        numbered.filter(|node| self.is(node, kind)).collect()
    }

    /// The elements of a tuple, or the fields of any other node.
    pub fn parts(&self, node: &str) -> impl Iterator<Item = &'t str> + use<'t> {
        let text = self.printed.get(node).copied().unwrap_or_default();
        let inside = text
            .find(['(', '{'])
            .and_then(|at| text.get(at + 1..text.len() - 1));
        // A quote inside a string is written as an escape.
        let mut is_quoted = false;
        let separates = move |c: char| {
            is_quoted ^= c == '"';
            c == ',' && !is_quoted
        };
        let parts = inside.unwrap_or_default().split(separates).map(str::trim);
        parts.filter(|part| !part.is_empty())
    }

    pub fn field(&self, node: &str, key: &str) -> Option<&'t str> {
        (self.parts(node)).find_map(|part| part.strip_prefix(key)?.strip_prefix(": "))
    }

    /// The subprogram that a scope is, or is a block of.
    pub fn subprogram(&self, scope: &'t str) -> Option<&'t str> {
        let mut scopes = std::iter::successors(Some(scope), |it| self.field(it, "scope"));
        scopes.find(|scope| self.is(scope, "DISubprogram"))
    }

    pub fn replace(&mut self, node: &'t str, text: String) {
        self.replaced.insert(node, text);
    }

    /// LLVM numbers the nodes that it prints from 0, and leaves no gap.
    pub fn add(&mut self, text: impl Display) -> String {
        let node = format!("!{}", self.numbered.len() + self.added.len());
        self.added.push(format!("{node} = {text}"));
        node
    }
}

/// The numbered nodes.
impl Display for Nodes<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for node in &self.numbered {
            let text = self.replaced.get(node).map_or(self.printed[node], |it| it);
            writeln!(f, "{node} = {text}")?;
        }
        self.added.iter().try_for_each(|it| writeln!(f, "{it}"))
    }
}

/// The bytes of a printed string.
pub fn unquoted(text: &str) -> Vec<u8> {
    let mut rest = text.trim_start_matches('!').trim_matches('"');
    let mut bytes = Vec::new();
    while let Some((plain, escape)) = rest.split_once('\\') {
        let code = escape
            .get(..2)
            .and_then(|it| u8::from_str_radix(it, 16).ok());
        bytes.extend(plain.bytes().chain([code.unwrap_or(b'\\')]));
        rest = escape
            .get(1 + usize::from(code.is_some())..)
            .unwrap_or_default();
    }
    bytes.extend(rest.bytes());
    bytes
}
