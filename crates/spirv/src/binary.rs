//! The words of a module, cut into instructions and operands.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use spirv::{Decoration, Op};

use crate::error::{Error, Problem, Result};
use crate::interface::SpecConstant;
use crate::{limits, wide};
use ursa_ir::{Kind, Type};

pub(crate) type Id = u32;

const HEADER_WORDS: usize = 5;

/// A module whose header is sound and whose instructions fill it exactly. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Binary {
    words: Arc<[u32]>,
    spec_constants: Arc<[SpecConstant]>,
}

impl Binary {
    /// Reads a module in either byte order. What the instructions say is checked later.
    pub fn parse(bytes: &[u8]) -> Result<Self, Error> {
        limits::MODULE_BYTES.admit(bytes.len() as u64)?;
        let (chunks, ragged) = bytes.as_chunks::<4>();
        let words: Arc<[u32]> = match chunks.first().copied().map(u32::from_le_bytes) {
            Some(spirv::MAGIC_NUMBER) => chunks.iter().map(|&c| u32::from_le_bytes(c)).collect(),
            Some(first) if first.swap_bytes() == spirv::MAGIC_NUMBER => {
                chunks.iter().map(|&c| u32::from_be_bytes(c)).collect()
            }
            _ => return Err(Error::NotSpirv("the magic number is missing")),
        };
        if !ragged.is_empty() || words.len() < HEADER_WORDS {
            return Err(Error::NotSpirv("it ends inside a word or the header"));
        }
        let [_, major, minor, _] = words[1].to_be_bytes();
        if major != 1 || minor > 6 {
            return Err(Error::Version { major, minor });
        }
        limits::ID_BOUND.admit(words[3].into())?;
        check_framing(&words)?;
        let mut binary = Self {
            words,
            spec_constants: Arc::default(),
        };
        binary.spec_constants = binary.find_spec_constants().into();
        Ok(binary)
    }

    /// The constants that have a `SpecId`, in order of definition.
    pub fn spec_constants(&self) -> &[SpecConstant] {
        &self.spec_constants
    }

    /// Fails unless `id` is one that the header allows.
    pub(crate) fn check_id(&self, id: Id) -> Result<()> {
        if id == 0 || id >= self.words[3] {
            return Err(Problem::wrong_kind(id, "within the module's id bound"));
        }
        Ok(())
    }

    /// The instruction that starts at `word`.
    pub(crate) fn instruction(&self, word: usize) -> Instruction<'_> {
        let first = self.words[word];
        Instruction {
            opcode: first & 0xffff,
            word,
            operands: Operands(&self.words[word + 1..word + (first >> 16) as usize]),
        }
    }

    pub(crate) fn instructions(&self) -> impl Iterator<Item = Instruction<'_>> {
        self.instructions_in(HEADER_WORDS..self.words.len())
    }

    /// The instructions in a range that starts at one.
    pub(crate) fn instructions_in(
        &self,
        mut words: Range<usize>,
    ) -> impl Iterator<Item = Instruction<'_>> {
        std::iter::from_fn(move || {
            let instruction = (!words.is_empty()).then(|| self.instruction(words.start))?;
            words.start = instruction.end();
            Some(instruction)
        })
    }

    /// The operands of a declaration, with those of the instructions that continue it.
    pub(crate) fn continued<'m>(&'m self, first: Instruction<'m>) -> Cow<'m, [u32]> {
        let later = self.instructions_in(first.end()..self.words.len());
        let mut operands = Cow::Borrowed(first.operands.0);
        for more in later.take_while(Instruction::continues_a_composite) {
            operands.to_mut().extend(more.operands.0);
        }
        operands
    }

    fn find_spec_constants(&self) -> Vec<SpecConstant> {
        let mut spec_ids = FxHashMap::default();
        let mut sizes = FxHashMap::default();
        let mut found = Vec::new();
        for instruction in self.instructions() {
            match (instruction.op(), instruction.operands.0) {
                (Some(Op::Decorate), &[id, kind, spec_id]) if kind == Decoration::SpecId as u32 => {
                    spec_ids.insert(id, spec_id);
                }
                (Some(Op::TypeInt | Op::TypeFloat), &[id, bits, ..]) => {
                    sizes.insert(id, wide::size(Type::scalar(Kind::Int, bits)) as usize);
                }
                (
                    Some(Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse),
                    &[ty, id, ..],
                ) => {
                    let size = sizes.get(&ty).copied().unwrap_or(1);
                    found.extend(spec_ids.get(&id).map(|&id| SpecConstant { id, size }));
                }
                (Some(Op::Function), _) => break,
                _ => {}
            }
        }
        found
    }
}

