//! From a kernel's scalar IR to the optimised IR of one variant.

use ursa_lanes::{Declined, KERNEL, Machine, Variant, Vectorised};

use super::inlining;
use ursa_ir::Result;
use ursa_llvm::{Module, Target, Value};

/// Folds the ids and the known arguments into the kernel, and gets its private variables into
/// registers. Nothing here widens induction variables or moves code into phis, either of which
/// would hide that an address is contiguous.
const CLEAN_UP: &str = "always-inline,globaldce,function(\
    sroa<modify-cfg>,early-cse<memssa>,simplifycfg,instcombine<no-verify-fixpoint>,\
    loop-mssa(loop-rotate,licm),simplifycfg,loop(loop-deletion,loop-unroll-full),\
    sroa<modify-cfg>,gvn<no-pre>,correlated-propagation,instcombine<no-verify-fixpoint>,\
    adce,simplifycfg),globaldce";

/// The form of control flow that the vectoriser takes.
const STRUCTURE: &str = "function(lower-switch,loop-simplify,lcssa)";

/// The vectoriser's variables become registers, and its repeated address arithmetic is shared.
/// `instcombine` is left out: it would narrow the masks to single bits again.
const FINISH_VECTOR: &str = "function(sroa,instsimplify,early-cse<memssa>,adce,simplifycfg,\
    loop-mssa(licm),early-cse,instsimplify,adce,simplifycfg)";

/// Scalar code is ordinary code, and may hold `float4` arithmetic or loops of its own to vectorise.
const FINISH_SCALAR: &str = "function(sroa,instcombine<no-verify-fixpoint>,simplifycfg,\
    early-cse<memssa>,loop-mssa(loop-rotate,licm),loop(indvars),loop-vectorize,slp-vectorizer,\
    vector-combine,instcombine<no-verify-fixpoint>,simplifycfg)";

/// Unrolls only the loops that ask for it.
const UNROLL: &str = ",function(loop-unroll<no-partial;no-peeling;no-runtime;no-upperbound;\
    full-unroll-max=0>,early-cse,simplifycfg)";

/// Beyond this many instructions, those passes take longer than they are likely to save.
const LONGEST_POLISHED: usize = 1_000;

pub fn machine(target: &Target) -> Machine {
    let has_avx512 = target.vector_bits() == 512;
    let is_x86 = target.has("sse2");
    Machine {
        vector_bits: target.vector_bits(),
        vector_registers: if has_avx512 || !is_x86 { 32 } else { 16 },
        has_mask_registers: has_avx512,
        has_masked_memory: target.has("avx2"),
        masks_stores_quickly: has_avx512 || !target.is_zen(),
        has_avx2: target.has("avx2"),
        gathers_quickly: has_avx512,
        has_streaming_stores: is_x86,
    }
}

/// The vectoriser's verdict on the kernel, which `scalar` holds.
pub fn vectorise(
    scalar: &mut Module,
    variant: &Variant,
    target: &Target,
) -> Result<std::result::Result<Vectorised, Declined>> {
    let verdict = clean_up(scalar, variant, target)?;
    Ok(verdict.and_then(|()| ursa_lanes::vectorise(scalar, variant, &machine(target))))
}

/// Brings scalar IR into the form that the vectoriser takes.
pub fn clean_up(
    scalar: &mut Module,
    variant: &Variant,
    target: &Target,
) -> Result<std::result::Result<(), Declined>> {
    scalar.link_ir(ursa_lanes::prelude(scalar, variant))?;
    let Some(kernel) = scalar.function(KERNEL) else {
        return Ok(Err(Declined::NoKernel));
    };
    let is_helper = |function: &Value| *function != kernel && !function.is_declaration();
    scalar
        .functions()
        .filter(is_helper)
        .for_each(|function| function.make_internal());
    if !inlining::mark(scalar, kernel) {
        return Ok(Err(Declined::TooLarge));
    }
    // LLVM would count a `float16` operation as one when it unrolls, and we make sixteen of it.
    let narrowed = target.narrowed();
    scalar.run_passes(&narrowed, CLEAN_UP)?;
    scalar.make_reducible(KERNEL);
    scalar.run_passes(&narrowed, STRUCTURE)?;
    Ok(Ok(()))
}

/// The module that [`vectorise`] left, with its output, ready for the code generator.
pub fn finish(
    mut module: Module,
    vectorised: &Vectorised,
    variant: &Variant,
    target: &Target,
) -> Result<Module> {
    module.append(&vectorised.text)?;
    module.discard(KERNEL);
    let instructions = module.functions().flat_map(Value::instructions);
    let is_short = instructions.count() <= LONGEST_POLISHED;
    let is_scalar = vectorised.metadata.strategy.width == 1 && variant.is_hot() && is_short;
    let passes = if is_scalar {
        FINISH_SCALAR
    } else {
        FINISH_VECTOR
    };
    let unroll = if vectorised.unrolls { UNROLL } else { "" };
    module.run_passes(target, &format!("always-inline,{passes}{unroll}"))?;
    Ok(module)
}
