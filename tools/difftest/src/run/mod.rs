//! Runs a case on an executor, and compares every buffer with the model's.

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
use ursa_exec::{NdRange, Program};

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
    let settings = config.settings()?.into();
    let mut program = match language {
        Language::Spirv => Program::from_spirv(&emit::spirv(&case.kernel), settings),
        Language::OpenClC => {
            Program::from_opencl_c(emit::opencl_c(&case.kernel).as_bytes(), settings)
        }
    }?;
    program.build("-cl-std=CL3.0 -w")?;
    let kernel = program.executable()?.kernel(emit::ENTRY)?;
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

fn range(case: &Case, launch: &Launch) -> NdRange {
    NdRange {
        dims: case.kernel.dimensions as u32,
        global: launch.global,
        offset: launch.offset,
        local: launch.local,
    }
}

/// Gives `run` the arguments for fresh buffers, and checks what it leaves in them.
fn with_buffers<T>(
    case: &Case,
    launch: &Launch,
    footprint: &Footprint,
    run: impl FnOnce(&[u64], &mut Watcher) -> Result<T, Failure>,
) -> Result<T, Failure> {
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