fn check_framing(words: &[u32]) -> Result<(), Error> {
    let mut word = HEADER_WORDS;
    while let Some(&first) = words.get(word) {
        let length = (first >> 16) as usize;
        if length == 0 || length > words.len() - word {
            return Err(Error::Declaration {
                instruction: opcode_name(first & 0xffff),
                word,
                problem: Problem::Invalid("its length is zero, or runs past the module's end"),
            });
        }
        word += length;
    }
    Ok(())
}

fn opcode_name(opcode: u32) -> String {
    match Op::from_u32(opcode) {
        Some(op) => format!("Op{op:?}"),
        None => format!("opcode {opcode}"),
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Instruction<'m> {
    pub opcode: u32,
    /// Its position in the module.
    pub word: usize,
    pub operands: Operands<'m>,
}

impl Instruction<'_> {
    pub fn op(&self) -> Option<Op> {
        Op::from_u32(self.opcode)
    }

    /// Quicker than comparing [`op`](Self::op).
    pub fn is(&self, op: Op) -> bool {
        self.opcode == op as u32
    }

    pub fn continues_a_composite(&self) -> bool {
        self.is(Op::TypeStructContinuedINTEL)
            || self.is(Op::ConstantCompositeContinuedINTEL)
            || self.is(Op::SpecConstantCompositeContinuedINTEL)
    }

    pub fn name(&self) -> String {
        opcode_name(self.opcode)
    }

    pub fn with_operands(self, operands: &[u32]) -> Instruction<'_> {
        Instruction {
            opcode: self.opcode,
            word: self.word,
            operands: Operands(operands),
        }
    }

    /// The position of the next instruction.
    pub fn end(&self) -> usize {
        self.word + 1 + self.operands.0.len()
    }

    /// Lays `problem` at the door of this instruction, which is outside any function.
    pub fn blame(&self, problem: Problem) -> Error {
        Error::Declaration {
            instruction: self.name(),
            word: self.word,
            problem,
        }
    }
}

/// The operands of an instruction that have yet to be read.
#[derive(Clone, Copy, Default)]
pub(crate) struct Operands<'m>(&'m [u32]);

impl<'m> Operands<'m> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn peek(&self, position: usize) -> Option<u32> {
        self.0.get(position).copied()
    }

    pub fn optional(&mut self) -> Option<u32> {
        self.0.split_off_first().copied()
    }

    pub fn word(&mut self) -> Result<u32> {
        self.optional().ok_or(Problem::MissingOperand)
    }

    pub fn words<const N: usize>(&mut self) -> Result<[u32; N]> {
        let (words, rest) = self.0.split_first_chunk().ok_or(Problem::MissingOperand)?;
        self.0 = rest;
        Ok(*words)
    }

    /// A literal of a type that is `bits` wide, lowest word first.
    pub fn number(&mut self, bits: u32) -> Result<&'m [u32]> {
        let words = self.0.split_off(..bits.div_ceil(32) as usize);
        words.ok_or(Problem::MissingOperand)
    }

    /// An enumerant, which `decode` recognises and `what` describes.
    pub fn enumerant<T>(&mut self, decode: fn(u32) -> Option<T>, what: &str) -> Result<T> {
        let word = self.word()?;
        decode(word).ok_or_else(|| Problem::Unsupported(format!("{what} {word}")))
    }

    pub fn string(&mut self) -> Result<String> {
        let bytes = self.0.iter().flat_map(|word| word.to_le_bytes());
        let bytes: Vec<u8> = bytes.take_while(|&byte| byte != 0).collect();
        let rest = self.0.get(bytes.len() / 4 + 1..);
        self.0 = rest.ok_or(Problem::Invalid("a string has no end"))?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    pub fn rest(&mut self) -> &'m [u32] {
        std::mem::take(&mut self.0)
    }
}
