//! Turns a scalar kernel into a work-group function whose SIMD lanes are work-items.
//!
//! An LLVM module comes in and text goes out; in between the kernel is in our own small SSA form.
//! The caller links the [`prelude`] to the kernel, has LLVM inline and clean it up, and passes the
//! module to [`vectorise`]. The function that comes back, [`RUN`], is
//!
//! ```c
//! void run(const void *args, const Frame *frame, void *local, void *state);
//! ```

#![forbid(unsafe_code)]

mod analysis;
mod emit;
mod import;
pub mod inspect;
mod interleaved;
mod ir;
mod kernel;
mod own_vectors;
mod passes;
mod plan;
mod prelude;
mod rank;
mod sieve;
mod strategy;
#[cfg(test)]
mod tests;
mod variant;
mod verify;

use serde::{Deserialize, Serialize};
use ursa_llvm::Module;

use analysis::scalars::worth_specialising;
pub use emit::{Cost, Costs};
pub use import::Unsupported;
pub use interleaved::MOST_INTERLEAVED;
use kernel::Kernel;
use own_vectors::AsWritten;
pub use own_vectors::can_run_alone;
use passes::Lowered;
use plan::Plan;
pub use plan::State;
pub use prelude::{joins_group, needs_kernel, prelude, reveals_groups};
pub use strategy::{Form, Strategy, Tactics};
pub use variant::{Ids, LocalSize, Loops, MARGIN, MAX_WIDTH, Machine, Scalar, Tier, Variant};

/// The entry of the front ends' scalar IR.
pub const SCALAR_KERNEL: &str = ursa_ir::intrinsics::KERNEL;
/// The entry that the prelude defines, and that [`vectorise`] reads.
pub const KERNEL: &str = "ursa.item_kernel";
/// The work-group function.
pub const RUN: &str = "ursa.run";
/// `i1 (ptr address, i64 start, i64 count, i64 align)`, for checked code: true only if the address
/// is aligned and less than `count` past `start`. A chunk has one answer, so no mask comes of it.
pub const INSIDE: &str = "ursa.inside";
/// `ptr (ptr address, ptr base, ...)`, for checked code: a rare call that each active lane makes,
/// and that gives one result to lanes with the same address and base.
pub const REDIRECT: &str = "ursa.redirect";

/// Why a kernel cannot be vectorised.
#[derive(Debug, thiserror::Error)]
pub enum Declined {
    #[error("the module has no kernel")]
    NoKernel,
    #[error("it has {0}, which has no vector form")]
    Unsupported(#[from] Unsupported),
    #[error("it calls through a function pointer")]
    IndirectCall,
    #[error("it recurses, or has a private array whose size is known only as it runs")]
    UnboundedStack,
    #[error("a function that is not inlined uses {0}")]
    OutlinedIntrinsic(String),
    #[error("it would be too large with its functions inlined")]
    TooLarge,
    #[error("its control flow is too tangled for a kernel that cannot run as it is")]
    TooTangled,
    #[error("its control flow is irreducible")]
    ControlFlow,
    #[error("its barriers would repeat too much of its code")]
    TooManyRegions,
    #[error(
        "it has sub-group operations, and a barrier that items may reach in different iterations"
    )]
    DriftingBarrier,
    #[error("it has sub-group operations, and an item may wait for another of its sub-group")]
    Locks,
    #[error("a private array is too large")]
    PrivateMemory,
    #[error("it cannot be run as {0}")]
    Strategy(Strategy),
}

type Result<T> = std::result::Result<T, Declined>;

/// Why a kernel has the width that it has.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum WidthReason {
    #[error("as many lanes as suit its registers and its size")]
    Registers,
    #[error("more lanes would not suit the shape or the size of the launch")]
    Range,
    #[error("the lanes are one sub-group")]
    SubGroups,
    #[error("items hand values to their neighbours through volatile local memory, as in a warp")]
    Warps,
    #[error("the width was forced")]
    Forced,
    #[error("it is a rival of the first strategy in rank")]
    Requested,
    #[error("gathers and lane-by-lane work outweigh the arithmetic")]
    Gathers,
    #[error("each item walks arrays of its own, so the vectors go along its loops")]
    Walks,
    #[error("the lanes find the items that have work, and those run one at a time")]
    Sieve,
    #[error("it mostly works on vectors of its own, which fill the registers as they are")]
    OwnVectors,
    #[error("each item is one long chain, so a few are interleaved as they are written")]
    Interleaved,
    #[error("an item may wait in a loop for another, as at a lock")]
    Locks,
    #[error("its private arrays are too large to keep for many lanes")]
    PrivateMemory,
    #[error("items may reach a barrier in different iterations of a loop")]
    DriftingBarrier,
    #[error("it is so long that lanes would take too long to compile")]
    Length,
    #[error("its loops have too many entries, or nest too deeply")]
    Tangle,
}

