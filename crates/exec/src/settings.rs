//! The user's settings.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

use ursa_compiler::{Config, Level};
use ursa_ir::{Error, Result};
use ursa_lanes::MAX_WIDTH;
use ursa_llvm::Target;

/// How programs are compiled. The default is the host's CPU, the fast path and no disk cache.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The CPU to compile for (`URSA_CPU`).
    pub target: Target,
    /// Which executor runs kernels (`URSA_REFERENCE`).
    pub executor: Executor,
    /// What is checked as they run (`URSA_CHECK`).
    pub check: Option<Level>,
    /// The lane count that every vectorised kernel must use (`URSA_WIDTH`).
    pub width: Option<u32>,
    /// When a launch gets code specialised for its range and arguments.
    pub specialise: Specialise,
    /// The folder of the disk cache (`URSA_CACHE_DIR`), or `None` for no cache.
    pub cache_dir: Option<PathBuf>,
    /// Whether to say on standard error what is compiled and loaded (`URSA_LOG`).
    pub log: bool,
    /// Whether to say there how each kernel runs, and with what code (`URSA_EXPLAIN`).
    pub explain: Option<Listings>,
    /// Whether to tell `perf` the names of kernels (`URSA_PROFILE`).
    pub names_code: bool,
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
    /// When it is likely to pay.
    #[default]
    Auto,
    Never,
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
    /// Reads the `URSA_*` variables of this process.
    pub fn from_env() -> Result<Self> {
        Self::from_variables(|name| env::var_os(name))
    }

    /// Reads the `URSA_*` variables through `lookup`.
    pub fn from_variables(lookup: impl Fn(&str) -> Option<OsString>) -> Result<Self> {
        let set = |name: &str| lookup(name).filter(|value| !value.is_empty());
        let text = |name: &str| set(name).map(|value| value.to_string_lossy().into_owned());
        let choice = |name: &str| text(name).filter(|value| value != "0");
        let switch = |name: &str| choice(name).is_some();
        let user_cache = || {
            let home = || set("HOME").map(|home| PathBuf::from(home).join(".cache"));
            let base = set("XDG_CACHE_HOME").map(PathBuf::from);
            let base = base.filter(|path| path.is_absolute()).or_else(home)?;
            Some(base.join("ursa"))
        };
        Ok(Self {
            target: text("URSA_CPU")
                .map_or_else(|| Ok(Target::host()), |cpu| Target::level(&cpu))?,
            executor: match switch("URSA_REFERENCE") {
                true => Executor::Reference,
                false => Executor::Fast,
            },
            check: choice("URSA_CHECK").map(parse_level).transpose()?,
            width: text("URSA_WIDTH").map(parse_width).transpose()?,
            specialise: Specialise::Auto,
            cache_dir: match lookup("URSA_CACHE_DIR") {
                Some(folder) if folder.is_empty() => None,
                // The process may change its working directory later.
                Some(folder) => std::path::absolute(folder).ok(),
                None => user_cache(),
            },
            log: switch("URSA_LOG"),
            explain: choice("URSA_EXPLAIN").map(parse_listings).transpose()?,
            names_code: set("URSA_PROFILE").is_some(),
            verifies: false,
        })
    }

    pub(crate) fn config(&self) -> Config {
        Config {
            target: self.target.clone(),
            check: self.check,
            on_threads: ursa_os::on_threads,
        }
    }

    pub fn is_checked(&self) -> bool {
        self.check.is_some()
    }

    /// Prints one line on standard error, if the user asked for a log.
    pub(crate) fn note(&self, line: std::fmt::Arguments) {
        if self.log {
            ursa_os::print(line);
        }
    }
}

fn parse_listings(value: String) -> Result<Listings> {
    let has = |word| value.split(',').any(|part| part == word);
    match value
        .split(',')
        .all(|part| ["1", "ir", "assembly"].contains(&part))
    {
        true => Ok(Listings {
            ir: has("ir"),
            assembly: has("assembly"),
        }),
        false => Err(Error::InvalidSetting {
            name: "URSA_EXPLAIN",
            value,
            expected: "it must be 0, 1, ir, assembly or ir,assembly".into(),
        }),
    }
}

fn parse_level(value: String) -> Result<Level> {
    match value.as_str() {
        "1" => Ok(Level::Full),
        "memory" => Ok(Level::Memory),
        _ => Err(Error::InvalidSetting {
            name: "URSA_CHECK",
            value,
            expected: "it must be 0, 1 or memory".into(),
        }),
    }
}

fn parse_width(value: String) -> Result<u32> {
    match value.parse::<u32>() {
        Ok(width) if width.is_power_of_two() && width <= MAX_WIDTH => Ok(width),
        _ => Err(Error::InvalidSetting {
            name: "URSA_WIDTH",
            value,
            expected: format!("it must be a power of two from 1 to {MAX_WIDTH}"),
        }),
    }
}
