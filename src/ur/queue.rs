//! Queues.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::sync::Arc;

use ursa_runtime::{self as runtime, QueueOptions};

use super::arguments::{Answer, check_flags, release, retain};
use super::context::Context;
use super::device::Device;
use super::error::{Error, Result, ensure, entry, reject};
use super::twin::Twin;
use super::types::*;
use crate::boundary::{Object, Ref};
use crate::cl;

const ON_DEVICE_FLAGS: u32 =
    UR_QUEUE_FLAG_ON_DEVICE as u32 | UR_QUEUE_FLAG_ON_DEVICE_DEFAULT as u32;
/// Besides order and profiling these are hints, which a queue accepts and reports.
pub(super) const HOST_QUEUE_FLAGS: u32 = !UR_QUEUE_FLAGS_MASK & !ON_DEVICE_FLAGS;

pub(super) struct Queue {
    pub inner: Arc<runtime::Queue>,
    pub context: Ref<Context>,
    pub device: Ref<Device>,
    pub flags: ur_queue_flags_t,
    pub twin: Twin<cl::Queue>,
}

fn check_queue_flags(flags: ur_queue_flags_t) -> Result<()> {
    const INVALID: ur_result_t = UR_RESULT_ERROR_INVALID_QUEUE_PROPERTIES;
    check_flags(flags, UR_QUEUE_FLAGS_MASK)?;
    ensure(
        flags & ON_DEVICE_FLAGS == 0,
        INVALID,
        "kernels cannot have queues of their own",
    )?;
    let opposites = [
        (UR_QUEUE_FLAG_PRIORITY_LOW, UR_QUEUE_FLAG_PRIORITY_HIGH),
        (
            UR_QUEUE_FLAG_SUBMISSION_BATCHED,
            UR_QUEUE_FLAG_SUBMISSION_IMMEDIATE,
        ),
    ];
    match opposites
        .iter()
        .find(|(one, other)| one.is_in(flags) && other.is_in(flags))
    {
        Some((one, other)) => Err(reject(INVALID, format!("{one:?} excludes {other:?}"))),
        None => Ok(()),
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urQueueGetInfo(
    hQueue: ur_queue_handle_t,
    propName: MaybeUninit<ur_queue_info_t>,
    propSize: usize,
    pPropValue: *mut c_void,
    pPropSizeRet: *mut usize,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the buffer has `propSize` bytes.
        let answer = unsafe { Answer::checked(propSize, pPropValue, pPropSizeRet) }?;
        let queue = Queue::get(hQueue)?;
        match CEnum::decode(propName)? {
            UR_QUEUE_INFO_CONTEXT => answer.value(queue.context.handle()),
            UR_QUEUE_INFO_DEVICE => answer.value(queue.device.handle()),
            UR_QUEUE_INFO_FLAGS => answer.value(queue.flags),
            UR_QUEUE_INFO_REFERENCE_COUNT => answer.value(queue.reference_count()),
            UR_QUEUE_INFO_EMPTY => answer.value(queue.inner.is_empty()),
            UR_QUEUE_INFO_SIZE => Err(reject(
                UR_RESULT_ERROR_INVALID_QUEUE,
                "only a queue on the device has a size",
            )),
            query @ UR_QUEUE_INFO_DEVICE_DEFAULT => Err(Error::inapplicable(query)),
        }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn urQueueCreate(
    hContext: ur_context_handle_t,
    hDevice: ur_device_handle_t,
    pProperties: Option<&ur_queue_properties_t>,
    phQueue: Option<&mut MaybeUninit<ur_queue_handle_t>>,
) -> ur_result_t {
    entry(|| {
        let handle = required!(phQueue);
        let (context, device) = (Context::get(hContext)?, Device::get(hDevice)?);
        let flags = pProperties.map_or(0, |it| it.flags);
        check_queue_flags(flags)?;
        super::mkl::keep_on_cpu(&device.inner);
        let out_of_order = UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE.is_in(flags);
        let inner =
            runtime::Queue::new(&context.inner, &device.inner, QueueOptions { out_of_order })?;
        handle.write(
            Queue {
                inner,
                context,
                device,
                flags,
                twin: Twin::default(),
            }
            .into_handle(),
        );
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn urQueueRetain(hQueue: ur_queue_handle_t) -> ur_result_t {
    entry(|| retain::<Queue>(hQueue))
}

/// Commands that are still enqueued run on.
#[unsafe(no_mangle)]
pub extern "C" fn urQueueRelease(hQueue: ur_queue_handle_t) -> ur_result_t {
    entry(|| release::<Queue>(hQueue))
}

#[unsafe(no_mangle)]
pub extern "C" fn urQueueFinish(hQueue: ur_queue_handle_t) -> ur_result_t {
    entry(|| Ok(Queue::get(hQueue)?.inner.finish()?))
}

/// Commands start without it.
#[unsafe(no_mangle)]
pub extern "C" fn urQueueFlush(hQueue: ur_queue_handle_t) -> ur_result_t {
    entry(|| Ok(Queue::get(hQueue).map(drop)?))
}
