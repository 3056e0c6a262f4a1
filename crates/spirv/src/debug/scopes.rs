//! Functions, blocks and inlined calls, and the locations in them.

use ursa_ir::debug::{Mark, Metadata, Node};
use ursa_ir::{Quoted, Writer};

use super::nodes::Nodes;
use super::records::{Kind, Record};

/// What the debug instructions so far in a block have said.
#[derive(Clone, Copy, Default)]
pub(super) struct Place<'m> {
    pub line: Option<(&'m str, u32)>,
    pub scope: Option<Record<'m>>,
    /// Where that scope was inlined.
    pub call: Option<Record<'m>>,
}

impl<'m> Nodes<'m> {
    pub fn location(&mut self, place: Place<'m>, ir: &Writer) -> Option<Node> {
        let (path, line) = place.line.unzip();
        let (scope, call) = match place.scope {
            Some(scope) => (self.scope(scope)?, self.call(scope, place.call, ir)?),
            None if self.reader.records.has_scopes() || line.is_none() => return None,
            None => (self.own_subprogram(None, ir), None),
        };
        let file = self.file(path.or_else(|| place.scope?.scope_path()));
        Some((self.metadata).location(scope, file, line.unwrap_or(0), call))
    }

    /// The location at which `scope` was inlined into the current function, if it was.
    fn call(
        &mut self,
        scope: Record<'m>,
        call: Option<Record<'m>>,
        ir: &Writer,
    ) -> Option<Option<Node>> {
        if let Some(&known) = call.and_then(|call| self.function.calls.get(&call.id)) {
            return Some(Some(known));
        }
        let calls = Vec::from_iter(call.into_iter().flat_map(Record::calls));
        let outermost = calls.last().map_or(scope, |call| call.scope).function()?;
        let own = self.own_subprogram(Some(outermost), ir);
        // LLVM wants every chain of calls to start in the function itself.
        let mut outer = (self.scope(outermost)? != own).then(|| {
            let file = self.file(None);
            self.metadata.location(own, file, 0, None)
        });
        for call in calls.iter().rev() {
            let (scope, line) = (self.scope(call.scope)?, call.line);
            let further = outer.map_or(String::new(), |it| format!(", inlinedAt: {it}"));
            let make = || {
                self.metadata.add(format_args!(
                    "distinct !DILocation(line: {line}, scope: {scope}{further})"
                ))
            };
            outer = Some(*self.function.calls.entry(call.id).or_insert_with(make));
        }
        Some(outer)
    }

    /// A function takes the first subprogram that its code is said to be in.
    fn own_subprogram(&mut self, offered: Option<Record<'m>>, ir: &Writer) -> Node {
        if let Some(own) = self.function.subprogram {
            return own;
        }
        let offered = offered.filter(|function| self.taken.insert(function.id));
        let own = offered.and_then(|it| self.scope(it)).unwrap_or_else(|| {
            let name = self.reader.index.annotations.name(self.function.id);
            self.metadata.bare_subprogram(name.unwrap_or("kernel"))
        });
        ir.line(format_args!("{}", Mark::Subprogram(own)));
        *self.function.subprogram.insert(own)
    }

    /// `None` unless it is a function, or a block of one.
    pub fn scope(&mut self, record: Record<'m>) -> Option<Node> {
        record.function()?;
        if let Some(&known) = self.known.get(&record.id) {
            return Some(known);
        }
        let node = match record.kind()? {
            Kind::DebugFunction => self.subprogram(record),
            Kind::DebugLexicalBlock => {
                let (parent, place) = (self.scope(record.parent()?)?, self.declared_at(record, 0));
                (self.metadata).add(format_args!(
                    "distinct !DILexicalBlock(scope: {parent}, {place})"
                ))
            }
            _ => {
                let (parent, file) = (self.scope(record.parent()?)?, self.file(record.path(0)));
                self.metadata.add(format_args!(
                    "!DILexicalBlockFile(scope: {parent}, file: {file}, discriminator: 0)"
                ))
            }
        };
        self.known.insert(record.id, node);
        Some(node)
    }

    /// A method is given to the namespace of its class. Its linkage name says the rest.
    fn subprogram(&mut self, record: Record<'m>) -> Node {
        let [name, linkage] = [0, 6].map(|n| Quoted(record.string(n).unwrap_or_default()));
        let (place, scope) = (self.declared_at(record, 2), self.namespace(record));
        let signature = record
            .record(1)
            .and_then(|it| it.of_kind(Kind::DebugTypeFunction));
        let result = self.type_or_void(signature.and_then(|it| it.record(1)), 0);
        let (body_line, variables) = (record.number(8).unwrap_or(0), self.metadata.reserve());
        self.retained.insert(record.id, (variables, Vec::new()));
        self.metadata.add(format_args!(
            "distinct !DISubprogram(name: {name}, linkageName: {linkage}, scope: {scope}, {place}, \
             type: !DISubroutineType(types: !{{{result}}}), scopeLine: {body_line}, \
             spFlags: DISPFlagDefinition, unit: {}, retainedNodes: {variables})",
            Metadata::UNIT
        ))
    }
}
