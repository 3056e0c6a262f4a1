//! Decides everything about a work-group function that the emitter then writes out.

use crate::analysis::cfg::{Cfg, Node};
use crate::analysis::induction::Loops;
use crate::analysis::regions::{self, Region};
use crate::analysis::schedule::Schedule;
use crate::analysis::shape::{Scope, Shapes};
use crate::analysis::storage::{Saved, Storage};
use crate::analysis::waiting::Waits;
use crate::analysis::yields::Yield;
use crate::analysis::{lockstep, progress, warps, width};
use crate::ir::{Block, Exchange, Function, Op, Terminator};
use crate::passes::{self, Lowered};
use crate::{Declined, MARGIN, MAX_WIDTH, Machine, Result, Variant, WidthReason};

/// The memory that a thread needs for private arrays, collectives and what lives across barriers.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct State {
    /// The size of each of the two arrays of a work-group collective; 0 if there is none.
    pub exchange_bytes: u64,
    pub chunk_bytes: u64,
    /// Whether each chunk of a group has bytes of its own, rather than all the same.
    pub is_per_chunk: bool,
    pub align: u64,
}

impl State {
    /// The bytes for a group of this many chunks.
    pub fn bytes(&self, chunks: u64) -> u64 {
        let chunks = if self.is_per_chunk { chunks } else { 1 };
        self.chunk_bytes
            .saturating_mul(chunks)
            .saturating_add(self.chunks_start())
    }

    pub(crate) fn exchange(&self, array: Exchange) -> u64 {
        match array {
            Exchange::Sender => 0,
            Exchange::Input => 64,
            Exchange::Output => 64 + self.exchange_bytes,
        }
    }

    pub(crate) fn chunks_start(&self) -> u64 {
        match self.exchange_bytes {
            0 => 0,
            bytes => (self.exchange(Exchange::Output) + bytes).next_multiple_of(self.align),
        }
    }
}

pub struct Plan {
    pub kernel: Lowered,
    pub reason: WidthReason,
    pub regions: Vec<Region>,
    /// For each region, the nodes of which a chunk must enter one for the next to be worth running.
    pub gates: Vec<Vec<Node>>,
    /// For each region, the schedule of its lockstep copy if one would pay.
    pub lockstep: Vec<Option<Schedule>>,
    /// The headers of the loops that tuned code unrolls.
    pub unrolled: Vec<Block>,
    pub storage: Storage,
    pub state: State,
    /// Where in its state a chunk records which lanes go on, if some may return before a barrier.
    pub survivors: Option<u64>,
    /// Whether an item may wait for another, perhaps of another group.
    pub waits: bool,
    /// For each region, where a chunk gives way to the others.
    pub yields: Vec<Vec<Yield>>,
    /// Where in its state it then keeps its variables.
    pub suspended: u64,
}

impl Plan {
    pub fn new(mut function: Function, variant: &Variant, machine: &Machine) -> Result<Plan> {
        let cfg = Cfg::of(&function)?;
        let waits = Waits::of(&function, &cfg);
        let is_warp_synchronous = warps::is_warp_synchronous(&function, &cfg);
        passes::separate_loads(&mut function, &cfg, &waits);
        let drifts = drifts_at_barriers(&function, &cfg);
        let demands = Demands {
            waits: &waits,
            is_warp_synchronous,
            drifts,
        };
        let (kernel, reason) = lower_at_best_width(function, variant, machine, demands)?;
        let Lowered {
            function,
            cfg,
            shapes,
            width,
            slots,
        } = &kernel;
        let regions = regions::cut(function, cfg, shapes)?;
        let mut storage = Storage::new(function, cfg, shapes);
        let (mut slots, mut gates, mut survivors) = (*slots, vec![Vec::new(); regions.len()], None);
        if function.has_barriers() {
            let group = Shapes::of(function, cfg, Scope::Group { drifts });
            storage.save_across_barriers(function, [shapes, &group], *width, &mut slots);
            if regions
                .iter()
                .any(|region| region.is_ragged(function, &group))
            {
                survivors = Some(slots.take(4 + u64::from(*width), 4));
            } else {
                let has_slot = |value| matches!(storage.saved.get(&value), Some(Saved::Slot(_)));
                gates = regions
                    .iter()
                    .map(|r| r.gates(function, &group, has_slot))
                    .collect();
            }
        }
        let starts_masked = variant.has_tail(*width) || survivors.is_some();
        let mut lockstep: Vec<_> = (regions.iter())
            .map(|Region { cfg, schedule, .. }| {
                lockstep::schedule(
                    function,
                    cfg,
                    shapes,
                    schedule,
                    &storage.id_tests,
                    starts_masked,
                )
            })
            .collect();
        let has_company = matches!(variant.loops, crate::Loops::Groups(_))
            && variant.items().is_none_or(|items| items > *width);
        let spins: Vec<_> = waits
            .spins
            .iter()
            .filter(|_| has_company)
            .map(|&node| cfg.blocks[node])
            .collect();
        let yields: Vec<_> = regions
            .iter()
            .map(|region| Yield::all(function, &storage, region, &spins))
            .collect();
        for index in (0..regions.len()).filter(|&index| !yields[index].is_empty()) {
            (gates[index], lockstep[index]) = (Vec::new(), None);
        }
        let suspended = yields
            .iter()
            .flatten()
            .map(|point| point.bytes(function, *width))
            .max();
        let suspended = suspended.map(|bytes| slots.take(bytes, 8));
        let loops = Loops::new(function, cfg);
        let unrolled = (cfg.nodes())
            .filter(|&node| *width > 1 && !function.has_barriers() && loops.rotates(node))
            .map(|node| cfg.blocks[node])
            .collect();
        let items = variant
            .items()
            .unwrap_or(variant.largest_group)
            .next_multiple_of(MAX_WIDTH);
        let exchanged = regions
            .iter()
            .filter_map(|region| region.combine)
            .map(|c| c.ty.bytes())
            .max();
        let state = State {
            exchange_bytes: exchanged.map_or(0, |bytes| u64::from(bytes * items) + MARGIN),
            chunk_bytes: slots.bytes.next_multiple_of(slots.align),
            is_per_chunk: function.has_barriers() || suspended.is_some(),
            align: slots.align.max(64),
        };
        Ok(Plan {
            kernel,
            reason,
            regions,
            gates,
            lockstep,
            unrolled,
            storage,
            state,
            survivors,
            waits: waits.any,
            yields,
            suspended: suspended.unwrap_or(0),
        })
    }