/// Counts of places in a work-group function.
#[derive(Clone, Debug, Default)]
pub struct Counts {
    pub barriers: u32,
    pub gathers: u32,
    pub scatters: u32,
    pub divergent_loops: u32,
    /// Calls that are made lane by lane.
    pub calls: u32,
    pub streaming_stores: u32,
    pub defers_atomics: bool,
    /// Where in the source they are, if the kernel has debug information.
    pub lines: Costs,
}

/// What the caller of a work-group function needs to know.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Metadata {
    pub strategy: Strategy,
    /// The variant's strategies, best first, whichever of them this is.
    pub candidates: Vec<Strategy>,
    pub state: State,
    /// The arguments whose values a later variant could make good use of.
    pub scalars: Vec<Scalar>,
    /// Whether the caller went on to compile it without optimising, because of its size.
    pub is_plain: bool,
    /// Whether the caller found that tuned code would be no better.
    pub is_final: bool,
}

pub struct Vectorised {
    /// The definition of [`RUN`], for [`Module::append`].
    pub text: String,
    pub metadata: Metadata,
    pub reason: WidthReason,
    pub counts: Counts,
    /// Whether a loop in the module asks to be unrolled.
    pub unrolls: bool,
    /// Whether an item may wait for another. Such a kernel needs [`Loops::Groups`], and its groups
    /// must start in order.
    pub waits: bool,
}

/// Runs a kernel that [`can_run_alone`] as it is, one item at a time. It needs no cleaning up.
pub fn run_alone(module: &mut Module, variant: &Variant, reason: WidthReason) -> Vectorised {
    let strategy = Strategy {
        form: Form::OwnVectors,
        ..Strategy::SCALAR
    };
    Vectorised {
        text: own_vectors::wrap(module, variant, 1),
        metadata: Metadata {
            strategy,
            candidates: vec![strategy],
            state: State::NONE,
            scalars: Vec::new(),
            is_plain: false,
            is_final: false,
        },
        reason,
        counts: Counts::default(),
        unrolls: false,
        waits: false,
    }
}

pub fn vectorise(module: &mut Module, variant: &Variant, machine: &Machine) -> Result<Vectorised> {
    let mut function = import::kernel(module)?;
    function.verifies = variant.verifies;
    function.check("import");
    let as_written = AsWritten::of(module, &function, variant);
    passes::prepare(&mut function)?;
    let mut kernel = Kernel::new(function, variant)?;
    kernel.as_written = as_written;
    let ranking = rank::rank(&mut kernel, variant, machine)?;
    let first = ranking.strategies[0];
    let strategy @ Strategy { form, width, .. } = variant.strategy.unwrap_or(first);
    let reason = match (form, width) == (first.form, first.width) {
        true => ranking.reason,
        false if kernel.allows(form, width) => WidthReason::Requested,
        false => return Err(Declined::Strategy(strategy)),
    };
    let plan = match form {
        Form::Lanes => Some(Plan::new(&mut kernel, strategy, variant, machine)?),
        Form::Sieve => Some(Plan::new(&mut kernel, Strategy::SCALAR, variant, machine)?),
        Form::OwnVectors | Form::Interleaved => None,
    };
    let (text, counts) = match &plan {
        None => (own_vectors::wrap(module, variant, width), Counts::default()),
        Some(plan) if form == Form::Lanes => emit::work_group_function(plan),
        Some(item) => {
            let sieve = sieve::cut(&kernel.function, width).ok_or(Declined::Strategy(strategy))?;
            let mut sieve = Kernel::new(sieve, variant)?;
            let sieve = Plan::new(&mut sieve, strategy, variant, machine)?;
            let (text, counts) = emit::work_group_function(&sieve);
            (text + &emit::item_function(item), counts)
        }
    };
    let rotates = plan.iter().any(|plan| !plan.unrolled.is_empty());
    let scalars = |it: &Lowered| worth_specialising(&it.function, &it.cfg, &it.shapes);
    Ok(Vectorised {
        text,
        metadata: Metadata {
            strategy,
            candidates: ranking.strategies,
            state: plan.as_ref().map_or(State::NONE, |plan| plan.state),
            scalars: plan.iter().flat_map(|plan| scalars(&plan.kernel)).collect(),
            is_plain: false,
            is_final: false,
        },
        reason,
        counts,
        unrolls: rotates && strategy.tactics.contains(Tactics::LOOP_UNROLLING),
        waits: kernel.waits.any,
    })
}
