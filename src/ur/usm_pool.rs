//! USM pools, and each device's pool for asynchronous allocation.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use ursa_runtime::UsmPoolOptions;

use super::arguments::{Answer, chained, check_flags, release, retain};
use super::context::{Context, DevicePools, UsmPool, with_pools};
use super::error::{Error, Result, ensure, entry};
use super::types::*;
use crate::boundary::Object;

fn with_pools_of<T>(
    context: ur_context_handle_t,
    device: ur_device_handle_t,
    action: impl FnOnce(&mut DevicePools) -> T,
) -> Result<T> {
    let context = Context::get(context)?;
    Ok(with_pools(&context, context.device(device)?, action))
}

fn options(description: &ur_usm_pool_desc_t) -> Result<UsmPoolOptions> {
    check_flags(description.flags, UR_USM_POOL_FLAGS_MASK)?;
    Ok(UsmPoolOptions {
        zero_initialise: UR_USM_POOL_FLAG_ZERO_INITIALIZE_BLOCK.is_in(description.flags),
        max_bytes: None,
    })
}

fn answer_query(
    pool: ur_usm_pool_handle_t,
    query: MaybeUninit<ur_usm_pool_info_t>,
    answer: Answer,
) -> Result<()> {
    let pool = UsmPool::get(pool)?;
    let usage = pool.inner.usage();
    match CEnum::decode(query)? {
        UR_USM_POOL_INFO_REFERENCE_COUNT => answer.value(pool.reference_count()),
        UR_USM_POOL_INFO_CONTEXT => {
            let context = Context::get(pool.context.get().cast())?;
            let is_owner = Arc::as_ptr(&context.inner) == pool.owner.as_ptr();
            ensure(
                is_owner,
                UR_RESULT_ERROR_INVALID_CONTEXT,
                "the pool's context has been released",
            )?;
            answer.value(context.handle())
        }
        UR_USM_POOL_INFO_RELEASE_THRESHOLD_EXP => {
            answer.value(pool.release_threshold.load(Ordering::Relaxed))
        }
        UR_USM_POOL_INFO_MAXIMUM_SIZE_EXP => {
            answer.value(pool.inner.options().max_bytes.unwrap_or(0))
        }
        UR_USM_POOL_INFO_RESERVED_CURRENT_EXP | UR_USM_POOL_INFO_USED_CURRENT_EXP => {
            answer.value(usage.used_bytes)
        }
        UR_USM_POOL_INFO_RESERVED_HIGH_EXP | UR_USM_POOL_INFO_USED_HIGH_EXP => {
            answer.value(usage.peak_bytes)
        }
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urUSMPoolCreate(
    hContext: ur_context_handle_t,
    pPoolDesc: *mut ur_usm_pool_desc_t,
    ppPool: Option<&mut MaybeUninit<ur_usm_pool_handle_t>>,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the description is null or valid.
        let description = unsafe { required!(pPoolDesc).read() };
        let pool = required!(ppPool);
        pool.write(UsmPool::new(&Context::get(hContext)?, options(&description)?).into_handle());
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn urUSMPoolRetain(pPool: ur_usm_pool_handle_t) -> ur_result_t {
    entry(|| retain::<UsmPool>(pPool))
}

#[unsafe(no_mangle)]
pub extern "C" fn urUSMPoolRelease(pPool: ur_usm_pool_handle_t) -> ur_result_t {
    entry(|| release::<UsmPool>(pPool))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urUSMPoolGetInfo(
    hPool: ur_usm_pool_handle_t,
    propName: MaybeUninit<ur_usm_pool_info_t>,
    propSize: usize,
    pPropValue: *mut c_void,
    pPropSizeRet: *mut usize,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the buffer has `propSize` bytes.
        let answer = unsafe { Answer::checked(propSize, pPropValue, pPropSizeRet) }?;
        answer_query(hPool, propName, answer)
    })
}

/// A chained `ur_usm_pool_limits_desc_t` gives the pool's maximum size and release threshold.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn urUSMPoolCreateExp(
    hContext: ur_context_handle_t,
    hDevice: ur_device_handle_t,
    pPoolDesc: *mut ur_usm_pool_desc_t,
    pPool: Option<&mut MaybeUninit<ur_usm_pool_handle_t>>,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the description is null or valid, as is its chain.
        let (description, limits, has_buffer) = unsafe {
            let description = required!(pPoolDesc).read();
            let (limits, buffer) = (
                UR_STRUCTURE_TYPE_USM_POOL_LIMITS_DESC,
                UR_STRUCTURE_TYPE_USM_POOL_BUFFER_DESC,
            );
            let limits = chained::<ur_usm_pool_limits_desc_t>(description.pNext, limits.bits());
            let buffer = chained::<ur_usm_pool_buffer_desc_t>(description.pNext, buffer.bits());
            (description, limits, buffer.is_some())
        };
        let handle = required!(pPool);
        let context = Context::get(hContext)?;
        context.device(hDevice)?;
        if has_buffer {
            return Err(Error::Unsupported("a pool over the application's memory"));
        }
        let max_bytes = limits
            .map(|it| it.maxPoolableSize)
            .filter(|&bytes| bytes > 0);
        let mut pool = UsmPool::new(
            &context,
            UsmPoolOptions {
                max_bytes,
                ..options(&description)?
            },
        );
        *pool.release_threshold.get_mut() = limits.map_or(0, |it| it.minDriverAllocSize);
        handle.write(pool.into_handle());
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn urUSMPoolDestroyExp(
    hContext: ur_context_handle_t,
    hDevice: ur_device_handle_t,
    hPool: ur_usm_pool_handle_t,
) -> ur_result_t {
    entry(|| {
        Context::get(hContext)?.device(hDevice)?;
        release::<UsmPool>(hPool)
    })
}

/// The pool belongs to the context, and is not to be released.
#[unsafe(no_mangle)]
pub extern "C" fn urUSMPoolGetDefaultDevicePoolExp(
    hContext: ur_context_handle_t,
    hDevice: ur_device_handle_t,
    pPool: Option<&mut MaybeUninit<ur_usm_pool_handle_t>>,
) -> ur_result_t {
    entry(|| {
        required!(pPool).write(with_pools_of(hContext, hDevice, |pools| {
            pools.default.handle()
        })?);
        Ok(())
    })
}

/// `pPropValue` has room for the query's type.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn urUSMPoolGetInfoExp(
    hPool: ur_usm_pool_handle_t,
    propName: MaybeUninit<ur_usm_pool_info_t>,
    pPropValue: *mut c_void,
    pPropSizeRet: *mut usize,
) -> ur_result_t {
    entry(|| {
        let capacity = if pPropValue.is_null() {
            0
        } else {
            size_of::<usize>()
        };
        // SAFETY: the buffer has room for the answer, and none is larger than this.
        let answer = unsafe { Answer::checked(capacity, pPropValue, pPropSizeRet) }?;
        answer_query(hPool, propName, answer)
    })
}

/// Sets the release threshold, or with the value 0 resets a high-water mark.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn urUSMPoolSetInfoExp(
    hPool: ur_usm_pool_handle_t,
    propName: MaybeUninit<ur_usm_pool_info_t>,
    pPropValue: *mut c_void,
    propSize: usize,
) -> ur_result_t {
    entry(|| {
        let value = required!(pPropValue).cast::<usize>();
        let pool = UsmPool::get(hPool)?;
        let query = CEnum::decode(propName)?;
        ensure(
            propSize >= size_of::<usize>(),
            UR_RESULT_ERROR_INVALID_SIZE,
            "the value is a size_t",
        )?;
        // SAFETY: the value has `propSize` bytes.
        let value = unsafe { value.read_unaligned() };
        match query {
            UR_USM_POOL_INFO_RELEASE_THRESHOLD_EXP => {
                pool.release_threshold.store(value, Ordering::Relaxed)
            }
            UR_USM_POOL_INFO_RESERVED_HIGH_EXP | UR_USM_POOL_INFO_USED_HIGH_EXP => {
                let cause = "a high-water mark can only be reset, with 0";
                ensure(value == 0, UR_RESULT_ERROR_INVALID_VALUE, cause)?;
                pool.inner.reset_peak();
            }
            other => return Err(Error::inapplicable(other)),
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn urUSMPoolSetDevicePoolExp(
    hContext: ur_context_handle_t,
    hDevice: ur_device_handle_t,
    hPool: ur_usm_pool_handle_t,
) -> ur_result_t {
    entry(|| {
        let pool = UsmPool::get(hPool)?;
        with_pools_of(hContext, hDevice, |pools| pools.current = pool)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn urUSMPoolGetDevicePoolExp(
    hContext: ur_context_handle_t,
    hDevice: ur_device_handle_t,
    pPool: Option<&mut MaybeUninit<ur_usm_pool_handle_t>>,
) -> ur_result_t {
    entry(|| {
        required!(pPool).write(with_pools_of(hContext, hDevice, |pools| {
            pools.current.handle()
        })?);
        Ok(())
    })
}

/// A pool reserves no more than it uses, so this trims the cache that all allocations share.
#[unsafe(no_mangle)]
pub extern "C" fn urUSMPoolTrimToExp(
    hContext: ur_context_handle_t,
    hDevice: ur_device_handle_t,
    hPool: ur_usm_pool_handle_t,
    minBytesToKeep: usize,
) -> ur_result_t {
    entry(|| {
        Context::get(hContext)?.device(hDevice)?;
        let pool = UsmPool::get(hPool)?;
        if pool.inner.usage().peak_bytes > minBytesToKeep {
            pool.inner.trim();
        }
        Ok(())
    })
}
