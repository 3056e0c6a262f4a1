//! One variant in memory.

use ursa_compiler::fast::{self, Artifact};
use ursa_ir::{Error, Frame, Result};
use ursa_lanes::{RUN, Scalar, State, Variant};

use crate::load::Image;
use crate::source::{Report, Source, Spare};

pub type WorkGroupFunction = unsafe extern "C" fn(*const u8, *const Frame, *mut u8, *mut u8);

#[derive(Default)]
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
    /// See [`Artifact::waits`].
    pub waits: bool,
    pub report: Report,
    image: Option<Image>,
}

impl Code {
    /// From the disk cache, or else compiled. Runs inside `isolated`.
    pub fn load(source: &Source, variant: &Variant, spare: &mut Spare) -> Result<Code> {
        let (settings, traits) = (source.settings(), source.outline(spare)?.traits);
        let compile = || {
            let (mut variant, target) = (variant.clone(), &settings.target);
            if settings.rank > 0 {
                let all = fast::candidates(source.scalar_ir(spare)?, traits, &variant, target)?;
                variant.strategy = all.into_iter().cycle().nth(settings.rank);
            }
            fast::compile(source.scalar_ir(spare)?, traits, &variant, target)
        };
        let Artifact { code, waits, facts } = source.cached(&format!("{variant:?}"), compile)?;
        let report = Report {
            width: code.as_ref().map(|(_, it)| it.strategy.width),
            facts,
        };
        if let Some(listings) = settings.explain.filter(|_| !report.facts.is_empty()) {
            let text =
                source.describe(&format!(" ({variant})"), &report, Some(variant), listings)?;
            ursa_os::log::print(format_args!("{}", text.trim_end()));
        }
        let Some((object, metadata)) = code else {
            (report.facts.iter()).for_each(|fact| {
                ursa_os::log::note(format_args!("{}: {fact}", source.info().name))
            });
            return Ok(Code {
                waits,
                report,
                ..Code::default()
            });
        };
        let (width, state) = (metadata.strategy.width, metadata.state);
        let is_small = u32::try_from(state.align | state.exchange_bytes).is_ok();
        if width == 0 || !state.align.is_power_of_two() || !is_small {
            return Err(Error::InvalidBinary(
                "a cache entry holds impossible sizes".into(),
            ));
        }
        let image = source.load(&object)?;
        Ok(Code {
            // SAFETY: that is the function's type, and `image` lives as long as this address.
            function: Some(unsafe {
                std::mem::transmute::<usize, WorkGroupFunction>(image.symbol(RUN)?)
            }),
            state,
            bytes: object.bytes.len() as u64,
            frame_bytes: object.frame_bytes,
            scalars: metadata.scalars,
            can_be_tuned: metadata.can_be_tuned,
            waits,
            report,
            image: Some(image),
        })
    }

    /// The memory that holds its code and constants.
    pub fn span(&self) -> std::ops::Range<usize> {
        self.image.as_ref().map_or(0..0, Image::span)
    }
}
