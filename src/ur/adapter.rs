//! The one adapter, its last error and its logger.

use std::ffi::{CString, c_char, c_void};
use std::mem::MaybeUninit;
use std::sync::Arc;

use ursa_os::LazyLock;
use ursa_os::log::{self, Level};

use super::arguments::{Answer, enumerate, release, retain};
use super::client;
use super::error::entry;
use super::types::*;
use crate::boundary::{Object, Opaque, Ref, last_error};

/// libsycl and dpctl give SPIR-V to no other backend that has CPUs.
pub(super) const BACKEND: ur_backend_t = UR_BACKEND_OPENCL;

const LEVELS: [(ur_logger_level_t, Level); 5] = [
    (UR_LOGGER_LEVEL_DEBUG, Level::Debug),
    (UR_LOGGER_LEVEL_INFO, Level::Info),
    (UR_LOGGER_LEVEL_WARN, Level::Warning),
    (UR_LOGGER_LEVEL_ERROR, Level::Error),
    (UR_LOGGER_LEVEL_QUIET, Level::Quiet),
];

pub(super) struct Adapter;

pub(super) static ADAPTER: LazyLock<Ref<Adapter>> = LazyLock::new(|| Adapter.insert());

/// Each handle written is a reference, to be released.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn urAdapterGet(
    NumEntries: u32,
    phAdapters: *mut ur_adapter_handle_t,
    pNumAdapters: Option<&mut MaybeUninit<u32>>,
) -> ur_result_t {
    entry(|| {
        let count = usize::from(!client::is_refused());
        let adapters = (0..count).map(|_| ADAPTER.clone().publish());
        // SAFETY: the array has room for `NumEntries`.
        unsafe { enumerate(adapters, NumEntries, phAdapters, pNumAdapters) }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn urAdapterRelease(hAdapter: ur_adapter_handle_t) -> ur_result_t {
    entry(|| release::<Adapter>(hAdapter))
}

#[unsafe(no_mangle)]
pub extern "C" fn urAdapterRetain(hAdapter: ur_adapter_handle_t) -> ur_result_t {
    entry(|| retain::<Adapter>(hAdapter))
}

/// Gives the cause and the code of the calling thread's latest failed call. The text lasts until
/// that thread's next failure.
#[unsafe(no_mangle)]
pub extern "C" fn urAdapterGetLastError(
    hAdapter: ur_adapter_handle_t,
    ppMessage: Option<&mut MaybeUninit<*const c_char>>,
    pError: Option<&mut MaybeUninit<i32>>,
) -> ur_result_t {
    entry(|| {
        let (message, error) = (required!(ppMessage), required!(pError));
        Adapter::get(hAdapter)?;
        let (code, cause) = last_error();
        message.write(cause);
        error.write(code);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urAdapterGetInfo(
    hAdapter: ur_adapter_handle_t,
    propName: MaybeUninit<ur_adapter_info_t>,
    propSize: usize,
    pPropValue: *mut c_void,
    pPropSizeRet: *mut usize,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the buffer has `propSize` bytes.
        let answer = unsafe { Answer::checked(propSize, pPropValue, pPropSizeRet) }?;
        let adapter = Adapter::get(hAdapter)?;
        match CEnum::decode(propName)? {
            UR_ADAPTER_INFO_BACKEND => answer.value(BACKEND),
            UR_ADAPTER_INFO_REFERENCE_COUNT => answer.value(adapter.reference_count()),
            UR_ADAPTER_INFO_VERSION => answer.value(1_u32),
        }
    })
}

/// The callback hears of each failed call at `UR_LOGGER_LEVEL_INFO`, and of every call at
/// `UR_LOGGER_LEVEL_DEBUG`. It may run on any thread.
#[unsafe(no_mangle)]
pub extern "C" fn urAdapterSetLoggerCallback(
    hAdapter: ur_adapter_handle_t,
    pfnLoggerCallback: ur_logger_callback_t,
    pUserData: *mut c_void,
    level: MaybeUninit<ur_logger_level_t>,
) -> ur_result_t {
    entry(|| {
        let (callback, data) = (required!(pfnLoggerCallback), Opaque::new(pUserData));
        Adapter::get(hAdapter)?;
        let level = runtime_level(CEnum::decode(level)?);
        log::set_sink(Some(Arc::new(move |level, message| {
            let message = CString::new(message).unwrap_or_default();
            callback(api_level(level), message.as_ptr(), data.get());
        })));
        log::set_level(level);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn urAdapterSetLoggerCallbackLevel(
    hAdapter: ur_adapter_handle_t,
    level: MaybeUninit<ur_logger_level_t>,
) -> ur_result_t {
    entry(|| {
        Adapter::get(hAdapter)?;
        log::set_level(runtime_level(CEnum::decode(level)?));
        Ok(())
    })
}

fn runtime_level(level: ur_logger_level_t) -> Level {
    let pair = LEVELS.iter().find(|pair| pair.0 == level);
    pair.map_or(Level::Quiet, |pair| pair.1)
}

fn api_level(level: Level) -> ur_logger_level_t {
    let pair = LEVELS.iter().find(|pair| pair.1 == level);
    pair.map_or(UR_LOGGER_LEVEL_QUIET, |pair| pair.0)
}
