//! Chooses how many items run side by side.
//!
//! One lane wins where gathers and per-lane work outweigh the arithmetic. Otherwise several
//! registers per value hide latency and share the scalar work, until they spill or the code grows
//! too large. The weights are rough cycle counts.

use super::cfg::{Cfg, Node};
use super::induction::Loops;
use super::roots::Roots;
use super::shape::Shape;
use super::storage::Storage;
use crate::ir::{Function, Inst, Op, Type, Value};
use crate::passes::Lowered;
use crate::{MAX_WIDTH, Machine, WidthReason};

/// How many times a loop is taken to run.
const TRIPS: f32 = 16.0;
/// How much longer a loop runs when it waits for its slowest lane.
const DIVERGENCE: f32 = 1.6;
/// What a lone item waits for a load that it needs in order to find the next.
const CHASE: f32 = 15.0;
/// The most vector instructions that widening beyond one register may lead to.
const LARGEST_CODE: u32 = 3000;
/// Each register of a masked access takes one of the seven mask registers, and tests need some too.
const MOST_MASKS: u32 = 4;
/// The private memory of a chunk should stay in the first-level cache.
const MOST_PRIVATE_BYTES: u64 = 16 << 10;
const HUGE_PRIVATE_BYTES: u64 = 4 << 20;

/// The best width for a kernel that was lowered at the machine's own.
pub fn choose(kernel: &Lowered, machine: &Machine) -> (u32, WidthReason) {
    let cfg = &kernel.cfg;
    if kernel.slots.bytes > HUGE_PRIVATE_BYTES {
        return (1, WidthReason::PrivateMemory);
    }
    let estimate = Estimate::of(kernel, machine);
    if estimate.vector > estimate.scalar * kernel.width as f32 {
        return (1, WidthReason::Gathers);
    }
    let registers = loop_registers(kernel) + estimate.mask_registers;
    // In a loop a few spills cost less than the latency that the extra lanes hide. Straight code
    // overlaps with the next chunk anyway.
    let has_loops = cfg.header.iter().any(Option::is_some);
    let available = machine.vector_registers * if has_loops { 3 } else { 2 } / 2;
    let fits = |factor: u32| {
        // A division in a loop leaves so much time to fill that a second register may spill.
        let may_spill = estimate.loop_divides && factor == 2 && registers <= available;
        (registers * factor <= available || may_spill)
            && (!machine.has_mask_registers || estimate.mask_registers * factor <= MOST_MASKS)
            && estimate.size * factor <= LARGEST_CODE
            && kernel.slots.bytes * u64::from(factor) <= MOST_PRIVATE_BYTES
            && estimate.lane_work * 2.0 < estimate.vector
    };
    // A lone chain of dependent operations needs eight registers to keep the arithmetic units busy.
    let is_chain =
        has_loops && registers * 8 <= machine.vector_registers && kernel.width * 8 <= MAX_WIDTH;
    let mut factors = [8, 4, 2].into_iter().skip(usize::from(!is_chain));
    let factor = factors.find(|&factor| fits(factor)).unwrap_or(1);
    (kernel.width * factor, WidthReason::Registers)
}

/// Whether the kernel has one lane, or spends much of its time on moving fields into lanes and back.
pub fn mostly_shuffles(kernel: &Lowered, machine: &Machine) -> bool {
    let estimate = Estimate::of(kernel, machine);
    kernel.width == 1 || estimate.shuffles * 2.0 > estimate.vector
}

#[derive(Default)]
struct Estimate {
    /// The time of one item alone.
    scalar: f32,
    /// The time of a chunk.
    vector: f32,
    /// The part of it that goes to gathers and scatters that more lanes would only make emptier, or
    /// spread over more cache lines.
    lane_work: f32,
    /// The part of it that goes to accesses of several fields at once.
    shuffles: f32,
    size: u32,
    /// What the mask of the widest masked access takes.
    mask_registers: u32,
    /// Whether a loop has a division or a square root in lanes.
    loop_divides: bool,
}

