//! Unified shared memory. Every kind is ordinary host memory.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr::null_mut;
use std::sync::Arc;

use ursa_runtime::{self as runtime, AllocationKind, AllocationRequest};

use super::arguments::{Answer, check_flags, check_not_empty, optional};
use super::context::{Context, UsmPool};
use super::device::Device;
use super::error::{Result, entry, reject};
use super::types::*;
use crate::boundary::Object;

/// `device` is `None` for host memory.
fn allocate(
    context: ur_context_handle_t,
    (kind, device): (AllocationKind, Option<ur_device_handle_t>),
    description: Option<&ur_usm_desc_t>,
    pool: ur_usm_pool_handle_t,
    size: usize,
    ppMem: Option<&mut MaybeUninit<*mut c_void>>,
) -> Result<()> {
    let address = required!(ppMem).write(null_mut());
    let context = Context::get(context)?;
    let device = device.map(Device::get).transpose()?;
    let pool = optional::<UsmPool>(pool)?;
    check_flags(
        description.map_or(0, |it| it.hints),
        UR_USM_ADVICE_FLAGS_MASK,
    )?;
    let request = AllocationRequest {
        kind,
        size,
        alignment: description.map_or(0, |it| it.align as usize),
        device: device.map(|device| device.inner.clone()),
        pool: pool.map(|pool| pool.inner.clone()),
        ..Default::default()
    };
    *address = allocate_in(&context, request)?;
    Ok(())
}

pub(super) fn allocate_in(context: &Context, request: AllocationRequest) -> Result<*mut c_void> {
    super::mkl::keep_on_cpu(&context.inner.devices()[0]);
    match context.inner.allocate(request) {
        Ok(address) => Ok(address.cast()),
        Err(error @ runtime::Error::AllocationSize { .. }) => {
            Err(reject(UR_RESULT_ERROR_INVALID_USM_SIZE, error.to_string()))
        }
        Err(error) => Err(error.into()),
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn urUSMHostAlloc(
    hContext: ur_context_handle_t,
    pUSMDesc: Option<&ur_usm_desc_t>,
    pool: ur_usm_pool_handle_t,
    size: usize,
    ppMem: Option<&mut MaybeUninit<*mut c_void>>,
) -> ur_result_t {
    entry(|| {
        allocate(
            hContext,
            (AllocationKind::Host, None),
            pUSMDesc,
            pool,
            size,
            ppMem,
        )
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn urUSMDeviceAlloc(
    hContext: ur_context_handle_t,
    hDevice: ur_device_handle_t,
    pUSMDesc: Option<&ur_usm_desc_t>,
    pool: ur_usm_pool_handle_t,
    size: usize,
    ppMem: Option<&mut MaybeUninit<*mut c_void>>,
) -> ur_result_t {
    entry(|| {
        allocate(
            hContext,
            (AllocationKind::Device, Some(hDevice)),
            pUSMDesc,
            pool,
            size,
            ppMem,
        )
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn urUSMSharedAlloc(
    hContext: ur_context_handle_t,
    hDevice: ur_device_handle_t,
    pUSMDesc: Option<&ur_usm_desc_t>,
    pool: ur_usm_pool_handle_t,
    size: usize,
    ppMem: Option<&mut MaybeUninit<*mut c_void>>,
) -> ur_result_t {
    entry(|| {
        allocate(
            hContext,
            (AllocationKind::Shared, Some(hDevice)),
            pUSMDesc,
            pool,
            size,
            ppMem,
        )
    })
}

/// The memory is not reused until the commands now in flight have ended.
#[unsafe(no_mangle)]
pub extern "C" fn urUSMFree(hContext: ur_context_handle_t, pMem: *mut c_void) -> ur_result_t {
    entry(|| {
        let address = required!(pMem);
        Ok(Context::get(hContext)?.inner.free(address.cast())?)
    })
}

/// `pMem` may point anywhere inside an allocation. Other memory has `UR_USM_TYPE_UNKNOWN`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn urUSMGetMemAllocInfo(
    hContext: ur_context_handle_t,
    pMem: *const c_void,
    propName: MaybeUninit<ur_usm_alloc_info_t>,
    propSize: usize,
    pPropValue: *mut c_void,
    pPropSizeRet: *mut usize,
) -> ur_result_t {
    entry(|| {
        let address = required!(pMem);
        // SAFETY: the buffer has `propSize` bytes.
        let answer = unsafe { Answer::checked(propSize, pPropValue, pPropSizeRet) }?;
        let context = Context::get(hContext)?;
        let query = CEnum::decode(propName)?;
        let Some(allocation) = context.inner.allocation_at(address.cast()) else {
            if query == UR_USM_ALLOC_INFO_TYPE {
                return answer.value(UR_USM_TYPE_UNKNOWN);
            }
            let cause = format!("{address:?} is not in any allocation of this context");
            return Err(reject(UR_RESULT_ERROR_INVALID_MEM_OBJECT, cause));
        };
        match query {
            UR_USM_ALLOC_INFO_TYPE => answer.value(match allocation.kind() {
                AllocationKind::Host => UR_USM_TYPE_HOST,
                AllocationKind::Device => UR_USM_TYPE_DEVICE,
                AllocationKind::Shared => UR_USM_TYPE_SHARED,
                AllocationKind::Buffer => UR_USM_TYPE_UNKNOWN,
            }),
            UR_USM_ALLOC_INFO_BASE_PTR => answer.value(allocation.address()),
            UR_USM_ALLOC_INFO_SIZE => answer.value(allocation.size()),
            UR_USM_ALLOC_INFO_DEVICE => answer.value(
                allocation
                    .device()
                    .map_or(null_mut(), |it| context.keep(Device::of(it))),
            ),
            UR_USM_ALLOC_INFO_POOL => {
                answer.value(allocation.pool().map_or(null_mut(), pool_handle))
            }
        }
    })
}

fn pool_handle(inner: &Arc<runtime::UsmPool>) -> ur_usm_pool_handle_t {
    let pool = UsmPool::slab()
        .live()
        .find(|pool| Arc::ptr_eq(&pool.inner, inner));
    pool.map_or(null_mut(), |pool| pool.handle())
}

/// Copies at once, outside any queue.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn urUSMContextMemcpyExp(
    hContext: ur_context_handle_t,
    pDst: *mut c_void,
    pSrc: *const c_void,
    size: usize,
) -> ur_result_t {
    entry(|| {
        let (target, source) = (required!(pDst), required!(pSrc));
        Context::get(hContext)?;
        check_not_empty(size)?;
        // SAFETY: the spans check USM, and the caller vouches for other memory.
        unsafe {
            let target = runtime::Span::host(target.cast(), size)?.address();
            target.copy_from(runtime::Span::host(source.cast(), size)?.address(), size);
        }
        Ok(())
    })
}

/// A hint that host memory will be copied from often. On a CPU there is nothing to prepare.
#[unsafe(no_mangle)]
pub extern "C" fn urUSMImportExp(
    hContext: ur_context_handle_t,
    pMem: *mut c_void,
    size: usize,
) -> ur_result_t {
    entry(|| {
        required!(pMem);
        Context::get(hContext)?;
        check_not_empty(size)
    })
}

/// Ends what `urUSMImportExp` began.
#[unsafe(no_mangle)]
pub extern "C" fn urUSMReleaseExp(hContext: ur_context_handle_t, pMem: *mut c_void) -> ur_result_t {
    entry(|| {
        required!(pMem);
        Ok(Context::get(hContext).map(drop)?)
    })
}
