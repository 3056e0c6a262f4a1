//! From a kernel's scalar IR to the optimised IR of one variant.

use ursa_lanes::{Declined, KERNEL, Machine, Tier, Variant, Vectorised, WidthReason};

use super::limits::{self, FIRST, HEAVIEST, IMPORTED, TUNED};
use super::{inlining, spaces, volatile_ids};
use crate::rounding;
use crate::traits::Traits;
use crate::weight::Weight;
use ursa_ir::Result;
use ursa_ir::debug::attach_lines;
use ursa_ir::intrinsics::{Intrinsic, Scope};
use ursa_llvm::{Effort, Module, Target, Value};

const INLINE: &str = "always-inline,globaldce";

/// Folds the ids and the known arguments into the kernel, and gets its private variables into
/// registers.
const PROMOTE: &str =
    "function(sroa<modify-cfg>,early-cse<memssa>,simplifycfg,instcombine<no-verify-fixpoint>)";

/// What follows. Nothing here widens induction variables or moves code into phis, either of which
/// would hide that an address is contiguous.
const CLEAN_UP: &str = "function(\
    loop-mssa(loop-rotate,licm),simplifycfg,loop(loop-deletion,loop-unroll-full),\
    sroa<modify-cfg>,gvn<no-pre>,correlated-propagation,instcombine<no-verify-fixpoint>,\
    adce,simplifycfg),globaldce";

/// The two without the passes whose time grows faster than the kernel.
const CLEAN_UP_LIGHTLY: &str = "function(sroa,early-cse,simplifycfg,adce),globaldce";

/// The form of control flow that the vectoriser takes.
const STRUCTURE: &str = "function(lower-switch,loop-simplify,lcssa)";

/// The vectoriser's variables become registers, and its repeated address arithmetic is shared.
/// `instcombine` is left out: it would narrow the masks to single bits again.
const FINISH_VECTOR: &str = "function(sroa,instsimplify,early-cse<memssa>,adce,simplifycfg,\
    loop-mssa(licm),early-cse,instsimplify,adce,simplifycfg)";

/// Even at the least effort, a vector instruction is slow enough to generate to be worth removing.
const FINISH_PLAIN_VECTOR: &str = "function(early-cse,adce)";

/// Scalar code is ordinary code, and may hold `float4` arithmetic or loops of its own to vectorise.
const PREPARE_SCALAR: &str = "always-inline,function(sroa,instcombine<no-verify-fixpoint>,\
    simplifycfg,early-cse<memssa>,loop-mssa(loop-rotate,licm),loop(indvars))";
const FINISH_SCALAR: &str = "function(loop-vectorize,slp-vectorizer,vector-combine,\
    instcombine<no-verify-fixpoint>,simplifycfg)";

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

type Verdict<T> = Result<std::result::Result<T, Declined>>;

/// What a kernel is ready for.
#[derive(Clone, Copy)]
pub enum Ready {
    /// The vectoriser, at the best width.
    Lanes,
    /// The vectoriser, at width 1 if that is right.
    Scalar(WidthReason),
    /// To be run as it is.
    Alone(WidthReason),
}

/// The vectoriser's verdict on the kernel, which `scalar` holds.
pub fn vectorise(scalar: &mut Module, variant: &Variant, target: &Target) -> Verdict<Vectorised> {
    let machine = machine(target);
    Ok(
        clean_up(scalar, variant, target)?.and_then(|ready| match ready {
            Ready::Lanes => ursa_lanes::vectorise(scalar, variant, &machine),
            Ready::Alone(reason) => Ok(ursa_lanes::run_alone(scalar, variant, reason)),
            Ready::Scalar(reason) => {
                let narrow = Variant {
                    width: Some(1),
                    ..variant.clone()
                };
                let mut vectorised = ursa_lanes::vectorise(scalar, &narrow, &machine)?;
                if vectorised.reason == WidthReason::Forced {
                    vectorised.reason = reason;
                }
                Ok(vectorised)
            }
        }),
    )
}

