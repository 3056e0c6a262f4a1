//! Imports a kernel from LLVM, and splits its vectors and structs into scalars.
//!
//! The kernel must have no switch, and be in loop-simplified, loop-closed form. Whatever else has no
//! import is declined, never guessed.

mod call;
mod composite;
mod instruction;
mod memory;
mod operand;
mod types;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use ursa_llvm::{self as llvm, Module, Opcode};

use crate::analysis::graph::reverse_postorder;
use crate::ir::{Block, Builder, Function, Op, Source, Terminator, Type, Value};
use crate::prelude::needs_kernel;
use crate::{Declined, KERNEL, Result};

/// The scalars that make up one LLVM value.
type Parts = SmallVec<[Value; 4]>;

/// Larger values belong in memory, and LLVM's clean-up leaves them there.
const MOST_SCALARS: u64 = 4096;

/// What the SSA form cannot express. The words name only the kind, so that equal ones can be counted.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Unsupported {
    #[error("a value of type `{0}`")]
    Type(String),
    #[error("a value of more than {MOST_SCALARS} scalars")]
    LargeValue,
    #[error("an operand that is neither a number, an address nor a result")]
    Operand,
    #[error("the instruction `{}`", keyword(.0, "LLVM"))]
    Instruction(Opcode),
    #[error("the atomic operation `{}`", keyword(.0, "LLVMAtomicRMWBinOp"))]
    Atomic(llvm::AtomicOp),
    #[error("an atomic operation on a vector")]
    AtomicVector,
    #[error("a call with a variable number of arguments")]
    VariadicCall,
}

fn keyword(code: impl std::fmt::Debug, prefix: &str) -> String {
    format!("{code:?}").replace(prefix, "").to_lowercase()
}

pub fn kernel(module: &Module) -> Result<Function> {
    let defined = module.function(KERNEL).filter(|it| !it.is_declaration());
    let kernel = defined.ok_or(Declined::NoKernel)?;
    let others = module.functions().filter(|&function| function != kernel);
    let mut outlined = others.flat_map(llvm::Value::callees).map(llvm::Value::name);
    if let Some(intrinsic) = outlined.find(|name| needs_kernel(name)) {
        return Err(Declined::OutlinedIntrinsic(intrinsic));
    }
    let mut function = Function::default();
    let arguments = function.source(Source::Arguments, Type::Ptr);
    let order = reachable_blocks(kernel);
    let add_block = |&block| (block, function.add_block(Terminator::Return));
    let mut importer = Importer {
        layout: module.layout(),
        values: kernel.parameters().zip([smallvec![arguments]]).collect(),
        blocks: order.iter().map(add_block).collect(),
        builder: Builder::new(&mut function, Function::ENTRY),
    };
    order.iter().try_for_each(|&block| importer.block(block))?;
    order
        .iter()
        .try_for_each(|&block| importer.close_phis(block))?;
    Ok(function)
}

/// The blocks in an order in which every value is defined before any use outside a phi.
fn reachable_blocks(kernel: llvm::Value) -> Vec<llvm::Block> {
    let blocks: Vec<_> = kernel.blocks().collect();
    let index: FxHashMap<_, _> = blocks.iter().zip(0..).collect();
    let edges = |block: &llvm::Block| block.successors().iter().map(|to| index[to]).collect();
    let order = reverse_postorder(&blocks.iter().map(edges).collect());
    order.into_iter().map(|at| blocks[at]).collect()
}

struct Importer<'a> {
    layout: llvm::Layout<'a>,
    values: FxHashMap<llvm::Value<'a>, Parts>,
    blocks: FxHashMap<llvm::Block<'a>, Block>,
    builder: Builder<'a>,
}

impl<'a> Importer<'a> {
    fn block(&mut self, block: llvm::Block<'a>) -> Result<()> {
        self.builder.block = self.blocks[&block];
        for inst in block.instructions() {
            self.builder.location = inst.location().map(Rc::new);
            if let Some(Opcode::LLVMBr | Opcode::LLVMRet | Opcode::LLVMUnreachable) = inst.opcode()
            {
                return self.terminator(block, inst);
            }
            let first_new = self.builder.function.values.len();
            let parts = self.instruction(inst)?;
            let bits: u32 = parts.iter().map(|&part| self.builder.ty(part).bits()).sum();
            if parts.len() > 1 && bits >= 128 {
                let made_here = parts.iter().filter(|part| part.index() >= first_new);
                self.builder.function.from_wide_vectors.extend(made_here);
            }
            self.values.insert(inst, parts);
        }
        Ok(())
    }

    fn terminator(&mut self, block: llvm::Block<'a>, inst: llvm::Value<'a>) -> Result<()> {
        let targets = Vec::from_iter(block.successors().iter().map(|to| self.blocks[to]));
        let terminator = match targets[..] {
            [] => Terminator::Return,
            [yes, no] if yes != no => Terminator::Branch(self.scalar(inst, 0)?, [yes, no]),
            [next, ..] => Terminator::Jump(next),
        };
        self.builder.terminate(terminator);
        Ok(())
    }

    /// Gives the phis their operands, once every value is known.
    fn close_phis(&mut self, block: llvm::Block<'a>) -> Result<()> {
        let is_phi = |inst: &llvm::Value| inst.opcode() == Some(Opcode::LLVMPHI);
        for inst in block.instructions().take_while(is_phi) {
            self.builder.location = inst.location().map(Rc::new);
            for (from, value) in inst.incoming() {
                let Some(&from) = self.blocks.get(&from) else {
                    continue;
                };
                // A constant expression is worked out on the way in.
                self.builder.block = from;
                let parts = self.value(value)?;
                for (&phi, part) in self.values[&inst].iter().zip(parts) {
                    let phi = &mut self.builder.function.values[phi];
                    if let Op::Phi(blocks) = &mut phi.op
                        && !blocks.contains(&from)
                    {
                        blocks.push(from);
                        phi.args.push(part);
                    }
                }
            }
        }
        Ok(())
    }
}
