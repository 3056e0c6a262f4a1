//! Lets signed arithmetic wrap where programs count on that, as hashes and random numbers do.
//!
//! LLVM knows that ids are not negative, so it would take a product of one for positive, in some
//! variants. An index keeps its promise not to overflow, which is what shows it to be contiguous.

use std::collections::HashMap;

use llvm_sys::LLVMOpcode::*;
use llvm_sys::core::*;

use crate::{Module, Value};
use ursa_ir::graph::closure;

/// Constants up to these are taken for offsets and strides. LLVM merges equal sums, so an index
/// would lose its promise along with a value that is written alike.
const LARGEST_ADDEND: u64 = 1 << 24;
const LARGEST_FACTOR: u64 = 16;

impl Module {
    /// Takes `nsw` from products and all that is computed from them, unless an address or a bound is.
    pub fn let_data_wrap(&self) {
        let instructions = || self.functions().flat_map(Value::instructions);
        let seeds: Vec<_> = instructions()
            .filter(|value| value.may_overflow())
            .collect();
        if seeds.is_empty() {
            return;
        }
        let [mut sources, mut results] = [(); 2].map(|()| HashMap::<_, Vec<_>>::new());
        for function in self.functions() {
            for (from, to) in function
                .instructions()
                .flat_map(|value| value.flows(function))
            {
                sources.entry(to).or_default().push(from);
                results.entry(from).or_default().push(to);
            }
        }
        let roots = instructions().filter(|value| value.takes_indices());
        let roots = roots
            .flat_map(Value::operands)
            .filter(|v| !v.kind().is_pointer());
        let indices = closure(roots, |value| {
            sources.get(&value).cloned().unwrap_or_default()
        });
        let data = closure(
            seeds.into_iter().filter(|seed| !indices.contains(seed)),
            |value| results.get(&value).cloned().unwrap_or_default(),
        );
        for value in data
            .difference(&indices)
            .filter(|value| value.is_signed_arithmetic())
        {
            // SAFETY: the opcode is checked.
            unsafe { LLVMSetNSW(value.raw(), 0) };
        }
    }
}

impl<'m> Value<'m> {
    fn is_signed_arithmetic(self) -> bool {
        self.has_no_signed_wrap() && !self.has_no_unsigned_wrap()
    }

    fn may_overflow(self) -> bool {
        let constant = || {
            self.operands()
                .find_map(Self::integer)
                .map(i64::unsigned_abs)
        };
        self.is_signed_arithmetic()
            && match self.opcode() {
                Some(LLVMMul) => constant().is_none_or(|factor| factor > LARGEST_FACTOR),
                _ => constant().is_some_and(|addend| addend > LARGEST_ADDEND),
            }
    }

    /// An address, a built-in that takes one, or a comparison other than a test of the sign.
    fn takes_indices(self) -> bool {
        match self.opcode() {
            Some(LLVMGetElementPtr) => true,
            Some(LLVMICmp) => !self.operands().any(|v| matches!(v.integer(), Some(0 | -1))),
            _ => self.callee().is_some_and(|callee| {
                callee.is_declaration() && callee.parameters().any(|p| p.kind().is_pointer())
            }),
        }
    }

    /// Where this instruction of `function` takes numbers from and to, while they may be an index.
    /// A variable stands for all that it holds, and a function for its results.
    fn flows(self, function: Self) -> Vec<(Self, Self)> {
        let mut operands = self.operands();
        match (self.opcode(), self.callee()) {
            (_, Some(callee)) if !callee.is_declaration() => operands
                .zip(callee.parameters())
                .chain([(callee, self)])
                .collect(),
            (Some(LLVMRet), _) => operands.map(|result| (result, function)).collect(),
            (Some(LLVMLoad), _) => {
                Vec::from_iter(operands.next().and_then(Self::variable).zip(Some(self)))
            }
            (Some(LLVMStore), _) => Vec::from_iter(
                operands
                    .next()
                    .zip(operands.next().and_then(Self::variable)),
            ),
            (
                Some(
                    LLVMAdd | LLVMSub | LLVMMul | LLVMShl | LLVMOr | LLVMSDiv | LLVMSExt | LLVMZExt
                    | LLVMTrunc | LLVMPHI | LLVMSelect | LLVMFreeze | LLVMCall | LLVMExtractElement
                    | LLVMInsertElement | LLVMShuffleVector | LLVMExtractValue | LLVMInsertValue,
                ),
                _,
            ) => operands.map(|operand| (operand, self)).collect(),
            _ => Vec::new(),
        }
    }

    /// The private variable that this address is plainly in.
    fn variable(self) -> Option<Self> {
        let base = |address: &Self| {
            let is_step = matches!(address.opcode(), Some(LLVMGetElementPtr | LLVMBitCast));
            address.operands().next().filter(|_| is_step)
        };
        // In dead code an address may be an offset from itself.
        let mut chain = std::iter::successors(Some(self), base).take(16);
        chain.find(|address| address.is_alloca())
    }
}