impl Estimate {
    fn of(kernel: &Lowered, machine: &Machine) -> Estimate {
        let Lowered {
            function,
            cfg,
            shapes,
            ..
        } = kernel;
        let owners = shapes.schedule(function, cfg).mask_owners(cfg);
        let (loops, roots) = (Loops::new(function, cfg), Roots::new(function));
        let mut total = Estimate::default();
        for node in cfg.nodes() {
            let (body, is_masked) = (&function.blocks[cfg.blocks[node]].body, owners[node] != 0);
            // Checked code is costed as if its tests passed.
            if body
                .iter()
                .any(|&v| matches!(function[v].op, Op::Redirect(_)))
            {
                continue;
            }
            total.size += body
                .iter()
                .map(|&value| code_size(kernel, value))
                .sum::<u32>();
            // A call under a condition is a rare path, and says nothing about the rest.
            if is_masked && body.iter().any(|&v| matches!(function[v].op, Op::Call(_))) {
                continue;
            }
            let trips = TRIPS.powi(cfg.loops(node).count().min(4) as i32);
            let waits = cfg.loops(node).any(|header| owners[header] == header);
            let chunk_trips = if waits { trips * DIVERGENCE } else { trips };
            total.scalar += trips * 0.5;
            total.vector += chunk_trips * if is_masked { 2.0 } else { 0.5 };
            for &value in body {
                let (one, all) = cost(kernel, machine, value, is_masked);
                let is_gather = function[value].op.accesses_memory() && is_irregular(kernel, value);
                let chases = is_gather && loops.chases(value);
                total.scalar += trips * if chases { CHASE } else { one };
                total.vector += chunk_trips * all;
                let is_slow = function[value].op.is_slow() && shapes[value] == Shape::Varying;
                total.loop_divides |= is_slow && trips > 1.0 && function[value].ty.is_float();
                if fields(&function[value]) > 1 {
                    total.shuffles += chunk_trips * all;
                }
                if is_masked && trips == 1.0 && function[value].op.accesses_memory() {
                    total.mask_registers = total
                        .mask_registers
                        .max(registers(function.accessed_type(value)));
                }
                let is_global = || !roots.is_scratch(function, function[value].args[0]);
                if is_gather && !chases && (is_masked || is_global()) {
                    total.lane_work += chunk_trips * all;
                }
            }
        }
        total
    }
}

/// How many registers a varying value takes at the machine's own width.
fn registers(ty: Type) -> u32 {
    ty.bits().div_ceil(32)
}

/// How many fields an instruction loads or stores for each item, or 1.
fn fields(inst: &Inst) -> usize {
    match inst.op {
        Op::LoadFields(_, _, count) => count as usize,
        Op::Store(_) => inst.args.len() - 1,
        _ => 1,
    }
}

fn is_irregular(kernel: &Lowered, access: Value) -> bool {
    let size = i64::from(kernel.function.accessed_type(access).bytes());
    let stride = kernel.shapes[kernel.function[access].args[0]]
        .linear()
        .map(|l| l.stride);
    !stride.is_some_and(|stride| (-size..=4 * size).contains(&stride))
}

