//! Commands on USM, on other host memory, and on a program's variables.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;
use std::ptr::null;

use ursa_runtime::{AllocationKind, AllocationRequest, Command, Span};

use super::Submission;
use crate::boundary::Object;
use crate::ur::arguments::{check_flags, optional, string};
use crate::ur::error::{Result, entry};
use crate::ur::program::Program;
use crate::ur::transfer::{Place, check_power_of_two, copy, copy_rect, fill, hint, pattern};
use crate::ur::types::*;
use crate::ur::usm::allocate_in;
use crate::ur::usm_pool::UsmPool;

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
        let submission =
            unsafe { Submission::new(hQueue, numEventsInWaitList, phEventWaitList, phEvent) }?;
        submission.enqueue(UR_COMMAND_USM_FILL, fill(target, [size, 1, 1], pattern)?)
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
        let submission =
            unsafe { Submission::new(hQueue, numEventsInWaitList, phEventWaitList, phEvent) }?;
        submission
            .blocking(blocking)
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
        let submission =
            unsafe { Submission::new(hQueue, numEventsInWaitList, phEventWaitList, phEvent) }?;
        submission.enqueue(UR_COMMAND_USM_PREFETCH, command)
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
        let submission = unsafe { Submission::new(hQueue, 0, null(), phEvent) }?;
        submission.enqueue(UR_COMMAND_USM_ADVISE, command)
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
        let submission =
            unsafe { Submission::new(hQueue, numEventsInWaitList, phEventWaitList, phEvent) }?;
        check_power_of_two(pattern)?;
        submission.enqueue(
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
        let submission =
            unsafe { Submission::new(hQueue, numEventsInWaitList, phEventWaitList, phEvent) }?;
        let command = copy_rect(
            target.rows(dstPitch, height)?,
            source.rows(srcPitch, height)?,
            [width, height, 1],
        )?;
        submission
            .blocking(blocking)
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
        let submission =
            unsafe { Submission::new(hQueue, numEventsInWaitList, phEventWaitList, phEvent) }?;
        let global = Program::get(hProgram)?.global(submission.queue.inner.device(), &name)?;
        let command = Command::copy(global.span(offset, count)?, host?)?;
        submission
            .blocking(blockingWrite)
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
        let submission =
            unsafe { Submission::new(hQueue, numEventsInWaitList, phEventWaitList, phEvent) }?;
        let global = Program::get(hProgram)?.global(submission.queue.inner.device(), &name)?;
        let command = Command::copy(host?, global.span(offset, count)?)?;
        submission
            .blocking(blockingRead)
            .enqueue(UR_COMMAND_DEVICE_GLOBAL_VARIABLE_READ, command)
    })
}

fn allocate(
    submission: Submission,
    kind: AllocationKind,
    pool: ur_usm_pool_handle_t,
    size: usize,
    properties: Option<&ur_exp_async_usm_alloc_properties_t>,
) -> Result<*mut c_void> {
    let queue = &submission.queue;
    let device = (kind != AllocationKind::Host).then(|| queue.device.clone());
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
            alignment: 0,
            device,
            pool,
        },
    )?;
    let command = match kind {
        AllocationKind::Host => UR_COMMAND_ENQUEUE_USM_HOST_ALLOC_EXP,
        AllocationKind::Device => UR_COMMAND_ENQUEUE_USM_DEVICE_ALLOC_EXP,
        _ => UR_COMMAND_ENQUEUE_USM_SHARED_ALLOC_EXP,
    };
    submission.enqueue(command, Command::nothing())?;
    Ok(address)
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
        let submission =
            unsafe { Submission::new(hQueue, numEventsInWaitList, phEventWaitList, phEvent) }?;
        address.write(allocate(
            submission,
            AllocationKind::Device,
            pPool,
            size,
            pProperties,
        )?);
        Ok(())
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
        let submission =
            unsafe { Submission::new(hQueue, numEventsInWaitList, phEventWaitList, phEvent) }?;
        address.write(allocate(
            submission,
            AllocationKind::Shared,
            pPool,
            size,
            pProperties,
        )?);
        Ok(())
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
        let submission =
            unsafe { Submission::new(hQueue, numEventsInWaitList, phEventWaitList, phEvent) }?;
        address.write(allocate(
            submission,
            AllocationKind::Host,
            pPool,
            size,
            pProperties,
        )?);
        Ok(())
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
        let submission =
            unsafe { Submission::new(hQueue, numEventsInWaitList, phEventWaitList, phEvent) }?;
        optional::<UsmPool>(pPool)?;
        let event = submission
            .queue
            .inner
            .free(address.cast(), &submission.waits)?;
        submission.conclude(UR_COMMAND_ENQUEUE_USM_FREE_EXP, event)
    })
}
