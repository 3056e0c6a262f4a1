//! Ranks the strategies of a kernel, from its facts and the CPU's costs.
//!
//! The first is the model's own choice. No model is right for every input, so the next are those
//! that win where it is most often wrong.

mod costs;
mod estimate;
mod interleave;
mod width;

use crate::analysis::{deferral, streaming, warps};
use crate::ir::Op;
use crate::kernel::Kernel;
use crate::passes::Lowered;
use crate::{Form, Machine, Result, Strategy, Tactics, Tier, Variant, WidthReason};
use estimate::Estimate;

/// How many registers of items a sieve tests at once.
const SIEVE_REGISTERS: u32 = 2;
/// A launch that writes this much is taken to push its own output out of the caches.
const STREAMING_BYTES: u64 = 16 << 20;
/// The share of a chunk's time in gathers and divergence from which scalar code is a close rival.
const ERRATIC_SHARE: f32 = 0.1;

/// A second copy of a longer kernel would take seconds to compile, and mostly repeat arithmetic.
const LONGEST_COPIED: usize = 10_000;

/// Beyond so many vector instructions, spreading a kernel's own vectors over lanes only makes the
/// code too long for the caches and the compiler.
const LONGEST_SPREAD: u32 = 6_000;

const SCALAR: Layout = (Form::Lanes, 1);

/// A strategy without its tactics.
type Layout = (Form, u32);

pub struct Ranking {
    /// Distinct and legal, and never none.
    pub strategies: Vec<Strategy>,
    /// Why the first is first.
    pub reason: WidthReason,
}

/// What the model makes of a kernel, before tactics.
struct Verdict {
    first: Layout,
    reason: WidthReason,
    /// The layouts that may well be quicker, and those that seldom are.
    rivals: Vec<Layout>,
    outsiders: Vec<Layout>,
    /// Whether gathers and lane-by-lane work outweigh the arithmetic.
    is_sparse: bool,
}

pub fn rank(kernel: &mut Kernel, variant: &Variant, machine: &Machine) -> Result<Ranking> {
    let forced = variant.width.map(|width| (width, WidthReason::Forced));
    let has_vectors = kernel.as_written.is_some_and(|it| it.has_vectors);
    let verdict = match kernel.fixed_width.or(forced) {
        Some((1, reason @ WidthReason::Forced)) if has_vectors => Verdict {
            first: (Form::OwnVectors, 1),
            ..Verdict::only(1, reason)
        },
        Some((width, reason)) => Verdict::only(width, reason),
        None => weigh(kernel, variant, machine)?,
    };
    let lowered = match verdict.first {
        (Form::Lanes, width) => kernel.lowered(width)?,
        _ => kernel.lowered(1)?,
    };
    let mut tactics = tactics(&lowered, variant, machine);
    tactics.set(
        Tactics::LIST_PREFETCHING,
        verdict.is_sparse && variant.is_hot(),
    );
    let equip = |(form, width): Layout| Strategy {
        form,
        width,
        tactics: tactics & applicable(form, width),
    };
    let first = equip(verdict.first);
    let plainer = doubtful(&lowered, machine).map(|tactic| Strategy {
        tactics: first.tactics - tactic,
        ..first
    });
    let mut strategies = vec![first];
    let [rivals, outsiders] = [verdict.rivals, verdict.outsiders].map(|l| l.into_iter().map(equip));
    for strategy in rivals.chain(plainer).chain(outsiders) {
        // A program that is right with the first must not go wrong when another wins a race.
        let keeps_step = !kernel.may_count_on_neighbours
            || first.form != Form::Lanes
            || first.width == 1
            || strategy.form == Form::Lanes && strategy.width >= first.width.min(warps::WARP);
        if keeps_step && !strategies.contains(&strategy) {
            strategies.push(strategy);
        }
    }
    let reason = verdict.reason;
    Ok(Ranking { strategies, reason })
}