    pub fn region_at(&self, entry: Block) -> usize {
        self.regions
            .iter()
            .position(|region| region.entry() == entry)
            .unwrap_or(0)
    }
}

/// Whether items might come to a barrier in different iterations of a loop around it. Nested loops
/// that an optimiser has merged into one look like that.
fn drifts_at_barriers(function: &Function, cfg: &Cfg) -> bool {
    if !function.has_barriers() {
        return false;
    }
    let schedule =
        Shapes::of(function, cfg, Scope::Group { drifts: false }).schedule(function, cfg);
    let is_barrier = |&node: &Node| {
        matches!(
            function.blocks[cfg.blocks[node]].terminator,
            Terminator::Barrier(..)
        )
    };
    cfg.nodes().filter(is_barrier).any(|node| {
        let (outermost, waiting) = (cfg.loops(node).last(), schedule.next(node, &[]));
        outermost
            .zip(waiting)
            .is_some_and(|(header, waiting)| cfg.is_in(waiting, header))
    })
}

/// What a kernel's meaning asks of its width.
struct Demands<'a> {
    waits: &'a Waits,
    is_warp_synchronous: bool,
    drifts: bool,
}

fn lower_at_best_width(
    function: Function,
    variant: &Variant,
    machine: &Machine,
    Demands {
        waits,
        is_warp_synchronous,
        drifts,
    }: Demands,
) -> Result<(Lowered, WidthReason)> {
    let has = |is_wanted: fn(&Op) -> bool| {
        function
            .placed()
            .any(|value| is_wanted(&function[value].op))
    };
    let has_collectives = has(|op| matches!(op, Op::SubGroup(_) | Op::Ballot));
    let has_sub_groups = has_collectives || has(|op| matches!(op, Op::SubGroupBarrier));
    let warp = variant.items().map_or(warps::WARP, |items| {
        items.next_power_of_two().min(warps::WARP)
    });
    let in_step = match (has_sub_groups, is_warp_synchronous && !has_collectives) {
        (true, true) => Some((warp.max(variant.sub_group_size), WidthReason::Warps)),
        (true, false) => Some((variant.sub_group_size, WidthReason::SubGroups)),
        (false, true) if !waits.spins_on_local => Some((warp, WidthReason::Warps)),
        (false, _) => None,
    };
    if let Some((width, reason)) = in_step.filter(|_| !drifts) {
        let kernel = passes::lower(function.clone(), width)?;
        let Lowered {
            function,
            cfg,
            shapes,
            ..
        } = &kernel;
        // In a warp no lane runs ahead, so a program written for one cannot need that.
        if waits.spins.is_empty()
            || progress::lanes_leave_together(function, cfg, shapes, &waits.spins)
                && (reason == WidthReason::Warps
                    || !progress::bystanders_may_signal(function, cfg, shapes, &waits.spins))
        {
            return Ok((kernel, reason));
        }
    }
    let (width, reason) = match variant.width {
        _ if has_sub_groups && drifts => return Err(Declined::DriftingBarrier),
        _ if has_sub_groups => return Err(Declined::Locks),
        _ if drifts => (1, WidthReason::DriftingBarrier),
        _ if !waits.spins.is_empty() => (1, WidthReason::Locks),
        Some(width) => (width, WidthReason::Forced),
        None => {
            let trial = passes::lower(function.clone(), machine.lanes())?;
            let (best, reason) = width::choose(&trial, machine);
            let width = variant.fit(best, machine);
            let reason = if width < best {
                WidthReason::Range
            } else {
                reason
            };
            if width == trial.width {
                return Ok((trial, reason));
            }
            (width, reason)
        }
    };
    Ok((passes::lower(function, width)?, reason))
}