/// Brings scalar IR into the form that the vectoriser takes, as far as its weight allows.
pub fn clean_up(scalar: &mut Module, variant: &Variant, target: &Target) -> Verdict<Ready> {
    rounding::settle(scalar, target, |module, kernel, target| {
        // The first launch waits for this step, and every tier must take it alike.
        let (_, is_heavy) = inlining::mark(module, kernel, &FIRST);
        (cleaning_target(module, target), is_heavy)
    })?;
    let limits = limits::of_kernel(variant, has_sub_groups(scalar));
    let is_first = variant.tier != Tier::Tuned;
    scalar.link_ir(ursa_lanes::prelude(scalar, variant))?;
    let Some(kernel) = scalar.function(KERNEL) else {
        return Ok(Err(Declined::NoKernel));
    };
    let (weight, is_plain) = inlining::mark(scalar, kernel, limits);
    if weight.is_longer_than(HEAVIEST) {
        return Ok(Err(Declined::TooLarge));
    }
    let reason = |weight: Weight| match weight.is_more_tangled_than(limits.in_lanes) {
        true => WidthReason::Tangle,
        false => WidthReason::Length,
    };
    let is_alone = |scalar: &Module| {
        ursa_lanes::can_run_alone(scalar, variant) && !Traits::of(scalar).may_wait
    };
    let target = cleaning_target(scalar, target);
    let run = |scalar: &mut Module, passes: &str| scalar.run_passes(&target, passes);
    if is_plain && is_first {
        run(scalar, INLINE)?;
        if is_alone(scalar) {
            return Ok(Ok(Ready::Alone(reason(weight))));
        }
    }
    if weight.exceeds(TUNED.cleaned) {
        run(scalar, &format!("{INLINE},{CLEAN_UP_LIGHTLY}"))?;
    } else if spaces::has_local(scalar) || volatile_ids::may_have(scalar) {
        run(scalar, &format!("{INLINE},{PROMOTE}"))?;
        let kernel = scalar.function(KERNEL).expect("it is exported");
        spaces::separate(scalar, kernel);
        volatile_ids::release(kernel);
        run(scalar, CLEAN_UP)?;
    } else {
        run(scalar, &format!("{INLINE},{PROMOTE},{CLEAN_UP}"))?;
    }
    // Much may have been folded away, or unrolled.
    let kernel = scalar.function(KERNEL).expect("it is exported");
    let cleaned = Weight::of(scalar, kernel);
    let ready = match cleaned.exceeds(limits.in_lanes) {
        false if is_plain && is_first => Ready::Scalar(reason(weight)),
        false => Ready::Lanes,
        true if is_alone(scalar) => return Ok(Ok(Ready::Alone(reason(cleaned)))),
        true if cleaned.exceeds(IMPORTED) => return Ok(Err(Declined::TooTangled)),
        true => Ready::Scalar(reason(cleaned)),
    };
    scalar.make_reducible(KERNEL);
    run(scalar, STRUCTURE)?;
    Ok(Ok(ready))
}

fn cleaning_target(module: &Module, target: &Target) -> Target {
    let is_wide = |value: Value| {
        value.kind().vector().is_some() && 8 * module.layout().size(value.kind()) > 256
    };
    // LLVM would count a `float16` operation as one when it unrolls, and we make sixteen of it.
    if (module.functions().flat_map(Value::instructions)).any(is_wide) {
        return target.narrowed();
    }
    // It sets up the CPU again for functions that differ in these from the work-group function.
    let bits = target.vector_bits().to_string();
    for function in module.functions().filter(|it| !it.is_declaration()) {
        function.set_attribute("min-legal-vector-width", &bits);
        function.set_attribute("prefer-vector-width", &bits);
    }
    target.clone()
}

fn has_sub_groups(module: &Module) -> bool {
    let used = module.functions().filter(|function| function.is_used());
    let mut intrinsics = used.filter_map(|function| Intrinsic::from_name(&function.name()));
    intrinsics.any(|each| each.scope() == Some(Scope::SubGroup))
}

/// The module that [`vectorise`] left, with its output, and the effort that its code is worth.
pub fn finish(
    mut module: Module,
    vectorised: &Vectorised,
    variant: &Variant,
    target: &Target,
) -> Result<(Module, Effort)> {
    // Host arrays often break the promise of a vector's alignment.
    let outlined = module.functions().filter(|it| it.name() != KERNEL);
    (outlined.flat_map(Value::instructions)).for_each(Value::forget_alignment);
    module.append(&attach_lines(vectorised.text.clone()))?;
    module.discard(KERNEL);
    let is_scalar = vectorised.metadata.strategy.width == 1;
    let is_plain = matches!(vectorised.reason, WidthReason::Length | WidthReason::Tangle);
    let is_heavy = || Weight::of_heaviest(&module).exceeds(limits::of(variant).optimised);
    if is_plain && variant.tier != Tier::Tuned || is_heavy() {
        if !is_scalar {
            module.run_passes(target, FINISH_PLAIN_VECTOR)?;
        }
        return Ok((module, Effort::None));
    }
    let instructions = module.functions().flat_map(Value::instructions);
    let is_short = instructions.count() <= LONGEST_POLISHED;
    let has_time = variant.is_hot() || vectorised.reason == WidthReason::Walks;
    let passes = match is_scalar && has_time && is_short {
        true => {
            rounding::vectorise_sums(&mut module, target)?;
            module.run_passes(target, PREPARE_SCALAR)?;
            super::wraps::hide(&module);
            FINISH_SCALAR
        }
        false => FINISH_VECTOR,
    };
    let unroll = if vectorised.unrolls { UNROLL } else { "" };
    module.run_passes(target, &format!("always-inline,{passes}{unroll}"))?;
    if !machine(target).has_mask_registers {
        super::blends::keep(&module);
    }
    let effort = match variant.is_hot() {
        true => Effort::Default,
        false => Effort::Less,
    };
    Ok((module, effort))
}
