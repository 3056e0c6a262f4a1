//! The metadata of one translation for a debugger. Each node is made once, when it is first named.

use rustc_hash::{FxHashMap, FxHashSet};
use ursa_ir::debug::{Metadata, Node};

use super::records::{Reader, Record};
use crate::binary::Id;

pub(super) struct Nodes<'m> {
    pub reader: Reader<'m>,
    pub metadata: Metadata,
    pub known: FxHashMap<Id, Node>,
    /// The types that are named and not yet defined, and how many types led to each.
    pub pending: Vec<(Record<'m>, Node, usize)>,
    /// For each `DebugFunction`, the node that lists its variables, and those.
    pub retained: FxHashMap<Id, (Node, Vec<Node>)>,
    /// The numbers of each `DebugFunction`'s arguments. LLVM refuses two variables with one.
    pub arguments: FxHashSet<(Id, u32)>,
    /// The `DebugFunction`s that describe a function. LLVM refuses two functions with one.
    pub taken: FxHashSet<Id>,
    pub globals: Vec<Node>,
    pub function: Function,
}

/// The function that is being translated.
#[derive(Default)]
pub(super) struct Function {
    pub id: Id,
    pub subprogram: Option<Node>,
    /// The node of each `DebugInlinedAt`.
    pub calls: FxHashMap<Id, Node>,
}

impl<'m> Nodes<'m> {
    pub fn new(reader: Reader<'m>) -> Self {
        Self {
            reader,
            metadata: Metadata::default(),
            known: FxHashMap::default(),
            pending: Vec::new(),
            retained: FxHashMap::default(),
            arguments: FxHashSet::default(),
            taken: FxHashSet::default(),
            globals: Vec::new(),
            function: Function::default(),
        }
    }

    pub fn begin_function(&mut self, id: Id) {
        self.function = Function {
            id,
            ..Function::default()
        };
    }

    pub fn file(&mut self, path: Option<&str>) -> Node {
        self.metadata.file(path.unwrap_or("<unknown>"))
    }

    /// The fields that say where something is declared, from a source and the line after it.
    pub fn declared_at(&mut self, record: Record, source: usize) -> String {
        let line = record.number(source + 1).unwrap_or(0);
        format!("file: {}, line: {line}", self.file(record.path(source)))
    }
}
