//! The loader's layers: which are on, and where they report.

use std::ffi::c_void;
use std::sync::atomic::{AtomicBool, Ordering};

use ursa_os::Mutex;
use ursa_os::log::{self, Level};

use super::types::ur_code_location_t;
use crate::boundary::{Opaque, c_string};

/// The first three name checks that Ursa always makes.
pub(super) const LAYERS: [&str; 6] = [
    "UR_LAYER_PARAMETER_VALIDATION",
    "UR_LAYER_BOUNDS_CHECKING",
    "UR_LAYER_LIFETIME_VALIDATION",
    "UR_LAYER_LEAK_CHECKING",
    "UR_LAYER_FULL_VALIDATION",
    "UR_LAYER_TRACING",
];

type CodeLocation = (extern "C" fn(*mut c_void) -> ur_code_location_t, Opaque);

#[derive(Clone, Copy, Default)]
pub(super) struct Options {
    pub checks_leaks: bool,
    traces: bool,
    pub code_location: Option<CodeLocation>,
}

impl Options {
    pub fn enable(&mut self, layer: &str) -> Result<(), String> {
        match layer {
            "UR_LAYER_LEAK_CHECKING" | "UR_LAYER_FULL_VALIDATION" => self.checks_leaks = true,
            "UR_LAYER_TRACING" => self.traces = true,
            _ if LAYERS.contains(&layer) => {}
            _ => return Err(format!("the layers are {}, not {layer}", LAYERS.join(", "))),
        }
        Ok(())
    }
}

#[derive(Default)]
pub(super) struct LoaderConfig(pub Mutex<Options>);

/// From the first `urLoaderInit` to the `urLoaderTearDown` that matches it.
struct Session {
    depth: usize,
    options: Options,
}

static SESSION: Mutex<Option<Session>> = Mutex::new(None);
/// The session's `traces`, which every call reads.
static TRACES: AtomicBool = AtomicBool::new(false);

/// Sessions nest, and the outermost one's options hold.
pub(super) fn begin_session(options: Options) {
    let mut session = SESSION.lock();
    let session = session.get_or_insert(Session { depth: 0, options });
    session.depth += 1;
    TRACES.store(session.options.traces, Ordering::Relaxed);
}

/// `None` if there is no session. Gives the options of the outermost one as that ends.
pub(super) fn end_session() -> Option<Option<Options>> {
    let mut session = SESSION.lock();
    session.as_mut()?.depth -= 1;
    let ended = session.take_if(|session| session.depth == 0);
    TRACES.fetch_and(ended.is_none(), Ordering::Relaxed);
    Some(ended.map(|session| session.options))
}

#[inline]
pub(super) fn is_tracing() -> bool {
    TRACES.load(Ordering::Relaxed) || log::enabled(Level::Debug)
}

/// Writes a line that a layer was asked for, to the log if that takes it.
pub(super) fn report(level: Level, line: std::fmt::Arguments) {
    if log::enabled(level) {
        log::write(level, line);
    } else {
        log::print(line);
    }
}

/// Where the application says that the current call came from.
pub(super) fn code_location() -> Option<String> {
    let (callback, data) = SESSION.lock().as_ref()?.options.code_location?;
    let location = callback(data.get());
    // SAFETY: the callback gives null or a C string.
    let file = unsafe { c_string(location.sourceFile) }?;
    Some(format!("{file}:{}", location.lineNumber))
}
