//! The debug instructions outside the functions, read alike in each of the sets.
//!
//! `OpenCL.DebugInfo.100` has numbers as literals. The `NonSemantic.Shader.DebugInfo` sets have them
//! as constants, and move a few operands.

use rustc_hash::FxHashMap;
pub(super) use spirv::NonsemanticShaderDebuginfo100Op as Kind;
use spirv::Op;
use ursa_ir::debug::Detail;

use crate::binary::{Id, Instruction};
use crate::index::Index;

/// No chain of scopes, calls or aliases is followed further, so a circle does no harm.
pub(super) const LONGEST_CHAIN: usize = 100;
/// In the 200 set only.
const SUBRANGE: u32 = 201;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Set {
    OpenCl,
    Shader100,
    Shader200,
}

/// Where the debug instructions are.
#[derive(Default)]
pub(crate) struct Records {
    sets: FxHashMap<Id, Set>,
    words: FxHashMap<Id, usize>,
    strings: FxHashMap<Id, String>,
    /// The `DebugGlobalVariable` of each `OpVariable`.
    pub(super) globals: FxHashMap<Id, Id>,
    pub(super) unit: Option<Id>,
    /// Intel's compiler leaves an argument's number a literal in every set.
    has_literal_arguments: bool,
}

/// One debug instruction. An operand that is missing, or of the wrong kind, reads as `None`.
#[derive(Clone, Copy)]
pub(super) struct Record<'m> {
    reader: Reader<'m>,
    pub id: Id,
    pub set: Set,
    number: u32,
    pub operands: &'m [u32],
}

#[derive(Clone, Copy)]
pub(super) struct Reader<'m> {
    pub index: &'m Index,
    pub records: &'m Records,
}

impl Records {
    /// `None` if the module names no file, which is soon seen, or if the options want none.
    pub fn find(index: &Index) -> Option<Self> {
        if index.options.detail == Detail::None {
            return None;
        }
        let mut records = Self::default();
        for instruction in index.binary.instructions() {
            let mut operands = instruction.operands;
            match instruction.op() {
                Some(Op::Function) => break,
                Some(op) if op.is_type() && records.strings.is_empty() => return None,
                Some(Op::String) => {
                    let string = operands.word().ok().zip(operands.string().ok());
                    records.strings.extend(string);
                }
                Some(Op::ExtInstImport) => {
                    let id = operands.word().ok();
                    let set = operands.string().ok().and_then(|name| set_named(&name));
                    records.sets.extend(id.zip(set));
                }
                _ => records.add(index, instruction),
            }
        }
        Some(records)
    }

    fn add(&mut self, index: &Index, instruction: Instruction) {
        let records = &*self;
        let Some(record) = (Reader { index, records }).decode(instruction) else {
            return;
        };
        let (id, kind) = (record.id, record.kind());
        // In both kinds that matter here.
        let eighth = record.operands.get(7).copied();
        self.words.insert(id, instruction.word);
        match (kind, eighth) {
            (Some(Kind::DebugCompilationUnit), _) => _ = self.unit.get_or_insert(id),
            (Some(Kind::DebugGlobalVariable), Some(variable)) => {
                self.globals.insert(variable, id);
            }
            (Some(Kind::DebugLocalVariable), Some(argument)) => {
                self.has_literal_arguments |= index.integer(argument).is_err();
            }
            _ => {}
        }
    }

    /// Whether a line is in no scope unless it says so.
    pub(super) fn has_scopes(&self) -> bool {
        !self.sets.is_empty()
    }
}

fn set_named(name: &str) -> Option<Set> {
    match name {
        "OpenCL.DebugInfo.100" | "SPIRV.debug" => Some(Set::OpenCl),
        "NonSemantic.Shader.DebugInfo.100" => Some(Set::Shader100),
        "NonSemantic.Shader.DebugInfo.200" => Some(Set::Shader200),
        _ => None,
    }
}