impl Verdict {
    fn only(width: u32, reason: WidthReason) -> Verdict {
        Verdict {
            first: (Form::Lanes, width),
            reason,
            rivals: Vec::new(),
            outsiders: Vec::new(),
            is_sparse: false,
        }
    }
}

/// For a kernel that is right at any width.
fn weigh(kernel: &mut Kernel, variant: &Variant, machine: &Machine) -> Result<Verdict> {
    let register = machine.lanes();
    let trial = kernel.lowered(register)?;
    if width::has_huge_arrays(&trial) {
        return Ok(Verdict::only(1, WidthReason::PrivateMemory));
    }
    let estimate = Estimate::of(&trial, machine);
    // At each barrier scalar code stores and loads every item's values, and few may have work.
    let is_barrier = |node| trial.cfg.ends_in_barrier(&trial.function, node);
    let takes_rounds =
        (trial.cfg.nodes()).any(|it| is_barrier(it) && trial.cfg.header[it].is_some());
    let walks = estimate.prefers_walks(register) && !takes_rounds;
    let is_sparse = walks || estimate.vector > estimate.scalar * register as f32 && !takes_rounds;
    let fit = |width| width::fit(width, variant, machine);
    let ideal = width::ideal(&trial, &estimate, machine);
    let width = fit(if is_sparse { register } else { ideal });
    let in_lanes = if is_sparse { 1 } else { width };
    let has_vectors = kernel.as_written.is_some_and(|it| it.has_vectors);
    let keeps_vectors = has_vectors
        && (in_lanes == 1
            || estimate.size > LONGEST_SPREAD
            || Estimate::of(&*kernel.lowered(width)?, machine).mostly_shuffles());
    let is_alone = keeps_vectors || in_lanes == 1;
    let [interleaved, other_interleaved] = interleave::choose(kernel, variant, machine)
        .map(|items| items.filter(|_| is_alone || has_vectors))
        .map(|items| Some((Form::Interleaved, items?)));
    // Where gathers have ruled out lanes, items are seldom alike enough to stay in step.
    let leading = interleaved.filter(|_| keeps_vectors || width == 1);
    let tested = fit(SIEVE_REGISTERS * register);
    let sieves = variant.is_hot() && tested >= register && kernel.allows(Form::Sieve, tested);
    let (own_vectors, sieve) = ((Form::OwnVectors, 1), (Form::Sieve, tested));
    let (first, reason) = match leading {
        Some(layout) => (layout, WidthReason::Interleaved),
        None if keeps_vectors => (own_vectors, WidthReason::OwnVectors),
        None if is_sparse && sieves => (sieve, WidthReason::Sieve),
        None if walks => (SCALAR, WidthReason::Walks),
        None if is_sparse => (SCALAR, WidthReason::Gathers),
        None if width < ideal => ((Form::Lanes, width), WidthReason::Range),
        None => ((Form::Lanes, width), WidthReason::Registers),
    };
    // Fewer than four lanes are scalar code with masks.
    let lanes = |width| Some((Form::Lanes, fit(width))).filter(|&(_, width)| width >= 4);
    let is_erratic = is_sparse || estimate.erratic > ERRATIC_SHARE * estimate.vector;
    let rivals = [
        other_interleaved.filter(|_| leading.is_some()),
        has_vectors.then_some(own_vectors),
        Some((Form::Lanes, in_lanes)),
        is_erratic.then_some(SCALAR),
        Some((Form::Lanes, width)),
        interleaved.or(other_interleaved),
        sieves.then_some(sieve),
        lanes(register.min(width / 2).max(1)),
        lanes(2 * width).filter(|_| width::can_double(width, &trial, &estimate)),
    ];
    let outsiders = [lanes(width.div_ceil(2)), lanes(register / 2), Some(SCALAR)];
    // Taking wide vectors apart, only to work on one scalar at a time, never pays.
    let is_hopeless = |&layout: &Layout| layout == SCALAR && keeps_vectors;
    let hopeful = |all: &[Option<Layout>]| {
        Vec::from_iter(all.iter().flatten().copied().filter(|it| !is_hopeless(it)))
    };
    Ok(Verdict {
        first,
        reason,
        rivals: hopeful(&rivals),
        outsiders: hopeful(&outsiders),
        is_sparse,
    })
}

