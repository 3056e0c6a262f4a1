//! The one place where the `URSA_*` variables are read. `docs/usage.md` says what they mean.

use std::ffi::OsString;
use std::path::PathBuf;

/// The most devices that `URSA_GPU` may ask for.
pub const MOST_GPUS: usize = 64;

pub struct Variables {
    pub cache_dir: Option<PathBuf>,
    pub check: Variable,
    /// The file in which `ursa run --check` gathers the faults of all its processes.
    pub check_findings: Variable,
    pub cpu: Variable,
    pub crash_hint: Variable,
    pub debug: Variable,
    pub explain: Variable,
    pub gpu: Variable,
    pub log: Variable,
    pub profile: Variable,
    /// When `ursa run --profile` began, in nanoseconds since 1970.
    pub profile_start: Variable,
    pub reference: Variable,
    pub threads: Variable,
    pub width: Variable,
}

impl Variables {
    /// Those of this process, as they are now.
    pub fn read() -> Self {
        Self::with(|name| std::env::var_os(name))
    }

    /// How many GPUs stand in place of the CPU device, or 0.
    pub fn gpus(&self) -> Result<usize, InvalidSetting> {
        match self.gpu.text().map_or(Ok(0), |text| text.parse()) {
            Ok(count @ 0..=MOST_GPUS) => Ok(count),
            _ => Err((self.gpu).invalid(format!("a number of devices from 0 to {MOST_GPUS}"))),
        }
    }

    pub fn with(lookup: impl Fn(&str) -> Option<OsString>) -> Self {
        let variable = |name| Variable {
            name,
            value: lookup(name).filter(|value| !value.is_empty()),
        };
        let user_cache = || {
            let path = |name| variable(name).value.map(PathBuf::from);
            let base = path("XDG_CACHE_HOME").filter(|path| path.is_absolute());
            Some(
                base.or_else(|| Some(path("HOME")?.join(".cache")))?
                    .join("ursa"),
            )
        };
        Self {
            // The process may change its working directory later. An empty path turns it off.
            cache_dir: lookup("URSA_CACHE_DIR")
                .map_or_else(user_cache, |folder| std::path::absolute(folder).ok()),
            check: variable("URSA_CHECK"),
            check_findings: variable("URSA_CHECK_FINDINGS"),
            cpu: variable("URSA_CPU"),
            crash_hint: variable("URSA_CRASH_HINT"),
            debug: variable("URSA_DEBUG"),
            explain: variable("URSA_EXPLAIN"),
            gpu: variable("URSA_GPU"),
            log: variable("URSA_LOG"),
            profile: variable("URSA_PROFILE"),
            profile_start: variable("URSA_PROFILE_START"),
            reference: variable("URSA_REFERENCE"),
            threads: variable("URSA_THREADS"),
            width: variable("URSA_WIDTH"),
        }
    }
}

pub struct Variable {
    pub name: &'static str,
    /// `None` if it is unset or empty.
    pub value: Option<OsString>,
}

#[derive(Debug)]
pub struct InvalidSetting {
    pub name: &'static str,
    pub value: String,
    pub expected: String,
}

impl Variable {
    pub fn text(&self) -> Option<String> {
        Some(self.value.as_ref()?.to_string_lossy().into_owned())
    }

    /// The text of a variable that `0` turns off.
    pub fn choice(&self) -> Option<String> {
        self.text().filter(|text| text != "0")
    }

    /// Refuses the value. `allowed` completes "it must be".
    pub fn invalid(&self, allowed: impl std::fmt::Display) -> InvalidSetting {
        InvalidSetting {
            name: self.name,
            value: self.text().unwrap_or_default(),
            expected: format!("it must be {allowed}"),
        }
    }
}
