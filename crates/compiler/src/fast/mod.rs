//! Compiles a variant of a kernel for the fast path, in which work-items are SIMD lanes.

mod inlining;
mod pipeline;

use std::time::Instant;

use serde::{Deserialize, Serialize};
use ursa_ir::Result;
use ursa_lanes::{Declined, Loops, Scalar, State, Variant, Vectorised};
use ursa_llvm::{Effort, Module, Object, Target};

use crate::traits::Traits;
pub use pipeline::clean_up;

#[derive(Serialize, Deserialize)]
pub struct Artifact {
    /// `None` if the kernel was declined.
    pub code: Option<Code>,
    /// See [`Vectorised::waits`]. A flat variant then has no code.
    pub waits: bool,
    /// What the compiler did or could not do, a sentence each.
    pub facts: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Code {
    pub object: Object,
    pub width: u32,
    pub state: State,
    /// The arguments that are worth specialising on.
    pub scalars: Vec<Scalar>,
    /// Whether the tuned tier would give other code even without them.
    pub can_be_tuned: bool,
}

pub fn compile(
    mut scalar: Module,
    traits: Traits,
    variant: &Variant,
    target: &Target,
) -> Result<Artifact> {
    let start = Instant::now();
    let verdict = match traits {
        _ if traits.calls_pointers => Err(Declined::IndirectCall),
        _ if traits.unbounded_stack => Err(Declined::UnboundedStack),
        _ => pipeline::vectorise(&mut scalar, variant, target)?,
    };
    let without_code = |facts, waits| {
        Ok(Artifact {
            code: None,
            waits,
            facts,
        })
    };
    let vectorised = match verdict {
        Ok(Vectorised { waits: true, .. }) if matches!(variant.loops, Loops::Flat { .. }) => {
            return without_code(Vec::new(), true);
        }
        Ok(vectorised) => vectorised,
        Err(reason) => {
            return without_code(
                vec![format!("It is not vectorised because {reason}.")],
                false,
            );
        }
    };
    let object = pipeline::finish(scalar, &vectorised, variant, target)?
        .emit_object(target, effort(variant))?;
    let mut facts = describe(&vectorised);
    facts.push(format!("It compiled in {:.0?}.", start.elapsed()));
    let Vectorised {
        width,
        state,
        scalars,
        can_be_tuned,
        waits,
        ..
    } = vectorised;
    Ok(Artifact {
        code: Some(Code {
            object,
            width,
            state,
            scalars,
            can_be_tuned,
        }),
        waits,
        facts,
    })
}

/// The variant's code as text.
pub fn assembly(mut scalar: Module, variant: &Variant, target: &Target) -> Result<String> {
    let Ok(vectorised) = pipeline::vectorise(&mut scalar, variant, target)? else {
        return Ok(String::new());
    };
    pipeline::finish(scalar, &vectorised, variant, target)?.emit_assembly(target, effort(variant))
}

fn effort(variant: &Variant) -> Effort {
    if variant.is_hot() {
        Effort::Default
    } else {
        Effort::Less
    }
}

fn describe(vectorised: &Vectorised) -> Vec<String> {
    let Vectorised {
        width,
        reason,
        regions,
        state,
        facts,
        ..
    } = vectorised;
    let counts = [
        (facts.gathers, "Loads that gather their lanes"),
        (facts.scatters, "Stores that scatter their lanes"),
        (
            facts.divergent_loops,
            "Loops that run until their slowest lane is done",
        ),
        (facts.streaming_stores, "Stores that bypass the cache"),
        (facts.calls, "Calls made lane by lane"),
        (*regions as u32 - 1, "Barriers"),
    ];
    let counted = counts.into_iter().filter(|&(count, _)| count > 0);
    let mut sentences = vec![format!("The width is {width}: {reason}.")];
    sentences.extend(counted.map(|(count, what)| format!("{what}: {count}.")));
    if facts.defers_atomics {
        sentences.push("Each thread adds up its atomic updates before it makes them.".into());
    }
    if vectorised.waits {
        sentences
            .push("An item may wait for another, so its groups start one by one, in order.".into());
    }
    if state.chunk_bytes > 0 {
        let bytes = state.chunk_bytes.div_ceil(u64::from(*width));
        sentences.push(format!(
            "Private arrays and state across barriers: {bytes} bytes for each item."
        ));
    }
    sentences
}
