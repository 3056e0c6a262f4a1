//! What the user's settings mean to the compiler and the executors.

use std::ops::Range;
use std::path::PathBuf;

use ursa_compiler::{Config, Level};
use ursa_ir::Result;
use ursa_ir::debug::Detail;
use ursa_ir::device::{self, Description};
use ursa_lanes::MAX_WIDTH;
use ursa_llvm::Target;
use ursa_os::settings::{Variable, Variables};

use crate::Debugging;

/// How programs are compiled. The default is the host's CPU, the fast path and no disk cache.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The limits and the extensions that programs get (`URSA_GPU`).
    pub device: &'static Description,
    /// The CPU to compile for (`URSA_CPU`).
    pub target: Target,
    /// Which executor runs kernels (`URSA_REFERENCE`).
    pub executor: Executor,
    /// What is checked as they run (`URSA_CHECK`).
    pub check: Option<Level>,
    /// Whether kernels with debug information are compiled for a debugger (`URSA_DEBUG`).
    pub debugging: Option<Debugging>,
    /// The lane count that every vectorised kernel must use (`URSA_WIDTH`).
    pub width: Option<u32>,
    /// The strategy of [`Specialise::Always`], counted round and round from the first. For tests.
    pub rank: usize,
    /// When a launch gets code specialised for its range and arguments.
    pub specialise: Specialise,
    /// The folder of the disk cache (`URSA_CACHE_DIR`), or `None` for no cache.
    pub cache_dir: Option<PathBuf>,
    /// Whether to say on standard error how each kernel runs, and with what code (`URSA_EXPLAIN`).
    pub explain: Option<Listings>,
    /// Whether to tell `perf` the names of kernels (`URSA_PROFILE`).
    pub names_code: bool,
    /// Whether a fault in a kernel prints its name, which takes a signal handler (`URSA_CRASH_HINT`).
    pub names_crashes: bool,
    /// Is told when a kernel's code was compiled in the background.
    pub on_compiled: Option<fn(kernel: &str, nanos: Range<u64>)>,
    /// Whether the vectoriser verifies its IR after each pass, as tests have it do.
    pub verifies: bool,
}

/// The ways of running a kernel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Executor {
    /// Work-items are SIMD lanes. A kernel that cannot run so falls back to the other executor.
    #[default]
    Fast,
    /// Unoptimised scalar code, one work-item at a time.
    Reference,
}

/// When the fast path specialises a kernel for a launch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Specialise {
    /// In the background, as its running time earns that.
    #[default]
    Auto,
    /// Not even the size of a group.
    Never,
    /// It starts as a large launch does, and goes on only by [`Kernel::tune`](crate::Kernel::tune).
    OnRequest,
    /// As each launch is prepared.
    Always,
}

/// The code that an explanation ends with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Listings {
    /// LLVM IR, before vectorising.
    pub ir: bool,
    /// Only the fast path gives it.
    pub assembly: bool,
}

impl Settings {
    /// As the `URSA_*` variables of this process ask.
    pub fn from_env() -> Result<Self> {
        Self::from_variables(Variables::read())
    }

    pub fn from_variables(variables: Variables) -> Result<Self> {
        let cpu = variables.cpu.text();
        Ok(Self {
            device: match variables.gpus()? {
                0 => &device::CPU,
                _ => &device::GPU,
            },
            target: cpu.map_or_else(|| Ok(Target::host()), |cpu| Target::level(&cpu))?,
            executor: match variables.reference.choice() {
                Some(_) => Executor::Reference,
                None => Executor::Fast,
            },
            check: check(&variables.check)?,
            debugging: Debugging::from_variables(&variables)?,
            width: width(&variables.width)?,
            rank: 0,
            specialise: Specialise::Auto,
            cache_dir: variables.cache_dir,
            explain: listings(&variables.explain)?,
            names_code: variables.profile.value.is_some(),
            names_crashes: variables.crash_hint.choice().is_some(),
            on_compiled: None,
            verifies: false,
        })
    }

    pub(crate) fn config(&self) -> Config {
        Config {
            device: self.device,
            target: self.target.clone(),
            check: self.check,
            source_folder: self.debugging.as_ref().map(|it| it.source_folder.clone()),
            on_threads: ursa_os::thread::on_threads,
        }
    }

    /// The debug information that OpenCL C gets, whatever its options.
    pub(crate) fn least_detail(&self) -> Detail {
        match &self.debugging {
            Some(debugging) if debugging.is_forced || self.is_checked() => Detail::Full,
            None if self.is_checked() || self.explain.is_some() => Detail::Lines,
            _ => Detail::None,
        }
    }

    pub fn is_checked(&self) -> bool {
        self.check.is_some()
    }
}

fn listings(variable: &Variable) -> Result<Option<Listings>> {
    let Some(text) = variable.choice() else {
        return Ok(None);
    };
    let mut listings = Listings::default();
    for word in text.split(',') {
        match word {
            "1" => {}
            "ir" => listings.ir = true,
            "assembly" => listings.assembly = true,
            _ => Err(variable.invalid("0, 1, ir, assembly or ir,assembly"))?,
        }
    }
    Ok(Some(listings))
}

fn check(variable: &Variable) -> Result<Option<Level>> {
    match variable.choice().as_deref() {
        None => Ok(None),
        Some("1" | "leaks") => Ok(Some(Level::Full)),
        Some("memory") => Ok(Some(Level::Memory)),
        Some(_) => Err(variable.invalid("0, 1, memory or leaks").into()),
    }
}

fn width(variable: &Variable) -> Result<Option<u32>> {
    match variable.text().map(|text| text.parse::<u32>()) {
        None => Ok(None),
        Some(Ok(width)) if width.is_power_of_two() && width <= MAX_WIDTH => Ok(Some(width)),
        Some(_) => Err(variable.invalid(format!("a power of two from 1 to {MAX_WIDTH}")))?,
    }
}
