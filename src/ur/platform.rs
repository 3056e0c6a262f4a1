//! The one platform.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

use ursa_os::LazyLock;

use super::adapter::{ADAPTER, Adapter, BACKEND};
use super::arguments::{Answer, enumerate, string};
use super::error::{ensure, entry, reject};
use super::types::*;
use crate::boundary::identity::{self, NAME, OPENCL_VERSION, PROFILE};
use crate::boundary::{Object, Ref};

pub(super) struct Platform;

pub(super) static PLATFORM: LazyLock<Ref<Platform>> = LazyLock::new(|| Platform.insert());

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urPlatformGet(
    hAdapter: ur_adapter_handle_t,
    NumEntries: u32,
    phPlatforms: *mut ur_platform_handle_t,
    pNumPlatforms: Option<&mut MaybeUninit<u32>>,
) -> ur_result_t {
    entry(|| {
        Adapter::get(hAdapter)?;
        let has_output = !phPlatforms.is_null() || pNumPlatforms.is_some();
        let cause = "phPlatforms and pNumPlatforms are both null";
        ensure(has_output, UR_RESULT_ERROR_INVALID_VALUE, cause)?;
        let platforms = [PLATFORM.handle()].into_iter();
        // SAFETY: the array has room for `NumEntries`.
        unsafe { enumerate(platforms, NumEntries, phPlatforms, pNumPlatforms) }
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urPlatformGetInfo(
    hPlatform: ur_platform_handle_t,
    propName: MaybeUninit<ur_platform_info_t>,
    propSize: usize,
    pPropValue: *mut c_void,
    pPropSizeRet: *mut usize,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the buffer has `propSize` bytes.
        let answer = unsafe { Answer::checked(propSize, pPropValue, pPropSizeRet) }?;
        Platform::get(hPlatform)?;
        match CEnum::decode(propName)? {
            UR_PLATFORM_INFO_NAME | UR_PLATFORM_INFO_VENDOR_NAME => answer.string(NAME),
            UR_PLATFORM_INFO_VERSION => answer.string(OPENCL_VERSION),
            UR_PLATFORM_INFO_EXTENSIONS => {
                answer.string(&identity::platform().extensions().join(" "))
            }
            UR_PLATFORM_INFO_PROFILE => answer.string(PROFILE),
            UR_PLATFORM_INFO_BACKEND => {
                super::client::bring_opencl_loader_for_sycl();
                answer.value(BACKEND)
            }
            UR_PLATFORM_INFO_ADAPTER => answer.value(ADAPTER.handle()),
        }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn urPlatformGetApiVersion(
    hPlatform: ur_platform_handle_t,
    pVersion: Option<&mut MaybeUninit<ur_api_version_t>>,
) -> ur_result_t {
    entry(|| {
        let version = required!(pVersion);
        Platform::get(hPlatform)?;
        version.write(UR_API_VERSION_0_12);
        Ok(())
    })
}

/// Translates a compiler driver's option to a build option.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn urPlatformGetBackendOption(
    hPlatform: ur_platform_handle_t,
    pFrontendOption: *const c_char,
    ppPlatformOption: Option<&mut MaybeUninit<*const c_char>>,
) -> ur_result_t {
    entry(|| {
        // SAFETY: an option is a C string.
        let option = unsafe { string(pFrontendOption, "pFrontendOption") }?;
        let translation = required!(ppPlatformOption);
        Platform::get(hPlatform)?;
        let translated = match &*option {
            "-O0" => c"-cl-opt-disable",
            "" | "-O1" | "-O2" | "-O3" | "-ftarget-compile-fast" => c"",
            "-foffload-fp32-prec-div" | "-foffload-fp32-prec-sqrt" => {
                c"-cl-fp32-correctly-rounded-divide-sqrt"
            }
            _ => {
                let cause = format!("the front-end option `{option}` is not known");
                return Err(reject(UR_RESULT_ERROR_INVALID_VALUE, cause));
            }
        };
        translation.write(translated.as_ptr());
        Ok(())
    })
}
