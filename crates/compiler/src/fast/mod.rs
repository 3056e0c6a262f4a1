//! Compiles a variant of a kernel for the fast path, in which work-items are SIMD lanes.

mod blends;
mod inlining;
mod limits;
mod pipeline;
mod spaces;
mod volatile_ids;
mod wraps;

use serde::{Deserialize, Serialize};
use ursa_ir::Result;
use ursa_lanes::{Cost, Declined, Form, Loops, Metadata, Strategy, Tactics, Variant, Vectorised};
use ursa_llvm::{Effort, Module, Object, Target};

use crate::byte_dot;
use crate::traits::Traits;
pub use pipeline::clean_up;

#[derive(Serialize, Deserialize)]
pub struct Artifact {
    /// `None` if the kernel was declined.
    pub code: Option<(Object, Metadata)>,
    /// See [`Vectorised::waits`]. A flat variant then has no code.
    pub waits: bool,
    /// What the compiler did or could not do, a sentence each.
    pub facts: Vec<String>,
}

/// `preview` is given the metadata before the code is generated, which takes most of the time.
pub fn compile(
    mut scalar: Module,
    traits: Traits,
    variant: &Variant,
    target: &Target,
    preview: impl FnOnce(&Metadata),
) -> Result<Artifact> {
    let without_code = |facts, waits| {
        Ok(Artifact {
            code: None,
            waits,
            facts,
        })
    };
    let mut vectorised = match vectorise(&mut scalar, traits, variant, target)? {
        Ok(Vectorised { waits: true, .. }) if matches!(variant.loops, Loops::Flat { .. }) => {
            return without_code(Vec::new(), true);
        }
        Ok(vectorised) => vectorised,
        Err(reason) => {
            let fact = format!("It is not vectorised because {reason}.");
            return without_code(vec![fact], false);
        }
    };
    preview(&vectorised.metadata);
    // Such code has no use for the shape or the arguments of a launch.
    let is_as_written = matches!(
        vectorised.metadata.strategy.form,
        Form::OwnVectors | Form::Interleaved
    );
    let is_whole = !inlining::has_left_out(&scalar);
    let (module, effort) = finish(scalar, &vectorised, variant, target)?;
    vectorised.metadata.is_final = is_as_written && is_whole && effort == Effort::Default;
    let object = module.emit_object(target, effort)?;
    vectorised.metadata.is_plain = effort == Effort::None;
    let facts = describe(&vectorised);
    Ok(Artifact {
        code: Some((object, vectorised.metadata)),
        waits: vectorised.waits,
        facts,
    })
}

/// What [`Metadata::candidates`] would be, without generating code.
pub fn candidates(
    mut scalar: Module,
    traits: Traits,
    variant: &Variant,
    target: &Target,
) -> Result<Vec<Strategy>> {
    let verdict = vectorise(&mut scalar, traits, variant, target)?;
    Ok(verdict.map_or(Vec::new(), |it| it.metadata.candidates))
}

fn vectorise(
    scalar: &mut Module,
    traits: Traits,
    variant: &Variant,
    target: &Target,
) -> Result<std::result::Result<Vectorised, Declined>> {
    match traits {
        _ if traits.calls_pointers => Ok(Err(Declined::IndirectCall)),
        _ if traits.unbounded_stack => Ok(Err(Declined::UnboundedStack)),
        _ => pipeline::vectorise(scalar, variant, target),
    }
}

/// The variant's code as text.
pub fn assembly(mut scalar: Module, variant: &Variant, target: &Target) -> Result<String> {
    let Ok(vectorised) = pipeline::vectorise(&mut scalar, variant, target)? else {
        return Ok(String::new());
    };
    let (module, effort) = finish(scalar, &vectorised, variant, target)?;
    module.emit_assembly(target, effort)
}

fn finish(
    mut scalar: Module,
    vectorised: &Vectorised,
    variant: &Variant,
    target: &Target,
) -> Result<(Module, Effort)> {
    byte_dot::define(&mut scalar, &vectorised.text, byte_dot::unit(target))?;
    pipeline::finish(scalar, vectorised, variant, target)
}

fn describe(vectorised: &Vectorised) -> Vec<String> {
    let (metadata, counts) = (&vectorised.metadata, &vectorised.counts);
    let strategy @ Strategy { width, tactics, .. } = metadata.strategy;
    let places = [
        (counts.gathers, "Loads that gather their lanes"),
        (counts.scatters, "Stores that scatter their lanes"),
        (
            counts.divergent_loops,
            "Loops that run until their slowest lane is done",
        ),
        (counts.streaming_stores, "Stores that bypass the cache"),
        (counts.calls, "Calls made lane by lane"),
        (counts.barriers, "Barriers"),
    ];
    let counted = places.into_iter().filter(|&(count, _)| count > 0);
    let mut sentences = vec![format!("The width is {width}: {}.", vectorised.reason)];
    if metadata.is_plain {
        sentences.push("The code is plain: optimising it would take too long.".into());
    }
    sentences.extend(counted.map(|(count, what)| format!("{what}: {count}.")));
    sentences.extend(counts.lines.iter().map(|((file, line), costs)| {
        let costs = Vec::from_iter(costs.iter().map(Cost::to_string)).join(", ");
        // A program's own OpenCL C has no file.
        match file.starts_with('<') {
            true => format!("Line {line}: {costs}."),
            false => format!("{file}:{line}: {costs}."),
        }
    }));
    if counts.defers_atomics {
        sentences.push("Each thread adds up its atomic updates before it makes them.".into());
    }
    if vectorised.waits {
        sentences
            .push("An item may wait for another, so its groups start one by one, in order.".into());
    }
    if metadata.state.chunk_bytes > 0 {
        let bytes = metadata.state.chunk_bytes.div_ceil(u64::from(width));
        sentences.push(format!(
            "Private arrays and state across barriers: {bytes} bytes for each item."
        ));
    }
    // The counts tell of these two.
    let rest = tactics - Tactics::STREAMING_STORES - Tactics::DEFERRED_ATOMICS;
    if !rest.is_empty() {
        sentences.push(format!("Used where they apply: {rest}."));
    }
    let others = metadata.candidates.iter().filter(|&&it| it != strategy);
    let others: Vec<_> = others.map(|other| other.beside(strategy)).collect();
    if !others.is_empty() {
        sentences.push(format!("Other strategies: {}.", others.join("; ")));
    }
    sentences
}
