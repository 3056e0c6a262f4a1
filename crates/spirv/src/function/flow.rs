//! Blocks, branches and phis. Blocks that nothing reaches are dropped.

use std::fmt;
use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::Op;

use super::Translator;
use super::dominance::Dominance;
use crate::binary::Id;
use crate::constant::Constant;
use crate::error::{Problem, Result, require};
use crate::expect::Expect;
use ursa_ir::{Kind, Label, Type, Value, Writer, emit, list};

#[derive(Default)]
struct Block {
    /// The instructions after its label.
    words: Range<usize>,
    /// One for each edge, as LLVM counts them.
    predecessors: SmallVec<[usize; 2]>,
    successors: SmallVec<[usize; 2]>,
    translated: bool,
    /// The first and the last of the LLVM blocks that it becomes.
    entry: Label,
    exit: Label,
    /// Its label and its phis.
    head: String,
    text: String,
}

struct Phi<'m> {
    block: usize,
    word: usize,
    result: Value<'m>,
    /// Pairs of a value's id and a predecessor's label.
    sources: &'m [[Id; 2]],
}

/// A use of a value in a block other than the one that defines it.
struct DistantUse {
    id: Id,
    word: usize,
    defined_in: usize,
    used_in: usize,
}

#[derive(Default)]
pub(super) struct Flow<'m> {
    blocks: Vec<Block>,
    labels: FxHashMap<Id, usize>,
    /// Blocks that have been reached and not yet translated.
    pending: Vec<usize>,
    current: usize,
    terminated: bool,
    phis: Vec<Phi<'m>>,
    distant_uses: Vec<DistantUse>,
}

impl Flow<'_> {
    pub fn current(&self) -> usize {
        self.current
    }

    pub fn is_terminated(&self) -> bool {
        self.terminated
    }

    pub fn is_label(&self, id: Id) -> bool {
        self.labels.contains_key(&id)
    }

    /// Moves to a block that is waiting, and gives its instructions.
    pub fn next_block(&mut self, ir: &Writer) -> Option<Range<usize>> {
        (self.current, self.terminated) = (self.pending.pop()?, false);
        let block = &mut self.blocks[self.current];
        ir.begin(block.entry);
        block.head = ir.replace_text(String::new());
        Some(block.words.clone())
    }

    pub fn finish_block(&mut self, ir: &Writer) -> Result<()> {
        let block = &mut self.blocks[self.current];
        (block.text, block.exit) = (ir.replace_text(String::new()), ir.block());
        block.translated = true;
        require(self.terminated, "a block ends without a branch or return")
    }

    pub fn note_use(&mut self, id: Id, defined_in: Option<usize>, word: usize) {
        let used_in = self.current;
        // The first block dominates all.
        if let Some(defined_in) = defined_in.filter(|&block| block != used_in && block != 0) {
            self.distant_uses.push(DistantUse {
                id,
                word,
                defined_in,
                used_in,
            });
        }
    }

    fn block(&self, label: Id) -> Result<usize> {
        let block = self.labels.get(&label).copied();
        block.ok_or(Problem::wrong_kind(label, "a label of this function"))
    }

    /// Adds an edge from the current block, and gives its target.
    fn edge(&mut self, label: Id) -> Result<Label> {
        let target = self.block(label)?;
        require(target != 0, "it branches to the function's first block")?;
        if self.blocks[target].predecessors.is_empty() {
            self.pending.push(target);
        }
        self.blocks[target].predecessors.push(self.current);
        self.blocks[self.current].successors.push(target);
        Ok(self.blocks[target].entry)
    }
}

/// The jump that ends the prologue, and the blocks.
impl fmt::Display for Flow<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "br label {}", self.blocks[0].entry)?;
        let mut blocks = self.blocks.iter();
        blocks.try_for_each(|block| write!(f, "{}{}", block.head, block.text))
    }
}

