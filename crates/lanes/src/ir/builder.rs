//! Appends instructions to a block, folding the cases that lowering makes most often.

use std::rc::Rc;

use ursa_llvm::Location;

use super::{
    Access, Binary, Block, Cast, Function, NoWrap, Op, Predicate, Terminator, Type, Value,
};

pub struct Builder<'a> {
    pub function: &'a mut Function,
    pub block: Block,
    /// That of all that it makes.
    pub location: Option<Rc<Location>>,
}

impl<'a> Builder<'a> {
    pub fn new(function: &'a mut Function, block: Block) -> Self {
        Builder {
            function,
            block,
            location: None,
        }
    }

    fn add(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let value = self.function.add(op, ty, args);
        self.function.values[value].location = self.location.clone();
        value
    }

    pub fn phi(&mut self, blocks: Vec<Block>, ty: Type, args: &[Value]) -> Value {
        let phi = self.add(Op::Phi(blocks), ty, args);
        self.function.blocks[self.block].phis.push(phi);
        phi
    }

    pub fn terminate(&mut self, terminator: Terminator) {
        let block = &mut self.function.blocks[self.block];
        (block.terminator, block.location) = (terminator, self.location.clone());
    }

    pub fn place(&mut self, value: Value) {
        self.function.blocks[self.block].body.push(value);
    }

    pub fn push(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let value = self.add(op, ty, args);
        self.place(value);
        value
    }

    pub fn ty(&self, value: Value) -> Type {
        self.function[value].ty
    }

    /// Ends the block with `terminator(next)`, and goes on in the new block `next`.
    pub fn split(&mut self, terminator: impl FnOnce(Block) -> Terminator) -> Block {
        let next = self.function.add_block(Terminator::Return);
        self.terminate(terminator(next));
        self.block = next;
        next
    }

    pub fn binary(&mut self, binary: Binary, left: Value, right: Value) -> Value {
        let ty = self.ty(left);
        match (
            binary,
            self.function.constant(left),
            self.function.constant(right),
        ) {
            (Binary::Add, Some(a), Some(b)) => self.function.int(ty, a.wrapping_add(b)),
            (Binary::Mul, Some(a), Some(b)) => self.function.int(ty, a.wrapping_mul(b)),
            (Binary::Add | Binary::Or, Some(0), _) => right,
            (Binary::Add | Binary::Or | Binary::Shl | Binary::LShr, _, Some(0)) => left,
            (Binary::Mul, _, Some(1)) => left,
            _ => self.push(Op::Binary(binary, NoWrap::default()), ty, &[left, right]),
        }
    }

    pub fn with_constant(&mut self, binary: Binary, left: Value, right: i64) -> Value {
        let right = self.function.int(self.ty(left), right);
        self.binary(binary, left, right)
    }

    pub fn compare(&mut self, predicate: Predicate, left: Value, right: Value) -> Value {
        self.push(Op::Compare(predicate), Type::BOOL, &[left, right])
    }

    pub fn select(&mut self, condition: Value, chosen: Value, otherwise: Value) -> Value {
        self.push(Op::Select, self.ty(chosen), &[condition, chosen, otherwise])
    }

    pub fn cast(&mut self, cast: Cast, value: Value, ty: Type) -> Value {
        match (cast, self.function.constant(value)) {
            _ if self.ty(value) == ty => value,
            (Cast::SExt | Cast::Trunc, Some(constant)) => self.function.int(ty, constant),
            (Cast::ZExt, Some(constant @ 0..)) => self.function.int(ty, constant),
            _ => self.push(Op::Cast(cast), ty, &[value]),
        }
    }

    /// Truncates an integer to `ty`, or widens it by `extend`.
    pub fn resize(&mut self, extend: Cast, value: Value, ty: Type) -> Value {
        let cast = if ty.bits() < self.ty(value).bits() {
            Cast::Trunc
        } else {
            extend
        };
        self.cast(cast, value, ty)
    }

    /// The same bits in another type of the same size.
    pub fn reinterpret(&mut self, value: Value, ty: Type) -> Value {
        match (self.ty(value), ty) {
            (from, to) if from == to => value,
            (Type::Ptr, _) => {
                let bits = self.cast(Cast::PtrToInt, value, Type::I64);
                self.cast(Cast::BitCast, bits, ty)
            }
            (_, Type::Ptr) => {
                let bits = self.cast(Cast::BitCast, value, Type::I64);
                self.cast(Cast::IntToPtr, bits, ty)
            }
            _ => self.cast(Cast::BitCast, value, ty),
        }
    }

    /// Regroups the bits of `parts`, lowest first, into values of type `ty`. Zeros fill the last.
    pub fn repack(&mut self, parts: &[Value], ty: Type) -> Vec<Value> {
        let (from, to) = (self.ty(parts[0]).bits(), ty.bits());
        if from == to {
            return parts
                .iter()
                .map(|&part| self.reinterpret(part, ty))
                .collect();
        }
        let words: Vec<_> = parts
            .iter()
            .map(|&part| self.reinterpret(part, Type::Int(from)))
            .collect();
        let starts = (0..from * parts.len() as u32).step_by(to as usize);
        starts
            .map(|start| {
                let mut packed = self.function.int(Type::Int(to), 0);
                for index in start / from..(start + to).div_ceil(from).min(words.len() as u32) {
                    let lead = i64::from(index * from) - i64::from(start);
                    let word = words[index as usize];
                    let word = self.with_constant(Binary::LShr, word, (-lead).max(0));
                    let word = self.resize(Cast::ZExt, word, Type::Int(to));
                    let word = self.with_constant(Binary::Shl, word, lead.max(0));
                    packed = self.binary(Binary::Or, packed, word);
                }
                self.reinterpret(packed, ty)
            })
            .collect()
    }

    /// Stores one value, or several side by side.
    pub fn store(&mut self, access: Access, address: Value, fields: &[Value]) {
        let args = [&[address], fields].concat();
        self.push(Op::Store(access), Type::Void, &args);
    }

    pub fn offset(&mut self, pointer: Value, bytes: Value) -> Value {
        match self.function.constant(bytes) {
            Some(0) => pointer,
            _ => self.push(Op::PtrAdd, Type::Ptr, &[pointer, bytes]),
        }
    }

    pub fn offset_by(&mut self, pointer: Value, bytes: i64) -> Value {
        let bytes = self.function.int(Type::I64, bytes);
        self.offset(pointer, bytes)
    }

    /// `pointer + index * scale`, for a 64-bit index.
    pub fn element(&mut self, pointer: Value, index: Value, scale: i64) -> Value {
        let bytes = self.with_constant(Binary::Mul, index, scale);
        self.offset(pointer, bytes)
    }
}
