//! Decides everything about a work-group function that the emitter then writes out.

use crate::analysis::flow::{Flow, Node};
use crate::analysis::induction::Loops;
use crate::analysis::regions::{self, Region};
use crate::analysis::schedule::Schedule;
use crate::analysis::shape::{Scope, Shapes};
use crate::analysis::storage::{Saved, Storage};
use crate::analysis::{lockstep, waiting, width};
use crate::ir::{Block, End, Exchange, Function, Op};
use crate::passes::{self, Lowered};
use crate::{Declined, MARGIN, MAX_WIDTH, Machine, Result, Variant, WidthReason};

/// The memory that a thread needs for private arrays, collectives and what lives across barriers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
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
}

impl Plan {
    pub fn new(function: Function, variant: &Variant, machine: &Machine) -> Result<Plan> {
        let drifts = drifts_at_barriers(&function)?;
        let (kernel, reason) = lower_at_best_width(function, variant, machine, drifts)?;
        let Lowered {
            function,
            flow,
            shapes,
            width,
            slots,
        } = &kernel;
        let regions = regions::cut(function, flow, shapes)?;
        let mut storage = Storage::new(function, flow, shapes);
        let (mut slots, mut gates, mut survivors) = (*slots, vec![Vec::new(); regions.len()], None);
        if function.has_barriers() {
            let group = Shapes::of(function, flow, Scope::Group { drifts });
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
        let lockstep = (regions.iter())
            .map(|Region { flow, schedule, .. }| {
                lockstep::schedule(
                    function,
                    flow,
                    shapes,
                    schedule,
                    &storage.id_tests,
                    starts_masked,
                )
            })
            .collect();
        let loops = Loops::new(function, flow);
        let unrolled = (flow.nodes())
            .filter(|&node| *width > 1 && !function.has_barriers() && loops.rotates(node))
            .map(|node| flow.blocks[node])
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
            is_per_chunk: function.has_barriers(),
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
fn drifts_at_barriers(function: &Function) -> Result<bool> {
    if !function.has_barriers() {
        return Ok(false);
    }
    let flow = Flow::of(function)?;
    let schedule =
        Shapes::of(function, &flow, Scope::Group { drifts: false }).schedule(function, &flow);
    let is_barrier =
        |&node: &Node| matches!(function.blocks[flow.blocks[node]].end, End::Barrier(..));
    Ok(flow.nodes().filter(is_barrier).any(|node| {
        let (outermost, waiting) = (flow.loops(node).last(), schedule.next(node, &[]));
        outermost
            .zip(waiting)
            .is_some_and(|(header, waiting)| flow.is_in(waiting, header))
    }))
}

fn lower_at_best_width(
    function: Function,
    variant: &Variant,
    machine: &Machine,
    drifts: bool,
) -> Result<(Lowered, WidthReason)> {
    let needs_lanes = |value| {
        matches!(
            function[value].op,
            Op::SubGroup(_) | Op::Ballot | Op::SubGroupBarrier
        )
    };
    let (width, reason) = match (function.placed().any(needs_lanes), drifts, variant.width) {
        (true, true, _) => return Err(Declined::DriftingBarrier),
        (true, false, _) => (variant.sub_group_size, WidthReason::SubGroups),
        (false, true, _) => (1, WidthReason::DriftingBarrier),
        _ if waiting::may_spin(&function, &Flow::of(&function)?) => (1, WidthReason::Locks),
        (false, false, Some(width)) => (width, WidthReason::Forced),
        (false, false, None) => {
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
