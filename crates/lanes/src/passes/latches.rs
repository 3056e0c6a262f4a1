//! Gives each loop's back edge a block of its own.
//!
//! Afterwards every back edge is an unconditional jump from an empty block: the one place where
//! the lanes that go round again are gathered and the header's phis are set.

use crate::Result;
use crate::analysis::flow::Flow;
use crate::ir::{End, Function};

pub fn isolate(function: &mut Function) -> Result<()> {
    let flow = Flow::of(function)?;
    for node in flow.nodes() {
        for latch in flow.latches(node) {
            let (header, old) = (flow.blocks[node], flow.blocks[latch]);
            let new = function.add_block(End::Jump(header));
            let targets = match &mut function.blocks[old].end {
                End::Jump(next) | End::Barrier(next, _) => std::slice::from_mut(next),
                End::Branch(_, targets) => targets,
                End::Return => &mut [],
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
