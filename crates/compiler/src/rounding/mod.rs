//! Takes the liberties of fast-math once, from the kernel's code alone, and then withdraws them.
//!
//! Which variant runs an item depends on the clock. Given the flags, LLVM would round each variant
//! in its own way. Without them it may only do what keeps every bit, but for those of a NaN.

mod contraction;
mod division;
mod extremes;
mod liberties;
mod loops;
mod reductions;
mod rotation;
mod sums;
mod walks;

use ursa_ir::Result;
use ursa_ir::intrinsics::KERNEL;
use ursa_llvm::{FastMath, Module, Target, Value};

use liberties::Liberties;
use loops::Loops;
pub use rotation::vectorise_sums;

/// `instcombine` folds and regroups constants, and `licm` hoists the invariant parts of sums and
/// products. Loops are left in the form that [`loops`] expects.
const REGROUP: &str = "always-inline,globaldce,function(\
    sroa<modify-cfg>,early-cse<memssa>,simplifycfg,instcombine<no-verify-fixpoint>,\
    loop-mssa(loop-rotate,licm),simplifycfg,loop-simplify,lcssa)";

/// For a heavy kernel: enough for a product to meet its sum in another statement.
const PROMOTE: &str = "function(sroa,early-cse)";

/// Marks what to inline into a kernel. Gives the target for LLVM's passes, and whether the kernel is
/// too heavy for them. Being no closure, it knows nothing of the variant.
pub type Prepare = fn(&Module, Value, &Target) -> (Target, bool);

/// Leaves nothing open about the rounding of scalar IR, which must know nothing of a variant yet.
pub fn settle(module: &mut Module, target: &Target, prepare: Prepare) -> Result<()> {
    let liberties = Liberties::of(module);
    liberties::define_intrinsics(module, liberties);
    if liberties.any.is_empty() {
        return Ok(());
    }
    // With the first two, a NaN or an infinity would be poison wherever LLVM came to know of it.
    liberties::withdraw(module, FastMath::NNAN | FastMath::NINF | FastMath::AFN);
    let pays = (liberties.any).intersects(FastMath::REASSOC | FastMath::ARCP | FastMath::CONTRACT);
    let mut helpers = String::new();
    if let Some(kernel) = module.function(KERNEL).filter(|_| pays) {
        // The maths library has no liberties, and is most of many kernels. What is cold stays out.
        let library: Vec<_> = module.functions().filter(is_inlined_library).collect();
        library.iter().for_each(|it| it.set_flag("cold", true));
        let (cleaning, is_heavy) = prepare(module, kernel, target);
        library.iter().for_each(|it| it.set_flag("cold", false));
        module.run_passes(&cleaning, if is_heavy { PROMOTE } else { REGROUP })?;
        helpers = take(module, target, liberties, is_heavy);
    }
    liberties::withdraw(module, FastMath::all());
    match helpers.is_empty() {
        true => Ok(()),
        false => module.link_ir(helpers),
    }
}

fn is_inlined_library(function: &Value) -> bool {
    function.has_flag("memory")
        && !function.has_flag("cold")
        && function.name().starts_with("ursa.ocl.")
}

/// Takes the liberties that LLVM's passes do not, and gives the functions that the code now calls.
fn take(module: &Module, target: &Target, liberties: Liberties, is_heavy: bool) -> String {
    let is_relaxed = |f: &Value| f.instructions().any(|it| !it.fast_math().is_empty());
    let functions: Vec<_> = module.functions().filter(is_relaxed).collect();
    let mut helpers = String::new();
    for function in functions {
        let (loops, is_kernel) = match is_heavy {
            true => (Loops::ignored(function), false),
            false => (Loops::of(function), function.name() == KERNEL),
        };
        division::use_reciprocals(function, &loops, is_kernel);
        if liberties.ignores_nans() && !is_heavy {
            liberties::fold_zeros(&loops);
        }
        if is_kernel {
            helpers = reductions::regroup(module, function, &loops, liberties);
        }
        if target.has_fma() {
            contraction::fuse(&loops);
        }
    }
    helpers
}
