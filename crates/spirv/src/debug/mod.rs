//! Translates a module's debug information into LLVM's.
//!
//! It never fails a build: what is unknown or makes no sense is left out. The check of a module does
//! not read it at all, and a translation reads only what its functions lead to.

mod expression;
mod nodes;
mod records;
mod scopes;
mod types;
mod variables;

use spirv::Op;
use ursa_ir::debug::{Detail, Mark, attach_lines, is_users_file};
use ursa_ir::{Value, Writer};

use crate::binary::{Id, Instruction};
use crate::index::Index;
use nodes::Nodes;
pub(crate) use records::Records;
use records::{Kind, Reader, Record};
use scopes::Place;

/// Follows the functions of one translation, and marks their places in the source.
pub(crate) struct Marker<'m> {
    reader: Reader<'m>,
    /// Only for a debugger.
    nodes: Option<Nodes<'m>>,
    place: Place<'m>,
    /// The last that was marked, if only lines are.
    line: Option<(&'m str, u32)>,
}

impl<'m> Marker<'m> {
    pub fn new(index: &'m Index, records: &'m Records) -> Self {
        let reader = Reader { index, records };
        Self {
            reader,
            nodes: (index.options.detail == Detail::Full).then(|| Nodes::new(reader)),
            place: Place::default(),
            line: None,
        }
    }

    pub fn begin_function(&mut self, id: Id) {
        if let Some(nodes) = &mut self.nodes {
            nodes.begin_function(id);
        }
    }

    /// A line or a scope ends with its block.
    pub fn begin_block(&mut self, ir: &Writer) {
        (self.place, self.line) = (Place::default(), None);
        ir.line(format_args!("{}", Mark::Nowhere));
    }

    /// Takes any instruction of a block that has no effect. `value` gives what an id has been
    /// translated to.
    pub fn follow(
        &mut self,
        instruction: Instruction<'m>,
        ir: &Writer,
        value: impl Fn(Id) -> Option<Value<'m>>,
    ) {
        let (place, record) = (&mut self.place, self.reader.decode(instruction));
        match (
            instruction.op(),
            record.and_then(|it| Some((it.kind()?, it))),
        ) {
            (Some(Op::Line), _) => {
                let [file, line] = [0, 1].map(|n| instruction.operands.peek(n));
                place.line = file.and_then(|file| self.reader.path(file)).zip(line);
            }
            (_, Some((Kind::DebugLine, record))) => {
                place.line = record.path(0).zip(record.number(1));
            }
            (Some(Op::NoLine), _) | (_, Some((Kind::DebugNoLine, _))) => place.line = None,
            (_, Some((Kind::DebugScope | Kind::DebugNoScope, record))) => {
                (place.scope, place.call) = (record.record(0), record.record(1));
            }
            (_, Some((Kind::DebugDeclare | Kind::DebugValue, record))) => {
                if let Some(nodes) = &mut self.nodes {
                    nodes.describe(record, self.place, ir, value);
                }
                return;
            }
            _ => return,
        }
        self.mark(ir);
    }

    fn mark(&mut self, ir: &Writer) {
        let mark = match &mut self.nodes {
            Some(nodes) => (nodes.location(self.place, ir)).map_or(Mark::Nowhere, Mark::Location),
            None => {
                let line = self.users_line();
                if std::mem::replace(&mut self.line, line) == line {
                    return;
                }
                line.map_or(Mark::Nowhere, |(file, line)| Mark::Line(file, line))
            }
        };
        ir.line(format_args!("{mark}"));
    }

    /// Code that was inlined from a library has the line of its call.
    fn users_line(&self) -> Option<(&'m str, u32)> {
        let calls = self.place.call.into_iter().flat_map(Record::calls);
        let calls = calls.filter_map(|call| Some((call.scope.scope_path()?, call.line)));
        let mut lines = self.place.line.into_iter().chain(calls);
        lines.find(|&(file, line)| line > 0 && is_users_file(file))
    }

    /// What ends the declaration of a program-scope variable.
    pub fn attachment(&mut self, variable: Id) -> String {
        let node = (self.nodes.as_mut()).and_then(|nodes| nodes.global(variable));
        node.map_or(String::new(), |node| format!(", !dbg {node}"))
    }

    /// The module, with locations for its marks. `locals` are the offsets of its local variables.
    pub fn finish(self, module: String, locals: impl Iterator<Item = (Id, u64)>) -> String {
        match self.nodes {
            Some(nodes) => nodes.finish(&module, locals),
            None => attach_lines(module),
        }
    }
}
