//! Declarations that fail where they stand.
//!
//! Producers write some constants before what those are made of, so each gets a second try, after
//! its operands. One that Ursa does not support is then *refused*: only what uses it fails.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use spirv::{Op, StorageClass};

use super::Index;
use crate::binary::{Id, Instruction};
use crate::error::{Error, Fault, Problem};

impl Index {
    /// Sets aside a declaration that has failed, unless it defines nothing.
    pub(super) fn postpone(&mut self, failed: Instruction, problem: Problem) -> Result<(), Error> {
        let result = match failed.op() {
            _ if matches!(problem, Problem::Redefined(_) | Problem::Limit { .. }) => None,
            Some(op) if op.is_type() => failed.operands.peek(0),
            Some(op) if op.is_constant() => failed.operands.peek(1),
            Some(Op::Variable | Op::Undef | Op::ConstantFunctionPointerINTEL) => {
                failed.operands.peek(1)
            }
            // Its layout is unknown, but only a result's type can come before the result.
            _ if problem == Problem::UnsupportedInstruction => {
                let leading = (0..2).filter_map(|position| failed.operands.peek(position));
                { leading }.find(|id| !self.claimed.contains(id))
            }
            _ => None,
        };
        let id = result.ok_or_else(|| failed.blame(problem))?;
        if self.types.get(id).is_err() {
            self.claimed.remove(&id);
        }
        self.postponed.push((id, failed.word));
        Ok(())
    }

    /// Gives each postponed declaration its second try, in time proportional to their size.
    pub(super) fn catch_up(&mut self) -> Result<(), Error> {
        let (binary, postponed) = (self.binary.clone(), std::mem::take(&mut self.postponed));
        let mut waiting = FxHashMap::default();
        for &(id, word) in &postponed {
            if waiting.insert(id, word).is_some() {
                return Err(binary.instruction(word).blame(Problem::Redefined(id)));
            }
        }
        let mut path = Vec::new();
        for (first, _) in postponed {
            let mut next = Some(first);
            loop {
                if let Some((id, word)) = next.and_then(|id| waiting.remove_entry(&id)) {
                    let instruction = binary.instruction(word);
                    let operands = binary.continued(instruction);
                    let needs = self.needs(instruction.with_operands(&operands));
                    path.push((id, instruction, needs));
                }
                let Some((id, instruction, needs)) = path.last_mut() else {
                    break;
                };
                next = needs.pop();
                if next.is_none() {
                    if let Err(problem) = self.declare(&binary, *instruction) {
                        self.refuse(*id, *instruction, problem)?;
                    }
                    path.pop();
                }
            }
        }
        Ok(())
    }

    /// The ids that must be defined before a declaration can be.
    fn needs(&self, instruction: Instruction) -> Vec<Id> {
        const WORKGROUP: u32 = StorageClass::Workgroup as u32;
        let Some(op) = instruction.op() else {
            return Vec::new();
        };
        let (ty, others): (_, &[Id]) = match (op, { instruction.operands }.rest()) {
            (Op::TypeVector, &[_, element, _]) | (Op::TypePointer, &[_, _, element]) => {
                (element, &[])
            }
            (Op::TypeInt | Op::TypeFloat | Op::TypeImage, _) => return Vec::new(),
            // A pointer that has been announced will do, which is how a struct points at itself.
            (_, [_, parts @ ..]) if op.is_type() => {
                let is_missing = |id: &Id| self.types.get(*id).is_err();
                return parts.iter().copied().filter(is_missing).collect();
            }
            (Op::Variable, [ty, _, WORKGROUP, initialiser @ ..]) => (*ty, initialiser),
            (Op::ConstantComposite | Op::SpecConstantComposite, [ty, _, parts @ ..]) => {
                (*ty, parts)
            }
            (Op::SpecConstantOp, [ty, _, operation, operands @ ..]) => {
                let ids = match Op::from_u32(*operation) {
                    Some(Op::CompositeExtract) => 1,
                    Some(Op::CompositeInsert | Op::VectorShuffle) => 2,
                    _ => operands.len(),
                };
                (*ty, &operands[..ids.min(operands.len())])
            }
            (_, [ty, ..]) => (*ty, &[]),
            _ => return Vec::new(),
        };
        [&[ty], others].concat()
    }

    /// Records why `id` cannot be used. A declaration that is simply wrong fails the whole module.
    pub(super) fn refuse(
        &mut self,
        id: Id,
        at: Instruction,
        problem: Problem,
    ) -> Result<(), Error> {
        let fault = self.confine(at, problem)?;
        if self.constants.contains_key(&id) || self.function(id).is_ok() {
            return Err(at.blame(Problem::Redefined(id)));
        }
        self.claimed.insert(id);
        self.first_refusal.get_or_insert_with(|| fault.clone());
        self.refused.insert(id, fault);
        Ok(())
    }

    /// The fault of a declaration, if that need not fail the whole module.
    pub fn confine(&self, at: Instruction, problem: Problem) -> Result<Fault, Error> {
        match (self.inherited(&problem), &problem) {
            (Some(fault), _) => Ok(fault),
            (None, Problem::Unsupported(_) | Problem::UnsupportedInstruction) => {
                Ok(Arc::new(at.blame(problem)))
            }
            _ => Err(at.blame(problem)),
        }
    }

    /// The fault of the instruction at `word`, which concerns `function`.
    pub fn fault(&self, word: usize, function: Id, problem: Problem) -> Fault {
        (self.inherited(&problem)).unwrap_or_else(|| Arc::new(self.blame(word, function, problem)))
    }

    /// The real cause, if all that is wrong is the use of something that has been refused.
    fn inherited(&self, problem: &Problem) -> Option<Fault> {
        match problem {
            Problem::WrongKind { id, .. } | Problem::Undefined(id) | Problem::Redefined(id) => {
                self.refused.get(id).cloned()
            }
            _ => None,
        }
    }
}
