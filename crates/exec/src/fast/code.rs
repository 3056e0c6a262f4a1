//! One variant of a kernel in memory.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use ursa_builtins::image::Descriptor;
use ursa_compiler::fast::{self, Artifact};
use ursa_ir::limits::ALIGNMENT;
use ursa_ir::{Argument, ArgumentKind, Error, Field, Frame, KernelInfo, Result};
use ursa_lanes::{Form, MARGIN, Metadata, RUN, Scalar, Strategy, Tier, Variant};

use super::class::Class;
use super::grid::Grid;
use crate::load::Image;
use crate::range::Geometry;
use crate::source::{Report, Source, Spare};

type WorkGroupFunction = unsafe extern "C" fn(*const u8, *const Frame, *mut u8, *mut u8);

/// What tells a kernel's variants apart.
#[derive(Clone, Debug, PartialEq)]
pub struct Key {
    pub class: Class,
    pub tier: Tier,
    /// Empty but for tuned code.
    pub tuning: Tuning,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tuning {
    /// The arguments that are compiled in, with their values.
    pub scalars: Vec<(Scalar, u64)>,
    /// `None` for the first in rank.
    pub strategy: Option<Strategy>,
}

impl Key {
    /// Of code that a launch can start on, whatever its arguments.
    pub fn first(class: Class, tier: Tier) -> Key {
        let tuning = Tuning::default();
        Key {
            class,
            tier,
            tuning,
        }
    }

    pub fn tuned(class: Class, tuning: &Tuning) -> Key {
        let (tier, tuning) = (Tier::Tuned, tuning.clone());
        Key {
            class,
            tier,
            tuning,
        }
    }

    pub fn variant(&self, source: &Source) -> Variant {
        let Tuning { scalars, strategy } = self.tuning.clone();
        Variant {
            loops: self.class.loops,
            ids: self.class.ids,
            tier: self.tier,
            least_items: self.class.least_items,
            scalars,
            sub_group_size: source.info().sub_group_size,
            largest_group: source.settings().device.work_group_size as u32,
            width: source.settings().width,
            strategy,
            verifies: source.settings().verifies,
        }
    }

    /// What the disk cache calls it.
    pub fn label(&self, source: &Source) -> String {
        format!("{:?}", self.variant(source))
    }
}

pub fn read(args: &[u8], scalar: Scalar) -> Option<u64> {
    let bytes = args.get(scalar.offset as usize..)?;
    let bytes = bytes.get(..scalar.bytes as usize)?.iter().rev();
    Some(bytes.fold(0, |value, &byte| value << 8 | u64::from(byte)))
}

/// The layouts of images and the samplers, which decide most of what a read does, and then what
/// the compiler asks for. An image's size is left out, since a pyramid has many.
fn worth_knowing(info: &KernelInfo, asked: &[Scalar]) -> Vec<Scalar> {
    let setting = |argument: &Argument| {
        let (start, bytes) = match argument.kind {
            ArgumentKind::Image(_) => (Descriptor::LAYOUT, 8),
            ArgumentKind::Sampler => (0, 4),
            _ => return None,
        };
        let offset = (argument.offset + start) as u32;
        Some(Scalar { offset, bytes })
    };
    let is_plain = |scalar: &&Scalar| {
        let after = (info.args).partition_point(|it| it.offset <= scalar.offset as usize);
        info.args[..after].last().and_then(setting).is_none()
    };
    let settings = info.args.iter().filter_map(setting);
    settings
        .chain(asked.iter().filter(is_plain).copied())
        .collect()
}

/// Is told the arguments worth knowing, early in a compilation. The cache makes no call.
pub type Preview<'a> = &'a dyn Fn(&[Scalar]);

/// What came of compiling a variant.
pub enum Outcome {
    Code(Arc<Code>),
    /// An item may wait for another, which flat code cannot serve.
    NeedsGroups,
    Declined(Report),
}

pub struct Code {
    pub key: Key,
    pub metadata: Metadata,
    pub frame_bytes: u64,
    /// See [`Artifact::waits`].
    pub waits: bool,
    /// The CPU time that it took to compile, in whichever process did so.
    pub compile_nanos: u64,
    pub report: Report,
    function: WorkGroupFunction,
    image: Image,
}

impl Outcome {
    /// From the disk cache, or else compiled. Runs inside `isolated`.
    pub fn of(key: &Key, source: &Source, spare: &mut Spare, preview: Preview) -> Result<Outcome> {
        let (settings, traits) = (source.settings(), source.outline(spare)?.traits);
        let variant = &key.variant(source);
        let compile = || {
            let start = ursa_os::thread_cpu_nanos();
            let scalar = source.scalar_ir(spare)?;
            let preview = |it: &Metadata| preview(&worth_knowing(source.info(), &it.scalars));
            let artifact = fast::compile(scalar, traits, variant, &settings.target, preview)?;
            Ok((artifact, ursa_os::thread_cpu_nanos() - start))
        };
        let (artifact, compile_nanos) = source.cached(&key.label(source), compile)?;
        let Artifact { code, waits, facts } = artifact;
        if code.is_none() && waits {
            return Ok(Outcome::NeedsGroups);
        }
        let mut report = Report {
            width: code.as_ref().map(|(_, it)| it.strategy.width),
            facts,
        };
        let time = std::time::Duration::from_nanos(compile_nanos);
        (report.facts).extend(code.as_ref().map(|_| format!("It compiled in {time:.0?}.")));
        if let Some(listings) = settings.explain {
            let purpose = format!(" ({variant})");
            let text = source.describe(&purpose, &report, Some(variant), listings)?;
            ursa_os::log::print(format_args!("{}", text.trim_end()));
        }
        let Some((object, mut metadata)) = code else {
            for fact in &report.facts {
                ursa_os::log::note(format_args!("{}: {fact}", source.info().name));
            }
            return Ok(Outcome::Declined(report));
        };
        let (width, state) = (metadata.strategy.width, metadata.state);
        let is_small = u32::try_from(state.align | state.exchange_bytes).is_ok();
        if !width.is_power_of_two() || !state.align.is_power_of_two() || !is_small {
            return Err(Error::InvalidBinary(
                "a cache entry holds impossible sizes".into(),
            ));
        }
        metadata.scalars = worth_knowing(source.info(), &metadata.scalars);
        let image = source.load(&object)?;
        Ok(Outcome::Code(Arc::new(Code {
            key: key.clone(),
            metadata,
            frame_bytes: object.frame_bytes,
            waits,
            compile_nanos,
            report,
            // SAFETY: that is the function's type, and `image` lives as long as this address.
            function: unsafe {
                std::mem::transmute::<usize, WorkGroupFunction>(image.symbol(RUN)?)
            },
            image,
        })))
    }

