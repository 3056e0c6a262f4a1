//! The one platform, and how an ICD loader finds it.

use std::ffi::c_void;
use std::iter::once;

use opencl_sys::*;
use ursa_os::LazyLock;
use ursa_runtime::Description;

use super::Info;
use super::error::{Error, Result, require, status, status_of};
use super::lists::give_all;
use crate::boundary::identity::{self, NAME, OPENCL_VERSION, PROFILE};
use crate::boundary::{Function, Object, Ref};

/// The extensions that only this API has, as kernels see nothing of them.
const API_EXTENSIONS: [(&str, cl_version); 6] = [
    ("cl_intel_device_attribute_query", make_version(1, 0, 0)),
    ("cl_intel_unified_shared_memory", make_version(1, 2, 0)),
    ("cl_khr_command_buffer", make_version(0, 9, 8)),
    ("cl_khr_device_uuid", make_version(1, 0, 0)),
    ("cl_khr_icd", make_version(1, 0, 0)),
    ("cl_khr_suggested_local_work_size", make_version(1, 0, 0)),
];
pub const NUMERIC_VERSION: cl_version = make_version(3, 0, 0);

pub struct Platform;

impl Platform {
    pub fn handle() -> cl_platform_id {
        static PLATFORM: LazyLock<Ref<Platform>> = LazyLock::new(|| Platform.insert());
        PLATFORM.handle()
    }

    /// Where a platform is an argument, null stands for the only one.
    pub(super) fn check(platform: cl_platform_id) -> Result {
        if !platform.is_null() {
            Self::get(platform)?;
        }
        Ok(())
    }
}

pub fn extension_names(device: &Description) -> String {
    let own = API_EXTENSIONS.map(|(name, _)| name);
    [&device.extensions()[..], &own].concat().join(" ")
}

pub fn extension_versions(device: &Description) -> Vec<cl_name_version> {
    let shared = device.extensions().into_iter();
    let own = API_EXTENSIONS.map(|(name, version)| cl_name_version {
        version,
        ..versioned(name, 0, 0)
    });
    shared
        .map(|name| match name {
            "cl_khr_integer_dot_product" => versioned(name, 2, 0),
            _ => versioned(name, 1, 0),
        })
        .chain(own)
        .collect()
}

pub fn versioned(name: &str, major: u32, minor: u32) -> cl_name_version {
    let mut padded = [0; CL_NAME_VERSION_MAX_NAME_SIZE];
    padded[..name.len()].copy_from_slice(name.as_bytes());
    cl_name_version {
        version: make_version(major, minor, 0),
        name: padded,
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clIcdGetPlatformIDsKHR(
    capacity: cl_uint,
    platforms: *mut cl_platform_id,
    count: *mut cl_uint,
) -> cl_int {
    status_of(Function("clGetPlatformIDs"), || {
        let is_wanted = !platforms.is_null() || !count.is_null();
        require(
            is_wanted,
            CL_INVALID_VALUE,
            "platforms and num_platforms are both null",
        )?;
        // SAFETY: the caller's promise.
        unsafe { give_all(once(Platform::handle()), capacity, platforms, count) }
    })
}

pub unsafe extern "C" fn clGetPlatformInfo(
    platform: cl_platform_id,
    name: cl_platform_info,
    size: usize,
    value: *mut c_void,
    size_out: *mut usize,
) -> cl_int {
    // SAFETY: the caller's promise.
    let info = unsafe { Info::new(size, value, size_out) };
    status(|| {
        Platform::check(platform)?;
        match name {
            CL_PLATFORM_PROFILE => info.string(PROFILE),
            CL_PLATFORM_VERSION => info.string(OPENCL_VERSION),
            CL_PLATFORM_NUMERIC_VERSION => info.value(NUMERIC_VERSION),
            CL_PLATFORM_NAME | CL_PLATFORM_VENDOR => info.string(NAME),
            CL_PLATFORM_EXTENSIONS => info.string(&extension_names(identity::platform())),
            CL_PLATFORM_EXTENSIONS_WITH_VERSION => {
                info.slice(&extension_versions(identity::platform()))
            }
            CL_PLATFORM_HOST_TIMER_RESOLUTION => info.value::<cl_ulong>(1),
            CL_PLATFORM_ICD_SUFFIX_KHR => info.string("URSA"),
            _ => Err(Error::unknown_query(name)),
        }
    })
}

/// clang runs as a child process, so no compiler is ever loaded.
pub extern "C" fn clUnloadCompiler() -> cl_int {
    CL_SUCCESS
}

pub extern "C" fn clUnloadPlatformCompiler(platform: cl_platform_id) -> cl_int {
    status(|| Ok(Platform::get(platform).map(drop)?))
}
