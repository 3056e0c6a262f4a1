//! Commands on USM, on other host memory, and on a program's variables.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;
use std::ptr::null;

use ursa_runtime::AllocationKind::{self, Device, Host, Shared};
use ursa_runtime::{AllocationRequest, Command, Span};

use super::Enqueue;
use crate::boundary::Object;
use crate::ur::arguments::{check_flags, optional, string};
use crate::ur::context::UsmPool;
use crate::ur::error::{Result, entry};
use crate::ur::program::Program;
use crate::ur::transfer::{Place, check_power_of_two, copy, copy_rect, fill, hint, pattern};
use crate::ur::types::*;
use crate::ur::usm::allocate_in;

/// The pattern may have any length that divides `size`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn urEnqueueUSMFill(
    hQueue: ur_queue_handle_t,
    pMem: *mut c_void,
    patternSize: usize,
    pPattern: *const c_void,
    size: usize,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    phEvent: *mut ur_event_handle_t,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the host's memory lasts until the command has ended.
        let target = unsafe { Place::host(required!(pMem)) };
        // SAFETY: the pattern has `patternSize` bytes.
        let pattern = unsafe { pattern(pPattern, patternSize) }?;
        // SAFETY: the wait list has the length given.
        let call = unsafe { Enqueue::new(hQueue, numEventsInWaitList, phEventWaitList, phEvent) }?;
        call.enqueue(UR_COMMAND_USM_FILL, fill(target, [size, 1, 1], pattern)?)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urEnqueueUSMMemcpy(
    hQueue: ur_queue_handle_t,
    blocking: bool,
    pDst: *mut c_void,
    pSrc: *const c_void,
    size: usize,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    phEvent: *mut ur_event_handle_t,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the host's memory lasts until the command has ended.
        let (target, source) =
            unsafe { (Place::host(required!(pDst)), Place::host(required!(pSrc))) };
        // SAFETY: the wait list has the length given.
        let call = unsafe { Enqueue::new(hQueue, numEventsInWaitList, phEventWaitList, phEvent) }?;
        call.blocking(blocking)
            .enqueue(UR_COMMAND_USM_MEMCPY, copy(target, source, size)?)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urEnqueueUSMPrefetch(
    hQueue: ur_queue_handle_t,
    pMem: *const c_void,
    size: usize,
    flags: ur_usm_migration_flags_t,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    phEvent: *mut ur_event_handle_t,
) -> ur_result_t {
    entry(|| {
        let command = hint(pMem, size, flags, UR_USM_MIGRATION_FLAGS_MASK)?;
        // SAFETY: the wait list has the length given.
        let call = unsafe { Enqueue::new(hQueue, numEventsInWaitList, phEventWaitList, phEvent) }?;
        call.enqueue(UR_COMMAND_USM_PREFETCH, command)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urEnqueueUSMAdvise(
    hQueue: ur_queue_handle_t,
    pMem: *const c_void,
    size: usize,
    advice: ur_usm_advice_flags_t,
    phEvent: *mut ur_event_handle_t,
) -> ur_result_t {
    entry(|| {
        let command = hint(pMem, size, advice, UR_USM_ADVICE_FLAGS_MASK)?;
        // SAFETY: the event's place is null or writable.
        let call = unsafe { Enqueue::new(hQueue, 0, null(), phEvent) }?;
        call.enqueue(UR_COMMAND_USM_ADVISE, command)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urEnqueueUSMFill2D(
    hQueue: ur_queue_handle_t,
    pMem: *mut c_void,
    pitch: usize,
    patternSize: usize,
    pPattern: *const c_void,
    width: usize,
    height: usize,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    phEvent: *mut ur_event_handle_t,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the host's memory lasts until the command has ended.
        let target = unsafe { Place::host(required!(pMem)) };
        // SAFETY: the pattern has `patternSize` bytes.
        let pattern = unsafe { pattern(pPattern, patternSize) }?;
        // SAFETY: the wait list has the length given.
        let call = unsafe { Enqueue::new(hQueue, numEventsInWaitList, phEventWaitList, phEvent) }?;
        check_power_of_two(pattern)?;
        call.enqueue(
            UR_COMMAND_USM_FILL_2D,
            fill(target.rows(pitch, height)?, [width, height, 1], pattern)?,
        )
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urEnqueueUSMMemcpy2D(
    hQueue: ur_queue_handle_t,
    blocking: bool,
    pDst: *mut c_void,
    dstPitch: usize,
    pSrc: *const c_void,
    srcPitch: usize,
    width: usize,
    height: usize,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    phEvent: *mut ur_event_handle_t,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the host's memory lasts until the command has ended.
        let (target, source) =
            unsafe { (Place::host(required!(pDst)), Place::host(required!(pSrc))) };
        // SAFETY: the wait list has the length given.
        let call = unsafe { Enqueue::new(hQueue, numEventsInWaitList, phEventWaitList, phEvent) }?;
        let command = copy_rect(
            target.rows(dstPitch, height)?,
            source.rows(srcPitch, height)?,
            [width, height, 1],
        )?;
        call.blocking(blocking)
            .enqueue(UR_COMMAND_USM_MEMCPY_2D, command)
    })
}

/// `name` is looked up as by `urProgramGetGlobalVariablePointer`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn urEnqueueDeviceGlobalVariableWrite(
    hQueue: ur_queue_handle_t,
    hProgram: ur_program_handle_t,
    name: *const c_char,
    blockingWrite: bool,
    count: usize,
    offset: usize,
    pSrc: *const c_void,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    phEvent: *mut ur_event_handle_t,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the name is a C string, and the source lasts until the command has ended.
        let (name, host) = unsafe {
            (
                string(name, "name")?,
                Span::host(required!(pSrc).cast(), count),
            )
        };
        // SAFETY: the wait list has the length given.
        let call = unsafe { Enqueue::new(hQueue, numEventsInWaitList, phEventWaitList, phEvent) }?;
        let global = Program::get(hProgram)?.global(call.queue.inner.device(), &name)?;
        let command = Command::copy(global.span(offset, count)?, host?)?;
        call.blocking(blockingWrite)
            .enqueue(UR_COMMAND_DEVICE_GLOBAL_VARIABLE_WRITE, command)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urEnqueueDeviceGlobalVariableRead(
    hQueue: ur_queue_handle_t,
    hProgram: ur_program_handle_t,
    name: *const c_char,
    blockingRead: bool,
    count: usize,
    offset: usize,
    pDst: *mut c_void,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    phEvent: *mut ur_event_handle_t,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the name is a C string, and the target lasts until the command has ended.
        let (name, host) = unsafe {
            (
                string(name, "name")?,
                Span::host(required!(pDst).cast(), count),
            )
        };
        // SAFETY: the wait list has the length given.
        let call = unsafe { Enqueue::new(hQueue, numEventsInWaitList, phEventWaitList, phEvent) }?;
        let global = Program::get(hProgram)?.global(call.queue.inner.device(), &name)?;
        let command = Command::copy(host?, global.span(offset, count)?)?;
        call.blocking(blockingRead)
            .enqueue(UR_COMMAND_DEVICE_GLOBAL_VARIABLE_READ, command)
    })
}

fn allocate(
    call: Enqueue,
    kind: AllocationKind,
    pool: ur_usm_pool_handle_t,
    size: usize,
    properties: Option<&ur_exp_async_usm_alloc_properties_t>,
    output: &mut MaybeUninit<*mut c_void>,
) -> Result<()> {
    let queue = &call.queue;
    let device = (kind != Host).then(|| queue.device.clone());
    let current = || {
        device
            .clone()
            .map(|device| UsmPool::current(&queue.context, device))
    };
    let pool = optional::<UsmPool>(pool)?
        .or_else(current)
        .map(|pool| pool.inner.clone());
    check_flags(
        properties.map_or(0, |it| it.flags),
        UR_EXP_ASYNC_USM_ALLOC_FLAGS_MASK,
    )?;
    let device = device.map(|device| device.inner.clone());
    let address = allocate_in(
        &queue.context,
        AllocationRequest {
            kind,
            size,
            device,
            pool,
            ..Default::default()
        },
    )?;
    let command = match kind {
        Host => UR_COMMAND_ENQUEUE_USM_HOST_ALLOC_EXP,
        Device => UR_COMMAND_ENQUEUE_USM_DEVICE_ALLOC_EXP,
        _ => UR_COMMAND_ENQUEUE_USM_SHARED_ALLOC_EXP,
    };
    call.enqueue(command, Command::nothing())?;
    output.write(address);
    Ok(())
}

/// A null pool means the device's current one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn urEnqueueUSMDeviceAllocExp(
    hQueue: ur_queue_handle_t,
    pPool: ur_usm_pool_handle_t,
    size: usize,
    pProperties: Option<&ur_exp_async_usm_alloc_properties_t>,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    ppMem: Option<&mut MaybeUninit<*mut c_void>>,
    phEvent: *mut ur_event_handle_t,
) -> ur_result_t {
    entry(|| {
        let address = required!(ppMem);
        // SAFETY: the wait list has the length given.
        let call = unsafe { Enqueue::new(hQueue, numEventsInWaitList, phEventWaitList, phEvent) }?;
        allocate(call, Device, pPool, size, pProperties, address)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urEnqueueUSMSharedAllocExp(
    hQueue: ur_queue_handle_t,
    pPool: ur_usm_pool_handle_t,
    size: usize,
    pProperties: Option<&ur_exp_async_usm_alloc_properties_t>,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    ppMem: Option<&mut MaybeUninit<*mut c_void>>,
    phEvent: *mut ur_event_handle_t,
) -> ur_result_t {
    entry(|| {
        let address = required!(ppMem);
        // SAFETY: the wait list has the length given.
        let call = unsafe { Enqueue::new(hQueue, numEventsInWaitList, phEventWaitList, phEvent) }?;
        allocate(call, Shared, pPool, size, pProperties, address)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urEnqueueUSMHostAllocExp(
    hQueue: ur_queue_handle_t,
    pPool: ur_usm_pool_handle_t,
    size: usize,
    pProperties: Option<&ur_exp_async_usm_alloc_properties_t>,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    ppMem: Option<&mut MaybeUninit<*mut c_void>>,
    phEvent: *mut ur_event_handle_t,
) -> ur_result_t {
    entry(|| {
        let address = required!(ppMem);
        // SAFETY: the wait list has the length given.
        let call = unsafe { Enqueue::new(hQueue, numEventsInWaitList, phEventWaitList, phEvent) }?;
        allocate(call, Host, pPool, size, pProperties, address)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urEnqueueUSMFreeExp(
    hQueue: ur_queue_handle_t,
    pPool: ur_usm_pool_handle_t,
    pMem: *mut c_void,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    phEvent: *mut ur_event_handle_t,
) -> ur_result_t {
    entry(|| {
        let address = required!(pMem);
        // SAFETY: the wait list has the length given.
        let call = unsafe { Enqueue::new(hQueue, numEventsInWaitList, phEventWaitList, phEvent) }?;
        optional::<UsmPool>(pPool)?;
        let event = call.queue.inner.free(address.cast(), &call.waits)?;
        call.conclude(UR_COMMAND_ENQUEUE_USM_FREE_EXP, event)
    })
}