impl<'m> Translator<'_, 'm> {
    /// Cuts the function at its labels.
    pub(super) fn find_blocks(&mut self, words: Range<usize>) -> Result<()> {
        for mut instruction in self.index.binary.instructions_in(words).skip(1) {
            self.word = instruction.word;
            if instruction.is(Op::Label) {
                let label = instruction.operands.word()?;
                self.index.check_unclaimed(label)?;
                let earlier = self.flow.labels.insert(label, self.flow.blocks.len());
                if earlier.is_some() || self.values.contains_key(&label) {
                    return Err(Problem::Redefined(label));
                }
                let start = self.index.binary.instruction(self.word).end();
                self.flow.blocks.push(Block {
                    words: start..start,
                    entry: self.ir.label(),
                    ..Block::default()
                });
            } else if let Some(block) = self.flow.blocks.last_mut() {
                block.words.end = instruction.end();
            } else {
                let allowed =
                    instruction.is(Op::FunctionParameter) || self.index.is_ignored(instruction);
                require(allowed, "it stands before the function's first block")?;
            }
        }
        self.flow.pending.push(0);
        Ok(())
    }

    fn target(&mut self) -> Result<Label> {
        self.flow.edge(self.operands.word()?)
    }

    pub(super) fn terminator(&mut self, op: Op) -> Result<()> {
        match op {
            Op::Branch => _ = self.ir.jump(self.target()?),
            Op::BranchConditional => {
                let condition = self.operand_of(Type::BOOL)?;
                let (yes, no) = (self.target()?, self.target()?);
                let _weights = self.operands.rest();
                self.ir.jump_if(condition, yes, no);
            }
            Op::Switch => self.switch()?,
            Op::Return => {
                Type::VOID.expect(self.signature.result)?;
                self.ir.ret(Value::VOID);
            }
            Op::ReturnValue => self.ir.ret(self.operand_of(self.signature.result)?),
            _ => _ = emit!(self.ir, Type::VOID, "unreachable"),
        }
        self.flow.terminated = true;
        Ok(())
    }

    fn switch(&mut self) -> Result<()> {
        let selector = self.operand()?;
        // Producers that have narrowed a selector to one bit call it a boolean.
        if selector.ty != Type::BOOL {
            selector.ty.expect_scalar(Kind::Int)?;
        }
        let default = self.target()?;
        emit!(self.ir, Type::VOID, "switch {selector}, label {default} [");
        let mut cases = rustc_hash::FxHashSet::default();
        while !self.operands.is_empty() {
            let case = Constant::from_literal(selector.ty, self.operands.number(selector.ty.bits)?);
            let bits: SmallVec<[u64; 1]> = case.words().collect();
            require(cases.insert(bits), "two cases have one value")?;
            let (case, target) = (case.operand(), self.target()?);
            self.ir.line(format_args!("{case}, label {target}"));
        }
        self.ir.line(format_args!("]"));
        Ok(())
    }

    /// Names the result. The sources may not be defined yet, so they wait for `resolve_phis`.
    pub(super) fn phi(&mut self, _: Op, ty: Type) -> Result<Value<'m>> {
        let (sources, odd) = self.operands.rest().as_chunks();
        require(odd.is_empty(), "a value has no label")?;
        require(
            self.flow.current != 0,
            "it is in the function's first block",
        )?;
        let result = self
            .ir
            .register(ty.expect_that(ty != Type::VOID, "a value")?);
        let (block, word) = (self.flow.current, self.word);
        self.flow.phis.push(Phi {
            block,
            word,
            result,
            sources,
        });
        Ok(result)
    }

    pub(super) fn resolve_phis(&mut self) -> Result<()> {
        let mut sources = FxHashMap::default();
        for phi in std::mem::take(&mut self.flow.phis) {
            self.word = phi.word;
            sources.clear();
            for &[id, label] in phi.sources {
                let from = self.flow.block(label)?;
                if self.flow.blocks[from].translated {
                    // A phi reads its source at the end of the predecessor.
                    self.flow.current = from;
                    let value = self.value(id)?;
                    value.ty.expect(phi.result.ty)?;
                    sources.insert(from, (value, self.flow.blocks[from].exit));
                }
            }
            let block = &mut self.flow.blocks[phi.block];
            self.context.spend(block.predecessors.len() as u64)?;
            let covered = block
                .predecessors
                .iter()
                .all(|from| sources.contains_key(from));
            require(
                covered,
                "it has no value for one of the block's predecessors",
            )?;
            let edges = list(block.predecessors.iter().map(|from| {
                let (value, exit) = sources[from];
                fmt::from_fn(move |f| write!(f, "[{value:#}, {exit}]"))
            }));
            let (result, ty) = (phi.result, phi.result.ty);
            self.ir.line(format_args!("{result:#} = phi {ty} {edges}"));
            block.head += &self.ir.replace_text(String::new());
        }
        Ok(())
    }

    pub(super) fn check_dominance(&mut self) -> Result<()> {
        let Flow {
            blocks,
            distant_uses,
            ..
        } = &self.flow;
        if distant_uses.is_empty() {
            return Ok(());
        }
        let successors: Vec<&[usize]> = blocks.iter().map(|block| &block.successors[..]).collect();
        let dominance = Dominance::new(&successors);
        match distant_uses
            .iter()
            .find(|at| !dominance.dominates(at.defined_in, at.used_in))
        {
            Some(stray) => {
                self.word = stray.word;
                Err(Problem::Undefined(stray.id))
            }
            None => Ok(()),
        }
    }
}
