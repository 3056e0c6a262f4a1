//! Makes volatile the loads that follow a wait, and that the whole group seems to share.
//!
//! Under a lock, each item reads another value from the same address. A plain load's would be kept
//! only once across a barrier.

use crate::analysis::cfg::Cfg;
use crate::analysis::shape::{Scope, Shapes};
use crate::analysis::waiting::Waits;
use crate::ir::{Function, Op};

pub fn separate_loads(function: &mut Function, cfg: &Cfg, waits: &Waits) {
    if waits.spins.is_empty() || !function.has_barriers() {
        return;
    }
    let group = Shapes::of(function, cfg, Scope::Group { drifts: false });
    for node in cfg.until_barrier(function, waits.spins.clone()) {
        for &value in &function.blocks[cfg.blocks[node]].body {
            if let Op::Load(access) = &mut function.values[value].op {
                access.volatile |= group[value].is_uniform();
            }
        }
    }
}
