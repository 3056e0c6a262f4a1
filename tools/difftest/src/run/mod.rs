//! Runs a case on an executor, and compares every buffer with the model's. Under fast-math the
//! floats are compared with those of a run on the kernel's first code.

mod buffer;
mod child;
mod config;
mod direct;
mod opencl;
mod pages;

pub use child::in_child;
pub use config::Config;
pub use direct::{Watcher, launch, launch_switching};
pub use pages::Fenced;

use crate::emit::{self, Language};
use crate::kernel::{Case, Launch, Space};
use crate::model::Footprint;
use buffer::Buffer;
use serde::{Deserialize, Serialize};
use ursa_exec::{Kernel, NdRange, Program, Settings};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum Failure {
    #[error("mem{region} from byte {offset} holds {found:02x?}, not {expected:02x?}")]
    WrongBytes {
        region: usize,
        offset: i64,
        expected: Vec<u8>,
        found: Vec<u8>,
    },
    #[error("the kernel was refused: {0}")]
    Refused(String),
    #[error("the process died, {0}")]
    Crash(String),
    #[error("checked mode reported a {0}")]
    FalseAlarm(String),
    #[error("the process hung")]
    Hang,
}

impl From<ursa_exec::Error> for Failure {
    fn from(error: ursa_exec::Error) -> Self {
        Self::Refused(error.to_string())
    }
}

/// How a case that was right ran.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ran {
    /// Why the fast path left it to the reference executor, if it did.
    pub declined: Option<String>,
    /// How often other code took over in the middle of a launch.
    pub switches: usize,
}

/// A fault in the code under test may kill the process: see [`in_child`].
pub fn check(
    case: &Case,
    footprints: &[Footprint],
    language: Language,
    config: Config,
) -> Result<Ran, Failure> {
    if config == Config::OpenCl {
        return opencl::check(case, footprints, language);
    }
    let settings = config.settings()?;
    let kernel = build(case, language, settings.clone())?;
    let first_code = match config {
        _ if case.kernel.fast_math.is_none() => None,
        Config::Switching => Some(kernel.clone()),
        _ => Some(build(case, language, Config::first_code(settings))?),
    };
    // Specialised code would have to be compiled again for a second launch.
    let count = match config {
        Config::Fast { specialised, .. } if specialised => 1,
        Config::Switching => 1,
        _ => usize::MAX,
    };
    let mut launches: Vec<_> = case.launches.iter().zip(footprints).collect();
    if config == Config::Switching {
        launches.sort_by_key(|(shape, _)| std::cmp::Reverse(shape.items()));
    }
    let mut ran = Ran::default();
    for (shape, footprint) in launches.into_iter().take(count) {
        let range = range(case, shape);
        let mut rng =
            fastrand::Rng::with_seed(shape.items() + shape.args.iter().fold(0, |a, b| a ^ b) / 2);
        let first = rng.usize(..4);
        let ranks = [first, first + rng.usize(1..4)];
        let observe = |kernel| observe(kernel, case, shape, footprint);
        let observed = first_code.as_ref().map(observe).transpose()?;
        let footprint = observed.as_ref().unwrap_or(footprint);
        let (launch, switches) = with_buffers(case, shape, footprint, |args, watcher| {
            // SAFETY: the model has shown that the kernel stays inside its buffers.
            Ok(unsafe {
                match config {
                    Config::Switching => launch_switching(&kernel, &range, args, &ranks, watcher)?,
                    _ => (launch(&kernel, &range, args, watcher)?, 0),
                }
            })
        })?;
        ran.switches += switches;
        if launch.is_reference() && matches!(config, Config::Fast { .. } | Config::Switching) {
            ran.declined = Some(kernel.explain(Some(&range))?.facts.join(" "));
        }
    }
    Ok(ran)
}

fn build(case: &Case, language: Language, settings: Settings) -> Result<Kernel, Failure> {
    let mut program = match language {
        Language::Spirv => Program::from_spirv(&emit::spirv(&case.kernel), settings.into()),
        Language::OpenClC => {
            Program::from_opencl_c(emit::opencl_c(&case.kernel).as_bytes(), settings.into())
        }
    }?;
    let math = case.kernel.fast_math.as_deref().unwrap_or_default();
    program.build(&format!("-cl-std=CL3.0 -w {math}"))?;
    Ok(program.executable()?.kernel(emit::ENTRY)?)
}

/// The model's footprint, but with the floats that `kernel` leaves.
fn observe(
    kernel: &Kernel,
    case: &Case,
    shape: &Launch,
    footprint: &Footprint,
) -> Result<Footprint, Failure> {
    let (args, mut buffers) = buffers(case, shape, footprint);
    let mut watcher = Watcher::default();
    watcher
        .objects
        .extend(buffers.iter().map(Buffer::as_object));
    // SAFETY: the model has shown that the kernel stays inside its buffers.
    unsafe { launch(kernel, &range(case, shape), &args, &mut watcher) }?;
    let mut observed = footprint.clone();
    for buffer in &mut buffers {
        if case.kernel.regions[buffer.region].element.is_float() {
            observed[buffer.region] = buffer.touched_as_it_is();
        }
    }
    Ok(observed)
}

fn range(case: &Case, launch: &Launch) -> NdRange {
    NdRange {
        dims: case.kernel.dimensions as u32,
        global: launch.global,
        offset: launch.offset,
        local: launch.local,
    }
}

/// The arguments of a launch, and the fresh buffers among them.
fn buffers<'a>(
    case: &Case,
    launch: &Launch,
    footprint: &'a Footprint,
) -> (Vec<u64>, Vec<Buffer<'a>>) {
    let (mut args, mut buffers) = (launch.args.clone(), Vec::new());
    for (index, region) in case
        .kernel
        .regions
        .iter()
        .enumerate()
        .filter(|(_, region)| region.passed_in)
    {
        if region.space == Space::Local {
            args.push(region.bytes.into());
            continue;
        }
        let buffer = Buffer::new(
            index,
            &footprint[index],
            region.align,
            region.contents % 3 == 0,
        );
        args.push(buffer.address());
        buffers.push(buffer);
    }
    (args, buffers)
}

/// Gives `run` the arguments for fresh buffers, and checks what it leaves in them.
fn with_buffers<T>(
    case: &Case,
    launch: &Launch,
    footprint: &Footprint,
    run: impl FnOnce(&[u64], &mut Watcher) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let (args, mut buffers) = buffers(case, launch, footprint);
    let mut watcher = Watcher::default();
    watcher
        .objects
        .extend(buffers.iter().map(Buffer::as_object));
    let result = run(&args, &mut watcher)?;
    if let Some(fault) = watcher.faults.take().first() {
        return Err(Failure::FalseAlarm(format!("{}{fault}", fault.kind)));
    }
    buffers
        .iter_mut()
        .try_for_each(Buffer::compare_with_model)?;
    Ok(result)
}
