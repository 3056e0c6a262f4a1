//! The calls that a loader answers itself: configuration, layers, start-up and teardown.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

use ursa_os::log;

use super::arguments::{Answer, check_flags, optional, release, retain, string};
use super::error::{Error, entry, reject};
use super::layers::{self, LAYERS, LoaderConfig, Options};
use super::objects::report_leaks;
use super::tables;
use super::types::*;
use crate::boundary::{Object, Opaque};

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
        let answer = unsafe { Answer::checked(propSize, pPropValue, pPropSizeRet) }?;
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
        let enabled = LoaderConfig::get(hLoaderConfig)?.0.lock().enable(&layer);
        enabled.map_err(|cause| reject(UR_RESULT_ERROR_LAYER_NOT_PRESENT, cause))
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
        layers::begin_session(options);
        Ok(())
    })
}

/// Objects that are still alive stay usable.
#[unsafe(no_mangle)]
pub extern "C" fn urLoaderTearDown() -> ur_result_t {
    entry(|| {
        let cause = "no urLoaderInit is left to match this call";
        let ended =
            layers::end_session().ok_or_else(|| reject(UR_RESULT_ERROR_UNINITIALIZED, cause))?;
        if ended.is_some_and(|options| options.checks_leaks) {
            report_leaks();
        }
        Ok(())
    })
}
