//! What a chunk must keep when it gives way in a waiting loop.

use super::cfg::{Cfg, Node};
use super::schedule::Schedule;
use super::storage::{Storage, stored_type};
use crate::ir::{Block, Function, Value};

/// The room before a suspended chunk's variables, for where it stopped.
pub const HEADER_BYTES: u64 = 8;

/// The back edge of a waiting loop.
pub struct Yield {
    pub latch: Node,
    pub values: Vec<Value>,
    /// The nodes that have masks of their own.
    pub masks: Vec<Node>,
}

impl Yield {
    /// Those of a region's loops whose headers are among `spins`.
    pub fn all(
        function: &Function,
        storage: &Storage,
        cfg: &Cfg,
        schedule: &Schedule,
        spins: &[Block],
    ) -> Vec<Yield> {
        let is_defined = |value: &Value| {
            storage.liveness.defined_in[*value].is_some_and(|block| cfg.blocks.contains(&block))
        };
        let headers = cfg
            .headers()
            .filter(|&header| spins.contains(&cfg.blocks[header]));
        let at = |header: Node, latch: Node| {
            let owners = schedule.mask_owners(cfg);
            let nodes = schedule.waiting(latch).chain([header]);
            let live = nodes.flat_map(|node| {
                let live_in = &storage.liveness.live_in[cfg.blocks[node]];
                cfg.block(function, node).phis.iter().chain(live_in)
            });
            let mut values: Vec<_> = live.copied().filter(is_defined).collect();
            values.sort();
            values.dedup();
            Yield {
                latch,
                values,
                masks: cfg.nodes().filter(|&node| owners[node] == node).collect(),
            }
        };
        headers
            .flat_map(|header| cfg.latches(header).map(move |latch| at(header, latch)))
            .collect()
    }

    /// The most that it takes of a chunk's state.
    pub fn bytes(&self, function: &Function, width: u32) -> u64 {
        // A boolean may be kept as a mask of 64-bit lanes.
        let size = |&value: &Value| u64::from(stored_type(function[value].ty).bytes().max(8));
        let lane = self.values.iter().map(size).sum::<u64>() + 8 * self.masks.len() as u64;
        HEADER_BYTES + u64::from(width) * lane
    }
}
