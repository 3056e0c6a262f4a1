//! Imports arithmetic, and sends the other instructions to their places.

use ursa_llvm::{self as llvm, Opcode::*};

use super::types::element;
use super::{Importer, Parts, Unsupported};
use crate::Result;
use crate::ir::{Binary, Cast, FloatOp, FloatPredicate, NoWrap, Op, Predicate, Type};

/// The one fast-math flag that we keep, after a space. It changes no arithmetic, and so serves the
/// compiler as a mark. The others would let results depend on the strategy.
pub fn fast_math(inst: llvm::Value) -> String {
    let is_marked = inst.fast_math().contains(llvm::FastMath::AFN);
    if is_marked { " afn" } else { "" }.into()
}

impl<'a> Importer<'a> {
    /// An instruction other than a terminator, or a constant expression.
    pub(super) fn instruction(&mut self, inst: llvm::Value<'a>) -> Result<Parts> {
        let opcode = inst.opcode().ok_or(Unsupported::Operand)?;
        let result = self.type_of(inst)?;
        let op = match opcode {
            LLVMPHI => {
                let phi = |ty| self.builder.phi(Vec::new(), ty, &[]);
                return Ok(result.scalars().into_iter().map(phi).collect());
            }
            LLVMCall => return self.call(inst, result),
            LLVMGetElementPtr => return self.element_pointer(inst),
            LLVMAlloca => return self.alloca(inst),
            LLVMLoad => return self.load(inst, &result),
            LLVMStore => return self.store(inst),
            LLVMAtomicRMW | LLVMAtomicCmpXchg | LLVMFence => return self.atomic(inst, opcode),
            LLVMExtractValue | LLVMInsertValue => return self.member(inst),
            LLVMExtractElement => return self.extract_element(inst),
            LLVMInsertElement => return self.insert_element(inst),
            LLVMShuffleVector => return self.shuffle(inst),
            LLVMBitCast => {
                let parts = self.operands(inst)?.remove(0);
                return Ok(self.builder.repack(&parts, element(inst)?).into());
            }
            LLVMSelect => Op::Select,
            LLVMFreeze => Op::Freeze,
            _ => arithmetic(inst).ok_or(Unsupported::Instruction(opcode))?,
        };
        let operands = self.operands(inst)?;
        Ok(self.elementwise(op, result.scalars(), &operands))
    }

    /// Makes a scalar of each type by `op`. An operand that is one scalar serves for all.
    pub(super) fn elementwise(&mut self, op: Op, types: Vec<Type>, operands: &[Parts]) -> Parts {
        let apply = |(index, ty): (usize, Type)| {
            let args: Parts = operands.iter().map(|it| it[index % it.len()]).collect();
            self.builder.push(op.clone(), ty, &args)
        };
        types.into_iter().enumerate().map(apply).collect()
    }
}

fn arithmetic(inst: llvm::Value) -> Option<Op> {
    let opcode = inst.opcode()?;
    let is_sum = inst.is_disjoint_or();
    let no_wrap = NoWrap {
        signed: is_sum || inst.has_no_signed_wrap(),
        unsigned: is_sum || inst.has_no_unsigned_wrap(),
    };
    Some(match opcode {
        LLVMOr if is_sum => Op::Binary(Binary::Add, no_wrap),
        LLVMICmp => Op::Compare(Predicate::import(inst.int_predicate())?),
        LLVMFCmp => {
            let predicate = FloatPredicate::import(inst.float_predicate())?;
            let modifiers = format!("{} {predicate}", fast_math(inst));
            Op::Float(FloatOp::Compare, modifiers.into())
        }
        // The signed forms keep the link to `nsw`, and convert to floats in one instruction.
        LLVMZExt if inst.casts_non_negative() => Op::Cast(Cast::SExt),
        LLVMUIToFP if inst.casts_non_negative() => Op::Cast(Cast::SiToFp),
        LLVMPtrToAddr => Op::Cast(Cast::PtrToInt),
        _ => match (Binary::import(opcode), FloatOp::import(opcode)) {
            (Some(binary), _) => Op::Binary(binary, no_wrap),
            (_, Some(float)) => Op::Float(float, fast_math(inst).into()),
            _ => Op::Cast(Cast::import(opcode)?),
        },
    })
}
