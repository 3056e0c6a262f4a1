//! One compiled variant: making it, what the disk cache keeps of it, and what it says of itself.

use std::time::Instant;

use ursa_lanes::{Declined, Loops, RUN, Scalar, State, Variant, Vectorised};

use super::pipeline;
use super::plan::WorkGroupFunction;
use crate::kernel::{Artifact, Loaded};
use crate::llvm::{Effort, Module};
use crate::wire::{Reader, Writer, malformed};
use crate::{Kernel, Report, Result};

pub struct Code {
    /// `None` if the kernel was declined.
    pub function: Option<WorkGroupFunction>,
    pub state: State,
    /// The size of its object file.
    pub bytes: u64,
    pub frame_bytes: u64,
    /// The arguments that are worth specialising on.
    pub scalars: Vec<Scalar>,
    /// Whether the tuned tier would give other code even without them.
    pub can_be_tuned: bool,
    /// See [`Vectorised::waits`]. A flat variant then has no code.
    pub waits: bool,
    pub report: Report,
    pub loaded: Loaded,
}

impl Code {
    /// From the disk cache, or else compiled from the module that `scalar` gives.
    pub fn load(
        kernel: &Kernel,
        variant: &Variant,
        scalar: impl FnOnce() -> Result<Module>,
    ) -> Result<Code> {
        let key = format!("{variant:?}");
        let loaded = kernel.load_variant(key.as_bytes(), || compile(kernel, variant, scalar()?))?;
        let mut reader = Reader(&loaded.metadata);
        let facts = reader.text()?.lines().map(str::to_owned).collect();
        let mut numbers = std::iter::from_fn(|| reader.number().ok());
        let waits = numbers.next() == Some(1);
        let width = numbers.next().map(|width| width as u32);
        let [
            exchange_bytes,
            chunk_bytes,
            is_per_chunk,
            align,
            can_be_tuned,
            bytes,
        ] = std::array::from_fn(|_| numbers.next().unwrap_or(0));
        let is_small = |number: u64| u32::try_from(number).is_ok();
        let is_sound = |width: u32| {
            width > 0 && align.is_power_of_two() && is_small(align | exchange_bytes | bytes)
        };
        if !width.is_none_or(is_sound) {
            return Err(malformed("a cache entry holds impossible sizes"));
        }
        let scalars = numbers.map(|both| Scalar {
            offset: (both >> 8) as u32,
            bytes: both as u8 as u32,
        });
        let address = width.map(|_| loaded.symbol(RUN)).transpose()?;
        let report = Report { width, facts };
        if width.is_some() || !waits {
            kernel.announce(&report, variant)?;
        }
        Ok(Code {
            // SAFETY: that is the function's type, and `loaded` lives as long as this address.
            function: address
                .map(|at| unsafe { std::mem::transmute::<usize, WorkGroupFunction>(at) }),
            state: State {
                exchange_bytes,
                chunk_bytes,
                is_per_chunk: is_per_chunk != 0,
                align,
            },
            bytes,
            frame_bytes: loaded.frame_bytes,
            scalars: scalars.collect(),
            can_be_tuned: can_be_tuned != 0,
            waits,
            report,
            loaded,
        })
    }
}

fn effort(variant: &Variant) -> Effort {
    if variant.is_hot() {
        Effort::Default
    } else {
        Effort::Less
    }
}

/// Compiles the variant again, as text. Runs inside `isolated`.
pub fn assembly(kernel: &Kernel, variant: &Variant) -> Result<String> {
    let target = &kernel.settings().target;
    let Ok(vectorised) = pipeline::vectorise(kernel.scalar_module()?, variant, target)? else {
        return Ok(String::new());
    };
    pipeline::finish(&vectorised, variant, target)?.emit_assembly(target, effort(variant))
}

fn compile(kernel: &Kernel, variant: &Variant, scalar: Module) -> Result<Artifact> {
    let (settings, start) = (kernel.settings(), Instant::now());
    let mut metadata = Writer::default();
    let verdict = match kernel.traits()? {
        traits if traits.calls_pointers => Err(Declined::IndirectCall),
        traits if traits.unbounded_stack => Err(Declined::UnboundedStack),
        _ => pipeline::vectorise(scalar, variant, &settings.target)?,
    };
    let mut without_code = |fact: String, waits: bool| {
        metadata.bytes(fact.as_bytes());
        metadata.number(waits.into());
        Ok(Artifact {
            metadata: std::mem::take(&mut metadata.0),
            ..Artifact::default()
        })
    };
    let vectorised = match verdict {
        Ok(Vectorised { waits: true, .. }) if matches!(variant.loops, Loops::Flat { .. }) => {
            return without_code(String::new(), true);
        }
        Ok(vectorised) => vectorised,
        Err(reason) => {
            let fact = format!("It is not vectorised because {reason}.");
            settings.note(format_args!("{}: {fact}", kernel.info().name));
            return without_code(fact, false);
        }
    };
    let module = pipeline::finish(&vectorised, variant, &settings.target)?;
    let object = module.emit_object(&settings.target, effort(variant))?;

    let Vectorised {
        width,
        state,
        scalars,
        ..
    } = &vectorised;
    let mut facts = describe(&vectorised);
    facts.push(format!("It compiled in {:.0?}.", start.elapsed()));
    metadata.bytes(facts.join("\n").as_bytes());
    let sizes = [
        state.exchange_bytes,
        state.chunk_bytes,
        state.is_per_chunk.into(),
        state.align,
        vectorised.can_be_tuned.into(),
        object.bytes.len() as u64,
    ];
    let scalars = scalars
        .iter()
        .map(|s| u64::from(s.offset) << 8 | u64::from(s.bytes));
    [vectorised.waits.into(), u64::from(*width)]
        .into_iter()
        .chain(sizes)
        .chain(scalars)
        .for_each(|n| metadata.number(n));
    Ok(Artifact {
        object,
        metadata: metadata.0,
    })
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
