//! Variables, and the records that say where they are.

use ursa_ir::debug::{LOCAL_VARIABLES, Metadata, Node, attach};
use ursa_ir::{Quoted, Repr, Type, Value, Writer, list};

use super::nodes::Nodes;
use super::records::{Kind, Record};
use super::scopes::Place;
use super::{expression, types};
use crate::binary::Id;

const ARTIFICIAL: u32 = 1 << 5;
const OBJECT_POINTER: u32 = 1 << 8;
/// The code of OpenCL C, among the languages of a compilation unit.
const OPENCL_C: u32 = 3;

impl<'m> Nodes<'m> {
    /// Translates a `DebugDeclare` or a `DebugValue`.
    pub fn describe(
        &mut self,
        record: Record<'m>,
        place: Place<'m>,
        ir: &Writer,
        value: impl Fn(Id) -> Option<Value<'m>>,
    ) -> Option<()> {
        let variable = record.record(0)?.of_kind(Kind::DebugLocalVariable)?;
        let (node, scope) = (self.variable(variable)?, variable.record(5)?);
        let is_in_its_function = place.scope?.function()?.id == scope.function()?.id;
        let location = self.location(place, ir).filter(|_| is_in_its_function)?;
        let bits = variable.record(1).and_then(types::bits);
        let expression = expression::translate(record.record(2), bits).unwrap_or_default();
        // Further operands would pick a member.
        let id = record
            .operands
            .get(1)
            .filter(|_| record.operands.len() == 3);
        let is_declaration = record.kind() == Some(Kind::DebugDeclare);
        let is_usable = |value: &Value| match value.repr {
            Repr::Register(_) if is_declaration => value.ty == Type::POINTER,
            _ => !is_declaration && value.ty != Type::VOID && !value.ty.is_aggregate(),
        };
        let value = id.and_then(|&id| value(id)).filter(is_usable);
        let (kind, value, steps) = match value.zip(expression.steps) {
            Some((value, steps)) if is_declaration => ("declare", value.to_string(), steps),
            Some((value, steps)) => ("value", value.to_string(), steps),
            None if is_declaration => return None,
            // What was known of it no longer holds.
            None => ("value", "i32 poison".into(), Vec::new()),
        };
        let words = list(steps.iter().chain(&expression.fragment));
        ir.line(format_args!(
            "#dbg_{kind}({value}, {node}, !DIExpression({words}), {location})"
        ));
        Some(())
    }

    fn variable(&mut self, record: Record<'m>) -> Option<Node> {
        if let Some(&known) = self.known.get(&record.id) {
            return Some(known);
        }
        let parent = record.record(5)?;
        let (scope, function) = (self.scope(parent)?, parent.function()?.id);
        let name = Quoted(record.string(0).unwrap_or_default());
        let (place, ty) = (
            self.declared_at(record, 2),
            self.type_of_value(record.record(1), 0),
        );
        let is_free = |&n: &u32| n <= u16::MAX.into() && self.arguments.insert((function, n));
        let argument = record.argument_number().filter(is_free).unwrap_or(0);
        let flags = match record.number(6).unwrap_or(0) {
            flags if flags & OBJECT_POINTER != 0 => "DIFlagArtificial | DIFlagObjectPointer",
            flags if flags & ARTIFICIAL != 0 => "DIFlagArtificial",
            _ => "0",
        };
        let node = self.metadata.add(format_args!(
            "!DILocalVariable(name: {name}, arg: {argument}, scope: {scope}, {place}, type: {ty}, \
             flags: {flags})"
        ));
        // So a variable that has no place is still known, as optimised out.
        self.retained.get_mut(&function)?.1.push(node);
        self.known.insert(record.id, node);
        Some(node)
    }

    /// The `DIGlobalVariableExpression` of an `OpVariable` outside the functions.
    pub fn global(&mut self, variable: Id) -> Option<Node> {
        let record = self
            .reader
            .get(*self.reader.records.globals.get(&variable)?)?;
        let name = Quoted(record.string(0).filter(|name| !name.is_empty())?);
        // A function that is not translated has no scope to offer.
        let is_known = |it: &Record| {
            it.function()
                .is_some_and(|f| self.known.contains_key(&f.id))
        };
        let scope = record.record(5).filter(is_known);
        let scope = scope.and_then(|scope| self.scope(scope));
        let scope = scope.unwrap_or(Metadata::UNIT);
        let (place, ty) = (
            self.declared_at(record, 2),
            self.type_of_value(record.record(1), 0),
        );
        let variable = self.metadata.add(format_args!(
            "distinct !DIGlobalVariable(name: {name}, scope: {scope}, {place}, type: {ty}, \
             isLocal: true, isDefinition: true)"
        ));
        let node = self.metadata.add(format_args!(
            "!DIGlobalVariableExpression(var: {variable}, expr: !DIExpression())"
        ));
        self.globals.push(node);
        Some(node)
    }

    /// See [`Marker::finish`](super::Marker::finish).
    pub fn finish(mut self, module: &str, locals: impl Iterator<Item = (Id, u64)>) -> String {
        if !module.contains(";@subprogram") && self.globals.is_empty() {
            return module.into();
        }
        let entry = |(id, offset): (Id, u64)| {
            let node = self.global(id)?;
            Some((self.metadata).add(format_args!("!{{{node}, i64 {}}}", offset as i64)))
        };
        let locals = Vec::from_iter(locals.filter_map(entry));
        self.define_types();
        for (node, variables) in self.retained.values() {
            (self.metadata).define(*node, format_args!("!{{{}}}", list(variables)));
        }
        let unit = self.reader.records.unit.and_then(|id| self.reader.get(id));
        let language = match unit.and_then(|unit| unit.number(3)) {
            Some(OPENCL_C) => "OpenCL",
            _ => "C_plus_plus_14",
        };
        let file = self.file(unit.and_then(|unit| unit.path(2)));
        let text = attach(module, &mut self.metadata);
        let metadata = self.metadata.finish(format_args!(
            "language: DW_LANG_{language}, file: {file}, emissionKind: FullDebug, \
             globals: !{{{}}}, nameTableKind: None",
            list(&self.globals)
        ));
        format!(
            "{text}{metadata}!{LOCAL_VARIABLES} = !{{{}}}\n",
            list(&locals)
        )
    }
}