/// The cost for one item alone, and for a whole chunk.
fn cost(kernel: &Lowered, machine: &Machine, value: Value, is_masked: bool) -> (f32, f32) {
    let (inst, lanes) = (&kernel.function[value], kernel.width as f32);
    let parts = registers(inst.ty).max(1) as f32;
    let masking = if is_masked { 4.0 } else { 0.0 };
    match &inst.op {
        Op::Load(_) | Op::LoadFields(..) | Op::Store(_) if is_irregular(kernel, value) => {
            let fields = fields(inst) as f32;
            let moves = masking + 2.0 * fields;
            let ty = kernel.function.accessed_type(value);
            match fields == 1.0 && machine.has_gather_for(ty) {
                true => (0.5, 0.7 * lanes + moves),
                // Beyond eight lanes, moving them in and out of registers takes longer in step.
                false => (0.5 * fields, lanes + moves * (lanes / 8.0).max(1.0)),
            }
        }
        _ if fields(inst) > 1 => (0.5 * fields(inst) as f32, 2.0 * fields(inst) as f32),
        Op::Load(_) | Op::Store(_) => (0.5, 0.5 * parts),
        Op::AtomicRmw(..) if kernel.shapes[inst.args[0]].is_uniform() => (10.0, 20.0),
        Op::AtomicRmw(..) => (2.0, 2.0 * lanes),
        Op::Call(_) | Op::CompareExchange(..) => (2.0, 2.5 * lanes),
        Op::Inside(_) if kernel.shapes[inst.args[0]] == Shape::Varying => (1.0, 0.75 * lanes),
        Op::Inside(_) => (1.0, 2.0),
        Op::PtrAdd | Op::Indexed(_) | Op::Extract(_) | Op::Freeze => (0.0, 0.0),
        op if op.is_slow() && kernel.shapes[value] == Shape::Varying => (5.0, 6.0 * parts),
        _ if inst.ty.is_float() => (0.5, 0.5 * parts),
        _ if kernel.shapes[value] == Shape::Varying => (0.3, 0.4 * parts),
        _ => (0.25, 0.25),
    }
}

fn code_size(kernel: &Lowered, value: Value) -> u32 {
    let inst = &kernel.function[value];
    match kernel.shapes[value] {
        _ if inst.op.accesses_memory() && is_irregular(kernel, value) => 3 * kernel.width,
        Shape::Varying => registers(inst.ty).max(1),
        Shape::Linear(_) => 0,
    }
}

/// The most vector registers that the deepest loops need at once, or else the whole kernel.
fn loop_registers(kernel: &Lowered) -> u32 {
    let Lowered {
        function,
        cfg,
        shapes,
        ..
    } = kernel;
    let storage = Storage::new(function, cfg, shapes);
    let depth = |node| cfg.loops(node).count();
    let deepest = cfg.nodes().map(depth).max().unwrap_or(0);
    let hot: Vec<Node> = cfg.nodes().filter(|&node| depth(node) == deepest).collect();
    // What merely passes through a loop waits on the stack at no cost.
    let mut is_touched = function.per_value(false);
    for value in hot
        .iter()
        .flat_map(|&node| function.contents(cfg.blocks[node]))
    {
        is_touched[value] = true;
        function[value]
            .args
            .iter()
            .for_each(|&arg| is_touched[arg] = true);
    }
    let weight = |value: Value| match shapes[value] {
        Shape::Varying if is_touched[value] => registers(function[value].ty),
        _ => 0,
    };
    let peaks = hot
        .iter()
        .map(|&node| peak(function, cfg, &storage, node, weight));
    peaks.max().unwrap_or(0).max(1)
}

fn peak(
    function: &Function,
    cfg: &Cfg,
    storage: &Storage,
    node: Node,
    weight: impl Fn(Value) -> u32,
) -> u32 {
    let block = cfg.blocks[node];
    let mut live = rustc_hash::FxHashSet::default();
    for next in function.blocks[block].terminator.successors() {
        let incoming = function.blocks[next]
            .phis
            .iter()
            .flat_map(|&phi| function.incoming(phi));
        live.extend(
            incoming
                .filter(|&(from, _)| from == block)
                .map(|(_, value)| value),
        );
        live.extend(&storage.liveness.live_in[next]);
    }
    let mut now: u32 = live.iter().map(|&value| weight(value)).sum();
    let mut peak = now;
    for &value in function.blocks[block].body.iter().rev() {
        now -= if live.remove(&value) {
            weight(value)
        } else {
            0
        };
        let born = function[value].args.iter().filter(|&&arg| live.insert(arg));
        now += born.map(|&arg| weight(arg)).sum::<u32>();
        peak = peak.max(now);
    }
    peak
}
