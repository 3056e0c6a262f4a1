//! The ways of running a kernel, and their names on the command line.

use super::Failure;
use serde::{Deserialize, Serialize};
use std::fmt::{self, Display};
use std::str::FromStr;
use ursa_exec::Target;
use ursa_exec::check::Level;
use ursa_exec::{Executor, Settings, Specialise};

const WIDTHS: [Option<u32>; 7] = [
    Some(1),
    Some(4),
    Some(8),
    Some(16),
    Some(32),
    Some(64),
    None,
];
/// Wide code takes long to compile, so it is drawn less often.
const WIDTH_WEIGHTS: [usize; 7] = [6, 24, 16, 6, 2, 1, 5];
/// Both executors are held to the model, so the reference need not run every time.
const REFERENCE_EVERY: u64 = 10;
/// A level without masked memory access or gathers, which any host of this architecture can run.
const OLD_CPU: Option<&str> = if cfg!(target_arch = "x86_64") {
    Some("x86-64-v2")
} else {
    None
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Config {
    Reference,
    Fast {
        width: Option<u32>,
        specialised: bool,
        old_cpu: bool,
    },
    Checked,
    /// Only addresses and barriers, so that most accesses take the quick path. Specialised.
    MemoryChecked,
    OpenCl,
}

impl Config {
    /// The reference executor, and every width both generic and specialised.
    pub fn all() -> Vec<Self> {
        let variants = |width| {
            [false, true].map(|specialised| Self::Fast {
                width,
                specialised,
                old_cpu: false,
            })
        };
        [Self::Reference]
            .into_iter()
            .chain(WIDTHS.into_iter().flat_map(variants))
            .collect()
    }

    /// One variant of the fast path, and for some seeds the reference executor.
    pub fn sample(seed: u64) -> Vec<Self> {
        let mut rng = fastrand::Rng::with_seed(!seed);
        let widths = WIDTHS
            .into_iter()
            .zip(WIDTH_WEIGHTS)
            .flat_map(|(width, weight)| vec![width; weight]);
        let widths: Vec<_> = widths.collect();
        // A frontier gets code of its own only if it is hot, and the width is the compiler's choice.
        let is_frontier = crate::generate::is_frontier(seed);
        let fast = Self::Fast {
            width: widths[rng.usize(..widths.len())].filter(|_| !is_frontier),
            specialised: rng.u32(..3) == 0 || is_frontier,
            old_cpu: rng.u32(..16) == 0,
        };
        if seed.is_multiple_of(REFERENCE_EVERY) {
            vec![Self::Reference, fast]
        } else {
            vec![fast]
        }
    }

    pub fn settings(self) -> Result<Settings, Failure> {
        let mut settings = Settings {
            target: Settings::from_env()?.target,
            verifies: true,
            ..Settings::default()
        };
        let Self::Fast {
            width,
            specialised,
            old_cpu,
        } = self
        else {
            match self {
                Self::Checked => settings.check = Some(Level::Full),
                Self::MemoryChecked => {
                    (settings.check, settings.specialise) =
                        (Some(Level::Memory), Specialise::Always);
                }
                _ => settings.executor = Executor::Reference,
            }
            return Ok(settings);
        };
        Ok(Settings {
            target: OLD_CPU
                .filter(|_| old_cpu)
                .map_or(Ok(settings.target.clone()), Target::level)?,
            width,
            specialise: if specialised {
                Specialise::Always
            } else {
                Specialise::Never
            },
            ..settings
        })
    }
}

impl Display for Config {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Reference => write!(out, "reference"),
            Self::Checked => write!(out, "checked"),
            Self::MemoryChecked => write!(out, "memory-checked"),
            Self::OpenCl => write!(out, "opencl"),
            Self::Fast {
                width,
                specialised,
                old_cpu,
            } => {
                let width = width.map_or("auto".into(), |width| width.to_string());
                let variant = if specialised {
                    "specialised"
                } else {
                    "generic"
                };
                write!(
                    out,
                    "{width}-{variant}{}",
                    if old_cpu { "-old" } else { "" }
                )
            }
        }
    }
}

impl FromStr for Config {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let on_old_cpu = Self::all().into_iter().filter_map(|config| match config {
            Self::Fast {
                width, specialised, ..
            } => Some(Self::Fast {
                width,
                specialised,
                old_cpu: true,
            }),
            _ => None,
        });
        let mut known = Self::all().into_iter().chain(on_old_cpu).chain([
            Self::Checked,
            Self::MemoryChecked,
            Self::OpenCl,
        ]);
        known
            .find(|config| config.to_string() == name)
            .ok_or_else(|| format!("no configuration is called {name}"))
    }
}
