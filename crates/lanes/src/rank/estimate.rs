//! Adds up where a kernel's time goes, as scalar code and in lanes.

use rustc_hash::FxHashSet;

use super::costs;
use crate::Machine;
use crate::analysis::cfg::Node;
use crate::analysis::induction::{Induction, Step};
use crate::analysis::lockstep;
use crate::analysis::roots::Roots;
use crate::analysis::schedule::Schedule;
use crate::analysis::shape::Shape;
use crate::ir::{Op, Value};
use crate::passes::Lowered;

/// How many times a loop is taken to run.
const TRIPS: f32 = 16.0;
/// How much longer a loop runs when it waits for its slowest lane.
const DIVERGENCE: f32 = 1.6;
/// How much longer vectors along a loop take for its start and its remainder.
const ENDS: f32 = 2.0;

#[derive(Default)]
pub struct Estimate {
    /// The time of one item alone.
    pub scalar: f32,
    /// The time of a chunk.
    pub vector: f32,
    /// The part of it that goes to gathers and scatters that more lanes would only make emptier, or
    /// spread over more cache lines.
    pub lane_work: f32,
    /// The part that hangs on the data, and so is least sure: any gather, and what data masks.
    pub erratic: f32,
    /// The part that goes to accesses of several fields at once.
    shuffles: f32,
    pub size: u32,
    /// What the mask of the widest masked access takes.
    pub mask_registers: u32,
    /// Whether a loop waits for a division or a square root in lanes, or for a gather that tells it
    /// where to look next.
    pub loop_waits: bool,
    /// The part of an item's time that goes to loops which scalar code runs with vectors along them.
    along: f32,
}

impl Estimate {
    pub fn of(kernel: &Lowered, machine: &Machine) -> Estimate {
        let (function, cfg, shapes) = (&kernel.function, &kernel.cfg, &kernel.shapes);
        let schedule = shapes.schedule(function, cfg);
        let id_tests = lockstep::id_tests(function, cfg, shapes);
        let by_data = lockstep::divergent_by_data(function, cfg, &schedule, &id_tests);
        let [owners, by_data] = [schedule, Schedule::new(cfg, by_data)].map(|s| s.mask_owners(cfg));
        let (induction, roots) = (Induction::new(function, cfg), Roots::new(function));
        let mut total = Estimate::default();
        let has_vectors_along = |&header: &Node| suits_vectors(kernel, &induction, &roots, header);
        let vector_loops = FxHashSet::from_iter(cfg.headers().filter(has_vectors_along));
        for node in cfg.nodes() {
            let (body, is_masked) = (&function.blocks[cfg.blocks[node]].body, owners[node] != 0);
            let ops = || body.iter().map(|&value| &function[value].op);
            // Checked code is costed as if its tests passed.
            if ops().any(|op| matches!(op, Op::Redirect(_))) {
                continue;
            }
            total.size += body.iter().map(|&v| costs::size(kernel, v)).sum::<u32>();
            // A call under a condition is a rare path, and says nothing about the rest.
            if is_masked && ops().any(|op| matches!(op, Op::Call(_))) {
                continue;
            }
            let trips = TRIPS.powi(cfg.loops(node).count().min(4) as i32);
            let waits = cfg.loops(node).any(|header| owners[header] == header);
            let chunk_trips = if waits { trips * DIVERGENCE } else { trips };
            let before = total.scalar;
            total.scalar += trips * 0.5;
            total.vector += chunk_trips * if is_masked { 2.0 } else { 0.5 };
            for &value in body {
                let (inst, is_gather) = (&function[value], costs::is_irregular(kernel, value));
                let (one, all) = costs::of(kernel, machine, value, is_masked);
                let is_global = || !roots.is_scratch(function, inst.args[0]);
                let chases = is_gather && is_global() && induction.chases(value);
                let step = || induction.address_step(value);
                let walks =
                    is_gather && is_global() && matches!(step(), Some(Step::Constant(1..=16)));
                let walk = if walks {
                    costs::WALK * kernel.width as f32
                } else {
                    0.0
                };
                let time = chunk_trips * all.max(walk);
                total.scalar += trips * if chases { costs::CHASE } else { one };
                total.vector += time;
                let is_slow = inst.op.is_slow() && shapes[value] == Shape::Varying;
                total.loop_waits |= chases || (is_slow && trips > 1.0 && inst.ty.is_float());
                if is_gather || by_data[node] != 0 {
                    total.erratic += time;
                }
                if inst.fields() > 1 {
                    total.shuffles += time;
                }
                if is_masked && trips == 1.0 && inst.op.accesses_memory() {
                    let registers = function.accessed_type(value).bits().div_ceil(32);
                    total.mask_registers = total.mask_registers.max(registers);
                }
                if is_gather && !chases && (is_masked || is_global()) {
                    total.lane_work += time;
                }
            }
            if cfg.header[node].is_some_and(|it| vector_loops.contains(&it)) {
                total.along += total.scalar - before;
            }
        }
        total
    }

    /// Whether items are quicker one by one, with vectors along their loops, than in `lanes`.
    pub fn prefers_walks(&self, lanes: u32) -> bool {
        let lanes = lanes as f32;
        self.along > 0.0 && (self.scalar - self.along) * lanes + self.along * ENDS < self.vector
    }

    /// Whether much of the time goes to moving fields into lanes and back.
    pub fn mostly_shuffles(&self) -> bool {
        self.shuffles * 2.0 > self.vector
    }
}

/// Whether a loop that lanes must gather in goes through its arrays in order, and hands nothing but
/// its counters from one iteration to the next. A sum that was split is in private memory.
fn suits_vectors(kernel: &Lowered, induction: &Induction, roots: &Roots, header: Node) -> bool {
    let (function, cfg) = (&kernel.function, &kernel.cfg);
    let body = || {
        cfg.body(header)
            .flat_map(|node| &cfg.block(function, node).body)
    };
    let is_global = |value: Value| {
        function[value].op.accesses_memory() && !roots.is_scratch(function, function[value].args[0])
    };
    let is_in_order = |&value: &Value| match function[value].op {
        Op::Load(access) | Op::Store(access) if access.is_plain() => {
            let size = function.accessed_type(value).bytes().into();
            let steps = [0, size].map(|it| Some(Step::Constant(it)));
            !is_global(value) || steps.contains(&induction.address_step(value))
        }
        ref op => op.is_pure(),
    };
    let phis = &cfg.block(function, header).phis;
    let is_carried = |&phi: &Value| {
        function[phi].ty.is_float()
            || kernel.shapes[phi] == Shape::Varying && induction.increment(phi, header).is_none()
    };
    cfg.body(header)
        .all(|node| cfg.header[node] == Some(header) && !cfg.ends_in_barrier(function, node))
        && cfg
            .body(header)
            .filter(|&node| cfg.leaves(node, header))
            .count()
            == 1
        && !phis.iter().any(is_carried)
        && body().all(is_in_order)
        && body().any(|&value| is_global(value) && costs::is_irregular(kernel, value))
}
