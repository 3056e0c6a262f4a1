//! The ways of running a kernel, and their names on the command line.

use super::Failure;
use crate::generate;
use serde::{Deserialize, Serialize};
use std::fmt::{self, Display};
use std::str::FromStr;
use ursa_exec::Target;
use ursa_exec::check::Level;
use ursa_exec::{Executor, Settings, Specialise};

/// Each with how often it is drawn. Wide code takes long to compile, and so is drawn less.
const PICKS: [(Pick, usize); 15] = [
    (Pick::Width(1), 5),
    (Pick::Width(4), 20),
    (Pick::Width(8), 13),
    (Pick::Width(16), 5),
    (Pick::Width(32), 2),
    (Pick::Width(64), 1),
    (Pick::Rank(0), 5),
    (Pick::Rank(1), 2),
    (Pick::Rank(2), 2),
    (Pick::Rank(3), 2),
    (Pick::Rank(4), 1),
    (Pick::Rank(5), 1),
    (Pick::Rank(6), 1),
    (Pick::Rank(7), 1),
    (Pick::Rank(8), 1),
];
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
        pick: Pick,
        specialised: bool,
        old_cpu: bool,
    },
    /// From the first code to tuned code, and on to another strategy, within one launch.
    Switching,
    Checked,
    /// Only addresses and barriers, so that most accesses take the quick path. Specialised.
    MemoryChecked,
    OpenCl,
}

/// Which strategy runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Pick {
    Width(u32),
    /// Among the compiler's own candidates, counted round and round. 0 is its choice.
    Rank(usize),
}

impl Pick {
    /// A rival runs only specialised: generic code has no sieve and no tactics to vary.
    fn is_rival(self) -> bool {
        matches!(self, Pick::Rank(1..))
    }
}

impl Config {
    /// The reference executor, and every pick both specialised and, unless it is a rival, generic.
    pub fn all() -> Vec<Self> {
        let variants = |(pick, _): (Pick, usize)| {
            let tiers = [false, true].into_iter().skip(pick.is_rival().into());
            tiers.map(move |specialised| Self::Fast {
                pick,
                specialised,
                old_cpu: false,
            })
        };
        [Self::Reference]
            .into_iter()
            .chain(PICKS.into_iter().flat_map(variants))
            .collect()
    }

    /// One variant of the fast path, and for some seeds the reference executor.
    pub fn sample(seed: u64) -> Vec<Self> {
        let mut rng = fastrand::Rng::with_seed(!seed);
        // A frontier gets a sieve, and a chain is interleaved, only if it is hot and no width is forced.
        let needs_rank = generate::is_frontier(seed) || generate::is_chained(seed);
        let picks = PICKS
            .into_iter()
            .flat_map(|(pick, weight)| vec![pick; weight]);
        let picks = picks.filter(|pick| !needs_rank || matches!(pick, Pick::Rank(..3)));
        let picks: Vec<_> = picks.collect();
        let pick = picks[rng.usize(..picks.len())];
        let fast = Self::Fast {
            pick,
            specialised: rng.u32(..3) == 0 || needs_rank || pick.is_rival(),
            old_cpu: rng.u32(..16) == 0,
        };
        if seed.is_multiple_of(REFERENCE_EVERY) {
            vec![Self::Reference, fast]
        } else {
            vec![fast]
        }
    }

    /// Mostly switching, and else tuned code from the start. Scalar code has the most to get wrong.
    pub fn sample_for_fast_math(seed: u64) -> Vec<Self> {
        let mut rng = fastrand::Rng::with_seed(!seed);
        let pick = match rng.u32(..10) {
            0..6 => return vec![Self::Switching],
            6..9 => Pick::Width(1),
            _ => PICKS[rng.usize(..PICKS.len())].0,
        };
        vec![Self::Fast {
            pick,
            specialised: true,
            old_cpu: rng.u32(..8) == 0,
        }]
    }

    /// What keeps a kernel on the code that it starts with, on the same executor and CPU.
    pub fn first_code(settings: Settings) -> Settings {
        Settings {
            width: None,
            rank: 0,
            specialise: Specialise::Never,
            ..settings
        }
    }

    pub fn settings(self) -> Result<Settings, Failure> {
        let mut settings = Settings {
            target: Settings::from_env()?.target,
            verifies: true,
            ..Settings::default()
        };
        let Self::Fast {
            pick,
            specialised,
            old_cpu,
        } = self
        else {
            match self {
                Self::Switching => settings.specialise = Specialise::OnRequest,
                Self::Checked => settings.check = Some(Level::Full),
                Self::MemoryChecked => {
                    (settings.check, settings.specialise) =
                        (Some(Level::Memory), Specialise::Always);
                }
                _ => settings.executor = Executor::Reference,
            }
            return Ok(settings);
        };
        match pick {
            Pick::Width(width) => settings.width = Some(width),
            Pick::Rank(rank) => settings.rank = rank,
        }
        Ok(Settings {
            target: OLD_CPU
                .filter(|_| old_cpu)
                .map_or(Ok(settings.target.clone()), Target::level)?,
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
            Self::Switching => write!(out, "switching"),
            Self::Checked => write!(out, "checked"),
            Self::MemoryChecked => write!(out, "memory-checked"),
            Self::OpenCl => write!(out, "opencl"),
            Self::Fast {
                pick,
                specialised,
                old_cpu,
            } => {
                let pick = match pick {
                    Pick::Width(width) => width.to_string(),
                    Pick::Rank(0) => "auto".into(),
                    Pick::Rank(rank) => format!("rival{rank}"),
                };
                let variant = if specialised {
                    "specialised"
                } else {
                    "generic"
                };
                write!(out, "{pick}-{variant}{}", if old_cpu { "-old" } else { "" })
            }
        }
    }
}

impl FromStr for Config {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let on_old_cpu = Self::all().into_iter().filter_map(|config| match config {
            Self::Fast {
                pick, specialised, ..
            } => Some(Self::Fast {
                pick,
                specialised,
                old_cpu: true,
            }),
            _ => None,
        });
        let mut known = Self::all().into_iter().chain(on_old_cpu).chain([
            Self::Switching,
            Self::Checked,
            Self::MemoryChecked,
            Self::OpenCl,
        ]);
        known
            .find(|config| config.to_string() == name)
            .ok_or_else(|| format!("no configuration is called {name}"))
    }
}
