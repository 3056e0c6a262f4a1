//! Rewrites that bring a kernel into the form that the emitter takes.
//!
//! The pipeline is the tables below, in which `ursa-opt` also finds a pass by its name. Each module
//! here has a folder of tests in `tools/opt/tests/files/passes`.

mod address_space;
mod after_waits;
mod barriers;
mod batches;
mod dead;
mod equalities;
mod fields;
mod indexed;
mod latches;
mod memory_calls;
mod powers;
mod private;
mod quotients;
mod tiles;
mod updates;
mod widen;

pub use after_waits::separate_loads;
pub use dead::remove as remove_dead;
pub use fields::{MOST_FIELDS, ROW_BYTES};

use index_vec::IndexVec;
use rustc_hash::FxHashSet;

use crate::Result;
use crate::analysis::cfg::Cfg;
use crate::analysis::shape::{Scope, Shapes};
use crate::analysis::storage::Slots;
use crate::analysis::waiting::Waits;
use crate::ir::{Block, Function};

/// A kernel that is ready to be emitted at one width.
pub struct Lowered {
    pub function: Function,
    pub cfg: Cfg,
    pub shapes: Shapes,
    pub width: u32,
    /// See [`Shapes::blends`].
    pub blends: IndexVec<Block, bool>,
    /// The private memory of one chunk.
    pub slots: Slots,
}

/// A pass, by what it needs to know.
pub enum Pass {
    Plain(fn(&mut Function)),
    /// Takes the shapes of what the pass before it made. Skipped at width 1.
    InLanes(fn(&mut Function, &Shapes)),
    /// The same, and takes its control flow too.
    WithLoops(fn(&mut Function, &Cfg, &Shapes)),
    General(fn(&mut Function, &mut Chunk) -> Result<()>),
}

/// The rewrites that are the same at every width.
const PREPARE: &[(&str, Pass)] = &[
    ("address-space", Pass::Plain(address_space::resolve)),
    ("memory-calls", Pass::Plain(memory_calls::expand)),
    ("barriers", Pass::Plain(barriers::cut_blocks)),
    ("equalities", Pass::General(|f, _| equalities::undo(f))),
    ("powers", Pass::Plain(powers::mask_remainders)),
    // After the others, since they add loops and move the ends of blocks.
    ("latches", Pass::General(|f, _| latches::isolate(f))),
    ("dead", Pass::Plain(dead::remove)),
];

/// The rewrites for one width.
const LOWER: &[(&str, Pass)] = &[
    ("private", Pass::General(lay_out_private)),
    ("widen", Pass::InLanes(widen::distribute_extensions)),
    ("fields", Pass::InLanes(fields::bundle)),
    ("tiles", Pass::WithLoops(tiles::find)),
    ("updates", Pass::InLanes(updates::join)),
    ("indexed", Pass::InLanes(indexed::split_addresses)),
    ("dead", Pass::Plain(dead::remove)),
    ("quotients", Pass::WithLoops(quotients::hoist)),
    ("batches", Pass::General(order_chains)),
];

/// What runs between the two tables, once the facts that it would change have been gathered.
const BETWEEN: &[(&str, Pass)] = &[("after-waits", Pass::General(separate_after_waits))];

/// Each pass on its own, and then the two halves of the pipeline.
pub fn named() -> impl Iterator<Item = (&'static str, &'static [(&'static str, Pass)])> {
    let passes = PREPARE.iter().chain(BETWEEN).chain(LOWER);
    // The same pass may come twice.
    let mut seen = FxHashSet::default();
    let passes = passes.filter(move |pass| seen.insert(pass.0));
    let alone = passes.map(|pass| (pass.0, std::slice::from_ref(pass)));
    alone.chain([("prepare", PREPARE), ("lower", LOWER)])
}

/// The items that run side by side.
pub struct Chunk {
    pub width: u32,
    /// Their private memory.
    pub slots: Slots,
}

impl Chunk {
    pub fn new(width: u32) -> Chunk {
        let slots = Slots::EMPTY;
        Chunk { width, slots }
    }

    pub fn shapes(&self, function: &Function) -> Result<Shapes> {
        let scope = Scope::Chunk(self.width);
        Ok(Shapes::of(function, &Cfg::of(function)?, scope))
    }
}

pub fn run(passes: &[(&str, Pass)], function: &mut Function, chunk: &mut Chunk) -> Result<()> {
    for (name, pass) in passes {
        match pass {
            Pass::Plain(run) => run(function),
            Pass::InLanes(_) | Pass::WithLoops(_) if chunk.width == 1 => continue,
            Pass::InLanes(run) => run(function, &chunk.shapes(function)?),
            Pass::WithLoops(run) => run(function, &Cfg::of(function)?, &chunk.shapes(function)?),
            Pass::General(run) => run(function, chunk)?,
        }
        function.check(name);
    }
    Ok(())
}

pub fn prepare(function: &mut Function) -> Result<()> {
    run(PREPARE, function, &mut Chunk::new(1))
}

pub fn lower(mut function: Function, width: u32) -> Result<Lowered> {
    let mut chunk = Chunk::new(width);
    run(LOWER, &mut function, &mut chunk)?;
    let cfg = Cfg::of(&function)?;
    let shapes = Shapes::of(&function, &cfg, Scope::Chunk(width));
    Ok(Lowered {
        blends: shapes.blends(&function, &cfg),
        shapes,
        function,
        cfg,
        width,
        slots: chunk.slots,
    })
}

fn lay_out_private(function: &mut Function, chunk: &mut Chunk) -> Result<()> {
    chunk.slots = private::lay_out(function, chunk.width)?;
    Ok(())
}

fn order_chains(function: &mut Function, chunk: &mut Chunk) -> Result<()> {
    batches::order_chains(function, &chunk.shapes(function)?);
    Ok(())
}

fn separate_after_waits(function: &mut Function, _: &mut Chunk) -> Result<()> {
    let cfg = Cfg::of(function)?;
    separate_loads(function, &cfg, &Waits::of(function, &cfg));
    Ok(())
}