    pub fn code(&self) -> Option<&Arc<Code>> {
        match self {
            Outcome::Code(code) => Some(code),
            _ => None,
        }
    }
}

impl Code {
    pub fn width(&self) -> u32 {
        self.metadata.strategy.width
    }

    /// Whether the arguments that it has compiled in are these.
    pub fn takes(&self, args: &[u8]) -> bool {
        let mut known = self.key.tuning.scalars.iter();
        known.all(|&(scalar, value)| read(args, scalar) == Some(value))
    }

    /// The private memory of the items that one thread has under way.
    pub fn state_bytes(&self, geometry: &Geometry) -> u64 {
        let chunks = ((geometry.group_size() - 1) >> self.width().ilog2()) + 1;
        self.metadata.state.bytes(chunks)
    }

    /// What the groups that one thread has under way need, if each needs `bytes`.
    fn local_bytes(&self, geometry: &Geometry, bytes: u64) -> u64 {
        match self.metadata.strategy.form {
            Form::Interleaved if geometry.group_size() == 1 => {
                bytes.next_multiple_of(ALIGNMENT as u64) * u64::from(self.width())
            }
            _ => bytes,
        }
    }

    /// Local memory and then the state, each between margins.
    pub fn scratch_bytes(&self, geometry: &Geometry, local_bytes: u64) -> u64 {
        let local_bytes = self.local_bytes(geometry, local_bytes);
        local_bytes + self.metadata.state.align + self.state_bytes(geometry) + 3 * MARGIN
    }

    /// The memory that holds its code and constants.
    pub fn span(&self) -> Range<usize> {
        self.image.span()
    }

    /// # Safety
    /// Its class admits `geometry` and suits `grid`, it takes `args`, and `units` is aligned for its
    /// width. The rest is as for [`Batch::run`](crate::Batch::run).
    pub unsafe fn run(
        &self,
        (geometry, grid, local_bytes): (&Geometry, &Grid, u64),
        args: *const u8,
        scratch: *mut u8,
        units: Range<u64>,
    ) {
        let scratch_bytes = self.scratch_bytes(geometry, local_bytes);
        let local_bytes = self.local_bytes(geometry, local_bytes);
        let local = scratch.wrapping_add(MARGIN as usize);
        let state = local.wrapping_add((local_bytes + MARGIN) as usize);
        let state = state.wrapping_add(state.align_offset(self.metadata.state.align as usize));
        let mut frame = Frame::default();
        frame.set(Field::WorkDim, geometry.dims.into());
        frame.set(Field::LocalBytes, local_bytes);
        frame.set(Field::ScratchBytes, scratch_bytes - 2 * MARGIN);
        for dim in 0..3 {
            frame.set(Field::EnqueuedLocalSize(dim), geometry.local[dim]);
            frame.set(Field::NumGroups(dim), geometry.groups[dim]);
            frame.set(Field::GlobalSize(dim), geometry.global[dim]);
            frame.set(Field::GlobalOffset(dim), geometry.offset[dim]);
        }
        grid.for_each_piece(geometry, units, &mut frame, |frame| {
            // SAFETY: the frame describes a piece of a launch that the code is right for, and the
            // scratch memory is as large as `scratch_bytes` asks.
            unsafe { (self.function)(args, frame, local, state) }
        });
    }
}
