//! Gives each loop's back edge a block of its own.
//!
//! Afterwards every back edge is an unconditional jump from an empty block: the one place where
//! the lanes that go round again are gathered and the header's phis are set.

use crate::Result;
use crate::analysis::cfg::Cfg;
use crate::ir::{Function, Terminator};

pub fn isolate(function: &mut Function) -> Result<()> {
    let cfg = Cfg::of(function)?;
    for node in cfg.nodes() {
        for latch in cfg.latches(node) {
            let (header, old) = (cfg.blocks[node], cfg.blocks[latch]);
            let new = function.add_block(Terminator::Jump(header));
            let targets = match &mut function.blocks[old].terminator {
                Terminator::Jump(next) | Terminator::Barrier(next, _) => std::slice::from_mut(next),
                Terminator::Branch(_, targets) => targets,
                Terminator::Return => &mut [],
            };
            targets
                .iter_mut()
                .filter(|next| **next == header)
                .for_each(|next| *next = new);
            function.retarget_phis(header, old, new);
        }
    }
    Ok(())
}
