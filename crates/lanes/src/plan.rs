//! Works out a kernel's regions and memory under one strategy, for the emitter to write out.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::cfg::Node;
use crate::analysis::deferral::{self, Deferred};
use crate::analysis::induction::Induction;
use crate::analysis::regions::{self, Region};
use crate::analysis::roots::Roots;
use crate::analysis::shape::{Scope, Shape, Shapes};
use crate::analysis::storage::{Saved, Storage};
use crate::analysis::yields::Yield;
use crate::analysis::{lockstep, streaming};
use crate::ir::{Block, Exchange, Op, PerValue, Type, Value};
use crate::kernel::Kernel;
use crate::passes::Lowered;
use crate::{Loops, MARGIN, MAX_WIDTH, Machine, Result, Strategy, Tactics, Variant};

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
    pub(crate) const NONE: State = State {
        exchange_bytes: 0,
        chunk_bytes: 0,
        is_per_chunk: false,
        align: 1,
    };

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
    pub kernel: Rc<Lowered>,
    pub variant: Variant,
    pub machine: Machine,
    tactics: Tactics,
    /// The lane type of a varying boolean.
    pub mask_element: Type,
    pub roots: Roots,
    pub use_counts: PerValue<u32>,
    pub regions: Vec<Region>,
    /// The index of the region that starts at a block.
    region_at: FxHashMap<Block, usize>,
    /// The headers of the loops that are worth unrolling.
    pub unrolled: Vec<Block>,
    /// Those of the loops of scalar code that cannot run long enough to fill vectors.
    pub short_loops: Vec<Block>,
    pub storage: Storage,
    pub state: State,
    /// Where in its state a chunk records which lanes go on, if some may return before a barrier.
    pub survivors: Option<u64>,
    /// The stores that may bypass the cache.
    pub streamed: FxHashSet<Value>,
    pub deferred: Option<Deferred>,
    /// Where in its state a chunk that gives way keeps its variables.
    pub suspended: u64,
}

impl Plan {
    pub fn new(
        kernel: &mut Kernel,
        Strategy { width, tactics, .. }: Strategy,
        variant: &Variant,
        machine: &Machine,
    ) -> Result<Plan> {
        let lowered = kernel.lowered(width)?;
        let (function, cfg, shapes) = (&lowered.function, &lowered.cfg, &lowered.shapes);
        let mut regions = regions::cut(function, cfg, shapes)?;
        let (mut storage, mut slots) = (Storage::new(function, cfg, shapes), lowered.slots);
        let (drifts, mut survivors) = (kernel.drifts, None);
        if function.has_barriers() {
            let group = Shapes::of(function, cfg, Scope::Group { drifts });
            let ends = regions.iter().map(|region| {
                let exits = region.exits(function).into_iter().flatten();
                std::iter::once(region.entry()).chain(exits).collect()
            });
            storage.save_across_barriers(function, ends, [shapes, &group], &mut slots);
            let is_ragged = regions.iter().any(|it| it.is_ragged(function, &group));
            survivors = is_ragged.then(|| slots.take(4 + u64::from(width), 4));
            let has_slot = |value| matches!(storage.saved.get(&value), Some(Saved::Slot(_)));
            for region in regions.iter_mut().filter(|_| !is_ragged) {
                region.gates = region.find_gates(function, &group, has_slot);
            }
        }
        let starts_masked = variant.has_tail(width) || survivors.is_some();
        let items = variant.items().unwrap_or(variant.largest_group);
        let has_company = matches!(variant.loops, Loops::Groups(_)) && items > width;
        let spins = kernel.waits.spins.iter().filter(|_| has_company);
        let spins: Vec<_> = spins.map(|&node| cfg.blocks[node]).collect();
        for region in &mut regions {
            let (cfg, masked, tests) = (&region.cfg, &region.schedule, &storage.id_tests);
            region.yields = Yield::all(function, &storage, cfg, masked, &spins);
            if region.yields.is_empty() {
                region.lockstep =
                    lockstep::schedule(function, cfg, shapes, masked, tests, starts_masked);
            } else {
                region.gates.clear();
            }
        }
        let yields = regions.iter().flat_map(|region| &region.yields);
        let suspended = yields.map(|point| point.bytes(function, width)).max();
        let suspended = suspended.map(|bytes| slots.take(bytes, 8));
        let induction = Induction::new(function, cfg);
        let can_unroll = width > 1 && !function.has_barriers();
        let unrolled = (cfg.headers()).filter(|&header| can_unroll && induction.rotates(header));
        let unrolled = unrolled.map(|header| cfg.blocks[header]).collect();
        let roots = Roots::new(function);
        let is_short = |&header: &Node| induction.is_short(header, &roots, lowered.slots.bytes);
        let short_loops = cfg.headers().filter(|_| width == 1).filter(is_short);
        let short_loops = short_loops.map(|header| cfg.blocks[header]).collect();
        let combines = regions.iter().filter_map(|region| region.combine);
        let exchanged = combines.map(|it| it.ty.bytes() * items.next_multiple_of(MAX_WIDTH));
        let state = State {
            exchange_bytes: exchanged.max().map_or(0, |bytes| u64::from(bytes) + MARGIN),
            chunk_bytes: slots.bytes.next_multiple_of(slots.align),
            is_per_chunk: function.has_barriers() || suspended.is_some(),
            align: slots.align.max(64),
        };
        let streams = tactics.contains(Tactics::STREAMING_STORES) && machine.has_streaming_stores;
        let streamed = streams.then(|| streaming::outputs(function));
        let defers = tactics.contains(Tactics::DEFERRED_ATOMICS);
        Ok(Plan {
            streamed: streamed.unwrap_or_default(),
            deferred: defers.then(|| deferral::find(function, cfg)).flatten(),
            mask_element: mask_element(&lowered, machine),
            roots,
            use_counts: function.use_counts(),
            kernel: lowered,
            variant: variant.clone(),
            machine: *machine,
            tactics,
            region_at: (regions.iter().map(Region::entry).enumerate().rev())
                .map(|(index, entry)| (entry, index))
                .collect(),
            regions,
            unrolled,
            short_loops,
            storage,
            state,
            survivors,
            suspended: suspended.unwrap_or(0),
        })
    }

    pub fn uses(&self, tactic: Tactics) -> bool {
        self.tactics.contains(tactic)
    }

    pub fn region_at(&self, entry: Block) -> usize {
        self.region_at.get(&entry).copied().unwrap_or(0)
    }
}

/// Masks are as wide as the values that they most often choose between.
fn mask_element(kernel: &Lowered, machine: &Machine) -> Type {
    let (function, shapes) = (&kernel.function, &kernel.shapes);
    let chosen = function.placed().filter(|&value| {
        let is_masked = matches!(function[value].op, Op::Select | Op::Phi(_) | Op::Load(_));
        shapes[value] == Shape::Varying && is_masked
    });
    let votes = chosen.map(|value| match function[value].ty.bits() {
        1 => 0,
        64 => 1,
        _ => -1,
    });
    match votes.sum::<i64>() {
        _ if machine.has_mask_registers => Type::BOOL,
        1.. => Type::I64,
        _ => Type::I32,
    }
}
