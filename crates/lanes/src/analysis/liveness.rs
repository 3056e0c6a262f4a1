//! Which values are live on entry to each block.

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashSet;

use super::cfg::Cfg;
use crate::ir::{Block, Function, PerValue, Value};

pub struct Liveness {
    /// A block's own phis are not listed.
    pub live_in: IndexVec<Block, Vec<Value>>,
    pub defined_in: PerValue<Option<Block>>,
}

/// The values that `block` hands to the phis of its successors.
pub fn phi_operands(function: &Function, block: Block) -> impl Iterator<Item = Value> {
    let successors = function.blocks[block].terminator.successors().into_iter();
    let phis = successors.flat_map(|next| &function.blocks[next].phis);
    let incoming = phis.flat_map(|&phi| function.incoming(phi));
    incoming.filter_map(move |(from, value)| (from == block).then_some(value))
}

impl Liveness {
    /// A use of a value that `is_transparent` accepts counts as a use of its operands instead.
    pub fn of(function: &Function, cfg: &Cfg, is_transparent: impl Fn(Value) -> bool) -> Liveness {
        let mut defined_in = function.per_value(None);
        let mut used_in: PerValue<Vec<Block>> = function.per_value(Vec::new());
        let mut predecessors = index_vec![Vec::new(); function.blocks.len()];
        for &block in &cfg.blocks {
            let data = &function.blocks[block];
            function
                .contents(block)
                .for_each(|value| defined_in[value] = Some(block));
            let operands = data
                .body
                .iter()
                .flat_map(|&user| function[user].args.iter().copied());
            let mut work: Vec<_> = operands.chain(data.terminator.condition()).collect();
            for next in data.terminator.successors() {
                let edge: &mut Vec<Block> = &mut predecessors[next];
                edge.push(block);
            }
            work.extend(phi_operands(function, block));
            let mut seen = FxHashSet::default();
            while let Some(used) = work.pop() {
                match (seen.insert(used), is_transparent(used)) {
                    (false, _) => {}
                    (true, true) => work.extend(&function[used].args),
                    (true, false) => used_in[used].push(block),
                }
            }
        }
        let mut live_in: IndexVec<Block, Vec<Value>> =
            index_vec![Vec::new(); function.blocks.len()];
        for (value, mut work) in used_in.into_iter_enumerated() {
            let Some(home) = defined_in[value] else {
                continue;
            };
            while let Some(block) = work.pop() {
                if block != home && live_in[block].last() != Some(&value) {
                    live_in[block].push(value);
                    work.extend(&predecessors[block]);
                }
            }
        }
        Liveness {
            live_in,
            defined_in,
        }
    }
}
