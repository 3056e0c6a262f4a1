//! Source lines, from `OpLine` and from the `NonSemantic.Shader.DebugInfo` sets.
//!
//! Debug information never fails a build: whatever does not make sense gives no line.

use rustc_hash::FxHashMap;
use spirv::{NonsemanticShaderDebuginfo100Op as Debug, Op};

use super::Index;
use crate::binary::{Id, Instruction};

const SET_PREFIX: &str = "NonSemantic.Shader.DebugInfo.";
/// In this version a place of inlining has a column after its line.
const WITH_COLUMNS: &str = "200";
const MOST_INLINED: usize = 64;

#[derive(Default)]
pub(crate) struct Lines {
    strings: FxHashMap<Id, String>,
    /// The imported set, and whether it has columns.
    set: Option<(Id, bool)>,
    /// The string that names each source's file, and the source of each scope.
    parents: FxHashMap<Id, Id>,
    /// The line and scope of a call that was inlined, and where that in turn was.
    calls: FxHashMap<Id, (Id, Id, Option<Id>)>,
}

impl Lines {
    /// Takes note of an instruction outside the functions.
    pub fn add(&mut self, instruction: Instruction) -> Option<()> {
        let mut operands = instruction.operands;
        match instruction.op()? {
            Op::String => drop(
                self.strings
                    .insert(operands.word().ok()?, operands.string().ok()?),
            ),
            Op::ExtInstImport => {
                let (id, name) = (operands.word().ok()?, operands.string().ok()?);
                self.set = Some((id, name.strip_prefix(SET_PREFIX)? == WITH_COLUMNS));
            }
            _ => match self.debug_instruction(instruction)? {
                (Debug::DebugFunction, id, &[_, _, parent, ..])
                | (
                    Debug::DebugSource
                    | Debug::DebugLexicalBlock
                    | Debug::DebugLexicalBlockDiscriminator,
                    id,
                    &[parent, ..],
                ) => drop(self.parents.insert(id, parent)),
                (Debug::DebugInlinedAt, id, &[line, ref rest @ ..]) => {
                    let (&scope, outer) = rest.get(usize::from(self.set?.1)..)?.split_first()?;
                    self.calls.insert(id, (line, scope, outer.first().copied()));
                }
                _ => {}
            },
        }
        Some(())
    }

    /// The kind, the result and the operands.
    fn debug_instruction<'m>(
        &self,
        mut instruction: Instruction<'m>,
    ) -> Option<(Debug, Id, &'m [u32])> {
        match (instruction.op()?, instruction.operands.rest()) {
            (
                Op::ExtInst | Op::ExtInstWithForwardRefsKHR,
                &[_, id, set, kind, ref operands @ ..],
            ) if set == self.set?.0 => Some((Debug::from_u32(kind)?, id, operands)),
            _ => None,
        }
    }

    /// `within` is a scope, a source or a string.
    fn place(&self, within: Id, line: u64) -> Option<String> {
        let ids = std::iter::successors(Some(within), |id| self.parents.get(id).copied());
        let file = ids.take(3).find_map(|id| self.strings.get(&id))?;
        (line > 0).then(|| format!("{file}:{line}"))
    }
}

impl Index {
    /// Each `file:line` that an instruction in a function says has begun, the outermost first.
    pub fn lines_begun(&self, instruction: Instruction) -> Vec<String> {
        let (lines, mut operands) = (&self.lines, instruction.operands);
        let place = |within, line| lines.place(within, self.integer(line).ok()?);
        match (
            instruction.op(),
            operands.rest(),
            lines.debug_instruction(instruction),
        ) {
            (Some(Op::Line), &[file, line, ..], _) => {
                Vec::from_iter(lines.place(file, line.into()))
            }
            (.., Some((Debug::DebugLine, _, &[source, line, ..]))) => {
                Vec::from_iter(place(source, line))
            }
            (.., Some((Debug::DebugScope, _, &[_, call]))) => {
                let calls =
                    std::iter::successors(lines.calls.get(&call), |call| lines.calls.get(&call.2?));
                let mut places: Vec<_> = calls
                    .take(MOST_INLINED)
                    .filter_map(|&(line, scope, _)| place(scope, line))
                    .collect();
                places.reverse();
                places
            }
            _ => Vec::new(),
        }
    }
}
