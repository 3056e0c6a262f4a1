//! The calls that a loader answers itself: configuration, layers, start-up and teardown.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicBool, Ordering};

use ursa_os::Mutex;
use ursa_os::log::{self, Level};

use super::arguments::{Answer, check_flags, optional, string};
use super::error::{Error, Result, ensure, entry, reject};
use super::objects::{Unreleased, release, retain, unreleased};
use super::tables;
use super::types::*;
use crate::boundary::{Object, Opaque, c_string};

/// The first three name checks that Ursa always makes.
const LAYERS: [&str; 6] = [
    "UR_LAYER_PARAMETER_VALIDATION",
    "UR_LAYER_BOUNDS_CHECKING",
    "UR_LAYER_LIFETIME_VALIDATION",
    "UR_LAYER_LEAK_CHECKING",
    "UR_LAYER_FULL_VALIDATION",
    "UR_LAYER_TRACING",
];

type CodeLocation = (extern "C" fn(*mut c_void) -> ur_code_location_t, Opaque);

#[derive(Clone, Copy, Default)]
struct Options {
    checks_leaks: bool,
    traces: bool,
    code_location: Option<CodeLocation>,
}

impl Options {
    fn enable(&mut self, layer: &str) -> Result<()> {
        match layer {
            "UR_LAYER_LEAK_CHECKING" | "UR_LAYER_FULL_VALIDATION" => self.checks_leaks = true,
            "UR_LAYER_TRACING" => self.traces = true,
            _ if LAYERS.contains(&layer) => {}
            _ => {
                let cause = format!("the layers are {}, not {layer}", LAYERS.join(", "));
                return Err(reject(UR_RESULT_ERROR_LAYER_NOT_PRESENT, cause));
            }
        }
        Ok(())
    }
}

#[derive(Default)]
pub(super) struct LoaderConfig(Mutex<Options>);

/// From the first `urLoaderInit` to the `urLoaderTearDown` that matches it.
struct Session {
    depth: usize,
    options: Options,
}

static SESSION: Mutex<Option<Session>> = Mutex::new(None);
/// The session's `traces`, which every call reads.
static TRACES: AtomicBool = AtomicBool::new(false);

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

#[unsafe(no_mangle)]
pub extern "C" fn urLoaderConfigCreate(
    phLoaderConfig: Option<&mut MaybeUninit<ur_loader_config_handle_t>>,
) -> ur_result_t {
    entry(|| {
        required!(phLoaderConfig).write(LoaderConfig::default().into_handle());
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn urLoaderConfigRetain(hLoaderConfig: ur_loader_config_handle_t) -> ur_result_t {
    entry(|| retain::<LoaderConfig>(hLoaderConfig))
}

#[unsafe(no_mangle)]
pub extern "C" fn urLoaderConfigRelease(hLoaderConfig: ur_loader_config_handle_t) -> ur_result_t {
    entry(|| release::<LoaderConfig>(hLoaderConfig))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urLoaderConfigGetInfo(
    hLoaderConfig: ur_loader_config_handle_t,
    propName: MaybeUninit<ur_loader_config_info_t>,
    propSize: usize,
    pPropValue: *mut c_void,
    pPropSizeRet: *mut usize,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the buffer has `propSize` bytes.
        let answer = unsafe { Answer::new(propSize, pPropValue, pPropSizeRet) }?;
        let config = LoaderConfig::get(hLoaderConfig)?;
        match CEnum::decode(propName)? {
            UR_LOADER_CONFIG_INFO_AVAILABLE_LAYERS => answer.string(&LAYERS.join(";")),
            UR_LOADER_CONFIG_INFO_REFERENCE_COUNT => answer.value(config.reference_count()),
        }
    })
}

/// Validation is always on. `UR_LAYER_LEAK_CHECKING` and `UR_LAYER_FULL_VALIDATION` also report
/// each unreleased handle at teardown, and `UR_LAYER_TRACING` reports each call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn urLoaderConfigEnableLayer(
    hLoaderConfig: ur_loader_config_handle_t,
    pLayerName: *const c_char,
) -> ur_result_t {
    entry(|| {
        // SAFETY: a layer's name is a C string.
        let layer = unsafe { string(pLayerName, "pLayerName") }?;
        LoaderConfig::get(hLoaderConfig)?.0.lock().enable(&layer)
    })
}

/// The callback's answer is added to each line of the call trace.
#[unsafe(no_mangle)]
pub extern "C" fn urLoaderConfigSetCodeLocationCallback(
    hLoaderConfig: ur_loader_config_handle_t,
    pfnCodeloc: ur_code_location_callback_t,
    pUserData: *mut c_void,
) -> ur_result_t {
    entry(|| {
        let callback = (required!(pfnCodeloc), Opaque::new(pUserData));
        LoaderConfig::get(hLoaderConfig)?.0.lock().code_location = Some(callback);
        Ok(())
    })
}

/// Mocking can only be left off.
#[unsafe(no_mangle)]
pub extern "C" fn urLoaderConfigSetMockingEnabled(
    hLoaderConfig: ur_loader_config_handle_t,
    enable: ur_bool_t,
) -> ur_result_t {
    entry(|| {
        LoaderConfig::get(hLoaderConfig)?;
        match enable {
            0 => Ok(()),
            _ => Err(Error::Unsupported("the mock adapter")),
        }
    })
}

/// Calls nest, and the outermost one's configuration holds, with the layers in `UR_ENABLE_LAYERS`.
#[unsafe(no_mangle)]
pub extern "C" fn urLoaderInit(
    device_flags: ur_device_init_flags_t,
    hLoaderConfig: ur_loader_config_handle_t,
) -> ur_result_t {
    entry(|| {
        let config = optional::<LoaderConfig>(hLoaderConfig)?;
        check_flags(device_flags, UR_DEVICE_INIT_FLAGS_MASK)?;
        tables::check_linked_sycl();
        let mut options = config.map_or_else(Options::default, |config| *config.0.lock());
        let layers = std::env::var("UR_ENABLE_LAYERS").unwrap_or_default();
        for layer in layers.split(',').filter(|layer| !layer.is_empty()) {
            if let Err(error) = options.enable(layer) {
                log::print(format_args!("UR_ENABLE_LAYERS: {error}"));
            }
        }
        let mut session = SESSION.lock();
        let session = session.get_or_insert(Session { depth: 0, options });
        session.depth += 1;
        TRACES.store(session.options.traces, Ordering::Relaxed);
        Ok(())
    })
}

/// Objects that are still alive stay usable.
#[unsafe(no_mangle)]
pub extern "C" fn urLoaderTearDown() -> ur_result_t {
    entry(|| {
        let mut session = SESSION.lock();
        let cause = "no urLoaderInit is left to match this call";
        ensure(session.is_some(), UR_RESULT_ERROR_UNINITIALIZED, cause)?;
        let ended = session.take_if(|session| {
            session.depth -= 1;
            session.depth == 0
        });
        drop(session);
        if let Some(Session { options, .. }) = ended {
            TRACES.store(false, Ordering::Relaxed);
            if options.checks_leaks {
                unreleased().into_iter().for_each(report_leak);
            }
        }
        Ok(())
    })
}

fn report_leak(
    Unreleased {
        kind,
        address,
        references,
    }: Unreleased,
) {
    let line = format_args!("leak: {kind} {address:#x} has {references} reference(s) at teardown");
    report(Level::Error, line);
}
