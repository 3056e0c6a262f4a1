//! `ONEAPI_DEVICE_SELECTOR`: terms `[!]backend:device[,device...]`, joined by `;`.

use ursa_runtime::DeviceKind;

/// The backend that Ursa reports, then those that a selector may also name.
const BACKENDS: [&str; 6] = [
    "opencl",
    "level_zero",
    "cuda",
    "hip",
    "native_cpu",
    "offload",
];
/// A device, a sub-device of it, and a sub-device of that.
pub(super) const LEVELS: usize = 3;

#[derive(Debug, thiserror::Error)]
pub(super) enum SelectorError {
    #[error("the term `{0}` should read backend:devices")]
    Term(String),
    #[error("`{0}` is not a backend")]
    Backend(String),
    #[error("`{0}` should be cpu, gpu, fpga, or up to three numbers or stars joined by dots")]
    Device(String),
}

/// Matches devices by their index at each level. `None` matches any index.
type Pattern = Vec<Option<usize>>;

/// The parts of a selector that concern Ursa.
#[derive(Default)]
pub(super) struct Selector {
    accepted: Vec<Pattern>,
    discarded: Vec<Pattern>,
}

impl Selector {
    pub fn parse(text: &str, kind: Option<DeviceKind>) -> Result<Self, SelectorError> {
        let text = text.to_ascii_lowercase();
        let terms = || text.split(';').filter(|term| !term.is_empty());
        let mut selector = Self::default();
        terms().try_for_each(|term| selector.add(term, kind))?;
        if terms().all(|term| term.starts_with('!')) {
            selector.accepted.push(vec![None]);
        }
        Ok(selector)
    }

    fn add(&mut self, term: &str, kind: Option<DeviceKind>) -> Result<(), SelectorError> {
        let (backend, devices) = term
            .split_once(':')
            .ok_or_else(|| SelectorError::Term(term.to_owned()))?;
        let (backend, patterns) = match backend.strip_prefix('!') {
            Some(backend) => (backend, &mut self.discarded),
            None => (backend, &mut self.accepted),
        };
        if backend != "*" && !BACKENDS.contains(&backend) {
            return Err(SelectorError::Backend(backend.to_owned()));
        }
        let is_ours = backend == "*" || backend == BACKENDS[0];
        for device in devices.split(',') {
            patterns.extend(parse_device(device, kind)?.filter(|_| is_ours));
        }
        Ok(())
    }

    /// Whether the device at `path` is selected. The root device is `[0]`.
    pub fn selects(&self, path: &[usize]) -> bool {
        let matches = |pattern: &Pattern| {
            let mut levels = pattern.iter().zip(path);
            pattern.len() == path.len() && levels.all(|(want, at)| want.is_none_or(|i| i == *at))
        };
        self.accepted.iter().any(matches) && !self.discarded.iter().any(matches)
    }
}

/// `None` for another kind of device than ours.
fn parse_device(device: &str, kind: Option<DeviceKind>) -> Result<Option<Pattern>, SelectorError> {
    let malformed = || SelectorError::Device(device.to_owned());
    let mut pattern = Pattern::new();
    let mut is_ours = true;
    for (level, part) in device.split('.').enumerate() {
        pattern.push(match part {
            _ if level == LEVELS => return Err(malformed()),
            "*" => None,
            "cpu" | "gpu" | "fpga" if level == 0 => {
                is_ours = matches!(
                    (part, kind),
                    ("cpu", Some(DeviceKind::Cpu)) | ("gpu", Some(DeviceKind::Gpu))
                );
                None
            }
            _ if pattern.last() == Some(&None) => return Err(malformed()),
            index => Some(index.parse().map_err(|_| malformed())?),
        });
    }
    Ok(is_ours.then_some(pattern))
}