/// The tactics that suit the kernel and the machine, and that the variant has time for.
fn tactics(lowered: &Lowered, variant: &Variant, machine: &Machine) -> Tactics {
    let (function, is_hot) = (&lowered.function, variant.is_hot());
    let (is_tuned, is_large) = (variant.tier == Tier::Tuned, variant.least_items > 0);
    let written = || streaming::bytes_written(function).saturating_mul(variant.least_items);
    let streams = machine.has_streaming_stores && is_large && written() >= STREAMING_BYTES;
    let defers =
        is_hot && !variant.is_lone_item() && deferral::find(function, &lowered.cfg).is_some();
    let is_swap = |value| matches!(function[value].op, Op::CompareExchange(..));
    let all = [
        (
            Tactics::STRAIGHT_GATHERS | Tactics::STRIDE_PREFETCHING,
            is_hot,
        ),
        (
            Tactics::GATHER_INSTRUCTIONS,
            is_hot && machine.gathers_quickly,
        ),
        (
            Tactics::LOCKSTEP_COPIES,
            is_tuned && function.placed().count() <= LONGEST_COPIED,
        ),
        (Tactics::LOOP_UNROLLING, is_tuned),
        (Tactics::STRUCT_PREFETCHING, is_large),
        (Tactics::STREAMING_STORES, streams),
        (Tactics::DEFERRED_ATOMICS, defers),
        (Tactics::JOINT_RETRIES, function.placed().any(is_swap)),
    ];
    let wanted = all.into_iter().filter(|&(_, is_wanted)| is_wanted);
    wanted.map(|(tactics, _)| tactics).collect()
}

/// The tactics that lose on some inputs, as far as they would change this kernel's code.
fn doubtful(lowered: &Lowered, machine: &Machine) -> impl Iterator<Item = Tactics> + use<> {
    let (function, cfg) = (&lowered.function, &lowered.cfg);
    let gathers = (function.placed()).any(|value| costs::has_instruction(lowered, machine, value));
    let outputs = streaming::outputs(function);
    let fills_lines = |value| {
        outputs.contains(&value) && {
            let size = function.accessed_type(value).bytes() * function[value].fields();
            let stride = lowered.shapes[function[value].args[0]].stride();
            stride == Some(size.into()) && (size * lowered.width).is_multiple_of(64)
        }
    };
    let straight = cfg.nodes().filter(|&node| cfg.header[node].is_none());
    let streams = straight
        .flat_map(|node| function.contents(cfg.blocks[node]))
        .any(fills_lines);
    let mut doubtful = Tactics::DEFERRED_ATOMICS;
    doubtful.set(Tactics::GATHER_INSTRUCTIONS, gathers);
    doubtful.set(Tactics::STREAMING_STORES, streams);
    doubtful.into_iter()
}

/// The tactics that can make a difference to a layout.
fn applicable(form: Form, width: u32) -> Tactics {
    match (form, width) {
        (Form::Lanes, 1) => Tactics::LIST_PREFETCHING | Tactics::DEFERRED_ATOMICS,
        (Form::Lanes, _) => !Tactics::LIST_PREFETCHING,
        (Form::OwnVectors | Form::Interleaved, _) => Tactics::empty(),
        // Its lanes only read, and the items that pass are not neighbours.
        (Form::Sieve, _) => {
            !(Tactics::LIST_PREFETCHING | Tactics::STREAMING_STORES | Tactics::DEFERRED_ATOMICS)
        }
    }
}
