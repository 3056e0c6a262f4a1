//! Our SSA form: one work-item's code, in scalars only.
//!
//! Invariants: the control flow is reducible, every block is reachable, and a value that is used
//! outside the loop that defines it passes through a phi at the loop's exit.

mod abi;
mod builder;
mod op;
mod print;
mod tile;

use std::rc::Rc;

use index_vec::IndexVec;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};
use ursa_llvm::Location;

pub use abi::AbiType;
pub use builder::Builder;
pub use op::*;
pub use tile::{Tile, Window};

index_vec::define_index_type! { pub struct Value = u32; DISPLAY_FORMAT = "v{}"; }
index_vec::define_index_type! { pub struct Block = u32; DISPLAY_FORMAT = "b{}"; DEBUG_FORMAT = "b{}"; }

/// A table with an entry for each value.
pub type PerValue<T> = IndexVec<Value, T>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Int(u32),
    Half,
    Float,
    Double,
    Ptr,
}

impl Type {
    pub const BOOL: Type = Type::Int(1);
    pub const I32: Type = Type::Int(32);
    pub const I64: Type = Type::Int(64);

    pub fn bits(self) -> u32 {
        match self {
            Type::Void => 0,
            Type::Int(bits) => bits,
            Type::Half => 16,
            Type::Float => 32,
            Type::Double | Type::Ptr => 64,
        }
    }

    /// The bytes that a load or store touches.
    pub fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Type::Half | Type::Float | Type::Double)
    }

    /// Whether a vector of this type is laid out in memory as an array of it.
    pub fn is_regular(self) -> bool {
        self.bits() >= 8 && self.bits().is_power_of_two()
    }

    /// `value` wrapped to this type, and sign-extended again.
    pub fn wrap(self, value: i64) -> i64 {
        let unused = 64u32.saturating_sub(self.bits());
        (value << unused) >> unused
    }
}

#[derive(Clone, Debug)]
pub struct Inst {
    pub op: Op,
    pub ty: Type,
    pub args: SmallVec<[Value; 3]>,
    /// Where in the source it comes from. What a pass makes of an instruction inherits this.
    pub location: Option<Rc<Location>>,
}

impl Inst {
    /// How many fields it loads or stores for each item, or 1.
    pub fn fields(&self) -> u32 {
        match self.op {
            Op::LoadFields(_, _, count) => count,
            Op::Store(_) => self.args.len() as u32 - 1,
            _ => 1,
        }
    }
}

/// How a block ends.
#[derive(Clone, Debug)]
pub enum Terminator {
    Jump(Block),
    Branch(Value, [Block; 2]),
    /// Waits for the whole group, which then finishes the collective, if there is one.
    Barrier(Block, Option<Combine>),
    Return,
}

impl Terminator {
    pub fn successors(&self) -> SmallVec<[Block; 2]> {
        match self {
            Terminator::Jump(next) | Terminator::Barrier(next, _) => smallvec![*next],
            Terminator::Branch(_, targets) => SmallVec::from_buf(*targets),
            Terminator::Return => SmallVec::new(),
        }
    }

