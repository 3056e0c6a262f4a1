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
mod ir;
mod own_vectors;
mod passes;
mod plan;
mod prelude;
mod sieve;
#[cfg(test)]
mod tests;
mod variant;
mod verify;

use ursa_llvm::Module;

pub use plan::State;
pub use prelude::{needs_kernel, prelude, reveals_groups};
pub use variant::{LocalSize, Loops, MARGIN, MAX_WIDTH, Machine, Scalar, Tier, Variant};

/// The entry of the front ends' scalar IR.
pub const SCALAR_KERNEL: &str = "ursa.kernel";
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
    #[error("it has an instruction with no vector form: {0}")]
    Instruction(String),
    #[error("it calls through a function pointer")]
    IndirectCall,
    #[error("it recurses, or has a private array whose size is known only as it runs")]
    UnboundedStack,
    #[error("a function that is not inlined uses {0}")]
    OutlinedIntrinsic(String),
    #[error("it would be too large with its functions inlined")]
    TooLarge,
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
    #[error("gathers and lane-by-lane work outweigh the arithmetic")]
    Gathers,
    #[error("the lanes find the items that have work, and those run one at a time")]
    Sieve,
    #[error("it mostly moves vectors of its own, which fill the registers as they are")]
    OwnVectors,
    #[error("an item may wait in a loop for another, as at a lock")]
    Locks,
    #[error("its private arrays are too large to keep for many lanes")]
    PrivateMemory,
    #[error("items may reach a barrier in different iterations of a loop")]
    DriftingBarrier,
}

/// Counts of places in a work-group function.
#[derive(Clone, Copy, Debug, Default)]
pub struct Facts {
    pub gathers: u32,
    pub scatters: u32,
    pub divergent_loops: u32,
    /// Calls that are made lane by lane.
    pub calls: u32,
    pub streaming_stores: u32,
    pub defers_atomics: bool,
}

pub struct Vectorised {
    /// The definition of [`RUN`], for [`Module::append`].
    pub text: String,
    pub width: u32,
    pub reason: WidthReason,
    pub regions: usize,
    pub state: State,
    pub facts: Facts,
    /// The arguments whose values a later variant could make good use of.
    pub scalars: Vec<Scalar>,
    /// Whether [`Tier::Tuned`] gives other code even without them.
    pub can_be_tuned: bool,
    /// Whether a loop in the module asks to be unrolled.
    pub unrolls: bool,
    /// Whether an item may wait for another. Such a kernel needs [`Loops::Groups`], and its groups
    /// must start in order.
    pub waits: bool,
}

pub fn vectorise(module: &mut Module, variant: &Variant, machine: &Machine) -> Result<Vectorised> {
    let mut function = import::kernel(module)?;
    function.verifies = variant.verifies;
    function.check("import");
    let has_own_vectors = own_vectors::is_candidate(&function, variant);
    passes::prepare(&mut function)?;
    let may_be_sieved = variant.is_hot() && variant.width.is_none() && !function.has_barriers();
    let prepared = may_be_sieved.then(|| function.clone());
    let plan = plan::Plan::new(function, variant, machine)?;
    let is_ours_to_choose = matches!(
        plan.reason,
        WidthReason::Registers | WidthReason::Range | WidthReason::Gathers
    );
    if has_own_vectors
        && is_ours_to_choose
        && analysis::width::mostly_shuffles(&plan.kernel, machine)
    {
        return Ok(Vectorised {
            text: own_vectors::wrap(module),
            width: 1,
            reason: WidthReason::OwnVectors,
            regions: 1,
            state: State {
                align: 1,
                ..State::default()
            },
            facts: Facts::default(),
            scalars: Vec::new(),
            can_be_tuned: false,
            unrolls: false,
            waits: plan.waits,
        });
    }
    let sieve = prepared
        .filter(|_| plan.reason == WidthReason::Gathers)
        .and_then(|function| sieve::plan(&function, variant, machine));
    let outermost = sieve.as_ref().unwrap_or(&plan);
    let (mut text, facts) = emit::work_group_function(outermost, variant, machine);
    let mut reason = plan.reason;
    if sieve.is_some() {
        text += &emit::item_function(&plan, variant, machine);
        reason = WidthReason::Sieve;
    }
    let passes::Lowered {
        function,
        cfg,
        shapes,
        ..
    } = &plan.kernel;
    Ok(Vectorised {
        text,
        width: outermost.kernel.width,
        reason,
        regions: plan.regions.len(),
        waits: plan.waits,
        state: plan.state,
        facts,
        can_be_tuned: plan.lockstep.iter().any(Option::is_some) || !plan.unrolled.is_empty(),
        unrolls: variant.tier == Tier::Tuned && !plan.unrolled.is_empty(),
        scalars: analysis::scalars::worth_specialising(function, cfg, shapes),
    })
}
