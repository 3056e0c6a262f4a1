//! Where each value lives: between blocks, and across barriers.
//!
//! Across a barrier, a value that the whole group shares is kept once, a cheap one is computed
//! again, a linear one takes a scalar per chunk, and only the rest take a slot per item.

use rustc_hash::{FxHashMap, FxHashSet};

use super::cfg::Cfg;
use super::liveness::Liveness;
use super::shape::{Shape, Shapes};
use crate::ir::{Block, Function, Op, PerValue, Source, Type, Value};

/// The most operations that are repeated, wherever a value is used, to save keeping it.
const MOST_RECOMPUTED: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Home {
    /// The same for the whole launch: computed once, ahead of all loops.
    Launch,
    /// Computed in each block that uses it.
    OnDemand,
    /// Used only in the block that defines it.
    Block,
    /// In a variable, which LLVM turns into a register.
    Variable,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Saved {
    /// At this offset among the group's shared values.
    Once(u64),
    /// At this offset in the chunk's state.
    Slot(u64),
}

pub struct Storage {
    pub homes: PerValue<Home>,
    pub saved: FxHashMap<Value, Saved>,
    pub shared: Slots,
    pub liveness: Liveness,
    pub id_tests: PerValue<bool>,
}

/// The type in which a lane's value is kept in an array.
pub fn stored_type(ty: Type) -> Type {
    match ty {
        Type::Int(bits) => Type::Int(bits.next_power_of_two().max(8)),
        _ => ty,
    }
}

/// Hands out the bytes of an area.
#[derive(Clone, Copy, Debug)]
pub struct Slots {
    pub bytes: u64,
    pub align: u64,
}

impl Slots {
    pub const EMPTY: Slots = Slots { bytes: 0, align: 1 };

    pub fn take(&mut self, bytes: u64, align: u64) -> u64 {
        let offset = self.bytes.next_multiple_of(align);
        *self = Slots {
            bytes: offset + bytes,
            align: self.align.max(align),
        };
        offset
    }
}

impl Storage {
    pub fn new(function: &Function, cfg: &Cfg, shapes: &Shapes) -> Storage {
        let id_tests = super::lockstep::id_tests(function, cfg, shapes);
        let mut homes = recomputable(function, cfg, shapes, &id_tests);
        let liveness = Liveness::of(function, cfg, |value| homes[value] != Home::Block);
        let phis = function.blocks.iter().flat_map(|block| &block.phis);
        liveness
            .live_in
            .iter()
            .flatten()
            .chain(phis)
            .for_each(|&v| homes[v] = Home::Variable);
        Storage {
            homes,
            saved: FxHashMap::default(),
            shared: Slots::EMPTY,
            liveness,
            id_tests,
        }
    }

    /// Finds a place for each value that is live across a barrier. `ends` has, for each region, the
    /// blocks at which it starts and goes on. Values that no region has in common may share a slot.
    pub fn save_across_barriers(
        &mut self,
        function: &Function,
        ends: impl Iterator<Item = Vec<Block>>,
        [chunk, group]: [&Shapes; 2],
        slots: &mut Slots,
    ) {
        let (mut values, mut regions_of) = (Vec::new(), function.per_value(Vec::new()));
        for (region, blocks) in ends.enumerate() {
            for &value in blocks.iter().flat_map(|&it| &self.liveness.live_in[it]) {
                values.extend(regions_of[value].is_empty().then_some(value));
                regions_of[value].push(region);
            }
        }
        // By size, each slot's offset and the regions in which it is taken.
        let mut pools = FxHashMap::<u64, Vec<(u64, FxHashSet<usize>)>>::default();
        for value in values {
            let size = u64::from(stored_type(function[value].ty).bytes());
            if group[value].is_uniform() {
                let offset = self.shared.take(size, size.min(16));
                self.saved.insert(value, Saved::Once(offset));
                continue;
            }
            let bytes = match chunk[value] {
                Shape::Linear(_) => size,
                Shape::Varying => size * u64::from(chunk.width()),
            };
            let (pool, regions) = (pools.entry(bytes).or_default(), &regions_of[value]);
            let is_free = |slot: &(_, FxHashSet<_>)| !regions.iter().any(|it| slot.1.contains(it));
            let index = pool.iter().position(is_free).unwrap_or_else(|| {
                pool.push((slots.take(bytes, bytes.min(64)), FxHashSet::default()));
                pool.len() - 1
            });
            pool[index].1.extend(regions);
            self.saved.insert(value, Saved::Slot(pool[index].0));
        }
    }
}

/// Marks the values that need no home, and leaves [`Home::Block`] for the others.
fn recomputable(
    function: &Function,
    cfg: &Cfg,
    shapes: &Shapes,
    id_tests: &PerValue<bool>,
) -> PerValue<Home> {
    let mut homes: PerValue<_> = (function.values.iter())
        .map(|inst| match inst.op {
            Op::Source(Source::Item | Source::Outer | Source::Lane | Source::Private(_)) => {
                Home::OnDemand
            }
            Op::Int(_) | Op::Literal(_) | Op::Source(_) => Home::Launch,
            _ => Home::Block,
        })
        .collect();
    // How many operations make each value from ids, arguments and constants alone.
    let mut costs: PerValue<_> = homes
        .iter()
        .map(|&h| (h != Home::Block).then_some(0))
        .collect();
    let has_barriers = function.has_barriers();
    for value in cfg.values(function) {
        let inst = &function[value];
        if !inst.op.is_pure() {
            continue;
        }
        let cost = inst
            .args
            .iter()
            .try_fold(1, |sum: u32, &arg| Some(sum + costs[arg]?));
        let cost = cost.filter(|&cost| cost <= MOST_RECOMPUTED && has_barriers);
        let is_cheap = shapes[value].linear().is_some() || cost.is_some_and(|cost| cost <= 4);
        let is_always_recomputed = shapes[value].is_guarded()
            || id_tests[value]
            || matches!(inst.op, Op::Indexed(_) | Op::Tiled(_));
        let is_fixed = inst.args.iter().all(|&arg| homes[arg] == Home::Launch);
        (homes[value], costs[value]) = if is_fixed && shapes[value].is_uniform() {
            (Home::Launch, Some(0))
        } else if is_always_recomputed || (cost.is_some() && is_cheap && !inst.op.is_slow()) {
            (Home::OnDemand, cost)
        } else {
            (Home::Block, None)
        };
    }
    homes
}