    pub fn condition(&self) -> Option<Value> {
        match self {
            Terminator::Branch(condition, _) => Some(*condition),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct BlockData {
    pub phis: Vec<Value>,
    pub body: Vec<Value>,
    pub terminator: Terminator,
    /// The terminator's.
    pub location: Option<Rc<Location>>,
}

/// Constants and sources belong to no block, and equal ones are the same value.
#[derive(Clone, Debug, Default)]
pub struct Function {
    pub values: PerValue<Inst>,
    pub blocks: IndexVec<Block, BlockData>,
    /// The scalars that were imported as parts of vectors of 128 bits or more.
    pub from_wide_vectors: FxHashSet<Value>,
    /// Whether each pass has its result verified.
    pub verifies: bool,
    ints: FxHashMap<(i64, Type), Value>,
    sources: FxHashMap<(Source, Type), Value>,
}

impl std::ops::Index<Value> for Function {
    type Output = Inst;

    fn index(&self, value: Value) -> &Inst {
        &self.values[value]
    }
}

impl Function {
    pub const ENTRY: Block = Block::from_raw_unchecked(0);

    /// Makes a value without placing it in a block.
    pub fn add(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        self.values.push(Inst {
            op,
            ty,
            args: SmallVec::from_slice(args),
            location: None,
        })
    }

    pub fn add_block(&mut self, terminator: Terminator) -> Block {
        self.blocks.push(BlockData {
            phis: Vec::new(),
            body: Vec::new(),
            terminator,
            location: None,
        })
    }

    pub fn int(&mut self, ty: Type, value: i64) -> Value {
        let value = ty.wrap(value);
        let known = self.ints.get(&(value, ty)).copied();
        known.unwrap_or_else(|| {
            let new = self.add(Op::Int(value), ty, &[]);
            *self.ints.entry((value, ty)).or_insert(new)
        })
    }

    pub fn source(&mut self, source: Source, ty: Type) -> Value {
        let known = self.sources.get(&(source, ty)).copied();
        known.unwrap_or_else(|| {
            let new = self.add(Op::Source(source), ty, &[]);
            *self.sources.entry((source, ty)).or_insert(new)
        })
    }

    pub fn constant(&self, value: Value) -> Option<i64> {
        match self[value].op {
            Op::Int(constant) if self[value].ty.bits() <= 64 => Some(constant),
            _ => None,
        }
    }

    pub fn per_value<T: Clone>(&self, initial: T) -> PerValue<T> {
        index_vec::index_vec![initial; self.values.len()]
    }

    /// The phis and the body of `block`.
    pub fn contents(&self, block: Block) -> impl DoubleEndedIterator<Item = Value> + '_ {
        let data = &self.blocks[block];
        data.phis.iter().chain(&data.body).copied()
    }

    /// Every value that is in a block.
    pub fn placed(&self) -> impl Iterator<Item = Value> + '_ {
        self.blocks.indices().flat_map(|block| self.contents(block))
    }

    /// Each block that leads to `phi`, with the value that it brings.
    pub fn incoming(&self, phi: Value) -> impl Iterator<Item = (Block, Value)> + '_ {
        let blocks = match &self[phi].op {
            Op::Phi(blocks) => blocks.as_slice(),
            _ => &[],
        };
        blocks.iter().copied().zip(self[phi].args.iter().copied())
    }

    /// The type that a load or store moves.
    pub fn accessed_type(&self, access: Value) -> Type {
        match self[access].op {
            Op::Store(_) => self[self[access].args[1]].ty,
            Op::LoadFields(_, ty, _) => ty,
            _ => self[access].ty,
        }
    }

    pub fn has_barriers(&self) -> bool {
        self.blocks
            .iter()
            .any(|block| matches!(block.terminator, Terminator::Barrier(..)))
    }

    pub fn use_counts(&self) -> PerValue<u32> {
        let mut counts = self.per_value(0);
        let conditions = self
            .blocks
            .iter()
            .filter_map(|block| block.terminator.condition());
        let operands = self
            .placed()
            .flat_map(|user| self[user].args.iter().copied());
        operands
            .chain(conditions)
            .for_each(|used| counts[used] += 1);
        counts
    }

    /// Makes the phis of `target` expect from `new` what they expected from `old`.
    pub fn retarget_phis(&mut self, target: Block, old: Block, new: Block) {
        for &phi in &self.blocks[target].phis {
            if let Op::Phi(blocks) = &mut self.values[phi].op {
                blocks
                    .iter_mut()
                    .filter(|from| **from == old)
                    .for_each(|from| *from = new);
            }
        }
    }

    /// Offers each instruction to `rewrite`, whose builder stands just before it and has its
    /// location. The builder may move on to a new block; the rest of the old one then follows it there.
    pub fn rewrite(&mut self, mut rewrite: impl FnMut(&mut Builder, Value) -> Rewrite) {
        let mut replacements = FxHashMap::default();
        for block in self.blocks.indices() {
            let body = std::mem::take(&mut self.blocks[block].body);
            let terminator = self.blocks[block].terminator.clone();
            let location = self.blocks[block].location.take();
            let mut builder = Builder::new(self, block);
            for value in body {
                builder.location = builder.function[value].location.clone();
                match rewrite(&mut builder, value) {
                    Rewrite::Keep => builder.place(value),
                    Rewrite::Remove => {}
                    Rewrite::Replace(new) => drop(replacements.insert(value, new)),
                }
            }
            let last = builder.block;
            for successor in terminator.successors() {
                self.retarget_phis(successor, block, last);
            }
            self.blocks[last].terminator = terminator;
            self.blocks[last].location = location;
        }
        self.replace_uses(&replacements);
    }

    pub fn replace_uses(&mut self, replacements: &FxHashMap<Value, Value>) {
        let operands = self.values.iter_mut().flat_map(|inst| &mut inst.args);
        let conditions = self
            .blocks
            .iter_mut()
            .filter_map(|block| match &mut block.terminator {
                Terminator::Branch(condition, _) => Some(condition),
                _ => None,
            });
        for used in operands.chain(conditions) {
            while let Some(&new) = replacements.get(used) {
                *used = new;
            }
        }
    }
}

/// What becomes of an instruction in [`Function::rewrite`].
pub enum Rewrite {
    Keep,
    Remove,
    Replace(Value),
}