impl<'m> Reader<'m> {
    pub fn decode(self, mut instruction: Instruction<'m>) -> Option<Record<'m>> {
        match (instruction.op()?, instruction.operands.rest()) {
            (
                Op::ExtInst | Op::ExtInstWithForwardRefsKHR,
                &[_, id, set, number, ref operands @ ..],
            ) => Some(Record {
                reader: self,
                id,
                set: *self.records.sets.get(&set)?,
                number,
                operands,
            }),
            _ => None,
        }
    }

    /// A template stands for the type or function that it wraps.
    pub fn get(self, id: Id) -> Option<Record<'m>> {
        let at = |id| self.decode(self.index.binary.instruction(*self.records.words.get(&id)?));
        let record = at(id)?;
        match record.kind() {
            Some(Kind::DebugInfoNone) => None,
            Some(Kind::DebugTypeTemplate) => at(*record.operands.first()?),
            _ => Some(record),
        }
    }

    /// `id` is a `DebugSource`, or a string.
    pub fn path(self, id: Id) -> Option<&'m str> {
        let string = self.records.strings.get(&id).map(String::as_str);
        let path = string.or_else(|| self.get(id)?.of_kind(Kind::DebugSource)?.string(0));
        path.filter(|path| !path.is_empty())
    }
}

impl<'m> Record<'m> {
    pub fn kind(self) -> Option<Kind> {
        Kind::from_u32(self.number)
    }

    pub fn of_kind(self, kind: Kind) -> Option<Self> {
        (self.number == kind as u32).then_some(self)
    }

    pub fn is_subrange(self) -> bool {
        self.number == SUBRANGE
    }

    pub fn record(self, position: usize) -> Option<Self> {
        self.reader.get(*self.operands.get(position)?)
    }

    pub fn string(self, position: usize) -> Option<&'m str> {
        let string = self
            .reader
            .records
            .strings
            .get(self.operands.get(position)?);
        string.map(String::as_str)
    }

    pub fn path(self, position: usize) -> Option<&'m str> {
        self.reader.path(*self.operands.get(position)?)
    }

    /// An operand that is a constant in every set.
    pub fn constant(self, position: usize) -> Option<u64> {
        let id = *self.operands.get(position)?;
        self.reader.index.integer(id).ok()
    }

    /// An operand that is a literal in OpenCL's set.
    pub fn number(self, position: usize) -> Option<u32> {
        match self.set {
            Set::OpenCl => self.operands.get(position).copied(),
            _ => self.constant(position).map(|number| number as u32),
        }
    }

    /// Of a `DebugLocalVariable`, counted from 1.
    pub fn argument_number(self) -> Option<u32> {
        match self.reader.records.has_literal_arguments {
            true => self.operands.get(7).copied(),
            false => self.number(7),
        }
    }

    /// The scope that this scope lies in.
    pub fn parent(self) -> Option<Self> {
        self.record(match self.kind()? {
            Kind::DebugLexicalBlockDiscriminator => 2,
            Kind::DebugLexicalBlock => 3,
            Kind::DebugFunction | Kind::DebugTypeComposite => 5,
            Kind::DebugTypedef | Kind::DebugTypeEnum => 5,
            _ => return None,
        })
    }

    /// This scope, and those around it.
    pub fn scopes(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |scope| scope.parent()).take(LONGEST_CHAIN)
    }

    /// The function that this is, or is a block of.
    pub fn function(self) -> Option<Self> {
        let is_block = |scope: &Self| {
            matches!(
                scope.kind(),
                Some(Kind::DebugLexicalBlock | Kind::DebugLexicalBlockDiscriminator)
            )
        };
        let outside = self.scopes().find(|scope| !is_block(scope));
        outside?.of_kind(Kind::DebugFunction)
    }

    /// The file of a function or a block.
    pub fn scope_path(self) -> Option<&'m str> {
        self.path(self.of_kind(Kind::DebugFunction).map_or(0, |_| 2))
    }

    /// This `DebugInlinedAt` and those further out, the innermost first.
    pub fn calls(self) -> impl Iterator<Item = Call<'m>> {
        let read = |record: Self| {
            let record = record.of_kind(Kind::DebugInlinedAt)?;
            // The 200 set has a column after the line.
            let position = 1 + usize::from(record.set == Set::Shader200);
            Some(Call {
                id: record.id,
                line: record.number(0)?,
                scope: record.record(position)?,
                outer: record.record(position + 1),
            })
        };
        std::iter::successors(read(self), move |call| read(call.outer?)).take(LONGEST_CHAIN)
    }
}

/// A call that was inlined.
#[derive(Clone, Copy)]
pub(super) struct Call<'m> {
    pub id: Id,
    pub line: u32,
    pub scope: Record<'m>,
    outer: Option<Record<'m>>,
}
