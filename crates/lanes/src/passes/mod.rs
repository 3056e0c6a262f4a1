//! Rewrites that bring a kernel into the form that the emitter takes.

mod address_space;
mod after_waits;
mod barriers;
mod batches;
mod dead;
mod fields;
mod indexed;
mod latches;
mod memory_calls;
mod private;
mod widen;

pub use after_waits::separate_loads;
pub use dead::remove as remove_dead;
pub use fields::{MOST_FIELDS, ROW_BYTES};

use crate::Result;
use crate::analysis::cfg::Cfg;
use crate::analysis::shape::{Scope, Shapes};
use crate::analysis::storage::Slots;
use crate::ir::Function;

/// A kernel that is ready to be emitted at one width.
pub struct Lowered {
    pub function: Function,
    pub cfg: Cfg,
    pub shapes: Shapes,
    pub width: u32,
    /// The private memory of one chunk.
    pub slots: Slots,
}

/// The rewrites that are the same at every width.
pub fn prepare(function: &mut Function) -> Result<()> {
    address_space::resolve(function);
    memory_calls::expand(function);
    barriers::cut_blocks(function);
    // Last, since the others add loops and move the ends of blocks.
    latches::isolate(function)?;
    function.check();
    dead::remove(function);
    function.check();
    Ok(())
}

/// The rewrites for one width. Each needs the shapes of what the one before it made.
pub fn lower(mut function: Function, width: u32) -> Result<Lowered> {
    let cfg = Cfg::of(&function)?;
    let shapes = |function: &Function| Shapes::of(function, &cfg, Scope::Chunk(width));
    let slots = private::lay_out(&mut function, width)?;
    if width > 1 {
        let before_widening = shapes(&function);
        widen::distribute_extensions(&mut function, &before_widening);
        let before_fields = shapes(&function);
        fields::bundle(&mut function, &before_fields);
        let before_indexed = shapes(&function);
        indexed::split_addresses(&mut function, &before_indexed);
    }
    dead::remove(&mut function);
    let shapes = shapes(&function);
    batches::order_chains(&mut function, &shapes);
    function.check();
    Ok(Lowered {
        shapes,
        function,
        cfg,
        width,
        slots,
    })
}
