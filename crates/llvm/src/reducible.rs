//! Gives every cycle of a function one entry.
//!
//! All edges to the entries of a cycle go to a new block instead, which switches on the entry that
//! was meant. Every value still dominates its uses, so only the entries' phis have to move there.
//! LLVM's `fix-irreducible` is not used: it loses an edge where one block branches to two entries.

use std::collections::{BTreeMap, HashMap};

use llvm_sys::core::*;
use llvm_sys::prelude::*;

use crate::{Block, Module, Value};
use ursa_ir::graph::order::cycles;

impl Module {
    /// For a function that verifies, and has no unreachable block.
    pub fn make_reducible(&mut self, function: &str) {
        let Some(function) = self.function(function) else {
            return;
        };
        let Some(start) = function.blocks().next() else {
            return;
        };
        let all = cycles(start, Block::successors).map(|cycle| cycle.entries);
        let irreducible = Vec::from_iter(all.filter(|entries| entries.len() > 1));
        // No block is an entry of two cycles, so joining one's leaves the edges to the others'.
        let mut edges = HashMap::<_, Vec<_>>::new();
        for from in function.blocks().take_while(|_| !irreducible.is_empty()) {
            for (index, to) in (0..).zip(from.successors()) {
                edges.entry(to).or_default().push((from, index));
            }
        }
        for entries in irreducible {
            // SAFETY: the module is borrowed mutably, so nobody else holds a phi.
            unsafe { join_entries(function, &entries, &edges) }
        }
    }
}

/// The edges to each block, as their source and their index among its successors.
type Edges<'m> = HashMap<Block<'m>, Vec<(Block<'m>, u32)>>;

/// # Safety
/// The entries are blocks of the function, and no handle to one of their phis is used again.
unsafe fn join_entries<'m>(function: Value<'m>, entries: &[Block<'m>], edges: &Edges<'m>) {
    // SAFETY: each new block gets a terminator, and each new phi an operand of its type for each edge.
    unsafe {
        let (context, unnamed) = (LLVMGetValueContext(function.raw()), c"".as_ptr());
        let new_block = || LLVMAppendBasicBlockInContext(context, function.raw(), unnamed);
        let (builder, hub) = (LLVMCreateBuilderInContext(context), new_block());
        let integer = LLVMInt32TypeInContext(context);
        let number = |entry: usize| LLVMConstInt(integer, entry as u64, 0);
        LLVMPositionBuilderAtEnd(builder, hub);
        let choice = LLVMBuildPhi(builder, integer, unnamed);

        // Only one entry's phis are live at a time, so the n-th of each type is shared by all.
        let (mut shared, mut places) = (Vec::new(), HashMap::new());
        let mut moved = |entry: &Block<'m>| {
            let mut counts = HashMap::<LLVMTypeRef, usize>::new();
            let phis = entry.instructions().filter(|each| each.is(LLVMIsAPHINode));
            let place = |phi: Value<'m>| {
                let kind = LLVMTypeOf(phi.raw());
                let nth = *counts.entry(kind).and_modify(|n| *n += 1).or_default();
                let place = places.entry((kind, nth)).or_insert_with(|| {
                    shared.push(LLVMBuildPhi(builder, kind, unnamed));
                    shared.len() - 1
                });
                (*place, phi)
            };
            phis.map(place).collect::<BTreeMap<_, _>>()
        };
        let moved: Vec<_> = entries.iter().map(&mut moved).collect();
        let switch = LLVMBuildSwitch(builder, choice, entries[0].raw(), entries.len() as u32);
        for (index, entry) in entries.iter().enumerate().skip(1) {
            LLVMAddCase(switch, number(index), entry.raw());
        }

        for (entry, phis) in moved.iter().enumerate() {
            let incoming = |(&place, &old): (&usize, &Value<'m>)| {
                (old.incoming()).map(move |(from, value)| ((place, from), value.raw()))
            };
            let operands: HashMap<_, _> = phis.iter().flat_map(incoming).collect();
            for &(from, index) in &edges[&entries[entry]] {
                let mut edge = new_block();
                LLVMPositionBuilderAtEnd(builder, edge);
                LLVMBuildBr(builder, hub);
                LLVMSetSuccessor(LLVMGetBasicBlockTerminator(from.raw()), index, edge);
                LLVMAddIncoming(choice, &mut number(entry), &mut edge, 1);
                for (place, &phi) in shared.iter().enumerate() {
                    let operand = operands.get(&(place, from)).copied();
                    let mut operand = operand.unwrap_or_else(|| LLVMConstNull(LLVMTypeOf(phi)));
                    LLVMAddIncoming(phi, &mut operand, &mut edge, 1);
                }
            }
        }
        for (place, old) in moved.into_iter().flatten() {
            LLVMReplaceAllUsesWith(old.raw(), shared[place]);
            LLVMInstructionEraseFromParent(old.raw());
        }
        LLVMDisposeBuilder(builder);
    }
}
